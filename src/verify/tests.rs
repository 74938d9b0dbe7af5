//! The GPU and CPU engines against the reference engine, and all three against results that can be
//! checked by eye.

use std::time::Duration;

use emberlife_analysis::search::{Soups, search};
use emberlife_base::error::Error;
use emberlife_base::executor::Blocking;
use emberlife_base::progress::Progress;
use emberlife_engine::*;
use emberlife_life::{Cells, Pattern, Point, Rect, RuleSpec, Soup};

use crate::device::Gpu;
use crate::files::patterns::parse;
use crate::gpu::OnGpu;
use crate::gpu::Tuning;

const GLIDER: &str = ".O. ..O OOO";
const GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

/// The reference engine comes last.
fn runtimes() -> [Runtime; 3] {
    [
        Runtime::on_gpu(Gpu::for_tests(), Ages::On),
        Runtime::without_gpu(EngineChoice::Cpu, Ages::On),
        Runtime::reference(Ages::On),
    ]
}

fn world(runtime: &Runtime, spec: &str, cells: Cells) -> Universe {
    Universe::of(runtime, &Pattern { cells, spec: spec.parse().unwrap(), ..Pattern::default() })
        .block()
        .unwrap()
}

fn soup(rect: Rect, seed: u64) -> Change {
    Change::Soup { rect, soup: Soup::new(0.4, seed).unwrap() }
}

#[track_caller]
fn assert_same(worlds: &[Universe], context: &str) {
    let (reference, others) = worlds.split_last().unwrap();
    for world in others {
        let context = format!("{context} on {:?}", world.engine_kind());
        assert_eq!(compare(world, reference).block().unwrap(), None, "{context}");
        assert_eq!(world.population(), reference.population(), "{context}");
    }
}

/// Each cell of a row as its state and countdown.
fn row(universe: &Universe, from: Point, len: i64) -> Vec<(u8, u8)> {
    let raster = Raster::covering(Rect::sized(from, len, 1), 0);
    let samples =
        universe.sample(raster).block().unwrap().samples.into_vec(raster).block().unwrap();
    samples.into_iter().map(|sample| (sample.state(), sample.countdown())).collect()
}

#[test]
fn cells_age_and_leave_ghosts() {
    for runtime in runtimes() {
        let mut blinker = world(&runtime, "B3/S23", Cells::picture("OOO...O"));
        assert_eq!(
            row(&blinker, Point::new(0, 0), 7),
            [(1, 25), (1, 25), (1, 25), (0, 0), (0, 0), (0, 0), (1, 25)]
        );
        blinker.advance(3).unwrap();
        assert_eq!(
            row(&blinker, Point::new(0, 0), 7),
            [(0, 25), (1, 22), (0, 25), (0, 0), (0, 0), (0, 0), (0, 23)]
        );
        blinker.advance(1001).unwrap();
        assert_eq!(
            row(&blinker, Point::new(0, 0), 7),
            [(1, 25), (1, 0), (1, 25), (0, 0), (0, 0), (0, 0), (0, 0)]
        );
    }
}

#[test]
fn drawn_cells_are_new_and_erased_ones_leave_no_ghost() {
    for runtime in runtimes() {
        let mut block = world(&runtime, "B3/S23", Cells::picture("OO OO"));
        block.advance(10).unwrap();
        block
            .apply(&Change::Draw { points: vec![Point::new(1, 0), Point::new(2, 0)], state: 1 })
            .block()
            .unwrap();
        block.apply(&Change::Draw { points: vec![Point::new(0, 0)], state: 0 }).block().unwrap();
        assert_eq!(row(&block, Point::new(0, 0), 3), [(0, 0), (1, 15), (1, 25)]);
    }
}

