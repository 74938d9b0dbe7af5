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

fn decode_png(bytes: Vec<u8>) -> (usize, Vec<[u8; 3]>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width;
    (width as usize, pixels.as_chunks().0.to_vec())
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
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let bytes = rig.read("a.gif");
    let mut animation = options.read_info(&bytes[..]).unwrap();
    // The glider covers 13 x 13 cells in all, and the margin is 2.
    assert_eq!(
        (animation.width(), animation.height(), animation.repeat()),
        (17, 17, gif::Repeat::Infinite)
    );
    for generation in (0..=40).step_by(4) {
        let frame = animation.read_next_frame().unwrap().unwrap();
        for (index, pixel) in (0..).zip(frame.buffer.chunks(4)) {
            assert_eq!(
                pixel[..3],
                colour(&past[..=generation], (index % 17 - 2, index / 17 - 2)),
                "generation {generation}"
            );
        }
    }
    assert!(animation.read_next_frame().unwrap().is_none());
}

#[test]
fn an_animations_frame_holds_a_saves_later_edits() {
    let wider = [serde_json::json!({ "rule": "B3/S23:P100,10" })];
    for (rule, changes, size) in [("B3/S23", &[][..], (46, 6)), ("B3/S23:P8,8", &wider, (100, 10))]
    {
        let rig = Rig::new();
        rig.write("later.ember", with_later_edits(rule, changes));
        rig.run("run later.ember -g 10 --every 10 --scale 1 -o a.gif").ok();
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let bytes = rig.read("a.gif");
        let mut animation = options.read_info(&bytes[..]).unwrap();
        assert_eq!((animation.width(), animation.height()), size);
        for population in [4, 8] {
            let frame = animation.read_next_frame().unwrap().unwrap();
            assert_eq!(
                frame.buffer.chunks(4).filter(|pixel| pixel[0] > 128).count(),
                population,
                "{rule}"
            );
        }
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
