//! What a search found, as it is printed, saved, and added to what another found.

use std::cmp::Reverse;
use std::fmt;

use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

use super::soups::{Mix, Soups};
use crate::analysis::apgcode::ObjectKind;
use crate::error::{Error, Result};
use crate::life::Shape;
use crate::wording::{grouped, hex, printable};

/// The soups that are kept in each list of records.
pub const RECORDS_KEPT: usize = 10;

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
    pub(crate) picture: Shape,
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
    pub(crate) fn end(&self) -> u64 {
        self.first.saturating_add(self.count)
    }

    /// One of our numbers that makes a seed which `other` has too. Its root may be ours with digits
    /// after it: `k_a` with 10 and `k_a1` with 0 are one seed.
    fn number_shared_with(&self, other: &Seeds) -> Option<u64> {
        let first_within = |first: u128, end: u128| {
            let number = u64::try_from(first).ok()?.max(self.first);
            (u128::from(number) < end && number < self.end()).then_some(number)
        };
        let [first, end] = [other.first, other.end()].map(u128::from);
        if self.root == other.root {
            return first_within(first, end);
        }
        let digits = other.root.as_deref()?.strip_prefix(self.root.as_deref()?)?;
        // A seed's number is written with no sign and no leading zero.
        let lead: u64 = digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))?;
        (1..=u64::MAX.ilog10()).find_map(|length| {
            let scale = 10u128.pow(length);
            let least = if length == 1 { 0 } else { scale / 10 };
            let base = u128::from(lead) * scale;
            first_within(base + first.max(least), base + end.min(scale))
        })
    }
}

