//! Checks every stated fact against `bgolly`, and the ways of looking a pattern up.

use std::fs;

use emberlife_life::{Cells, Pattern, Point, Rect};

use super::*;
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
    const UNDER_WAY: u64 = 2400;
    const FRONT: i64 = 150;
    let Facts { dx, dy, growth, .. } = entry.facts;
    let period = entry.facts.period.unwrap();
    let first = UNDER_WAY / period * period;
    let laps = (first / period) as i64;
    let engine = |later: u64| {
        let along = |step: i64| step * laps + step * later as i64 / period as i64;
        let mut cells = oracle.cells_at(first + later).moved(-along(dx), -along(dy));
        cells.crop(Rect::centred(1, 1).grown(if entry.kind == Kind::Gun {
            FRONT / 2
        } else {
            FRONT
        }));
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
    assert_eq!(last_change, Some(lifespan as usize - 1), "{}", entry.id);
    assert_eq!(Some(populations[lifespan as usize]), entry.facts.final_population, "{}", entry.id);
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

#[test]
fn the_library_fills_every_kind_in_order_and_no_name_hides_another() {
    let library = Library::new(None);
    let mut kinds: Vec<_> = library.entries().iter().map(|entry| entry.kind).collect();
    assert!(kinds.len() >= 48);
    kinds.dedup();
    assert_eq!(kinds, Kind::ALL[..7]);
    for entry in library.entries() {
        assert!(
            [&entry.id, &entry.name]
                .iter()
                .all(|name| std::ptr::eq(library.find(name).unwrap(), entry))
        );
    }
}

#[test]
fn summaries_come_from_the_facts() {
    let library = Library::new(None);
    for (id, summary) in [
        ("block", "still life"),
        ("pulsar", "period 3"),
        ("glider", "c/4 diagonal"),
        ("lwss", "c/2 orthogonal"),
        ("weekender", "2c/7 orthogonal"),
        ("brain-ship", "c orthogonal"),
        ("gosper-gun", "period 30"),
        ("block-layer", "c/12 diagonal, period 288"),
        ("r-pentomino", "settles after 1103 generations"),
        ("diehard", "vanishes after 130 generations"),
    ] {
        assert_eq!(library.find(id).unwrap().summary(), summary);
    }
}

#[test]
fn names_are_found_loosely_and_slips_get_a_suggestion() {
    let library = Library::new(None);
    assert_eq!(library.find(" R_Pentomino").unwrap().id, "r-pentomino");
    assert!(library.find("acron").is_none() && library.find("").is_none());
    let suggestions =
        ["acron", "gosper", "pentadecathalon", "spreadsheet", ""].map(|name| library.suggest(name));
    assert_eq!(
        suggestions,
        [Some("acorn"), Some("gosper-gun"), Some("pentadecathlon"), None, None]
    );
    let glider = library.find("glider").unwrap();
    let finds = |query| library.search(query).iter().any(|entry| entry.id == glider.id);
    assert!(finds("") && finds("SPACESHIP c/4") && !finds("glider gun"));
    for entry in library.entries() {
        assert_eq!(library.search(&entry.name)[0].id, entry.id);
    }
}

#[test]
fn the_users_files_follow_the_built_ins_and_are_read_only_when_opened() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("My Ship.rle", "3o!"),
        ("glider.cells", "O"),
        ("broken.rle", "?"),
        ("a.png", ""),
        (".a.rle", ""),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let library = Library::new(Some(folder.path()));
    let yours = library.entries().iter().filter(|entry| entry.kind == Kind::Yours);
    assert_eq!(
        yours.map(|entry| &entry.id).collect::<Vec<_>>(),
        ["my-ship", "broken", "glider.cells"]
    );
    let population = |name| {
        library.find(name).unwrap().pattern(&ReadOptions::default()).map(|l| l.pattern.population())
    };
    assert_eq!(
        ["my ship", "glider", "glider.cells"].map(|name| population(name).unwrap()),
        [3, 5, 1]
    );
    assert!(population("broken").unwrap_err().to_string().contains("broken.rle:1"));
    assert_eq!(
        Library::new(Some(&folder.path().join("none"))).entries().len(),
        built_in::entries().count()
    );
}

#[test]
fn the_folder_is_listed_only_for_a_name_that_may_be_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let library = Library::new(Some(folder.path()));
    assert!(library.find("glider").is_some());
    fs::write(folder.path().join("late.rle"), "o!").unwrap();
    assert_eq!(library.find("late").unwrap().kind, Kind::Yours);
}

#[test]
fn ten_thousand_files_are_listed_and_searched() {
    let folder = tempfile::tempdir().unwrap();
    for number in 0..5000 {
        for extension in ["cells", "rle"] {
            fs::File::create(folder.path().join(format!("soup {number}.{extension}"))).unwrap();
        }
    }
    let library = Library::new(Some(folder.path()));
    assert_eq!(library.entries().len(), built_in::entries().count() + 10_000);
    let found = library.search("soup4999");
    assert_eq!(
        found.iter().map(|entry| &entry.id).collect::<Vec<_>>(),
        ["soup-4999", "soup-4999.rle"]
    );
}
