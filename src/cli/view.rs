//! `emberlife` and `emberlife term`: the two viewers.

use std::io::IsTerminal;

use emberlife_base::error::{Error, Result};

use super::console;
use super::world::{Drawing, WorldArgs};
use crate::system::Launch;

#[derive(clap::Args)]
pub struct TermArgs {
    /// Start running at once
    #[arg(long)]
    pub run: bool,
    #[command(flatten)]
    pub world: WorldArgs,
}

/// The emberlife window, for starting from an icon. Errors are shown in a dialog.
#[cfg(feature = "window")]
#[derive(clap::Parser)]
#[command(name = "emberlife-window")]
pub struct WindowArgs {
    #[command(flatten)]
    viewer: TermArgs,
}

fn launch(args: &WorldArgs, run: bool) -> Result<Launch> {
    let world = if args.is_given() { Some((args.source()?, args.recipe()?)) } else { None };
    Ok(Launch {
        world,
        run,
        palette: args.palette.clone(),
        ignores_scripts: args.no_script,
        runtime: args.machine.unopened_runtime(),
        folders: args.folders(),
    })
}

#[cfg(not(all(feature = "terminal", feature = "window")))]
fn missing(feature: &str) -> Error {
    Error::Unavailable(format!("this emberlife was built without the {feature} feature"))
}

/// If no window can be had, `launch` is left for the terminal.
#[cfg(feature = "window")]
fn show_window(launch: &mut Option<Launch>, args: &WorldArgs) -> Result<()> {
    crate::window::run(launch, args.machine.adapter.clone())
}

#[cfg(not(feature = "window"))]
fn show_window(_: &mut Option<Launch>, _: &WorldArgs) -> Result<()> {
    Err(missing("window"))
}

#[cfg(feature = "terminal")]
fn show_terminal(launch: Launch, args: &WorldArgs) -> Result<()> {
    let runtime = args.machine.runtime(Drawing::InTerminal)?;
    if args.machine.engine == crate::Engine::Auto && crate::device::may_have_card() {
        // Without an adapter the terminal runs on the CPU.
        runtime.gpu.open().ok();
    }
    crate::terminal::run(Launch { runtime, ..launch })
}

#[cfg(not(feature = "terminal"))]
fn show_terminal(_: Launch, _: &WorldArgs) -> Result<()> {
    Err(missing("terminal"))
}

/// Opens the window viewer, or the terminal viewer if no window can be had. `run` starts the world
/// running.
pub fn window(args: &WorldArgs, run: bool) -> Result<()> {
    args.warn_of_idle_options(Drawing::Pictures);
    // A window that opens takes `launch` out of the option. If it is still there, the terminal can
    // use it.
    let mut launch = Some(launch(args, run)?);
    match (show_window(&mut launch, args), launch) {
        (Err(error @ Error::Unavailable(_)), Some(launch)) if cfg!(feature = "terminal") => {
            console::warn(format_args!("{error}. Using the terminal viewer."));
            show_terminal(launch, args)
        }
        (outcome, _) => outcome,
    }
}

/// Shows the window, with no terminal to fall back on.
#[cfg(feature = "window")]
pub fn window_alone(WindowArgs { viewer }: &WindowArgs) -> Result<()> {
    show_window(&mut Some(launch(&viewer.world, viewer.run)?), &viewer.world)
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
    show_terminal(launch(args, run)?, args)
}