#[test]
fn random_jumps_and_edits_match_the_reference_on_every_grid() {
    let grids = [
        "",
        ":P1,1",
        ":P61,37",
        ":P127,257",
        ":P0,33",
        ":T1,1",
        ":T2,31",
        ":T32,33",
        ":T61,37",
        ":T256,256",
        ":T258,255",
        ":T129,270",
        ":T0,37",
        ":T256,0",
        ":T600,20",
        ":T70+9,40",
        ":T30,290-4",
        ":K40*+1,30",
        ":K31,290*",
        ":C45,33",
        ":S270",
    ];
    for (seed, grid) in (0..).zip(grids) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut worlds =
            runtimes().map(|runtime| world(&runtime, &format!("B3/S23{grid}"), Cells::default()));
        let area = worlds[0].spec().grid.rect().intersection(Rect::centred(600, 300)).unwrap();
        for round in 0..9 {
            let mut point =
                || Point::new(rng.i64(area.min.x..=area.max.x), rng.i64(area.min.y..=area.max.y));
            let near = |p: Point| Rect::spanning(p, p).grown(30).intersection(area).unwrap();
            let change = match round {
                0 => Some(soup(near(area.min), seed)),
                1 => Some(soup(near(area.max), seed)),
                3 => Some(soup(near(point()), seed + 1)),
                5 => Some(Change::Draw { points: (0..20).map(|_| point()).collect(), state: 1 }),
                7 => Some(Change::clear(Rect::spanning(point(), point()))),
                _ => None,
            };
            let jump = rng.choice([1, 2, 15, 16, 17, 24, 25, 26, 27, 33, 48, 64, 150]).unwrap();
            for universe in &mut worlds {
                change.iter().for_each(|change| drop(universe.apply(change).block().unwrap()));
                universe.advance(jump).unwrap();
            }
            assert_same(&worlds, &format!("grid {grid:?}, round {round}"));
        }
    }
}

#[test]
fn random_rules_of_every_family_match_the_reference() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut digits =
        |range: std::ops::RangeInclusive<char>| range.filter(|_| rng.bool()).collect::<String>();
    let mut rules = vec![
        format!("B{}/S{}", digits('2'..='8'), digits('0'..='8')),
        format!("B0{}/S{}", digits('1'..='8'), digits('0'..='7')),
        format!("B0{}/S{}8", digits('1'..='8'), digits('0'..='7')),
        format!("B2{}/S{}H", digits('3'..='6'), digits('0'..='6')),
        format!("B1{}/S{}V", digits('2'..='4'), digits('0'..='4')),
        format!("{}/2{}/5", digits('0'..='8'), digits('3'..='8')),
        format!("{}/3{}/256", digits('0'..='8'), digits('4'..='8')),
        format!("B2c{}3/S12e{}", digits('a'..='a'), digits('k'..='k')),
    ];
    rules.push(format!("MAPA{}", (1..86).map(|_| rng.alphanumeric()).collect::<String>()));
    // The first grid has seams, and the second has none.
    for (rule, grid) in rules.iter().flat_map(|rule| [(rule, "T90,70"), (rule, "T256,256")]) {
        let mut worlds =
            runtimes().map(|runtime| world(&runtime, &format!("{rule}:{grid}"), Cells::default()));
        worlds.iter_mut().for_each(|universe| {
            drop(universe.apply(&soup(Rect::centred(60, 60), 1)).block().unwrap())
        });
        for jump in [1, 3, 49, 240] {
            worlds.iter_mut().for_each(|universe| universe.advance(jump).unwrap());
            assert_same(&worlds, &format!("{rule}:{grid}"));
        }
    }
}

#[test]
fn fronts_at_the_speed_of_light_never_outrun_the_margin() {
    for spec in ["B2/S", "B2/S:T700,0"] {
        let mut worlds = runtimes()
            .map(|runtime| world(&runtime, spec, Cells::picture("OO O. .. O. O.").moved(126, 125)));
        worlds.iter_mut().for_each(|universe| universe.advance(400).unwrap());
        assert_same(&worlds, spec);
    }
}

#[test]
fn a_few_cells_cost_little_on_any_grid_and_cross_its_seams_at_the_speed_of_light() {
    let grids = [
        "T100000000,100",
        "T1000000+54321,3",
        "T70,1000000-4321",
        "T100001,100002",
        "K100000*+1,100001",
        "K100001,100000*",
        "C100000,100001",
        "S100001",
        "S300",
    ];
    for grid in grids {
        let spec = format!("B2/S:{grid}");
        let Rect { min, max } = spec.parse::<RuleSpec>().unwrap().grid.rect();
        let corners = [
            min,
            max.offset(-1, -2),
            Point::new(min.x / 3, min.y),
            Point::new(max.x - 1, min.y / 3),
        ];
        for at in corners {
            let seed = Cells::picture("OO O. .O").moved(at.x, at.y.min(max.y - 2));
            let mut worlds = runtimes().map(|runtime| {
                world(&Runtime { budget: 16 << 20, ..runtime }, &spec, seed.clone())
            });
            worlds.iter_mut().for_each(|universe| universe.advance(127).unwrap());
            assert_same(&worlds, &format!("{grid} from {at:?}"));
        }
    }
}

