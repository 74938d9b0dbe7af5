//! Adds hauls together. The sum is what one search of all their seeds would have found.
//!
//! A *haul* is what a search found, and a *find* is one kind of object in it. The whole seed of one
//! of Catagolue's soups is a text, its *root*, followed by a number. Other soups have no root.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use emberlife_base::error::{Error, Result};

use super::haul::{CONTESTS, Find, Haul, RECORDS_KEPT, Seeds, UNSETTLED_KEPT};
use super::soups::Soups;

/// Why some hauls cannot be added.
pub struct Refusal {
    /// The place in the list of the haul that does not go with those before it.
    pub culprit: usize,
    pub error: Error,
}

/// Some seeds, and the place in the list of the haul that has them.
type Listed<'a> = (&'a Seeds, usize);

impl Haul {
    /// Adds what a search of other seeds found. The sum is what one search of them all would find.
    ///
    /// It is refused if the searches differ in anything but their seeds, or share a seed.
    pub fn add(&mut self, other: Haul) -> Result<()> {
        *self = Self::sum(vec![self.clone(), other]).map_err(|refusal| refusal.error)?;
        Ok(())
    }

    /// Adds up one or more hauls. They are refused if they differ in anything but their seeds, or
    /// share a seed.
    #[doc(hidden)]
    pub fn sum(hauls: Vec<Haul>) -> Result<Haul, Refusal> {
        for (culprit, haul) in hauls.iter().enumerate().skip(1) {
            check_alike(&hauls[0], haul).map_err(|error| Refusal { culprit, error })?;
        }
        check_seeds_differ(&hauls)?;

        let mut hauls = hauls.into_iter();
        let mut sum = hauls.next().expect("there is a haul");
        for mut haul in hauls {
            sum.soups = sum.soups.saturating_add(haul.soups);
            sum.unsettled = sum.unsettled.saturating_add(haul.unsettled);
            sum.seeds.append(&mut haul.seeds);
            sum.unsettled_seeds.append(&mut haul.unsettled_seeds);
            sum.objects.append(&mut haul.objects);
            for (ours, theirs) in sum.records_mut().into_iter().zip(haul.records_mut()) {
                ours.append(theirs);
            }
        }
        sum.join_seeds();
        sum.keep_best_records();
        sum.unsettled_seeds.sort();
        sum.unsettled_seeds.truncate(UNSETTLED_KEPT);
        sum.join_objects();
        Ok(sum)
    }

    /// The part of `soups` that is left to run when this haul is resumed. If the haul has the seeds
    /// 0 to 99 and `soups` is 0 to 249, that is 100 to 249. It is refused if the new results could
    /// not be added to this haul.
    #[doc(hidden)]
    pub fn still_to_run(&self, soups: &Soups) -> Result<Soups> {
        let mut planned = Haul::empty(soups);
        let root = &planned.seeds[0].root;
        // The soups at the start of the series that this haul has already are skipped.
        let starts_in_time = |done: &&Seeds| done.root == *root && done.first <= soups.first_seed;
        let end_of_done = self.seeds.iter().filter(starts_in_time).map(Seeds::end).max();
        let done = end_of_done.unwrap_or(0).saturating_sub(soups.first_seed).min(soups.count);
        let remaining = soups.clone().with_seeds(soups.first_seed + done, soups.count - done);

        // A trial sum finds out now whether the two would go together.
        planned.seeds[0].first = remaining.first_seed;
        planned.seeds[0].count = remaining.count;
        self.clone().add(planned)?;
        Ok(remaining)
    }

    /// Makes one range of those that follow each other.
    fn join_seeds(&mut self) {
        // A haul with no soups yet keeps its empty range, which has the root to go on with.
        if self.soups > 0 {
            self.seeds.retain(|seeds| seeds.count > 0);
        }
        self.seeds.sort();
        let mut joined: Vec<Seeds> = Vec::new();
        for next in self.seeds.drain(..) {
            match joined.last_mut() {
                Some(last) if last.root == next.root && last.end() == next.first => {
                    last.count = last.count.saturating_add(next.count);
                }
                _ => joined.push(next),
            }
        }
        self.seeds = joined;
    }

    fn keep_best_records(&mut self) {
        for (records, score) in self.records_mut().into_iter().zip(CONTESTS) {
            records.sort_by_cached_key(|it| (Reverse(score(it)), it.seed, it.soup.clone()));
            records.truncate(RECORDS_KEPT);
        }
    }

