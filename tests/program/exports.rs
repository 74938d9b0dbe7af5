//! Pictures and animations, decoded and compared with the reference engine.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use emberlife::{Pattern, Universe};

use crate::rig::{Rig, Running};
use crate::saves::with_later_edits;

/// Every generation's live cells, from the reference engine.
fn generations(pattern: &Pattern, count: usize) -> Vec<HashSet<(i64, i64)>> {
    let mut universe = Universe::reference(pattern).unwrap();
    let step = |_| {
        let live = universe.pattern().unwrap().cells().map(|(x, y, _)| (x, y)).collect();
        universe.advance(1).unwrap();
        live
    };
    (0..=count).map(step).collect()
}

/// The default palette's colour for a cell, worked out from its literal past.
fn colour(past: &[HashSet<(i64, i64)>], cell: (i64, i64)) -> [u8; 3] {
    let live = past[past.len() - 1].contains(&cell);
    let unchanged =
        past.iter().rev().take_while(|generation| generation.contains(&cell) == live).count();
    let rgb: u32 = match (live, unchanged) {
        (true, 1..=2) => 0xffffff,
        (true, 3..=5) => 0xffe14a,
        (true, 6..=12) => 0xff9a26,
        (true, 13..=25) => 0xff4d33,
        (true, _) => 0xc92626,
        (false, 1..=4) if unchanged < past.len() => {
            [0x182455, 0x141d45, 0x101733, 0x0c1021][unchanged - 1]
        }
        (false, _) => 0x08080c,
    };
    let [_, r, g, b] = rgb.to_be_bytes();
    [r, g, b]
}

/// The width of a picture, and its pixels in reading order.
pub fn decode_png(bytes: Vec<u8>) -> (usize, Vec<[u8; 3]>) {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width;
    (width as usize, pixels.as_chunks().0.to_vec())
}

/// A GIF as a player shows it.
struct Played {
    size: (u16, u16),
    /// The whole picture after each frame.
    pictures: Vec<Vec<[u8; 3]>>,
    /// The pixels that each frame paints, which are those of its box that are not transparent.
    painted: Vec<usize>,
}

fn play_gif(bytes: &[u8]) -> Played {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.check_frame_consistency(true);
    let mut animation = options.read_info(bytes).unwrap();
    let size = (animation.width(), animation.height());
    let mut played = Played { size, pictures: Vec::new(), painted: Vec::new() };
    let mut screen = vec![[0; 3]; usize::from(size.0) * usize::from(size.1)];
    while let Some(frame) = animation.read_next_frame().unwrap() {
        assert_eq!(frame.dispose, gif::DisposalMethod::Keep);
        let mut painted = 0;
        for (index, &[red, green, blue, alpha]) in frame.buffer.as_chunks().0.iter().enumerate() {
            let x = usize::from(frame.left) + index % usize::from(frame.width);
            let y = usize::from(frame.top) + index / usize::from(frame.width);
            if alpha > 0 {
                screen[y * usize::from(size.0) + x] = [red, green, blue];
                painted += 1;
            }
        }
        played.pictures.push(screen.clone());
        played.painted.push(painted);
    }
    assert_eq!(animation.repeat(), gif::Repeat::Infinite);
    played
}

/// The pixels of each picture in the folder `frames`.
fn frames(rig: &Rig) -> Vec<Vec<[u8; 3]>> {
    let count = rig.files("frames").len();
    (0..count).map(|number| decode_png(rig.read(&format!("frames/{number}.png"))).1).collect()
}

fn ffmpeg(rig: &Rig, arguments: &str) {
    let mut command = rig.tool("ffmpeg");
    command.args(["-loglevel", "error", "-xerror", "-y"]).args(arguments.split(' '));
    assert!(command.status().unwrap().success(), "{arguments}");
}

fn distance(one: [u8; 3], other: [u8; 3]) -> u8 {
    (0..3).map(|channel| one[channel].abs_diff(other[channel])).max().unwrap()
}

#[test]
fn each_pixel_is_its_cells_colour_after_a_long_jump() {
    let rig = Rig::new();
    rig.run("run r-pentomino -o start.rle").ok();
    let past = generations(&rig.pattern("start.rle"), 300);
    // The last picture is drawn in several pieces.
    for (scale, engine) in
        [(1, "gpu"), (1, "reference"), (3, "gpu"), (3, "hash"), (21, "gpu"), (21, "cpu")]
    {
        rig.run(&format!(
            "run start.rle -g 300 --view -50,-30,110,60 --scale {scale} --engine {engine} -o a.png"
        ))
        .ok();
        let (width, pixels) = decode_png(rig.read("a.png"));
        assert_eq!((width, pixels.len()), (110 * scale, 6600 * scale * scale));
        let expected: Vec<_> =
            (0..6600).map(|index| colour(&past, (index % 110 - 50, index / 110 - 30))).collect();
        let wrong = (0..pixels.len()).find(|index| {
            pixels[*index] != expected[index / width / scale * 110 + index % width / scale]
        });
        assert_eq!(
            (wrong, HashSet::<_>::from_iter(expected).len()),
            (None, 10),
            "scale {scale} on {engine}"
        );
    }
}

