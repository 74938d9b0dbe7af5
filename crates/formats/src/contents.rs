//! What a pattern file held, which decides whether a pattern may be written over it. `run` and the
//! viewers both ask this.

use emberlife_life::{Grid, Rule};

use super::format::Format;

#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// Something in the file that is not in the pattern, so that no format would bring it back.
    pub left_out: Option<&'static str>,
    /// The file's own rule and grid, whatever has replaced them.
    pub rule: Rule,
    pub grid: Grid,
    pub is_matrix: bool,
    pub has_notes: bool,
    pub has_generation: bool,
    /// Whether the text of its rule came with the pattern.
    pub carries_rule: bool,
}

impl Contents {
    /// The first thing that would be lost if the file were replaced by its pattern in `format`, in
    /// words such as "its rule". Returns `None` if nothing would be lost.
    pub fn lost_as(&self, format: Format) -> Option<&'static str> {
        let is_complete = format.holds_everything();
        // A matrix is read back as its own grid, so it keeps only a grid that came from a matrix.
        // Plaintext and Life 1.06 are read back on the plane.
        let holds_grid =
            if format.is_matrix() { self.is_matrix } else { is_complete || self.grid.is_plane() };
        let losses = [
            (self.carries_rule && format != Format::Rle, "its rule file"),
            (self.rule != Rule::default() && !is_complete, "its rule"),
            (self.has_notes && !format.holds_notes(), "its comments"),
            (!holds_grid, "its grid"),
            (self.has_generation && !is_complete, "its generation"),
        ];
        // `left_out` is something in the file that the pattern lacks, so every format loses it.
        self.left_out.or(losses.into_iter().find(|&(is_lost, _)| is_lost).map(|(_, what)| what))
    }
}
