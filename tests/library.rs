//! The library as its documentation shows it, used from outside the crate.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::str::FromStr;

use emberlife::{
    Engine, Error, Film, Grid, Kind, Pattern, Progress, Rule, Runtime, Soups, Universe,
};

#[test]
fn the_types_keep_their_traits() {
    fn plain<
        T: Clone + Debug + Default + PartialEq + FromStr<Err = Error> + Send + Sync + 'static,
    >() {
    }
    fn value<T: Clone + Eq + Display>() {}
    fn copied<T: Copy>() {}
    fn hashable<T: Hash>() {}
    fn movable<T: Send + Sync + Unpin + 'static>() {}
    fn unwinds<T: UnwindSafe + RefUnwindSafe + Unpin>() {}
    fn error<T: std::error::Error + Send + Sync + 'static>() {}

    plain::<Rule>();
    value::<Rule>();
    unwinds::<Rule>();
    hashable::<Rule>();
    plain::<Grid>();
    value::<Grid>();
    copied::<Grid>();
    unwinds::<Grid>();
    plain::<Pattern>();
    unwinds::<Pattern>();
    movable::<Universe>();
    error::<Error>();
    let spellings: HashSet<Rule> =
        ["B3/S23", "23/3", "Life"].map(|text| text.parse().unwrap()).into();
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
    let size: (u128, Option<[i64; 4]>) = (pattern.population(), pattern.bounds());
    assert_eq!(size, (2, Some([5, -7, 6, -7])));
    fn sent<T: Send + Sync>(cells: T) -> T {
        cells
    }
    let cells: HashSet<(i64, i64, u8)> = sent(pattern.cells()).collect();
    assert_eq!(cells, HashSet::from([(5, -7, 1), (6, -7, 2)]));
    let rle: String = pattern.to_rle().unwrap();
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
        let totals: (u64, u128) = (universe.generation(), universe.population());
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
            Error::Write { target, source, .. } => {
                format!("{:?}: {}", source.kind(), target.as_str())
            }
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

    let made = [
        Error::Unavailable(String::from("a")),
        Error::DeviceLost(String::from("b")),
        Error::Interrupted,
    ];
    assert_eq!(made.map(describe), ["unavailable: a", "lost: b", "interrupted"]);
}

fn r_pentomino() -> Pattern {
    "b2o$2o$bo!".parse().unwrap()
}

#[test]
fn a_runtime_gives_the_same_answers_on_every_engine() {
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    for engine in [Engine::Auto, Engine::Gpu, Engine::Hash, Engine::Cpu, Engine::Reference] {
        let runtime = Runtime::new(engine);
        let mut universe = runtime.universe(&r_pentomino()).unwrap();
        universe.advance(1103).unwrap();
        assert_eq!(universe.population(), 116, "{engine:?}");

        let identity = runtime.identify(&glider, 100).unwrap();
        assert_eq!((identity.kind, identity.period), (Kind::Spaceship, Some(4)), "{engine:?}");

        let census = runtime.census(&r_pentomino(), 10_000).unwrap();
        assert_eq!((census.settled, census.population), (Some(1103), 116), "{engine:?}");
    }
}

#[test]
fn the_number_of_threads_changes_no_result() {
    let mut soup = Pattern::new(Rule::default(), Grid::default());
    soup.fill([0, 0, 599, 599], 0.4, 1).unwrap();
    for engine in [Engine::Cpu, Engine::Hash] {
        let [none, one, many] = [0, 1, 9].map(|threads| {
            let mut universe = Runtime::new(engine).with_threads(threads).universe(&soup).unwrap();
            universe.advance(300).unwrap();
            universe.pattern().unwrap()
        });
        assert!(none == one && one == many && one != soup, "{engine:?}");
    }
}

#[test]
fn a_runtime_keeps_its_worlds_within_the_budget() {
    let mut soup = Pattern::new(Rule::default(), "T2048,2048".parse().unwrap());
    soup.fill([-1024, -1024, 1023, 1023], 0.4, 1).unwrap();
    let runtime = Runtime::new(Engine::Gpu);
    assert_eq!(runtime.universe(&soup).unwrap().population(), soup.population());
    let refusal = runtime.with_budget(100_000).universe(&soup).err();
    assert!(matches!(refusal, Some(Error::MemoryBudget { budget: 100_000, .. })));
}

#[test]
fn a_runtime_opens_only_an_adapter_that_has_the_name() {
    let refusal = Runtime::new(Engine::Gpu).with_adapter("no such card").err().unwrap();
    assert!(refusal.to_string().contains("no such card"), "{refusal}");

    // Every adapter's description ends with its backend in brackets.
    let runtime = Runtime::new(Engine::Gpu).with_adapter("(").unwrap();
    assert_eq!(runtime.universe(&r_pentomino()).unwrap().population(), 5);
}

