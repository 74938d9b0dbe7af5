//! One reading of one input: the state that every format's reader works on.

use super::canvas::Canvas;
use super::comments::{Comments, Setting};
use super::recognise::{Body, recognise};
use super::text::Text;
use super::wrappers::Wrappers;
use super::{Format, Loaded, ReadOptions, apgcode, encoding, life105, macrocell, matrix, plaintext, rle};
use crate::life::{Grid, Notes, Pattern, Rule, RuleSpec};
use crate::messages::error::{Error, Result};

pub struct Reader<'a> {
    pub text: Text<'a>,
    pub comments: Comments,
    pub canvas: Canvas,
    pub states: States,
    pub options: ReadOptions<'a>,
    pub warnings: Vec<String>,
    /// What the pattern will run under.
    spec: RuleSpec,
    /// What the file itself names.
    own_grid: Grid,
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
        }
    }

    pub fn load(mut self, name: &str) -> Result<Loaded> {
        let (body, has_rest) =
            self.read().map_err(|error| error.at(format_args!("{name}:{}", self.text.number.max(1))))?;
        let (cells, dropped) = self.canvas.finish();
        let mut warnings = self.warnings;
        if dropped > 0 {
            let cells = if dropped == 1 { "1 cell".into() } else { format!("{dropped} cells") };
            warnings.push(format!("dropped {cells} outside the {}", self.own_grid.describe()));
        }
        if self.states.marks_dropped {
            warnings.push("loaded the live cells and dropped the History or Super marks".into());
        }
        if self.comments.shortened {
            warnings.push("the comments are too long to keep in full".into());
        }
        let (generation, notes) = (self.comments.generation, self.comments.into_notes());
        let kept_by = match body {
            Body::Rle => Some(Format::Rle),
            Body::Macrocell => Some(Format::Macrocell),
            Body::Plaintext { .. } | Body::Picture => Some(Format::Cells),
            Body::Life105 => (notes == Notes::default()).then_some(Format::Life106),
            Body::Matrix | Body::Apgcode => None,
        };
        Ok(Loaded {
            pattern: Pattern { cells, spec: self.spec, generation, notes },
            is_matrix: body == Body::Matrix,
            kept_by: kept_by.filter(|_| !has_rest && warnings.is_empty()),
            warnings: warnings.iter().map(|warning| format!("{name}: {warning}")).collect(),
        })
    }

    fn read(&mut self) -> Result<(Body, bool)> {
        let body = recognise(self)?;
        match body {
            Body::Rle => rle::read(self),
            Body::Plaintext { empty_rows } => plaintext::read(self, Some(empty_rows)),
            Body::Picture => plaintext::read(self, None),
            Body::Life105 => life105::read(self),
            Body::Macrocell => macrocell::read(self),
            Body::Matrix => matrix::read(self),
            Body::Apgcode => apgcode::read(self),
        }?;
        Ok((body, self.read_rest(body)?))
    }

    /// Reads to the very end, where gzip keeps its checksum. Returns whether there was any text.
    fn read_rest(&mut self, body: Body) -> Result<bool> {
        let after_end = self.text.piece().splitn(2, |&byte| byte == b'!').nth(1).unwrap_or_default();
        let (mut told, mut has_text) = (false, body == Body::Rle && !after_end.trim_ascii().is_empty());
        loop {
            self.text.wrappers = Wrappers::Outside;
            if !self.text.next_line()? && !self.text.wrappers.closed() {
                return Ok(has_text);
            }
            let line = self.text.piece().trim_ascii();
            has_text |= !line.is_empty();
            // Free text after an RLE's end is part of the format.
            let matters = if body == Body::Rle { rle::is_header(line) } else { !line.is_empty() };
            if matters && !std::mem::replace(&mut told, true) {
                self.warnings
                    .push(format!("ignored what follows the first pattern, from line {}", self.text.number));
            }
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
        self.adopt(spec)
    }

    /// Makes the pattern its own grid, whatever its comments say.
    pub fn set_grid(&mut self, grid: Grid) -> Result<()> {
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
    marks_dropped: bool,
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
