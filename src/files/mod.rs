//! The user's own folders, and opening what they name as a world with a history.

pub mod folders;
pub mod open;
pub mod patterns;
pub mod recipe;
pub mod tuning;
