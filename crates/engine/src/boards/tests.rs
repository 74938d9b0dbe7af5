//! Boards against the reference engine.

use std::num::NonZeroU64;

use emberlife_life::{Pattern, RuleSpec};

use super::{Boards, Wanted};
use crate::{Ages, EngineChoice, Runtime, Vectors};

const RULES: [&str; 13] = [
    "B3/S23",
    "B36/S125",
    "B2-a/S12",
    "B2/S34H",
    "B03/S23",
    "B0123478/S01234678",
    "345/2/4",
    "23/3/21",
    "LifeHistory",
    "LifeSuper",
    "WireWorld",
    "R2,C0,S3-6,B4-5",
    "W110",
];

fn runtime() -> Runtime {
    Runtime::without_gpu(EngineChoice::Auto, Ages::Off)
}

fn boards_of(rule: &str, grid: char, [width, height]: [usize; 2]) -> (Boards, u16) {
    let spec: RuleSpec = format!("{rule}:{grid}{width},{height}").parse().unwrap();
    let states = spec.rule.states();
    let bounds = spec.grid.rect().corners();
    (Boards::new(&Pattern { spec, ..Pattern::default() }, bounds).unwrap(), states)
}

fn random_states(rng: &mut fastrand::Rng, count: usize, states: u16) -> Vec<u8> {
    let state =
        |_| if rng.u8(..8) == 0 { rng.u16(..states) as u8 } else { u8::from(rng.u8(..3) == 0) };
    (0..count).map(state).collect()
}

fn ends(runtime: &Runtime, boards: &Boards, generations: &[u64], start: &[u8]) -> Vec<u8> {
    let mut end = vec![99; start.len()];
    runtime.evolve(boards, generations, Wanted::End { start, end: &mut end }).unwrap();
    end
}

#[test]
fn boards_of_odd_sizes_match_the_reference_in_every_frame_and_count() {
    let mut rng = fastrand::Rng::with_seed(39);
    let reference = Runtime::reference(Ages::Off);
    for rule in RULES {
        for width in [1, 5, 31, 32, 33, 64, 70] {
            // A long range needs a grid that is twice as large.
            let size =
                if rule.starts_with('R') { [width + 5, 9] } else { [width, rng.usize(2..20)] };
            let area = size[0] * size[1];
            let (boards, states) = boards_of(rule, rng.choice(['T', 'P']).unwrap(), size);
            let count = rng.usize(1..4);
            let start = random_states(&mut rng, count * area, states);
            let expected =
                Vec::from_iter((0..=5).map(|passed| ends(&reference, &boards, &[passed], &start)));
            let board_at = |board: usize, passed: usize| &expected[passed][board * area..][..area];
            for vectors in Vectors::available() {
                let runtime = Runtime { vectors, ..runtime() };
                let context = format!("{rule}, {size:?}, {vectors}");
                let mut states = start.clone();
                runtime.evolve(&boards, &[5], Wanted::InPlace(&mut states)).unwrap();
                assert_eq!(states, expected[5], "{context}");

                let mut frames = vec![99; 3 * start.len()];
                let every = NonZeroU64::new(2).unwrap();
                runtime
                    .evolve(
                        &boards,
                        &[5],
                        Wanted::Frames { start: &start, every, frames: &mut frames },
                    )
                    .unwrap();
                for (index, frame) in frames.chunks(area).enumerate() {
                    assert_eq!(frame, board_at(index / 3, index % 3 * 2), "{context}");
                }

                let mut counts = vec![0; 6 * count];
                runtime
                    .evolve(
                        &boards,
                        &[5],
                        Wanted::Populations { start: &start, counts: &mut counts },
                    )
                    .unwrap();
                for (index, &found) in counts.iter().enumerate() {
                    let live = board_at(index / 6, index % 6).iter().filter(|&&state| state != 0);
                    assert_eq!(found, live.count() as u64, "{context}");
                }
            }
        }
    }
}

#[test]
fn each_board_may_have_its_own_rule_and_generations() {
    let mut rng = fastrand::Rng::with_seed(40);
    let kinds = Vec::from_iter(RULES.iter().map(|rule| boards_of(rule, 'T', [11, 7]).0));
    let choices = Vec::from_iter(
        (0..2000).map(|board| if board < 900 { 0 } else { rng.usize(..kinds.len()) }),
    );
    let generations = Vec::from_iter((0..2000).map(|_| rng.u64(..6)));
    let start = random_states(&mut rng, 2000 * 77, 2);
    let mixed = Boards::mixed(&kinds, choices.clone()).unwrap();
    let end = ends(&runtime().with_threads(3), &mixed, &generations, &start);
    let reference = Runtime::reference(Ages::Off);
    for (board, (start, end)) in start.chunks(77).zip(end.chunks(77)).enumerate() {
        assert_eq!(
            end,
            ends(&reference, &kinds[choices[board]], &generations[board..=board], start),
            "{board}"
        );
    }
}

#[test]
fn a_large_board_is_the_same_in_strips_as_in_one_piece() {
    let mut rng = fastrand::Rng::with_seed(41);
    for (rule, grid, generations) in
        [("B3/S23", 'T', 1), ("B3/S23", 'P', 9), ("B03/S23", 'P', 3), ("345/2/4", 'T', 20)]
    {
        let (boards, states) = boards_of(rule, grid, [701, 499]);
        let mut whole = random_states(&mut rng, 2 * 701 * 499, states);
        let in_strips = ends(&runtime().with_threads(2), &boards, &[generations], &whole);
        runtime().evolve(&boards, &[generations], Wanted::InPlace(&mut whole)).unwrap();
        assert!(in_strips == whole, "{rule}");
    }
}

#[test]
fn a_wrong_state_in_the_last_board_is_refused_before_the_first_is_changed() {
    let (boards, _) = boards_of("B3/S23", 'T', [8, 8]);
    let mut states = vec![1; 64 * 5000];
    states[64 * 5000 - 1] = 2;
    let error = runtime().evolve(&boards, &[1], Wanted::InPlace(&mut states)).unwrap_err();
    assert_eq!((error.to_string().as_str(), states[0]), ("rule B3/S23 has no state 2", 1));
}
