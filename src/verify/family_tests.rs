//! Marks, rule files and long ranges on every engine, against the reference engine and Golly 5's
//! results.

use std::time::Duration;

use emberlife_base::executor::Blocking;
use emberlife_engine::*;
use emberlife_life::{Cells, Pattern, Point, Rect, RuleSpec, Soup};

use crate::device::Gpu;
use crate::files::patterns::parse;
use crate::gpu::OnGpu;
use crate::gpu::{Tuning, WorkgroupLayout};

fn on_gpu(ages: Ages) -> Runtime {
    Runtime::on_gpu(Gpu::for_tests(), ages)
}

fn on_cpu(ages: Ages) -> Runtime {
    Runtime::without_gpu(EngineChoice::Cpu, ages)
}

fn on_tree(ages: Ages) -> Runtime {
    Runtime { choice: EngineChoice::Hash, ..on_gpu(ages) }
}

/// The reference engine first, and then the others that can run `spec`.
fn worlds(spec: &RuleSpec, ages: Ages, cells: &Cells) -> Vec<Universe> {
    let as_on_a_card = Tuning { layout: Some(WorkgroupLayout::Portable), ..Tuning::default() };
    let mut runtimes = vec![Runtime::reference(ages), on_gpu(ages), on_cpu(ages)];
    match spec.rule.long_range() {
        Some(ranged) if ranged.area.kind == 'M' => {
            runtimes.push(on_gpu(ages).with_tuning(as_on_a_card))
        }
        None if spec.grid.is_plane() => runtimes.push(on_tree(ages)),
        _ => {}
    }
    let pattern = Pattern { cells: cells.clone(), spec: spec.clone(), ..Pattern::default() };
    runtimes.iter().map(|runtime| Universe::of(runtime, &pattern).block().unwrap()).collect()
}

#[track_caller]
fn assert_same(worlds: &[Universe], context: &str) {
    for world in &worlds[1..] {
        assert_eq!(
            compare(world, &worlds[0]).block().unwrap(),
            None,
            "{context} on {:?}",
            world.engine_kind()
        );
        assert_eq!(world.population(), worlds[0].population(), "{context}");
    }
}

#[test]
fn the_rules_that_golly_3_lacks_give_the_results_of_golly_5() {
    let cells = |body: &str| parse(&format!("x = 0, y = 0, rule = /2/256\n{body}")).unwrap().cells;
    for line in
        include_str!("../../tests/golly5/results.txt").lines().filter(|line| !line.starts_with('#'))
    {
        let [rule, generations, soup, result] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let spec: RuleSpec = rule.parse().unwrap();
        let corner = spec.grid.finite_rect().map_or(Point::new(-4, -4), |grid| grid.min);
        for mut world in worlds(&spec, Ages::Off, &cells(soup).moved(corner.x, corner.y)) {
            world.advance(generations.parse().unwrap()).unwrap();
            let ours = world.pattern().unwrap().cells;
            let min = ours.bounds().unwrap().min;
            assert_eq!(
                ours.moved(-min.x, -min.y),
                cells(result),
                "{rule} on {:?}",
                world.engine_kind()
            );
        }
    }
}

#[test]
fn random_jumps_and_edits_match_the_reference_in_every_family() {
    let specs = [
        "LifeSuper",
        "LifeHistory:K70*,140",
        "Hutton32:P150,40",
        "WireWorld:T131,50",
        "R5,C0,M1,S34..58,B34..45,NM",
        "R5,C0,M1,S34..58,B34..45,NM:T256,256",
        "R2,C5,S4-9,B6-8,NH:T300,4",
        "R3,C0,S12-30,B0-3,20-24:P141,133",
        "R33,C0,M1,S900..2300,B1000..1900,NM:T199,131",
        "R2,C0,S11-20,B13-16,NL",
    ];
    for (seed, text) in (0..).zip(specs) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let spec = text.parse::<RuleSpec>().unwrap();
        let mut worlds = worlds(&spec, Ages::On, &Cells::default());
        let area = spec.grid.rect().intersection(Rect::centred(300, 280)).unwrap();
        for (round, jump) in [1, 17, 2, 40, 3].into_iter().enumerate() {
            let corner = if round % 2 == 0 { area.min } else { area.max };
            let patch = Rect::spanning(corner, corner)
                .grown(20 + spec.rule.range())
                .intersection(area)
                .unwrap();
            let mut cell =
                |at| (at, if rng.bool() { rng.u16(1..spec.rule.states()) as u8 } else { 0 });
            let change = Change::stamp(patch.points().map(&mut cell).collect::<Cells>());
            for world in &mut worlds {
                if round < 2 || round == 4 {
                    world.apply(&change).block().unwrap();
                }
                world.advance(jump).unwrap();
            }
            assert_same(&worlds, &format!("{text}, round {round}"));
        }
        assert!(worlds[0].population() > 0, "{text}");
    }
}

#[test]
fn a_range_of_several_tiles_is_counted_a_piece_at_a_time() {
    let spec: RuleSpec = "R140,C3,S2-300,B3-5,N+".parse().unwrap();
    let mut worlds = worlds(&spec, Ages::On, &Cells::picture("OOO.O OO... O.2..").moved(-2, 126));
    worlds[0].advance(2).unwrap();
    for world in &mut worlds[1..] {
        world.jump_to(2);
        let mut slices = 0;
        while !world.is_settled() {
            world.work(Duration::ZERO).block().unwrap();
            slices += 1;
        }
        assert!(slices > 25 && world.bounds().block().unwrap().unwrap().width() > 2 * 140);
    }
    assert_same(&worlds, "range 140");
}

#[test]
fn a_still_world_under_a_long_range_takes_no_time() {
    let block: Cells = Rect::centred(6, 6).points().map(|cell| (cell, 1)).collect();
    for world in &mut worlds(&"Bosco".parse().unwrap(), Ages::On, &block)[1..] {
        world.advance(1 << 40).unwrap();
        assert_eq!(world.pattern().unwrap().cells, block);
    }
}

#[test]
fn a_world_goes_from_any_family_to_any_other() {
    let mut worlds = worlds(&RuleSpec::default(), Ages::On, &Cells::default());
    worlds.push(
        Universe::of(
            &Runtime { choice: EngineChoice::Auto, ..on_gpu(Ages::On) },
            &Pattern::default(),
        )
        .block()
        .unwrap(),
    );
    worlds[4].hand_over(EngineKind::HashLife).block().unwrap();
    let soup = Change::Soup { rect: Rect::centred(40, 40), soup: Soup::new(0.45, 3).unwrap() };
    for rule in [
        "LifeHistory",
        "Life",
        "LifeSuper",
        "LifeHistory",
        "345/2/7",
        "WireWorld",
        "R2,C0,S7-12,B8-10",
        "Life",
    ] {
        let change = Change::Rule(rule.parse().unwrap());
        if rule.starts_with('R') {
            assert!(
                worlds
                    .remove(3)
                    .apply(&change)
                    .block()
                    .unwrap_err()
                    .to_string()
                    .contains("long-range")
            );
        }
        for world in &mut worlds {
            world.apply(&change).block().unwrap();
            world.advance(3).unwrap();
        }
        assert_same(&worlds, rule);
        worlds.iter_mut().for_each(|world| drop(world.apply(&soup).block().unwrap()));
        worlds.iter_mut().for_each(|world| world.advance(4).unwrap());
    }
}
