//! Compiles a table's transitions into a diagram.
//!
//! What a transition still asks of the cells that have not been looked at is a *demand*. Equal
//! demands are one, whichever transitions they are left from. After some cells, all that matters is
//! the list of demands that can still be met, so those lists are the diagram's rows.
//!
//! A *ring* is a cell's neighbours, in the order in which a transition lists them. A *way* to meet
//! a demand is a set of states for the next cell, with the demand that is then left.
//!
//! The diagram's builder calls such a list the *notes* on the cells seen so far.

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

impl DemandId {
    /// The demand that asks nothing more, and gives the state `next`.
    fn met(next: u8) -> Self {
        Self(next.into())
    }
}

struct Demand {
    /// The states that the next cell may have, and what is then left.
    ways: Box<[(StateSet, DemandId)]>,
    next: u8,
    /// Whether it is met whatever the cells are.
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
            // The first demands ask nothing more. There is one for each next state.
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

    /// Adds a demand that any one of `ways` meets. There must be at least one, and all must lead to
    /// the same next state.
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

    /// The demand that the remaining cells match `sets` in any order, which gives the state `next`.
    /// `sets` must be sorted, so that equal lists share a demand and equal sets lie side by side.
    ///
    /// For the sets `[A, A, B]` there are two ways: the next cell is in A and `[A, B]` is left, or
    /// it is in B and `[A, A]` is left.
    fn shuffled(&mut self, sets: Vec<StateSet>, next: u8) -> DemandId {
        if sets.is_empty() {
            return DemandId::met(next);
        }
        let key = (sets, next);
        if let Some(&id) = self.in_any_order.get(&key) {
            return id;
        }
        // The next cell may match any one of the distinct sets, which leaves the others.
        let (sets, _) = &key;
        let mut ways = Vec::new();
        for (at, &set) in sets.iter().enumerate() {
            let is_repeat = at > 0 && sets[at - 1] == set;
            if !is_repeat {
                let others = [&sets[..at], &sets[at + 1..]].concat();
                ways.push((set, self.shuffled(others, next)));
            }
        }
        let id = self.demand(ways);
        self.in_any_order.insert(key, id);
        id
    }

    /// Adds a transition after all the others. It fails if the table has grown too large.
    fn push(&mut self, middle: StateSet, ring: DemandId) -> Result<()> {
        let whole = self.before(middle, ring);
        self.transitions.push(whole);
        self.foresee(0)
    }

    /// Adds a transition whose neighbours must match the sets of `ring` in order.
    pub fn add(&mut self, middle: StateSet, ring: &[StateSet], next: u8) -> Result<()> {
        let ring = ring.iter().rfold(DemandId::met(next), |rest, &set| self.before(set, rest));
        self.push(middle, ring)
    }

    /// Adds a transition whose neighbours may match the sets of `ring` in any order.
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

    /// The diagram of the transitions that have been added. It looks at the middle cell, and then
    /// at the neighbours in `ring`.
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

/// Reads a rule cell by cell, keeping only the demands that can still be met.
struct Narrowing<'a> {
    states: usize,
    demands: &'a [Demand],
    /// How many demands have been looked at, which measures the work.
    looks: usize,
    /// For each demand, the value of `looks` when it was last put in a list.
    listed_at: Vec<usize>,
}

impl Reader for Narrowing<'_> {
    type Notes = Box<[DemandId]>;

    /// The demands that remain once the next cell has `state`, in the order in which they are
    /// tried. Lists that mean the same are put in one form, so that they share a row.
    ///
    /// The first demand to be met gives the next state, and a demand is *sure* if any cells meet
    /// it. In this example each demand is a letter with the state that it gives:
    ///
    /// ```text
    /// before   b:1  a:1  c:2  d:2 (sure)  e:3
    /// after    a:1  b:1       d:2 (sure)
    /// ```
    ///
    /// Here e is never reached, c gives what d would, and the order of a and b does not matter.
    fn see(&mut self, demands: &Self::Notes, _: Neighbour, state: u8) -> Result<Self::Notes> {
        self.looks += demands.len();
        if self.looks > MOST_LOOKS {
            return Err(too_large());
        }
        let demand = |id: &DemandId| &self.demands[id.0 as usize];
        let same_result = |a: &DemandId, b: &DemandId| demand(a).next == demand(b).next;
        let mut remaining = Vec::new();
        for (allowed, after) in demands.iter().flat_map(|id| &demand(id).ways) {
            if !allowed.has(state) {
                continue;
            }
            if demand(after).is_sure {
                // This one always matches, so it ends the list, and those just before it with the
                // same result make no difference.
                while remaining.last().is_some_and(|last| same_result(last, after)) {
                    remaining.pop();
                }
                // Nor does the order of adjacent demands that have the same result.
                for adjacent in remaining.chunk_by_mut(same_result) {
                    adjacent.sort_unstable();
                }
                remaining.push(*after);
                break;
            }
            // `looks` differs in each call, so it marks the demands that this call has listed.
            let listed_at = &mut self.listed_at[after.0 as usize];
            if *listed_at != self.looks {
                *listed_at = self.looks;
                remaining.push(*after);
            }
        }
        Ok(remaining.into())
    }

    fn decide(&self, left: &Self::Notes) -> u8 {
        // The first match wins. A demand that asks nothing more has its next state as its id.
        left[0].0 as u8
    }

    /// For each state, the lowest one that these demands cannot tell from it, because each set that
    /// they allow for the next cell holds both or neither.
    ///
    /// With four states and the sets {1, 2} and {1, 2, 3}, the result starts `[0, 1, 1, 3]`.
    fn twins(&self, demands: &Self::Notes) -> [u8; 256] {
        let ways = demands.iter().flat_map(|id| &self.demands[id.0 as usize].ways);
        let sets = FxHashSet::from_iter(ways.map(|&(allowed, _)| allowed));
        // All states start in one class, and a class is named by its lowest state. Each set splits
        // every class into the states that it holds and those that it does not.
        let mut twins = [0; 256];
        for set in sets {
            let mut lowest_inside = [None; 256];
            let mut lowest_outside = [None; 256];
            for (state, twin) in (0..=(self.states - 1) as u8).zip(&mut twins) {
                // Both arrays are indexed by the old class. The first state to fall on one side of
                // the set names the new class on that side.
                let lowest = if set.has(state) { &mut lowest_inside } else { &mut lowest_outside };
                *twin = *lowest[usize::from(*twin)].get_or_insert(state);
            }
        }
        twins
    }

    fn words(demands: &Self::Notes) -> usize {
        demands.len()
    }
}