#[test]
fn an_animation_loops_and_its_frame_holds_the_whole_run() {
    let rig = Rig::new();
    rig.run("run glider -o start.rle").ok();
    rig.run("run start.rle -g 40 --every 4 --scale 1 -o a.gif").ok();
    let past = generations(&rig.pattern("start.rle"), 40);
    let animation = play_gif(&rig.read("a.gif"));
    // The glider covers 13 x 13 cells in all, and the margin is 2.
    assert_eq!((animation.size, animation.pictures.len()), ((17, 17), 11));
    for (generation, picture) in (0..).step_by(4).zip(animation.pictures) {
        for (index, pixel) in (0..).zip(picture) {
            let expected = colour(&past[..=generation], (index % 17 - 2, index / 17 - 2));
            assert_eq!(pixel, expected, "generation {generation}");
        }
    }
}

#[test]
fn a_gif_plays_as_its_pngs_and_each_frame_paints_only_what_changed() {
    let soup = "--random 0.4 --seed 1";
    // The number is how far a channel may stray, where a frame has more colours than a GIF can hold.
    let scenes = [
        ("block --scale 3".into(), 0),
        ("gosper-gun --scale 7 --threads 1".into(), 0),
        ("gosper-gun --view -2100,-1030,2200,1100 --scale 1 --threads 3".into(), 0),
        (format!("{soup} --size 67x45 --view -40,-30,80,60 --scale 2"), 0),
        (format!("{soup} --size 50 --rule 345/2/200 --scale 1"), 0),
        ("labelled.rle --view -5,-5,20,20 --scale 8".into(), 3),
        (format!("{soup} --size 90 --scale 2.3"), 12),
        (format!("{soup} --size 800 --scale 0.25"), 12),
    ];
    for (scene, tolerance) in scenes {
        let rig = Rig::new();
        rig.write("labelled.rle", "#C [[ GRID LABEL 4 4 8 \"At #G\" ]]\nx = 3, y = 3\nbo$2bo$3o!");
        rig.run(&format!("run {scene} -g 14 -o a.gif -o frames/%d.png")).ok();
        let frames = frames(&rig);
        let animation = play_gif(&rig.read("a.gif"));
        assert_eq!((frames.len(), animation.pictures.len()), (15, 15), "{scene}");
        for (shown, wanted) in animation.pictures.iter().zip(&frames) {
            let worst = shown.iter().zip(wanted).map(|(&one, &other)| distance(one, other)).max();
            assert!(worst <= Some(tolerance), "{scene}: {worst:?}");
        }
        for ([before, after], &painted) in frames.array_windows().zip(&animation.painted[1..]) {
            let changed = before.iter().zip(after).filter(|(old, new)| old != new).count();
            // A frame of exactly 256 colours has no index to spare for transparency.
            assert!(painted == changed || tolerance > 0, "{scene}: {painted} for {changed}");
        }
    }
}

#[test]
fn a_gif_keeps_all_256_colours_of_a_rule() {
    let rig = Rig::new();
    let steps = (0..256).map(|state| format!("{state},0,0,0,0,{}\n", (state + 1) % 256));
    let colours = (0..256).map(|state| format!("{state} {state} 0 {}\n", 255 - state));
    let table = "@TABLE\nn_states:256\nneighborhood:vonNeumann\nsymmetries:none";
    // Empty space stays as it is, and each lone cell moves on to the next state.
    let steps = String::from_iter(steps.skip(1));
    rig.write(
        "Count.rule",
        format!("@RULE Count\n{table}\n{steps}@COLORS\n{}", String::from_iter(colours)),
    );
    let mut pattern = Pattern::default();
    pattern.set_rule_and_grid("//256").unwrap();
    pattern
        .set_cells(Vec::from_iter((1..=255).map(|state| (2 * i64::from(state), 0, state))))
        .unwrap();
    rig.write("a.rle", pattern.to_rle().unwrap());
    rig.run("run a.rle --rule Count -g 2 --scale 1 -o a.gif -o frames/%d.png").ok();
    let frames = frames(&rig);
    assert_eq!(HashSet::<_>::from_iter(&frames[0]).len(), 256);
    assert!(play_gif(&rig.read("a.gif")).pictures == frames);
}

