//! What people are told: the error type, and numbers and text as they should be seen.

pub mod count;
pub mod error;
pub mod watch;
pub mod wording;