#[test]
fn a_travelling_glider_frees_its_trail_and_keeps_exact_ghosts() {
    for spec in ["B3/S23", "B3/S23:T0,50"] {
        let mut worlds = runtimes().map(|runtime| world(&runtime, spec, Cells::picture(GLIDER)));
        for jump in [20_000, 7].into_iter().chain([32; 200]).chain([10_000]) {
            worlds.iter_mut().for_each(|universe| universe.advance(jump).unwrap());
        }
        assert_same(&worlds, spec);
        for world in &worlds {
            assert!(world.tiles().unwrap().occupied(Ages::On).count() < 70, "{spec}");
        }
    }
}

#[test]
fn a_settled_world_skips_any_number_of_generations() {
    for runtime in &runtimes()[..2] {
        let mut ash = world(runtime, "B3/S23", Cells::picture("OOO...OO ......OO"));
        ash.advance(1_000_000_000_000_001).unwrap();
        let expected = Cells::picture(".O .O....OO .O....OO").moved(0, -1);
        assert_eq!(ash.pattern().unwrap().cells, expected);
    }
}

#[test]
fn tiny_slices_and_cancelled_jumps_stay_exact() {
    let [gpu, cpu, reference] = runtimes();
    for runtime in [gpu, cpu] {
        let mut worlds = [&runtime, &reference]
            .map(|runtime| world(runtime, "B3/S23:T300,520", Cells::default()));
        for universe in &mut worlds {
            universe.apply(&soup(Rect::centred(300, 200), 3)).block().unwrap();
        }
        for slices in [1, 2, 3, 9, 20] {
            let [fast, reference] = &mut worlds;
            fast.jump_to(u64::MAX);
            for _ in 0..slices {
                fast.work(Duration::ZERO).block().unwrap();
            }
            assert!(fast.stop_soon() < fast.generation() + 50);
            while !fast.is_settled() {
                fast.work(Duration::ZERO).block().unwrap();
            }
            assert!(fast.has_exact_ages());
            reference.advance(fast.generation() - reference.generation()).unwrap();
            assert_same(&worlds, &format!("after {slices} slices"));
        }
    }
}

#[test]
fn sleeping_and_pass_length_change_nothing() {
    let tunings = [
        Tuning::default(),
        Tuning { sleep: false, ..Tuning::default() },
        Tuning { longest_pass: 1, ..Tuning::default() },
    ];
    let mut worlds = Vec::new();
    for runtime in &runtimes()[..2] {
        for tuning in tunings {
            let mut universe =
                world(&runtime.clone().with_tuning(tuning), "B3/S23", Cells::default());
            universe.apply(&soup(Rect::centred(200, 200), 8)).block().unwrap();
            for jump in [2500, 16, 16, 16, 1, 1, 48] {
                universe.advance(jump).unwrap();
            }
            worlds.push(universe);
        }
    }
    assert_same(&worlds, "some tuning");
}

#[test]
fn outgrowing_the_budget_stops_with_every_cell_and_age_intact() {
    for runtime in runtimes() {
        let runtime = Runtime { budget: 500_000, ..runtime };
        let mut worlds = [&runtime, &runtimes()[2]]
            .map(|runtime| world(runtime, "B2/S", Cells::picture("OO O. .. O. O.")));
        assert!(matches!(worlds[0].advance(10_000), Err(Error::MemoryBudget { .. })));
        let reached = worlds[0].generation();
        assert!(reached > 0 && worlds[0].bytes() <= runtime.budget);
        worlds[1].advance(reached).unwrap();
        assert_same(&worlds, "at the budget");
    }
}

#[test]
fn a_refused_change_leaves_the_world_alone() {
    for runtime in runtimes() {
        let mut universe = world(&runtime, "B3/S23:P10,10", Cells::picture(GLIDER));
        let outside = Change::stamp(Cells::picture("OOOOOO"));
        assert!(
            universe
                .apply(&outside)
                .block()
                .unwrap_err()
                .to_string()
                .contains("do not fit in the 10 x 10 grid")
        );
        assert!(universe.apply(&Change::stamp(Cells::picture("2"))).block().is_err());
        universe.apply(&Change::Rule(RuleSpec::default())).block().unwrap();
        assert!(matches!(
            universe.apply(&soup(Rect::PLANE, 0)).block(),
            Err(Error::MemoryBudget { .. })
        ));
        assert_eq!(universe.pattern().unwrap().cells, Cells::picture(GLIDER));
    }
}

