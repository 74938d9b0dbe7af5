//! Checks every stated fact against `bgolly`.

use emberlife_life::{Cells, Pattern, Point, Rect};

use crate::library::{Entry, Facts, Kind, Library};
use crate::tests::{bgolly, open, save};
use crate::{Loaded, ReadOptions};

/// A pattern in a file of its own, for `bgolly` to run.
struct Oracle {
    folder: tempfile::TempDir,
    algorithm: &'static str,
}

impl Oracle {
    fn new(pattern: &Pattern) -> Self {
        let folder = tempfile::tempdir().unwrap();
        save(pattern, folder.path().join("start.rle")).unwrap();
        let algorithm = match pattern.rule() {
            rule if rule.file().is_some() && rule.states() >= 29 => "JvN",
            rule if rule.has_own_colours() => "RuleLoader",
            rule if rule.states() > 2 => "Generations",
            _ => "HashLife",
        };
        Self { folder, algorithm }
    }

    fn cells_at(&self, generation: u64) -> Cells {
        let end = self.folder.path().join("end.mc");
        let generation = generation.to_string();
        let arguments = [
            "-a",
            self.algorithm,
            "-s",
            "/usr/share/golly/Rules/",
            "-m",
            &generation,
            "-i",
            &generation,
            "-o",
            end.to_str().unwrap(),
        ];
        bgolly(&arguments, &self.folder.path().join("start.rle"));
        open(end).unwrap().cells
    }

    /// The population at each generation from 0 to `last`, under a two-state rule.
    fn populations(&self, last: u64) -> Vec<u64> {
        let printed =
            bgolly(&["-m", &last.to_string(), "-i", "1"], &self.folder.path().join("start.rle"));
        let population = |line: &str| line.replace(',', "").split_once(": ")?.1.parse().ok();
        let populations: Vec<u64> = printed.lines().filter_map(population).collect();
        assert_eq!(populations.len() as u64, last + 1);
        populations
    }
}

/// The whole, proper fractions of a period.
fn divisors(period: u64) -> impl Iterator<Item = u64> {
    (1..period).filter(move |part| period.is_multiple_of(*part))
}

fn at_origin(cells: &Cells) -> Cells {
    let corner = cells.bounds().unwrap().min;
    cells.moved(-corner.x, -corner.y)
}

fn check_cycle(entry: &Entry, start: &Cells, oracle: &Oracle) {
    let Facts { dx, dy, .. } = entry.facts;
    let period = entry.facts.period.unwrap();
    assert_eq!(oracle.cells_at(period), start.moved(dx, dy), "{}", entry.id);
    assert!(
        divisors(period).all(|part| at_origin(&oracle.cells_at(part)) != *start),
        "{}",
        entry.id
    );
}

/// A gun comes back with its gliders beyond it, and a puffer's front comes back further on.
fn check_growth(entry: &Entry, start: &Cells, oracle: &Oracle) {
    const UNDER_WAY: u64 = 4000;
    const FRONT: i64 = 150;
    const ROUND_A_GUN: i64 = 40;
    let Facts { dx, dy, growth, .. } = entry.facts;
    let period = entry.facts.period.unwrap();
    let first = UNDER_WAY / period * period;
    let laps = (first / period) as i64;
    let engine = |later: u64| {
        let along = |step: i64| step * laps + step * later as i64 / period as i64;
        let mut cells = oracle.cells_at(first + later).moved(-along(dx), -along(dy));
        cells.crop(match entry.kind {
            Kind::Gun => start.bounds().unwrap().grown(ROUND_A_GUN),
            _ => Rect::centred(1, 1).grown(FRONT),
        });
        cells
    };
    let now = engine(0);
    assert!(now.population() >= start.population(), "{}", entry.id);
    assert_eq!(engine(period), now, "{}", entry.id);
    assert!(divisors(period).all(|part| engine(part) != now), "{}", entry.id);
    if let Some(growth) = growth {
        let populations = oracle.populations(first + 2 * period);
        let mut periods = populations[first as usize..].windows(period as usize + 1);
        assert!(periods.all(|span| span[period as usize] == span[0] + growth), "{}", entry.id);
    }
}

fn check_lifespan(entry: &Entry, oracle: &Oracle) {
    // Ash holds only periods 1, 2 and 3.
    const ASH_PERIOD: usize = 6;
    let lifespan = entry.facts.lifespan.unwrap();
    let populations = oracle.populations(lifespan + 300);
    let last_change =
        populations.windows(ASH_PERIOD + 1).rposition(|span| span[0] != span[ASH_PERIOD]);
    // The population can settle a little before the cells do. The census's tests check the cells.
    let settled = last_change.unwrap() as u64 + 1;
    assert!((lifespan - 2..=lifespan).contains(&settled), "{}", entry.id);
    assert_eq!(Some(populations[lifespan as usize]), entry.facts.final_population, "{}", entry.id);
}

fn built_in(id: &str) -> Pattern {
    Library::new(None).find(id).unwrap().pattern(&ReadOptions::default()).unwrap().pattern
}

