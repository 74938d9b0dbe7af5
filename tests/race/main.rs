//! `cargo bench`: the release binary against `bgolly` QuickLife on the same files, as whole processes.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

const PROGRAM: &str = env!("CARGO_BIN_EXE_emberlife");
const PATTERNS: &str = "/usr/share/golly/Patterns/Life";

/// Each program's best time counts, so the first run may fill the shader cache.
const RUNS: usize = 4;

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn seconds(command: &mut Command) -> f64 {
    let started = Instant::now();
    output(command);
    started.elapsed().as_secs_f64()
}

fn race(name: &str, file: &Path, generations: u64, scratch: &Path) {
    let (generations, end) = (generations.to_string(), scratch.join("end.rle"));
    let [mut ours, mut theirs] = [PROGRAM, "bgolly"].map(Command::new);
    ours.args(["run", "--json", "-g", &generations]).arg(file);
    theirs.args(["-a", "QuickLife", "-q", "-q", "-m", &generations]).arg(file);
    let mut best = [f64::INFINITY; 2];
    for _ in 0..RUNS {
        best = [best[0].min(seconds(&mut ours)), best[1].min(seconds(&mut theirs))];
    }
    // Counting each generation would slow bgolly down, so its population comes from a run of its own.
    output(Command::new("bgolly").args(["-q", "-q", "-m", &generations, "-o"]).arg(&end).arg(file));
    let population = emberlife::Pattern::open(end).unwrap().population();
    let summary: serde_json::Value = serde_json::from_str(&output(&mut ours)).unwrap();
    assert_eq!(summary["population"], population, "{name}: the populations differ");
    println!("{name:<44} {:>8.2} s {:>8.2} s {:>8.2} {population:>11}", best[0], best[1], best[1] / best[0]);
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let [torus, plane] = ["wrap", "open"].map(|edges| {
        let file = scratch.path().join(format!("{edges}.rle"));
        output(
            Command::new(PROGRAM)
                .args(["run", "--random", "0.5", "--seed", "1", "--size", "4096", "--edges", edges, "-o"])
                .arg(&file),
        );
        file
    });
    println!("{:<44} {:>10} {:>10} {:>8} {:>11}", "", "emberlife", "bgolly", "ratio", "population");
    for (name, file, generations) in [
        ("4096 x 4096 soup, loading only", plane.clone(), 0),
        ("4096 x 4096 soup, torus, 1024 generations", torus, 1024),
        ("4096 x 4096 soup, plane, 1024 generations", plane, 1024),
        (
            "Turing machine, 20,000 generations",
            Path::new(PATTERNS).join("Signal-Circuitry/Turing-Machine-3-state.rle"),
            20_000,
        ),
        (
            "Lidka predecessor, 30,000 generations",
            Path::new(PATTERNS).join("Methuselahs/lidka-predecessor.rle"),
            30_000,
        ),
    ] {
        race(name, &file, generations, scratch.path());
    }
}
