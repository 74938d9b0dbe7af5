//! Any route through a history gives what the reference engine gives by running straight there.

use std::time::Duration;

use emberlife_base::executor::Blocking;
use emberlife_engine::compare;
use emberlife_engine::{Ages, Change, EngineChoice, EngineKind, Runtime, Universe};
use emberlife_life::{Cells, Notes, Point, Rect, RuleSpec, Soup};

use super::*;
use crate::device::Gpu;
use crate::gpu::OnGpu;

/// A history as a plain list of the changes made and their generations.
#[derive(Clone, Default)]
struct Story {
    changes: Vec<(u64, Change)>,
    generation: u64,
}

impl Story {
    fn tell(&self) -> Universe {
        let mut world = Universe::empty(&Runtime::reference(Ages::On), &spec("B3/S23"), 0).unwrap();
        for (generation, change) in self.changes.iter().filter(|change| change.0 <= self.generation)
        {
            world.advance(generation - world.generation()).unwrap();
            world.apply(change).block().unwrap();
        }
        world.advance(self.generation - world.generation()).unwrap();
        world
    }

    fn cut(&mut self) {
        self.changes.retain(|change| change.0 <= self.generation);
    }
}

fn spec(rule: &str) -> RuleSpec {
    format!("{rule}:T40,30").parse().unwrap()
}

fn runtime() -> Runtime {
    Runtime::on_gpu(Gpu::for_tests(), Ages::On)
}

fn soup_timeline(budget: u64) -> (Timeline, Story) {
    let soup = Change::Soup { rect: Rect::centred(40, 30), soup: Soup::new(0.35, 1).unwrap() };
    let start = Start { spec: spec("B3/S23"), generation: 0, changes: vec![soup.clone()] };
    (
        Timeline::new(&runtime(), start, budget).block().unwrap(),
        Story { changes: vec![(0, soup)], generation: 0 },
    )
}

fn run_to(timeline: &mut Timeline, generation: u64) {
    timeline.seek(generation).block().unwrap();
    timeline.finish().block().unwrap();
}

#[track_caller]
fn assert_tells(timeline: &mut Timeline, story: &Story, context: &str) {
    timeline.finish().block().unwrap();
    assert_eq!(timeline.universe().generation(), story.generation, "{context}");
    assert_eq!(compare(timeline.universe(), &story.tell()).block().unwrap(), None, "{context}");
}

fn bytes_of(timeline: &Timeline, with_present: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    let record = timeline.record(&Notes::default(), None, !with_present);
    record.write(&mut bytes, with_present.then_some(timeline.universe()), "test").block().unwrap();
    bytes
}

fn reopen(bytes: &[u8]) -> emberlife_base::error::Result<Timeline> {
    Saved::read(bytes, &runtime(), Timeline::DEFAULT_BUDGET).block().map(|saved| saved.timeline)
}

