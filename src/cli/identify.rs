//! `emberlife identify`.

use super::console::{self, ProgressLine};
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
    let (runtime, pattern) = args.world.for_study("identify")?;
    let max = args.max.unwrap_or(default_max(&runtime, &pattern));
    let identity = identify(&runtime, &pattern, max, &ProgressLine::new(max).progress())?;
    console::answer(&identity, args.json)
}