#[test]
fn a_picture_has_the_size_asked_for_and_shows_ages_if_they_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.png");
    let picture = |runtime: Runtime| {
        let mut universe = runtime.universe(&r_pentomino()).unwrap();
        universe.advance(100).unwrap();
        assert!(runtime.save_picture(&universe, [0, 0, 9, 9], 0.0, &path).is_err());
        runtime.save_picture(&universe, [-40, -15, 19, 14], 2.0, &path).unwrap();
        std::fs::read(&path).unwrap()
    };
    let plain = picture(Runtime::new(Engine::Auto));
    let aged = picture(Runtime::new(Engine::Auto).with_ages());
    let decoder = png::Decoder::new(std::io::Cursor::new(&aged)).read_info().unwrap();
    assert_eq!(decoder.info().size(), (120, 60));
    assert_ne!(plain, aged);
}

#[test]
fn a_pattern_too_large_for_text_is_counted_exactly_and_refused_as_rle() {
    // Each node is four of the one before, which makes a full square of side 2^40.
    let leaf = "********$".repeat(8);
    let nodes = (4..=40).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    let text = format!("[M2]\n{leaf}\n{}", String::from_iter(nodes));
    let square: Pattern = text.parse().unwrap();
    assert_eq!(square.population(), 1 << 80);
    assert!(square.to_rle().is_err());
}

#[test]
fn a_cancelled_advance_leaves_an_exact_world() {
    let mut soup = Pattern::new("B2/S".parse().unwrap(), "T256,256".parse().unwrap());
    soup.fill([-128, -128, 127, 127], 0.2, 1).unwrap();
    let runtime = Runtime::new(Engine::Gpu).with_ages();
    let mut universe = runtime.universe(&soup).unwrap();
    let progress = Progress::default();
    let outcome = std::thread::scope(|scope| {
        let running = scope.spawn(|| universe.advance_with(1 << 40, &progress));
        while progress.share() == 0.0 && !running.is_finished() {
            std::thread::yield_now();
        }
        progress.cancel();
        running.join().unwrap()
    });
    assert!(matches!(outcome, Err(Error::Interrupted)) && universe.generation() > 0);

    let mut uninterrupted = runtime.universe(&soup).unwrap();
    uninterrupted.advance(universe.generation()).unwrap();
    assert_eq!(universe.pattern().unwrap(), uninterrupted.pattern().unwrap());
}

#[test]
fn parts_are_found_replaced_and_put_together_again() {
    let runtime = Runtime::new(Engine::Auto).without_adapter();
    let named = |name| Pattern::named(name, None).unwrap().0;
    let objects = runtime.objects(&named("r-pentomino"), 10_000).unwrap();
    let ash = runtime.advance(&named("r-pentomino"), 1103).unwrap();
    assert_eq!((objects.len(), objects[0].generation()), (25, 1103));
    assert!(Pattern::union_of(&objects).unwrap().is_same_world(&ash));

    let phases = runtime.phases(&named("glider")).unwrap();
    let gliders = ash.matches_of_any(&phases, 1, true).unwrap();
    assert_eq!((phases.len(), gliders.len()), (4, 6));
    assert!(gliders.iter().all(|glider| objects.contains(glider)));
    assert!(runtime.phases(&named("r-pentomino")).is_err());

    let without_blocks = ash.replace(&named("block"), &Pattern::default(), 1, false).unwrap();
    assert_eq!(without_blocks.population(), ash.population() - 8 * 4);
}

#[test]
fn a_runtime_advances_searches_and_draws_patterns() {
    let runtime = Runtime::new(Engine::Auto).without_adapter();
    let (glider, _) = Pattern::named("glider", None).unwrap();
    let later = runtime.advance(&glider, 400).unwrap();
    assert!(later.is_same_world(&glider.shifted(100, 100).unwrap()));
    assert_eq!(later.union(&glider).unwrap().find(&glider).unwrap(), [(0, 0), (100, 100)]);

    let mut blinkers = [0, 0, 0, 1, 1, 1, 0, 0, 0].repeat(5);
    runtime.advance_arrays(&glider, [0, 0, 2, 2], &mut blinkers, 1).unwrap();
    assert_eq!(blinkers, [0, 1, 0].repeat(15));

    let soups = Soups::catagolue(&glider, "C1", "k_test").unwrap().with_seeds(0, 50);
    let best = &runtime.search(&soups).unwrap().longest[0];
    let census = runtime.census(&soups.soup(best.seed).unwrap(), 100_000).unwrap();
    assert_eq!(census.settled, Some(best.lifespan));

    let film = Film { generations: 4, ..Film::default() };
    assert!(runtime.gif(&glider, &film).unwrap().starts_with(b"GIF"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("glider.png");
    runtime.save(&glider, &path, &film).unwrap();
    assert_eq!(std::fs::read(path).unwrap(), runtime.png(&glider, &film).unwrap());

    let refusing = runtime.with_progress(Progress::watched(|_| false));
    assert!(matches!(refusing.search(&soups.with_seeds(0, 1 << 40)), Err(Error::Interrupted)));
}