#[test]
fn any_mix_of_runs_edits_undos_seeks_and_saves_matches_the_reference() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let budget = [Timeline::DEFAULT_BUDGET, 200_000, 0][seed as usize % 3];
        let (mut timeline, mut story) = soup_timeline(budget);
        let (mut undo, mut redo, mut marked): (Vec<Story>, Vec<Story>, Option<Story>) =
            Default::default();
        for round in 0..70 {
            let action = rng.usize(0..16);
            let mut point = || Point::new(rng.i64(-20..20), rng.i64(-15..15));
            let change = match action {
                0 => Some(Change::Draw { points: (0..30).map(|_| point()).collect(), state: 1 }),
                1 => Some(Change::Stamp {
                    clear: Some(Rect::spanning(point(), point())),
                    cells: Cells::picture(".OO OO. .O.").into(),
                }),
                2 => Some(Change::Rule(spec(["B3/S23", "B36/S23"][round % 2]))),
                14 => Some(Change::Rule(
                    ["B3/S23:T44,31", "B3/S23:K40*,30", "B3/S23:P40,33"][round % 3]
                        .parse()
                        .unwrap(),
                )),
                _ => None,
            };
            if let Some(change) = change {
                timeline.edit(change.clone()).block().unwrap();
                undo.push(story.clone());
                redo.clear();
                story.cut();
                story.changes.push((story.generation, change));
            }
            match action {
                3..=7 => {
                    let now = story.generation;
                    let forward = story.generation + rng.u64(1..70);
                    story.generation =
                        [forward, forward, forward, now.saturating_sub(1), rng.u64(0..=now)]
                            [action - 3];
                    timeline.seek(story.generation).block().unwrap();
                }
                8 => {
                    timeline.undo().block().unwrap();
                    redo.extend(undo.pop().map(|before| std::mem::replace(&mut story, before)));
                }
                9 => {
                    timeline.redo().block().unwrap();
                    undo.extend(redo.pop().map(|after| std::mem::replace(&mut story, after)));
                }
                10 => {
                    timeline.mark("here", None).block().unwrap();
                    marked = Some(story.clone());
                }
                11 => {
                    timeline.seek(story.generation / 2 + 300).block().unwrap();
                    timeline.work(Duration::ZERO).block().unwrap();
                    timeline.stop_soon();
                    story.generation = timeline.goal();
                }
                15 => {
                    timeline.reset().block().unwrap();
                    if story.changes.iter().any(|change| change.0 > 0) {
                        undo.push(story.clone());
                        redo.clear();
                    }
                    story.generation = 0;
                    story.cut();
                }
                12 if round % 2 == 0 => {
                    timeline = reopen(&bytes_of(&timeline, rng.bool())).unwrap();
                    redo.clear();
                }
                _ => timeline.keep_checkpoint(Ages::Off).block().unwrap(),
            }
            assert_tells(
                &mut timeline,
                &story,
                &format!("seed {seed}, round {round}, action {action}"),
            );
        }
        if let Some(marked) = marked {
            timeline.return_to("here").block().unwrap();
            assert_tells(&mut timeline, &marked, "the snapshot");
        }
    }
}

#[test]
fn any_mix_of_leaps_hand_overs_edits_seeks_and_collections_matches_the_reference() {
    for seed in 0..4 {
        let mut rng = fastrand::Rng::with_seed(seed);
        // So small a budget has the tree collected again and again. Tiles need a larger one.
        let (choice, budget) =
            [(EngineChoice::Hash, 40_000), (EngineChoice::Auto, 4 << 20)][seed as usize % 2];
        let runtime = Runtime { choice, budget, ..runtime() };
        let mut story =
            Story { changes: vec![(0, Change::Rule(RuleSpec::default()))], generation: 0 };
        let mut timeline =
            Timeline::new(&runtime, Start::default(), Timeline::DEFAULT_BUDGET).block().unwrap();
        let mut undo = Vec::new();
        for round in 0..40 {
            let action = if round == 0 { 0 } else { rng.usize(0..14) };
            let mut point = || Point::new(rng.i64(-40..40), rng.i64(-30..30));
            let change = match action {
                0 => Some(Change::Soup {
                    rect: Rect::spanning(point(), point()),
                    soup: Soup::new(0.4, round).unwrap(),
                }),
                1 => Some(Change::Draw {
                    points: (0..30).map(|_| point()).collect(),
                    state: round as u8 % 2,
                }),
                2 => {
                    let at = point();
                    let part = Cells::from(Cells::picture(".OO OO. .O.").to_tree().unwrap());
                    Some(Change::Stamp {
                        clear: Some(Rect::spanning(point(), point())),
                        cells: part.moved(at.x, at.y).into(),
                    })
                }
                3 => Some(Change::Rule(
                    ["B3/S23", "B36/S23", "23/3/4"][round as usize % 3].parse().unwrap(),
                )),
                _ => None,
            };
            if let Some(change) = change {
                timeline.edit(change.clone()).block().unwrap();
                undo.push(story.clone());
                story.cut();
                story.changes.push((story.generation, change));
            }
            match action {
                4..=8 => {
                    let now = story.generation;
                    story.generation = [
                        now + 1,
                        now + rng.u64(2..40),
                        now + rng.u64(40..200),
                        now.saturating_sub(1),
                        rng.u64(0..=now),
                    ][action - 4];
                    timeline.seek(story.generation).block().unwrap();
                }
                9 => {
                    timeline.undo().block().unwrap();
                    story = undo.pop().unwrap_or(story);
                }
                10 | 11 if choice == EngineChoice::Auto => {
                    let mut kinds = vec![EngineKind::Gpu, EngineKind::Cpu, EngineKind::HashLife];
                    kinds.retain(|&kind| kind != timeline.universe.engine_kind());
                    timeline.universe.hand_over(kinds[rng.usize(..2)]).block().unwrap()
                }
                12 => {
                    timeline = Saved::read(
                        &bytes_of(&timeline, rng.bool())[..],
                        &runtime,
                        Timeline::DEFAULT_BUDGET,
                    )
                    .block()
                    .unwrap()
                    .timeline
                }
                _ => timeline.keep_checkpoint(Ages::on_if(rng.bool())).block().unwrap(),
            }
            assert_tells(
                &mut timeline,
                &story,
                &format!("seed {seed}, round {round}, action {action}"),
            );
        }
    }
}