#[test]
fn a_narrower_rule_drops_exactly_the_cells_it_warned_of() {
    for runtime in runtimes() {
        let mut universe = world(&runtime, "345/2/4", Cells::picture("O23O"));
        let spec: RuleSpec = "/2/3:T6,6".parse().unwrap();
        assert_eq!(universe.dropped_cells(&spec).block().unwrap(), 2);
        universe.apply(&Change::Rule(spec)).block().unwrap();
        assert_eq!(universe.pattern().unwrap().cells, Cells::picture("O2"));
    }
}

#[test]
fn the_coordinate_limit_is_an_error_and_not_a_wall() {
    for runtime in runtimes() {
        let far = emberlife_life::COORDINATE_LIMIT - 400;
        let mut universe = world(&runtime, "B3/S23", Cells::picture(GLIDER).moved(far, 0));
        assert!(universe.advance(4000).unwrap_err().to_string().contains("coordinate limit"));
        assert_eq!(universe.population(), 5);
    }
}

#[test]
fn the_tile_engines_sample_alike_at_every_level() {
    for spec in ["B3/S23", "345/2/4"] {
        let mut worlds = runtimes().map(|runtime| world(&runtime, spec, Cells::default()));
        for universe in &mut worlds {
            universe.apply(&soup(Rect::centred(300, 200), 4)).block().unwrap();
            universe.advance(20).unwrap();
        }
        for level in 0..Raster::TILE_LEVEL {
            let raster = Raster::covering(Rect::centred(333, 190).offset(40, -30), level);
            let [gpu, cpu, reference] = worlds.each_ref().map(|world| {
                world.sample(raster).block().unwrap().samples.into_vec(raster).block().unwrap()
            });
            assert!(
                gpu == reference
                    && cpu == reference
                    && gpu.iter().any(|&sample| sample != Sample::default()),
                "{spec}, level {level}"
            );
        }
    }
}

#[test]
fn a_gun_goes_to_generation_10_to_the_12_and_keeps_its_ages() {
    let gun = parse(GUN).unwrap().cells;
    let on_gpu = Runtime::without_gpu(EngineChoice::Hash, Ages::On).with_gpu(Gpu::for_tests());
    let mut worlds = [&on_gpu, &Runtime::reference(Ages::On)]
        .map(|runtime| world(runtime, "B3/S23", gun.clone()));
    let far = 1_000_000_000_000 / 30 * 30;
    worlds[0].advance(far).unwrap();
    worlds[1].advance(900).unwrap();
    assert_eq!(worlds[0].population(), u128::from(36 + 5 * far / 30));
    for level in [0, 2] {
        let raster = Raster::covering(Rect::centred(200, 120), level);
        let [leapt, stepped] = worlds.each_ref().map(|world| {
            world.sample(raster).block().unwrap().samples.into_vec(raster).block().unwrap()
        });
        assert!(
            leapt == stepped && leapt.iter().any(|&sample| sample != Sample::default()),
            "level {level}"
        );
    }
}

#[test]
fn auto_carries_on_with_the_tree_when_tiles_run_out_and_returns_to_the_gpu_to_be_watched() {
    let auto =
        Runtime { choice: EngineChoice::Auto, ..Runtime::on_gpu(Gpu::for_tests(), Ages::On) };
    let gun = parse(GUN).unwrap().cells;
    let mut cramped = world(&Runtime { budget: 400_000, ..auto.clone() }, "B3/S23", gun.clone());
    assert_eq!(cramped.engine_kind(), EngineKind::Gpu);
    cramped.advance(30_000_000).unwrap();
    assert_eq!((cramped.engine_kind(), cramped.population()), (EngineKind::HashLife, 5_000_036));

    let mut watched = world(&auto, "B3/S23", gun);
    watched.hand_over(EngineKind::HashLife).block().unwrap();
    watched.advance(1).unwrap();
    assert_eq!(watched.engine_kind(), EngineKind::Gpu);
}

#[test]
fn a_search_through_the_compute_shader_finds_the_same() {
    for spec in ["B3/S23", "B3/S23:T16", "23/3/3"] {
        let world = Pattern { spec: spec.parse().unwrap(), ..Pattern::default() };
        let soups = Soups::random(&world, [16, 16], 0.5).unwrap().with_seeds(70, 6).with_max(1500);
        let haul = |runtime: Runtime| {
            search(&runtime, &soups, &Progress::idle(), None, |_| Ok(())).unwrap().haul
        };
        let on_gpu = haul(Runtime::on_gpu(Gpu::for_tests(), Ages::Off));
        assert_eq!(on_gpu, haul(Runtime::without_gpu(EngineChoice::Cpu, Ages::Off)), "{spec}");
    }
}
