//! HashLife against the reference engine, and on worlds that no other engine could hold.

use std::time::Duration;

use emberlife_base::error::Error;
use emberlife_base::executor::Blocking;
use emberlife_formats::parse;
use emberlife_life::{COORDINATE_LIMIT, Cells, Pattern, Point, Rect, Soup};

use crate::compare;
use crate::{Ages, Change, Detail, EngineChoice, EngineKind, Raster, Runtime, Universe, Vectors};

const GLIDER: &str = ".O. ..O OOO";

/// With no adapter, so that the reference engine gives the ages.
fn runtime(ages: Ages) -> Runtime {
    Runtime::without_gpu(EngineChoice::Hash, ages)
}

fn world(runtime: &Runtime, rule: &str, cells: Cells) -> Universe {
    Universe::of(runtime, &Pattern { cells, spec: rule.parse().unwrap(), ..Pattern::default() })
        .block()
        .unwrap()
}

fn soup(side: i64, seed: u64) -> Cells {
    let rect = Rect::centred(side, side);
    let soup = Soup::new(0.4, seed).unwrap();
    rect.tiles().map(|pos| (pos, soup.tile(pos, rect))).collect()
}

fn solid_square(level: u32) -> Pattern {
    let nodes: String = (4..=level)
        .map(|level| format!("{level}{}\n", format!(" {}", level - 3).repeat(4)))
        .collect();
    parse(&format!("[M2]\n{}\n{nodes}", "********$".repeat(8))).unwrap()
}

#[test]
fn random_rules_of_every_family_match_the_reference_at_even_and_odd_generations() {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut digits =
        |range: std::ops::RangeInclusive<char>| range.filter(|_| rng.bool()).collect::<String>();
    let mut rules = vec![
        "B3/S23".into(),
        format!("B{}/S{}", digits('1'..='8'), digits('0'..='8')),
        format!("B0{}/S{}", digits('1'..='8'), digits('0'..='7')),
        format!("B0{}/S{}8", digits('1'..='8'), digits('0'..='7')),
        format!("B2{}/S{}H", digits('3'..='6'), digits('0'..='6')),
        format!("B1{}/S{}V", digits('2'..='4'), digits('0'..='4')),
        format!("{}/2{}/3", digits('0'..='8'), digits('3'..='8')),
        format!("{}/2{}/5", digits('0'..='8'), digits('3'..='8')),
        format!("{}/3{}/256", digits('0'..='8'), digits('4'..='8')),
        "B2-a3/S12e".into(),
    ];
    rules.push(format!("MAPA{}", (1..86).map(|_| rng.alphanumeric()).collect::<String>()));
    for rule in rules {
        let mut reference = world(&Runtime::reference(Ages::Off), &rule, soup(20, 1));
        let at_width = |vectors| {
            (vectors, world(&Runtime { vectors, ..runtime(Ages::Off) }, &rule, soup(20, 1)))
        };
        let mut worlds = Vec::from_iter(Vectors::available().into_iter().map(at_width));
        worlds.push((Vectors::widest(), world(&streaming(), &rule, soup(20, 1))));
        for jump in [1, 3, 49, 2, 9, 65] {
            reference.advance(jump).unwrap();
            for (vectors, universe) in &mut worlds {
                universe.advance(jump).unwrap();
                assert_eq!(
                    compare(universe, &reference).block().unwrap(),
                    None,
                    "{rule}, {vectors}"
                );
            }
        }
    }
}

#[test]
fn a_solid_square_of_side_2_to_the_40_is_counted_stepped_edited_and_drawn() {
    let mut square = Universe::of(&runtime(Ages::On), &solid_square(40)).block().unwrap();
    assert_eq!(square.population(), 1 << 80);
    square.apply(&Change::clear(Rect::centred(1 << 30, 3))).block().unwrap();
    assert_eq!(square.population(), (1 << 80) - (3 << 30));
    let raster = Raster::covering(Rect::centred(1 << 42, 1 << 42), 39);
    let samples = square
        .sample_in(raster, Detail::Frame)
        .block()
        .unwrap()
        .samples
        .into_vec(raster)
        .block()
        .unwrap();
    assert_eq!(samples.iter().filter(|sample| sample.density() == 1.0).count(), 4);

    let mut square = Universe::of(&runtime(Ages::Off), &solid_square(40)).block().unwrap();
    square.advance(1).unwrap();
    // The corners survive, and a line is born along each side.
    assert_eq!(square.population(), 4 + 4 * ((1 << 40) - 2));
}

