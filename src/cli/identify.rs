//! `emberlife identify`.

use super::console::ProgressLine;
use super::study::Study;
use super::world::WorldArgs;
use crate::analysis::identify::{default_max, identify};
use crate::count::parse_count;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Give up after this many generations [default: 100,000, or 10,000 where there can be no
    /// census]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    max: Option<u64>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
}

pub fn execute(args: &Args) -> Result<()> {
    let study = Study { command: "identify", world: &args.world, as_json: args.json };
    study.ask(|runtime, pattern| {
        let max = args.max.unwrap_or(default_max(runtime, pattern));
        identify(runtime, pattern, max, &ProgressLine::new(max).progress())
    })
}
