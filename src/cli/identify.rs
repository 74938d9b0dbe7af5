//! `emberlife identify`.

use serde::Serialize;

use super::console::{self, Progress};
use super::world::{Drawing, History, WorldArgs};
use crate::analysis::identify::{Behaviour, DEFAULT_LIMIT, identify};
use crate::engine::Ages;
use crate::messages::count::parse_count;
use crate::messages::error::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Give up after this many generations
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LIMIT, value_parser = parse_count, allow_negative_numbers = true)]
    max: u64,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
}

/// Scripts depend on these names.
#[derive(Default, Serialize)]
struct Answer {
    kind: &'static str,
    period: Option<u64>,
    dx: Option<i64>,
    dy: Option<i64>,
    generation: Option<u64>,
}

pub fn execute(args: &Args) -> Result<()> {
    if !args.world.is_given() {
        return Err(Error::invalid(
            "identify needs a pattern: a file, a library name, an apgcode, or - for standard input",
        ));
    }
    args.world.warn_of_idle_options(Drawing::Nothing);
    let opened =
        args.world.open_headless(&args.world.recipe()?, Ages::Off, History::Off, Drawing::Nothing)?;
    if let Some(warning) = opened.later_edits_warning("identify") {
        console::warn(warning);
    }
    let (universe, mut progress) = (opened.timeline.universe(), Progress::new(args.max));
    let behaviour =
        identify(universe.config(), &universe.pattern()?, args.max, |passed| progress.reach(passed))?;
    drop(progress);
    if !args.json {
        return console::say(behaviour);
    }
    let unknown = Answer { kind: behaviour.kind(), ..Answer::default() };
    let answer = match behaviour {
        Behaviour::Repeats { generation, period, dx, dy } => Answer {
            period: Some(period),
            dx: Some(dx),
            dy: Some(dy),
            generation: Some(generation),
            ..unknown
        },
        Behaviour::Dies { generation } => Answer { generation: Some(generation), ..unknown },
        Behaviour::Unknown { .. } => unknown,
    };
    console::say(serde_json::to_string(&answer).expect("an answer is plain data"))
}
