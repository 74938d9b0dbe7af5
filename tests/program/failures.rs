//! Bad input and machines that cannot: a clear message, the right status, and nothing lost.

use std::io::Read;
use std::process::Stdio;

use crate::rig::{Outcome, Rig, Running, wait_for};

#[test]
fn bad_usage_names_its_cause() {
    let rig = Rig::new();
    rig.write("bad.rle", "#C fine\nx = 3, y = 1, rule = B3/S29\n3o!");
    let refusals = [
        ("bad.rle", "bad.rle:2: rule \"B3/S29\": a cell has at most 8 neighbours"),
        ("run acron", "did you mean acorn?"),
        ("acorn -o a.gif", "emberlife run acorn -o a.gif"),
        ("run", "needs a pattern"),
        ("run acorn -g -1", "-1"),
        ("run acorn --size 0", "at least 1"),
        ("run acorn --size 5", "7 x 3 cells and does not fit"),
        ("run acorn --edges wrap", "need a --size"),
        ("run --random 1.5", "between 0 and 1"),
        ("run acorn --memory lots", "memory size"),
        ("run acorn --rule WireWorlds", "did you mean WireWorld?"),
        ("run acorn --palette neon", "ember, clear, paper"),
        ("run acorn --adapter nonesuch", "this machine has"),
        ("run acorn -o out.jpg", "must end in"),
        ("run acorn -o a.png --view 0,0,0,5", "at least 1"),
        ("run acorn -o a.png --scale 60000", "limit is 65535"),
        ("run acorn --every 0", "zero"),
        ("--verify --engine reference", "cannot take"),
        ("run acorn --threads 0", "from 1 to"),
        ("census acorn --threads -2", "from 1 to"),
        ("--size 10 run acorn -g 4", "goes first: emberlife run --size 10 acorn -g 4"),
        ("acorn identify", "goes first: emberlife identify acorn"),
        ("rnu acorn", "did you mean run?"),
        ("acorn glider", "\"glider\" is a word too many"),
        ("gun --sise 10", "--size"),
    ];
    for (arguments, cause) in refusals {
        rig.run(arguments).fails(2, cause);
    }
    assert_eq!(rig.files("."), ["bad.rle"]);
}

