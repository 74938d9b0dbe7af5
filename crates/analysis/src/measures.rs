//! The figures of something periodic, worked out in one trip round its cycle.
//!
//! A *phase* is one generation of the cycle, and a *step* leads from one phase to the next. A
//! neighbour's *weight* is its bit in the index into the rule's table.

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_life::{Condition, Point, Rect, Rule, Table};
use rustc_hash::{FxHashMap, FxHashSet};

use super::apgcode::Coder;
use super::period::may_repeat_after;
use super::phases::{Phases, Step};

/// A change is noted in far less memory than a cell takes.
const CHANGES_A_CELL: u64 = 8;

/// The phases in which one cell changes, each with its new state.
type Changes = Vec<(u32, u8)>;

pub struct Measures {
    pub min_population: u64,
    pub max_population: u64,
    /// The mean number of cells that change in a generation.
    pub heat: f64,
    /// The size of an oscillator's box over a whole period, or of a spaceship's widest and highest
    /// phases.
    pub box_size: Option<[i64; 2]>,
    /// The generations after which it first comes back, perhaps turned.
    pub modulus: u64,
    /// The isotropic rules with the fewest and with the most conditions under which it does the
    /// same.
    pub rules: Option<[Rule; 2]>,
    /// Each cell that an oscillator uses, with the period of that cell alone.
    pub period_map: Vec<(Point, u64)>,
}

impl Measures {
    /// Measures one cycle. The *heat* is the mean number of cells that change in a generation. The
    /// *modulus* is the first generation at which the pattern is back, perhaps turned or mirrored:
    /// a glider has the period 4 and the modulus 2.
    ///
    /// An oscillator also needs a record of each cell's changes, to find that cell's own period.
    /// Returns `None` if the record would take more memory than `most_cells` cells do.
    pub fn of(
        phases: &Phases,
        coder: &Coder,
        most_cells: u64,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let period = phases.period();
        let first = phases.get(0);
        let table = phases.rule.isotropic_table();
        let mut min_population = u64::MAX;
        let mut max_population = 0;
        let mut change_count = 0;
        let mut box_of_all: Option<Rect> = None;
        let mut modulus = period;
        // For each index into the rule's table, whether that neighbourhood occurs.
        let mut is_met = [false; Table::ALL + 1];
        let mut changes_by_cell: FxHashMap<Point, Changes> = FxHashMap::default();
        if !phases.moves() {
            changes_by_cell.extend(first.iter().map(|cell| (cell.at(), Changes::new())));
        }
        // The closure returns whether to go on, which is whether the record still fits in memory.
        let fits = phases.for_each_step(progress, |step| {
            let population = step.now.len() as u64;
            min_population = min_population.min(population);
            max_population = max_population.max(population);
            change_count += step.changes.len() as u64;
            if let Some(mut bounds) = step.now.bounds() {
                // A ship's phases are laid on one corner, so that its travel does not count.
                if phases.moves() {
                    bounds = bounds.offset(-bounds.min.x, -bounds.min.y);
                }
                box_of_all = Some(box_of_all.map_or(bounds, |all| all.union(bounds)));
            }
            let may_be_modulus = (1..modulus).contains(&step.phase)
                && period.is_multiple_of(step.phase)
                && may_repeat_after(&phases.rule, step.phase);
            if may_be_modulus && coder.are_congruent(&first, step.now) {
                modulus = step.phase;
            }
            if let Some(table) = table {
                note_conditions(step, table, &mut is_met);
            }
            if phases.moves() {
                return true;
            }
            for cell in step.changes {
                changes_by_cell.entry(cell.at()).or_default().push((step.phase as u32, cell.state));
            }
            let memory_in_cells = changes_by_cell.len() as u64 + change_count / CHANGES_A_CELL;
            memory_in_cells <= most_cells
        })?;
        if !fits {
            return Ok(None);
        }
        Ok(Some(Self {
            min_population,
            max_population,
            heat: change_count as f64 / period as f64,
            box_size: box_of_all.map(|rect| [rect.width(), rect.height()]),
            modulus,
            rules: table.and_then(|table| rule_range(&phases.rule, table, &is_met)),
            period_map: period_map(&changes_by_cell, period as u32),
        }))
    }

    /// The share of an oscillator's cells whose own period passes a test.
    pub fn share_of_cells(&self, is_counted: impl Fn(u64) -> bool) -> f64 {
        let counted = self.period_map.iter().filter(|&&(_, period)| is_counted(period));
        counted.count() as f64 / self.period_map.len() as f64
    }
}

/// Each cell with its own period, in reading order. That is the least divisor of the whole period
/// after which each of the cell's changes happens again.
fn period_map(cells: &FxHashMap<Point, Changes>, whole_period: u32) -> Vec<(Point, u64)> {
    let divisors =
        Vec::from_iter((1..whole_period).filter(|&divisor| whole_period.is_multiple_of(divisor)));
    let period_of = |changes: &Changes| {
        let repeats_after = |period: &u32| {
            let later = |&(phase, state): &(u32, u8)| ((phase + period) % whole_period, state);
            changes.iter().all(|change| changes.binary_search(&later(change)).is_ok())
        };
        u64::from(divisors.iter().copied().find(repeats_after).unwrap_or(whole_period))
    };
    let mut map = Vec::from_iter(cells.iter().map(|(&at, changes)| (at, period_of(changes))));
    map.sort_unstable_by_key(|(at, _)| (at.y, at.x));
    map
}

/// Sets `is_met` for the neighbourhoods that occur in a step, by their indices into the `table`.
/// Those that have not changed were noted in an earlier step.
fn note_conditions(step: &Step, table: Table, is_met: &mut [bool]) {
    // Under B0 the cells that are stored are those that differ from the background.
    let is_background_live = table.get(0) && (table.get(Table::ALL) || step.parity == 1);
    let background = if is_background_live { Table::ALL } else { 0 };
    is_met[background] = true;
    step.for_each_changed_neighbourhood(|_, neighbours| {
        // A dying cell obeys no condition.
        let is_dying = neighbours.iter().any(|cell| cell.weight == Table::SELF && cell.state > 1);
        let live = neighbours.iter().filter(|cell| cell.state == 1);
        let index: usize = live.map(|cell| cell.weight).sum();
        if !is_dying {
            // A live background inverts every cell, and so every bit of the index.
            is_met[index ^ background] = true;
        }
    });
}

/// The least and the greatest rule that agree with `table` on the neighbourhoods that are met.
fn rule_range(rule: &Rule, table: Table, is_met: &[bool]) -> Option<[Rule; 2]> {
    let met = (0..=Table::ALL).filter(|&index| is_met[index]);
    let used = FxHashSet::from_iter(met.map(|index| Condition::of(index).example));
    let is_used = |condition: Condition| used.contains(&condition.example);
    let least = rule.with_conditions(|it| is_used(it) && table.get(it.example));
    let most = rule.with_conditions(|it| !is_used(it) || table.get(it.example));
    Some([least.ok()?, most.ok()?])
}
