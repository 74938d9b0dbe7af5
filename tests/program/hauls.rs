//! Haul files: their versions, two searches on one, and what cannot be true of one.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::rig::{Rig, Running, wait_for};

fn saved(rig: &Rig, name: &str) -> Value {
    serde_json::from_slice(&rig.read(name)).unwrap()
}

#[test]
fn a_second_search_on_one_haul_is_refused_until_the_first_has_ended() {
    let rig = Rig::new();
    let mut command = rig.command("search --root k_one --soups 1e12 --haul haul.json");
    let mut first = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_for("the haul", || rig.path("haul.json").metadata().ok());
    std::os::unix::fs::symlink("haul.json", rig.path("link.json")).unwrap();
    for name in ["haul.json", "link.json"] {
        let second = format!("search --root k_two --soups 5 --haul {name}");
        rig.run(&second).fails(2, "another search is using this haul");
    }
    first.signal("INT");
    assert_eq!(first.status(), Some(130));

    let of_first = saved(&rig, "haul.json")["soups"].as_u64().unwrap();
    rig.run("search --root k_two --soups 5 --haul haul.json").ok();
    assert_eq!(saved(&rig, "haul.json")["soups"], of_first + 5);
    assert_eq!(rig.files("."), ["haul.json", "link.json"]);
}

#[test]
fn a_search_that_was_killed_leaves_its_haul_free() {
    let rig = Rig::new();
    let mut command = rig.command("search --root k_one --soups 1e12 --haul haul.json");
    let first = Running(command.spawn().unwrap());
    wait_for("the haul", || rig.path("haul.json").metadata().ok());
    drop(first);
    assert_eq!(rig.json("search --root k_one --soups 5 --haul haul.json")["soups"], 5);
}

#[test]
fn a_haul_keeps_the_seeds_that_did_not_settle() {
    let rig = Rig::new();
    let search = |options: &str| rig.json(&format!("search --root k_fixture --max 600 {options}"));
    let whole = search("--soups 40");
    let listed = whole["unsettled_seeds"].as_array().unwrap();
    assert!(!listed.is_empty() && whole["unsettled"] == listed.len());
    for soup in listed.iter().map(|it| it["soup"].as_str().unwrap()) {
        assert_eq!(rig.json(&format!("census {soup} --max 600"))["settled"], Value::Null);
    }
    search("--soups 20 --seed 20 --haul late.json");
    search("--soups 20 --haul early.json");
    assert_eq!(rig.json("merge late.json early.json"), whole);
}

#[test]
fn hauls_of_each_version_add_up_to_what_one_search_finds() {
    let fixtures = [
        (include_str!("../saves/haul-generations.json"), "--rule 12/34/3 --max 2000", 20),
        (include_str!("../saves/haul-2.json"), "--max 600", 10),
    ];
    for (fixture, options, soups) in fixtures {
        let rig = Rig::new();
        rig.write("haul.json", fixture);
        let search = format!("search --root k_fixture {options} --soups {}", 2 * soups);
        assert_eq!(rig.json("merge haul.json")["soups"], soups);
        assert_eq!(rig.json(&format!("{search} --haul haul.json")), rig.json(&search));
        assert_eq!(saved(&rig, "haul.json")["version"], 2);
    }
}

#[test]
fn an_old_hauls_object_that_is_too_large_to_spell_loses_its_spelling() {
    let rig = Rig::new();
    let mut haul: Value = serde_json::from_str(include_str!("../saves/haul.json")).unwrap();
    let two_far_blocks = format!("xs8_33{}{}33", "z".repeat(50), "yz".repeat(7));
    haul["objects"] = json!([{"apgcode": two_far_blocks, "name": null, "count": 3, "seed": 1}]);
    rig.write("haul.json", haul.to_string());
    assert_eq!(rig.json("merge haul.json")["objects"][0]["apgcode"], "ov_s8");
}

#[test]
fn a_haul_that_cannot_be_true_or_is_too_new_is_refused() {
    let rig = Rig::new();
    let haul = rig.json("search --root k_a --soups 3");
    for (field, value, cause) in [
        ("unsettled", 4, "4 unsettled soups among 3"),
        ("soups", 9, "9 soups and lists the seeds of 3"),
        ("version", 3, "needs a newer emberlife"),
    ] {
        let mut changed = haul.clone();
        changed[field] = json!(value);
        rig.write("haul.json", changed.to_string());
        rig.run("merge haul.json").fails(2, cause);
        rig.run("search --root k_a --soups 20 --haul haul.json").fails(2, cause);
        assert_eq!(saved(&rig, "haul.json"), changed);
    }
}

#[test]
fn a_haul_that_was_cut_down_says_nothing_of_other_kinds() {
    let rig = Rig::new();
    let search = |options: &str| rig.json(&format!("search --root k_a {options}"));
    rig.write("ships.json", search("--soups 20 --only ships").to_string());
    rig.run("merge ships.json --only oscillators").fails(2, "its oscillators are not known");
    rig.write("all.json", search("--soups 20 --seed 20").to_string());
    let sum = rig.json("merge ships.json all.json --only ships");
    assert_eq!(sum, search("--soups 40 --only ships"));
}
