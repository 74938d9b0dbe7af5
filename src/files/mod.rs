//! The user's own folders, and opening what they name as a world with a history.

pub mod folders;
pub mod open;
mod pattern;
pub mod recipe;
pub mod tuning;
