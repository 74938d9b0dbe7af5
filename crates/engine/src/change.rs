//! Everything that alters a world other than time passing.
//!
//! A *stamp* empties its `clear` box, if it has one, and then lays down its cells. A *soup* fills a
//! box at random.

use std::sync::Arc;

use emberlife_base::error::Result;
use emberlife_life::{Cells, Point, Rect, RuleSpec, Soup};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Gives single cells one state.
    Draw { points: Vec<Point>, state: u8 },
    /// Empties `clear`, then lays `cells` over what is there.
    Stamp { clear: Option<Rect>, cells: Arc<Cells> },
    /// Replaces the cells of `rect`.
    Soup { rect: Rect, soup: Soup },
    /// Changes the rule or grid, and drops the cells that the new ones have no place or state for.
    /// Marks that are taken off leave their live cells.
    Rule(RuleSpec),
}

impl Change {
    pub fn stamp(cells: impl Into<Arc<Cells>>) -> Self {
        Self::Stamp { clear: None, cells: cells.into() }
    }

    pub fn clear(rect: Rect) -> Self {
        Self::Stamp { clear: Some(rect), cells: Arc::default() }
    }

    /// The part of the change that falls in `region`, if any does.
    pub(super) fn within(&self, region: Rect) -> Option<Change> {
        match self {
            Self::Draw { points, state } => {
                let points: Vec<_> =
                    points.iter().copied().filter(|&p| region.contains(p)).collect();
                if !points.is_empty() { Some(Self::Draw { points, state: *state }) } else { None }
            }
            Self::Stamp { clear, cells } => {
                let clear = clear.and_then(|rect| rect.intersection(region));
                let cells = cells.flattened(region);
                if clear.is_none() && cells.is_empty() {
                    return None;
                }
                Some(Self::Stamp { clear, cells: cells.into() })
            }
            Self::Soup { rect, soup } => {
                let rect = rect.intersection(region)?;
                Some(Self::Soup { rect, soup: *soup })
            }
            Self::Rule(_) => Some(self.clone()),
        }
    }

    /// About how many tiles a stamp or a soup puts cells into, in `region`. Drawn cells are too few
    /// to be counted.
    pub(super) fn tile_count_in(&self, region: Rect) -> u64 {
        match self {
            Self::Stamp { cells, .. } if cells.as_tree().is_some() => {
                cells.cropped(region).tile_count()
            }
            Self::Stamp { cells, .. } => cells
                .positions()
                .iter()
                .filter(|pos| pos.rect().intersection(region).is_some())
                .count() as u64,
            Self::Soup { rect, .. } => rect.intersection(region).map_or(0, Rect::tile_count),
            Self::Draw { .. } | Self::Rule(_) => 0,
        }
    }

    /// Refuses cells that have no place or state under `spec`.
    pub(super) fn check_fit(&self, spec: &RuleSpec) -> Result<()> {
        match self {
            Self::Draw { points, state } => spec.check_fit(
                points.iter().map(|&p| Rect::spanning(p, p)).reduce(Rect::union),
                *state,
            ),
            Self::Stamp { cells, .. } => spec.check_fit(cells.bounds(), cells.highest_state()),
            // A soup has no state above 1.
            Self::Soup { rect, .. } => spec.check_fit(Some(*rect), 1),
            Self::Rule(spec) => spec.check(),
        }
    }
}
