//! Options in combination: each takes effect, is warned of, or is refused.

use serde_json::json;

use crate::rig::{Outcome, Rig};
use crate::saves::{VERSION_1, with_later_edits};

fn rig() -> Rig {
    let rig = Rig::new();
    for (name, suffix) in
        [("torus", "T20,10"), ("shifted", "T20+8,10"), ("klein", "K20*+1,10"), ("ball", "S20")]
    {
        rig.write(name, format!("x = 3, y = 1, rule = B3/S23:{suffix}\n3o!"));
    }
    rig.write("old.ember", VERSION_1);
    rig.write("later.ember", with_later_edits("B3/S23", &[]));
    rig
}

#[test]
fn a_grid_comes_from_the_suffix_then_the_options_then_the_file() {
    let grids = [
        ("--size 90x70 --rule B3/S23:K90*,70 --random .3", Ok(":K90*,70")),
        ("glider --size 30 --rule B3/S23:T30,30", Ok(":T30,30")),
        ("glider --edges wrap --rule B3/S23:T30+2,30", Ok(":T30+2,30")),
        ("glider --size 30 --edges dead --rule B3/S23:P30", Ok(":P30,30")),
        ("torus --size 30 --edges open --random .3 --rule B3/S23:", Ok("")),
        ("torus --rule B3/S23:C9,9", Ok(":C9,9")),
        (
            "glider --size 31 --rule B3/S23:T30,30",
            Err("--size 31x31 contradicts the 30 x 30 torus"),
        ),
        ("glider --size 30 --rule B3/S23:T0,30", Err("--size 30x30 contradicts")),
        ("glider --size 30 --rule B3/S23:", Err("contradicts the unbounded plane")),
        ("glider --edges dead --rule B3/S23:T30,30", Err("--edges dead contradicts")),
        ("glider --edges open --rule B3/S23:P30,30", Err("--edges open contradicts")),
        ("glider --size 30 --edges wrap --rule B3/S23:K30*,30", Err("--edges wrap contradicts")),
        ("torus --size 30", Ok(":T30,30")),
        ("shifted --size 30", Ok(":T30+8,30")),
        ("klein --size 30 --rule B3/S23", Ok(":K30*+1,30")),
        ("ball --size 30", Ok(":S30")),
        ("klein --size 30 --edges dead", Ok(":P30,30")),
        ("klein --edges wrap", Ok(":T20,10")),
        ("klein --edges open", Ok("")),
        ("shifted --size 8", Err("cannot keep its edges")),
        ("klein --size 31", Err("cannot keep its edges")),
        ("ball --size 30x20", Err("cannot keep its edges")),
    ];
    let rig = rig();
    for (world, expected) in grids {
        let arguments = format!("run {world} --engine cpu");
        match expected {
            Ok(suffix) => {
                assert_eq!(rig.json(&arguments)["rule"], format!("B3/S23{suffix}"), "{world}")
            }
            Err(cause) => rig.run(&arguments).fails(2, cause),
        }
    }
}

