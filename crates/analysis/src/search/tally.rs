//! Adds up the blocks of a search, and keeps its records.
//!
//! Most soups come with only an upper bound on their lifespan and their population. Those that
//! could be records wait in a list, and only the few that must be are made exact.
//!
//! Those that wait are the *contenders*. A *contest* is one way to set a record: the longest life,
//! the latest death or the largest final population. A *block* is the results of some seeds in a
//! row.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use emberlife_base::error::Result;
use emberlife_engine::Runtime;
use rustc_hash::FxHashMap;

use super::haul::{CONTESTS, Find, Haul, RECORDS_KEPT, Record, UNSETTLED_KEPT, Unsettled};
use super::soups::Soups;
use super::worker::{SoupBatch, SoupResult, Worker};

/// The contenders are thinned out when there are so many.
const MOST_CONTENDERS: usize = 1 << 16;

struct Contender {
    soup: Record,
    is_exact: bool,
}

/// What a search has found so far.
pub struct Tally<'a> {
    series: &'a Soups,
    pub soups: u64,
    unsettled: u64,
    unsettled_seeds: Vec<Unsettled>,
    finds: FxHashMap<String, Find>,
    contenders: Vec<Contender>,
    /// For each contest, the score that a later soup must beat, once its list is full.
    to_beat: [Option<u64>; 3],
    judge: Worker<'a>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(runtime: &Runtime, series: &'a Soups) -> Self {
        Self {
            series,
            soups: 0,
            unsettled: 0,
            unsettled_seeds: Vec::new(),
            finds: FxHashMap::default(),
            contenders: Vec::new(),
            to_beat: [None; 3],
            judge: Worker::new(runtime, series, false),
        }
    }

    /// Counts a block's soups and objects, and notes the soups that may be records. Blocks must
    /// come in the order of their seeds.
    pub(super) fn add(&mut self, block: SoupBatch) -> Result<()> {
        for SoupResult { seed, lifespan, population, is_exact } in block.results {
            self.soups += 1;
            let Some(lifespan) = lifespan else {
                self.unsettled += 1;
                if self.unsettled_seeds.len() < UNSETTLED_KEPT {
                    self.unsettled_seeds.push(Unsettled { seed, soup: self.series.address(seed) });
                }
                continue;
            };
            let soup = Record { seed, soup: None, lifespan, population };
            // A score is `None` if the soup is not in that contest, and `to_beat` is `None` while
            // the contest's list has room. `None` is less than any number, so one comparison covers
            // both.
            let may_be_a_record =
                CONTESTS.iter().zip(self.to_beat).any(|(score, to_beat)| score(&soup) > to_beat);
            if may_be_a_record {
                self.contenders.push(Contender { soup, is_exact });
            }
        }
        for (code, find) in block.finds {
            match self.finds.entry(code) {
                Entry::Occupied(known) => known.into_mut().count += find.count,
                Entry::Vacant(place) => drop(place.insert(self.judge.label(find))),
            }
        }
        if self.contenders.len() > MOST_CONTENDERS {
            // Working out the records drops the other contenders.
            self.records()?;
        }
        Ok(())
    }

    /// The best soups by one score, with exact figures. The contenders are made exact from the most
    /// promising down, until even the upper bound of the next one cannot get it into the list.
    fn best(&mut self, score: fn(&Record) -> Option<u64>) -> Result<Vec<Record>> {
        let rank = |soup: &Record| (Reverse(score(soup)), soup.seed);
        self.contenders.sort_by_key(|contender| rank(&contender.soup));
        let mut best: Vec<Record> = Vec::new();
        for Contender { soup, is_exact } in &mut self.contenders {
            let is_beaten = best.get(RECORDS_KEPT - 1).is_some_and(|last| rank(last) < rank(soup));
            if is_beaten || score(soup).is_none() {
                break;
            }
            if !*is_exact {
                self.judge.make_exact(soup)?;
                *is_exact = true;
            }
            best.push(Record { soup: self.series.address(soup.seed), ..*soup });
            best.sort_by_key(rank);
        }
        best.truncate(RECORDS_KEPT);
        Ok(best)
    }

    /// The best of each contest. The other contenders are dropped.
    fn records(&mut self) -> Result<[Vec<Record>; 3]> {
        let mut records: [Vec<Record>; 3] = Default::default();
        for (contest, score) in CONTESTS.into_iter().enumerate() {
            records[contest] = self.best(score)?;
            // The score to beat is that of the last record, once the list is full.
            self.to_beat[contest] = records[contest].get(RECORDS_KEPT - 1).and_then(score);
        }
        let is_record = |seed: u64| records.iter().flatten().any(|soup| soup.seed == seed);
        self.contenders.retain(|contender| is_record(contender.soup.seed));
        Ok(records)
    }

    /// What the soups so far have found, with exact figures for the records.
    pub fn haul(&mut self) -> Result<Haul> {
        let [longest, diehards, largest] = self.records()?;
        let mut haul = Haul {
            soups: self.soups,
            unsettled: self.unsettled,
            unsettled_seeds: self.unsettled_seeds.clone(),
            longest,
            diehards,
            largest,
            objects: self.finds.values().cloned().collect(),
            ..Haul::empty(self.series)
        };
        // A new haul has one range of seeds, and the soups have come in order from its start.
        haul.seeds[0].count = self.soups;
        haul.sort_objects();
        Ok(haul)
    }
}
