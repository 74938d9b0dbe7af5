//! Questions about how a pattern behaves.

mod allowance;
pub mod apgcode;
pub mod body;
mod bounded;
pub mod census;
mod courses;
mod explosion;
mod growth;
mod growth_codes;
mod growth_proof;
pub mod identify;
mod judgement;
#[cfg(test)]
mod long_tests;
pub mod loops;
mod machines;
mod measures;
mod objects;
pub mod orbit;
pub mod outcome;
mod repeats;
pub mod rewind;
pub mod search;
mod separation;
mod sets;
pub mod settling;
pub mod sweep;
#[cfg(test)]
mod tests;
mod torus;
