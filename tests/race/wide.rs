//! Every family of rules, kind of grid and file format, small and large, against the fastest peer.
//!
//! The rows are printed with the worst ratio first, as that is where to work next.

use std::path::PathBuf;

use crate::timing::{Outcome, PATIENCE, Work, by_bgolly, by_emberlife, by_python, ours};
use crate::works::{Scratch, golly, soup};

/// A peer that takes this many times as long as we do, and a second more, is not waited for.
const FAR_BEHIND: f64 = 5.0;

/// The programs to race against.
#[derive(Default)]
pub struct Peers {
    pub bgollys: Vec<String>,
    /// Other builds of emberlife.
    pub emberlifes: Vec<String>,
    /// A Python that has our package, which is raced beside the command.
    pub python: Option<String>,
}

/// Some work, and those of Golly's algorithms that may be the best for it.
struct Race {
    work: Work,
    algorithms: &'static [&'static str],
}

struct Row {
    name: String,
    ours: Outcome,
    peer: String,
    theirs: Outcome,
}

impl Row {
    fn ratio(&self) -> f64 {
        self.theirs.seconds / self.ours.seconds
    }
}

const TWO_STATES: &[&str] = &["QuickLife", "HashLife"];
/// Golly has had an algorithm for History and Super since version 4.
const MARKED: &[&str] = &["Super", "RuleLoader"];

/// Each rule has the generations for which a large soup takes a good part of a second.
const FAMILIES: [(&str, &[&str], u64); 9] = [
    ("B3/S23", TWO_STATES, 8192),
    ("B38/S238", TWO_STATES, 8192),
    ("B3/S2-i34q", TWO_STATES, 4096),
    ("B2/S34H", TWO_STATES, 8192),
    ("B0124/S0234", TWO_STATES, 1024),
    ("345/2/4", &["Generations"], 1024),
    ("LifeHistory", MARKED, 4096),
    ("LifeSuper", MARKED, 4096),
    ("R5,C0,M1,S34..58,B34..45,NM", &["Larger than Life"], 512),
];

fn rule_races(scratch: &Scratch) -> Vec<Race> {
    let mut races = Vec::new();
    for (rule, algorithms, generations) in FAMILIES {
        for side in [64, 1024] {
            let world = soup(side, &format!("open --rule {rule}"));
            let work = scratch.made(&format!("{rule}, {side} on the plane"), &world, generations);
            races.push(Race { work, algorithms });
        }
    }
    races
}

fn grid_races(scratch: &Scratch) -> Vec<Race> {
    let mut races = Vec::new();
    for (side, generations) in [(50, 20_000), (1000, 4096)] {
        for grid in ["P#,#", "T#,#", "T#+3,#", "K#*,#", "C#,#", "S#"] {
            let grid = grid.replace('#', &side.to_string());
            let world = format!("--random 0.5 --seed 1 --rule B34/S34:{grid}");
            let work = scratch.made(&format!("B34/S34:{grid}"), &world, generations);
            races.push(Race { work, algorithms: &["QuickLife"] });
        }
    }
    races
}

fn rule_file_races() -> Vec<Race> {
    let works = [
        golly("Loops/Langtons-Loops.rle", 1 << 17),
        golly("Loops/Evoloop.rle", 1 << 13),
        golly("Other-Rules/Langtons-Ant.rle", 1 << 40),
        golly("Self-Rep/Devore/Devore-rep.rle", 1 << 22),
        golly("WireWorld/primes.mc", 1 << 21),
    ];
    works.map(|work| Race { work, algorithms: &["RuleLoader"] }).into()
}

/// These run for no generations, so that they time the reading.
fn format_races(scratch: &Scratch) -> Vec<Race> {
    let mut races = Vec::new();
    for side in [64, 2048] {
        for extension in ["rle", "rle.gz", "mc", "cells"] {
            let file: PathBuf = scratch.written(&soup(side, "open"), extension);
            let work = Work { name: format!("Reading {side}.{extension}"), file, generations: 0 };
            let algorithms = if extension == "mc" { &TWO_STATES[1..] } else { &TWO_STATES[..1] };
            races.push(Race { work, algorithms });
        }
    }
    races
}

/// The fastest peer's name and outcome, or `None` if none can do the work.
fn fastest_peer(race: &Race, peers: &Peers, patience: f64) -> Option<(String, Outcome)> {
    let mut outcomes = Vec::new();
    for bgolly in &peers.bgollys {
        for &algorithm in race.algorithms {
            outcomes
                .push((algorithm.to_owned(), by_bgolly(bgolly, &race.work, algorithm, patience)));
        }
    }
    for emberlife in &peers.emberlifes {
        outcomes.push((emberlife.clone(), by_emberlife(emberlife, &race.work, "", patience)));
    }
    // A run that ended early with no population was refused.
    outcomes.retain(|(_, outcome)| outcome.population.is_some() || outcome.seconds >= patience);
    outcomes.into_iter().min_by(|one, other| one.1.seconds.total_cmp(&other.1.seconds))
}

fn rows_of(race: &Race, peers: &Peers) -> Vec<Row> {
    let work = &race.work;
    let on_one_thread = ours(work, "--threads 1", PATIENCE);
    let patience = FAR_BEHIND * on_one_thread.seconds + 1.0;
    let Some((peer, theirs)) = fastest_peer(race, peers, patience) else {
        println!("No peer can run {}.", work.name);
        return Vec::new();
    };
    let mut ways = vec![("one thread", on_one_thread), ("all threads", ours(work, "", PATIENCE))];
    if let Some(python) = &peers.python {
        ways.push(("Python", by_python(python, work)));
    }
    let mut rows = Vec::new();
    for (way, ours) in ways {
        ours.check_against(&theirs, work);
        rows.push(Row { name: format!("{}, {way}", work.name), ours, peer: peer.clone(), theirs });
    }
    rows
}

pub fn against_fastest_peer(scratch: &Scratch, peers: &Peers) {
    let kinds =
        [rule_races(scratch), grid_races(scratch), rule_file_races(), format_races(scratch)];
    let mut rows = Vec::from_iter(kinds.iter().flatten().flat_map(|race| rows_of(race, peers)));
    rows.sort_by(|one, other| one.ratio().total_cmp(&other.ratio()));
    println!("{:<72} {:>10} {:>14} {:>8}", "", "emberlife", "peer", "ratio");
    for row in rows {
        let Row { name, ours, peer, theirs } = &row;
        println!(
            "{name:<72} {:>10} {:>14} {:>8.2}  {peer}",
            ours.time(),
            theirs.time(),
            row.ratio()
        );
    }
}
