//! Times whole processes of emberlife and of `bgolly`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::time::Instant;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_emberlife");
const RULES: &str = "/usr/share/golly/Rules/";

/// Each program's best time counts, so the first run may fill the shader cache.
const RUNS: usize = 3;
/// A program is not run again once it has had this many seconds in all.
const ENOUGH: f64 = 2.5;
/// A run that takes longer is given up.
pub const PATIENCE: f64 = 120.0;

/// What a program says when the work is beyond its memory, its engine or its version.
const REFUSALS: [&str; 5] =
    ["memory", "HashLife", "No such algorithm", "Unknown rule", "File not found"];

#[derive(Clone)]
pub struct Work {
    pub name: String,
    pub file: PathBuf,
    pub generations: u64,
}

#[derive(Clone, Copy)]
pub struct Outcome {
    pub seconds: f64,
    pub mebibytes: u64,
    /// `None` if the run was given up, ran out of memory, or was refused by its engine.
    pub population: Option<u128>,
}

/// The best of several runs. `population` finds it in what the program prints.
fn measure(
    words: &[&str],
    work: &Work,
    patience: f64,
    population: fn(&str) -> Option<u128>,
) -> Outcome {
    let mut best = Outcome { seconds: f64::INFINITY, mebibytes: 0, population: None };
    let first_started = Instant::now();
    for _ in 0..RUNS {
        let mut command = Command::new("timeout");
        command.args(["-sKILL", &patience.to_string(), "time", "-f", "%M"]);
        command.args(words).arg(&work.file);
        let started = Instant::now();
        let output =
            command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let seconds = started.elapsed().as_secs_f64();
        best.seconds = best.seconds.min(seconds);
        let out = String::from_utf8_lossy(&output.stdout);
        let err = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            let is_excused =
                REFUSALS.iter().any(|refusal| err.contains(refusal) || out.contains(refusal));
            assert!(seconds >= patience || is_excused, "{command:?}: {out}{err}");
            break;
        }
        let kibibytes: u64 = err.lines().last().unwrap().parse().unwrap();
        best.mebibytes = kibibytes >> 10;
        best.population =
            Some(population(&out).unwrap_or_else(|| panic!("{command:?} printed {out}")));
        if first_started.elapsed().as_secs_f64() > ENOUGH {
            break;
        }
    }
    best
}

pub fn ours(work: &Work, settings: &str, patience: f64) -> Outcome {
    by_emberlife(PROGRAM, work, settings, patience)
}

/// `settings` are options of `run`, and variables of the environment as `NAME=value`.
pub fn by_emberlife(program: &str, work: &Work, settings: &str, patience: f64) -> Outcome {
    let (variables, options): (Vec<_>, Vec<_>) =
        settings.split_whitespace().partition(|word| word.contains('='));
    let generations = work.generations.to_string();
    let words =
        [&["env"], &variables[..], &[program, "run", "-g", &generations], &options].concat();
    // Several tables have the same run.
    static FINISHED: Mutex<BTreeMap<String, Outcome>> = Mutex::new(BTreeMap::new());
    let mut finished = FINISHED.lock().unwrap();
    let command = format!("{words:?} {}", work.file.display());
    if let Some(&outcome) = finished.get(&command) {
        return outcome;
    }
    let outcome = measure(&words, work, patience, |out| {
        out.split_once("population ")?.1.split(',').next()?.parse().ok()
    });
    if outcome.population.is_some() {
        finished.insert(command, outcome);
    }
    outcome
}

/// With one step of the whole length, so that it counts its cells only at the start and the end.
pub fn by_bgolly(bgolly: &str, work: &Work, algorithm: &str, patience: f64) -> Outcome {
    let end = work.generations.to_string();
    let step = work.generations.max(1).to_string();
    let words = [bgolly, "-a", algorithm, "-s", RULES, "-M", "3000", "-m", &end, "-i", &step];
    measure(&words, work, patience, |out| {
        out.lines().last()?.split_once(": ")?.1.replace(',', "").parse().ok()
    })
}

/// The time includes starting Python and importing the package.
pub fn by_python(python: &str, work: &Work) -> Outcome {
    let program = "import sys, emberlife\n\
        print(emberlife.Pattern(sys.argv[2])[int(sys.argv[1])].population)";
    let words = [python, "-c", program, &work.generations.to_string()];
    measure(&words, work, PATIENCE, |out| out.trim().parse().ok())
}

impl Outcome {
    pub fn time(&self) -> String {
        format!("{}{:.3} s", if self.population.is_some() { "" } else { "over " }, self.seconds)
    }

    pub fn check_against(&self, other: &Outcome, work: &Work) {
        assert!(self.population.is_some(), "{}: it did not finish", work.name);
        assert!(
            other.population.is_none() || other.population == self.population,
            "{}: the populations differ",
            work.name
        );
    }
}
