//! `.ember` files through `run`.

use std::io::Write;

use serde_json::{Value, json};

use crate::rig::{Rig, cells};

/// Written by the window: an R-pentomino run to 100 and marked, then given a drawn blinker, a
/// random fill and the rule B36/S23, and run on to 150. It must open in every later release.
pub const VERSION_1: &[u8] = include_bytes!("../saves/version-1.ember");

/// Written by the window: Gosper's gun taken to generation 10^12, marked and made the start, given
/// a block at (18, -4) 100 generations later, and run on for 50. It must open in every later
/// release.
const VERSION_2: &[u8] = include_bytes!("../saves/version-2.ember");

/// Four cells run for 30 generations under a rule file that is nowhere else. It must open in every
/// later release.
const VERSION_3: &[u8] = include_bytes!("../saves/version-3.ember");

/// A wire under WireWorld, saved at generation 6, whose script pastes an electron over it at 4 and
/// another at 9. It must open in every later release.
const VERSION_3_PASTES: &[u8] = include_bytes!("../saves/version-3-pastes.ember");

/// A glider with a label and a block to paste at generation 20, moved by (-7, -3) onto a torus at
/// generation 4 and saved at 8. It must open in every later release.
const VERSION_4: &[u8] = include_bytes!("../saves/version-4.ember");

/// A save made after going back: a block at generation 0, then at 5 `changes` and a block 40 cells
/// right.
pub fn with_later_edits(rule: &str, changes: &[Value]) -> Vec<u8> {
    let block = |x: i64| json!({ "draw": { "cells": [[x, 0], [x + 1, 0], [x, 1], [x + 1, 1]], "state": 1 } });
    let mut events = vec![
        json!({ "parent": null, "generation": 0, "change": { "rule": rule } }),
        json!({ "parent": 0, "generation": 0, "change": block(0) }),
    ];
    for change in changes.iter().chain([&block(40)]) {
        events.push(json!({ "parent": events.len() - 1, "generation": 5, "change": change }));
    }
    let last = events.len() - 1;
    let header = json!({
        "events": events,
        "present": { "at": { "event": 1, "generation": 0 }, "head": last, "tip": last, "furthest": 5 },
        "comments": [], "undo": [], "snapshots": [], "checkpoints": [], "has_present": false,
    })
    .to_string();
    let mut save =
        flate2::write::GzEncoder::new(VERSION_1[..12].to_vec(), flate2::Compression::fast());
    save.write_all(&(header.len() as u64).to_le_bytes()).unwrap();
    save.write_all(header.as_bytes()).unwrap();
    save.finish().unwrap()
}

#[test]
fn saving_loading_and_running_on_equals_never_stopping() {
    for world in [
        "acorn",
        "--random 0.3 --seed 2 --size 61x37 --edges wrap --rule 345/2/4",
        "r-pentomino --rule B03/S23",
    ] {
        let rig = Rig::new();
        rig.run(&format!("run {world} -g 201 -o half.ember")).ok();
        rig.run("run half.ember -g 2 -o a.rle -o a.png").ok();
        rig.run(&format!("run {world} -g 203 -o b.rle -o b.png")).ok();
        assert!(
            rig.read("a.rle") == rig.read("b.rle") && rig.read("a.png") == rig.read("b.png"),
            "{world}"
        );
    }
}

#[test]
fn a_version_1_save_opens_whole() {
    let rig = Rig::new();
    rig.write("old.ember", VERSION_1);
    rig.run("run old.ember -o now.rle -o again.ember").ok();
    assert_eq!(rig.read("now.rle"), include_bytes!("../saves/version-1.rle"));
    rig.run("run r-pentomino -g 100 -o expected.rle -o expected.png").ok();
    for save in ["old.ember", "again.ember"] {
        let marked = crate::rig::Outcome::of(
            rig.command("run -o marked.rle -o marked.png --snapshot")
                .args(["Generation 100", save]),
            "",
        );
        marked.ok();
        assert_eq!(cells(&rig.pattern("marked.rle")), cells(&rig.pattern("expected.rle")));
        assert_eq!(rig.read("marked.png"), rig.read("expected.png"));
    }
    rig.run("run old.ember --snapshot other").fails(2, "this world has \"Generation 100\"");
}

