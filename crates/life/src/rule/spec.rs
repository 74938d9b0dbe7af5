//! A rule and a grid together.

use std::fmt;
use std::str::FromStr;

use emberlife_base::error::{Error, Result};

use super::definition::Rule;
use crate::coords::Rect;
use crate::grid::{Edges, Grid};

/// A rule with the grid it runs on, written as in Golly: `B3/S23:T64,64`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleSpec {
    pub rule: Rule,
    pub grid: Grid,
}

/// A rule as it is asked for, which leaves the grid as it is unless it has a suffix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleChoice {
    pub rule: Rule,
    pub grid: Option<Grid>,
}

impl RuleChoice {
    pub fn new(rule: Rule, suffix: Option<&str>) -> Result<Self> {
        let grid = suffix.map(str::parse).transpose()?;
        RuleSpec { rule: rule.clone(), grid: grid.unwrap_or_default() }.check()?;
        Ok(Self { rule, grid })
    }
}

impl From<Rule> for RuleChoice {
    fn from(rule: Rule) -> Self {
        Self { rule, grid: None }
    }
}

impl RuleSpec {
    /// Refuses cells that have no place or state here.
    pub fn check_fit(&self, bounds: Option<Rect>, highest_state: u8) -> Result<()> {
        let Self { rule, grid } = self;
        if let Some(rect) = bounds.filter(|&rect| !grid.rect().encloses(rect)) {
            let [x0, y0, x1, y1] = rect.corners();
            let room =
                if grid.is_plane() { "coordinate limit of 2^60".into() } else { grid.describe() };
            return Err(Error::invalid(format!(
                "cells from ({x0}, {y0}) to ({x1}, {y1}) do not fit in the {room}"
            )));
        }
        if u16::from(highest_state) >= rule.states() {
            return Err(Error::invalid(format!("rule {rule} has no state {highest_state}")));
        }
        Ok(())
    }

    /// This spec with the rule that was chosen, and its grid too if it had a suffix.
    pub fn overridden(&self, choice: RuleChoice) -> RuleSpec {
        RuleSpec { rule: choice.rule, grid: choice.grid.unwrap_or(self.grid) }
    }

    /// A rule's text and its grid suffix. The colon of a Windows drive starts no suffix.
    pub fn split(text: &str) -> (&str, Option<&str>) {
        let parts = text.rsplit_once(':').filter(|(_, grid)| !grid.contains(['/', '\\']));
        parts.map_or((text, None), |(rule, grid)| (rule, Some(grid)))
    }

    /// Refuses a grid that the rule cannot run on.
    pub fn checked(self) -> Result<RuleSpec> {
        self.check().map(|()| self)
    }

    /// Refuses a grid that the rule cannot run on. Only long-range rules limit the grid.
    pub fn check(&self) -> Result<()> {
        let Self { rule, grid } = self;
        let Some(ranged) = rule.long_range() else { return Ok(()) };
        if !matches!(grid.edges(), Edges::Dead | Edges::WRAP) {
            let grid = grid.describe();
            return Err(Error::invalid(format!(
                "a long-range rule needs dead edges or a plain torus, not the {grid}"
            )));
        }
        let least = 2 * ranged.area.reach() as u64;
        let is_long_enough = |side: Option<u64>| side.is_some_and(|cells| cells >= least);
        let is_large_enough = is_long_enough(grid.width()) && is_long_enough(grid.height());
        if !grid.is_plane() && !is_large_enough {
            return Err(Error::invalid(format!(
                "under {rule} a grid needs two finite sides of at least {least} cells, twice its \
                 reach"
            )));
        }
        Ok(())
    }

    /// This rule on another grid.
    pub fn on(&self, grid: Grid) -> RuleSpec {
        RuleSpec { rule: self.rule.clone(), grid }
    }

    /// As a file should spell it.
    pub fn for_golly(&self) -> String {
        self.spelt(self.rule.for_golly())
    }

    fn spelt(&self, rule: String) -> String {
        if self.grid.is_plane() { rule } else { format!("{rule}:{}", self.grid) }
    }
}

impl FromStr for RuleSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (rule, grid) = Self::split(text);
        Ok(Self::default().overridden(RuleChoice::new(rule.parse()?, grid)?))
    }
}

impl fmt::Display for RuleSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelt(self.rule.to_string()))
    }
}
