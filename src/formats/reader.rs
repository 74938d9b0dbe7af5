//! One reading of one input: the state that every format's reader works on.

use super::canvas::Canvas;
use super::comments::{Comments, Setting};
use super::encoding;
use super::text::Text;
use crate::life::{DEFAULT_BUDGET, Grid, Rule, RuleSpec};
use crate::messages::error::{Error, Result};
use crate::messages::watch::Watch;

#[derive(Clone, Copy)]
pub struct ReadOptions<'a> {
    /// Bytes that the cells may take.
    pub budget: u64,
    /// Replaces the file's rule, and its grid too if there is a suffix. Cells are still placed and
    /// clipped by the file's own grid.
    pub rule: Option<&'a str>,
    /// Follows the reading of a file.
    pub watch: Option<&'a Watch>,
}

impl Default for ReadOptions<'_> {
    fn default() -> Self {
        Self { budget: DEFAULT_BUDGET, rule: None, watch: None }
    }
}

pub struct Reader<'a> {
    pub text: Text<'a>,
    pub comments: Comments,
    pub canvas: Canvas,
    pub states: States,
    pub options: ReadOptions<'a>,
    pub warnings: Vec<String>,
    /// What the pattern will run under.
    pub spec: RuleSpec,
    /// What the file itself names.
    pub own_grid: Grid,
    /// Whether the rows that were read are the grid.
    pub is_matrix: bool,
}

impl<'a> Reader<'a> {
    pub fn new(text: Text<'a>, options: ReadOptions<'a>) -> Self {
        Self {
            text,
            comments: Comments::default(),
            canvas: Canvas::new(options.budget),
            states: States::default(),
            options,
            warnings: Vec::new(),
            spec: RuleSpec::default(),
            own_grid: Grid::default(),
            is_matrix: false,
        }
    }

    /// Settles the rule and the grid from what the file gives, if anything. Returns the file's own grid.
    pub fn set_spec(&mut self, setting: Option<Setting>) -> Result<Grid> {
        let Some(setting) = setting.filter(|setting| !setting.text.is_empty()) else {
            return self.adopt(RuleSpec::default());
        };
        let current = std::mem::replace(&mut self.text.number, setting.line);
        let spec = self.parse_spec(&encoding::to_string(&setting.text))?;
        self.text.number = current;
        self.comments.used(&setting);
        self.adopt(spec)
    }

    /// Makes the pattern its own grid, whatever its comments say.
    pub fn set_grid(&mut self, grid: Grid) -> Result<()> {
        self.is_matrix = true;
        self.adopt(RuleSpec { grid, ..self.spec }).map(drop)
    }

    fn parse_spec(&mut self, text: &str) -> Result<RuleSpec> {
        let (rule, grid) = text.split_once(':').unwrap_or((text, ""));
        let rule = rule.trim();
        let unmarked = [("history", 7), ("super", 26)].into_iter().find_map(|(suffix, states)| {
            let (base, end) = rule.split_at_checked(rule.len().checked_sub(suffix.len())?)?;
            let base = base.parse::<Rule>().ok().filter(|base| base.states() == 2)?;
            end.eq_ignore_ascii_case(suffix).then_some((base, states))
        });
        self.states.marked = unmarked.map(|(_, states)| states);
        let rule = match unmarked {
            Some((base, _)) => base,
            None if self.options.rule.is_some() => Rule::default(),
            None => rule.parse()?,
        };
        Ok(RuleSpec { rule, grid: grid.parse()? })
    }

    fn adopt(&mut self, own: RuleSpec) -> Result<Grid> {
        self.spec = self.options.rule.map_or(Ok(own), |text| own.overridden(text))?;
        self.states.rule = self.spec.rule;
        self.own_grid = own.grid;
        self.canvas.clip(own.grid, own.grid.rect().min);
        Ok(own.grid)
    }
}

/// Turns the states in a file into states of the rule.
#[derive(Default)]
pub struct States {
    rule: Rule,
    /// The number of states of a History or Super rule, in which odd is live and even is dead.
    marked: Option<u16>,
    pub marks_dropped: bool,
}

impl States {
    pub fn translate(&mut self, state: u64) -> Result<u8> {
        let count = self.marked.unwrap_or(self.rule.states());
        if state >= count.into() {
            let rule = if self.marked.is_some() { "the rule".into() } else { format!("rule {}", self.rule) };
            return Err(Error::invalid(format!(
                "a cell has state {state}, but {rule} has states 0 to {}",
                count - 1
            )));
        }
        match self.marked {
            None => Ok(state as u8),
            Some(_) if state == 6 => Err(Error::invalid(
                "state 6 of a History or Super rule kills its neighbours, which is not supported",
            )),
            Some(_) => {
                self.marks_dropped |= state > 1;
                Ok(state as u8 & 1)
            }
        }
    }
}
