//! Uses everything that the first release made public. Programs written against it must keep
//! compiling and giving these results, so this file is never edited.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::str::FromStr;

use emberlife::{Error, Grid, Pattern, Rule, Universe};

#[test]
fn the_types_keep_their_traits() {
    fn plain<T: Clone + Debug + Default + PartialEq + FromStr<Err = Error> + Send + Sync + 'static>() {}
    fn value<T: Copy + Eq + Display>() {}
    fn hashable<T: Hash>() {}
    fn movable<T: Send + Unpin + 'static>() {}
    fn unwinds<T: UnwindSafe + RefUnwindSafe + Unpin>() {}
    fn error<T: std::error::Error + Send + Sync + 'static>() {}

    plain::<Rule>();
    value::<Rule>();
    unwinds::<Rule>();
    hashable::<Rule>();
    plain::<Grid>();
    value::<Grid>();
    unwinds::<Grid>();
    plain::<Pattern>();
    unwinds::<Pattern>();
    movable::<Universe>();
    error::<Error>();
    let spellings: HashSet<Rule> = ["B3/S23", "23/3", "Life"].map(|text| text.parse().unwrap()).into();
    assert_eq!(spellings, HashSet::from([Rule::default()]));
}

#[test]
fn the_program_can_be_embedded() {
    let main: fn() -> std::process::ExitCode = emberlife::main;
    assert_eq!(size_of_val(&main), size_of::<usize>());
}

#[test]
fn rules_and_grids_parse_print_and_measure() {
    let rule: Rule = "Star Wars".parse().unwrap();
    let states: u16 = rule.states();
    assert_eq!((states, rule.to_string().as_str()), (4, "345/2/4"));

    let grid: Grid = "T64,0".parse().unwrap();
    let sides: (Option<u64>, Option<u64>) = (grid.width(), grid.height());
    assert_eq!((sides, grid.to_string().as_str()), ((Some(64), None), "T64,0"));
    assert_eq!(Grid::default().to_string(), "");
}

#[test]
fn a_pattern_tells_what_its_text_said_and_survives_a_file() {
    let text = "#CXRLE Pos=5,-7 Gen=100\n#N Mine\nx = 2, y = 1, rule = /2/3:T64,48\nAB!\n";
    let pattern: Pattern = text.parse().unwrap();
    let about: (Rule, Grid, u64, Option<&str>) =
        (pattern.rule(), pattern.grid(), pattern.generation(), pattern.name());
    assert_eq!(about, ("/2/3".parse().unwrap(), "T64,48".parse().unwrap(), 100, Some("Mine")));
    let size: (u64, Option<[i64; 4]>) = (pattern.population(), pattern.bounds());
    assert_eq!(size, (2, Some([5, -7, 6, -7])));
    fn sent<T: Send + Sync>(cells: T) -> T {
        cells
    }
    let cells: HashSet<(i64, i64, u8)> = sent(pattern.cells()).collect();
    assert_eq!(cells, HashSet::from([(5, -7, 1), (6, -7, 2)]));
    let rle: String = pattern.to_rle();
    assert_eq!(rle, text);

    let folder = tempfile::tempdir().unwrap();
    for name in ["a.rle", "a.mc.gz"] {
        let saved: Result<(), Error> = pattern.save(folder.path().join(name));
        saved.unwrap();
        assert_eq!(Pattern::open(folder.path().join(name)).unwrap(), pattern.clone());
    }
    assert_eq!((Pattern::default().population(), Pattern::default().bounds()), (0, None));
}

#[test]
fn a_universe_advances_on_either_engine_and_on_another_thread() {
    type Start = fn(&Pattern) -> Result<Universe, Error>;
    let r_pentomino: Pattern = "#N R\nb2o$2o$bo!".parse().unwrap();
    for start in [Universe::new as Start, Universe::reference] {
        let mut universe = start(&r_pentomino).unwrap();
        let running = std::thread::spawn(move || universe.advance(1103u64).map(|()| universe));
        let universe = running.join().unwrap().unwrap();
        let totals: (u64, u64) = (universe.generation(), universe.population());
        assert_eq!(totals, (1103, 116));
        let end: Pattern = universe.pattern().unwrap();
        assert_eq!((end.bounds(), end.name()), (Some([-240, -258, 260, 266]), Some("R")));
    }
}

#[test]
fn errors_keep_their_shapes_and_meanings() {
    fn describe(error: Error) -> String {
        match error {
            Error::Invalid(cause) => format!("invalid: {cause}"),
            Error::MemoryBudget { needed, budget, .. } => format!("short: {}", needed > budget),
            Error::Unavailable(cause) => format!("unavailable: {cause}"),
            Error::DeviceLost(cause) => format!("lost: {cause}"),
            Error::Write { target, source, .. } => format!("{:?}: {}", source.kind(), target.as_str()),
            Error::Interrupted => "interrupted".into(),
            _ => "newer".into(),
        }
    }
    assert!(describe("B9".parse::<Rule>().unwrap_err()).starts_with("invalid: rule \"B9\""));
    assert_eq!(describe("8589934592o!".parse::<Pattern>().unwrap_err()), "short: true");
    let nowhere = Path::new("no such folder").join("a.rle");
    assert!(describe(Pattern::open(&nowhere).unwrap_err()).starts_with("invalid: "));
    let unwritten = describe(Pattern::default().save(&nowhere).unwrap_err());
    assert_eq!(unwritten, format!("NotFound: {}", nowhere.display()));

    let made =
        [Error::Unavailable(String::from("a")), Error::DeviceLost(String::from("b")), Error::Interrupted];
    assert_eq!(made.map(describe), ["unavailable: a", "lost: b", "interrupted"]);
}
