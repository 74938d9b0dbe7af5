//! A rule in plain words.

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

fn of_table(table: &Table) -> Vec<Clause> {
    let mut clauses = Vec::new();
    if let Some((near, [birth, survival])) = table.by_counts() {
        let least = survival.first().copied().unwrap_or(0);
        let most = survival.last().copied().unwrap_or(near.size());
        let gaps: Vec<_> = (least..=most).filter(|count| !survival.contains(count)).collect();
        // Each part has a title, a text, an example's neighbour count, and whether its cell is live
        // before and after. A part with no such count does not apply to the rule.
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
                if most < near.size() { Some(most + 1) } else { None },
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
                "Each cell has six: on a square grid, all but those to the north-east and \
                 south-west.",
            )),
            Neighbourhood::VonNeumann => {
                Some(plain("Neighbours", "Only the four cells that share a side count."))
            }
        });
    } else {
        clauses.push(plain(
            "Shapes",
            "Birth and survival depend on where a cell's live neighbours lie, as well as on \
             their number.",
        ));
    }
    clauses
}

fn of_range(ranged: &Ranged) -> Vec<Clause> {
    let counts = |intervals: &[RangeInclusive<i64>]| {
        let words = |counts: &RangeInclusive<i64>| match (counts.start(), counts.end()) {
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        Vec::from_iter(intervals.iter().map(words)).join(", ")
    };
    let own =
        if ranged.counts_itself || ranged.area.weighs_middle() { ", itself included" } else { "" };
    let area = format!(
        "A cell counts the live cells in its {} of range {}{own}.",
        ranged.area.name, ranged.area.range
    );
    let sides = [("Reproduction", "A dead cell is born"), ("Survival", "A live cell lives on")]
        .into_iter()
        .zip(&ranged.written);
    let sides = sides.filter(|side| !side.1.is_empty());
    let sides = sides.map(|((title, text), intervals)| {
        plain(title, &format!("{text} with a count of {}.", counts(intervals)))
    });
    [plain("Neighbours", &area)].into_iter().chain(sides).collect()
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

/// The rule in one sentence, if counts alone decide it.
pub fn sentence(rule: &Rule) -> Option<String> {
    let (_, [birth, survival]) = rule.table()?.by_counts()?;
    let lives_on = match &survival[..] {
        [] => "and never lives on".into(),
        counts => format!("lives on with {}, and otherwise dies", list(counts)),
    };
    let birth = Some(list(&birth)).filter(|counts| !counts.is_empty())?;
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
        let text = format!(
            "A cell that dies stays for {} more, neither counting as a neighbour nor making room \
             for a birth.",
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
            "Empty space comes alive under this rule, so the cells shown are those that differ \
             from it.",
        ));
    }
    clauses
}
