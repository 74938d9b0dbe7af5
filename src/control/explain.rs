//! Why each cell does what it does.
//!
//! A *verdict* gives one cell's *fate* in the next generation, and the neighbours that decide it.

use std::cmp::Ordering;

use emberlife_base::error::Result;
use emberlife_engine::Universe;
use emberlife_engine::reference::{Grounds, Judge};
use emberlife_life::{
    Method, Neighbourhood, Point, Rect, Rule, RuleSpec, Span, Table, hensel_letter,
};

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
    /// Under a rule whose states are not just live and dead.
    Turns {
        from: u8,
        to: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub cell: Point,
    pub neighbours: i64,
    /// Hensel's letter for the shape that they make.
    pub letter: Option<char>,
    pub fate: Fate,
}

impl Verdict {
    pub fn reason(&self, rule: &Rule) -> String {
        // The shape that the neighbours make is of interest only if the rule looks at it.
        let goes_by_shape = rule.table().is_some_and(|table| table.by_counts().is_none());
        let shape = match self.letter {
            Some(letter) if goes_by_shape => format!(", in the shape {}{letter}", self.neighbours),
            _ => String::new(),
        };
        let has = match self.neighbours {
            0 => "has no live neighbours".into(),
            1 => format!("has 1 live neighbour{shape}"),
            count => format!("has {count} live neighbours{shape}"),
        };
        match self.fate {
            Fate::Born => format!("This empty cell {has}. That is just right, so a cell is born."),
            Fate::Survives => format!("This live cell {has}. That suits it, so it lives on."),
            Fate::Lonely => format!("This live cell {has}. That is too few, so it dies."),
            Fate::Crowded => format!("This live cell {has}. That is too many, so it dies."),
            Fate::Dies => format!("This live cell {has}, so it dies."),
            Fate::Fades => "This cell is dying, and fades whatever its neighbours do.".into(),
            Fate::Turns { from, to } if from == to => {
                format!("This cell stays in state {}.", rule.describe_state(to))
            }
            Fate::Turns { from, to } => {
                format!(
                    "This cell goes from state {} to {}.",
                    rule.describe_state(from),
                    rule.describe_state(to)
                )
            }
            Fate::StaysDead => format!("This empty cell {has}, so it stays empty."),
        }
    }
}

/// The next generation's verdict on each cell of `area` that lies in the grid.
pub async fn verdicts(universe: &Universe, area: Rect) -> Result<Vec<Verdict>> {
    let spec = universe.spec();
    let Some(area) = area.intersection(spec.grid.rect()) else { return Ok(Vec::new()) };

    // The cells of `area` need their neighbours too, so `frame` adds a margin. Where the grid's
    // edges are joined, a point of the margin stands for a `source` cell elsewhere: on a torus, the
    // column left of the first is the last.
    //
    // One box round all the sources could be the whole grid, so they are read as up to nine small
    // boxes. A box's key compares its points with `area` in x and in y: (Less, Equal) is the left
    // margin, and (Less, Less) the top left corner. Points that are their own source all share
    // (Equal, Equal).
    let mut regions: Vec<((Ordering, Ordering), Rect)> = Vec::new();
    let frame = area.grown(spec.rule.range());
    for p in frame.points() {
        let Some(source) = spec.grid.source(p) else { continue };
        let side = (
            p.x.cmp(&p.x.clamp(area.min.x, area.max.x)),
            p.y.cmp(&p.y.clamp(area.min.y, area.max.y)),
        );
        let side = if source == p { (Ordering::Equal, Ordering::Equal) } else { side };
        let cell = Rect::spanning(source, source);
        match regions.iter_mut().find(|(key, _)| *key == side) {
            Some((_, rect)) => *rect = rect.union(cell),
            None => regions.push((side, cell)),
        }
    }
    let mut parts = Vec::new();
    for (_, rect) in regions {
        parts.push(universe.cells_in(rect).await?);
    }
    // A part reads 0 outside its own region, and parts agree where they overlap.
    let state = |p: Point| parts.iter().map(|cells| cells.get(p)).max().unwrap_or(0);

    let states = Vec::from_iter(frame.points().map(|p| spec.grid.source(p).map_or(0, state)));
    Ok(judge(spec, universe.generation(), &states, area))
}

