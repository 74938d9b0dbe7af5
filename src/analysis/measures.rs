//! The figures of something periodic, worked out from its cells in each phase.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::life::{Condition, Point, Rect, Rule, Shape, Table};

/// The size of an oscillator's box over a whole period, or of a spaceship's widest and highest
/// phases.
pub fn box_size(phases: &[Shape], moves: bool) -> Option<[i64; 2]> {
    let boxes = phases.iter().filter_map(Shape::bounds);
    let in_place = |rect: Rect| if moves { rect.offset(-rect.min.x, -rect.min.y) } else { rect };
    boxes.map(in_place).reduce(Rect::union).map(|rect| [rect.width(), rect.height()])
}

/// Each cell that an oscillator uses, with the period of that cell alone.
pub fn period_map(phases: &[Shape]) -> Vec<(Point, u64)> {
    let mut histories: FxHashMap<Point, Vec<(usize, u8)>> = FxHashMap::default();
    for (phase, cells) in phases.iter().enumerate() {
        for cell in cells.iter() {
            histories.entry(cell.at()).or_default().push((phase, cell.state));
        }
    }
    let whole = phases.len();
    let divisors = Vec::from_iter((1..whole).filter(|&divisor| whole.is_multiple_of(divisor)));
    let period_of = |history: &[(usize, u8)]| {
        let repeats_after = |period: &usize| {
            let later = |&(phase, state): &(usize, u8)| ((phase + period) % whole, state);
            history.iter().all(|entry| history.binary_search(&later(entry)).is_ok())
        };
        divisors.iter().copied().find(repeats_after).unwrap_or(whole) as u64
    };
    let mut map = Vec::from_iter(histories.iter().map(|(&at, history)| (at, period_of(history))));
    map.sort_unstable_by_key(|(at, _)| (at.y, at.x));
    map
}

/// The isotropic rules with the fewest and with the most conditions under which the phases follow
/// one another as they do under `rule`. `first` is the first phase's generation.
pub fn rule_range(rule: &Rule, phases: &[Shape], first: u64) -> Option<[Rule; 2]> {
    let table = rule.isotropic_table()?;
    let mut used = FxHashSet::default();
    for (passed, cells) in (0..).zip(phases) {
        // Under B0 the cells that are stored are those that differ from the background.
        let is_odd = (first % 2 + passed) % 2 == 1;
        let is_background_live = table.get(0) && (table.get(Table::ALL) || is_odd);
        let background = if is_background_live { Table::ALL } else { 0 };
        for index in neighbourhoods(cells).chain([0]) {
            used.insert(Condition::of(index ^ background).example);
        }
    }
    let is_used = |condition: Condition| used.contains(&condition.example);
    let least = rule.with_conditions(|it| is_used(it) && table.get(it.example));
    let most = rule.with_conditions(|it| !is_used(it) || table.get(it.example));
    Some([least.ok()?, most.ok()?])
}

/// The [`Table`] index of each cell that has a live one near it. A dying cell obeys no condition.
fn neighbourhoods(cells: &Shape) -> impl Iterator<Item = usize> + use<> {
    let mut indices: FxHashMap<Point, usize> = FxHashMap::default();
    for cell in cells.iter().filter(|cell| cell.state == 1) {
        for Point { x, y } in Rect::centred(3, 3).points() {
            *indices.entry(cell.at().offset(-x, -y)).or_default() |= Table::weight(x, y);
        }
    }
    for cell in cells.iter().filter(|cell| cell.state > 1) {
        indices.remove(&cell.at());
    }
    indices.into_values()
}
