//! Scripted patterns that are edited, run, written and reopened show what they would have shown.

use emberlife_base::executor::Blocking;
use emberlife_engine::{Ages, Change, EngineChoice, Runtime};
use emberlife_formats::{Format, ReadOptions};
use emberlife_life::{Cells, Edges, Grid, Pattern, Point, Rect};
use fastrand::Rng;

use super::{Caption, Lens, Show};
use crate::control::address::{self, Address};
use crate::files::open::{Opened, Source, Upload};
use crate::files::patterns;
use crate::files::patterns::{parse, rle_text};
use crate::files::recipe::Recipe;
use crate::render::figures::Outline;
use crate::render::{Camera, Palette, Pixel};

fn open(source: Source) -> Opened {
    let runtime = Runtime::without_gpu(EngineChoice::Cpu, Ages::On).with_threads(1);
    let mut opened = source.open(&Recipe::default(), &runtime, 1 << 24).block().unwrap();
    opened.timeline.finish().block().unwrap();
    assert_eq!((&opened.show.script.faults, &opened.show.script.ignored), (&vec![], &vec![]));
    opened
}

fn source(bytes: &[u8]) -> Source {
    let upload = Upload { name: "copy".into(), bytes: bytes.into() };
    Source::upload(upload, &ReadOptions::default()).unwrap()
}

fn run(world: &mut Opened, generations: u64) {
    world.timeline.seek(world.timeline.goal() + generations).block().unwrap();
    world.timeline.finish().block().unwrap();
}

fn pattern(world: &Opened) -> Pattern {
    world.timeline.pattern(&world.notes).block().unwrap()
}

/// What is on the screen at one generation, and what playing does next.
struct Frame {
    /// The cells, counted from their corner.
    cells: Cells,
    /// The zoom, and the pixels of that corner and of the figures, with their sizes and opacities.
    numbers: Vec<f64>,
    texts: Vec<String>,
    palette: Palette,
    /// The pause, the speed, and whether it stops or loops.
    playing: (f64, Option<[f64; 2]>, bool),
}

/// A script with no camera is seen from the cells' corner.
fn frame(show: &Show, pattern: &Pattern) -> Frame {
    let bounds = pattern.cells.bounds();
    let corner = bounds.expect("the blocks last").min;
    let time = show.time(pattern.generation);
    let mut lens = Lens { camera: Camera::new(show.picture_size()), density: 1.0 };
    lens.camera.fit(Rect::spanning(corner, corner).grown(40));
    if show.has_camera() {
        lens.camera.at = show.viewpoint(time, lens, bounds);
    }
    let rule = &pattern.spec.rule;
    let palette = show.palette(time, &Palette::default(), rule);
    let caption = Caption { generation: 0, population: pattern.population(), rule };
    let mut pixels = vec![lens.camera.pixel_of(corner)];
    let mut numbers = vec![lens.camera.at.zoom];
    let mut texts = Vec::new();
    for figure in show.figures(time, lens, palette.background, &caption) {
        numbers.push(figure.opacity.into());
        match figure.outline {
            Outline::Text(text) => {
                pixels.push(text.at);
                numbers.push(text.size);
                texts.push(text.text);
            }
            Outline::Line { points, .. } | Outline::Polygon(points) => pixels.extend(points),
        }
    }
    for (at, message) in show.sights(lens) {
        pixels.push(Camera { at, ..lens.camera }.pixel_of(corner));
        texts.push(message.into());
    }
    numbers.extend(pixels.iter().flat_map(|&Pixel { x, y }| [x, y]));
    let next = pattern.generation + 1;
    let ends = show.stops_at(next) || show.loops_at(next);
    let playing = (show.pause_at(pattern.generation), show.speed(time), ends);
    Frame { cells: pattern.cells.moved(-corner.x, -corner.y), numbers, texts, palette, playing }
}

fn frames(world: &mut Opened, count: usize) -> Vec<Frame> {
    let show = world.timeline.show(&world.notes);
    let mut frames = Vec::new();
    for _ in 0..count {
        frames.push(frame(&show, &pattern(world)));
        run(world, 1);
    }
    frames
}

