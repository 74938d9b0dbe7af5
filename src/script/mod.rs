//! LifeViewer's `[[ ]]` commands, which a pattern carries in its comments.
//!
//! A [`Script`] is the list of those commands and what they add up to. A [`Show`] is a script on
//! one world, and is a pure function from [`Time`] to the camera, the speed, the colours and the
//! figures. The viewers and the exports all ask it, so going back in time shows what was seen
//! before. [`Pastes`] change the cells, and so belong to the world's timeline. [`placement`]
//! keeps a script's places and times on their cells and generations from one file to the next.
//!
//! The *route* is the script's waypoints, which steer the camera and the speed. A *fault* is a
//! command that could not be read.

mod annotations;
mod colours;
pub mod labels;
mod paste_reader;
mod pastes;
pub mod placement;
mod player;
mod recounted_route;
#[cfg(test)]
mod round_trips;
mod show;
mod snippet;
#[cfg(test)]
mod tests;
mod text;
mod waypoints;
mod words;

use std::ops::{Range, RangeInclusive};

use emberlife_base::error::{Error, Result};
use emberlife_life::Point;

use self::annotations::Annotations;
use self::colours::Colours;
use self::paste_reader::PasteReader;
pub use self::pastes::{PasteQueue, Pastes};
pub use self::player::ScriptPlayer;
pub use self::show::{Caption, Lens, Move, Show};
use self::waypoints::Route;
pub use self::waypoints::Time;
use self::words::{Arguments, Scan, scan};

/// Commands that shape the page round LifeViewer, its menus or its inner workings. None changes
/// what is seen of the pattern.
const LAYOUT: &str = "AUTOHIDEGUI EXCLUSIVEPLAY EXTENDEDTIMING FASTLOOKUP \
    HARDRESET HEXCELLS HEXDISPLAY IGNOREEXCLUSIVE MAXIMIZE NOCOPY NOGRAPH NOGUI \
    NOPERFWARNING NOREPORT NOSOURCE NOSTEPBACK NOTHROTTLE PLAYTIME POITRANS POPUPHEIGHT POPUPWIDTH \
    QUALITY SHOWGENSTATS SHOWINFOBAR SHOWTIMING STRICT SUPPRESS THUMBLAUNCH THUMBNAIL THUMBSIZE \
    THUMBSTART THUMBZOOM TIME VIEWONLY";

/// Commands that are not obeyed, though they change the cells in LifeViewer.
const CHANGE_CELLS: &str = "DELETERANGE KILLGLIDERS MAXGRIDSIZE RANDCELLS RANDOMIZE RANDOMIZE2 \
    REVERSESTART STARTFROM XOFFSET YOFFSET";

/// The widths and heights that a script may give the viewer.
const VIEWER_SIDES: RangeInclusive<f64> = 16.0..=4096.0;

/// The most faults, and the most ignored commands, that are named.
const MOST_NAMED: usize = 20;

/// What a command is about, which decides how it is rewritten for another file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Topic {
    /// The `T` or `PAUSE` that starts the waypoint with this number.
    Waypoint(usize),
    /// The camera or the speed at that waypoint. The opening view is number 0.
    View(usize),
    /// Its message, its theme, or the way that the camera glides to it.
    Manner(usize),
    /// A setting of that waypoint that LifeViewer has and we lack.
    Foreign(usize),
    /// The `POI` that starts the point of interest with this number.
    Sight(usize),
    /// The camera at a point of interest.
    SightCamera,
    /// The label, arrow or polygon with this number.
    Annotation(usize),
    /// The generations in which the next annotations are seen.
    AnnotationTimes,
    /// Something that happens at this generation, such as a `STOP`.
    Event(u64),
    Paste,
    Other,
}

#[derive(Clone, Debug)]
struct Command {
    topic: Topic,
    /// Which of the script's words are its name and its arguments.
    words: Range<usize>,
}

/// A command that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Which of the comments it is in, from 0.
    pub comment: usize,
    pub cause: String,
}

#[derive(Default)]
pub struct Script {
    commands: Vec<Command>,
    pub autostart: bool,
    /// These count generations from the one at which the pattern was opened.
    pub stop: Option<u64>,
    pub loop_at: Option<u64>,
    /// The viewer's width and height, which pictures take.
    size: [Option<u32>; 2],
    route: Route,
    colours: Colours,
    annotations: Annotations,
    pastes: PasteReader,
    /// The commands that are not obeyed, each once.
    pub ignored: Vec<String>,
    pub faults: Vec<Fault>,
    /// The fault that took the pastes over a limit. The rest of them are then missing, so the
    /// script must not be run.
    pub refusal: Option<Fault>,
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

impl Script {
    /// Reads the commands in a pattern's comments. One that cannot be read becomes a fault, and
    /// the others still count.
    pub fn of(comments: &[String]) -> Self {
        let scan = scan(comments);
        let mut script = Self::default();
        script.check_brackets(&scan);
        let mut arguments = Arguments::new(&scan.words);
        while let Some(word) = arguments.next_word() {
            let first = arguments.position() - 1;
            let outcome = match word.is_quoted {
                true => script.route.set_message(word).map(Some),
                false => script.obey(word.text, &mut arguments),
            };
            let topic = match outcome {
                Ok(Some(topic)) => topic,
                // It is spelt like a command, but is not one that we obey.
                Ok(None) => {
                    arguments.skip_values();
                    script.ignore(word.text);
                    Topic::Other
                }
                Err(cause) => {
                    arguments.skip_to_a_command();
                    script.report(word.comment, format!("{:.40} {cause}", word.text));
                    Topic::Other
                }
            };
            script.commands.push(Command { topic, words: first..arguments.position() });
        }
        if script.pastes.has_random_cells {
            script.ignore("RANDCELLS");
        }
        script
    }

