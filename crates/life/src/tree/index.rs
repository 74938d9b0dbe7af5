//! Finds an item's number from its hash, by open addressing. Threads may add to it side by side.
//!
//! There are more slots than items, so a slot has bits to spare above the number. They hold part of
//! the hash, and a search that fails therefore almost never has to look at an item:
//!
//! ```text
//! | tag: more hash bits | item number |      0 is a vacant slot
//! ```
//!
//! `Company` says whether other threads may be adding at the same time. A *share* is the run of
//! numbers that one thread takes at a time when an index is built.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use emberlife_base::prefetch::prefetch;
use emberlife_base::threads::Threads;

const FEWEST_SLOTS: usize = 64;
const VACANT: u32 = 0;
/// Nearly every item lies within so many slots of where its search starts.
const GUESSED_SLOTS: usize = 3;

/// Items that are put in together while an index is built, so that their cache misses overlap.
const BATCH: usize = 128;
/// Items that one thread takes at a time while an index is built.
const SHARE: usize = 1 << 14;

#[derive(Default)]
pub struct Index {
    slots: Vec<AtomicU32>,
}

/// Where an item that was not found belongs.
pub struct Vacancy {
    slot: usize,
    tag: u32,
}

/// Whether other threads may be adding to an index too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Company {
    Alone,
    Shared,
}

impl Index {
    /// An index of the items with some `numbers`, and room for half as many again. A number that
    /// has no hash is not in use.
    pub fn of(
        numbers: Range<usize>,
        hash_of: impl Fn(usize) -> Option<u64> + Send + Sync,
        threads: &Threads,
    ) -> Self {
        let mut index = Self::default();
        // An index is at most half full, so three slots an item leave that room.
        threads.grow(&mut index.slots, (3 * numbers.len()).next_power_of_two().max(FEWEST_SLOTS));
        let company = if threads.count() > 1 { Company::Shared } else { Company::Alone };
        let mut share_starts = Vec::from_iter(numbers.clone().step_by(SHARE));
        threads.for_each(&mut share_starts, |&mut first| {
            let end = numbers.end.min(first + SHARE);
            for start in (first..end).step_by(BATCH) {
                index.add_batch(start..end.min(start + BATCH), &hash_of, company);
            }
        });
        index
    }

    /// Puts in at most `BATCH` items. All their first slots are read before any is filled, so that
    /// the cache misses overlap.
    fn add_batch(
        &self,
        numbers: Range<usize>,
        hash_of: impl Fn(usize) -> Option<u64>,
        company: Company,
    ) {
        let mut hashes = [None; BATCH];
        for (hash, number) in hashes.iter_mut().zip(numbers.clone()) {
            *hash = hash_of(number);
            self.prefetch(hash.unwrap_or(0));
        }
        for (hash, number) in hashes.into_iter().zip(numbers) {
            let Some(hash) = hash else { continue };
            // The items all differ, so none can match and the search always ends at a vacancy. It
            // is made again if another thread fills that first.
            while let Err(vacancy) = self.find(hash, |_| false) {
                if self.fill(vacancy, number as u32, company) {
                    break;
                }
            }
        }
    }

    /// The most items that it should hold. Past half full, searches lengthen quickly.
    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.slots.len() / 2
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.slots[..]) as u64
    }

    /// The bits of a slot that hold the item's number. They also wrap a place round the index.
    #[inline(always)]
    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    #[inline(always)]
    fn slot(&self, hash: u64, step: usize) -> u32 {
        self.slots[((hash >> 32) as usize + step) & (self.slots.len() - 1)].load(Ordering::Acquire)
    }

    /// Brings into the cache the slot where a search would start.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(&self.slots[(hash >> 32) as usize & (self.slots.len() - 1)]);
    }

    /// The number that a search would most likely end at, or 0. It looks at the first few slots
    /// without a branch, so that the reads of several guesses overlap.
    #[inline(always)]
    pub fn guess(&self, hash: u64) -> u32 {
        // With the tag taken off, a slot that had it is only its number, and any other is larger.
        let tag = hash as u32 & !self.mask();
        let mut least = u32::MAX;
        for step in 0..GUESSED_SLOTS {
            least = least.min(self.slot(hash, step) ^ tag);
        }
        std::hint::select_unpredictable(least <= self.mask(), least, 0)
    }

    /// The number of the item that has this hash and that `is_it` accepts, or else the vacancy
    /// where it belongs. The hash's upper half picks the first slot to try, and its lower half
    /// gives the tag.
    #[inline(always)]
    pub fn find(&self, hash: u64, is_it: impl Fn(u32) -> bool) -> Result<u32, Vacancy> {
        // The mask is the number of slots less 1. It also picks the item's number out of a slot.
        let mask = self.mask();
        let tag = hash as u32 & !mask;
        let mut slot = (hash >> 32) as u32 & mask;
        loop {
            match self.slots[slot as usize].load(Ordering::Acquire) {
                VACANT => return Err(Vacancy { slot: slot as usize, tag }),
                held if held & !mask == tag && is_it(held & mask) => return Ok(held & mask),
                _ => slot = (slot + 1) & mask,
            }
        }
    }

    /// Makes an item known to every thread, and so comes after the item has been written. It
    /// returns false if another thread has filled the vacancy first.
    #[inline(always)]
    pub fn fill(&self, vacancy: Vacancy, number: u32, company: Company) -> bool {
        let slot = &self.slots[vacancy.slot];
        let entry = vacancy.tag | number;
        if company == Company::Alone {
            slot.store(entry, Ordering::Release);
            return true;
        }
        slot.compare_exchange(VACANT, entry, Ordering::Release, Ordering::Relaxed).is_ok()
    }
}

/// Mixes two words by folding their product.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}
