//! Scripts of our own, and what they show.

use emberlife_base::executor::Blocking;
use emberlife_engine::{Ages, EngineChoice, Runtime};
use emberlife_life::{Cells, Pattern, Point, Rect, Rule};

use super::show::offset_of;
use super::*;
use crate::files::patterns::{parse, rle_text};
use crate::history::{Saved, Timeline};
use crate::render::figures::Outline;
use crate::render::{Camera, Colour, Palette, Pixel, Size};

/// A glider whose header gives it a blank row and column: its frame is 4 x 4 at the origin.
fn pattern(script: &str) -> Pattern {
    parse(&format!("x = 4, y = 4, rule = B3/S23\n$2bo$3bo$b3o!\n[[ {script} ]]")).unwrap()
}

fn show_of(pattern: &Pattern) -> Show {
    Show::new(&pattern.notes, pattern.notes.frame.unwrap())
}

fn show(script: &str) -> Show {
    let show = show_of(&pattern(script));
    assert_eq!(show.script.faults, []);
    show
}

fn lens() -> Lens {
    Lens { camera: Camera::new(Size { width: 400, height: 300 }), density: 1.0 }
}

/// The camera's x, y and zoom, as a script would give them.
fn camera(show: &Show, generation: f64, held: f64) -> [f64; 3] {
    let at = show.viewpoint(Time { generation, held }, lens(), None);
    let [x, y] = offset_of(at, Rect::sized(Point::default(), 4, 4));
    [x, y, at.zoom]
}

#[test]
fn faults_are_named_with_their_lines_and_the_rest_is_obeyed() {
    let lines = [
        "STOP 9 is prose. [[ AUTOSTART THUMBSIZE 2 STARS LAYERS 1",
        "ZOOM fast GPS 15 ]] Y 3",
        "[[ LABEL 1 2 \"lost\" COLOR ALIVE Grene T 50 T 20 ANGLE 30 STOP 100 \"open ]]",
    ];
    let script = Script::of(&lines.map(String::from));
    let faults = script.faults.iter().map(|fault| format!("{}: {}", fault.comment, fault.cause));
    assert_eq!(
        Vec::from_iter(faults),
        [
            "1: ZOOM needs a zoom, not \"fast\"",
            "2: LABEL needs X, Y and a zoom",
            "2: COLOR needs a colour's name or three numbers up to 255, not \"Grene\"",
            "2: T needs a whole number from 50, not \"20\"",
            "2: \"open has no closing quote",
        ]
    );
    assert_eq!(script.ignored, ["STARS", "ANGLE"]);
    assert_eq!((script.autostart, script.stop), (true, Some(100)));
}

#[test]
fn brackets_that_touch_a_command_or_stay_open_are_named() {
    let faults = |text: &str| {
        let script = Script::of(&Vec::from_iter(text.lines().map(String::from)));
        Vec::from_iter(script.faults.iter().map(|it| format!("{}: {}", it.comment, it.cause)))
    };
    assert_eq!(faults("Prose\n[[ZOOM 4]]"), ["1: [[ needs a blank before ZOOM"]);
    assert_eq!(faults("[[AUTOSTART]]"), ["0: [[ needs a blank before AUTOSTART"]);
    assert_eq!(
        faults("[[ GRID ]]\n[[ X 1\nY 2"),
        ["1: [[ is never closed by a ]] that stands alone"]
    );
    assert!(faults("See [[LWSS]], [[HWSS]] and [[Gosper glider gun]]. [[ X 1\nY 2 ]]").is_empty());
}

#[test]
fn the_camera_glides_from_waypoint_to_waypoint() {
    let show = show("T 0 X 0 Y 0 Z 4 GPS 10 PAUSE 2 X 8 T 100 Y -20 Z 16 GPS 30 LINEAR Y");
    assert_eq!(camera(&show, 0.0, 0.0), [0.0, 0.0, 4.0]);
    assert_eq!(camera(&show, 0.0, 1.0), [4.0, 0.0, 4.0]);
    assert_eq!(camera(&show, 50.0, 0.0), [8.0, -10.0, 8.0]);
    assert_eq!(camera(&show, 25.0, 0.0)[1], -5.0);
    assert_eq!(camera(&show, 1e6, 0.0), [8.0, -20.0, 16.0]);
    assert_eq!(show.speed(show.time(50)), Some([30.0, 1.0]));
    assert_eq!((show.pause_at(0), show.next_halt(0), show.length()), (2.0, Some(100), Some(100)));
}

#[test]
fn tracking_and_fitting_follow_the_pattern() {
    let tracking = show("X 0 Y 0 ZOOM -2 TRACKLOOP 4 1/4 -1/4");
    assert_eq!(camera(&tracking, 2.0, 0.0), [0.5, -0.5, 0.5]);
    assert!(tracking.loops_at(4));
    let far = Rect::sized(Point::new(1000, 2000), 90, 10);
    let mut camera = lens().camera;
    camera.at = show("AUTOFIT").viewpoint(Time::default(), lens(), Some(far));
    assert!(camera.visible().encloses(far) && camera.at.zoom == 4.0);
}