#[test]
fn a_small_budget_makes_it_slower_but_not_wrong() {
    let tight = Runtime { budget: 150_000, ..runtime(Ages::Off) };
    let mut worlds =
        [&tight, &runtime(Ages::Off)].map(|runtime| world(runtime, "B3/S23", soup(150, 2)));
    worlds.iter_mut().for_each(|universe| universe.advance(5000).unwrap());
    assert!(worlds[0].bytes() <= tight.budget && worlds[1].bytes() > 10 * tight.budget);
    assert_eq!(compare(&worlds[0], &worlds[1]).block().unwrap(), None);
}

#[test]
fn a_tree_that_outgrows_the_budget_stops_whole() {
    let tight = Runtime { budget: 60_000, ..runtime(Ages::On) };
    let mut worlds =
        [&tight, &Runtime::reference(Ages::On)].map(|runtime| world(runtime, "B2/S", soup(9, 3)));
    assert!(matches!(worlds[0].advance(100_000), Err(Error::MemoryBudget { budget: 60_000, .. })));
    let reached = worlds[0].generation();
    assert!(reached > 32 && worlds[0].has_exact_ages());
    worlds[1].advance(reached).unwrap();
    assert_eq!(compare(&worlds[0], &worlds[1]).block().unwrap(), None);
}

#[test]
fn a_leap_that_is_paused_goes_on_and_one_that_is_cancelled_leaves_exact_ages() {
    let mut worlds = [runtime(Ages::On), Runtime::reference(Ages::On)]
        .map(|runtime| world(&runtime, "B3/S23", soup(200, 4)));
    for slices in [1, 5, 30] {
        let [tree, reference] = &mut worlds;
        tree.jump_to(u64::MAX);
        (0..slices).for_each(|_| tree.work(Duration::ZERO).block().unwrap());
        assert!(tree.stop_soon() <= tree.generation() + 32);
        while !tree.is_settled() {
            tree.work(Duration::ZERO).block().unwrap();
        }
        reference.advance(tree.generation() - reference.generation()).unwrap();
        assert_eq!(compare(tree, reference).block().unwrap(), None, "after {slices} slices");
    }
}

#[test]
fn it_runs_to_the_last_generation_and_stops_at_the_coordinate_limit() {
    let mut blinker = world(&runtime(Ages::Off), "B3/S23", Cells::picture("OOO"));
    blinker.advance(u64::MAX).unwrap();
    assert_eq!(blinker.pattern().unwrap().bounds(), Some([1, -1, 1, 1]));

    let mut glider = world(&runtime(Ages::Off), "B3/S23", Cells::picture(GLIDER));
    assert!(glider.advance(u64::MAX).unwrap_err().to_string().contains("coordinate limit"));
    let corner = glider.bounds().block().unwrap().unwrap().max;
    assert!(
        glider.population() == 5
            && Rect::spanning(corner, corner)
                .grown(300)
                .contains(Point::new(COORDINATE_LIMIT, COORDINATE_LIMIT))
    );
}

#[test]
fn a_bounded_grid_is_refused_by_hash_and_taken_to_tiles_by_auto() {
    let torus = Change::Rule("B3/S23:T64,64".parse().unwrap());
    let mut tree = world(&runtime(Ages::On), "B3/S23", Cells::picture(GLIDER));
    assert!(
        tree.apply(&torus).block().unwrap_err().to_string().contains("only on the unbounded plane")
    );

    let mut auto = Universe::of(
        &Runtime { choice: EngineChoice::Auto, ..runtime(Ages::On) },
        &solid_square(40),
    )
    .block()
    .unwrap();
    assert_eq!(auto.engine_kind(), EngineKind::HashLife);
    auto.apply(&torus).block().unwrap();
    assert_eq!((auto.engine_kind(), auto.population()), (EngineKind::Cpu, 64 * 64));
}

