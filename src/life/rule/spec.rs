//! A rule and a grid together.

use std::fmt;
use std::str::FromStr;

use super::definition::Rule;
use crate::life::coords::Rect;
use crate::life::grid::Grid;
use crate::messages::error::{Error, Result};

/// A rule with the grid it runs on, written as in Golly: `B3/S23:T64,64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleSpec {
    pub rule: Rule,
    pub grid: Grid,
}

impl RuleSpec {
    /// Refuses cells that have no place or state here.
    pub fn check_fit(self, bounds: Option<Rect>, highest_state: u8) -> Result<()> {
        let Self { rule, grid } = self;
        if let Some(rect) = bounds.filter(|&rect| !grid.rect().encloses(rect)) {
            let [x0, y0, x1, y1] = rect.corners();
            let room = if grid.is_plane() { "coordinate limit of 2^60".into() } else { grid.describe() };
            return Err(Error::invalid(format!(
                "cells from ({x0}, {y0}) to ({x1}, {y1}) do not fit in the {room}"
            )));
        }
        if u16::from(highest_state) >= rule.states() {
            return Err(Error::invalid(format!("rule {rule} has no state {highest_state}")));
        }
        Ok(())
    }

    /// This spec with the rule that `text` gives, and its grid too if it has a suffix.
    pub fn overridden(self, text: &str) -> Result<RuleSpec> {
        Ok(match text.split_once(':') {
            Some((rule, grid)) => RuleSpec { rule: rule.parse()?, grid: grid.parse()? },
            None => RuleSpec { rule: text.parse()?, ..self },
        })
    }
}

impl FromStr for RuleSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        RuleSpec::default().overridden(text)
    }
}

impl fmt::Display for RuleSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.rule, if self.grid.is_plane() { "" } else { ":" }, self.grid)
    }
}
