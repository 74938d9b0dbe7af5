//! Larger than Life and HROT: rules that count cells up to 500 away.

mod area;
mod catagolue;
mod counts;
mod text;

pub use area::{Area, Span};
pub use catagolue::translate;
pub use counts::Ranged;
pub(super) use text::{is_notation, parse};
