//! Everything that alters a world other than time passing.

use std::sync::Arc;

use crate::life::{Cells, Point, Rect, RuleSpec, Soup};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Gives single cells one state.
    Draw { points: Vec<Point>, state: u8 },
    /// Empties `clear`, then lays `cells` over what is there.
    Stamp { clear: Option<Rect>, cells: Arc<Cells> },
    /// Replaces the cells of `rect`.
    Soup { rect: Rect, soup: Soup },
    /// Changes the rule or grid, and drops the cells that the new ones have no place or state for.
    Rule(RuleSpec),
}

impl Change {
    pub fn stamp(cells: impl Into<Arc<Cells>>) -> Self {
        Self::Stamp { clear: None, cells: cells.into() }
    }

    pub fn clear(rect: Rect) -> Self {
        Self::Stamp { clear: Some(rect), cells: Arc::default() }
    }
}
