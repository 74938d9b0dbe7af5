//! The vocabulary of Life: coordinates, cells, rules, grids and soups. No GPU and no files.
//!
//! A [`Pattern`] is [`Cells`] under a [`RuleSpec`], which is a [`Rule`] on a [`Grid`]. Cells are kept
//! as [`Tile`]s of 128 x 128, or as a [`tree`] in which equal squares are stored once. A [`Shape`]
//! is a plain list, for a few cells. x grows to the right and y downwards.
//!
//! Nothing here advances a pattern. A rule only says by which [`Method`] an engine should.

mod algebra;
mod blending;
mod cells;
mod coords;
mod digest;
mod grid;
pub mod hexagons;
pub mod orientation;
mod painting;
mod pattern;
pub mod rule;
pub mod script_frame;
pub mod sets;
mod shape;
mod soup;
mod states;
mod symmetry;
mod tile;
mod torus;
pub mod tree;
mod viewpoint;

pub use cells::Cells;
pub use coords::{COORDINATE_LIMIT, Point, Rect, TILE, TilePos, Turn};
pub use grid::Grid;
pub use grid::{Axis, Edges};
pub use pattern::Notes;
pub use pattern::Pattern;
pub use rule::Rule;
pub use rule::{
    Area, Condition, Diagram, Marks, Method, Neighbourhood, Ranged, RuleChoice, RuleSpec, Span,
    StateMap, Table, Transition, WALL, hensel_letter,
};
pub use shape::{Cell, Shape};
pub use soup::Soup;
pub use symmetry::Symmetry;
pub use tile::{PLANE_BYTES, Plane, Tile, pack, span};
pub use tree::Blend;
pub use viewpoint::Viewpoint;

/// Bytes that a world may take, unless the user says otherwise. A web page has 4 GiB for all its
/// tabs and their copies.
pub const DEFAULT_BUDGET: u64 = if emberlife_base::IN_BROWSER { 512 << 20 } else { 4 << 30 };
