//! Long periods, guns and late collisions, checked against plain evolution.

use emberlife_base::divisors::least_common_multiple;
use emberlife_base::executor::Blocking;
use emberlife_base::progress::Progress;
use emberlife_engine::{Ages, EngineChoice, Runtime, Universe};
use emberlife_formats::library::Library;
use emberlife_formats::parse;
use emberlife_life::{Cells, Pattern, Point, Rect, Shape, Turn};

use super::census::{Census, census};
use super::identify::{Identity, Kind, identify};
use super::objects::clusters;

const PENTADECATHLON: &str = "2bo4bo$2ob4ob2o$2bo4bo!";
const BLOCK: &str = "2o$2o!";
/// It flies south-east.
const GLIDER: &str = "bo$2bo$3o!";
/// A quarter of an oscillator of period 177 and side 46, which is mirrored both ways.
const QUARTER_OF_P177: &str =
    "16bo$9b2o$8b3o3b2o$14b2ob2o$16bo4$2bo$b2o$b2o4$2b2o$2b2o$o3bo$3bo$3bo!";

fn runtime() -> Runtime {
    Runtime::without_gpu(EngineChoice::Auto, Ages::Off)
}

fn identity(pattern: &Pattern, max: u64) -> Identity {
    identify(&runtime(), pattern, max, &Progress::idle()).unwrap()
}

fn counted(pattern: &Pattern, max: u64) -> Census {
    census(&runtime(), pattern, max, &Progress::idle()).unwrap()
}

fn cells(rle: &str) -> Cells {
    parse(rle).unwrap().cells
}

fn known(id: &str) -> Cells {
    let cells =
        Library::new(None).find(id).unwrap().pattern(&Default::default()).unwrap().pattern.cells;
    let corner = cells.bounds().unwrap().min;
    cells.moved(-corner.x, -corner.y)
}

fn world(parts: impl IntoIterator<Item = Cells>) -> Pattern {
    let cells = parts.into_iter().flat_map(|part| Vec::from_iter(part.iter())).collect();
    Pattern { cells, ..Pattern::default() }
}

fn evolved(pattern: &Pattern, generations: u64) -> Pattern {
    let runtime = Runtime { choice: EngineChoice::Hash, ..runtime() };
    let mut universe = Universe::of(&runtime, pattern).block().unwrap();
    universe.advance(generations).unwrap();
    universe.pattern().unwrap()
}

/// A glider that bounces between two pentadecathlons, with a period of 180 + 120 times `stretch`.
fn relay(stretch: i64) -> Cells {
    let far = cells(PENTADECATHLON).moved(40 + 15 * stretch, 19 + 15 * stretch);
    world([cells(PENTADECATHLON), cells("o$b2o$2o!").moved(16, 3), far]).cells
}

fn p177() -> Cells {
    let mirrored = |(at, state): (Point, u8)| {
        [[at.x, at.y], [45 - at.x, at.y], [at.x, 45 - at.y], [45 - at.x, 45 - at.y]]
            .map(|[x, y]| (Point::new(x, y), state))
    };
    cells(QUARTER_OF_P177).iter().flat_map(mirrored).collect()
}

fn kind_and_period(pattern: &Pattern, max: u64) -> (Kind, Option<u64>, bool) {
    let identity = identity(pattern, max);
    (identity.kind, identity.period, identity.proved)
}

/// The periods in the apgcodes of a census, each as often as it has objects.
fn periods(census: &Census) -> Vec<u64> {
    let period = |code: &str| {
        let kind =
            code.trim_start_matches("ov_").trim_start_matches('x').split('_').next().unwrap();
        if kind.starts_with('s') { 1 } else { kind[1..].parse().unwrap() }
    };
    let each = census
        .objects
        .iter()
        .flat_map(|object| vec![period(&object.apgcode); object.count as usize]);
    let mut periods = Vec::from_iter(each);
    periods.sort_unstable();
    periods
}

#[test]
fn a_long_period_is_found_under_any_limit_that_covers_it() {
    for (stretch, period) in [(0, 180), (1, 300), (20, 2580)] {
        for max in [period, period + 1, 8000, 100_000] {
            let found = kind_and_period(&world([relay(stretch)]), max);
            assert_eq!(found, (Kind::Oscillator, Some(period), true), "--max {max}");
        }
    }
    let rule = "B2-a3aeiq4ceinqr5jkn6i8/S02cin3aekr4acez5-nq6k8";
    let small = parse(&format!("x = 5, y = 1, rule = {rule}\nobobo!")).unwrap();
    assert_eq!(kind_and_period(&small, 100_000), (Kind::Oscillator, Some(4202), true));
}