#[test]
fn a_version_2_save_opens_whole() {
    let rig = Rig::new();
    rig.write("old.ember", VERSION_2);
    rig.run("run old.ember -o again.ember").ok();
    let picture = "--view 0,0,60,40 --scale 1 -o";
    rig.run(&format!("run gosper-gun -g 1e12 -o then.mc {picture} then.png")).ok();
    rig.run(&format!("run gosper-gun -g 1000000000150 -o now.mc {picture} now.png")).ok();
    for save in ["old.ember", "again.ember"] {
        rig.run(&format!("run {save} -o a.mc {picture} a.png")).ok();
        let mut expected = rig.pattern("now.mc");
        for (x, y) in [(18, -4), (19, -4), (18, -3), (19, -3)] {
            expected.set_cell(x, y, 1).unwrap();
        }
        assert!(
            rig.pattern("a.mc").is_same_world(&expected)
                && rig.read("a.png") == rig.read("now.png"),
            "{save}"
        );

        let mut marked = rig.command(&format!("run {save} -o b.mc {picture} b.png"));
        crate::rig::Outcome::of(marked.args(["--snapshot", "Generation 1,000,000,000,000"]), "")
            .ok();
        assert!(
            rig.pattern("b.mc").is_same_world(&rig.pattern("then.mc"))
                && rig.read("b.png") == rig.read("then.png"),
            "{save}"
        );
        assert_eq!(rig.pattern("b.mc").generation(), 1_000_000_000_000);
        let now = rig.pattern("a.mc");
        assert_eq!((now.generation(), now.name()), (expected.generation(), expected.name()));
        assert!(now.comments()[0].starts_with("Two queen bees"), "{save}");
    }
}

#[test]
fn a_version_3_save_opens_whole() {
    let rig = Rig::new();
    rig.write("old.ember", VERSION_3);
    rig.run("run old.ember -o now.rle -o again.ember").ok();
    assert_eq!(rig.read("now.rle"), include_bytes!("../saves/version-3.rle"));
    for save in ["old.ember", "again.ember"] {
        rig.run(&format!("run {save} -g 10 -o later.rle")).ok();
        assert_eq!(rig.pattern("later.rle").population(), 764, "{save}");
    }
}

#[test]
fn a_version_3_save_keeps_its_pastes_and_the_way_that_they_were_mixed() {
    let rig = Rig::new();
    rig.write("old.ember", VERSION_3_PASTES);
    rig.run("run old.ember -o again.ember").ok();
    for save in ["old.ember", "again.ember"] {
        rig.run(&format!("run {save} -g 6 -o later.rle")).ok();
        let heads = cells(&rig.pattern("later.rle")).into_iter().filter(|cell| cell.2 == 1);
        assert_eq!(Vec::from_iter(heads), [(4, 0, 1), (11, 0, 1)], "{save}");
    }
}

#[test]
fn a_version_4_save_opens_whole() {
    let rig = Rig::new();
    rig.write("old.ember", VERSION_4);
    rig.run("run old.ember -o now.rle -o again.ember").ok();
    assert_eq!(rig.read("now.rle"), include_bytes!("../saves/version-4.rle"));
    for save in ["old.ember", "again.ember"] {
        rig.run(&format!("run {save} -g 12 -o later.rle")).ok();
        let block = rig.pattern("later.rle").cropped([10, -9, 30, 9]).unwrap();
        assert_eq!(block.bounds(), Some([13, -3, 14, -2]), "{save}");
    }
}

#[test]
fn a_save_with_pastes_has_a_version_that_readers_without_them_refuse() {
    let rig = Rig::new();
    rig.write("a.rle", "x = 1, y = 1\no!\n[[ PASTET 5 PASTE 2o$2o! ]]");
    rig.run("run a.rle -o a.ember").ok();
    assert!(rig.read("a.ember")[8] > VERSION_3[8]);
}

#[test]
fn a_cut_damaged_or_newer_save_is_refused() {
    let rig = Rig::new();
    let altered =
        |place: usize, byte: u8| [&VERSION_1[..place], &[byte], &VERSION_1[place + 1..]].concat();
    let middle = VERSION_1.len() / 2;
    for (bytes, cause) in [
        (VERSION_1[..middle].to_vec(), "cut short"),
        (VERSION_1[..5].to_vec(), "cut short"),
        (altered(VERSION_1.len() - 6, !VERSION_1[VERSION_1.len() - 6]), "damaged"),
        (altered(8, 5), "format version 5"),
    ] {
        rig.write("bad.ember", bytes);
        rig.run("run bad.ember").fails(2, cause);
    }
}