    /// Makes one find of those that have the same code, with the lowest of their seeds.
    pub(super) fn join_objects(&mut self) {
        let mut kinds: BTreeMap<String, Find> = BTreeMap::new();
        for find in self.objects.drain(..) {
            match kinds.entry(find.apgcode.clone()) {
                Entry::Vacant(place) => drop(place.insert(find)),
                Entry::Occupied(known) => {
                    let known = known.into_mut();
                    let count = known.count.saturating_add(find.count);
                    if (find.seed, &find.soup) < (known.seed, &known.soup) {
                        *known = find;
                    }
                    known.count = count;
                }
            }
        }
        self.objects = kinds.into_values().collect();
        self.sort_objects();
    }
}

/// Refuses two hauls that differ in anything but their seeds.
fn check_alike(one: &Haul, other: &Haul) -> Result<()> {
    if one.seeds.is_empty() || other.seeds.is_empty() {
        return Err(Error::invalid("a haul that does not list its seeds cannot be added"));
    }
    let differences = [
        ("rules", one.rule != other.rule),
        ("symmetries", one.symmetry != other.symmetry),
        ("densities", one.density != other.density),
        ("sizes", one.size != other.size),
        ("patterns over their soups", one.overlay != other.overlay),
        ("limits of generations", one.max != other.max),
        ("kinds listed by --only", one.only != other.only),
    ];
    match differences.into_iter().find(|&(_, differs)| differs) {
        Some((what, _)) => Err(Error::invalid(format!("the two searches have different {what}"))),
        None => Ok(()),
    }
}

/// Refuses hauls that have a seed in common.
fn check_seeds_differ(hauls: &[Haul]) -> Result<(), Refusal> {
    let mut by_root: BTreeMap<&str, Vec<Listed>> = BTreeMap::new();
    for (place, haul) in hauls.iter().enumerate() {
        for seeds in haul.seeds.iter().filter(|seeds| seeds.count > 0) {
            by_root.entry(seeds.root.as_deref().unwrap_or("")).or_default().push((seeds, place));
        }
    }
    let refusal = |root: &str, number: u64, one: usize, other: usize| Refusal {
        culprit: one.max(other),
        error: Error::invalid(format!(
            "both searches have the seed {root}{number}, which would be counted twice"
        )),
    };
    for (root, ranges) in &mut by_root {
        ranges.sort();
        for pair in ranges.windows(2) {
            let (earlier, earlier_place) = pair[0];
            let (later, later_place) = pair[1];
            if later.first < earlier.end() {
                return Err(refusal(root, later.first, earlier_place, later_place));
            }
        }
    }
    // One root may be another with digits after it: `k_a1` with 0 and `k_a` with 10 are both the
    // seed `k_a10`. So `k_a1` is split into the stem `k_a` and the prefix 1. Its numbers are
    // written after that prefix, and looked for among the numbers of the stem.
    for (root, ranges) in &by_root {
        for (stem, prefix) in stems(root) {
            let Some(of_stem) = by_root.get(stem) else { continue };
            for &(seeds, place) in ranges {
                let mut numbers = numbers_after(prefix, seeds);
                if let Some((number, other)) = numbers.find_map(|it| first_among(of_stem, it)) {
                    return Err(refusal(stem, number, place, other));
                }
            }
        }
    }
    Ok(())
}

/// Each way to read a root as a shorter one and a number, written as a seed's number is.
fn stems(root: &str) -> impl Iterator<Item = (&str, u64)> {
    let first_digit = root.trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
    let splits = (first_digit..root.len()).map(|at| root.split_at(at));
    let plain = splits.filter(|(_, digits)| !digits.starts_with('0'));
    plain.filter_map(|(stem, digits)| Some((stem, digits.parse().ok()?)))
}

/// The numbers that are made by writing `prefix` before those of some seeds, as a range for each
/// count of digits. A prefix of 7 and the seeds 5 to 12 give 75 to 79, 710 to 712, and then empty
/// ranges.
fn numbers_after(prefix: u64, seeds: &Seeds) -> impl Iterator<Item = Range<u128>> {
    let [first, end] = [seeds.first, seeds.end()].map(u128::from);
    (1..=u64::MAX.ilog10()).map(move |digits| {
        let scale = 10u128.pow(digits);
        let least = if digits == 1 { 0 } else { scale / 10 };
        let base = u128::from(prefix) * scale;
        base + first.max(least)..base + end.min(scale)
    })
}

/// The first of some `numbers` that is among sorted `ranges`, and the place of the haul that has
/// it.
fn first_among(ranges: &[Listed], numbers: Range<u128>) -> Option<(u64, usize)> {
    let passed = ranges.partition_point(|(seeds, _)| u128::from(seeds.end()) <= numbers.start);
    let &(seeds, place) = ranges.get(passed)?;
    let number = numbers.start.max(seeds.first.into());
    if number < numbers.end { Some((number as u64, place)) } else { None }
}
