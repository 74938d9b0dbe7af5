//! What the options of `run` ask of its pictures and animations.

use emberlife_base::error::Result;
use emberlife_base::executor::Blocking;
use emberlife_base::wording::printable;

use super::args::Args;
use super::plan::{Kind, Plan};
use crate::cli::console::{self, ProgressLine};
use crate::export::{ExportPlan, ExportRequest, rest_of_show};
use crate::files::open::Opened;
use crate::script::Script;

fn warn_of_ignored_commands(script: &Script) {
    // Those that would change the cells were named when the pattern was opened.
    let mut ignored = script.ignored.clone();
    ignored.retain(|name| !Script::changes_cells(name));
    if !ignored.is_empty() {
        let names = printable(&ignored.join(", "));
        console::warn(format_args!("these viewer commands are ignored: {names}"));
    }
}

/// Plans the pictures and animations of a run of `generations`. If no length was given, an
/// animation may choose its own: one loop of the pattern, or the rest of its script.
pub fn plan_pictures(
    args: &Args,
    plan: &Plan,
    opened: &Opened,
    generations: u64,
) -> Result<ExportPlan> {
    warn_of_ignored_commands(&opened.show.script);
    // Choosing a loop moves the end of the run, which would change any output but an animation.
    let may_choose_length =
        plan.is_only_animations() || rest_of_show(&opened.show, &opened.timeline).is_some();
    let is_length_given = args.generations.is_some() || args.until_settled;
    let request = ExportRequest {
        generations: if may_choose_length && !is_length_given { None } else { Some(generations) },
        every: args.every,
        rate: args.fps,
        scale: args.scale,
        view: args.view,
        palette: args.world.palette.clone(),
        visits_each_generation: plan.has(Kind::Stats) || !plan.sequences.is_empty(),
    };
    if !plan.is_moving() {
        return ExportPlan::of_picture(&request, opened);
    }
    ExportPlan::of_animation(&request, opened, &ProgressLine::new(generations).progress()).block()
}