#[test]
fn with_no_adapter_only_what_needs_one_fails() {
    let rig = Rig::new();
    let run = |arguments: &str| Outcome::of(rig.command(arguments).env("WGPU_BACKEND", "none"), "");
    for arguments in ["--verify", "run acorn --engine gpu", "adapters", "bench"] {
        run(arguments).fails(3, "install");
    }
    let fallback = run("run diehard --size 99 -g 129 --json");
    assert!(fallback.err.is_empty() && fallback.ok().contains(r#""population":2,"#));
    run("run acorn -g 40 --every 8 -o a.png -o a.gif").ok();
    assert!(rig.read("a.png").starts_with(b"\x89PNG") && rig.read("a.gif").starts_with(b"GIF89a"));
    let verified = run("--verify -g 3 --engine cpu").ok();
    assert!(verified.contains("ok  r-pentomino -g 3 (CPU") && verified.contains("agrees"));
    assert!(run("").ok().contains("Pulsar"));
}

#[test]
fn with_no_display_the_tour_is_printed() {
    let rig = Rig::new();
    for display in ["", ":4094"] {
        let outcome = Outcome::of(rig.command("").env("DISPLAY", display), "");
        assert!(outcome.err.contains("display"), "{}", outcome.err);
        let text = outcome.ok();
        assert!(
            ["R-pentomino", "Acorn", "Gosper glider gun", "Pulsar", "█"]
                .iter()
                .all(|part| text.contains(part))
                && !text.contains('\x1b')
        );
    }
}

#[test]
fn a_world_over_the_budget_is_refused_or_stopped_whole() {
    let rig = Rig::new();
    rig.run("run --random 0.5 --seed 1 --size 2000000000").fails(3, "memory budget is 4 GiB");
    rig.run("run gosper-gun -g 99999999 --memory 300K --engine gpu -o gun.rle")
        .fails(3, "with every cell intact");
    let stopped = rig.pattern("gun.rle");
    rig.run(&format!("run gosper-gun -g {} -o again.rle", stopped.generation())).ok();
    assert!(stopped.generation() > 1000 && stopped == rig.pattern("again.rle"));
}

#[test]
fn the_generation_where_the_budget_ends_is_reported_once() {
    let rig = Rig::new();
    let world = "run gosper-gun -g 99999999 --memory 300K --engine gpu";
    let plain = rig.run(&format!("{world} --stats a.csv"));
    plain.fails(3, "with every cell intact");
    let table = String::from_utf8(rig.read("a.csv")).unwrap();
    let generations: Vec<u64> =
        table.lines().skip(1).map(|row| row.split(',').next().unwrap().parse().unwrap()).collect();
    assert!(generations.iter().copied().eq(0..generations.len() as u64));
    let last = generations.len() - 1;
    assert!(
        plain.out.starts_with(&format!("generation {last},")) && plain.out.lines().count() == 1
    );

    // The budget is looked at only between passes, so this stops just where it last reported.
    let animated = rig.run(
        "run gosper-gun -g 99999999 --memory 600K --engine gpu --every 16 -o a.gif --view 0,0,4,4",
    );
    animated.fails(3, "with every cell intact");
    let mut reports: Vec<_> = animated.out.lines().map(|line| line.split(',').next()).collect();
    reports.dedup();
    let bytes = rig.read("a.gif");
    let frames = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap().into_iter().count();
    assert_eq!([animated.out.lines().count(), frames], [reports.len(); 2]);
}

#[test]
fn an_interrupt_ends_a_run_whose_output_is_stalled() {
    // Each writes more than a pipe holds in one go, so it is stuck from its first byte on.
    for outputs in ["-o - -o a.rle", "--format rle -o /dev/stdout -o a.rle"] {
        let rig = Rig::new();
        rig.write("a.rle", "old");
        let mut command = rig
            .command(&format!("run --random 0.5 --seed 1 --engine cpu -g 1 --every 1 {outputs}"));
        let mut program =
            Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        program.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let activity = format!("/proc/{}/stat", program.0.id());
        wait_for("the pipe to fill", || {
            std::fs::read_to_string(&activity).unwrap().contains(") S ").then_some(())
        });
        program.signal("INT");
        assert_eq!(program.status(), Some(130));
        assert_eq!(
            (rig.read("a.rle"), rig.files(".")),
            (b"old".to_vec(), vec!["a.rle".to_owned()])
        );
    }
}

#[test]
fn an_unwritable_output_is_found_before_the_run() {
    Rig::new()
        .run("run gosper-gun -g 99999999999 --engine gpu -o missing/gun.rle")
        .fails(3, "cannot write missing/gun.rle");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let rig = Rig::new();
    let mut command = rig.command("run glider -g 99999999 --every 1");
    let mut program =
        Running(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    program.0.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(program.status(), Some(0));
    assert_eq!(std::io::read_to_string(program.0.stderr.take().unwrap()).unwrap(), "");
}

#[test]
fn an_interrupt_or_a_kill_in_mid_write_leaves_the_old_files_whole() {
    for (signal, status) in [("INT", Some(130)), ("KILL", None)] {
        let rig = Rig::new();
        let names = ["a.csv", "a.ember", "a.gif", "a.rle"];
        names.iter().for_each(|name| rig.write(name, "old"));
        let arguments = "run --random 0.4 --seed 1 --size 300 --edges wrap -g 99999999 -o a.gif \
            -o a.rle -o a.ember --stats a.csv";
        let mut program = Running(rig.command(arguments).stderr(Stdio::null()).spawn().unwrap());
        let is_growing =
            |name: &String| rig.path(name).metadata().is_ok_and(|file| file.len() > 100_000);
        wait_for("the animation to grow", || rig.files(".").into_iter().find(is_growing));
        program.signal(signal);
        assert_eq!(program.status(), status);
        assert!(names.iter().all(|name| rig.read(name) == b"old"));
        assert!(signal == "KILL" || rig.files(".") == names);
    }
}

#[test]
fn a_write_that_is_cut_off_leaves_the_old_file_whole() {
    for name in ["a.rle", "a.ember", "a.png", "a.mc.gz"] {
        let rig = Rig::new();
        rig.write(name, "old");
        // A limit on file size fails a write just as a full disk does.
        let script = format!(
            "trap '' XFSZ; ulimit -f 8; exec \"$0\" run --random 0.5 --seed 1 --size 1000 -o {name}"
        );
        let mut limited = rig.tool("sh");
        limited.args(["-c", &script, crate::rig::PROGRAM]).env("MESA_SHADER_CACHE_DISABLE", "true");
        Outcome::of(&mut limited, "").fails(3, &format!("cannot write {name}"));
        assert_eq!((rig.read(name), rig.files(".")), (b"old".to_vec(), vec![name.to_owned()]));
    }
}
