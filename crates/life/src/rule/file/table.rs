//! The `@TABLE` section: variables, and transitions of which the first that matches is applied.
//!
//! A *ring* is a cell's neighbours, in the order in which a transition lists them. The *matcher*
//! collects the transitions, and compiles them to a decision diagram.

use std::collections::BTreeMap;

use emberlife_base::error::{Error, Result};

use super::lines::{Lines, state_count};
use super::matching::{Matcher, StateSet};
use crate::rule::diagram::{Diagram, Neighbour, Neighbour::*};

/// Each neighbourhood's name, its cells in the order that a transition lists them, and its
/// symmetries.
#[rustfmt::skip]
pub(super) const NEIGHBOURHOODS: [(&str, &[Neighbour], &[&str]); 4] = [
    ("vonNeumann", &[North, East, South, West], &["rotate4", "rotate4reflect", "reflect_horizontal"]),
    ("Moore", &[North, NorthEast, East, SouthEast, South, SouthWest, West, NorthWest],
        &["rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal"]),
    ("hexagonal", &[North, East, SouthEast, South, West, NorthWest],
        &["rotate2", "rotate3", "rotate6", "rotate6reflect"]),
    ("oneDimensional", &[West, East], &["reflect"]),
];

#[derive(Clone, Copy)]
enum Symmetry {
    /// The ring of neighbours can be turned to so many positions, and perhaps turned over.
    Ring {
        turns: usize,
        mirrored: bool,
    },
    AnyOrder,
}

impl Symmetry {
    /// The symmetry with this name. `offered` are those that the neighbourhood has besides `none`
    /// and `permute`.
    fn named(name: &str, offered: &[&str]) -> Result<Self> {
        // The number in a name such as `rotate4reflect` counts its turns.
        let turns = name.matches(char::is_numeric).collect::<String>().parse().unwrap_or(1);
        match name {
            "permute" => Ok(Self::AnyOrder),
            // A cell on a line has two neighbours, so reflecting them gives every order.
            "reflect" if offered == ["reflect"] => Ok(Self::AnyOrder),
            _ if name == "none" || offered.contains(&name) => {
                Ok(Self::Ring { turns, mirrored: name.contains("reflect") })
            }
            _ => Err(Error::invalid(format!(
                "this neighbourhood's symmetries are none, permute, {}; not {name:?}",
                offered.join(", ")
            ))),
        }
    }
}

#[derive(Default)]
struct Settings {
    states: Option<usize>,
    neighbourhood: Option<(&'static [Neighbour], &'static [&'static str])>,
    symmetry: Option<Symmetry>,
}

impl Settings {
    /// Takes in one `key:value` line from the table's heading.
    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match key.to_ascii_lowercase().as_str() {
            "n_states" | "num_states" => self.states = Some(state_count(value)?),
            "neighborhood" | "neighbourhood" => {
                let known = NEIGHBOURHOODS.iter().find(|known| known.0.eq_ignore_ascii_case(value));
                let &(_, ring, symmetries) = known.ok_or_else(|| {
                    Error::invalid(format!(
                        "the neighborhood is vonNeumann, Moore, hexagonal or oneDimensional, not \
                         {value:?}"
                    ))
                })?;
                self.neighbourhood = Some((ring, symmetries));
            }
            "symmetries" => {
                let (_, offered) = self
                    .neighbourhood
                    .ok_or_else(|| Error::invalid("neighborhood must come before symmetries"))?;
                self.symmetry = Some(Symmetry::named(&value.to_ascii_lowercase(), offered)?);
            }
            _ => {
                return Err(Error::invalid(format!(
                    "{key:?} is not n_states, neighborhood or symmetries"
                )));
            }
        }
        Ok(())
    }

    /// The number of states, the ring of neighbours and the symmetry, which must all have been set.
    fn complete(&self) -> Result<(usize, &'static [Neighbour], Symmetry)> {
        let (Some(states), Some((ring, _)), Some(symmetry)) =
            (self.states, self.neighbourhood, self.symmetry)
        else {
            return Err(Error::invalid(
                "n_states, neighborhood and symmetries must all come first",
            ));
        };
        Ok((states, ring, symmetry))
    }
}

struct Table<'a> {
    states: usize,
    ring: &'static [Neighbour],
    variables: BTreeMap<&'a str, Vec<u8>>,
    matcher: Matcher,
}

/// Reads the section, and returns the number of states and the compiled rule.
pub fn read(lines: &mut Lines) -> Result<(usize, Diagram)> {
    let mut settings = Settings::default();
    let mut table_so_far = None;
    // `lines.number` is the line that an error is blamed on, which so far is the section's title.
    let heading = lines.number;
    for line in lines.by_ref() {
        let line = line.split('#').next().unwrap_or_default().trim();
        if let Some((key, value)) = line.split_once(':') {
            // The symmetry may change from one transition to the next.
            if table_so_far.is_some() && !key.trim().eq_ignore_ascii_case("symmetries") {
                return Err(Error::invalid("settings come before the variables and transitions"));
            }
            settings.set(key.trim(), value.trim())?;
            continue;
        }
        let (states, ring, symmetry) = settings.complete()?;
        let table = table_so_far.get_or_insert_with(|| Table::new(states, ring));
        match line.strip_prefix("var").filter(|rest| rest.starts_with(char::is_whitespace)) {
            Some(definition) => table.define(definition)?,
            None => table.add(line, symmetry)?,
        }
    }
    // Errors from here on are about the whole table, so they are blamed on its heading.
    lines.number = heading;
    let (states, ring, _) = settings.complete()?;
    let table = table_so_far.unwrap_or_else(|| Table::new(states, ring));
    Ok((states, table.matcher.compile(ring)?))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ', '\t', '{', '}']).filter(|word| !word.is_empty())
}

