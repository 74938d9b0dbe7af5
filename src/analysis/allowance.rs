//! How much one thorough look at a world may do.

use crate::progress::Progress;

/// The limits of a look. They grow with the run so far, so a longer run finds longer periods.
pub struct Allowance<'a> {
    /// The most generations that anything is followed for, and so the longest period that is found.
    pub generations: u64,
    /// Cells that grow past this number are not repeating.
    pub most_cells: u64,
    /// The stepper's effort that may go into one run of single generations.
    pub effort: u64,
    /// This is checked every so often, in case the user has cancelled.
    pub progress: &'a Progress,
}