#[test]
fn a_gif_is_at_most_half_as_large_again_as_ffmpegs() {
    for scene in [
        "glider --scale 1",
        "gosper-gun --view -20,-20,80,50 --scale 4",
        "--random 0.5 --seed 1 --size 160x90 --scale 2",
        "--random 0.5 --seed 1 --size 640x360 --scale 0.25",
    ] {
        let rig = Rig::new();
        rig.run(&format!("run {scene} -g 60 -o ours.gif -o frames/%d.png")).ok();
        let filters = "format=bgra,split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none";
        ffmpeg(&rig, &format!("-i frames/%d.png -vf {filters} theirs.gif"));
        let [ours, theirs] = ["ours.gif", "theirs.gif"].map(|name| rig.read(name).len());
        assert!(2 * ours <= 3 * theirs, "{scene}: {ours} bytes against {theirs}");
    }
}

#[test]
fn a_video_shows_each_cell_in_its_colour() {
    for (name, scale) in [("a.mp4", 8), ("a.webm", 8), ("a.mp4", 2)] {
        let rig = Rig::new();
        let soup = "--random 0.3 --seed 1 --size 60x40 -g 30";
        rig.run(&format!("run {soup} --scale {scale} -o {name} -o last.png")).ok();
        ffmpeg(&rig, &format!("-i {name} -sws_flags neighbor -pix_fmt rgb24 -update 1 shown.png"));
        let [(_, wanted), (_, shown)] =
            ["last.png", "shown.png"].map(|it| decode_png(rig.read(it)));
        assert_eq!(wanted.len(), shown.len());
        // Compression adds noise, so each of the palette's colours is compared with its mean.
        for &colour in HashSet::<_>::from_iter(&wanted) {
            let pixels = wanted.iter().zip(&shown).filter(|(wanted, _)| **wanted == colour);
            let mean = [0, 1, 2].map(|channel| {
                let sum: usize = pixels.clone().map(|(_, shown)| usize::from(shown[channel])).sum();
                (sum / pixels.clone().count()) as u8
            });
            let tolerance = if scale == 2 { 24 } else { 6 };
            assert!(
                distance(mean, colour) <= tolerance,
                "{name}, {scale}: {mean:?} for {colour:?}"
            );
        }
    }
}

#[test]
fn an_animations_frame_holds_a_saves_later_edits() {
    let wider = [serde_json::json!({ "rule": "B3/S23:P100,10" })];
    for (rule, changes, size) in [("B3/S23", &[][..], (46, 6)), ("B3/S23:P8,8", &wider, (100, 10))]
    {
        let rig = Rig::new();
        rig.write("later.ember", with_later_edits(rule, changes));
        rig.run("run later.ember -g 10 --every 10 --scale 1 -o a.gif").ok();
        let animation = play_gif(&rig.read("a.gif"));
        let population = |picture: &Vec<[u8; 3]>| picture.iter().filter(|it| it[0] > 128).count();
        let populations = Vec::from_iter(animation.pictures.iter().map(population));
        assert_eq!((animation.size, populations), (size, vec![4, 8]), "{rule}");
    }
}

#[test]
fn a_palette_file_sets_its_own_thresholds_and_dying_states_fade() {
    let rig = Rig::new();
    let palette = r##"background = "#000000"
        dying = ["#0000f0", "#000010"]
        ages = [{ from = 1, colour = "#010203" }, { from = 20, colour = "#040506" }]"##;
    rig.write("mine.toml", palette);
    for (generations, expected) in [(18, [1, 2, 3]), (19, [4, 5, 6])] {
        rig.run(&format!(
            "run block -g {generations} --palette mine.toml --view 0,0,1,1 --scale 1 -o a.png"
        ))
        .ok();
        assert_eq!(decode_png(rig.read("a.png")).1, [expected]);
    }
    rig.write("dying.rle", "x = 4, y = 1, rule = /2/5\nABCD!");
    rig.run("run dying.rle --palette mine.toml --view 0,0,4,1 --scale 1 -o a.png").ok();
    assert_eq!(
        decode_png(rig.read("a.png")).1,
        [[1, 2, 3], [0, 0, 0xf0], [0, 0, 0x80], [0, 0, 0x10]]
    );
}

#[test]
fn drawing_frames_takes_no_more_memory_as_it_goes_on() {
    for scale in ["4", "1", "0.25"] {
        let rig = Rig::new();
        let mut command = rig.command(&format!(
            "run pulsar -g 99999 --every 1 --view 0,0,16,16 --scale {scale} -o a.gif"
        ));
        let mut program = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut frames = BufReader::new(program.0.stdout.take().unwrap()).lines();
        let [early, late] =
            [50, 500].map(|count| frames.nth(count).map(|_| program.mebibytes("VmRSS")).unwrap());
        assert!(late < early + 30, "scale {scale}: {early} MiB, then {late} MiB");
    }
}
