//! `emberlife identify`.

use super::console::ProgressLine;
use super::study::Study;
use super::world::WorldArgs;
use crate::analysis::budgets::DEFAULT_MAX;
use crate::analysis::identify::identify;
use crate::count::parse_count;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Give up after this many generations
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX, value_parser = parse_count)]
    #[arg(allow_negative_numbers = true)]
    max: u64,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
}

pub fn execute(args: &Args) -> Result<()> {
    let study =
        Study { command: "identify", world: &args.world, max: args.max, as_json: args.json };
    study.ask(|runtime, pattern| {
        identify(runtime, pattern, args.max, &ProgressLine::new(args.max).progress())
    })
}