#[test]
fn a_long_oscillator_and_a_glider_have_settled_from_the_start() {
    let in_life = world([p177(), cells(GLIDER).moved(100, 100)]);
    let in_tlife =
        parse("x = 0, y = 0, rule = B3/S2-i34q\n2o$2o$bo$bo$bo20$40bo$41bo$39b3o!").unwrap();
    for (pattern, period) in [(in_life, 177), (in_tlife, 160)] {
        let census = counted(&pattern, 100_000);
        assert_eq!((census.settled, periods(&census)), (Some(0), vec![4, period]));
    }
}

#[test]
fn long_periods_are_found_on_bounded_grids_too() {
    for grid in ["T70,64", "P70,64", "K70*,64", "T0,64"] {
        let mut pattern = world([p177().moved(-23, -23)]);
        pattern.spec.grid = grid.parse().unwrap();
        let census = counted(&pattern, 200);
        assert_eq!((census.settled, periods(&census)), (Some(0), vec![177]), "{grid}");
        assert_eq!(kind_and_period(&pattern, 200), (Kind::Oscillator, Some(177), true), "{grid}");
    }
}

#[test]
fn a_glider_is_a_spaceship_on_a_twisted_grid() {
    for grid in ["K16*,17", "K20,16*+1"] {
        let glider =
            parse(&format!("#CXRLE Pos=5,5\nx = 3, y = 3, rule = B3/S23:{grid}\n{GLIDER}"))
                .unwrap();
        // By now it lies across an edge.
        let mut universe = Universe::of(&runtime(), &glider).block().unwrap();
        universe.advance(10).unwrap();
        for pattern in [glider, universe.pattern().unwrap()] {
            assert_eq!(
                kind_and_period(&pattern, 100_000),
                (Kind::Spaceship, Some(4), true),
                "{grid}"
            );
            assert_eq!(counted(&pattern, 100_000).objects[0].name, Some("glider"), "{grid}");
        }
    }
}

#[test]
fn a_gun_or_a_puffer_with_something_in_its_way_is_not_called_one() {
    let shot = world([known("gosper-gun"), cells("bo$o$3o!").moved(418, -400)]);
    let train = "3bo$bo3bo$o$o4bo$5o4$b2o$2ob3o$b4o$2b2o2$5b2o$3bo4bo$2bo$2bo5bo$2b6o!";
    let derailed = world([cells(train), cells(BLOCK).moved(-600, 8)]);
    for (pattern, generation) in [(shot, 2266), (derailed, 1387)] {
        let found = identity(&pattern, 100_000);
        assert_eq!((found.kind, found.generation), (Kind::Settles, Some(generation)));
        assert_eq!(counted(&pattern, 100_000).settled, Some(generation));
        assert_eq!(identity(&pattern, 500).kind, Kind::Unknown);
    }
}

#[test]
fn guns_of_any_period_are_proved() {
    let gun = |name| {
        let path = format!("/usr/share/golly/Patterns/Life/Guns/{name}.rle");
        parse(&std::fs::read_to_string(path).unwrap()).unwrap()
    };
    assert_eq!(kind_and_period(&gun("gun-p165mwss"), 100_000), (Kind::Gun, Some(165), true));
    let pair = world([gun("period-52-glider-gun").cells, known("gosper-gun").moved(-400, 0)]);
    assert_eq!(kind_and_period(&pair, 100_000), (Kind::Gun, Some(780), true));
}

#[test]
fn oscillators_beside_a_gun_are_no_part_of_its_period() {
    let twin_bees = "17b2o$2o15bobo7b2o$2o17bo7b2o$17b3o4$17b3o$2o17bo$2o15bobo$17b2o!";
    for oscillator in [cells(twin_bees), p177(), relay(1)] {
        for distance in [100, 500, 50_000] {
            let pattern = world([known("gosper-gun"), oscillator.moved(-distance, distance)]);
            assert_eq!(kind_and_period(&pattern, 100_000), (Kind::Gun, Some(30), true));
            let census = counted(&pattern, 100_000);
            assert_eq!(census.reason.as_deref(), Some("it is a gun of period 30"));
            assert!(census.objects.iter().any(|it| it.apgcode.starts_with("yl30_")), "{census}");
        }
    }
}

