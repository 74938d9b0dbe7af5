//! Questions about how a pattern behaves.

mod allowance;
pub mod apgcode;
pub mod body;
mod bounded;
pub mod census;
mod courses;
mod explosion;
mod growth;
mod growth_proof;
pub mod identify;
mod judgement;
#[cfg(test)]
mod long_tests;
pub mod loops;
mod machines;
mod objects;
mod orbit;
mod repeats;
pub mod search;
mod separation;
mod sets;
pub mod settling;
#[cfg(test)]
mod tests;
mod torus;
