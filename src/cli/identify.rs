//! `emberlife identify`.

use emberlife_analysis::budgets::DEFAULT_MAX;
use emberlife_analysis::identify::identify;
use emberlife_base::count::parse_count;
use emberlife_base::error::Result;

use super::console::ProgressLine;
use super::study::Study;
use super::world::WorldArgs;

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
