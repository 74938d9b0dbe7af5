//! The plain CPU engine that the GPU is checked against.
//!
//! It works out every cell from the rule as written, one generation at a time, and keeps a literal
//! age and ghost for each. It shares no circuit, tile map or wrapping code with the GPU engine.

mod judge;
mod world;

pub use world::Reference;