/// Splits a transition into its terms: states, variables and sets in braces. A line of just `count`
/// letters and digits is the short form, in which each character is a term.
fn terms(line: &str, count: usize) -> Vec<&str> {
    if line.len() == count && line.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return (0..count).map(|at| &line[at..=at]).collect();
    }
    let mut is_in_set = false;
    let separates = |c: char| {
        match c {
            '{' => is_in_set = true,
            '}' => is_in_set = false,
            _ => {}
        }
        !is_in_set && (c == ',' || c.is_whitespace())
    };
    line.split(separates).filter(|term| !term.is_empty()).collect()
}

impl<'a> Table<'a> {
    fn new(states: usize, ring: &'static [Neighbour]) -> Self {
        Self { states, ring, variables: BTreeMap::new(), matcher: Matcher::new(states) }
    }

    /// The states in a list of states and variables, each once and in the order given.
    fn values(&self, list: &str) -> Result<Vec<u8>> {
        let mut values = Vec::new();
        for word in words(list) {
            let more = match (self.variables.get(word), word.parse::<usize>()) {
                (Some(known), _) => known.clone(),
                (None, Ok(state)) if state < self.states => vec![state as u8],
                (None, Ok(state)) => {
                    return Err(Error::invalid(format!(
                        "there is no state {state}, since n_states is {}",
                        self.states
                    )));
                }
                (None, Err(_)) => {
                    return Err(Error::invalid(format!(
                        "{word:?} is neither a state nor a variable"
                    )));
                }
            };
            let known = StateSet::of(&values);
            values.extend(more.into_iter().filter(|&state| !known.has(state)));
        }
        if values.is_empty() {
            Err(Error::invalid("a set needs at least one state"))
        } else {
            Ok(values)
        }
    }

    /// Reads what follows `var`, such as `a={0,1}`. The list may name earlier variables.
    fn define(&mut self, definition: &'a str) -> Result<()> {
        let parts = definition.split_once(['=', '{']).filter(|(name, _)| words(name).count() == 1);
        let (name, list) =
            parts.ok_or_else(|| Error::invalid("a variable is written as var a={0,1}"))?;
        self.variables.insert(name.trim(), self.values(list)?);
        Ok(())
    }

    /// Adds the transition on one line, once for each choice of states for its bound variables.
    fn add(&mut self, line: &str, symmetry: Symmetry) -> Result<()> {
        // The terms are the cell, its neighbours and the next state.
        let count = self.ring.len() + 2;
        let terms = terms(line, count);
        if terms.len() != count {
            return Err(Error::invalid(format!(
                "a transition has {count} parts (the cell, {} neighbours and the next state), \
                 not {}",
                self.ring.len(),
                terms.len()
            )));
        }
        let values: Vec<_> = terms.iter().map(|term| self.values(term)).collect::<Result<_>>()?;

        // A variable that is used twice is bound: it stands for the same state each time.
        let is_bound = |term: &&str| {
            self.variables.contains_key(term)
                && terms.iter().filter(|other| *other == term).count() > 1
        };
        let bound: BTreeMap<&str, &Vec<u8>> =
            terms.iter().copied().zip(&values).filter(|(term, _)| is_bound(term)).collect();
        let output = count - 1;
        if values[output].len() > 1 && !bound.contains_key(terms[output]) {
            return Err(Error::invalid(
                "the next state must be one state, or a variable that the transition uses",
            ));
        }
        let combinations = bound
            .values()
            .fold(1u64, |product, values| product.saturating_mul(values.len() as u64));
        // This refuses the table if so many more transitions would make it too large.
        self.matcher.foresee(combinations)?;
        let mut sets = Vec::from_iter(values.iter().map(|values| StateSet::of(values)));
        for combination in 0..combinations as usize {
            // The combination's number has a digit for each bound variable, which picks its state.
            // With a = {1, 2} and b = {3, 4}, the numbers 0 to 3 give (a, b) = (1, 3), (2, 3),
            // (1, 4) and (2, 4). That is Golly's order, with the first name in the alphabet
            // changing fastest. It matters because the first transition that matches wins.
            let mut digits = combination;
            let mut next = values[output][0];
            for (name, values) in &bound {
                let state = values[digits % values.len()];
                digits /= values.len();
                for (set, _) in sets.iter_mut().zip(&terms).filter(|(_, term)| *term == name) {
                    *set = StateSet::of(&[state]);
                }
                if terms[output] == *name {
                    next = state;
                }
            }
            self.add_forms(sets[0], &sets[1..output], next, symmetry)?;
        }
        Ok(())
    }

    /// Adds a transition in every arrangement of its neighbours that the symmetry gives.
    fn add_forms(
        &mut self,
        middle: StateSet,
        ring: &[StateSet],
        next: u8,
        symmetry: Symmetry,
    ) -> Result<()> {
        let Symmetry::Ring { turns, mirrored } = symmetry else {
            return self.matcher.add_in_any_order(middle, ring, next);
        };
        let mut ring = ring.to_vec();
        let step = ring.len() / turns;
        let mirror_images = if mirrored { 2 } else { 1 };
        for _ in 0..mirror_images {
            for _ in 0..turns {
                self.matcher.add(middle, &ring, next)?;
                ring.rotate_left(step);
            }
            // The ring starts at north, so reversing the rest mirrors it left to right.
            ring[1..].reverse();
        }
        Ok(())
    }
}
