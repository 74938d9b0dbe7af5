//! Compiles a table's transitions into a diagram.
//!
//! What a transition still asks of the cells that have not been looked at is a *demand*. Equal
//! demands are one, whichever transitions they are left from. After some cells, all that matters is
//! the list of demands that can still be met, so those lists are the diagram's rows.

use emberlife_base::error::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rule::diagram::{Diagram, Neighbour, Reader, too_large};

/// Limits that refuse a table within a few seconds and 300 MB.
const MOST_DEMANDS: usize = 1 << 19;
const MOST_TRANSITIONS: u64 = 1 << 20;
const MOST_LOOKS: usize = 1 << 26;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateSet([u64; 4]);

impl StateSet {
    pub fn of(states: &[u8]) -> Self {
        let mut words = [0; 4];
        states.iter().for_each(|&state| words[usize::from(state / 64)] |= 1 << (state % 64));
        Self(words)
    }

    pub fn has(&self, state: u8) -> bool {
        self.0[usize::from(state / 64)] >> (state % 64) & 1 == 1
    }
}

/// The first 256 are those that ask nothing more, one for each next state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct DemandId(u32);

struct Demand {
    /// The states that the next cell may have, and what is then left.
    ways: Box<[(StateSet, DemandId)]>,
    next: u8,
    /// Whether any cells meet it.
    is_sure: bool,
}

pub struct Matcher {
    states: usize,
    every_state: StateSet,
    demands: Vec<Demand>,
    in_order: FxHashMap<(StateSet, DemandId), DemandId>,
    in_any_order: FxHashMap<(Vec<StateSet>, u8), DemandId>,
    transitions: Vec<DemandId>,
}

impl Matcher {
    pub fn new(states: usize) -> Self {
        Self {
            states,
            every_state: StateSet::of(&Vec::from_iter(0..=(states - 1) as u8)),
            demands: (0..=u8::MAX)
                .map(|next| Demand { ways: Box::default(), next, is_sure: true })
                .collect(),
            in_order: FxHashMap::default(),
            in_any_order: FxHashMap::default(),
            transitions: Vec::new(),
        }
    }

    /// Fails if there is no room for so many more transitions.
    pub fn foresee(&self, transitions: u64) -> Result<()> {
        // One that may come in any order takes about ten times the room.
        let demands = self.demands.len() + 8 * self.in_any_order.len();
        let fits = transitions.saturating_add(self.transitions.len() as u64) <= MOST_TRANSITIONS;
        if fits && demands <= MOST_DEMANDS { Ok(()) } else { Err(too_large()) }
    }

    fn demand(&mut self, ways: Vec<(StateSet, DemandId)>) -> DemandId {
        let rest = |way: &(StateSet, DemandId)| &self.demands[way.1.0 as usize];
        let is_sure = ways.iter().any(|way| way.0 == self.every_state && rest(way).is_sure);
        self.demands.push(Demand { next: rest(&ways[0]).next, ways: ways.into(), is_sure });
        DemandId(self.demands.len() as u32 - 1)
    }

    /// The demand that the next cell is in `set`, and that the cells after it meet `rest`.
    fn before(&mut self, set: StateSet, rest: DemandId) -> DemandId {
        let known = self.in_order.get(&(set, rest)).copied();
        let id = known.unwrap_or_else(|| self.demand(vec![(set, rest)]));
        *self.in_order.entry((set, rest)).or_insert(id)
    }

    /// The demand that the cells left match `sets` in any order. `sets` must be sorted, so that
    /// equal lists share a demand and equal sets lie side by side.
    fn shuffled(&mut self, sets: Vec<StateSet>, next: u8) -> DemandId {
        let key = (sets, next);
        if key.0.is_empty() {
            return DemandId(next.into());
        }
        if let Some(&id) = self.in_any_order.get(&key) {
            return id;
        }
        let sets = &key.0;
        let firsts = (0..sets.len()).filter(|&at| at == 0 || sets[at - 1] != sets[at]);
        let ways = firsts
            .map(|at| (sets[at], self.shuffled([&sets[..at], &sets[at + 1..]].concat(), next)))
            .collect();
        let id = self.demand(ways);
        *self.in_any_order.entry(key).or_insert(id)
    }

