//! What a question about a pattern came to, kept for a panel.

use super::command::Command;
use crate::analysis::census::Census;
use crate::analysis::identify::Identity;
use crate::analysis::search::Haul;
use crate::files::recipe::Recipe;
use crate::history::EventId;
use crate::life::Soup;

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

pub enum Report {
    Identity(Subject, Identity),
    Census(Subject, Census),
    /// With the recipe of the first soup.
    Haul(Recipe, Haul),
}

impl Report {
    /// What to say in one line.
    pub fn summary(&self) -> String {
        match self {
            Self::Identity(subject, identity) => {
                format!("{}: {}", subject.title(), identity.headline())
            }
            Self::Census(_, census) => {
                let counted = census.objects.iter().take(4).map(|object| {
                    format!("{} x {}", object.count, object.name.unwrap_or(&object.apgcode))
                });
                let more = (census.objects.len() > 4).then(|| "and more".into());
                Vec::from_iter([census.headline()].into_iter().chain(counted).chain(more))
                    .join("; ")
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

/// The command that opens another soup of a search.
pub fn open_soup(first: &Recipe, seed: u64) -> Command {
    Command::New(Recipe {
        soup: first.soup.and_then(|soup| Soup::new(soup.density(), seed).ok()),
        ..first.clone()
    })
}

/// How a job ended well.
pub enum Finding {
    Done(String),
    Report(Box<Report>),
}

/// A question that was put about a world.
pub struct Study {
    /// The last edit that the world had had. The answer holds for as long as that is so.
    pub line: EventId,
    /// `None` while it is being worked out.
    pub report: Option<Report>,
}