fn phases(pattern: &Pattern, period: u64) -> Vec<Pattern> {
    let oracle = Oracle::new(pattern);
    let phase = |generation| Pattern { cells: oracle.cells_at(generation), ..Pattern::default() };
    (1..=period).map(phase).collect()
}

/// A synthesis is gliders alone, which could have come from far away, and it leaves its object alone.
fn check_synthesis(entry: &Entry, pattern: &Pattern) {
    const LAPS_BACK: i64 = 25;
    let gliders = pattern.components(2).unwrap();
    assert_eq!(Some(gliders.len() as u64), entry.facts.gliders, "{}", entry.id);
    let mut earlier = Pattern::default();
    for glider in &gliders {
        let here = glider.cells.bounds().unwrap().min;
        let next = Oracle::new(glider).cells_at(4).bounds().unwrap().min;
        let (dx, dy) = (next.x - here.x, next.y - here.y);
        assert_eq!((glider.population(), dx.abs(), dy.abs()), (5, 1, 1), "{}", entry.id);
        earlier =
            earlier.union(&glider.shifted(-dx * LAPS_BACK, -dy * LAPS_BACK).unwrap()).unwrap();
    }
    let oracle = Oracle::new(&earlier);
    assert_eq!(oracle.cells_at(4 * LAPS_BACK as u64), pattern.cells, "{}", entry.id);

    let made = entry.makes.as_deref().unwrap();
    let period = Library::new(None).find(made).unwrap().facts.period.unwrap();
    let left = Pattern { cells: oracle.cells_at(1000), ..Pattern::default() };
    let found = left.matches_of_any(&phases(&built_in(made), period), 1, true).unwrap();
    assert!(found.iter().any(|object| object.cells == left.cells), "{}", entry.id);
}

#[test]
fn the_spaceships_that_escape_from_the_primer_are_the_primes() {
    let later =
        Pattern { cells: Oracle::new(&built_in("primer")).cells_at(7000), ..Pattern::default() };
    let escaped = later.cropped([-10_000, -10_000, -1, 10_000]).unwrap();
    let ships = escaped.matches_of_any(&phases(&built_in("lwss"), 4), 1, true).unwrap();
    let mut columns = Vec::from_iter(ships.iter().map(|ship| ship.cells.bounds().unwrap().min.x));
    columns.sort();
    // The first ship stands for 2, and each number is 60 cells behind the one before.
    let numbers = Vec::from_iter(columns.iter().map(|x| 2 + (x - columns[0] + 30) / 60));
    assert_eq!(numbers[..15], [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47]);
}

#[test]
fn every_stated_fact_holds() {
    for entry in Library::new(None).entries() {
        let Loaded { pattern, warnings, .. } = entry.pattern(&ReadOptions::default()).unwrap();
        let start = &pattern.cells;
        let oracle = Oracle::new(&pattern);
        let facts = entry.facts;
        assert_eq!(
            (warnings.len(), start.bounds().unwrap().min),
            (0, Point::default()),
            "{}",
            entry.id
        );
        assert_eq!(pattern.name(), Some(entry.name.as_str()));
        assert_eq!(
            entry.kind == Kind::OtherRule,
            pattern.rule() != Default::default(),
            "{}",
            entry.id
        );
        let moves = (facts.dx, facts.dy) != (0, 0);
        match entry.kind {
            Kind::StillLife if facts.period == Some(1) && !moves => {
                check_cycle(entry, start, &oracle)
            }
            Kind::Oscillator if facts.period > Some(1) && !moves => {
                check_cycle(entry, start, &oracle)
            }
            Kind::Eater | Kind::Reflector | Kind::Conduit => check_cycle(entry, start, &oracle),
            Kind::Spaceship if moves => check_cycle(entry, start, &oracle),
            Kind::Gun if !moves => check_growth(entry, start, &oracle),
            Kind::Puffer if moves => check_growth(entry, start, &oracle),
            Kind::Methuselah => check_lifespan(entry, &oracle),
            Kind::Synthesis => check_synthesis(entry, &pattern),
            Kind::Machine => {
                let populations =
                    [2000, 20_000].map(|generation| oracle.cells_at(generation).population());
                assert!(populations[1] > populations[0], "{} grows", entry.id);
            }
            Kind::OtherRule if entry.id == "replicator" => {
                let copies: Cells =
                    start.moved(-2, -2).iter().chain(start.moved(2, 2).iter()).collect();
                assert_eq!((oracle.cells_at(12), facts), (copies, Facts::default()));
            }
            Kind::OtherRule if pattern.rule().long_range().is_some() => {
                // bgolly writes no position under this algorithm.
                let mut world = emberlife_engine::Universe::reference(&pattern).unwrap();
                let period = facts.period.unwrap();
                world.advance(period).unwrap();
                assert_eq!(
                    world.pattern().unwrap().cells,
                    start.moved(facts.dx, facts.dy),
                    "{}",
                    entry.id
                );
            }
            Kind::OtherRule if facts == Facts::default() => {
                assert!(
                    oracle.cells_at(2000).population() > start.population() + 100,
                    "{} grows",
                    entry.id
                );
            }
            Kind::OtherRule => check_cycle(entry, start, &oracle),
            _ => panic!("the facts of {} do not suit its kind", entry.id),
        }
    }
}
