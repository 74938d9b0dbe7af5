//! `emberlife` and `emberlife term`: the two viewers.

use std::io::IsTerminal;

use super::console;
use super::world::{Drawing, EngineChoice, WorldArgs};
use crate::control::Launch;
use crate::files::folders::Folders;
use crate::messages::error::{Error, Result};
use crate::{terminal, window};

#[derive(clap::Args)]
pub struct TermArgs {
    /// Start running at once
    #[arg(long)]
    pub run: bool,
    #[command(flatten)]
    pub world: WorldArgs,
}

fn launch(args: &WorldArgs, run: bool) -> Result<Launch> {
    let world = if args.is_given() { Some((args.source()?, args.recipe()?)) } else { None };
    Ok(Launch { world, run, palette: args.palette.clone(), budget: args.memory, folders: Folders::find() })
}

pub fn window(args: &WorldArgs, run: bool) -> Result<()> {
    args.warn_of_idle_options(Drawing::OnAdapter);
    let mut launch = Some(launch(args, run)?);
    let hardware =
        window::Hardware { adapter: args.adapter.clone(), compute: args.engine != EngineChoice::Cpu };
    match (window::run(&mut launch, hardware), launch) {
        (Err(error @ Error::Unavailable(_)), Some(launch)) => {
            console::warn(format_args!("{error}. Using the terminal viewer."));
            terminal::run(launch, args.gpu()?)
        }
        (outcome, _) => outcome,
    }
}

pub fn terminal(args: &WorldArgs, run: bool) -> Result<()> {
    if std::io::stdout().is_terminal() {
        args.warn_of_idle_options(Drawing::InTerminal);
    } else {
        args.warn_of_idle_options(Drawing::Nothing);
        if run {
            console::warn("--run has no effect, since the output is not a terminal");
        }
    }
    terminal::run(launch(args, run)?, args.gpu()?)
}