#[test]
fn a_gap_in_a_stream_is_no_part_of_its_period() {
    for (id, kind, period) in [("gosper-gun", Kind::Gun, 30), ("space-rake", Kind::Puffer, 20)] {
        let running = evolved(&world([known(id)]), 1200);
        let gliders = clusters(&Shape::of(&running.cells)).into_iter().filter(|it| it.len() == 5);
        let places = Vec::from_iter(gliders.filter_map(|glider| glider.bounds()));
        for gap in [8, 15, 25].map(|index| places[index]) {
            let pattern = world([running.cells.without(gap).unwrap()]);
            assert_eq!(kind_and_period(&pattern, 100_000), (kind, Some(period), true), "{id}");
        }
    }
}

#[test]
fn a_long_line_that_swells_and_settles_has_not_exploded() {
    let line = world([cells("4000o!")]);
    let census = counted(&line, 100_000);
    assert!(census.settled.is_some_and(|generation| generation < 20_000), "{census}");
    assert_eq!(identity(&line, 100_000).generation, census.settled);
    // Nor does it get a code for growth when it is cut short, however many cells it has by then.
    for max in [1000, 2000, 4000] {
        let census = counted(&line, max);
        assert!(census.objects.iter().all(|it| !it.apgcode.starts_with("zz_")), "{census}");
    }
}

#[test]
fn a_world_that_outgrows_the_memory_is_given_up_with_no_code() {
    let runtime = runtime().with_budget(2 << 20);
    let line = world([cells("4000o!")]);
    let census = census(&runtime, &line, 100_000, &Progress::idle()).unwrap();
    assert!(census.reason.as_ref().is_some_and(|it| it.contains("memory budget")), "{census}");
    assert_eq!(census.objects, []);
    assert_eq!(
        identify(&runtime, &line, 100_000, &Progress::idle()).unwrap().reason,
        census.reason
    );
}

#[test]
fn a_rule_with_no_census_has_its_long_periods_found_too() {
    // An electron goes round a loop of wire, and cuts each of its four corners.
    let (width, height) = (6001, 7);
    let sides = format!("C{width}.C$").repeat(height);
    let text = format!("x = 0, y = 0, rule = WireWorld\n.BA{}C${sides}.{width}C!", width - 2);
    let pattern = parse(&text).unwrap();
    let period = 2 * (width + height) as u64;
    assert_eq!(kind_and_period(&pattern, 100_000), (Kind::Oscillator, Some(period), true));
}

#[test]
fn an_explosion_is_named_as_the_reason() {
    for rule in ["B2/S", "R2,C0,S2-3,B3"] {
        let mut soup = Pattern::new(rule.parse().unwrap(), Default::default());
        soup.fill([0, 0, 15, 15], 0.4, 1).unwrap();
        let found = identity(&soup, 10_000);
        assert!(
            !found.proved && found.reason.is_some_and(|reason| reason.contains("explodes")),
            "{rule}"
        );
    }
}

#[test]
fn a_large_fleet_is_counted_unless_one_of_its_ships_will_crash() {
    let places = || (0..3000).map(|index| (index % 60 * 12, index / 60 * 12));
    let fleet = || places().map(|(x, y)| cells(GLIDER).moved(x, y));
    assert_eq!(counted(&world(fleet()), 0).objects[0].count, 3000);
    assert_eq!(counted(&world(fleet().chain([cells(BLOCK).moved(9000, 9300)])), 0).settled, None);
}

#[test]
fn a_hexagonal_object_has_one_code_however_it_is_turned() {
    let mut pattern = parse("#r B2/S34H\nxp4_116").unwrap();
    let code = identity(&pattern, 100).apgcode.unwrap();
    for turn in [Turn::Clockwise, Turn::Clockwise, Turn::FlipX, Turn::Anticlockwise, Turn::FlipY] {
        pattern.cells =
            emberlife_life::hexagons::turned(&pattern.cells, turn, Rect::centred(9, 9)).unwrap().0;
        assert_eq!(identity(&pattern, 100).apgcode.as_ref(), Some(&code));
    }
}

