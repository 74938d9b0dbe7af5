//! Splits something periodic into the objects that would each do the same alone.
//!
//! Cells that touch belong together, and so does a cell with those that it comes from. Parts are
//! then joined only where one holds back a birth beside another. So a bi-block is two blocks, and a
//! table on a table is one object.
//!
//! Only the cells of the first phase have numbers. Each later cell has the number of a parent, so
//! the memory does not grow with the period.
//!
//! A *part* is the cells that have been joined so far. A *gap* is an empty cell between several
//! parts that stays empty. A neighbour's *weight* is its bit in the index into the rule's table.

use std::collections::BTreeSet;

use emberlife_life::sets::Sets;
use emberlife_life::{Cell, Point, Shape, Table};

use super::phases::{NearbyCell, Phases, Step};

/// The cells that one part has round some place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PartNearby {
    /// The number of any of the part's cells.
    number: usize,
    /// The sum of those cells' weights, which is an index into the rule's table.
    weights: usize,
}

/// An empty cell that stays so between several parts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    parts: Vec<PartNearby>,
    /// The parity of the generation.
    parity: u64,
}

/// Is shown each step of a cycle in turn, and then gives its objects.
pub struct Separator<'a> {
    phases: &'a Phases,
    /// The weights of a cell and its neighbours in the rule's table.
    mask: usize,
    sets: Sets,
    /// The number of each cell of the present phase.
    numbers: Vec<usize>,
    gaps: BTreeSet<Gap>,
}

impl<'a> Separator<'a> {
    pub fn new(phases: &'a Phases) -> Self {
        let count = phases.get(0).len();
        Self {
            phases,
            mask: phases.rule.neighbourhood().mask() | Table::SELF,
            sets: Sets::new(count),
            numbers: (0..count).collect(),
            gaps: BTreeSet::new(),
        }
    }

    /// Joins each cell that lives or is born with the cells round it, and notes the gaps.
    ///
    /// Each place whose neighbourhood has changed is one of three kinds:
    ///
    /// ```text
    /// it holds a cell         that cell and its neighbours become one part
    /// a cell is born there    its parents become one part, and it takes the first one's number
    /// it stays empty          it is noted as a gap, if its neighbours are in several parts
    /// ```
    pub fn add(&mut self, step: &Step) {
        let mut births = Vec::new();
        step.for_each_changed_neighbourhood(|at, neighbours| {
            let is_empty = neighbours.iter().all(|cell| cell.weight != Table::SELF);
            // Only state 1 counts as a neighbour, so a dying cell is the parent of no birth.
            let counts =
                |cell: &&NearbyCell| self.mask & cell.weight != 0 && (cell.state == 1 || !is_empty);
            let near = neighbours
                .iter()
                .filter(counts)
                .map(|cell| PartNearby { number: self.numbers[cell.index], weights: cell.weight });
            let mut numbers = near.clone().map(|part| part.number);
            let Some(first) = numbers.next() else { return };
            let is_born = is_empty && step.changes.binary_search(&Cell::new(at, 1)).is_ok();
            if is_born {
                births.push((at, first));
            }
            if is_born || !is_empty {
                numbers.for_each(|number| self.sets.join(first, number));
                return;
            }
            let is_between_parts =
                numbers.any(|number| self.sets.root(number) != self.sets.root(first));
            if is_between_parts {
                self.gaps.insert(Gap { parts: by_part(&mut self.sets, near), parity: step.parity });
            }
        });
        self.numbers = self.next_numbers(step, &births);
    }

    /// The numbers of the next phase's cells. `births` has the place of each newborn cell and its
    /// parent's number, in reading order. Any other cell keeps its number.
    fn next_numbers(&self, step: &Step, births: &[(Point, usize)]) -> Vec<usize> {
        let mut numbers = Vec::with_capacity(step.next.len());
        let mut births = births.iter().peekable();
        let mut index_now = 0;
        for cell in step.next.iter() {
            if let Some(&(_, parent)) = births.next_if(|(at, _)| *at == cell.at()) {
                numbers.push(parent);
                continue;
            }
            // This cell was not born, so it is in the present phase too, and both are in order.
            while step.now[index_now].at() != cell.at() {
                index_now += 1;
            }
            numbers.push(self.numbers[index_now]);
        }
        numbers
    }

    /// Each object's cells in the first phase.
    pub fn finish(mut self) -> Vec<Shape> {
        // The cycle has come round, so these are the first phase's cells again.
        for (first, &last) in self.numbers.iter().enumerate() {
            self.sets.join(first, last);
        }
        let table = self.phases.rule.table().expect("objects are told apart under tables");
        let tables = [0, 1].map(|parity| table.stored(parity));
        // A join changes the parts round other gaps, so the sweep repeats until it joins nothing.
        let mut has_joined = true;
        while has_joined {
            has_joined = false;
            for gap in &self.gaps {
                has_joined |= hold_back_birth(&mut self.sets, tables[gap.parity as usize], gap);
            }
        }
        let objects = self.sets.gather(self.phases.get(0).iter().copied());
        objects.into_iter().map(Shape::from_iter).collect()
    }
}

/// Makes one entry of the neighbours that are in one part, under the number of that part's root.
fn by_part(sets: &mut Sets, neighbours: impl Iterator<Item = PartNearby>) -> Vec<PartNearby> {
    let mut parts: Vec<PartNearby> = Vec::new();
    for PartNearby { number, weights } in neighbours {
        let root = sets.root(number);
        match parts.iter_mut().find(|part| part.number == root) {
            Some(part) => part.weights |= weights,
            None => parts.push(PartNearby { number: root, weights }),
        }
    }
    parts.sort_unstable();
    parts
}

/// If one part alone would give birth in a gap, joins it to what prevents that. Returns whether it
/// did.
fn hold_back_birth(sets: &mut Sets, table: Table, gap: &Gap) -> bool {
    let parts = by_part(sets, gap.parts.iter().copied());
    let Some(parent) = parts.iter().find(|part| table.get(part.weights)) else { return false };
    // A neighbouring part that prevents the birth by itself is preferred. Failing that, any is
    // joined, and the next sweep adds another.
    let mut others = parts.iter().filter(|other| other.number != parent.number);
    let preventer = others.clone().find(|other| !table.get(parent.weights | other.weights));
    let Some(other) = preventer.or(others.next()) else { return false };
    sets.join(parent.number, other.number);
    true
}
