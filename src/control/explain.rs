//! Why each cell does what it does, and a rule in plain words.

use std::cmp::Ordering;

use crate::engine::Universe;
use crate::life::{Neighbourhood, Point, Rect, Rule, Table, hensel_letter};
use crate::messages::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Born,
    Survives,
    /// Dies with fewer neighbours than any cell survives on.
    Lonely,
    /// Dies with more than any cell survives on.
    Crowded,
    Dies,
    /// Is already dying, under a Generations rule.
    Fades,
    StaysDead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub cell: Point,
    pub neighbours: u32,
    /// Hensel's letter for the shape that they make.
    pub letter: Option<char>,
    pub fate: Fate,
}

impl Verdict {
    pub fn reason(&self) -> String {
        let shape =
            self.letter.map_or(String::new(), |letter| format!(" (shape {}{letter})", self.neighbours));
        let with = format!(
            "with {} live neighbour{}{shape}",
            self.neighbours,
            if self.neighbours == 1 { "" } else { "s" }
        );
        match self.fate {
            Fate::Born => format!("Reproduction: this dead cell is born, {with}."),
            Fate::Survives => format!("Survival: this cell lives on, {with}."),
            Fate::Lonely => format!("Underpopulation: this cell dies, {with}."),
            Fate::Crowded => format!("Overpopulation: this cell dies, {with}."),
            Fate::Dies => format!("This cell dies, {with}."),
            Fate::Fades => "This cell is dying, and fades whatever its neighbours do.".into(),
            Fate::StaysDead => format!("This cell stays dead, {with}."),
        }
    }
}

/// The next generation's verdict on each cell of `area` that lies in the grid.
pub async fn verdicts(universe: &Universe, area: Rect) -> Result<Vec<Verdict>> {
    let spec = universe.spec();
    let Some(area) = area.intersection(spec.grid.rect()) else { return Ok(Vec::new()) };

    // Beyond a joined edge, the neighbours lie in a strip or a corner on another side of the grid.
    let mut regions: Vec<((Ordering, Ordering), Rect)> = Vec::new();
    for p in area.grown(1).points() {
        let Some(source) = spec.grid.source(p) else { continue };
        let side = (p.x.cmp(&p.x.clamp(area.min.x, area.max.x)), p.y.cmp(&p.y.clamp(area.min.y, area.max.y)));
        let side = if source == p { (Ordering::Equal, Ordering::Equal) } else { side };
        let cell = Rect::spanning(source, source);
        match regions.iter_mut().find(|region| region.0 == side) {
            Some(region) => region.1 = region.1.union(cell),
            None => regions.push((side, cell)),
        }
    }
    let mut parts = Vec::new();
    for (_, rect) in regions {
        parts.push(universe.cells_in(rect).await?);
    }
    let state = |p: Point| parts.iter().map(|cells| cells.get(p)).max().unwrap_or(0);

    let table = spec.rule.table_at(universe.generation());
    let near = spec.rule.neighbourhood();
    let survival = table.counts(near).map(|[_, survival]| survival).unwrap_or_default();
    let verdict = |cell: Point| {
        let is_live = |p: &Point| spec.grid.source(cell.offset(p.x, p.y)).is_some_and(|p| state(p) == 1);
        let index: usize =
            Rect::centred(3, 3).points().filter(is_live).map(|p| Table::weight(p.x, p.y)).sum();
        let neighbours = (index & near.mask()).count_ones();
        let fate = match (state(cell), table.get(index)) {
            (0, true) => Fate::Born,
            (0, false) => Fate::StaysDead,
            (1, true) => Fate::Survives,
            (1, false) if survival.first().is_some_and(|&least| neighbours < least) => Fate::Lonely,
            (1, false) if survival.last().is_some_and(|&most| neighbours > most) => Fate::Crowded,
            (1, false) => Fate::Dies,
            _ => Fate::Fades,
        };
        Verdict {
            cell,
            neighbours,
            letter: hensel_letter(index).filter(|_| near == Neighbourhood::Moore && neighbours > 0),
            fate,
        }
    };
    Ok(area.points().map(verdict).collect())
}

/// One part of a rule.
pub struct Clause {
    pub title: &'static str,
    pub text: String,
    /// A neighbourhood that it applies to, as a [`Table`] index, and whether the middle cell then lives.
    pub example: Option<(usize, bool)>,
}

fn list(counts: &[u32]) -> String {
    let words: Vec<_> = counts.iter().map(u32::to_string).collect();
    match &words[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => words.concat(),
    }
}

/// A neighbourhood with `count` live neighbours, spread round the middle.
fn example(near: Neighbourhood, count: u32, live: bool) -> usize {
    let order = [256, 8, 2, 64, 32, 1, 128, 4].into_iter().filter(|weight| near.mask() & weight != 0);
    order.take(count as usize).sum::<usize>() + if live { Table::SELF } else { 0 }
}

pub fn clauses(rule: &Rule) -> Vec<Clause> {
    let plain = |title, text: &str| Clause { title, text: text.into(), example: None };
    let mut clauses = Vec::new();
    if let Some((near, [birth, survival])) = rule.counts() {
        let (least, most) =
            (survival.first().copied().unwrap_or(0), survival.last().copied().unwrap_or(near.size()));
        let gaps: Vec<_> = (least..=most).filter(|count| !survival.contains(count)).collect();
        let parts = [
            (
                "Underpopulation",
                format!("A live cell with fewer than {least} live neighbours dies."),
                least.checked_sub(1),
                true,
                false,
            ),
            (
                "Survival",
                format!("A live cell with {} live neighbours lives on.", list(&survival)),
                survival.first().copied(),
                true,
                true,
            ),
            (
                "Death",
                format!("A live cell with {} live neighbours dies.", list(&gaps)),
                gaps.first().copied(),
                true,
                false,
            ),
            (
                "Overpopulation",
                format!("A live cell with more than {most} live neighbours dies."),
                (most < near.size()).then_some(most + 1),
                true,
                false,
            ),
            (
                "Reproduction",
                format!("A dead cell with exactly {} live neighbours is born.", list(&birth)),
                birth.first().copied(),
                false,
                true,
            ),
        ];
        for (title, text, count, was_live, lives) in parts {
            clauses.extend(count.map(|count| Clause {
                title,
                text,
                example: Some((example(near, count, was_live), lives)),
            }));
        }
        clauses.extend(match near {
            Neighbourhood::Moore => None,
            Neighbourhood::Hexagonal => Some(plain(
                "Neighbours",
                "Each cell has six: on a square grid, all but those to the north-east and south-west.",
            )),
            Neighbourhood::VonNeumann => {
                Some(plain("Neighbours", "Only the four cells that share a side count."))
            }
        });
    } else {
        clauses.push(plain(
            "Shapes",
            "Birth and survival depend on where a cell's live neighbours lie, as well as on their number.",
        ));
    }
    if rule.states() > 2 {
        let text = format!(
            "A cell that dies stays for {} more, neither counting as a neighbour nor making room for a birth.",
            rule.states() - 2
        );
        clauses.push(plain(
            "Dying",
            &text.replacen(
                "more",
                if rule.states() == 3 { "more generation" } else { "more generations" },
                1,
            ),
        ));
    }
    if rule.fills_empty_space() {
        clauses.push(plain(
            "Background",
            "Empty space comes alive under this rule, so the cells shown are those that differ from it.",
        ));
    }
    clauses
}
