//! Shaders without a GPU, and the device's ways of failing.

use std::sync::atomic::Ordering;
use std::time::Duration;

use emberlife_base::error::Error;
use emberlife_base::executor::Blocking;
use emberlife_base::executor::Task;
use emberlife_engine::tiling::{Links, Stretch};
use emberlife_engine::{AgedTile, Ages, Change, Runtime, Universe};
use emberlife_life::{Cells, Pattern, Rect, Rule, RuleSpec, Soup, TILE, Tile};
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::layouts::{News, Pass, Placed, Status};
use super::shader::{Shader, Step};
use super::*;
use crate::device::Gpu;
use crate::gpu::OnGpu;

fn parse(wgsl: String) -> naga::Module {
    naga::front::wgsl::parse_str(&wgsl)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)))
}

#[test]
fn every_shader_variant_translates_to_spirv_msl_and_hlsl() {
    let mut shaders = vec![Shader::Schedule, Shader::Report, Shader::Ceiling];
    for (rule, aged) in
        [("B3/S23", false), ("B3/S23", true), ("B03/S23", false), ("345/2/200", true)]
    {
        let rule: Rule = rule.parse().unwrap();
        shaders.extend([
            Shader::Seam { planes: rule.planes() },
            Shader::Sample { planes: rule.planes(), aged },
        ]);
        shaders.extend(
            [
                WorkgroupLayout::Tall,
                WorkgroupLayout::Wide,
                WorkgroupLayout::Portable,
                WorkgroupLayout::Flat,
                WorkgroupLayout::Thin,
            ]
            .map(|layout| layout.fitted(&rule, Ages::on_if(aged)))
            .map(|layout| Shader::Step(Step { rule: rule.clone(), layout, walls: aged, aged })),
        );
    }
    for (rule, aged) in [("LifeHistory", true), ("JvN29", false)] {
        shaders.push(Shader::Step(Step {
            rule: rule.parse().unwrap(),
            layout: WorkgroupLayout::Thin,
            walls: aged,
            aged,
        }));
    }
    let [square, checkered] =
        ["R40,C0,S9-20,B0,30", "R2,C4,S3,B4,NB"].map(|rule| rule.parse().ok());
    for (rule, square, layers, colours) in [(square.clone(), square, 1, 1), (checkered, None, 3, 2)]
    {
        shaders.extend(rule.map(Shader::Unfold));
        shaders.push(Shader::Count(ranged::CountShape {
            layers,
            colours,
            height: 32,
            words: 1,
            square: square.clone(),
        }));
        shaders.push(Shader::Settle {
            states: 2 * colours as u16,
            colours,
            aged: square.is_some(),
        });
    }
    for wgsl in shaders
        .iter()
        .map(Shader::wgsl)
        .chain([crate::render::DRAW_WGSL.into(), crate::device::SEAL_WGSL.into()])
    {
        assert!(!wgsl.contains("Row("), "Safari cannot construct through an alias");
        // Under Direct3D, only what the CPU has written may be read as a storage texture.
        for line in wgsl.lines().filter(|line| line.contains("uint, read>")) {
            assert!(["spans", "pieces", "diagram"].iter().any(|it| line.contains(it)), "{line}");
        }
        let module = parse(wgsl);
        let info =
            Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
        spv::write_vec(
            &module,
            &info,
            &spv::Options { lang_version: (1, 3), ..Default::default() },
            None,
        )
        .unwrap();
        let metal = msl::Options { lang_version: (2, 2), ..Default::default() };
        msl::write_string(&module, &info, &metal, &Default::default()).unwrap();
        let direct3d =
            hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
        hlsl::Writer::new(String::new(), &direct3d, &Default::default())
            .write(&module, &info, None)
            .unwrap();
    }
}

#[test]
fn shader_structs_are_laid_out_as_their_rust_twins() {
    macro_rules! check {
        ($shader:expr, $name:ident { $($field:ident),* }) => {{
            let module = parse($shader.wgsl());
            let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(stringify!($name))).unwrap();
            let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("not a struct") };
            let members: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
            assert_eq!(members, [$((stringify!($field), std::mem::offset_of!($name, $field))),*]);
            assert_eq!(*span as usize, size_of::<$name>());
        }};
    }
    check!(
        Shader::Schedule,
        Pass { generations, phase, side, wake_all, aged, slots, entry, first_job, columns }
    );
    check!(Shader::Schedule, Links { around, inside, scheduled });
    check!(Shader::Schedule, Status { changes, population, undrained, reported });
    check!(Shader::Report, News { slot, summary });
    check!(Shader::Seam { planes: 1 }, Stretch { slot, row_column_len, to });
    check!(Shader::Sample { planes: 1, aged: true }, Placed { at, slot });
}

fn r_pentomino(gpu: &Gpu) -> Universe {
    let pattern = Pattern { cells: Cells::picture(".OO OO. .O."), ..Pattern::default() };
    Universe::of(&Runtime::on_gpu(gpu.clone(), Ages::On), &pattern).block().unwrap()
}

