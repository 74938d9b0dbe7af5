//! Many small worlds at once, which come and go as arrays of states.
//!
//! A *board* is one such world. Setting up an engine for each would take far longer than a few
//! generations do. So boards of one size and rule are put in a [`stack`], and advanced together as bit
//! planes. A board that a stack cannot take, or that runs for so long that an engine's sleeping tiles
//! pay, gets a [`Universe`](crate::Universe) of its own.
//!
//! | Module | Job |
//! |---|---|
//! | [`evolving`] | Checks a request, cuts it into jobs, and shares those among the threads |
//! | [`job`] | Runs some boards, and writes what is wanted of them |
//! | [`stack`], [`sheet`] | Pack, advance and unpack |

mod evolving;
mod job;
mod sheet;
mod stack;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use emberlife_base::error::{Error, Result};
use emberlife_life::{Edges, Pattern, Rect, Rule};

pub use self::evolving::Wanted;
use crate::logic::states::Gates;

/// What some boards have in common.
struct Kind {
    /// An empty pattern with their rule, grid and first generation.
    like: Pattern,
    /// The box of that world which an array holds.
    rect: Rect,
    /// The rule as gates, if a stack can take such boards.
    gates: Option<Gates>,
}

/// The size of some boards, and the rule and grid of each. It holds no cells, and serves any number of
/// calls.
#[derive(Clone)]
pub struct Boards {
    kinds: Vec<Arc<Kind>>,
    /// The index in `kinds` of each board. Without these there is one kind, and any number of boards.
    choices: Option<Vec<usize>>,
}

/// Whether the rule is one of Wolfram's, such as `W30`.
fn is_wolfram(rule: &Rule) -> bool {
    rule.table().is_some() && rule.to_string().starts_with('W')
}

impl Boards {
    /// Boards that are each the inclusive box `bounds` of a world with the rule and grid of `like`.
    pub fn new(like: &Pattern, bounds: [i64; 4]) -> Result<Self> {
        let rect = Rect::from_corners(bounds)?;
        let spec = &like.spec;
        spec.check_fit(Some(rect), 0)?;
        let has_plain_edges = [Edges::WRAP, Edges::Dead].contains(&spec.grid.edges());
        let is_whole_grid = spec.grid.finite_rect() == Some(rect);
        let gates = if has_plain_edges && is_whole_grid { Gates::of(&spec.rule) } else { None };
        Ok(Self { kinds: vec![Kind { like: like.cleared(), rect, gates }.into()], choices: None })
    }

    /// Boards of one size, of which board n is as `kinds[choices[n]]` says.
    pub fn mixed(kinds: &[Self], choices: Vec<usize>) -> Result<Self> {
        let is_like_first = |kind: &Self| kind.choices.is_none() && kind.size() == kinds[0].size();
        if kinds.is_empty() || !kinds.iter().all(is_like_first) {
            return Err(Error::invalid("the kinds of board must be of one size, and not be mixed"));
        }
        if let Some(choice) = choices.iter().find(|&&choice| choice >= kinds.len()) {
            return Err(Error::invalid(format!("there is no kind of board {choice}")));
        }
        Ok(Self {
            kinds: kinds.iter().map(|it| it.kinds[0].clone()).collect(),
            choices: Some(choices),
        })
    }

    /// The width and the height.
    fn size(&self) -> [usize; 2] {
        let rect = self.kinds[0].rect;
        [rect.width() as usize, rect.height() as usize]
    }

    /// Whether every rule is spelt out in full, so that no change to a file could alter it.
    pub fn needs_no_files(&self) -> bool {
        self.kinds.iter().all(|kind| kind.like.spec.rule.file().is_none())
    }
}
