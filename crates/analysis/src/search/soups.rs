//! The soups that a search goes through.
//!
//! A soup is a random fill or one of Catagolue's, whose whole seed is a text, the *root*, followed
//! by a number. The *overlay* is the rule, the grid and any cells that are laid over each soup.

use emberlife_base::error::{Error, Result};
use emberlife_formats::soup_address;
use emberlife_life::{Cell, Edges, Grid, Pattern, Rect, Shape, Soup, Symmetry};

use crate::budgets::DEFAULT_MAX;

/// How a seed becomes a soup.
#[derive(Clone, Debug, PartialEq)]
pub enum Mix {
    /// The random fill of `--random`.
    Fill { rect: Rect, density: f64 },
    /// Catagolue's soup for the root followed by the seed in decimal.
    Catagolue { symmetry: Symmetry, root: String },
}

impl Mix {
    pub fn density(&self) -> f64 {
        match self {
            Self::Fill { density, .. } => *density,
            Self::Catagolue { .. } => 0.5,
        }
    }

    /// Without a root, a fresh one is made up.
    pub fn catagolue(symmetry: Symmetry, root: Option<&str>) -> Result<Self> {
        let root = root.map_or_else(Soups::fresh_root, String::from);
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-.".contains(letter);
        if !root.chars().all(is_plain) {
            return Err(Error::invalid(format!(
                "the root {root:?} could not stand in a soup's address; use letters, digits, _, - \
                 and ."
            )));
        }
        Ok(Self::Catagolue { symmetry, root })
    }
}

/// A series of soups, for a search. At first it has the seeds 0
/// to 999, and each soup is given 100,000 generations.
#[derive(Clone, Debug, PartialEq)]
pub struct Soups {
    /// The rule, the grid, and cells that are laid over each soup with their box cleared.
    pub overlay: Pattern,
    pub mix: Mix,
    pub first_seed: u64,
    pub count: u64,
    /// The generations that each is given.
    pub max: u64,
}

impl Soups {
    pub const USUAL_SIZE: [u64; 2] = [16, 16];

    /// The width and height of random soups where none is given. They fill a bounded grid.
    pub fn usual_size(grid: Grid) -> [u64; 2] {
        if grid.is_plane() {
            return Self::USUAL_SIZE;
        }
        [grid.width(), grid.height()].map(|side| side.unwrap_or(Soup::ENDLESS_SIDE))
    }

    /// A root like those of apgsearch, which nobody has used before.
    pub fn fresh_root() -> String {
        let mut random = fastrand::Rng::with_seed(Soup::fresh_seed() << 32 ^ Soup::fresh_seed());
        format!("k_{}", String::from_iter((0..12).map(|_| random.alphanumeric())))
    }

    fn of(overlay: Pattern, mix: Mix) -> Result<Self> {
        let soups = Self { overlay, mix, first_seed: 0, count: 1000, max: DEFAULT_MAX };
        soups.check().map(|()| soups)
    }

    /// Catagolue's soups in a symmetry such as `C1`, under the rule of `like`. Each one's whole
    /// seed is `root` followed by its number.
    pub fn catagolue(like: &Pattern, symmetry: &str, root: &str) -> Result<Self> {
        Self::of(like.cleared(), Mix::catagolue(symmetry.parse()?, Some(root))?)
    }

    /// Random fills of a width and a height, as [`Pattern::fill`] makes them round the origin. They
    /// have the rule and grid of `overlay`, whose cells are laid over each.
    pub fn random(overlay: &Pattern, size: [u64; 2], density: f64) -> Result<Self> {
        let rect = Grid::new(size[0].max(1), size[1].max(1), Edges::Dead)?.rect();
        overlay.spec.check_fit(Some(rect), 1)?;
        Self::of(overlay.clone(), Mix::Fill { rect, density })
    }

    /// The same kind of soups, with `count` seeds from `first`.
    pub fn with_seeds(self, first: u64, count: u64) -> Self {
        Self { first_seed: first, count, ..self }
    }

    /// Counts a soup as unsettled after `max` generations.
    pub fn with_max(self, max: u64) -> Self {
        Self { max, ..self }
    }

    /// The soup that has a seed.
    pub fn soup(&self, seed: u64) -> Result<Pattern> {
        Ok(Pattern { cells: self.cells(seed)?.to_cells(), ..self.overlay.cleared() })
    }

    /// Refuses a series that cannot be run as it says.
    pub fn check(&self) -> Result<()> {
        if self.first_seed.checked_add(self.count).is_none() {
            return Err(Error::invalid("seeds are counted up to 2^64 - 1"));
        }
        match &self.mix {
            // Making a soup, with any seed, checks the density.
            Mix::Fill { density, .. } => Soup::new(*density, 0).map(drop),
            Mix::Catagolue { .. } if !self.overlay.spec.grid.is_plane() => {
                Err(Error::invalid("Catagolue's soups lie on the unbounded plane"))
            }
            Mix::Catagolue { symmetry, .. } => symmetry.check(&self.overlay.spec.rule),
        }
    }

    /// The cells of the soup that has a seed. A random fill has the overlay in place of the cells
    /// in the overlay's box.
    pub fn cells(&self, seed: u64) -> Result<Shape> {
        let (rect, soup) = match &self.mix {
            Mix::Catagolue { symmetry, root } => return Ok(symmetry.soup(&format!("{root}{seed}"))),
            Mix::Fill { rect, density } => (*rect, Soup::new(*density, seed)?),
        };
        let overlay_box = self.overlay.cells.bounds();
        let is_under_overlay = |at| overlay_box.is_some_and(|bounds| bounds.contains(at));
        let mut cells = Vec::from_iter(self.overlay.cells.iter());
        for pos in rect.tiles() {
            let tile = soup.tile(pos, rect);
            cells.extend(tile.iter(pos).filter(|&(at, _)| !is_under_overlay(at)));
        }
        Ok(cells.into_iter().map(|(at, state)| Cell::new(at, state)).collect())
    }

    /// The address that opens one of Catagolue's soups.
    pub fn address(&self, seed: u64) -> Option<String> {
        let Mix::Catagolue { symmetry, root } = &self.mix else { return None };
        Some(soup_address(*symmetry, &format!("{root}{seed}"), &self.overlay.spec))
    }

    /// The most cells that a soup has.
    pub fn area(&self) -> u64 {
        match &self.mix {
            Mix::Fill { rect, .. } => (rect.width() as u64).saturating_mul(rect.height() as u64),
            Mix::Catagolue { symmetry, .. } => symmetry.area(),
        }
    }
}
