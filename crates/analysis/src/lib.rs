//! Questions about how a pattern behaves. Start with [`settling`], which explains the judgement that
//! they all share.
//!
//! | Question | Module |
//! |---|---|
//! | Is it a still life, an oscillator, a ship or a gun? | [`identify`] |
//! | Which objects does it leave? | [`census`] |
//! | Which objects do many soups leave? | [`search`] |
//! | Which rules make ships? | [`explore`] |
//! | What happens if this part comes a little later, or in another place? | [`sweep`] |
//!
//! Every limit is an amount of work, in [`budgets`], so an answer is the same on any machine.

pub mod apgcode;
pub mod body;
mod bounded;
pub mod budgets;
pub mod census;
mod courses;
pub mod explore;
mod growth;
mod growth_codes;
mod growth_proof;
mod guns;
pub mod identify;
mod judgement;
pub mod lanes;
#[cfg(test)]
mod long_tests;
pub mod loops;
mod machines;
mod measures;
mod objects;
pub mod orbit;
pub mod outcome;
mod period;
mod phases;
mod populations;
pub mod rewind;
pub mod search;
mod separation;
pub mod settling;
pub mod sweep;
#[cfg(test)]
mod tests;
mod torus;
mod whole;
mod worlds;
