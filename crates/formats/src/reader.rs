//! One reading of one input: the state that every format's reader works on.
//!
//! A *spec* is a rule with its grid. The file's *own* spec is the one that it names, which the
//! caller may override. A *setting* is a value in a header or a comment, with its line number.
//! *Marks* are the states beyond dead and live that a History or Super rule adds.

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

/// For each state, the first line that has a cell in it, or `None` if no line has.
type FirstLines = [Option<u64>; 256];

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
    /// The name of a rule that is not looked up yet, since its file may follow the pattern.
    deferred_rule: Option<Setting>,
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
            deferred_rule: None,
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

    /// Settles the grid, for a format in which the rule's file may follow the cells. A rule that is
    /// given by name is put off until [`Self::resolve_deferred_rule`], and any other is settled
    /// now. Returns the file's own grid.
    pub fn set_or_defer_spec(&mut self, setting: Option<Setting>) -> Result<Grid> {
        let text =
            setting.as_ref().map_or(String::new(), |setting| encoding::to_string(&setting.text));
        let (rule_text, grid_text) = text.split_once(':').unwrap_or((&text, ""));
        // A notation needs no file, and what is wrong with a mistyped one is best said at once.
        let is_notation = Rule::of_notation(rule_text).is_some() || rule_text.contains(['/', ',']);
        let is_name = !rule_text.trim().is_empty() && !is_notation;
        let is_overridden = self.options.rule.is_some();
        if !is_name || is_overridden {
            return self.set_spec(setting);
        }
        let Ok(grid) = grid_text.parse() else {
            // `set_spec` refuses the grid too, and blames the setting's line.
            return self.set_spec(setting);
        };
        // Life stands in for the rule meanwhile, and the states are recorded to be checked later.
        self.adopt(&RuleSpec { grid, ..RuleSpec::default() });
        self.deferred_rule = setting;
        self.states.unchecked = Some(Box::new([None; _]));
        Ok(grid)
    }

    /// Looks up the rule whose name was put off, if one was. Refuses the first line that has a
    /// state which that rule lacks.
    pub fn resolve_deferred_rule(&mut self) -> Result<()> {
        let Some(first_lines) = self.states.unchecked.take() else { return Ok(()) };
        let setting = self.deferred_rule.take();
        if self.fall_back_from_bellman(setting.as_ref(), &first_lines) {
            return Ok(());
        }
        self.set_spec(setting)?;
        let rule = &self.spec.rule;
        // `first_lines[state]` is the first line that used that state. Of the states that the rule
        // lacks, the one on the earliest line is reported.
        let lacking_states = usize::from(rule.states())..first_lines.len();
        let misuses = lacking_states.filter_map(|state| Some((first_lines[state]?, state)));
        let Some((line, state)) = misuses.min() else { return Ok(()) };
        self.text.number = line;
        Err(no_such_state(state as u64, rule))
    }

    /// Reads a `LifeBellman` pattern as plain Life if there is no file for that rule. The search
    /// programs Bellman and Barrister write such patterns, and few people have the file.
    ///
    /// `setting` is the rule that the pattern names, and `first_lines` shows which states it uses.
    /// Returns true if the fallback applies, so that the caller need not look the rule up.
    fn fall_back_from_bellman(
        &mut self,
        setting: Option<&Setting>,
        first_lines: &FirstLines,
    ) -> bool {
        let is_bellman = setting.is_some_and(|rule| rule.text == BELLMAN.as_bytes())
            && first_lines[BELLMAN_STATES.len()..].iter().all(Option::is_none);
        if !is_bellman || self.rules.has_file(BELLMAN) {
            return false;
        }
        // This maps each of Bellman's states to Life's, and is applied once all cells are read.
        let mut under_life: StateMap = [0; _];
        under_life[..BELLMAN_STATES.len()].copy_from_slice(&BELLMAN_STATES);
        self.states.at_the_end = Some(Box::new(under_life));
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

    /// The spec in a text such as `B3/S23:T20,20`. If the caller overrides the rule, no rule file
    /// is looked for, and Life stands in for a rule that cannot be parsed.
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
        // If the file is under History or Super and the caller's rule has other states, each cell's
        // state must be translated as it is read. `replaced` holds the table for that.
        let has_marks = own.rule.unmarked().is_some();
        let changes_marks = has_marks && !rule.keeps_states_of(&own.rule);
        self.states.replaced = changes_marks.then(|| ReplacedRule {
            rule: own.rule.clone(),
            new_states: Box::new(rule.inherited_from(&own.rule)),
        });
        self.own = own.clone();
        self.canvas.clip(own.grid, own.grid.rect().min);
        own.grid
    }
}

/// A file's own History or Super rule, which the caller has replaced by one with other states.
struct ReplacedRule {
    rule: Rule,
    /// What each of its states becomes under the caller's rule.
    new_states: Box<StateMap>,
}

fn no_such_state(state: u64, rule: &Rule) -> Error {
    let last = rule.states() - 1;
    Error::invalid(format!("a cell has state {state}, but rule {rule} has states 0 to {last}"))
}

/// Turns the states in a file into states of the rule.
#[derive(Default)]
pub struct States {
    rule: Rule,
    replaced: Option<ReplacedRule>,
    pub marks_dropped: bool,
    /// What becomes of the states once all are read, if the rule was settled only then.
    pub at_the_end: Option<Box<StateMap>>,
    /// The states that have been let through, for as long as the rule is not known.
    unchecked: Option<Box<FirstLines>>,
    /// The line that is being read.
    pub line: u64,
}

impl States {
    /// The state that a cell gets if the file gives it `state`. While the rule is not known, every
    /// state stays as it is, and its line is recorded for a later error.
    pub fn translate(&mut self, state: u64) -> Result<u8> {
        if let Some(first_lines) = &mut self.unchecked {
            let state = u8::try_from(state)
                .map_err(|_| Error::invalid(format!("a cell has state {state}, over 255")))?;
            first_lines[usize::from(state)].get_or_insert(self.line);
            return Ok(state);
        }
        let written_under = self.replaced.as_ref().map_or(&self.rule, |replaced| &replaced.rule);
        if state >= written_under.states().into() {
            return Err(no_such_state(state, written_under));
        }
        let state = state as u8;
        let Some(replaced) = &self.replaced else { return Ok(state) };
        let kept = replaced.new_states[usize::from(state)];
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