#[test]
fn reset_sets_later_edits_aside_and_undo_brings_them_back() {
    let (mut timeline, mut story) = soup_timeline(Timeline::DEFAULT_BUDGET);
    let mut untouched = story.clone();
    run_to(&mut timeline, 10);
    timeline.edit(Change::clear(Rect::centred(20, 20))).block().unwrap();
    run_to(&mut timeline, 50);
    story.changes.push((10, Change::clear(Rect::centred(20, 20))));
    story.generation = 50;
    untouched.generation = 40;

    timeline.reset().block().unwrap();
    timeline.finish().block().unwrap();
    timeline.seek(40).block().unwrap();
    assert_tells(&mut timeline, &untouched, "after the reset");
    let mut timeline = reopen(&bytes_of(&timeline, true)).unwrap();
    timeline.undo().block().unwrap();
    assert_tells(&mut timeline, &story, "after undoing it");
}

#[test]
fn a_version_1_save_can_be_undone() {
    let mut timeline = reopen(include_bytes!("../../tests/saves/version-1.ember")).unwrap();
    let mut steps = 0;
    while timeline.can_undo() {
        timeline.undo().block().and_then(|()| timeline.finish().block()).unwrap();
        steps += 1;
    }
    assert_eq!((steps, timeline.goal(), timeline.universe().population()), (3, 100, 121));
}

#[test]
fn undoing_a_small_edit_replays_nothing() {
    let (mut timeline, mut story) = soup_timeline(0);
    run_to(&mut timeline, 500);
    story.generation = 500;
    timeline.edit(Change::clear(Rect::centred(20, 20))).block().unwrap();
    timeline
        .extend_edit(Change::Draw { points: vec![Point::new(1, 1)], state: 1 })
        .block()
        .unwrap();
    timeline.undo().block().unwrap();
    assert!(timeline.is_settled());
    assert_tells(&mut timeline, &story, "after the undo");
}

#[test]
fn checkpoints_stay_within_their_budget_and_thin_towards_the_past() {
    let (mut timeline, _) = soup_timeline(100_000);
    for generation in (0..200).map(|step| step * 32) {
        run_to(&mut timeline, generation);
        timeline.keep_checkpoint(Ages::Off).block().unwrap();
        assert!(timeline.checkpoint_bytes() <= 100_000);
    }
    let replay = |generation: u64| {
        let goal = timeline.log.moment_at(timeline.last_edit(), generation);
        generation
            - timeline
                .checkpoints
                .best_for(&timeline.log, goal)
                .map_or(0, |copy| copy.moment.generation)
    };
    let replays = [6367, 6000, 3000].map(replay);
    assert!(replays[0] <= 100 && replays[1] <= 400 && replays[2] < 3000, "{replays:?}");
    assert!(soup_timeline(1000).0.is_too_large_to_keep());
}

