//! Rules: Life-like, isotropic, MAP and Generations; History and its kin; rule files; and long
//! ranges.

mod definition;
mod diagram;
pub mod file;
mod golly;
mod isotropic;
mod marks;
mod names;
mod notation;
mod ranged;
mod shapes;
mod spec;
mod states;
mod table;
mod text;

pub use definition::{Method, Rule, Transition};
pub use diagram::Diagram;
pub use isotropic::Condition;
pub use marks::{Marks, WALL};
pub use ranged::{Area, Ranged, Span};
pub use shapes::hensel_letter;
pub use spec::{RuleChoice, RuleSpec};
pub use states::StateMap;
pub use table::{Neighbourhood, Table};