#[test]
fn the_default_limits_are_enough() {
    let mut universe = r_pentomino(
        &Gpu::open(&Gpu::for_tests().adapter, wgpu::Limits::default(), &Default::default())
            .block()
            .unwrap(),
    );
    universe.advance(1103).unwrap();
    assert_eq!(universe.population(), 116);
}

#[test]
fn a_world_too_large_for_the_adapter_is_an_error_that_loses_nothing() {
    let runtime =
        Runtime { budget: u64::MAX, ..Runtime::on_gpu(Gpu::headless(None).unwrap(), Ages::On) };
    let mut universe =
        Universe::of(&runtime, &r_pentomino(&Gpu::for_tests()).pattern().unwrap()).block().unwrap();
    // A software adapter runs out of memory at the first size. Any adapter runs out of rows at the
    // second.
    let sides = [100_000, 200_000].into_iter().skip(usize::from(!Gpu::for_tests().is_software()));
    for side in sides {
        let fill =
            Change::Soup { rect: Rect::centred(side, side), soup: Soup::new(0.5, 0).unwrap() };
        assert!(matches!(universe.apply(&fill).block(), Err(Error::Unavailable(_))), "{side}");
    }
    universe.advance(1103).unwrap();
    assert_eq!(universe.population(), 116);
}

#[test]
fn a_destroyed_device_is_an_error_everywhere() {
    let gpu = Gpu::headless(None).unwrap();
    let mut universe = r_pentomino(&gpu);
    universe.advance(10).unwrap();
    gpu.device.destroy();
    assert!(matches!(universe.pattern(), Err(Error::DeviceLost(_))));
    for _ in 0..2 {
        assert!(matches!(universe.advance(10), Err(Error::DeviceLost(_))));
    }
}

#[test]
fn more_tiles_than_one_row_of_a_dispatch_holds_are_all_stepped() {
    const SIDE: i64 = 258 * TILE;
    let mut blinker = Tile::default();
    blinker.paint(5, 0b1110, 1);
    let spec: RuleSpec = format!("B3/S23:T{SIDE}").parse().unwrap();
    let positions = Vec::from_iter(spec.grid.rect().tiles());
    let runtime = Runtime::on_gpu(Gpu::for_tests(), Ages::Off);
    let tile = |_| Ok(AgedTile { cells: blinker.clone(), ..AgedTile::default() });
    let mut universe =
        Universe::of_tiles(&runtime, &spec, 0, &positions, Ages::Off, tile).block().unwrap();
    // Time enough for the whole pass in one dispatch, and then so little that it is cut up.
    for (generation, time, height) in
        [(1, Duration::from_secs(3600), 3), (2, Duration::from_millis(20), 1)]
    {
        universe.jump_to(generation);
        while !universe.is_settled() {
            universe.work(time).block().unwrap();
        }
        let mut right = 0;
        let count = |pos, tile: AgedTile| {
            right +=
                usize::from(tile.cells.bounds(pos).is_some_and(|bounds| bounds.height() == height));
            Ok(())
        };
        universe.tiles().unwrap().visit(&positions, Ages::Off, count).block().unwrap();
        assert_eq!((right, universe.population()), (258 * 258, 3 * 258 * 258));
    }
}

#[test]
fn a_polled_world_gives_what_a_blocking_one_does() {
    let mut universe = r_pentomino(&Gpu::headless(None).unwrap());
    let mut task = Task::new(async move {
        universe.jump_to(1103);
        while !universe.is_settled() {
            universe.work(Universe::FRAME_SLICE).await?;
        }
        universe.bounds().await
    });
    let mut answers = (0..600_000).map(|_| {
        std::thread::sleep(Duration::from_micros(100));
        task.poll()
    });
    assert_eq!(
        answers.find_map(|answer| answer).unwrap().unwrap().unwrap().corners(),
        [-240, -258, 260, 266]
    );
}

#[test]
fn whichever_submission_is_dropped_the_device_counts_as_lost() {
    let pattern = r_pentomino(&Gpu::for_tests()).pattern().unwrap();
    let attempt = |gpu: &Gpu| {
        let mut universe =
            Universe::of(&Runtime::on_gpu(gpu.clone(), Ages::Off), &pattern).block()?;
        universe.advance(40)?;
        universe.pattern()
    };
    for dropped in 1.. {
        let gpu = Gpu::headless(None).unwrap();
        attempt(&gpu).unwrap();
        gpu.submissions_left.store(dropped, Ordering::Relaxed);
        let outcome = attempt(&gpu);
        if gpu.submissions_left.load(Ordering::Relaxed) > 0 {
            return assert!(outcome.is_ok() && dropped > 4);
        }
        assert!(matches!(outcome, Err(Error::DeviceLost(_))), "submission {dropped}");
    }
}

