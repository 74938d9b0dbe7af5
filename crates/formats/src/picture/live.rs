//! Decides which of a picture's two kinds of cell is live, and words how it was read.
//!
//! A cell is *inked* if it is not in the colour of the background, which is usually the commonest.
//!
//! The *uncut* cells are those that show in full. A *faint* cell is not inked but has a tint, and
//! the *pitch* is the pixels from one cell to the next.

use emberlife_life::{Cells, Point};

use super::doubt::pixels;
use super::image::lightness;
use super::mask::places;
use super::sampling::Sample;

/// Among at least so many cells, a kind that has more than such a share is the background.
const MAJORITIES: [(usize, f64); 2] = [(25, 0.62), (64, 0.55)];
/// A colour this light is white paper.
const PAPER: f32 = 240.0;

fn is_majority(count: usize, of: usize) -> bool {
    MAJORITIES.iter().any(|&(least, share)| of >= least && count as f64 > share * of as f64)
}

impl Sample {
    /// Whether each whole cell along the four sides is inked.
    fn border(&self) -> impl Iterator<Item = bool> {
        let is_at_side = |place: &[usize; 2]| {
            place.iter().zip(&self.uncut).any(|(&at, span)| at == span.start || at + 1 == span.end)
        };
        places(self.uncut.clone()).filter(is_at_side).map(|place| self.inked.get(place))
    }

    fn has_margin(&self) -> bool {
        !self.border().any(|is_inked| is_inked)
    }

    /// Whether the picture itself shows that its inked cells are the live ones: they are round, or
    /// have a blank margin, or are clearly the fewer and are not a border all the way round.
    pub fn is_ink_clearly_live(&self) -> bool {
        let inked = self.inked.count();
        if self.are_round {
            return true;
        }
        if self.has_margin() {
            // Ink that fills most of its box may be the dead cells of a dark board on a page.
            let box_size =
                self.inked.bounds().map_or(0, |[columns, rows]| columns.len() * rows.len());
            return !is_majority(inked, box_size);
        }
        let all = self.uncut[0].len() * self.uncut[1].len();
        let blank = places(self.uncut.clone()).filter(|&place| !self.inked.get(place)).count();
        is_majority(blank, all) && !self.border().all(|is_inked| is_inked)
    }

    /// Whether the inked cells are taken for live. Where the picture does not show it, the darker
    /// colour is live if the other is white, and otherwise the lighter one is.
    fn is_ink_live(&self) -> bool {
        if self.is_ink_clearly_live() || self.has_margin() {
            return true;
        }
        let [background, ink] = self.colours.map(lightness);
        let is_on_paper = background.max(ink) >= PAPER;
        if is_on_paper { ink < background } else { ink > background }
    }

    fn cells_where(&self, is_inked: bool) -> Cells {
        let live = places(self.inked.area()).filter(|&place| self.inked.get(place) == is_inked);
        let [left, top] = self.skipped.map(|strips| strips as i64);
        live.map(|[x, y]| (Point::new(x as i64 - left, y as i64 - top), 1)).collect()
    }

    pub fn inked_cells(&self) -> Cells {
        self.cells_where(true)
    }

    /// The live cells, and what the user should hear of how they were told.
    pub fn into_cells(self) -> (Cells, Vec<String>) {
        let is_ink_live = self.is_ink_live();
        let [background, ink] = self.colours.map(lightness);
        // The live cells are the dark ones if the ink is darker and live, or lighter and dead.
        let shade = if (ink < background) == is_ink_live { "dark" } else { "light" };
        let size = pixels(self.pitch);
        let mut notices = vec![format!(
            "took each {size} x {size} pixels for one cell, and the {shade} ones for live"
        )];
        if self.has_several_colours {
            notices.push("took cells of several colours for one state".into());
        }
        if self.faint > 0 {
            notices.push(format!("took {} faint cells for the background", self.faint));
        }
        (self.cells_where(is_ink_live), notices)
    }
}
