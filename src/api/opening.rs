//! The library's calls for opening, saving and parsing a `Pattern`.

use std::path::Path;
use std::str::FromStr;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_engine::{Ages, EngineChoice, Runtime};
use emberlife_formats::apgcode::is_code;
use emberlife_formats::library::Library;
use emberlife_formats::{ReadOptions, Rulebook, cropped_rle, exact_format};
use emberlife_life::{Rule, RuleSpec, WALL};

use super::Pattern;
use crate::files::folders::Folders;
use crate::files::open::{Source, Upload};
use crate::files::patterns;
use crate::files::recipe::Recipe;
use crate::history::Timeline;
use crate::script::{Script, Show, placement};

impl Pattern {
    /// Reads an RLE, plaintext, Life 1.05 or 1.06, Macrocell, MCell, apgcode or matrix file,
    /// gzipped or not, or a pattern in a zip. A rule file is looked for where the program looks for
    /// it.
    ///
    /// As in Golly, cells that lie outside the file's own bounded grid are left out, and so is a
    /// second pattern. [`Self::open_with_warnings`] tells of those.
    pub fn open(path: impl AsRef<Path>) -> Result<Pattern> {
        Self::open_with_warnings(path).map(|(pattern, _)| pattern)
    }

    /// As [`Self::open`], with the warnings that the program would print for the file.
    pub fn open_with_warnings(path: impl AsRef<Path>) -> Result<(Pattern, Vec<String>)> {
        let rules = Folders::find().rulebook();
        let loaded = patterns::read_file(
            path.as_ref(),
            &ReadOptions { rules: Some(&rules), ..ReadOptions::default() },
        )?;
        Ok((Self(loaded.pattern), loaded.warnings))
    }

    /// Opens whatever the program takes as a pattern: a file, a save, a library name, an apgcode or
    /// one of Catagolue's addresses. `rule` is as `--rule`. Any warnings come with the pattern.
    pub fn named(name: impl AsRef<Path>, rule: Option<&str>) -> Result<(Pattern, Vec<String>)> {
        let folders = Folders::find();
        let name = name.as_ref();
        // Listing Golly's patterns takes far longer than reading an apgcode, and none is named by one.
        let library = if is_code(name.as_os_str().as_encoded_bytes()) {
            Library::new(folders.patterns().as_deref())
        } else {
            folders.library()
        };
        Self::from_source(&folders, rule, |options| Source::named(name, &library, options))
    }

    /// As [`Self::named`], from the bytes of a file.
    pub fn read(bytes: &[u8], rule: Option<&str>) -> Result<(Pattern, Vec<String>)> {
        let upload = Upload { name: "text".into(), bytes: bytes.into() };
        Self::from_source(&Folders::find(), rule, |options| Source::upload(upload, options))
    }

    /// Reads a pattern or a save by calling `source`, and applies `rule` as `--rule` would. Returns
    /// the pattern with its warnings.
    fn from_source(
        folders: &Folders,
        rule: Option<&str>,
        source: impl FnOnce(&ReadOptions) -> Result<Source>,
    ) -> Result<(Pattern, Vec<String>)> {
        let rules = folders.rulebook();
        let rule = rule.map(|rule| rules.choose(rule)).transpose()?;
        let options = ReadOptions { rule: rule.clone(), rules: Some(&rules), ..Default::default() };
        let source = source(&options)?;
        // The library does not obey a pattern's script. A save's is obeyed, because its cells come
        // from a history in which the pastes were made.
        let ignores_script = matches!(source, Source::Pattern(..));
        let recipe = Recipe { rule, ignores_script, ..Recipe::default() };
        let (pattern, mut warnings) = match source {
            Source::Pattern(loaded, _) if recipe.rule.is_none() => {
                (loaded.pattern, loaded.warnings)
            }
            // A save, or a change of rule, needs a world to work out the cells.
            source => {
                let runtime = Runtime::without_gpu(EngineChoice::Auto, Ages::Off);
                let mut opened =
                    source.open(&recipe, &runtime, Timeline::NO_CHECKPOINTS).block()?;
                opened.timeline.finish().block()?;
                (opened.timeline.pattern(&opened.notes).block()?, opened.warnings)
            }
        };
        let pattern = Self(pattern);
        if pattern.script_changes_cells() {
            let warning = "its LifeViewer script changes cells, and is left out here as in Golly; \
                           `emberlife run` makes its pastes";
            warnings.push(warning.into());
        }
        Ok((pattern, warnings))
    }

    fn script_changes_cells(&self) -> bool {
        let notes = placement::for_world(&self.0);
        let Some(frame) = notes.frame else { return false };
        let show = Show::new(&notes, frame);
        !show.pastes().is_empty()
            || show.script.ignored.iter().any(|name| Script::changes_cells(name))
    }

    /// Changes the rule to any that `--rule` takes, and the grid too if the text has a suffix. It
    /// is refused if a cell would lose its place or its state. As with `--rule`, the marks of
    /// History and Super give way to the live cells that they stand for.
    pub fn set_rule_and_grid(&mut self, text: &str) -> Result<()> {
        // Looking for the folders of rule files takes far longer than reading a notation.
        let rules = match Rule::of_notation(RuleSpec::split(text).0) {
            Some(_) => Rulebook::default(),
            None => Folders::find().rulebook().with_present(&self.0.spec.rule),
        };
        let spec = self.0.spec.overridden(rules.choose(text)?).checked()?;
        let old = &self.0.spec.rule;
        // History and Super rules have extra states, called marks, on top of a base rule's live and
        // dead. Only those may need converting.
        let has_marks = old.unmarked().is_some();
        if !has_marks || spec.rule.keeps_states_of(old) {
            return self.0.set_spec(spec);
        }
        // This table has the new state for each of the old.
        let states = spec.rule.inherited_from(old);
        if self.0.has_walls() && states[usize::from(WALL)] != WALL {
            return Err(Error::invalid(format!(
                "state {WALL} kills its neighbours, which no state of {} does",
                spec.rule
            )));
        }
        let cells = self.0.cells.restated(&states);
        spec.check_fit(cells.bounds(), cells.highest_state())?;
        self.0.cells = cells;
        self.0.spec = spec;
        Ok(())
    }

    /// Text that reads back as this very pattern: RLE, or Macrocell where that is far shorter.
    pub fn to_text(&self) -> Result<String> {
        patterns::exact_text(&self.0)
    }

    /// Writes a `.rle`, `.mc`, `.cells` or `.lif` file, or a matrix as `.npy`, `.txt`, `.csv` or
    /// `.tsv`, gzipped if `.gz` follows. An older file is replaced only once the new one is whole.
    ///
    /// A format that cannot hold the cells, the rule or the grid is an error.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let (format, packing) = exact_format(&self.0, path)?;
        patterns::write_file(&self.0, format, packing, path).map(drop)
    }

    /// The pattern as RLE, with its position, generation, rule, grid and notes, and its rule file
    /// if it needs one.
    ///
    /// A pattern from a Macrocell file or a long run can hold more cells than any text can. That is
    /// refused, with the size that it would take.
    pub fn to_rle(&self) -> Result<String> {
        patterns::rle_text(&self.0)
    }

    /// The cells in the inclusive box `[x0, y0, x1, y1]` as plain RLE, whose header and margins are
    /// those of the box.
    pub fn to_rle_in(&self, bounds: [i64; 4]) -> Result<String> {
        cropped_rle(&self.0, bounds)
    }
}

/// Reads any of the text formats.
impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        patterns::parse(text).map(Self)
    }
}
