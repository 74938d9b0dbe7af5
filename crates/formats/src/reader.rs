//! One reading of one input: the state that every format's reader works on.

use std::path::Path;

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_life::{DEFAULT_BUDGET, Grid, Rule, RuleChoice, RuleSpec, StateMap, WALL};

use super::canvas::Canvas;
use super::comments::{Comments, Setting};
use super::encoding;
use super::rulebook::Rulebook;
use super::text::Text;

const BELLMAN: &str = "LifeBellman";
/// Its states under Life: dead, live, once live, a catalyst's live and dead cells, and undecided.
const BELLMAN_STATES: [u8; 6] = [0, 1, 0, 1, 0, 0];

#[derive(Clone)]
pub struct ReadOptions<'a> {
    /// Bytes that the cells may take.
    pub budget: u64,
    /// Replaces the file's rule, and its grid too if there is a suffix. Cells are still placed and
    /// clipped by the file's own grid.
    pub rule: Option<RuleChoice>,
    /// Where rule files are, besides those that are built in or come with the pattern.
    pub rules: Option<&'a Rulebook>,
    /// The pixels from one cell of a picture to the next.
    pub cell_size: Option<f64>,
    /// Follows the reading of a file.
    pub progress: Option<&'a Progress>,
}

impl Default for ReadOptions<'_> {
    fn default() -> Self {
        Self { budget: DEFAULT_BUDGET, rule: None, rules: None, cell_size: None, progress: None }
    }
}

impl ReadOptions<'_> {
    /// Where the rule of a pattern in this file is looked for.
    pub fn rules_beside(&self, path: &Path) -> Rulebook {
        self.rules.unwrap_or(&Rulebook::default()).beside(path)
    }
}

/// The rule that heads a list of bare patterns, and holds for each one that names none.
#[derive(Clone, Debug)]
pub struct ListRule {
    pub text: Vec<u8>,
    pub line: u64,
    /// Whether it is on a line such as `Rule = B36/S23`, as a search program prints it.
    pub is_printed: bool,
}

pub struct Reader<'a> {
    pub text: Text<'a>,
    /// What stands for the input in messages.
    pub name: &'a str,
    pub rules: Rulebook,
    pub carried_bytes: usize,
    /// The name of a rule whose file may yet follow the pattern.
    awaited: Option<Setting>,
    pub comments: Comments,
    pub canvas: Canvas,
    pub states: States,
    pub options: ReadOptions<'a>,
    pub warnings: Vec<String>,
    /// What the pattern will run under.
    pub spec: RuleSpec,
    /// What the file itself names.
    pub own: RuleSpec,
    /// Whether the rows that were read are the grid.
    pub is_matrix: bool,
    /// The lines on which further patterns start.
    pub later_patterns: Vec<u64>,
    pub list_rule: Option<ListRule>,
}

impl<'a> Reader<'a> {
    pub fn new(text: Text<'a>, name: &'a str, options: ReadOptions<'a>) -> Self {
        Self {
            text,
            name,
            rules: options.rules.cloned().unwrap_or_default(),
            carried_bytes: 0,
            awaited: None,
            comments: Comments::default(),
            canvas: Canvas::new(options.budget),
            states: States::default(),
            options,
            warnings: Vec::new(),
            spec: RuleSpec::default(),
            own: RuleSpec::default(),
            is_matrix: false,
            later_patterns: Vec::new(),
            list_rule: None,
        }
    }

    /// Settles the rule and the grid from what the file gives, if anything. Returns the file's own
    /// grid.
    pub fn set_spec(&mut self, setting: Option<Setting>) -> Result<Grid> {
        let Some(setting) = setting.filter(|setting| !setting.text.is_empty()) else {
            return Ok(self.adopt(&RuleSpec::default()));
        };
        // An error is blamed on the setting's line, so the number is put back only on success.
        let current = std::mem::replace(&mut self.text.number, setting.line);
        let spec = self.parse_spec(&encoding::to_string(&setting.text))?;
        self.text.number = current;
        self.comments.used(&setting);
        Ok(self.adopt(&spec))
    }

    /// The same for a format that a rule file may follow. A name is then looked up by
    /// [`Self::settle_rule`].
    pub fn expect_spec(&mut self, setting: Option<Setting>) -> Result<Grid> {
        let text =
            setting.as_ref().map_or(String::new(), |setting| encoding::to_string(&setting.text));
        let (rule, grid) = text.split_once(':').unwrap_or((&text, ""));
        // What is wrong with a notation, or with the cells under it, is best said at once.
        let is_notation = Rule::of_notation(rule).is_some() || rule.contains(['/', ',']);
        let is_awaited = !rule.trim().is_empty() && !is_notation && self.options.rule.is_none();
        let (true, Ok(grid)) = (is_awaited, grid.parse()) else { return self.set_spec(setting) };
        let grid = self.adopt(&RuleSpec { grid, ..RuleSpec::default() });
        self.awaited = setting;
        self.states.awaited = Some(Box::new([0; 256]));
        Ok(grid)
    }