#[track_caller]
fn assert_alike(original: &[Frame], copy: &[Frame], story: &str) {
    for (number, (one, other)) in original.iter().zip(copy).enumerate() {
        let is_near = |(one, other): (&f64, &f64)| (one - other).abs() < 0.002;
        assert_eq!(one.cells, other.cells, "frame {number} of {story}");
        assert_eq!(one.texts, other.texts, "frame {number} of {story}");
        assert_eq!(one.playing, other.playing, "frame {number} of {story}");
        assert!(one.palette == other.palette, "frame {number} of {story}");
        assert!(
            one.numbers.len() == other.numbers.len()
                && one.numbers.iter().zip(&other.numbers).all(is_near),
            "frame {number} has {:?} and {:?}: {story}",
            one.numbers,
            other.numbers
        );
    }
}

fn place(random: &mut Rng) -> String {
    format!("{} {}", random.i32(-12..20), random.i32(-12..20))
}

/// Each of the commands, or not, as it happens.
fn some_of<const N: usize>(random: &mut Rng, commands: [String; N]) -> String {
    Vec::from_iter(commands.into_iter().filter(|_| random.bool())).join(" ")
}

fn view(random: &mut Rng) -> String {
    let commands = [
        format!("X {}", random.i32(-9..9)),
        format!("Y {}/2", random.i32(-19..19)),
        format!("ZOOM {}", random.u32(5..15)),
        format!("{} {}", ["LINEAR", "BEZIER"][random.usize(..2)], ["ALL", "X"][random.usize(..2)]),
        format!("GPS {}", random.u32(1..60)),
        format!("THEME {}", random.u32(..20)),
        format!("\"Leg {}\\nof #P cells\"", random.u32(..9)),
    ];
    some_of(random, commands)
}

fn annotation(random: &mut Rng) -> String {
    let (family, command) = match random.usize(..3) {
        0 => ("LABEL", format!("LABEL {} 8 \"No. {}\"", place(random), random.u32(..9))),
        1 => ("ARROW", format!("ARROW {} {} 8", place(random), place(random))),
        _ => ("POLY", format!("POLYFILL {} {} {} 8", place(random), place(random), place(random))),
    };
    let first = random.u32(..25);
    let times =
        format!("{first} {} {}", first + random.u32(..25), random.u32(..2) * random.u32(..9));
    let style = [
        format!("{family}T {}", if random.u32(..5) == 0 { "ALL" } else { &times }),
        format!("{family}TRACK {}/4 -1/3", random.i32(-2..3)),
        format!("{family}ALPHA 0.{}", random.u32(1..10)),
        format!("{family}ANGLE {}", random.u32(..360)),
    ];
    format!("{} {command}", some_of(random, style))
}

fn paste(random: &mut Rng) -> String {
    let first = random.u32(..25);
    let times = match random.usize(..3) {
        0 => format!("{first}"),
        1 => format!("{first} 4 gaps"),
        _ => format!("EVERY {} {first} {} PASTEDELTA 1 -1", random.u32(5..9), first + 20),
    };
    let mode = ["OR", "XOR", "COPY", "DIFF"][random.usize(..4)];
    let cells = ["ship", "ship[3]", "3o!"][random.usize(..3)];
    let ending = ["", "RCW", "FLIPX XT 5 2 -9 3"][random.usize(..3)];
    format!("PASTEMODE {mode} PASTET {times} PASTE {cells} {} {ending}", place(random))
}

