//! The soups that a search runs.

use emberlife_analysis::search::SearchRequest;
use emberlife_base::error::Result;
use emberlife_life::Grid;

use super::Pattern;

/// A series of soups, for [`Runtime::search`](super::Runtime::search). At first it has the seeds 0
/// to 999, and each soup is given 100,000 generations.
#[derive(Clone, Debug, PartialEq)]
pub struct Soups(pub(crate) emberlife_analysis::search::Soups);

impl Soups {
    /// The soups that `request` describes, under the rule and on the grid of `world`. Its cells are
    /// laid over each random fill.
    pub fn requested(request: &SearchRequest, world: &Pattern) -> Result<Self> {
        request.soups(&world.0).map(Self)
    }

    /// The width and height of random soups where none is given. They fill a bounded grid.
    pub fn usual_size(grid: Grid) -> [u64; 2] {
        emberlife_analysis::search::Soups::usual_size(grid)
    }

    /// A root like those of apgsearch, which nobody has used before.
    pub fn fresh_root() -> String {
        emberlife_analysis::search::Soups::fresh_root()
    }

    /// Catagolue's soups in a symmetry such as `C1`, under the rule of `like`. Each one's whole
    /// seed is `root` followed by its number.
    pub fn catagolue(like: &Pattern, symmetry: &str, root: &str) -> Result<Self> {
        emberlife_analysis::search::Soups::catagolue(&like.0, symmetry, root).map(Self)
    }

    /// Random fills of a width and a height, as [`Pattern::fill`] makes them round the origin. They
    /// have the rule and grid of `overlay`, whose cells are laid over each.
    pub fn random(overlay: &Pattern, size: [u64; 2], density: f64) -> Result<Self> {
        emberlife_analysis::search::Soups::random(&overlay.0, size, density).map(Self)
    }

    /// The same kind of soups, with `count` seeds from `first`.
    pub fn with_seeds(self, first: u64, count: u64) -> Self {
        Self(self.0.with_seeds(first, count))
    }

    /// Counts a soup as unsettled after `max` generations.
    pub fn with_max(self, max: u64) -> Self {
        Self(self.0.with_max(max))
    }

    /// The soup that has a seed.
    pub fn soup(&self, seed: u64) -> Result<Pattern> {
        self.0.soup(seed).map(Pattern)
    }
}