#[test]
fn any_number_of_threads_gives_the_same_cells_within_any_budget() {
    let soup = Change::Soup { rect: Rect::centred(300, 300), soup: Soup::new(0.4, 9).unwrap() };
    for (rule, generations) in
        [("B3/S23", 1500), ("B03/S23", 301), ("345/2/4", 130), ("LifeHistory", 200)]
    {
        let run = |runtime: &Runtime| {
            let mut universe = world(runtime, rule, Cells::default());
            universe.apply(&soup).block().unwrap();
            universe.advance(generations).unwrap();
            assert!(universe.bytes() <= runtime.budget);
            universe
        };
        let expected = run(&Runtime::without_gpu(EngineChoice::Cpu, Ages::Off));
        for (threads, budget) in
            [(2, 1 << 30), (3, 3 << 20), (16, 1 << 30), (16, 2 << 20), (40, 3 << 20)]
        {
            let leapt = run(&runtime(Ages::Off).with_threads(threads).with_budget(budget));
            let context = format!("{rule}, {threads} threads, {budget} bytes");
            assert_eq!(compare(&leapt, &expected).block().unwrap(), None, "{context}");
        }
    }
}

/// Two streams of ships that fly in opposite directions, with so many `lanes` between them. They start
/// apart, and then pass each other or collide.
fn two_streams(rng: &mut fastrand::Rng, ship: &str, step: Point, lanes: i64) -> Cells {
    let phases = Vec::from_iter((0..4).map(|phase| {
        let mut universe = world(&runtime(Ages::Off), "B3/S23", Cells::picture(ship));
        universe.advance(phase).unwrap();
        universe.pattern().unwrap().cells
    }));
    let mut cells = Vec::new();
    for way in [1, -1] {
        let mut distance = 20;
        for _ in 0..12 {
            distance += rng.i64(8..30);
            for (at, _) in rng.choice(&phases).unwrap().iter() {
                let at = at.offset(-distance * step.x, -distance * step.y);
                cells.push(Point::new(way * at.x, way * at.y + if way < 0 { lanes } else { 0 }));
            }
        }
    }
    // Any of the eight orientations will do, at any place among the squares.
    let [flips_x, flips_y, swaps] = [rng.bool(), rng.bool(), rng.bool()];
    let by = Point::new(rng.i64(-99..99), rng.i64(-99..99));
    let placed = |at: Point| {
        let (x, y) = (if flips_x { -at.x } else { at.x }, if flips_y { -at.y } else { at.y });
        (if swaps { Point::new(y, x) } else { Point::new(x, y) }.offset(by.x, by.y), 1)
    };
    cells.into_iter().map(placed).collect()
}

const SHIPS: [(&str, Point); 2] =
    [(GLIDER, Point::new(1, 1)), ("O..O. ....O O...O .OOOO", Point::new(2, 0))];

fn streaming() -> Runtime {
    Runtime { choice: EngineChoice::Stream, ..runtime(Ages::Off) }
}

#[test]
fn streamlife_matches_hashlife_on_streams_that_pass_graze_and_collide() {
    let mut rng = fastrand::Rng::with_seed(38);
    let mut passes = 0;
    let all_lanes = Vec::from_iter((-48..48).chain([70, 150, 1024, 1030]));
    for &lanes in &all_lanes {
        for (ship, step) in SHIPS {
            let mut cells = two_streams(&mut rng, ship, step, lanes);
            if rng.u8(..4) == 0 {
                let block = Cells::picture("OO OO").moved(rng.i64(-60..60), rng.i64(-60..60));
                cells = cells.iter().chain(block.iter()).collect();
            }
            let mut worlds =
                [streaming(), runtime(Ages::Off)].map(|it| world(&it, "B3/S23", cells.clone()));
            for jump in [rng.u64(1..200), 1024, 2048] {
                worlds.iter_mut().for_each(|universe| universe.advance(jump).unwrap());
                assert_eq!(
                    compare(&worlds[0], &worlds[1]).block().unwrap(),
                    None,
                    "{ship}, {lanes}"
                );
            }
            let population = worlds[0].population();
            passes += usize::from(ship == GLIDER && population == cells.population());
        }
    }
    // Most of the gliders' streams have passed, and the nearest have not.
    assert!((50..all_lanes.len() - 10).contains(&passes), "{passes}");
}