/// A glider, and a block that nothing reaches, with a random script.
fn scripted(random: &mut Rng) -> String {
    let mut lines = vec!["RLE ship bo$2bo$3o! RECIPE gaps 3 9".to_owned(), view(random)];
    let mut generation = 0;
    for _ in 0..random.usize(..5) {
        let start = match random.usize(..6) {
            0 => "PAUSE 1.5".into(),
            1 => "POI".into(),
            _ => {
                generation += random.u32(1..15);
                format!("T {generation}")
            }
        };
        lines.push(format!("{start} {}", view(random)));
    }
    lines.extend(Vec::from_iter((0..random.usize(..5)).map(|_| annotation(random))));
    lines.extend(Vec::from_iter((0..random.usize(..4)).map(|_| paste(random))));
    let whole = [
        format!("{} {}", ["STOP", "LOOP"][random.usize(..2)], random.u32(1..40)),
        ["TRACK 1/4 1/4", "TRACKBOX 1/2 1/4 0 0", "GRID"][random.usize(..3)].into(),
    ];
    lines.push(some_of(random, whole));
    let script = String::from_iter(lines.iter().map(|line| format!("#C [[ {line} ]]\n")));
    let position = format!("#CXRLE Pos={},-2 Gen={}\n", random.i32(-9..9), random.u32(..3) * 50);
    let grid = ["", "", ":T151,140"][random.usize(..3)];
    let size = format!("x = {}, y = {}", random.u32(48..51), random.u32(3..6));
    format!("{position}{script}{size}, rule = B3/S23{grid}\nbo44b2o$2bo43b2o$3o!")
}

/// Draws, runs, or makes a torus round the cells as the viewer does.
fn change(world: &mut Opened, random: &mut Rng) {
    let timeline = &mut world.timeline;
    match random.usize(..4) {
        0 => {
            let corner = Point::new(random.i64(-25..0), random.i64(-25..0));
            let points = Rect::sized(corner, 2, 2).points().collect();
            timeline.edit(Change::Draw { points, state: 1 }).block().unwrap();
        }
        1 if timeline.universe().spec().grid.is_plane() => {
            let cells = timeline.universe().pattern().unwrap().cells;
            let by = Point::new(random.i64(-9..9), random.i64(-9..9));
            let torus = timeline.universe().spec().on(Grid::new(160, 149, Edges::WRAP).unwrap());
            let stamp =
                Change::Stamp { clear: cells.bounds(), cells: cells.moved(by.x, by.y).into() };
            timeline.edit_together(vec![stamp, Change::Rule(torus)]).block().unwrap();
            timeline.note_move(by);
        }
        _ => run(world, random.u64(1..12)),
    }
}

/// The world in each way that keeps its script: as text to show in a failure, and as it is opened.
fn copies(world: &Opened) -> Vec<(String, Source)> {
    let pattern = pattern(world);
    let mut texts = vec![patterns::posting_text(&pattern).unwrap()];
    for format in [Format::Rle, Format::Macrocell, Format::Cells] {
        if emberlife_formats::require_exact_spec(&pattern, format).is_ok() {
            let mut bytes = Vec::new();
            patterns::write(&pattern, format, &mut bytes, "copy").unwrap();
            texts.push(String::from_utf8(bytes).unwrap());
        }
    }
    let mut copies =
        Vec::from_iter(texts.into_iter().map(|it| (it.clone(), source(it.as_bytes()))));
    let link = address::fragment(&pattern).unwrap();
    copies.push(("a link".into(), Address::parse(&link).source.unwrap().unwrap()));
    let mut save = Vec::new();
    let record = world.timeline.record(&world.notes, None, true);
    record.write(&mut save, None, "copy").block().unwrap();
    copies.push(("a save".into(), source(&save)));
    copies.push(("the pattern itself".into(), pattern.into()));
    copies
}

#[test]
fn a_random_script_draws_the_same_frames_after_any_edit_run_and_copy() {
    const FRAMES: usize = 20;
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let mut text = scripted(random);
        let mut world = open(source(text.as_bytes()));
        // The second round starts from a copy.
        for _ in 0..2 {
            for _ in 0..random.usize(..4) {
                change(&mut world, random);
            }
            let again = copies(&world).swap_remove(random.usize(..3));
            let copies = copies(&world);
            let original = frames(&mut world, FRAMES);
            for (copy, source) in copies {
                let story = format!("seed {seed}, from\n{text}\nto\n{copy}");
                assert_alike(&original, &frames(&mut open(source), FRAMES), &story);
            }
            text = again.0;
            world = open(again.1);
        }
    }
}

