//! What a user can ask of a search, and the defaults for what is not given.
//!
//! The whole seed of one of Catagolue's soups is a text, its *root*, followed by a number.

use emberlife_base::error::{Error, Result};
use emberlife_life::{Pattern, Soup, Symmetry};

use super::soups::Soups;
use crate::budgets::DEFAULT_MAX;

/// A search as the command, the window and Python describe it. With a symmetry or a root its soups
/// are Catagolue's. Otherwise they are random fills.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchRequest {
    /// How many soups to run.
    pub count: u64,
    /// One of Catagolue's symmetries. The default is `C1`.
    pub symmetry: Option<String>,
    /// The text that each of Catagolue's seeds starts with. The default is a new one.
    pub root: Option<String>,
    /// The first soup's number. The default is 0 after a root, and otherwise a new one.
    pub seed: Option<u64>,
    /// The width and height of a random fill. The default is [`Soups::usual_size`].
    pub size: Option<[u64; 2]>,
    /// The share of live cells in a random fill. The default is [`Self::DEFAULT_DENSITY`].
    pub density: Option<f64>,
    /// The generations that each soup is given. The default is [`DEFAULT_MAX`].
    pub max: Option<u64>,
}

impl SearchRequest {
    /// Half of the cells are alive.
    pub const DEFAULT_DENSITY: f64 = 0.5;

    #[doc(hidden)]
    pub fn is_catagolue(&self) -> bool {
        self.symmetry.is_some() || self.root.is_some()
    }

    /// The same request with its seed and any root chosen, so that it gives the same soups each
    /// time.
    pub fn seeded(mut self) -> Self {
        if self.is_catagolue() {
            self.root.get_or_insert_with(Soups::fresh_root);
            self.seed.get_or_insert(0);
        } else {
            self.seed.get_or_insert_with(Soup::fresh_seed);
        }
        self
    }

    /// The soups to search, under the rule and on the grid of `world`. Its cells are laid over
    /// each random fill.
    #[doc(hidden)]
    pub fn soups(&self, world: &Pattern) -> Result<Soups> {
        let Self { count, symmetry, root, seed, size, density, max } = self.clone().seeded();
        let world = &*world.bare();
        // Once it is seeded, a request has a root exactly if its soups are Catagolue's.
        let soups = if let Some(root) = root {
            if size.is_some() || density.is_some() {
                return Err(Error::invalid("Catagolue's soups have their own size and density"));
            }
            let symmetry = symmetry.unwrap_or_else(|| Symmetry::default().to_string());
            Soups::catagolue(world, &symmetry, &root)?
        } else {
            let size = size.unwrap_or(Soups::usual_size(world.grid()));
            Soups::random(world, size, density.unwrap_or(Self::DEFAULT_DENSITY))?
        };
        let soups = soups.with_seeds(seed.unwrap_or(0), count).with_max(max.unwrap_or(DEFAULT_MAX));
        soups.check()?;
        Ok(soups)
    }
}
