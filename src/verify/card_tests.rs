//! `auto` with the real GPU engine, on a software adapter that poses as a card.

use std::sync::atomic::Ordering;
use std::time::Duration;

use emberlife_base::executor::Blocking;
use emberlife_engine::*;
use emberlife_life::{Point, Rect, RuleSpec, Soup};

use crate::device::Gpu;
use crate::gpu::OnGpu;

fn card() -> Gpu {
    let mut gpu = Gpu::headless(None).unwrap();
    gpu.poses_as_card = true;
    gpu
}

/// A soup that is planned to run for so long that it belongs on a card.
fn large_soup(runtime: &Runtime) -> Universe {
    let spec: RuleSpec = "B3/S23:T1536".parse().unwrap();
    let runtime = runtime.clone().planning(1 << 30);
    let mut universe = Universe::empty(&runtime, &spec, 0).unwrap();
    let soup = Change::Soup { rect: spec.grid.rect(), soup: Soup::new(0.4, 7).unwrap() };
    universe.apply(&soup).block().unwrap();
    universe
}

/// A runtime for `auto` whose card has had its self-test.
fn auto(gpu: &Gpu, ages: Ages) -> Runtime {
    let runtime = Runtime::without_gpu(EngineChoice::Auto, ages).with_gpu(gpu.clone());
    runtime.gpu.prepare(&RuleSpec::default(), ages, Duration::from_secs(600));
    runtime
}

#[test]
fn a_card_that_computes_wrong_cells_is_never_given_a_world() {
    let mut gpu = card();
    gpu.sabotage = Some(("let cells = own_texel(", "let cells = ~own_texel("));
    let mut world = large_soup(&auto(&gpu, Ages::Off));
    let mut expected = large_soup(&Runtime::without_gpu(EngineChoice::Cpu, Ages::Off));
    world.advance(200).unwrap();
    expected.advance(200).unwrap();
    assert!(gpu.is_condemned());
    assert_eq!(compare(&world, &expected).block().unwrap(), None);
}

#[test]
fn a_world_outlives_its_card_with_every_edit_and_age() {
    for (ages, is_lost_in_edit) in [(Ages::Off, false), (Ages::On, false), (Ages::On, true)] {
        let gpu = card();
        let runtime = auto(&gpu, ages);
        let on_cpu = Runtime::without_gpu(EngineChoice::Cpu, ages);
        let mut worlds = [large_soup(&runtime), large_soup(&on_cpu)];
        let row = Rect::sized(Point::new(-40, 3), 80, 1);
        let draw = Change::Draw { points: row.points().collect(), state: 1 };
        assert_eq!(worlds[0].engine_kind(), EngineKind::Gpu);
        for world in &mut worlds {
            world.advance(5).unwrap();
            world.apply(&draw).block().unwrap();
            world.advance(3).unwrap();
        }
        // A busy machine may have made the card look slow.
        if worlds[0].engine_kind() != EngineKind::Gpu {
            worlds[0].hand_over(EngineKind::Gpu).block().unwrap();
        }
        gpu.submissions_left.store(1, Ordering::Relaxed);
        for world in &mut worlds {
            if is_lost_in_edit {
                world.apply(&draw).block().unwrap();
            }
            world.advance(9).unwrap();
        }
        assert!(gpu.check().is_err());
        assert_eq!(compare(&worlds[0], &worlds[1]).block().unwrap(), None);
        assert_eq!(large_soup(&runtime).engine_kind(), EngineKind::Cpu);
    }
}