    fn push(&mut self, middle: StateSet, ring: DemandId) -> Result<()> {
        let whole = self.before(middle, ring);
        self.transitions.push(whole);
        self.foresee(0)
    }

    pub fn add(&mut self, middle: StateSet, ring: &[StateSet], next: u8) -> Result<()> {
        let ring = ring.iter().rfold(DemandId(next.into()), |rest, &set| self.before(set, rest));
        self.push(middle, ring)
    }

    pub fn add_in_any_order(
        &mut self,
        middle: StateSet,
        ring: &[StateSet],
        next: u8,
    ) -> Result<()> {
        let mut sets = ring.to_vec();
        sets.sort_unstable();
        let ring = self.shuffled(sets, next);
        self.push(middle, ring)
    }

    pub fn compile(mut self, ring: &[Neighbour]) -> Result<Diagram> {
        // A cell that no transition matches stays as it is.
        for state in 0..=(self.states - 1) as u8 {
            self.add(StateSet::of(&[state]), &vec![self.every_state; ring.len()], state)?;
        }
        let narrowing = Narrowing {
            states: self.states,
            demands: &self.demands,
            listed_at: vec![0; self.demands.len()],
            looks: 0,
        };
        Diagram::build(
            narrowing,
            self.transitions.as_slice().into(),
            self.states,
            [&[Neighbour::Middle], ring].concat(),
        )
    }
}

struct Narrowing<'a> {
    states: usize,
    demands: &'a [Demand],
    /// The demands that have been looked at, and for each one how many that was when it was last
    /// listed.
    looks: usize,
    listed_at: Vec<usize>,
}

impl Reader for Narrowing<'_> {
    type Notes = Box<[DemandId]>;

    /// What is left is put in one form, however it was reached.
    fn see(&mut self, demands: &Self::Notes, _: Neighbour, state: u8) -> Result<Self::Notes> {
        self.looks += demands.len();
        if self.looks > MOST_LOOKS {
            return Err(too_large());
        }
        let of = |id: &DemandId| &self.demands[id.0 as usize];
        let mut left = Vec::new();
        for (_, rest) in demands.iter().flat_map(|id| &of(id).ways).filter(|way| way.0.has(state)) {
            if of(rest).is_sure {
                // Nothing after it is ever tried, and nothing just before it with the same result
                // matters.
                while left.pop_if(|earlier| of(earlier).next == of(rest).next).is_some() {}
                left.chunk_by_mut(|a, b| of(a).next == of(b).next).for_each(<[_]>::sort_unstable);
                left.push(*rest);
                break;
            }
            // `looks` is different in each call, so it marks the demands that are in `left`
            // already.
            if std::mem::replace(&mut self.listed_at[rest.0 as usize], self.looks) != self.looks {
                left.push(*rest);
            }
        }
        Ok(left.into())
    }

    fn decide(&self, left: &Self::Notes) -> u8 {
        // The first match wins. A demand that asks nothing more has its next state as its id.
        left[0].0 as u8
    }

    /// States are twins until some set holds one and not the other.
    fn twins(&self, demands: &Self::Notes) -> [u8; 256] {
        let sets = FxHashSet::from_iter(
            demands.iter().flat_map(|id| &self.demands[id.0 as usize].ways).map(|way| way.0),
        );
        let mut twins = [0; 256];
        for set in sets {
            // Each set splits every class of twins in two, and each half is named by its lowest
            // state.
            let mut firsts = [[None; 2]; 256];
            for (state, twin) in (0..=(self.states - 1) as u8).zip(&mut twins) {
                *twin =
                    *firsts[usize::from(*twin)][usize::from(set.has(state))].get_or_insert(state);
            }
        }
        twins
    }

    fn words(demands: &Self::Notes) -> usize {
        demands.len()
    }
}
