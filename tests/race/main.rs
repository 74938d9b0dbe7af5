//! `cargo bench`: the release binary against `bgolly`, and `auto` against its two engines, as whole
//! processes.
//!
//! `cargo bench -- WORD` runs only the tables whose titles contain the word.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const PROGRAM: &str = env!("CARGO_BIN_EXE_emberlife");
const RULES: &str = "/usr/share/golly/Rules/";
const PATTERNS: &str = "/usr/share/golly/Patterns";

/// Each program's best time counts, so the first run may fill the shader cache.
const RUNS: usize = 3;
/// A run that takes longer is given up, and not repeated.
const PATIENCE: f64 = 60.0;

struct Work {
    name: String,
    file: PathBuf,
    generations: u64,
}

struct Outcome {
    seconds: f64,
    mebibytes: u64,
    /// `None` if the run was given up or ran out of memory.
    population: Option<u128>,
}

/// The best of several runs. `population` finds it in what the program prints.
fn measure(
    words: &[&str],
    file: &Path,
    patience: f64,
    population: fn(&str) -> Option<u128>,
) -> Outcome {
    let mut best = Outcome { seconds: f64::INFINITY, mebibytes: 0, population: None };
    for _ in 0..RUNS {
        let mut command = Command::new("timeout");
        command.args(["-sKILL", &patience.to_string(), "time", "-f", "%M"]).args(words).arg(file);
        let started = Instant::now();
        let output =
            command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        best.seconds = best.seconds.min(started.elapsed().as_secs_f64());
        let [out, err] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        if !output.status.success() {
            assert!(best.seconds >= patience || err.contains("memory"), "{command:?}: {out}{err}");
            break;
        }
        best.mebibytes =
            err.lines().last().and_then(|line| line.parse::<u64>().ok()).unwrap() >> 10;
        best.population =
            Some(population(&out).unwrap_or_else(|| panic!("{command:?} printed {out}")));
    }
    best
}

fn ours(work: &Work, engine: &str, patience: f64) -> Outcome {
    let words = [PROGRAM, "run", "--engine", engine, "-g", &work.generations.to_string()];
    measure(&words, &work.file, patience, |out| {
        out.split_once("population ")?.1.split(',').next()?.parse().ok()
    })
}

/// With one step of the whole length, so that it counts its cells only at the start and the end.
fn theirs(work: &Work, algorithm: &str) -> Outcome {
    let end = work.generations.to_string();
    let step = work.generations.max(1).to_string();
    let words = ["bgolly", "-a", algorithm, "-s", RULES, "-M", "3000", "-m", &end, "-i", &step];
    measure(&words, &work.file, PATIENCE, |out| {
        out.lines().last()?.split_once(": ")?.1.replace(',', "").parse().ok()
    })
}

impl Outcome {
    fn time(&self) -> String {
        format!("{}{:.3} s", if self.population.is_some() { "" } else { "over " }, self.seconds)
    }

    fn check_against(&self, other: &Outcome, work: &Work) {
        assert!(self.population.is_some(), "{}: auto did not finish", work.name);
        assert!(
            other.population.is_none() || other.population == self.population,
            "{}: the populations differ",
            work.name
        );
    }
}

fn against_golly(algorithm: &str, works: &[Work]) {
    println!(
        "{:<44} {:>10} {:>14} {:>8} {:>7} {:>7}",
        "", "emberlife", "bgolly", "ratio", "MiB", "MiB"
    );
    let mut product = 1.0;
    for work in works {
        let ours = ours(work, "auto", PATIENCE);
        let theirs = theirs(work, algorithm);
        ours.check_against(&theirs, work);
        let ratio = theirs.seconds / ours.seconds;
        println!(
            "{:<44} {:>10} {:>14} {ratio:>8.2} {:>7} {:>7}",
            work.name,
            ours.time(),
            theirs.time(),
            ours.mebibytes,
            theirs.mebibytes
        );
        product *= ratio;
    }
    println!("{:<70} {:>8.2}", "Geometric mean", product.powf(1.0 / works.len() as f64));
}

