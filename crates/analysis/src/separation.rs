//! Splits something periodic into the objects that would each do the same alone.
//!
//! Cells that touch belong together, and so does a cell with those that it comes from. Parts are
//! then joined only where one holds back a birth beside another. So a bi-block is two blocks, and a
//! table on a table is one object.
//!
//! Only the cells of the first phase have numbers. Each later cell has the number of a parent, so
//! the memory does not grow with the period.

use std::collections::BTreeSet;

use emberlife_life::{Cell, Point, Shape, Table};

use super::phases::{Neighbour, Phases, Step};
use super::sets::Sets;

/// An empty cell that stays so between several parts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    /// Each part's number, and its cells round the gap as an index into the rule's table.
    parts: Vec<(usize, usize)>,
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

    pub fn add(&mut self, step: &Step) {
        let mut births = Vec::new();
        step.for_each_stirred(|at, neighbours| {
            let is_empty = neighbours.iter().all(|cell| cell.weight != Table::SELF);
            // Only state 1 counts as a neighbour, so a dying cell is the parent of no birth.
            let counts =
                |cell: &&Neighbour| self.mask & cell.weight != 0 && (cell.state == 1 || !is_empty);
            let numbered = |cell: &Neighbour| (self.numbers[cell.index], cell.weight);
            let near = neighbours.iter().filter(counts).map(numbered);
            let Some((first, _)) = near.clone().next() else { return };
            let is_born = is_empty && step.changes.binary_search(&Cell::new(at, 1)).is_ok();
            if is_born {
                births.push((at, first));
            }
            if is_born || !is_empty {
                near.for_each(|(number, _)| self.sets.join(first, number));
            } else if near
                .clone()
                .any(|(number, _)| self.sets.root(number) != self.sets.root(first))
            {
                self.gaps.insert(Gap { parts: by_part(&mut self.sets, near), parity: step.parity });
            }
        });
        self.numbers = self.next_numbers(step, &births);
    }

    /// The numbers of the next phase's cells. The `births` are in reading order.
    fn next_numbers(&self, step: &Step, mut births: &[(Point, usize)]) -> Vec<usize> {
        let mut numbers = Vec::with_capacity(step.next.len());
        let mut old = 0;
        for cell in step.next.iter() {
            if let [(at, number), later @ ..] = births
                && *at == cell.at()
            {
                numbers.push(*number);
                births = later;
                continue;
            }
            while step.now[old].at() != cell.at() {
                old += 1;
            }
            numbers.push(self.numbers[old]);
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

/// Puts together the weights of the neighbours that are in one part.
fn by_part(
    sets: &mut Sets,
    neighbours: impl Iterator<Item = (usize, usize)>,
) -> Vec<(usize, usize)> {
    let mut parts: Vec<(usize, usize)> = Vec::new();
    for (number, weight) in neighbours {
        let root = sets.root(number);
        match parts.iter_mut().find(|part| part.0 == root) {
            Some(part) => part.1 |= weight,
            None => parts.push((root, weight)),
        }
    }
    parts.sort_unstable();
    parts
}

/// If one part alone would give birth in a gap, joins it to what prevents that. Returns whether it
/// did.
fn hold_back_birth(sets: &mut Sets, table: Table, gap: &Gap) -> bool {
    let parts = by_part(sets, gap.parts.iter().copied());
    let Some(&(parent, index)) = parts.iter().find(|part| table.get(part.1)) else { return false };
    // A neighbouring part that prevents the birth by itself is preferred. Failing that, any is
    // joined, and the next sweep adds another.
    let others = parts.iter().filter(|other| other.0 != parent);
    let Some(other) = others.min_by_key(|other| table.get(index | other.1)) else { return false };
    sets.join(parent, other.0);
    true
}