/// Names what happens to a cell in `state`, which is 0 for dead, 1 for live and more for dying.
/// `lives` says whether it is live in the next generation. `survival` has the least and the most
/// `neighbours` that any cell survives on, if the rule goes by counts.
fn fate(state: u8, lives: bool, neighbours: i64, survival: Option<(i64, i64)>) -> Fate {
    match (state, lives) {
        (0, true) => Fate::Born,
        (0, false) => Fate::StaysDead,
        (1, true) => Fate::Survives,
        (1, false) if survival.is_some_and(|(least, _)| neighbours < least) => Fate::Lonely,
        (1, false) if survival.is_some_and(|(_, most)| neighbours > most) => Fate::Crowded,
        (1, false) => Fate::Dies,
        _ => Fate::Fades,
    }
}

/// The least and the most neighbours that a live cell survives on, such as (2, 3) in Life. It is
/// `None` if the rule does not go by counts, or no cell survives. `generation` matters for a rule
/// in which empty space comes alive, whose stored form may change from one generation to the next.
fn survival_range(rule: &Rule, generation: u64) -> Option<(i64, i64)> {
    match rule.method() {
        Method::Circuit(table) => {
            let [_birth, survival] = table.stored(generation).counts(rule.neighbourhood())?;
            Some((i64::from(*survival.first()?), i64::from(*survival.last()?)))
        }
        Method::Count(ranged) => {
            let [_birth, survival] = ranged.stored(generation);
            Some((*survival.first()?.start(), *survival.last()?.end()))
        }
        Method::Lookup(_) => None,
    }
}

/// Asks the reference engine what each cell of `area` does next, and returns a verdict for each.
/// `states` has the cells row by row, for `area` and a margin as wide as the rule's range.
fn judge(spec: &RuleSpec, generation: u64, states: &[u8], area: Rect) -> Vec<Verdict> {
    let frame = area.grown(spec.rule.range());
    let near = spec.rule.neighbourhood();
    let survival = survival_range(&spec.rule, generation);
    let mut verdicts = Vec::new();
    Judge::new(spec, generation).each_cell(states, frame, |cell, judgement| {
        let state = states[frame.index(cell)];
        // A table's index has a bit for each cell of the 3 x 3 square, and the mask keeps the
        // neighbours. The letter names their shape in Hensel notation, as the `a` of `B2a` does. A
        // rule that goes by states has no count.
        let (neighbours, letter) = match judgement.grounds {
            Grounds::TableIndex(index) => {
                let neighbours = (index & near.mask()).count_ones().into();
                let has_letter = near == Neighbourhood::Moore && neighbours > 0;
                (neighbours, if has_letter { hensel_letter(index) } else { None })
            }
            Grounds::Count(neighbours) => (neighbours, None),
            Grounds::States => (0, None),
        };
        let fate = match judgement.grounds {
            Grounds::States => Fate::Turns { from: state, to: judgement.next },
            _ => fate(state, judgement.next == 1, neighbours, survival),
        };
        verdicts.push(Verdict { cell, neighbours, letter, fate });
    });
    verdicts
}

/// The cells that decide the fate of `cell`, as offsets from it. Each box is one row high, and
/// holds a run of such cells. Life has four:
///
/// ```text
/// a a a
/// b . c
/// d d d
/// ```
pub fn neighbours(spec: &RuleSpec, cell: Point) -> Vec<Rect> {
    let mask = spec.rule.neighbourhood().mask();
    // `Span::all` joins cells of equal weight into runs, and leaves out those of weight 0. Only the
    // sign of a weight is kept, so that unequal weights do not split a run.
    let spans = match spec.rule.long_range() {
        Some(ranged) => Span::all(ranged.area.extent(), |at| {
            ranged.area.weight_for(cell, spec.grid.rect(), at).signum()
        }),
        None => Span::all(Rect::centred(3, 3), |at| (mask & Table::weight(at.x, at.y) != 0).into()),
    };
    let rect = |span: Span| {
        Rect::sized(
            Point::new(span.first.into(), span.row.into()),
            (span.last - span.first + 1).into(),
            1,
        )
    };
    spans.into_iter().map(rect).collect()
}
