//! The vocabulary of Life: coordinates, cells, rules, grids and soups. No GPU and no files.

mod algebra;
mod blending;
mod cells;
mod coords;
mod digest;
mod grid;
pub(crate) mod hexagons;
mod painting;
mod pattern;
pub(crate) mod rule;
pub(crate) mod script_frame;
mod shape;
mod soup;
mod states;
mod symmetry;
mod tile;
mod torus;
pub(crate) mod tree;
mod viewpoint;

pub(crate) use cells::Cells;
pub(crate) use coords::{COORDINATE_LIMIT, Point, Rect, TILE, TilePos, Turn};
pub use grid::Grid;
pub(crate) use grid::{Axis, Edges};
pub(crate) use pattern::Notes;
pub use pattern::Pattern;
pub use rule::Rule;
pub(crate) use rule::{
    Area, Condition, Diagram, Marks, Method, Neighbourhood, Ranged, RuleChoice, RuleSpec, Span,
    StateMap, Table, Transition, WALL, hensel_letter,
};
pub use shape::{Cell, Shape};
pub(crate) use soup::Soup;
pub(crate) use symmetry::Symmetry;
pub(crate) use tile::{PLANE_BYTES, Plane, Tile, span};
pub(crate) use tree::Blend;
pub use viewpoint::Viewpoint;

/// Bytes that a world may take, unless the user says otherwise. A web page has 4 GiB for all its
/// tabs and their copies.
pub(crate) const DEFAULT_BUDGET: u64 = if crate::IN_BROWSER { 512 << 20 } else { 4 << 30 };