    /// Looks up the rule that was awaited, and checks the states that have been read against it.
    pub fn settle_rule(&mut self) -> Result<()> {
        let Some(first_lines) = self.states.awaited.take() else { return Ok(()) };
        let setting = self.awaited.take();
        if self.takes_bellman_for_life(setting.as_ref(), &first_lines[..]) {
            return Ok(());
        }
        self.set_spec(setting)?;
        let lacking =
            (0..).zip(*first_lines).skip(self.spec.rule.states().into()).filter(|seen| seen.1 > 0);
        let Some((state, line)) = lacking.min_by_key(|seen| seen.1) else { return Ok(()) };
        // The state is one that the rule lacks, so translating it gives the error for that line.
        self.text.number = line;
        self.states.translate(state).map(drop)
    }

    /// Bellman and Barrister draw a catalyst for Life in a rule file that few people have. Without
    /// that file its live cells are kept, and the pattern stays under Life.
    fn takes_bellman_for_life(&mut self, setting: Option<&Setting>, first_lines: &[u64]) -> bool {
        let is_bellman = setting.is_some_and(|rule| rule.text == BELLMAN.as_bytes())
            && first_lines[BELLMAN_STATES.len()..].iter().all(|&line| line == 0);
        if !is_bellman || self.rules.has_file(BELLMAN) {
            return false;
        }
        let mut live = [0; 256];
        live[..BELLMAN_STATES.len()].copy_from_slice(&BELLMAN_STATES);
        self.states.at_the_end = Some(Box::new(live));
        self.warnings.push(format!(
            "there is no {BELLMAN}.rule, so its live cells were taken under Life, and its undecided \
             cells for dead"
        ));
        true
    }

    /// Makes the pattern its own grid, whatever its comments say.
    pub fn set_grid(&mut self, grid: Grid) {
        self.is_matrix = true;
        self.adopt(&self.own.on(grid));
    }

    fn parse_spec(&self, text: &str) -> Result<RuleSpec> {
        let (rule, grid) = text.split_once(':').unwrap_or((text, ""));
        match self.options.rule {
            // The file's own rule then matters only if it has marks.
            Some(_) => Ok(RuleSpec { rule: rule.parse().unwrap_or_default(), grid: grid.parse()? }),
            None => RuleSpec { rule: self.rules.find(rule)?, grid: grid.parse()? }.checked(),
        }
    }

    /// Takes `own` as the file's spec, with the caller's rule in its place if there is one. Returns
    /// the file's own grid, to which the cells are clipped.
    pub fn adopt(&mut self, own: &RuleSpec) -> Grid {
        self.spec = self.options.rule.clone().map_or(own.clone(), |choice| own.overridden(choice));
        let rule = self.spec.rule.clone();
        self.states.rule = rule.clone();
        self.states.marks = (own.rule.unmarked().is_some() && !rule.keeps_states_of(&own.rule))
            .then(|| (own.rule.clone(), Box::new(rule.inherited_from(&own.rule))));
        self.own = own.clone();
        self.canvas.clip(own.grid, own.grid.rect().min);
        own.grid
    }
}

/// Turns the states in a file into states of the rule.
#[derive(Default)]
pub struct States {
    rule: Rule,
    /// The file's own History or Super rule, if another replaces it, and what then becomes of its
    /// states.
    marks: Option<(Rule, Box<StateMap>)>,
    pub marks_dropped: bool,
    /// What becomes of the states once all are read, if the rule was settled only then.
    pub at_the_end: Option<Box<StateMap>>,
    /// While the rule is not known, the first line that has each state, or 0. `line` is the present
    /// one.
    awaited: Option<Box<[u64; 256]>>,
    pub line: u64,
}

impl States {
    pub fn translate(&mut self, state: u64) -> Result<u8> {
        if let Some(first_lines) = &mut self.awaited {
            let state = u8::try_from(state)
                .map_err(|_| Error::invalid(format!("a cell has state {state}, over 255")))?;
            let first = &mut first_lines[usize::from(state)];
            *first = if *first == 0 { self.line } else { *first };
            return Ok(state);
        }
        let rule = self.marks.as_ref().map_or(self.rule.clone(), |marks| marks.0.clone());
        if state >= rule.states().into() {
            let last = rule.states() - 1;
            return Err(Error::invalid(format!(
                "a cell has state {state}, but rule {rule} has states 0 to {last}"
            )));
        }
        let (state, Some((_, map))) = (state as u8, &self.marks) else { return Ok(state as u8) };
        let kept = map[usize::from(state)];
        if state == WALL && kept != WALL {
            return Err(Error::invalid(format!(
                "state 6 kills its neighbours, which no state of {} does",
                self.rule
            )));
        }
        self.marks_dropped |= kept != state;
        Ok(kept)
    }
}
