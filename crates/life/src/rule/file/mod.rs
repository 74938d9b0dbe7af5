//! Golly's `.rule` files: a name, a table or a tree of transitions, and the states' names and
//! colours.

mod lines;
mod matching;
mod sections;
mod table;
#[cfg(test)]
mod tests;
mod tree;

pub use sections::{RuleFile, has_transitions, name_in};
