//! What a search found, and how that is printed.
//!
//! A *haul* is the results of a search, and a *find* is one kind of object in it. The whole seed of
//! one of Catagolue's soups is a text, its *root*, followed by a number.
//!
//! A haul is *cut down* if it lists only some kinds of object, which `only` then names. The
//! *overlay* is the rule, the grid and any cells that are laid over each soup.

use std::cmp::Reverse;
use std::fmt;

use emberlife_base::error::{Error, Result};
use emberlife_base::wording::{grouped, hex, printable};
use emberlife_life::Shape;
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

use super::soups::{Mix, Soups};
use super::stored::{VERSION, first_version};
use crate::apgcode::ObjectKind;

/// The soups that are kept in each list of records.
pub const RECORDS_KEPT: usize = 10;
/// The soups that are listed among those that did not settle.
pub const UNSETTLED_KEPT: usize = 100;
/// The roots that a headline names, and the unsettled seeds that the text does.
const MOST_NAMED: usize = 3;
/// The longest-lived soups that the text names.
const LONGEST_NAMED: usize = 3;
/// The least width of the text's column of seeds.
const SEED_COLUMN: usize = 11;

/// A soup that grew for ever or reached the limit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unsettled {
    /// Its seed. For Catagolue's soups, this is the number after the root.
    pub seed: u64,
    /// The address that opens it, if it is one of Catagolue's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub soup: Option<String>,
}

/// A soup that stands out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// Its seed. For Catagolue's soups, this is the number after the root.
    pub seed: u64,
    /// The address that opens it, if it is one of Catagolue's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub soup: Option<String>,
    /// The generations that it took to settle.
    pub lifespan: u64,
    /// Its cells when it had.
    pub population: u64,
}

/// The ways in which a soup can stand out. Each gives a soup's score, or `None` if it takes no
/// part.
pub const CONTESTS: [fn(&Record) -> Option<u64>; 3] = [
    |soup| Some(soup.lifespan),
    |soup| (soup.population == 0).then_some(soup.lifespan),
    |soup| (soup.population > 0).then_some(soup.population),
];

/// One kind of object in a [`Haul`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Find {
    /// Catagolue's name for it.
    pub apgcode: String,
    /// Its common name, if it has one.
    pub name: Option<String>,
    /// How many there were.
    pub count: u64,
    /// The first soup that made it.
    pub seed: u64,
    /// The address that opens that soup, if it is one of Catagolue's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub soup: Option<String>,
    #[serde(skip)]
    #[doc(hidden)]
    pub picture: Shape,
}

/// The picture may be of any phase, so it is not compared.
impl PartialEq for Find {
    fn eq(&self, other: &Self) -> bool {
        (&self.apgcode, self.count, self.seed, &self.soup)
            == (&other.apgcode, other.count, other.seed, &other.soup)
    }
}

/// Seeds in a row that have been searched.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Seeds {
    /// The text before each number, if the soups are Catagolue's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// The first seed.
    pub first: u64,
    /// How many there are.
    pub count: u64,
}

impl Seeds {
    #[doc(hidden)]
    pub fn end(&self) -> u64 {
        self.first.saturating_add(self.count)
    }
}

/// What a search found. As JSON it has the same names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Haul {
    /// The version of its format. An older haul is brought up to date by [`Self::from_json`].
    #[serde(default = "first_version")]
    pub version: u64,
    /// The rule, with its grid.
    pub rule: String,
    /// The share of a soup's cells that are live.
    pub density: f64,
    /// Catagolue's symmetry, if the soups are Catagolue's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symmetry: Option<String>,
    /// The width and height of the other soups.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<[i64; 2]>,
    /// A hash of the cells that were laid over each soup, if there were any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overlay: Option<String>,
    /// The generations that each soup was given.
    #[serde(default)]
    pub max: u64,
    /// Which soups were run. A haul that was saved without this cannot be added to.
    #[serde(default)]
    pub seeds: Vec<Seeds>,
    /// How many they are.
    pub soups: u64,
    /// How many of them grew for ever or reached the limit.
    pub unsettled: u64,
    /// The first hundred of those.
    #[serde(default)]
    pub unsettled_seeds: Vec<Unsettled>,
    /// The soups that took longest to settle.
    pub longest: Vec<Record>,
    /// The soups that died out latest.
    #[serde(default)]
    pub diehards: Vec<Record>,
    /// The soups that ended with the most cells.
    #[serde(default)]
    pub largest: Vec<Record>,
    /// The kinds of object that it has been cut down to, if it has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// The commonest comes first.
    pub objects: Vec<Find>,
}

impl Haul {
    /// The haul of a series before any of its soups is run.
    #[doc(hidden)]
    pub fn empty(soups: &Soups) -> Self {
        let (symmetry, size, root) = match &soups.mix {
            Mix::Fill { rect, .. } => (None, Some([rect.width(), rect.height()]), None),
            Mix::Catagolue { symmetry, root } => {
                (Some(symmetry.to_string()), None, Some(root.clone()))
            }
        };
        let mut overlay_hash = Md5::new();
        for cell in Shape::of(&soups.overlay.cells).iter() {
            overlay_hash.update(format!("{},{},{};", cell.x, cell.y, cell.state));
        }
        let has_overlay = !soups.overlay.cells.is_empty();
        Self {
            version: VERSION,
            rule: soups.overlay.spec.to_string(),
            density: soups.mix.density(),
            symmetry,
            size,
            overlay: has_overlay.then(|| hex(&overlay_hash.finalize())),
            max: soups.max,
            seeds: vec![Seeds { root, first: soups.first_seed, count: 0 }],
            soups: 0,
            unsettled: 0,
            unsettled_seeds: Vec::new(),
            longest: Vec::new(),
            diehards: Vec::new(),
            largest: Vec::new(),
            only: Vec::new(),
            objects: Vec::new(),
        }
    }