    /// Whether an ignored command would change the cells, and not only how they look.
    pub fn changes_cells(name: &str) -> bool {
        is_among(CHANGE_CELLS, name)
    }

    pub fn has_pastes(&self) -> bool {
        !self.pastes.counted_from(Point::default(), 0).is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Reports a `[[` that is joined to a command, as in `[[ZOOM 4 ]]`, or that is never closed.
    fn check_brackets(&mut self, scan: &Scan) {
        // A wiki link such as `[[LWSS]]` is prose, so only the commands that we know are reported.
        for &(comment, word) in scan.joined.iter().filter(|(_, word)| Self::knows(word)) {
            self.report(comment, format!("[[ needs a blank before {word:.40}"));
        }
        if let Some(comment) = scan.open_since {
            self.report(comment, "[[ is never closed by a ]] that stands alone".into());
        }
    }

    /// Whether a word is a command that is obeyed or quietly accepted.
    fn knows(word: &str) -> bool {
        let is_ignored =
            || matches!(Self::default().obey(word, &mut Arguments::new(&[])), Ok(None));
        words::is_command(word) && !is_ignored()
    }

    fn report(&mut self, comment: usize, cause: String) {
        if self.pastes.is_over_limit && self.refusal.is_none() {
            self.refusal = Some(Fault { comment, cause: cause.clone() });
        }
        if self.faults.len() < MOST_NAMED {
            self.faults.push(Fault { comment, cause });
        }
    }

    fn ignore(&mut self, name: &str) {
        let has_room = self.ignored.len() < MOST_NAMED || Self::changes_cells(name);
        if has_room && !self.ignored.iter().any(|known| known == name) {
            self.ignored.push(name.chars().take(40).collect());
        }
    }

    /// Takes in one command and its arguments, and returns what it is about. `None` means that it
    /// is not obeyed, and the caller is to skip its arguments and list it as ignored.
    fn obey(&mut self, name: &str, arguments: &mut Arguments) -> Result<Option<Topic>> {
        let generation_or_off = |arguments: &mut Arguments| match arguments.takes("OFF") {
            true => Ok(None),
            false => arguments.count(1).map(Some),
        };
        match name {
            "AUTOSTART" => self.autostart = arguments.switch(),
            "STOP" | "LOOP" => {
                let generation = generation_or_off(arguments)?;
                let field = if name == "STOP" { &mut self.stop } else { &mut self.loop_at };
                *field = generation;
                return Ok(Some(generation.map_or(Topic::Other, Topic::Event)));
            }
            // These are not obeyed, but their generations must be recounted for another file.
            "STARTFROM" | "POIT" if let Some(generation) = arguments.optional_count() => {
                self.ignore(name);
                return Ok(Some(Topic::Event(generation)));
            }
            // Its number is a period, which is the same from any generation.
            "TRACKLOOP" => {
                self.loop_at = Some(arguments.count(1)?);
                return self.route.obey("TRACK", arguments);
            }
            "WIDTH" => self.size[0] = Some(arguments.within(VIEWER_SIDES)? as u32),
            "HEIGHT" => self.size[1] = Some(arguments.within(VIEWER_SIDES)? as u32),
            "TITLE" => drop(arguments.text()?),
            "THEME" => return Ok(Some(self.route.set_theme(colours::read_theme(arguments)?))),
            "COLOR" | "COLOUR" => {
                let target = arguments.word("something to colour")?;
                let colour = colours::read_colour(arguments)?;
                if !self.annotations.set_colour(target, colour) {
                    self.colours.set(target, colour)?;
                }
            }
            "ANGLE" | "TILT" | "LAYERS" | "DEPTH" => {
                // Our view is always flat and upright, so a command that asks for that is not
                // listed as ignored. Nor is `DEPTH`, which matters only with several layers.
                let flat_value = if name == "LAYERS" { "1" } else { "0" };
                if !arguments.takes(flat_value) && name != "DEPTH" {
                    self.ignore(name);
                }
                arguments.skip_values();
                return Ok(Some(self.route.topic(Topic::Foreign)));
            }
            "XOFFSET" | "YOFFSET" if arguments.takes("0") => {}
            _ if is_among(LAYOUT, name) => arguments.skip_values(),
            _ if !words::is_command(name) => return Err(Error::invalid("is not a command")),
            // Each part of the script is offered the command in turn, until one takes it.
            _ if self.colours.obey(name, arguments)? => {}
            _ if let Some(topic) = self.annotations.obey(name, arguments)? => {
                return Ok(Some(topic));
            }
            _ if self.pastes.obey(name, arguments)? => return Ok(Some(Topic::Paste)),
            _ => return self.route.obey(name, arguments),
        }
        Ok(Some(Topic::Other))
    }
}
