//! Worlds that exist only as trees, through `run`.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::rig::{Outcome, Rig, Running};

#[test]
fn a_small_job_opens_no_adapter_and_each_engine_names_itself() {
    let rig = Rig::new();
    for (options, engine, has_adapter) in [
        ("", "hash", false),
        ("--engine hash", "hash", false),
        ("--engine hash -o a.png", "hash", false),
        ("--engine gpu", "gpu", true),
        ("--size 99", "cpu", false),
        ("--engine reference", "reference", false),
        ("--engine cpu", "cpu", false),
    ] {
        let summary = rig.json(&format!("run glider -g 100 {options}"));
        assert_eq!(
            (&summary["engine"], summary["adapter"].is_string()),
            (&json!(engine), has_adapter),
            "{options}"
        );
    }
    let too_large_for_cpu =
        "run --size 2048 --edges wrap --random 0.5 --seed 1 --memory 1300K -g 1";
    assert_eq!(rig.json(too_large_for_cpu)["engine"], "gpu");
    rig.run("run glider --size 99 --engine hash").fails(2, "only on the unbounded plane");
}

#[test]
fn every_engine_draws_the_same_pictures_and_animations() {
    let rig = Rig::new();
    for options in ["-g 1500 --scale 1", "-g 1500 --scale 0.25", "-g 200 --every 40 --scale 2"] {
        for engine in ["gpu", "cpu", "hash", "auto"] {
            let animation =
                if options.contains("every") { format!("-o {engine}.gif") } else { String::new() };
            rig.run(&format!("run acorn {options} --engine {engine} -o {engine}.png {animation}"))
                .ok();
            assert!(
                rig.read(&format!("{engine}.png")) == rig.read("gpu.png"),
                "{engine} {options}"
            );
            assert!(
                animation.is_empty() || rig.read(&format!("{engine}.gif")) == rig.read("gpu.gif"),
                "{engine}"
            );
        }
    }
}

#[test]
fn a_population_past_2_to_the_64_is_exact_and_only_a_tree_can_hold_it() {
    let rig = Rig::new();
    let nodes: String =
        (4..=40).map(|level| format!("{level}{}\n", format!(" {}", level - 3).repeat(4))).collect();
    rig.write("square.mc", format!("[M2]\n{}\n{nodes}", "********$".repeat(8)));
    let printed =
        rig.run("run square.mc --json -o square.ember -o square.png --stats square.csv").ok();
    assert!(printed.contains(&format!("\"population\":{},", 1u128 << 80)), "{printed}");
    assert_eq!(
        rig.read("square.csv"),
        format!("generation,population\n0,{}\n", 1u128 << 80).as_bytes()
    );
    assert_eq!(rig.json("run square.ember -g 1")["population"], (4u64 << 40) - 4);
    rig.run("run square.mc -o square.rle").fails(2, "at least 2 TiB");
    rig.run("run square.mc --engine gpu").fails(3, "memory budget");
}

#[test]
fn a_tree_that_outgrows_the_budget_stops_whole_and_saveable() {
    let rig = Rig::new();
    let world = "run --random 0.3 --seed 1 --size 20 --edges open --rule B2/S";
    rig.run(&format!("{world} -g 1e6 --memory 200K --engine hash -o stop.ember -o stop.mc"))
        .fails(3, "with every cell intact");
    let stopped = rig.pattern("stop.mc");
    rig.run(&format!("{world} -g {} --engine gpu -o again.rle", stopped.generation())).ok();
    rig.run("run stop.ember --memory 200K --engine hash -o reopened.rle").ok();
    assert!(
        stopped.generation() > 100
            && stopped == rig.pattern("again.rle")
            && stopped == rig.pattern("reopened.rle")
    );
}

#[test]
fn with_no_adapter_a_gun_still_goes_far_and_a_long_leap_can_be_interrupted() {
    let rig = Rig::new();
    let far =
        Outcome::of(rig.command("run gosper-gun -g 3e12").env("WGPU_BACKEND", "none"), "").ok();
    assert!(far.contains("population 500000000036,"), "{far}");

    let mut command = rig.command(
        "run --random 0.5 --seed 1 --size 500 --edges open --rule B34/S34 --engine hash -g 2^40 \
         --every 2^39",
    );
    let mut program =
        Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    program.0.stdout.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
    program.signal("INT");
    assert_eq!(program.status(), Some(130));
}
