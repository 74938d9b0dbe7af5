//! Rules: Life-like, isotropic, MAP and Generations.

mod definition;
mod names;
mod notation;
mod shapes;
mod spec;
mod table;
mod text;

pub use definition::Rule;
pub use shapes::hensel_letter;
pub use spec::RuleSpec;
pub use table::{Neighbourhood, Table};
