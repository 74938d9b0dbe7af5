//! The rate at which one core would run Life if it had nothing to do but the gates.

use std::hint::black_box;
use std::time::Duration;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use web_time::Instant;

use super::word::{Word, has_ternary_gates};
use crate::cpu::Vectors;

/// Enough vectors to keep every unit busy, and few enough to stay in the registers.
const CHAINS: usize = 12;
const ROUNDS: usize = 100_000;

/// The table of `a & b ^ c`, which is one instruction with ternary gates and otherwise two.
const AND_XOR: i32 = 0x6a;

/// Cell updates a second, at the best of the turns that fit in `time`. No cell is loaded or stored,
/// and none is computed twice.
pub fn cpu_ceiling(vectors: Vectors, time: Duration) -> f64 {
    let started = Instant::now();
    let mut best: f64 = 0.0;
    while started.elapsed() < time {
        let turn_started = Instant::now();
        let updates = dispatch!(vectors.0, simd => run_gates(simd));
        best = best.max(updates / turn_started.elapsed().as_secs_f64());
    }
    best
}

/// Runs a fixed number of gates on dummy vectors, and returns how many cell updates of Life that
/// many instructions would have made.
#[inline(always)]
fn run_gates<S: Simd>(simd: S) -> f64 {
    let [second, third] = black_box([S::u32s::splat(simd, 0x5555_5555); 2]);
    let mut chains = black_box([second; CHAINS]);
    for _ in 0..black_box(ROUNDS) {
        for chain in &mut chains {
            *chain = S::u32s::gate::<AND_XOR>(*chain, second, third);
        }
    }
    black_box(chains);
    // These are the instructions that the dummy gate takes, and that one vector of Life takes.
    let (for_this_gate, for_life) = if has_ternary_gates::<S>() { (1, 8) } else { (2, 17) };
    let cells_in_a_vector = 32 * S::u32s::LEN;
    (ROUNDS * CHAINS * for_this_gate * cells_in_a_vector) as f64 / for_life as f64
}