#[test]
fn an_option_with_nothing_to_apply_to_gets_a_warning() {
    let combinations = [
        ("run glider --engine cpu --adapter pipe", Some("--adapter")),
        ("identify glider --engine cpu --adapter pipe", Some("--adapter")),
        ("term glider --engine cpu --adapter pipe", Some("--adapter")),
        ("run glider --engine cpu --adapter ( -o a.png", None),
        ("run glider --engine cpu --palette paper -o a.ember", Some("--palette")),
        ("identify glider --engine cpu --palette paper", Some("--palette")),
        ("term glider --engine cpu --palette paper", Some("--palette")),
        ("--verify glider -g 0 --palette paper", Some("--palette")),
        ("run glider --palette paper --view 0,0,4,4 --scale 2 -o a.gif", None),
        ("run glider --engine cpu --view 0,0,4,4 -o a.rle", Some("--view")),
        ("run glider --engine cpu --scale 2", Some("--scale")),
        ("run glider --engine cpu --format mc", Some("--format")),
        ("run glider --engine cpu --format mc -o a.ember --stats a.csv", Some("--format")),
        ("run glider --engine cpu --format mc -o a.txt", None),
        ("run glider --engine cpu --format mc -o -", None),
        ("run glider --engine cpu --size 9 --edges open", Some("--size")),
        ("identify glider --engine cpu --size 9 --edges open", Some("--size")),
        ("term glider --engine cpu --size 9 --edges open", Some("--size")),
        ("--verify glider -g 0 --size 9 --edges open", Some("--size")),
        ("run --engine cpu --size 9 --edges open --random .5 --seed 1", None),
        ("term glider --engine cpu --run", Some("--run")),
        ("--verify -g 0 --memory 1G", Some("--memory")),
        ("--verify glider -g 0 --memory 1G", None),
        (
            "--verify later.ember -g 0",
            Some("--verify leaves out the save's edits after generation 0"),
        ),
        ("identify later.ember --engine cpu", None),
        ("run later.ember --engine cpu --rule B2/S", Some("--rule leaves out")),
        ("run later.ember --engine cpu -g 9", None),
        ("--verify old.ember -g 0 --rule B2/S", None),
    ];
    let rig = rig();
    for (arguments, subject) in combinations {
        let outcome = rig.run(arguments);
        let warnings: Vec<_> =
            outcome.err.lines().filter(|line| line.starts_with("emberlife: ")).collect();
        let is_right = match subject {
            Some(subject) => warnings.len() == 1 && warnings[0].contains(subject),
            None => warnings.is_empty(),
        };
        assert!(outcome.status == 0 && is_right, "{arguments}: {}", outcome.err);
    }
}

#[test]
fn options_that_cannot_go_together_are_refused() {
    let refusals = [
        ("run old.ember --size 500", "a save has its own world"),
        ("identify old.ember --edges open", "a save has its own world"),
        ("--verify old.ember --random .5", "a save has its own world"),
        ("term old.ember --size 500", "a save has its own world"),
        ("run old.ember --rule B3/S23:T4,4", "have no place"),
        ("run glider --snapshot start", "there is no snapshot"),
        ("run glider --seed 1", "--random"),
        ("identify glider --size 31 --rule B3/S23:T30,30", "contradicts"),
        ("term glider --size 31 --rule B3/S23:T30,30", "contradicts"),
        ("--verify glider --size 31 --rule B3/S23:T30,30", "contradicts"),
        ("glider -g 5", "--verify"),
        ("--verify --run", "cannot be used with"),
    ];
    let rig = rig();
    for (arguments, cause) in refusals {
        rig.run(arguments).fails(2, cause);
    }
}

#[test]
fn a_rule_applies_from_the_snapshot() {
    let rig = rig();
    let mut command =
        rig.command("run old.ember --engine cpu --rule B2/S -g 10 -o a.rle --snapshot");
    Outcome::of(command.arg("Generation 100"), "").ok();
    rig.run("run r-pentomino --engine cpu -g 100 -o marked.rle").ok();
    rig.run("run marked.rle --engine cpu --rule B2/S -g 10 -o b.rle").ok();
    let [ours, expected] = ["a.rle", "b.rle"].map(|name| rig.pattern(name));
    assert_eq!(
        (ours.rule(), crate::rig::cells(&ours)),
        (expected.rule(), crate::rig::cells(&expected))
    );
}

#[test]
fn generations_are_typed_as_people_write_them() {
    let rig = Rig::new();
    assert_eq!(rig.json("run block -g 2^60")["generation"], 1u64 << 60);
    let lines = rig.run("run block -g 1e9 --every 600,000,000").ok();
    let generations: Vec<_> = lines.lines().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(generations, ["generation 0", "generation 600000000", "generation 1000000000"]);
    assert!(
        rig.run("identify acorn --engine cpu --max 2^4").ok().contains("within 16 generations")
    );
    assert!(rig.run("--verify glider -g 0e3").ok().contains("ok  0 generations"));
    assert_eq!(rig.json("identify glider --engine cpu --max 1,000")["period"], json!(4));
    for option in ["run glider -g", "run glider --every", "identify glider --max", "--verify -g"] {
        rig.run(&format!("{option} 1.25e1")).fails(2, "no fraction");
        rig.run(&format!("{option} 2^64")).fails(2, "up to 2^64 - 1");
        rig.run(&format!("{option} -5")).fails(2, "0 or more");
    }
}
