//! The command line: one file a command.

mod bench;
mod census;
mod console;
mod explore;
mod file_identity;
mod haul_lock;
mod hauls;
mod identify;
mod inputs;
pub mod interrupt;
mod listings;
mod patterns;
mod pipes;
mod run;
mod search;
mod study;
mod usage;
mod verify;
mod view;
mod world;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use emberlife_base::count::parse_count;
use emberlife_base::error::{Error, Result};

use self::world::WorldArgs;

// The exit statuses. `verify` and `interrupt` each have one more.
const DONE: u8 = 0;
const BAD_INPUT: u8 = 2;
const MACHINE_CANNOT: u8 = 3;

const EXAMPLES: &str = "\
Examples:
  emberlife                                  play the tour in a window
  emberlife --tour lesson                    from the four rules to a logic gate
  emberlife gun.rle --run                    open a file and run it
  emberlife --size 4096 --edges wrap --random 0.35
  emberlife run acorn -g 5206 -o end.rle     advance without a window
  emberlife census r-pentomino               what it settles into
  emberlife term pulsar                      watch in this terminal
  emberlife --verify                         check the engines against the reference

Exit status: 0 done, 1 --verify found a difference, 2 bad usage or input,
3 this machine cannot, 130 interrupted.";

/// A fast, exact Game of Life viewer and editor that runs on the GPU.
///
/// With no command it opens a window; with no pattern either, it plays the tour.
#[derive(Parser)]
#[command(name = "emberlife", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    viewer: view::ViewerArgs,
    /// Compare every engine with the reference engine, on the given world or a built-in suite
    #[arg(long, conflicts_with_all = ["run", "tour"])]
    verify: bool,
    /// With --verify: how many generations to compare
    #[arg(short, long, value_name = "N", requires = "verify", value_parser = parse_count)]
    #[arg(allow_negative_numbers = true)]
    generations: Option<u64>,
    #[command(flatten)]
    world: WorldArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Advance a pattern without a window, report on it and write files
    Run(run::Args),
    /// Show the viewer in this terminal
    Term(view::TermArgs),
    /// Tell what kind of pattern something is, with its period, speed and apgcode
    Identify(identify::Args),
    /// Run a pattern until it settles, and count its objects
    Census(census::Args),
    /// Run many soups, and tally their objects and lifespans
    Search(search::Args),
    /// Try many isotropic rules, and rank them by their ships
    Explore(explore::Args),
    /// Add together what searches of different seeds have found
    Merge(hauls::MergeArgs),
    /// Measure this adapter's speed
    Bench(bench::Args),
    /// List or search the pattern library
    Patterns(patterns::Args),
    /// List the GPU adapters, best first
    Adapters,
    /// Print a completion script for a shell
    Completions {
        /// The shell to print it for
        shell: clap_complete::Shell,
    },
}

impl Cli {
    fn read(arguments: &[OsString]) -> Result<Self> {
        Self::try_parse_from(arguments).map_err(|refusal| {
            let words: Vec<_> =
                arguments.iter().skip(1).map(|word| word.display().to_string()).collect();
            usage::explain(&refusal, &Self::command(), &words).unwrap_or_else(|| refusal.exit())
        })
    }

    /// Carries out the command, and returns the exit status.
    fn execute(self) -> Result<u8> {
        match self.command {
            None if self.verify => return verify::execute(&self.world, self.generations),
            None => view::window(&self.world, &self.viewer),
            Some(Command::Run(args)) => run::execute(&args),
            Some(Command::Term(args)) => view::terminal(&args.world, &args.viewer),
            Some(Command::Identify(args)) => identify::execute(&args),
            Some(Command::Census(args)) => census::execute(&args),
            Some(Command::Search(args)) => search::execute(&args),
            Some(Command::Explore(args)) => explore::execute(&args),
            Some(Command::Merge(args)) => hauls::merge(&args),
            Some(Command::Bench(args)) => return bench::execute(&args),
            Some(Command::Patterns(args)) => patterns::execute(&args),
            Some(Command::Adapters) => listings::adapters(),
            Some(Command::Completions { shell }) => listings::completions(shell, Self::command()),
        }
        .map(|()| DONE)
    }
}

/// Runs the `emberlife` program with this process's arguments.
pub fn main() -> ExitCode {
    run_program(std::env::args_os().collect()).into()
}

/// Runs the program with other arguments, of which the first is its name, and returns its exit
/// status. It takes over Ctrl+C, and may end the process.
pub fn run_program(arguments: Vec<OsString>) -> u8 {
    interrupt::install();
    let outcome = Cli::read(&arguments).and_then(Cli::execute);
    conclude(outcome, |message| console::note(format_args!("emberlife: {message}")))
}

/// Runs the window with this process's arguments, and shows an error in a dialog. It is for a
/// program that has no console.
#[cfg(feature = "window")]
pub fn main_with_dialogs() -> ExitCode {
    interrupt::install();
    let outcome = view::WindowArgs::try_parse()
        .map_err(|refusal| Error::invalid(refusal.to_string().trim_start_matches("error: ")))
        .and_then(|args| view::window_alone(&args));
    conclude(outcome.map(|()| DONE), crate::window::show_error).into()
}

/// Gives the exit status, and passes the message of any error to `tell`.
fn conclude(outcome: Result<u8>, tell: impl FnOnce(&str)) -> u8 {
    let error = match outcome {
        Ok(status) => return status,
        // After a signal, any error is taken to be its result.
        Err(_) if interrupt::check().is_err() => Error::Interrupted,
        Err(error) => error,
    };
    let status = match &error {
        _ if pipes::ends_quietly(&error) => return DONE,
        Error::Invalid(_) => BAD_INPUT,
        Error::Interrupted => interrupt::STATUS,
        _ => MACHINE_CANNOT,
    };
    tell(&error.with_advice());
    status
}
