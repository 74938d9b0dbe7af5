//! Scripts in `run`, pictures as patterns, and videos.

use crate::exports::decode_png;
use crate::rig::{Outcome, Rig, cells};

fn scripted(script: &str) -> Rig {
    let rig = Rig::new();
    rig.write("a.rle", format!("#N A\nx = 3, y = 3\nbo$2bo$3o!\n[[ {script} ]]"));
    rig
}

fn picture(rig: &Rig, name: &str) -> (u32, Vec<[u8; 3]>) {
    let (width, pixels) = decode_png(rig.read(name));
    (width as u32, pixels)
}

#[test]
fn pastes_apply_in_run_with_a_notice_and_a_fault_names_its_line() {
    let rig = scripted("PASTET EVERY 30 30 PASTE bo$2bo$3o! ZOOM big");
    let run = rig.run("run a.rle -g 90");
    assert!(run.err.contains("a.rle:4: in the script, ZOOM needs a zoom"), "{}", run.err);
    assert!(run.err.contains("Golly would ignore") && run.out.contains("population 20"));
    assert_eq!(rig.json("run a.rle -g 90 --no-script")["population"], 5);
    rig.run("run a.rle -g 45 -o b.rle").ok();
    assert_eq!(rig.json("run b.rle -g 45")["population"], 20);
}

#[test]
fn a_later_copy_in_any_format_draws_the_pictures_that_the_original_would() {
    let rig = scripted(
        "WIDTH 240 HEIGHT 160 THEME Mono ZOOM 6 LABELT 15 35 4 LABEL 11 -2 6 \"here\" \
        ARROW 0 0 9 2 6 PASTET 20 PASTE 2o$2o! 19 11 T 20 X 8 Y 6 ZOOM 8 \"First\" \
        T 40 X 10 Y 10 ZOOM 5 \"Second\" STOP 40",
    );
    rig.run("run a.rle -g 10 -o b.rle -o b.mc -o b.cells -o b.ember").ok();
    for later in [0, 7, 24] {
        rig.run(&format!("run a.rle -g {} -o a.png", 10 + later)).ok();
        for copy in ["b.rle", "b.mc", "b.cells", "b.ember"] {
            rig.run(&format!("run {copy} -g {later} -o b.png")).ok();
            assert!(picture(&rig, "a.png") == picture(&rig, "b.png"), "{copy} after {later}");
        }
    }
    for copy in ["b.rle", "b.ember"] {
        assert_eq!(rig.json(&format!("run {copy} -o b.gif"))["generation"], 40, "{copy}");
    }
}

#[test]
fn a_paste_lands_in_its_place_after_a_stop_in_macrocell() {
    let rig = scripted("PASTET 20 PASTE 2o$2o! 30 0");
    rig.run("run a.rle -g 8 -o half.mc").ok();
    rig.run("run half.mc -g 20 -o end.rle").ok();
    let block = rig.pattern("end.rle").cropped([20, -9, 40, 9]).unwrap();
    assert_eq!(block.bounds(), Some([30, 0, 31, 1]));
}

#[test]
fn a_label_goes_with_its_pattern_onto_a_grid() {
    let rig = scripted("WIDTH 99 HEIGHT 99 X 0 Y 0 ZOOM 8 LABEL 3 -2 8 \"here\"");
    rig.run("run a.rle -o a.png").ok();
    rig.run("run a.rle --size 64 --edges wrap -o b.png -o b.rle").ok();
    rig.run("run b.rle -o c.png").ok();
    assert!(picture(&rig, "a.png") == picture(&rig, "b.png"));
    assert!(picture(&rig, "a.png") == picture(&rig, "c.png"));
}

#[test]
fn ignored_commands_that_would_change_cells_are_named_though_nothing_is_drawn() {
    let others = String::from_iter((0..30).map(|number| format!("OTHER{number} ")));
    let rig = scripted(&format!("{others} RANDOMIZE KILLGLIDERS PASTE RANDCELLS 8 8 20 0"));
    rig.run("run a.rle -g 4 -o b.rle -o b.ember").ok();
    for command in ["run a.rle -g 1", "identify a.rle", "run b.ember"] {
        let said = rig.run(command).err;
        assert!(said.contains("RANDOMIZE, KILLGLIDERS, RANDCELLS"), "{command}: {said}");
        assert!(!said.contains("OTHER"), "{command}: {said}");
    }
}