    pub(super) fn records_mut(&mut self) -> [&mut Vec<Record>; 3] {
        [&mut self.longest, &mut self.diehards, &mut self.largest]
    }

    pub(super) fn sort_objects(&mut self) {
        self.objects.sort_by_cached_key(|find| (Reverse(find.count), find.apgcode.clone()));
    }

    /// Whether the kind of object that has a name has been cut out of it.
    fn lacks(&self, name: &str) -> bool {
        !self.only.is_empty() && !self.only.iter().any(|kept| kept == name)
    }

    /// Refuses kinds of object that it can say nothing of, because it has been cut down to others.
    pub fn check_has(&self, kinds: &[ObjectKind]) -> Result<()> {
        let mut wanted = ObjectKind::ALL.into_iter().filter(|(kind, _)| kinds.contains(kind));
        match wanted.find(|(_, name)| self.lacks(name)) {
            Some((_, name)) => Err(Error::invalid(format!(
                "this haul has been cut down to {}, so its {name} are not known",
                printable(&self.only.join(" and "))
            ))),
            None => Ok(()),
        }
    }

    /// The same haul with only the objects of some kinds. See [`Self::check_has`] if it may have
    /// been cut down already.
    pub fn only(&self, kinds: &[ObjectKind]) -> Haul {
        let mut haul = self.clone();
        let is_wanted = |kind: ObjectKind| kinds.contains(&kind);
        haul.objects.retain(|find| ObjectKind::of(&find.apgcode).is_some_and(is_wanted));
        let kept =
            ObjectKind::ALL.into_iter().filter(|&(it, name)| is_wanted(it) && !self.lacks(name));
        haul.only = kept.map(|(_, name)| name.into()).collect();
        // An empty list would say that nothing has been left out.
        if haul.only.is_empty() {
            haul.only.push("no kinds".into());
        }
        haul
    }

    fn object_count(&self) -> u128 {
        self.objects.iter().map(|find| u128::from(find.count)).sum()
    }

    /// One line with the rule, the kind of soups and the totals.
    #[doc(hidden)]
    pub fn headline(&self) -> String {
        let mut roots = Vec::from_iter(self.seeds.iter().filter_map(|seeds| seeds.root.as_deref()));
        roots.dedup();
        let soups = match &self.symmetry {
            Some(symmetry) if roots.len() > MOST_NAMED => {
                format!("in {symmetry} from {} roots", grouped(roots.len() as u64))
            }
            Some(symmetry) => format!("in {symmetry} from the root {}", roots.join(", ")),
            None => format!("at density {}", self.density),
        };
        let mut objects = String::from(if self.object_count() == 1 { "object" } else { "objects" });
        if !self.only.is_empty() {
            objects += &format!(" among {}", self.only.join(" and "));
        }
        format!(
            "{} {soups}: {} {}, {} unsettled, {} {objects}",
            self.rule,
            grouped(self.soups),
            if self.soups == 1 { "soup" } else { "soups" },
            grouped(self.unsettled),
            grouped(self.object_count())
        )
    }
}

/// Catagolue's whole seed, from a soup's address, or else the plain seed.
pub fn seed_name(seed: u64, address: &Option<String>) -> String {
    // An address is `https://host/hashsoup/symmetry/seed/rule`.
    let whole = address.as_ref().and_then(|address| address.split('/').nth(5));
    whole.map_or_else(|| seed.to_string(), printable)
}

impl fmt::Display for Haul {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A haul may come from a stranger, so none of its text may steer the terminal.
        write!(f, "{}", printable(&self.headline()))?;
        let name = |soup: &Record| seed_name(soup.seed, &soup.soup);
        for soup in self.longest.iter().take(LONGEST_NAMED) {
            write!(f, "\n  seed {} lasts {} generations", name(soup), grouped(soup.lifespan))?;
        }
        if let Some(soup) = self.diehards.first() {
            let lifespan = grouped(soup.lifespan);
            write!(f, "\n  seed {} dies out after {lifespan} generations", name(soup))?;
        }
        if let Some(soup) = self.largest.first() {
            write!(f, "\n  seed {} ends with {} cells", name(soup), grouped(soup.population))?;
        }
        for Unsettled { seed, soup } in self.unsettled_seeds.iter().take(MOST_NAMED) {
            write!(f, "\n  seed {} does not settle", seed_name(*seed, soup))?;
        }
        let of_longest = self.longest.iter().map(|record| &record.soup);
        let mut addresses = of_longest.chain(self.unsettled_seeds.iter().map(|it| &it.soup));
        // One address serves as an example. Only Catagolue's soups have any.
        if let Some(address) = addresses.next().and_then(Option::as_ref) {
            write!(f, "\n  A soup opens by its address: emberlife {}", printable(address))?;
        }

        let seeds = Vec::from_iter(self.objects.iter().map(|it| seed_name(it.seed, &it.soup)));
        if seeds.is_empty() {
            return Ok(());
        }
        let width = seeds.iter().map(String::len).fold(SEED_COLUMN, usize::max);
        write!(f, "\n{:>12} {:>8}  {:<width$} {:<24}apgcode", "count", "share", "seed", "name")?;
        let all = self.object_count() as f64;
        for (Find { apgcode, name, count, .. }, seed) in self.objects.iter().zip(seeds) {
            let share = 100.0 * *count as f64 / all;
            let [name, apgcode] = [name.as_deref().unwrap_or(""), apgcode].map(printable);
            let count = grouped(*count);
            write!(f, "\n{count:>12} {share:>7.3}%  {seed:<width$} {name:<23} {apgcode}")?;
        }
        Ok(())
    }
}
