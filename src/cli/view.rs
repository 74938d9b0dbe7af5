//! `emberlife` and `emberlife term`: the two viewers.

use std::io::IsTerminal;
use std::path::PathBuf;

use emberlife_base::error::{Error, Result};

use super::console;
use super::world::{Drawing, WorldArgs};
use crate::control::{Tour, TourChoice};
use crate::system::Launch;

/// The options that only a viewer has.
#[derive(clap::Args)]
pub struct ViewerArgs {
    /// Start running at once
    #[arg(long)]
    pub run: bool,
    /// Play a tour: lesson, classic, or a tour file
    #[arg(long, value_name = "NAME|FILE")]
    #[arg(conflicts_with_all = ["pattern", "rule", "size", "edges", "random"])]
    pub tour: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct TermArgs {
    #[command(flatten)]
    pub viewer: ViewerArgs,
    #[command(flatten)]
    pub world: WorldArgs,
}

/// The emberlife window, for starting from an icon. Errors are shown in a dialog.
#[cfg(feature = "window")]
#[derive(clap::Parser)]
#[command(name = "emberlife-window")]
pub struct WindowArgs {
    #[command(flatten)]
    args: TermArgs,
}

fn launch(args: &WorldArgs, viewer: &ViewerArgs) -> Result<Launch> {
    // A tour's file opens like any other.
    let tour_file = args.pattern.clone().filter(|path| Tour::is_file_name(path));
    if tour_file.is_some() && args.recipe()?.shapes_the_world() {
        let options = "--rule, --size, --edges and --random";
        return Err(Error::invalid(format!(
            "a tour has its own worlds, so {options} do not apply"
        )));
    }
    let has_world = args.is_given() && tour_file.is_none();
    Ok(Launch {
        world: if has_world { Some((args.source()?, args.recipe()?)) } else { None },
        tour: tour_file.or(viewer.tour.clone()).map_or(TourChoice::Usual, TourChoice::Named),
        run: viewer.run,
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

/// Opens the window viewer, or the terminal viewer if no window can be had.
pub fn window(args: &WorldArgs, viewer: &ViewerArgs) -> Result<()> {
    args.warn_of_idle_options(Drawing::Pictures);
    // A window that opens takes `launch` out of the option. If it is still there, the terminal can
    // use it.
    let mut launch = Some(launch(args, viewer)?);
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
pub fn window_alone(WindowArgs { args }: &WindowArgs) -> Result<()> {
    show_window(&mut Some(launch(&args.world, &args.viewer)?), &args.world)
}

pub fn terminal(args: &WorldArgs, viewer: &ViewerArgs) -> Result<()> {
    if std::io::stdout().is_terminal() {
        args.warn_of_idle_options(Drawing::InTerminal);
    } else {
        args.warn_of_idle_options(Drawing::Nothing);
        if viewer.run {
            console::warn("--run has no effect, since the output is not a terminal");
        }
    }
    show_terminal(launch(args, viewer)?, args)
}