#[test]
fn pastes_up_to_their_limit_are_all_made_and_one_more_is_refused() {
    let salvo =
        |count: usize| format!("PASTET 1 PASTE 2o$2o! 0 -9 XT {}", "4 1 ".repeat(count - 1));
    assert_eq!(scripted(&salvo(20_000)).json("run a.rle -g 20000")["population"], 80_005);
    for (script, cause) in [
        (salvo(20_001), "limit of 20000 pastes"),
        (format!("PASTET 0 {} PASTE o!", "1 ".repeat(30_000)), "limit of 20000 pastes"),
        ("PASTE 2000o2000$o!".into(), "pasted cells"),
        ("PASTE 3o![10001]".into(), "limit of 10000 generations"),
    ] {
        let rig = scripted(&script);
        rig.run("run a.rle -g 1").fails(2, cause);
        rig.run("run a.rle -g 4 --no-script -o b.rle").ok();
        rig.run("run b.rle").fails(2, cause);
    }
}

#[test]
fn a_paste_beyond_the_edge_of_a_grid_is_reported() {
    let rig = Rig::new();
    for (x, population, is_reported) in [(5, 8, false), (50, 4, true)] {
        let text = format!("x = 2, y = 2, rule = B3/S23:T20,20\n2o$2o!\n[[ PASTE 2o$2o! {x} 0 ]]");
        rig.write("a.rle", text);
        let run = rig.run("run a.rle -g 1");
        assert_eq!(run.err.contains("outside the grid"), is_reported, "{}", run.err);
        assert_eq!(rig.json("run a.rle -g 1")["population"], population);
    }
}

#[test]
fn pastes_without_end_stop_at_the_memory_budget() {
    let rig = scripted("PASTEDELTA 1000 1000 PASTET EVERY 1 PASTE 2o$2o!");
    rig.run("run a.rle -g 1e9 --memory 4M --engine cpu").fails(3, "budget");
}

#[test]
fn pictures_take_the_scripts_camera_colours_and_labels_unless_options_say_otherwise() {
    let rig =
        scripted("WIDTH 200 HEIGHT 100 ZOOM 10 THEME Inverse COLOR LABEL Red LABEL 1 -3 5 \"HI\"");
    let count =
        |name: &str, colour| picture(&rig, name).1.iter().filter(|&&it| it == colour).count();
    rig.run("run a.rle -o a.png").ok();
    assert_eq!((picture(&rig, "a.png").0, count("a.png", [0; 3])), (200, 500));
    assert!(count("a.png", [255, 0, 0]) > 40);
    rig.run("run a.rle -o b.png --palette plain --view 0,0,3,3 --scale 2").ok();
    assert_eq!((picture(&rig, "b.png").0, count("b.png", [255; 3])), (6, 20));
}

#[test]
fn an_animation_lasts_as_long_as_its_script_and_becomes_a_video() {
    let rig = scripted("WIDTH 65 HEIGHT 48 ZOOM 4 GPS 10 PAUSE 1 T 20 X 5");
    rig.run("run a.rle -o a.mp4 -o a.webm").ok();
    for name in ["a.mp4", "a.webm"] {
        let mut probe = rig.tool("ffprobe");
        probe.args("-v error -show_entries format=duration -of csv=p=0".split(' ')).arg(name);
        let seconds: f64 = Outcome::of(&mut probe, "").ok().trim().parse().unwrap();
        assert!((3.0..3.2).contains(&seconds), "{name}: {seconds}");
    }
    Outcome::of(rig.command("run a.rle -o b.mp4").env("PATH", ""), "").fails(3, "install it");
    assert!(!rig.path("b.mp4").exists());
}

#[test]
fn a_looping_script_shows_each_moment_once() {
    let rig = scripted("WIDTH 64 HEIGHT 48 ZOOM 4 GPS 4 TRACKLOOP 4 1/4 1/4");
    rig.run("run a.rle -o a.gif").ok();
    let bytes = rig.read("a.gif");
    let frames = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap().into_iter();
    let hundredths: u16 = frames.map(|frame| frame.unwrap().delay).sum();
    assert_eq!(hundredths, 100);
}

#[test]
fn an_export_at_a_whole_scale_reads_back_as_its_cells() {
    let rig = Rig::new();
    for (world, scale) in
        [("block", 8), ("acorn -g 300", 3), ("--size 20 --random 0.8 --seed 1", 1)]
    {
        rig.run(&format!("run {world} -o a.rle -o a.png --palette plain --scale {scale}")).ok();
        let [pictured, written] = ["a.png", "a.rle"].map(|name| {
            let pattern = rig.pattern(name);
            let [left, top, ..] = pattern.bounds().unwrap();
            Vec::from_iter(cells(&pattern).into_iter().map(|(x, y, _)| (x - left, y - top)))
        });
        assert_eq!(pictured, written, "{world}");
    }
    rig.run("run acorn -g 300 -o far.png --scale 0.5").ok();
    rig.run("run far.png").fails(2, "only a whole scale");
}