#[test]
fn themes_and_colours_make_a_palette() {
    let life = &Rule::default();
    let palette = |script: &str, generation, rule: &Rule| {
        let show = show(script);
        show.palette(show.time(generation), &Palette::default(), rule)
    };
    assert_eq!(palette("ZOOM 4", 0, life), Palette::default());
    assert_eq!(palette("THEME 6", 0, life), palette("THEME inverse", 0, life));
    assert_eq!(palette("THEME 6 T 9 THEME Mono", 0, life).background, Colour([255; 3]));
    assert_eq!(palette("THEME 6 T 9 THEME Mono", 5, life).background, Colour([0; 3]));
    let own = palette("COLOR ALIVE LightGreen COLOR BACKGROUND 1 2 3 GRIDMAJOR 5", 0, life);
    assert_eq!((own.of_age(20), own.background), (Colour([144, 238, 144]), Colour([1, 2, 3])));
    assert_eq!(own.ruling.interval, Some(5));
    let history = &"LifeHistory".parse().unwrap();
    assert_eq!(palette("COLOR MARK1 Red", 0, history).of_cell(3, 0, history), Colour([255, 0, 0]));
}

#[test]
fn a_label_is_placed_from_the_headers_corner_and_keeps_to_its_times() {
    let show =
        show("X 0 Y 0 Z 8 LABELT 10 20 0 LABELTRACK 1/2 0 LABEL 4 0 4 \"#G\\n\\u{1b}## <b>\"");
    let mut lens = lens();
    lens.camera.at = show.viewpoint(Time::default(), lens, None);
    let figures = |generation| {
        let caption = Caption { generation, population: 5, rule: &Rule::default() };
        show.figures(show.time(generation), lens, Colour([0; 3]), &caption)
    };
    assert_eq!((figures(9), figures(21)), (vec![], vec![]));
    let Some(Outline::Text(label)) = figures(12).pop().map(|figure| figure.outline) else {
        panic!("there is no label")
    };
    assert_eq!(label.text, "12\n\\u{1b}# <b>");
    assert_eq!((label.at, label.size), (Pixel::new(228.0, 138.0), 36.0));
}

fn timeline(pattern: &Pattern, engine: EngineChoice) -> Timeline {
    let runtime = Runtime::without_gpu(engine, Ages::On);
    let mut timeline = Timeline::new(&runtime, pattern.clone().into(), 1 << 26).block().unwrap();
    timeline.set_pastes(show_of(pattern).pastes()).block().unwrap();
    timeline.finish().block().unwrap();
    timeline
}

fn cells_at(timeline: &mut Timeline, generation: u64) -> Cells {
    timeline.seek(generation).block().unwrap();
    timeline.finish().block().unwrap();
    timeline.universe().pattern().unwrap().cells
}

#[test]
fn pastes_are_turned_and_blended_as_they_say() {
    let script = "PASTEMODE COPY PASTE 4b$4b$4b$4b! RLE l o$2o! 1 0 \
        PASTEMODE OR PASTE l PASTE l 6 0 RCW PASTEMODE XOR PASTE 3o! 0 1";
    let cells = cells_at(&mut timeline(&pattern(script), EngineChoice::Cpu), 0);
    assert_eq!(cells, Cells::picture(".O..... O....OO .....O."));
}

#[test]
fn a_world_with_pastes_is_the_same_going_back_saved_and_written_out() {
    let script = "RLE g bo$2bo$3o! PASTEDELTA 9 0 PASTET EVERY 30 PASTE g 20 0 \
        RECIPE r 7 50 PASTEMODE XOR PASTET 0 r 41 PASTE 2o$2o! -9 -9 FLIPX";
    let pattern = pattern(script);
    let mut plain = timeline(&pattern, EngineChoice::Reference);
    let expected = [0, 45, 60, 200].map(|generation| cells_at(&mut plain, generation));
    assert_eq!(expected.each_ref().map(Cells::population), [14, 15, 24, 40]);
    for engine in [EngineChoice::Cpu, EngineChoice::Hash] {
        let mut world = timeline(&pattern, engine);
        for (generation, index) in [(200, 3), (0, 0), (60, 2), (45, 1)] {
            assert_eq!(cells_at(&mut world, generation), expected[index], "{generation}");
        }
        let written = rle_text(&world.pattern(&pattern.notes).block().unwrap()).unwrap();
        let mut reopened = timeline(&parse(&written).unwrap(), engine);
        assert_eq!(cells_at(&mut reopened, 200), expected[3], "{written}");

        let mut save = Vec::new();
        let record = world.record(&pattern.notes, None, false);
        record.write(&mut save, Some(world.universe()), "memory").block().unwrap();
        let runtime = world.universe().runtime();
        let mut saved = Saved::read(&save[..], runtime, 0).block().unwrap().timeline;
        saved.finish().block().unwrap();
        assert_eq!(cells_at(&mut saved, 200), expected[3]);
        assert_eq!(cells_at(&mut saved, 0), expected[0]);
    }
}