/// What a search found. As JSON it has the same names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Haul {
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
    pub(crate) fn empty(soups: &Soups) -> Self {
        let (symmetry, size, root) = match &soups.mix {
            Mix::Fill { rect, .. } => (None, Some([rect.width(), rect.height()]), None),
            Mix::Catagolue { symmetry, root } => {
                (Some(symmetry.to_string()), None, Some(root.clone()))
            }
        };
        let mut overlay = Md5::new();
        for cell in Shape::of(&soups.overlay.cells).iter() {
            overlay.update(format!("{},{},{};", cell.x, cell.y, cell.state));
        }
        Self {
            rule: soups.overlay.spec.to_string(),
            density: soups.mix.density(),
            symmetry,
            size,
            overlay: (!soups.overlay.cells.is_empty()).then(|| hex(&overlay.finalize())),
            max: soups.max,
            seeds: vec![Seeds { root, first: soups.first_seed, count: 0 }],
            soups: 0,
            unsettled: 0,
            longest: Vec::new(),
            diehards: Vec::new(),
            largest: Vec::new(),
            only: Vec::new(),
            objects: Vec::new(),
        }
    }

    /// Reads what `emberlife search --json` prints.
    pub fn from_json(text: &str) -> Result<Self> {
        serde_json::from_str(text)
            .map_err(|error| Error::invalid(format!("this is not the haul of a search: {error}")))
    }

    /// The haul as `emberlife search --json` prints it.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a haul has no maps")
    }

    pub(super) fn records_mut(&mut self) -> [&mut Vec<Record>; 3] {
        [&mut self.longest, &mut self.diehards, &mut self.largest]
    }

    pub(super) fn sort_objects(&mut self) {
        self.objects.sort_by_cached_key(|find| (Reverse(find.count), find.apgcode.clone()));
    }

    /// Refuses a haul of other soups, or one that has some of the same.
    fn check_addable(&self, other: &Haul) -> Result<()> {
        if self.seeds.is_empty() || other.seeds.is_empty() {
            return Err(Error::invalid("a haul that does not list its seeds cannot be added"));
        }
        let differences = [
            ("rules", self.rule != other.rule),
            ("symmetries", self.symmetry != other.symmetry),
            ("densities", self.density != other.density),
            ("sizes", self.size != other.size),
            ("patterns over their soups", self.overlay != other.overlay),
            ("limits of generations", self.max != other.max),
            ("kinds listed by --only", self.only != other.only),
        ];
        if let Some((what, _)) = differences.into_iter().find(|&(_, differs)| differs) {
            return Err(Error::invalid(format!("the two searches have different {what}")));
        }
        for (ours, theirs) in self.seeds.iter().flat_map(|ours| pairs(ours, &other.seeds)) {
            for (one, other) in [(ours, theirs), (theirs, ours)] {
                if let Some(number) = one.number_shared_with(other) {
                    let root = one.root.as_deref().unwrap_or_default();
                    return Err(Error::invalid(format!(
                        "both searches have the seed {root}{number}, which would be counted twice"
                    )));
                }
            }
        }
        Ok(())
    }

    /// What is left of a series, after the soups at its start that this haul has.
    pub(crate) fn still_to_run(&self, soups: &Soups) -> Result<Soups> {
        let mut planned = Haul::empty(soups);
        let Seeds { root, first, count } = &mut planned.seeds[0];
        let has_start = |done: &&Seeds| done.root == *root && done.first <= *first;
        let ends = self.seeds.iter().filter(has_start).map(Seeds::end);
        let done = ends.max().unwrap_or(0).saturating_sub(*first).min(soups.count);
        (*first, *count) = (*first + done, soups.count - done);
        let rest = Soups { first_seed: *first, count: *count, ..soups.clone() };
        self.check_addable(&planned).map(|()| rest)
    }

    /// Adds what a search of other seeds found. The sum is what one search of them all would find.
    ///
    /// It is refused if the searches differ in anything but their seeds, or share a seed.
    pub fn add(&mut self, mut other: Haul) -> Result<()> {
        self.check_addable(&other)?;
        self.soups = self.soups.saturating_add(other.soups);
        self.unsettled = self.unsettled.saturating_add(other.unsettled);

        self.seeds.append(&mut other.seeds);
        self.seeds.retain(|seeds| seeds.count > 0 || self.soups == 0);
        self.seeds.sort();
        self.seeds.dedup_by(|next, joined| {
            let follows = next.root == joined.root && next.first == joined.end();
            joined.count = joined.count.saturating_add(if follows { next.count } else { 0 });
            follows
        });

        let lists = self.records_mut().into_iter().zip(other.records_mut());
        for ((ours, theirs), score) in lists.zip(CONTESTS) {
            ours.append(theirs);
            ours.sort_by_key(|soup| (Reverse(score(soup)), soup.seed, soup.soup.clone()));
            ours.truncate(RECORDS_KEPT);
        }

        self.objects.append(&mut other.objects);
        self.objects
            .sort_by_cached_key(|find| (find.apgcode.clone(), find.seed, find.soup.clone()));
        self.objects.dedup_by(|later, first| {
            let is_same = later.apgcode == first.apgcode;
            first.count = first.count.saturating_add(if is_same { later.count } else { 0 });
            is_same
        });
        self.sort_objects();
        Ok(())
    }

    /// The same haul with only the objects of some kinds.
    pub fn only(&self, kinds: &[ObjectKind]) -> Haul {
        let mut haul = self.clone();
        let is_wanted = |kind: ObjectKind| kinds.contains(&kind);
        haul.objects.retain(|find| ObjectKind::of(&find.apgcode).is_some_and(is_wanted));
        let wanted = ObjectKind::ALL.into_iter().filter(|&(kind, _)| is_wanted(kind));
        haul.only = wanted.map(|(_, name)| name.into()).collect();
        haul
    }

    fn object_count(&self) -> u128 {
        self.objects.iter().map(|find| u128::from(find.count)).sum()
    }

    pub(crate) fn headline(&self) -> String {
        let mut roots = Vec::from_iter(self.seeds.iter().filter_map(|seeds| seeds.root.as_deref()));
        roots.dedup();
        let soups = match &self.symmetry {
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

fn pairs<'a>(one: &'a Seeds, others: &'a [Seeds]) -> impl Iterator<Item = (&'a Seeds, &'a Seeds)> {
    others.iter().map(move |other| (one, other))
}

/// Catagolue's whole seed, from a soup's address, or else the plain seed.
pub fn seed_name(seed: u64, address: &Option<String>) -> String {
    let whole = address.as_ref().and_then(|address| address.split('/').nth(5));
    whole.map_or_else(|| seed.to_string(), printable)
}

impl fmt::Display for Haul {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A haul may come from a stranger, so none of its text may steer the terminal.
        write!(f, "{}", printable(&self.headline()))?;
        let name = |soup: &Record| seed_name(soup.seed, &soup.soup);
        for soup in self.longest.iter().take(3) {
            write!(f, "\n  seed {} lasts {} generations", name(soup), grouped(soup.lifespan))?;
        }
        if let Some(soup) = self.diehards.first() {
            let lifespan = grouped(soup.lifespan);
            write!(f, "\n  seed {} dies out after {lifespan} generations", name(soup))?;
        }
        if let Some(soup) = self.largest.first() {
            write!(f, "\n  seed {} ends with {} cells", name(soup), grouped(soup.population))?;
        }
        if let Some(address) = self.longest.first().and_then(|soup| soup.soup.as_ref()) {
            write!(f, "\n  A soup opens by its address: emberlife {}", printable(address))?;
        }

        let seeds = Vec::from_iter(self.objects.iter().map(|it| seed_name(it.seed, &it.soup)));
        let Some(width) = seeds.iter().map(|seed| seed.len().max(11)).max() else { return Ok(()) };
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