/// Some machines in a row from north-east to south-west, so that whatever flies south-east misses
/// the others. Returns them with their periods, or with `None` if one is a gun.
fn machines(random: &mut fastrand::Rng) -> (Vec<Cells>, Option<Vec<u64>>) {
    let mut parts = Vec::new();
    let mut periods = Some(Vec::new());
    for place in 0..random.i64(1..=3) {
        let stretch = random.i64(0..4);
        let (part, period) = match random.u8(..7) {
            0 | 1 => (relay(stretch), Some(180 + 120 * stretch as u64)),
            2 => (p177(), Some(177)),
            3 => (cells(GLIDER), Some(4)),
            4 => (known("pulsar"), Some(3)),
            5 => (known("queen-bee-shuttle"), Some(30)),
            _ => (known("gosper-gun"), None),
        };
        let phased = evolved(&world([part]), random.u64(..200)).cells.flattened(Rect::PLANE);
        parts.push(phased.moved(-300 * place, 300 * place));
        periods = periods.zip(period).map(|(periods, period)| [periods, vec![period]].concat());
    }
    periods.iter_mut().for_each(|periods| periods.sort_unstable());
    (parts, periods)
}

/// Checks what was said of a pattern against its populations a long way on.
fn check_against_evolution(pattern: &Pattern, identity: &Identity, census: &Census, seed: u64) {
    let population = |generation: u64| evolved(pattern, generation).population();
    match (identity.kind, census.settled) {
        (Kind::Gun | Kind::Puffer, None) => {
            // Every period that these worlds have divides this one.
            let lap = identity.period.unwrap() * 177 * 4 * 420 * 540;
            let gain = |laps: u64| population((laps + 1) * lap) - population(laps * lap);
            assert!(identity.proved && gain(1) > 0 && gain(1) == gain(50), "seed {seed}");
        }
        (Kind::Unknown, None) => {
            assert!(identity.reason.is_some() && census.reason.is_some(), "seed {seed}")
        }
        (Kind::Gun | Kind::Puffer | Kind::Unknown, Some(_)) | (_, None) => {
            panic!("seed {seed}: {identity} contradicts {census}")
        }
        (_, Some(settled)) => {
            assert_eq!(identity.generation, Some(settled), "seed {seed}");
            let lap = periods(census).into_iter().try_fold(1, least_common_multiple).unwrap();
            for offset in [0, 1, 77] {
                let later = settled + offset;
                assert_eq!(population(later), population(later + 1000 * lap), "seed {seed}");
            }
            assert_eq!(u128::from(census.population), population(settled), "seed {seed}");
            if let Some(period) = identity.period {
                let shifted = evolved(pattern, settled)
                    .cells
                    .moved(identity.dx.unwrap(), identity.dy.unwrap());
                assert_eq!(evolved(pattern, settled + period).cells, shifted, "seed {seed}");
            }
        }
    }
}

#[test]
fn identify_and_census_agree_with_plain_evolution() {
    const MAX: u64 = 9000;
    let mut kinds = Vec::new();
    for seed in 0..24 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (mut parts, own_periods) = machines(random);
        let has_collision = seed % 2 == 1;
        if has_collision {
            let target = parts[0].bounds().unwrap().min;
            let distance = random.i64(200..900);
            parts.push(
                cells(GLIDER).moved(target.x - distance + random.i64(0..20), target.y - distance),
            );
        }
        let pattern = world(parts);
        let identity = identity(&pattern, MAX);
        let census = counted(&pattern, MAX);
        check_against_evolution(&pattern, &identity, &census, seed);
        match own_periods {
            _ if has_collision => {}
            Some(own) => {
                assert_eq!((census.settled, periods(&census)), (Some(0), own), "seed {seed}")
            }
            None => {
                assert_eq!((identity.kind, identity.period), (Kind::Gun, Some(30)), "seed {seed}")
            }
        }
        let sooner = self::identity(&pattern, 1000);
        assert!(!sooner.proved || sooner == identity, "seed {seed}: {sooner} became {identity}");
        kinds.push(identity.kind);
    }
    assert!(
        [Kind::Oscillator, Kind::Settles, Kind::Gun].iter().all(|kind| kinds.contains(kind)),
        "{kinds:?}"
    );
}