#[test]
fn a_message_lasts_for_its_own_leg() {
    let show = show("T 10 \"Hello\" T 20 T 30");
    let caption = Caption { generation: 0, population: 0, rule: &Rule::default() };
    let messages = [5, 10, 15, 40].map(|generation| show.message(show.time(generation), &caption));
    assert_eq!(messages, ["Hello", "Hello", "", ""]);
}

#[test]
fn a_step_runs_sixty_times_a_second_and_a_later_gps_ends_it() {
    for script in ["GPS 5 STEP 4", "STEP 4 GPS 5"] {
        assert_eq!(show(script).speed(Time::default()), Some([60.0, 4.0]));
    }
    assert_eq!(show("GPS 5 STEP 1").speed(Time::default()), Some([5.0, 1.0]));
    let show = show("STEP 4 T 100 T 200 GPS 5 T 300");
    let speeds = [50, 150, 250].map(|generation| show.speed(show.time(generation)).unwrap());
    assert_eq!(speeds, [[60.0, 4.0], [5.0, 1.0], [5.0, 1.0]]);
}

/// The cells at a generation of a world that is empty but for its script.
fn pasted(script: &str, generation: u64) -> Cells {
    let pattern = parse(&format!("x = 1, y = 1\nb!\n[[ {script} ]]")).unwrap();
    assert_eq!(show_of(&pattern).script.faults, []);
    cells_at(&mut timeline(&pattern, EngineChoice::Cpu), generation)
}

#[test]
fn a_salvo_pastes_along_its_axis_and_later_pastes_wait_for_it() {
    let salvo = "RLE g bo$2bo$3o! PASTET 2 PASTE g 0 0 XT 10 5 -30 7 PASTE g 0 20 YT 9 3";
    let spelt_out = "RLE g bo$2bo$3o! PASTET 2 PASTE g 0 0 PASTET 7 PASTE g 10 0 \
        PASTET 14 PASTE g -20 0 PASTE g 0 20 PASTET 17 PASTE g 0 29";
    assert_eq!(pasted(salvo, 20), pasted(spelt_out, 20));
    assert_eq!(pasted(salvo, 20).population(), 25);
}

#[test]
fn a_snippet_is_evolved_by_the_number_in_its_brackets() {
    let expected = pasted("RLE g bo$2bo$3o! PASTE g 5 7 RCW", 6);
    assert_eq!(pasted("RLE g bo$2bo$3o! PASTE g[6] 5 7 RCW", 0), expected);
    assert_eq!(pasted("PASTE bo$2bo$3o![6] 5 7 RCW", 0), expected);
}

#[test]
fn an_rle_without_its_closing_mark_ends_at_the_next_number_or_command() {
    assert_eq!(pasted("PASTE 2o 0 0 PASTE o$ o! 3 0", 0), Cells::picture("OO.O ...O"));
}

#[test]
fn modes_mix_the_bits_of_a_rule_files_states() {
    for (mode, expected) in
        [("OR", [3, 3, 1, 2]), ("XOR", [3, 2, 1, 2]), ("AND", [0, 1, 0, 0]), ("NOR", [0, 0, 2, 1])]
    {
        let text =
            format!("x = 4, y = 1, rule = WireWorld\nBC.B!\n[[ PASTEMODE {mode} PASTE 3A.! ]]");
        let cells = cells_at(&mut timeline(&parse(&text).unwrap(), EngineChoice::Cpu), 0);
        assert_eq!([0, 1, 2, 3].map(|x| cells.get(Point::new(x, 0))), expected, "{mode}");
    }
}

#[test]
fn any_words_at_all_make_a_script_that_can_be_shown() {
    let words = "T PAUSE POI X ZOOM LABEL ARROW POLYFILL ARROWSIZE LABELT PASTE PASTET EVERY RLE \
        XT o![2] RANDCELLS XOFFSET STOP RECIPE COLOR THEME TRACKBOX AUTOFIT GRIDMAJOR 0 1 -1 3 1/0 9e14 18446744073709551615 o$o! \
        \"a\" \" é FIXED";
    let words = Vec::from_iter(words.split(' '));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let script = Vec::from_iter((0..14).map(|_| words[random.usize(..words.len())])).join(" ");
        let show = show_of(&pattern(&script));
        let time = show.time(random.u64(..5));
        let rule = &Rule::default();
        let mut lens = lens();
        lens.camera.at = show.viewpoint(time, lens, None);
        let ground = show.palette(time, &Palette::default(), rule).background;
        show.figures(time, lens, ground, &Caption { generation: 0, population: 0, rule });
        assert!(lens.camera.at.zoom > 0.0 && lens.camera.at.fraction[0] < 1.0, "{script}");
        let commands = show.pastes().commands(Point::default(), 0, 0);
        let again = Pastes::of_commands(&commands).unwrap();
        assert_eq!(again.commands(Point::default(), 0, 0), commands, "{script}");
        let mut later = pattern(&script);
        later.generation = 2;
        later.cells.set(Point::new(-3, -2), 1);
        let copy = parse(&rle_text(&later).unwrap()).unwrap();
        assert_eq!(copy.cells, later.cells, "{script}");
    }
}
