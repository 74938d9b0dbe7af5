//! Soups a second with a full census, against apgluxe and against fewer threads.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::timing::PROGRAM;

const ROOT: &str = "k_race";
/// apgluxe is given about this many seconds of soups, going by a short trial.
const LENGTH: f64 = 8.0;
const TRIAL_SOUPS: u64 = 200;

/// Runs a program, and returns its soups a second and what it printed.
fn pace(command: &mut Command, soups: u64) -> (f64, String) {
    let started = Instant::now();
    let output = command.stdin(Stdio::null()).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    (soups as f64 / started.elapsed().as_secs_f64(), printed)
}

fn ours(rule: &str, symmetry: &str, soups: u64, threads: usize) -> f64 {
    let mut command = Command::new(PROGRAM);
    command.args(["search", "--root", ROOT, "--rule", rule, "--symmetry", symmetry]);
    command.args(["--soups", &soups.to_string(), "--threads", &threads.to_string()]);
    pace(&mut command, soups).0
}

/// `-t 1 -v 0` is its test mode. Without that it would upload its haul and fetch others' to verify.
fn theirs(apgluxe: &Path, soups: u64, threads: usize) -> (f64, String) {
    let mut command = Command::new(apgluxe);
    command.args(["-t", "1", "-v", "0", "-i", "1", "-s", ROOT]);
    command.args(["-n", &soups.to_string(), "-p", &threads.to_string()]);
    pace(&mut command, soups)
}

/// An apgluxe is built for one rule and symmetry, and names them when it starts.
pub fn against_apgluxe(apgluxe: &Path) {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let (trial_pace, greeting) = theirs(apgluxe, TRIAL_SOUPS, threads);
    let coloured = greeting.split_once("configured for ").expect("this is not apgluxe").1;
    let name = coloured.split_once('m').and_then(|(_, rest)| rest.split('\x1b').next());
    let (rule, symmetry) = name.and_then(|name| name.split_once('/')).expect("it names a symmetry");

    let soups = ((trial_pace * LENGTH) as u64).max(TRIAL_SOUPS);
    let soups = ((theirs(apgluxe, soups, threads).0 * LENGTH) as u64).max(TRIAL_SOUPS);
    let their_pace = theirs(apgluxe, soups, threads).0;
    let our_pace = ours(rule, symmetry, soups, threads);
    let ratio = our_pace / their_pace;
    println!("{rule} {symmetry}, {soups} soups: {our_pace:.0} against {their_pace:.0}, {ratio:.2}");
}

pub fn two_threads_against_one() {
    let [two, one] = [2, 1].map(|threads| ours("B3/S23", "C1", 200_000, threads));
    println!("B3/S23 C1: {two:.0} against {one:.0}, {:.2}", two / one);
}
