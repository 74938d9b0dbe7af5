//! Gates against their definitions, at every width of vector.

use emberlife_life::{Method, Rule};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};

use super::square::SquarePlane;
use super::states::{Gates, Plane, PlaneStepper};
use crate::Vectors;

type Cells = [[u8; 32]; 32];

/// Where a row's word is, in a [`SquarePlane`].
fn word_of_row(y: usize) -> usize {
    y % 4 * 8 + y / 4
}

fn stepped(rule: &Rule, vectors: Vectors, generation: u64, cells: &Cells) -> Cells {
    let mut planes = vec![SquarePlane::<1>::BLANK; rule.planes()];
    for (bit, plane) in planes.iter_mut().enumerate() {
        for (y, row) in cells.iter().enumerate() {
            let bits = (0..32).map(|x| u32::from(row[x] >> bit & 1) << x);
            plane.all_words_mut()[word_of_row(y)] = bits.sum();
        }
    }
    let gates = Gates::of(rule).unwrap();
    let mut next = vec![SquarePlane::<1>::BLANK; rule.planes()];
    let mut stepper = PlaneStepper::new(vectors.0, SquarePlane::BLANK);
    stepper.begin(&gates, &planes);
    stepper.step(&gates, generation, &planes, &mut next);
    let state = |x: usize, y: usize| {
        let bits = next.iter().map(|plane| (plane.all_words()[word_of_row(y)] >> x & 1) as u8);
        bits.rev().fold(0, |state, bit| 2 * state + bit)
    };
    std::array::from_fn(|y| std::array::from_fn(|x| state(x, y)))
}

/// Steps a square of the given states, and checks every cell but those at its edges.
fn check(rule: &Rule, states: &[u8], rng: &mut fastrand::Rng) {
    let cells: Cells =
        std::array::from_fn(|_| std::array::from_fn(|_| *rng.choice(states).unwrap()));
    let generation = rng.u64(..2);
    let stored = rule.table().map(|table| table.stored(generation));
    for vectors in Vectors::available() {
        let next = stepped(rule, vectors, generation, &cells);
        for (x, y) in (1..31).flat_map(|x| (1..31).map(move |y| (x, y))) {
            let nine: [u8; 9] = std::array::from_fn(|i| cells[y + i / 3 - 1][x + i % 3 - 1]);
            let expected = match (rule.method(), &stored) {
                (Method::Lookup(diagram), _) => diagram.next(nine),
                (_, stored) => {
                    let index = nine.iter().fold(0, |index, &state| 2 * index + usize::from(state));
                    stored.unwrap().get(index).into()
                }
            };
            assert_eq!(next[y][x], expected, "{rule} with {vectors}: {nine:?}");
        }
    }
}

#[test]
fn random_rules_of_two_states_give_what_their_tables_say() {
    let mut rng = fastrand::Rng::with_seed(37);
    let mut rules = Vec::from_iter(
        ["B3/S23", "B/S", "B/S012345678", "B3/S2-i34q", "B2/S34H", "B013/S012V", "B2-a/S12"]
            .map(String::from),
    );
    for _ in 0..200 {
        let mut digits = || String::from_iter(('0'..='8').filter(|_| rng.bool()));
        rules.push(format!("B{}/S{}", digits(), digits()));
    }
    for _ in 0..6 {
        rules.push(format!("MAP{}", String::from_iter((0..86).map(|_| rng.alphanumeric()))));
    }
    for rule in rules {
        for states in [&[0, 0, 0, 1][..], &[0, 1], &[0, 1], &[0, 1, 1, 1]] {
            check(&rule.parse().unwrap(), states, &mut rng);
        }
    }
}

#[test]
fn history_and_super_give_what_their_diagrams_say() {
    let mut rng = fastrand::Rng::with_seed(38);
    let rules = [
        "LifeHistory",
        "B2/S34HHistory",
        "LifeSuper",
        "B1234/S125Super",
        "B12/S1VSuper",
        "B0124/S238Super",
    ];
    for rule in rules {
        let rule: Rule = rule.parse().unwrap();
        for _ in 0..400 {
            // Few states at a time bring every small set of parents together.
            let mut states = vec![0; rng.usize(..4)];
            states.extend((0..rng.usize(1..7)).map(|_| rng.u8(..rule.states() as u8)));
            check(&rule, &states, &mut rng);
        }
    }
}

#[test]
fn a_gate_gives_its_own_table_at_every_width() {
    use super::word::Word;
    for vectors in Vectors::available() {
        dispatch!(vectors.0, simd => {
            let [a, b, c] = [0xf0, 0xcc, 0xaa].map(|column| u32x8::splat(simd, column));
            macro_rules! check_tables {
                ($($table:literal)*) => { $(assert_eq!(u32x8::gate::<$table>(a, b, c)[0] & 0xff, $table);)* };
            }
            check_tables!(0x01 0x14 0x16 0x3e 0x42 0x5b 0x7e 0x91 0x96 0xca 0xe8 0xf1 0xfe);
        });
    }
}
