//! The CPU engine against the reference engine, at every width of vector and number of threads.

use std::time::Duration;

use emberlife_base::error::Error;
use emberlife_base::executor::Blocking;
use emberlife_life::{Cells, Point, Rect, RuleSpec};

use super::Vectors;
use crate::compare;
use crate::{Ages, Change, EngineChoice, Runtime, Universe};

/// Each width of vector with one thread, and with more threads than most machines have cores.
fn runtimes(ages: Ages) -> Vec<Runtime> {
    let base = Runtime::without_gpu(EngineChoice::Cpu, ages);
    let widths = Vectors::available().into_iter().zip([2, 3, 17].into_iter().cycle());
    let both = |(vectors, many)| {
        [1, many].map(|count| Runtime { vectors, ..base.clone() }.with_threads(count))
    };
    widths.flat_map(both).collect()
}

fn random_cells(rng: &mut fastrand::Rng, rect: Rect, states: u16) -> Cells {
    let mut state = || match rng.u8(..10) {
        0..4 => 1,
        4 => rng.u16(..states) as u8,
        _ => 0,
    };
    rect.points().map(|at| (at, state())).collect()
}

/// Makes the same random edits and jumps on the reference engine and on each CPU engine.
fn check_random_story(text: &str, seed: u64, jumps: &[u64]) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let spec: RuleSpec = text.parse().unwrap();
    let world = |runtime: &Runtime| Universe::empty(runtime, &spec, seed % 2).unwrap();
    let mut reference = world(&Runtime::reference(Ages::On));
    let mut worlds = Vec::from_iter(runtimes(Ages::On).iter().map(world));
    worlds.push(world(&runtimes(Ages::Off)[1]));
    let area = spec.grid.rect().intersection(Rect::centred(700, 500)).unwrap();
    for round in 0..4 {
        let middle = match round {
            0 => area.min,
            1 => area.max,
            _ => Point::new(rng.i64(area.min.x..=area.max.x), rng.i64(area.min.y..=area.max.y)),
        };
        let patch = Rect::spanning(middle, middle).grown(14 + spec.rule.range());
        let cells = random_cells(&mut rng, patch.intersection(area).unwrap(), spec.rule.states());
        let change = Change::stamp(cells);
        let jump = *rng.choice(jumps).unwrap();
        for world in worlds.iter_mut().chain([&mut reference]) {
            world.apply(&change).block().unwrap();
            world.advance(jump).unwrap();
        }
        for world in &worlds {
            let Runtime { vectors, threads, .. } = world.runtime();
            let context = format!("{text}, round {round}, {vectors}, {} threads", threads.count());
            assert_eq!(compare(world, &reference).block().unwrap(), None, "{context}");
            assert_eq!(world.population(), reference.population(), "{context}");
        }
    }
}

#[test]
fn every_family_of_near_rules_matches_the_reference_on_every_kind_of_grid() {
    let mut rng = fastrand::Rng::with_seed(11);
    let map = format!("MAPA{}", String::from_iter((1..86).map(|_| rng.alphanumeric())));
    let rules = [
        "B3/S23",
        "B36/S125",
        "B2-a/S12",
        "B2/S34H",
        "B13/S012V",
        "B03/S23",
        "B0123478/S01234678",
        &map,
        "345/2/4",
        "23/3/21",
        "LifeHistory",
        "LifeSuper",
        "B2-a/S12Investigator",
        "WireWorld",
        "JvN29",
        "W110",
    ];
    let grids = [
        "",
        ":P150,37",
        ":P0,33",
        ":T5,3",
        ":T256,256",
        ":T259,131",
        ":T0,37",
        ":T70+9,40",
        ":T30,290-4",
        ":K6*+1,3",
        ":K3,5*",
        ":K40*+1,30",
        ":K31,140*",
        ":C45,133",
        ":S135",
    ];
    for rule in rules {
        for grid in grids {
            let seed = rng.u64(..);
            check_random_story(&format!("{rule}{grid}"), seed, &[1, 2, 5, 16, 17, 35]);
        }
    }
}

#[test]
fn every_long_range_neighbourhood_matches_the_reference_on_every_grid_that_it_allows() {
    let mut rng = fastrand::Rng::with_seed(12);
    let mut rules = Vec::from_iter("MNC2BD+X*#HA3LG".chars().map(|letter| {
        let range = rng.u32(1..7);
        let states = rng.choice([0, 3, 6]).unwrap();
        // Every neighbourhood has at least three cells for each step of its range.
        let most = 3 * range;
        format!("R{range},C{states},S1,{}-{most},B{}-{},N{letter}", range + 2, range + 1, most - 1)
    }));
    rules.extend(
        [
            "R2,C0,S5-7,B0-3,N@891891",
            "R1,C3,S3-9,B4-8,NW1A3204512,021",
            "R18,C0,M1,S300..700,B350..520,NM",
        ]
        .map(String::from),
    );
    for rule in rules {
        for grid in ["", ":P150,41", ":T256,256", ":T131,40"] {
            check_random_story(&format!("{rule}{grid}"), rng.u64(..), &[1, 2, 3]);
        }
    }
}

#[test]
fn more_threads_than_cores_in_tiny_slices_and_a_tiny_budget_change_nothing() {
    let spec: RuleSpec = "B34/S34".parse().unwrap();
    let cells = random_cells(&mut fastrand::Rng::with_seed(13), Rect::centred(700, 600), 2);
    let ends = [1, 2, 5, 32].map(|threads| {
        let runtime = Runtime::without_gpu(EngineChoice::Cpu, Ages::On).with_budget(2_400_000);
        let mut world = Universe::empty(&runtime.with_threads(threads), &spec, 0).unwrap();
        world.apply(&Change::stamp(cells.clone())).block().unwrap();
        world.jump_to(1 << 20);
        let slice = Duration::from_micros(if threads == 1 { 100_000 } else { 20 });
        let stopped = std::iter::repeat_with(|| world.work(slice).block()).find_map(Result::err);
        assert!(matches!(stopped, Some(Error::MemoryBudget { .. })), "{stopped:?}");
        assert!(world.generation() > 100 && world.has_exact_ages());
        world
    });
    for world in &ends {
        let mut unhindered = Universe::empty(&runtimes(Ages::On)[0], &spec, 0).unwrap();
        unhindered.apply(&Change::stamp(cells.clone())).block().unwrap();
        unhindered.advance(world.generation()).unwrap();
        assert_eq!(compare(world, &unhindered).block().unwrap(), None);
    }
}

#[test]
fn an_empty_world_skips_any_number_of_generations_under_an_alternating_rule() {
    for text in ["R2,C0,S5-7,B0-3,N@891891", "B03/S23:K40*,30"] {
        let mut world = Universe::empty(&runtimes(Ages::On)[0], &text.parse().unwrap(), 0).unwrap();
        world.advance(1 << 50).unwrap();
        assert_eq!((world.generation(), world.population()), (1 << 50, 0));
    }
}
