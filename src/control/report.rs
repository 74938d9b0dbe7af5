//! What a question about a pattern came to, kept for a panel.
//!
//! A *soup* is a random starting pattern. A search runs many, and its *haul* lists the objects that
//! they left, its *finds*. An *apgcode* is Catagolue's name for an object.

use std::path::PathBuf;

use emberlife_analysis::apgcode::describe;
use emberlife_analysis::census::Census;
use emberlife_analysis::explore::{Behaviour, ExploredRule};
use emberlife_analysis::identify::Identity;
use emberlife_analysis::search::{Find, Haul, Mix, Soups, seed_name};
use emberlife_life::{Notes, Pattern, Rect, RuleSpec, Soup};

use super::command::{Command, Prompt};
use crate::files::patterns::{parse, posting_text};
use crate::files::recipe::{EdgeKind, Recipe};
use crate::history::EventId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Subject {
    World,
    Selection,
}

impl Subject {
    pub fn title(self) -> &'static str {
        match self {
            Self::World => "The world",
            Self::Selection => "The selection",
        }
    }
}

/// The most kinds of object that a census's summary names.
const MOST_SUMMARISED: usize = 4;

pub enum Report {
    Identity(Subject, Identity),
    Census(Subject, Census),
    Haul(Box<Soups>, Haul),
}

impl Report {
    /// What to say in one line.
    pub fn summary(&self) -> String {
        match self {
            Self::Identity(subject, identity) => {
                format!("{}: {}", subject.title(), identity.headline())
            }
            Self::Census(subject, census) => {
                let counted = census.objects.iter().take(MOST_SUMMARISED).map(|object| {
                    format!("{} x {}", object.count, object.name.unwrap_or(&object.apgcode))
                });
                let headline = match subject {
                    Subject::World => census.headline(),
                    Subject::Selection => format!("{}: {}", subject.title(), census.headline()),
                };
                let mut parts = vec![headline];
                parts.extend(counted);
                if census.objects.len() > MOST_SUMMARISED {
                    parts.push("and more".into());
                }
                parts.join("; ")
            }
            Self::Haul(_, haul) => haul.headline(),
        }
    }

    /// All of it, as the command line prints it.
    pub fn text(&self) -> String {
        match self {
            Self::Identity(_, identity) => identity.to_string(),
            Self::Census(_, census) => census.to_string(),
            Self::Haul(_, haul) => haul.to_string(),
        }
    }
}

/// The command that opens a soup of a search.
pub fn open_soup(soups: &Soups, seed: u64) -> Command {
    let Mix::Fill { rect, density } = soups.mix else {
        // A soup of Catagolue's is opened by its address.
        return Command::OpenText(soups.address(seed).unwrap_or_default());
    };
    Command::New(Recipe {
        rule: Some(soups.overlay.rule().into()),
        size: Some([rect.width() as u64, rect.height() as u64]),
        edges: Some(EdgeKind::Open),
        soup: Soup::new(density, seed).ok(),
        ..Recipe::default()
    })
}

/// The command that opens what a search has found, by itself.
pub fn open_find(soups: &Soups, find: &Find) -> Command {
    let seed = seed_name(find.seed, &find.soup);
    let comments = [format!("{}, from the soup with seed {seed}", find.apgcode)];
    let notes = Notes {
        name: Some(describe(&find.apgcode)),
        comments: comments.into_iter().chain(find.soup.clone()).collect(),
        ..Notes::default()
    };
    let (shape, _) = find.picture.anchored();
    let cells = shape.to_cells();
    let pattern = Pattern { cells, notes, spec: soups.overlay.spec.clone(), generation: 0 };
    match posting_text(&pattern) {
        Ok(text) => Command::OpenText(text),
        // An object that cannot be written as text is shown in the soup that made it.
        Err(_) => open_soup(soups, find.seed),
    }
}

/// How far a search over rules has come.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Exploration {
    pub tried: u64,
    /// The best of the rules that settle and have ships, in order.
    pub best: Vec<ExploredRule>,
}

impl Exploration {
    /// The rules that the rule editor lists.
    const MOST_KEPT: usize = 12;

    pub fn add(&mut self, found: ExploredRule) {
        self.tried += 1;
        if found.behaviour == Behaviour::Settles && !found.ships.is_empty() {
            self.best.push(found);
            ExploredRule::rank(&mut self.best);
            self.best.truncate(Self::MOST_KEPT);
        }
    }
}

/// The rarest ship that was found under a rule, unless every one is too large for its code to spell.
pub fn ship_of(found: &ExploredRule) -> Option<Pattern> {
    let rule = found.rule.parse().ok()?;
    found.ships.iter().find_map(|ship| {
        let cells = parse(&ship.apgcode).ok()?.cells;
        let name = Some(format!("A {} ship", ship.speed));
        let notes = Notes { name, comments: vec![ship.apgcode.clone()], ..Notes::default() };
        Some(Pattern { cells, notes, spec: RuleSpec::clone(&rule), generation: 0 })
    })
}

/// The command that opens a rule with its rarest ship.
pub fn open_ship(found: &ExploredRule) -> Option<Command> {
    posting_text(&ship_of(found)?).ok().map(Command::OpenText)
}

/// How a job ended well.
pub enum Finding {
    Done(String),
    Report(Box<Report>),
    Rules(Exploration),
    Script(Box<ScriptEnding>),
    /// A script has raised an exception, and this is its traceback.
    Traceback(String),
}

/// What a job says while it runs.
pub enum News {
    /// What a search has found so far.
    Finds(Box<Report>),
    Rules(Exploration),
    Message(String),
    Prompt(Prompt),
}

/// One of Golly's scripts, and what it is to work on.
pub struct Errand {
    pub script: PathBuf,
    pub world: Pattern,
    pub selection: Option<Rect>,
    pub name: String,
}

/// What a script has left.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptEnding {
    /// This is there if it changed the cells or the rule.
    pub world: Option<Pattern>,
    /// This is there if all that it did to the world was to run it.
    pub generation: Option<u64>,
    pub selection: Option<Rect>,
    pub clipboard: Option<String>,
    pub message: String,
    /// Whether it asked for the view to be fitted.
    pub fits: bool,
}

/// A question that was put about a world.
pub struct Study {
    /// The last edit that the world had had or was to have. The answer holds for as long as that is
    /// so.
    pub head: EventId,
    /// `None` while it is being worked out.
    pub report: Option<Report>,
}