fn against_each_engine<'a>(works: impl Iterator<Item = &'a Work>) {
    println!("{:<44} {:>10} {:>14} {:>14} {:>8}", "", "auto", "gpu", "hash", "ratio");
    for work in works {
        let auto = ours(work, "auto", PATIENCE);
        // An engine that is this much slower is not the better one.
        let [gpu, hash] =
            ["gpu", "hash"].map(|engine| ours(work, engine, 2.0 * auto.seconds + 1.0));
        let finished = [&gpu, &hash].into_iter().filter(|outcome| outcome.population.is_some());
        finished.clone().for_each(|outcome| auto.check_against(outcome, work));
        let better =
            finished.map(|outcome| outcome.seconds).fold(2.0 * auto.seconds + 1.0, f64::min);
        println!(
            "{:<44} {:>10} {:>14} {:>14} {:>8.2}",
            work.name,
            auto.time(),
            gpu.time(),
            hash.time(),
            auto.seconds / better
        );
    }
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let made = |name: &str, world: &str, generations| {
        let file = scratch.path().join(world.replace(['/', ' '], "_") + ".rle");
        let written = Command::new(PROGRAM)
            .arg("run")
            .args(world.split(' '))
            .arg("-o")
            .arg(&file)
            .output()
            .unwrap();
        assert!(written.status.success(), "{}", String::from_utf8_lossy(&written.stderr));
        Work { name: format!("{name}, {generations}"), file, generations }
    };
    let soup =
        |side: u32, rest: &str| format!("--random 0.5 --seed 1 --size {side} --edges {rest}");
    let golly = |path: &str, generations: u64| {
        let name = path.rsplit('/').next().unwrap().split('.').next().unwrap();
        let count = if generations.is_power_of_two() {
            format!("2^{}", generations.ilog2())
        } else {
            generations.to_string()
        };
        Work { name: format!("{name}, {count}"), file: Path::new(PATTERNS).join(path), generations }
    };
    let turing = "Life/Signal-Circuitry/Turing-Machine-3-state.rle";
    let lidka = "Life/Methuselahs/lidka-predecessor.rle";
    let regular = [
        golly("HashLife/metapixel-galaxy.mc.gz", 1 << 20),
        golly("HashLife/metacatacryst.mc", 1 << 30),
        golly("HashLife/jagged.mc", 1 << 22),
        golly("HashLife/mosquito5.mc", 1 << 22),
        golly(turing, 1 << 20),
        golly(lidka, 1 << 30),
    ];
    let settling = [made("2048 x 2048 soup", &soup(2048, "open"), 1 << 20)];
    let short = [
        made("4096 x 4096 soup, plane", &soup(4096, "open"), 0),
        made("4096 x 4096 soup, plane", &soup(4096, "open"), 1024),
        golly(turing, 20_000),
        golly(lidka, 30_000),
        made("glider", "glider", 100),
    ];
    let bounded = [made("4096 x 4096 soup, torus", &soup(4096, "wrap"), 1024)];
    let exploding = [
        made("Seeds, 64 x 64", &soup(64, "open --rule B2/S"), 2000),
        made("B34/S34, 512 x 512", &soup(512, "open --rule B34/S34"), 4000),
        made("Brian's Brain, 256 x 256", &soup(256, "open --rule /2/3"), 2000),
    ];

    let tables = [golly("WireWorld/primes.mc", 1 << 21), golly("Loops/Evoloop.rle", 8192)];
    // Bosco's rule. Its like dies out at once at longer ranges, so those take a majority vote.
    let ranged = |range: u32, near: &str, generations| {
        let cells = if near == "M" { (2 * range + 1).pow(2) } else { 2 * range * (range + 1) + 1 };
        let [least, births, most] =
            if range == 5 { [34, 45, 58] } else { [cells / 2, cells, cells] };
        let rule = format!("R{range},C0,M1,S{least}..{most},B{least}..{births},N{near}");
        made(
            &format!("R{range}, N{near}"),
            &soup(2048, &format!("wrap --rule {rule}")),
            generations,
        )
    };
    let ranges = [
        ranged(5, "M", 512),
        ranged(10, "M", 128),
        ranged(30, "M", 128),
        ranged(100, "M", 128),
        ranged(10, "N", 16),
    ];

    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let table = |title: &str, run: &dyn Fn()| {
        if title.contains(&wanted) {
            println!("\n{title}");
            run();
        }
    };
    table("HashLife, on regular patterns", &|| against_golly("HashLife", &regular));
    table("HashLife, on a soup that settles", &|| against_golly("HashLife", &settling));
    table("QuickLife, on short runs", &|| against_golly("QuickLife", &short));
    table("QuickLife, on a torus", &|| against_golly("QuickLife", &bounded));
    table("RuleLoader", &|| against_golly("RuleLoader", &tables));
    table("Larger than Life, on a 2048 x 2048 torus", &|| {
        against_golly("Larger than Life", &ranges)
    });
    table("auto, against the better engine", &|| {
        against_each_engine(regular.iter().chain(&settling).chain(&short).chain(&exploding))
    });
}