const LABELLED: &str = "x = 3, y = 3\nbo$2bo$3o!\n\
    [[ X 0 Y 0 ZOOM 8 LABELT 15 35 0 LABEL 11 -2 8 \"here\" PASTET 20 PASTE 2o$2o! 19 11 \
    T 20 X 8 LINEAR ALL \"Away\" STOP 40 ]]";

#[test]
fn a_later_copy_counts_from_its_own_corner_and_generation() {
    let mut world = open(source(LABELLED.as_bytes()));
    run(&mut world, 12);
    assert_eq!(
        patterns::posting_text(&pattern(&world)).unwrap(),
        "#C [[ X 1.8 Y -3 ZOOM 8 LINEAR ALL \"Away\" LABELT 3 23 0 LABEL 8 -5 8 \"here\" \
        T 8 X 5 \"Away\" STOP 28 ]]\n\
        #C [[ RLE part0 2o$2o! ]]\n\
        #C [[ PASTEMODE OR PASTET 8 PASTE part0 16 8 ]]\n\
        x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    );
}

#[test]
fn a_pattern_that_the_library_advances_moves_and_renumbers_keeps_its_script_in_place() {
    let runtime = Runtime::without_gpu(EngineChoice::Auto, Ages::Off);
    let mut later = runtime.advance(&parse(LABELLED).unwrap(), 9).unwrap();
    later = later.shifted(-40, 7).unwrap();
    later.set_generation(2);
    let mut world = open(source(LABELLED.as_bytes()));
    run(&mut world, 9);
    let text = rle_text(&later).unwrap();
    assert_alike(&frames(&mut world, 35), &frames(&mut open(source(text.as_bytes())), 35), &text);
}

#[test]
fn rle_is_written_as_lifeviewer_places_it() {
    // LifeViewer adds the position to the offset, and measures the box from the body.
    let mut moved = parse("x = 2, y = 2\n2o$2o!\n[[ LABEL 0 0 8 \"a\" ]]").unwrap();
    moved.set_cell(-3, -2, 1).unwrap();
    assert_eq!(
        rle_text(&moved).unwrap(),
        "#CXRLE Pos=-3,-2 Gen=0\n#C [[ XOFFSET 3 YOFFSET 2 ]]\n#C [[ LABEL 3 2 8 \"a\" ]]\n\
        x = 6, y = 4, rule = B3/S23\no2$3b2o$3b2ob!\n"
    );
    // On a grid, it counts pastes from the corner of a centred box, and labels from the middle.
    let text = "#CXRLE Pos=2,2\nx = 2, y = 2, rule = B3/S23:T20,20\n2o$2o!\n\
        [[ LABEL 1 1 8 \"a\" PASTE o! 1 0 ]]";
    assert_eq!(
        rle_text(&parse(text).unwrap()).unwrap(),
        "#CXRLE Pos=-4,-4 Gen=0\n#C [[ LABEL 1 1 8 \"a\" ]]\n#C [[ RLE part0 o! ]]\n\
        #C [[ PASTEMODE OR PASTET 0 PASTE part0 7 6 ]]\n\
        x = 8, y = 8, rule = B3/S23:T20,20\n6$6b2o$6b2o!\n"
    );
}

#[test]
fn a_link_whose_script_counts_from_its_position_opens_as_it_did() {
    let link = "rle=%23CXRLE%20Pos%3D5%2C5%20Gen%3D8%0A%23C%20%5B%5B%20PASTET%202%20PASTE%202o$2o%21\
        %2010%200%20%5D%5D%0Ax%20%3D%202%2C%20y%20%3D%202%2C%20rule%20%3D%20B3/S23%0A2o$2o%21%0A";
    let mut world = open(Address::parse(link).source.unwrap().unwrap());
    run(&mut world, 2);
    assert_eq!(pattern(&world).bounds(), Some([5, 5, 16, 6]));
}