#[test]
fn a_shape_that_will_not_compile_or_computes_wrongly_gives_way_to_the_next() {
    let swap = "let beside = rows_beside(lane, live[1], live[ROWS]);";
    for wrong in [
        "const_assert LANES == 160u; let beside = rows_beside(lane, live[1], live[ROWS]);",
        "let beside = rows_beside(lane, live[ROWS], live[1]);",
    ] {
        let mut gpu = Gpu::headless(None).unwrap();
        gpu.sabotage = Some((swap, wrong));
        let mut universe = r_pentomino(&gpu);
        universe.advance(1103).unwrap();
        assert_eq!(universe.population(), 116, "{wrong}");
        let runtime = universe
            .runtime()
            .clone()
            .with_tuning(Tuning { layout: Some(WorkgroupLayout::Flat), ..Tuning::default() });
        let mut unchecked =
            Universe::of(&runtime, &r_pentomino(&gpu).pattern().unwrap()).block().unwrap();
        assert!(unchecked.advance(1103).is_err() || unchecked.population() != 116, "{wrong}");
    }
}

#[test]
fn a_small_card_stops_a_growing_world_whole() {
    let mut gpu = Gpu::for_tests();
    gpu.memory = 600_000;
    let mut universe = r_pentomino(&gpu);
    assert!(
        matches!(universe.advance(100_000), Err(Error::Unavailable(cause)) if cause.contains("can spare"))
    );
    let mut reference = Universe::reference(&r_pentomino(&gpu).pattern().unwrap()).unwrap();
    reference.advance(universe.generation()).unwrap();
    assert!(
        universe.bytes() <= gpu.memory
            && universe.pattern().unwrap() == reference.pattern().unwrap()
    );
}

#[test]
fn period_3_oscillators_and_seam_tiles_fall_asleep() {
    let pulsar = crate::files::patterns::read_entry(
        emberlife_formats::library::Library::new(None).find("pulsar").unwrap(),
        &Default::default(),
    )
    .unwrap()
    .pattern;
    for spec in ["B3/S23", "B3/S23:T300,200", "B3/S23:T70+9,40"] {
        let pattern = Pattern { spec: spec.parse().unwrap(), ..pulsar.clone() };
        let mut universe =
            Universe::of(&Runtime::on_gpu(Gpu::for_tests(), Ages::On), &pattern).block().unwrap();
        universe.advance(3_000_000_000_000).unwrap();
        assert_eq!(universe.pattern().unwrap().cells, pulsar.cells, "{spec}");
    }
}

#[test]
fn the_autotuner_ends_even_if_no_slice_holds_a_whole_pass() {
    let gpu = Gpu::for_tests().twin().unwrap();
    let spec: RuleSpec = "B3/S23:T4096".parse().unwrap();
    let mut universe = Universe::empty(&Runtime::on_gpu(gpu.clone(), Ages::Off), &spec, 0).unwrap();
    universe
        .apply(&Change::Soup { rect: spec.grid.rect(), soup: Soup::new(0.5, 1).unwrap() })
        .block()
        .unwrap();
    Autotuner::with(&gpu, |autotuner| autotuner.note_slice(Duration::MAX));
    universe.jump_to(1024);
    for _ in 0..100 {
        universe.work(Duration::from_millis(1)).block().unwrap();
    }
    assert_eq!(Autotuner::with(&gpu, |autotuner| autotuner.next_to_time()), None);
}

#[test]
fn a_wrong_long_range_or_lookup_stage_is_caught_before_it_touches_a_world() {
    let faults = [
        ("R3,C0,S8-20,B9-14,NN", "item(verdicts, 4u * line + word)", "item(verdicts, 4u * line)"),
        ("WireWorld", "place_in_list(entry)).x", "place_in_list(entry ^ 1u)).x"),
    ];
    for (rule, right, wrong) in faults {
        let mut gpu = Gpu::headless(None).unwrap();
        gpu.sabotage = Some((right, wrong));
        let cells = Cells::picture(".OO OO. .O.");
        let pattern = Pattern { cells, spec: rule.parse().unwrap(), ..Pattern::default() };
        let mut universe =
            Universe::of(&Runtime::on_gpu(gpu.clone(), Ages::Off), &pattern).block().unwrap();
        let error = universe.advance(1).unwrap_err().to_string();
        assert!(error.contains("wrong cells") && gpu.is_condemned(), "{rule}: {error}");
    }
}

#[test]
fn a_card_that_mostly_waits_gets_a_wider_margin_and_fewer_round_trips() {
    const GENERATIONS: u64 = 8192;
    let pattern = r_pentomino(&Gpu::for_tests()).pattern().unwrap();
    let mut expected = Universe::of(
        &Runtime::without_gpu(emberlife_engine::EngineChoice::Auto, Ages::Off),
        &pattern,
    )
    .block()
    .unwrap();
    expected.advance(GENERATIONS).unwrap();
    let gpu = Gpu::headless(None).unwrap();
    gpu.lateness.store(150, Ordering::Relaxed);
    let mut universe =
        Universe::of(&Runtime::on_gpu(gpu.clone(), Ages::Off), &pattern).block().unwrap();
    universe.advance(GENERATIONS).unwrap();
    assert!(universe.pattern().unwrap() == expected.pattern().unwrap());
    // With one ring of tiles, a batch has 64 generations.
    let submissions = gpu.submissions_left.load(Ordering::Relaxed).unsigned_abs();
    assert!(submissions < GENERATIONS / 64 * 3 / 4, "{submissions}");
}