/// Long streams of gliders at uneven distances, which pass 100 lanes apart.
fn long_streams() -> Cells {
    let mut rng = fastrand::Rng::with_seed(39);
    let mut cells = Vec::new();
    for way in [1, -1] {
        let mut distance = 0;
        for _ in 0..1500 {
            distance += rng.i64(8..40);
            let placed = |(at, _): (Point, u8)| {
                (Point::new(way * (at.x - distance), way * (at.y - distance + 50)), 1)
            };
            cells.extend(Cells::picture(GLIDER).iter().map(placed));
        }
    }
    Cells::from_iter(cells).to_tree().unwrap().into()
}

#[test]
fn auto_changes_to_streamlife_for_passing_streams_and_needs_far_less_memory() {
    let auto = Runtime { choice: EngineChoice::Auto, ..runtime(Ages::Off) };
    let mut worlds =
        [auto, runtime(Ages::Off)].map(|it| world(&it.with_threads(1), "B3/S23", Cells::default()));
    for universe in &mut worlds {
        universe.apply(&Change::stamp(long_streams())).block().unwrap();
        // The first jump makes the second one of a series, which is leapt whole.
        universe.advance(1 << 15).unwrap();
        universe.advance(1 << 16).unwrap();
    }
    assert_eq!(compare(&worlds[0], &worlds[1]).block().unwrap(), None);
    assert_eq!(
        worlds.each_ref().map(Universe::engine_kind),
        [EngineKind::StreamLife, EngineKind::HashLife]
    );
    assert!(2 * worlds[0].bytes() < worlds[1].bytes());
}

#[test]
fn streamlife_with_many_threads_and_a_tiny_budget_is_right_and_ends() {
    let mut rng = fastrand::Rng::with_seed(40);
    for (threads, budget) in [(1, 200_000), (3, 400_000), (16, 600_000), (40, 2 << 20)] {
        for lanes in [3, 40, 90] {
            let streams = two_streams(&mut rng, GLIDER, Point::new(1, 1), lanes);
            let cells: Cells =
                streams.iter().chain(soup(100, lanes as u64).moved(300, 0).iter()).collect();
            let tight = streaming().with_threads(threads).with_budget(budget);
            let mut worlds =
                [tight, runtime(Ages::Off)].map(|it| world(&it, "B3/S23", cells.clone()));
            worlds.iter_mut().for_each(|universe| universe.advance(20_000).unwrap());
            assert!(worlds[0].bytes() <= budget);
            assert_eq!(
                compare(&worlds[0], &worlds[1]).block().unwrap(),
                None,
                "{threads}, {lanes}"
            );
        }
    }
}

#[test]
fn a_call_that_goes_on_from_the_last_or_starts_elsewhere_gives_what_a_first_call_does() {
    let runtime = runtime(Ages::Off);
    let start = Pattern { cells: soup(80, 5), ..Pattern::default() };
    let mut learnt = None;
    let first = runtime.advance_after(&mut learnt, &start, 300).unwrap();
    let other_rule = Pattern { spec: "B36/S23".parse().unwrap(), ..first.clone() };
    let renumbered = Pattern { generation: 7, ..first.clone() };
    for pattern in [&first, &first, &first.shifted(3, 0).unwrap(), &renumbered, &other_rule, &first]
    {
        let later = runtime.advance_after(&mut learnt, pattern, 300).unwrap();
        assert!(learnt.is_some());
        assert_eq!(later, runtime.advance(pattern, 300).unwrap());
    }
}