#[test]
fn a_destroyed_device_loses_nothing() {
    let gpu = Gpu::headless(None).unwrap();
    let (mut timeline, mut story) = soup_timeline(Timeline::DEFAULT_BUDGET);
    timeline.rebuild(&Runtime::on_gpu(gpu.clone(), Ages::On)).block().unwrap();
    timeline.finish().block().unwrap();
    run_to(&mut timeline, 70);
    timeline.edit(Change::clear(Rect::centred(9, 9))).block().unwrap();
    run_to(&mut timeline, 75);
    story.changes.push((70, Change::clear(Rect::centred(9, 9))));
    story.generation = 75;

    gpu.device.destroy();
    timeline.seek(500).block().unwrap();
    assert!(matches!(timeline.finish().block(), Err(crate::Error::DeviceLost(_))));
    assert_tells(
        &mut reopen(&bytes_of(&timeline, false)).unwrap(),
        &story,
        "from the recovery file",
    );
    timeline.rebuild(&runtime()).block().unwrap();
    assert_tells(&mut timeline, &story, "on a new device");
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused_or_harmless() {
    let (mut timeline, mut story) = soup_timeline(Timeline::DEFAULT_BUDGET);
    run_to(&mut timeline, 9);
    story.generation = 9;
    let bytes = bytes_of(&timeline, true);
    let open = |bytes: &[u8]| {
        Saved::read(bytes, &Runtime::reference(Ages::On), 0).block().map(|saved| saved.timeline)
    };
    for length in (0..bytes.len()).step_by(7).chain(bytes.len() - 9..bytes.len()) {
        assert!(matches!(open(&bytes[..length]), Err(crate::Error::Invalid(_))), "cut at {length}");
    }
    for place in (0..bytes.len()).step_by(5) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        match open(&damaged) {
            Ok(mut timeline) => assert_tells(&mut timeline, &story, &format!("byte {place}")),
            Err(error) => {
                assert!(matches!(error, crate::Error::Invalid(_)), "byte {place}: {error}")
            }
        }
    }
}

#[test]
fn whatever_was_reached_once_can_be_reached_again() {
    for budget in [300_000, 700_000, 1_500_000] {
        let seeds = Change::Soup { rect: Rect::centred(64, 64), soup: Soup::new(0.3, 1).unwrap() };
        let start = Start { spec: "B2/S".parse().unwrap(), generation: 0, changes: vec![seeds] };
        let mut timeline =
            Timeline::new(&Runtime { budget, ..runtime() }, start, Timeline::DEFAULT_BUDGET)
                .block()
                .unwrap();
        timeline.seek(100_000).block().unwrap();
        assert!(matches!(timeline.finish().block(), Err(crate::Error::MemoryBudget { .. })));
        let stop = timeline.goal();
        timeline.edit(Change::clear(Rect::centred(9, 9))).block().unwrap();
        timeline.keep_checkpoint(Ages::On).block().unwrap();
        let edited = timeline.universe().pattern().unwrap();
        for back in [1, 40, stop] {
            run_to(&mut timeline, stop - back);
            timeline.keep_checkpoint(Ages::On).block().unwrap();
            run_to(&mut timeline, stop - 1);
            run_to(&mut timeline, stop);
            assert!(timeline.universe().pattern().unwrap() == edited, "{budget}, {back}");
        }
    }
}

#[test]
fn an_edit_that_runs_out_of_memory_half_way_is_refused_and_the_world_is_whole() {
    let gpu = Gpu::headless(None).unwrap();
    let start =
        Start { changes: vec![Change::stamp(Cells::picture(".OO OO. .O."))], ..Start::default() };
    let mut timeline =
        Timeline::new(&Runtime::on_gpu(gpu.clone(), Ages::On), start, 0).block().unwrap();
    let before = timeline.universe().pattern().unwrap();
    let fill = Change::Soup { rect: Rect::centred(2200, 2200), soup: Soup::new(0.5, 1).unwrap() };
    let mut refusals = 0;
    for allocation in 1..16 {
        gpu.allocations_left.store(allocation, std::sync::atomic::Ordering::Relaxed);
        let outcome = timeline.edit(fill.clone()).block();
        gpu.allocations_left.store(0, std::sync::atomic::Ordering::Relaxed);
        match outcome {
            Ok(()) => timeline.undo().block().unwrap(),
            Err(error) => {
                assert!(
                    matches!(&error, crate::Error::Unavailable(cause) if cause.contains("out of memory")),
                    "{error}"
                );
                refusals += 1;
            }
        }
        timeline.finish().block().unwrap();
        assert_eq!(timeline.universe().pattern().unwrap(), before, "allocation {allocation}");
    }
    assert!(refusals >= 3, "{refusals}");
}
