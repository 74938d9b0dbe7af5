//! A rule in plain words.
//!
//! A *clause* is one titled statement about the rule. `near` is the rule's neighbourhood. *Marks*
//! are the extra states that History, Super and Investigator add to a rule.

use std::ops::RangeInclusive;

use emberlife_life::{Marks, Neighbourhood, Ranged, Rule, Table, Transition};

/// One part of a rule.
pub struct Clause {
    pub title: &'static str,
    pub text: String,
    /// A neighbourhood that it applies to, as a [`Table`] index, and whether the middle cell then
    /// lives.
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
    // These are the `Table` weights of the neighbours NW, E, S, NE, W, SE, N and SW.
    let order =
        [256, 8, 2, 64, 32, 1, 128, 4].into_iter().filter(|weight| near.mask() & weight != 0);
    order.take(count as usize).sum::<usize>() + if live { Table::SELF } else { 0 }
}

fn plain(title: &'static str, text: &str) -> Clause {
    Clause { title, text: text.into(), example: None }
}

/// The clauses of a rule that looks only at a cell's 3 x 3 neighbourhood.
fn of_table(table: &Table) -> Vec<Clause> {
    let Some((near, [birth, survival])) = table.by_counts() else {
        return vec![plain(
            "Shapes",
            "Birth and survival depend on where a cell's live neighbours lie, as well as on \
             their number.",
        )];
    };
    let mut clauses = of_counts(near, &birth, &survival);
    match near {
        Neighbourhood::Moore => {}
        Neighbourhood::Hexagonal => clauses.push(plain(
            "Neighbours",
            "Each cell has six: on a square grid, all but those to the north-east and south-west.",
        )),
        Neighbourhood::VonNeumann => {
            clauses.push(plain("Neighbours", "Only the four cells that share a side count."))
        }
    }
    clauses
}

/// The clauses of a rule that only counts live neighbours. `birth` and `survival` are in rising
/// order. A clause that no count falls under is left out.
///
/// For `B3/S235`, a live cell dies with fewer than 2 neighbours (Underpopulation), with 4 (Death,
/// for a gap among the survival counts) or with more than 5 (Overpopulation).
fn of_counts(near: Neighbourhood, birth: &[u32], survival: &[u32]) -> Vec<Clause> {
    const LIVE: bool = true;
    const DEAD: bool = false;
    let least = survival.first().copied().unwrap_or(0);
    let most = survival.last().copied().unwrap_or(near.size());
    let gaps: Vec<_> = (least..=most).filter(|count| !survival.contains(count)).collect();

    let mut clauses = Vec::new();
    // Each clause has an example: a cell with `example_count` live neighbours, and whether it is
    // live `before` and `after` the step.
    let mut add = |title, text, example_count, before, after| {
        let example = Some((example(near, example_count, before), after));
        clauses.push(Clause { title, text, example });
    };
    if least > 0 {
        let text = format!("A live cell with fewer than {least} live neighbours dies.");
        add("Underpopulation", text, least - 1, LIVE, DEAD);
    }
    if let Some(&count) = survival.first() {
        let text = format!("A live cell with {} live neighbours lives on.", list(survival));
        add("Survival", text, count, LIVE, LIVE);
    }
    if let Some(&count) = gaps.first() {
        let text = format!("A live cell with {} live neighbours dies.", list(&gaps));
        add("Death", text, count, LIVE, DEAD);
    }
    if most < near.size() {
        let text = format!("A live cell with more than {most} live neighbours dies.");
        add("Overpopulation", text, most + 1, LIVE, DEAD);
    }
    if let Some(&count) = birth.first() {
        let text = format!("A dead cell with exactly {} live neighbours is born.", list(birth));
        add("Reproduction", text, count, DEAD, LIVE);
    }
    clauses
}

/// Spells intervals of counts, as in "3, 5 to 8".
fn list_intervals(intervals: &[RangeInclusive<i64>]) -> String {
    let words = |counts: &RangeInclusive<i64>| match (counts.start(), counts.end()) {
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least} to {most}"),
    };
    Vec::from_iter(intervals.iter().map(words)).join(", ")
}

/// The clauses of a long-range rule, which counts the live cells in a larger area.
fn of_range(ranged: &Ranged) -> Vec<Clause> {
    let itself =
        if ranged.counts_itself || ranged.area.weighs_middle() { ", itself included" } else { "" };
    let area = format!(
        "A cell counts the live cells in its {} of range {}{itself}.",
        ranged.area.name, ranged.area.range
    );
    let mut clauses = vec![plain("Neighbours", &area)];
    let [birth, survival] = &ranged.written;
    if !birth.is_empty() {
        let text = format!("A dead cell is born with a count of {}.", list_intervals(birth));
        clauses.push(plain("Reproduction", &text));
    }
    if !survival.is_empty() {
        let text = format!("A live cell lives on with a count of {}.", list_intervals(survival));
        clauses.push(plain("Survival", &text));
    }
    clauses
}

fn of_marks(marks: Marks) -> Clause {
    let text = match marks {
        Marks::History | Marks::Super => {
            "Odd states are live and even states dead. The rest only marks where cells have \
             been, except that a wall kills its neighbours."
        }
        Marks::Investigator => {
            "States above 1 stay or blink. Killers kill the live cells beside them, and eggs \
             give birth there."
        }
    };
    plain(marks.suffix(), text)
}

/// The rule in one sentence, if counts alone decide it and some count gives birth.
pub fn sentence(rule: &Rule) -> Option<String> {
    let (_, [birth, survival]) = rule.table()?.by_counts()?;
    let lives_on = match &survival[..] {
        [] => "and never lives on".into(),
        counts => format!("lives on with {}, and otherwise dies", list(counts)),
    };
    if birth.is_empty() {
        return None;
    }
    let birth = list(&birth);
    Some(format!("A cell is born with {birth} live neighbours, {lives_on}."))
}

pub fn clauses(rule: &Rule) -> Vec<Clause> {
    let mut clauses = match rule.transition() {
        Transition::Table(table) => of_table(table),
        Transition::Marked(marked) => {
            of_table(&marked.table).into_iter().chain([of_marks(marked.marks)]).collect()
        }
        Transition::File(file) => {
            let states = rule.states();
            // The diagram also looks at the cell itself.
            let neighbours = file.diagram.order.len() - 1;
            let text = format!(
                "A rule file gives each cell one of {states} states, from its own and its \
                 {neighbours} neighbours'."
            );
            [plain("Rule file", &text)]
                .into_iter()
                .chain(file.description().map(|text| plain("About", &text)))
                .collect()
        }
        Transition::Ranged(ranged) => of_range(ranged),
    };
    if rule.has_dying_states() {
        // Every state but dead and live is one generation of dying.
        let dying_states = rule.states() - 2;
        let generations = if dying_states == 1 { "generation" } else { "generations" };
        let text = format!(
            "A cell that dies stays for {dying_states} more {generations}, neither counting as a \
             neighbour nor making room for a birth."
        );
        clauses.push(plain("Dying", &text));
    }
    if rule.fills_empty_space() {
        clauses.push(plain(
            "Background",
            "Empty space comes alive under this rule, so the cells shown are those that differ \
             from it.",
        ));
    }
    clauses
}
