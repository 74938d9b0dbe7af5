//! Which generations an animation shows, and how fast.

use std::num::NonZeroU64;

use emberlife_analysis::loops::{Loop, find_loop};
use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::Universe;
use emberlife_life::Rect;

use super::request::ExportRequest;
use crate::history::Timeline;
use crate::render::animation::{DEFAULT_RATE, FRAME_RATES};
use crate::script::{ScriptPlayer, Show};

/// The frames of an animation that has no given length, no script's and no period.
pub const ANIMATION_FRAMES: u64 = 120;

#[derive(Clone, Copy)]
pub struct Timing {
    /// The generations to run before the first frame.
    pub lead_in: u64,
    /// The generations from the first frame to the last.
    pub generations: u64,
    /// The generations from one frame to the next. The last step may be shorter.
    pub step: NonZeroU64,
    /// Frames a second.
    pub rate: f64,
    /// The period of the cells in view, if the animation loops with it.
    pub period: Option<u64>,
    /// The generation at which the script starts again, if the animation ends there. The first
    /// frame stands for it.
    pub(super) script_restart: Option<u64>,
    /// Whether a period of the cells in view may replace the length.
    pub(super) may_loop: bool,
}

/// The generations that are left of a script's showing, if it has an end that is still to come.
pub fn rest_of_show(show: &Show, timeline: &Timeline) -> Option<u64> {
    let passed = show.time(timeline.goal()).generation as u64;
    show.length()?.checked_sub(passed).filter(|&rest| rest > 0)
}

/// Frames a second, as the request gives them, or else the script, or else by default.
fn frame_rate(request: &ExportRequest, player: &ScriptPlayer) -> Result<f64> {
    let (least, most) = FRAME_RATES.into_inner();
    if let Some(rate) = request.rate {
        if !FRAME_RATES.contains(&rate) {
            return Err(Error::invalid(format!("frames a second are from {least} to {most}")));
        }
        return Ok(rate);
    }
    let show = &player.show;
    match show.speed(show.time(0)) {
        // A script that only sets a speed gets one frame for each of its steps.
        Some([steps, _]) if player.keeps_time && !show.is_animated() => Ok(steps.min(most)),
        _ => Ok(DEFAULT_RATE),
    }
}

impl Timing {
    /// The timing as the request gives it, or else the script, or else by default.
    pub(super) fn new(
        request: &ExportRequest,
        player: &ScriptPlayer,
        timeline: &Timeline,
    ) -> Result<Self> {
        let show = &player.show;
        let usual_step = if request.visits_each_generation { 1 } else { show.least_step() };
        let step = request.every.or(NonZeroU64::new(usual_step)).unwrap_or(NonZeroU64::MIN);

        let first = timeline.goal();
        let stated_length = request.generations.or(rest_of_show(show, timeline));
        let usual_length = step.get().saturating_mul(ANIMATION_FRAMES - 1).min(u64::MAX - first);
        let generations = stated_length.unwrap_or(usual_length);
        let Some(last) = first.checked_add(generations) else {
            return Err(Error::invalid("generations are counted up to 2^64 - 1"));
        };

        // If the script loops at the last generation without pausing there, that generation needs
        // no frame: the animation's own first frame follows instead.
        let ends_at_restart =
            request.generations.is_none() && show.loops_at(last) && show.pause_at(last) == 0.0;
        // A period is of no use if pastes or edits will disturb the world.
        let is_left_alone = timeline.pastes().is_empty() && !timeline.has_later_edits();
        Ok(Self {
            lead_in: 0,
            generations,
            step,
            rate: frame_rate(request, player)?,
            period: None,
            script_restart: if ends_at_restart { Some(last) } else { None },
            may_loop: stated_length.is_none() && is_left_alone && !player.steers,
        })
    }

    /// A timing whose last frame leads smoothly back to its first. It is this one unchanged if the
    /// length is fixed, or if a copy of the world shows no period in `view`.
    pub(super) async fn looped(
        self,
        universe: &Universe,
        view: Rect,
        progress: &Progress,
    ) -> Result<Self> {
        if !self.may_loop {
            return Ok(self);
        }
        let runtime = universe.runtime().for_scouting();
        let mut scout = Universe::of(&runtime, &universe.to_pattern().await?).await?;
        let Some(Loop { lead_in, period }) = find_loop(&mut scout, view, progress).await? else {
            return Ok(self);
        };
        // The animation stops one frame before it would show its first phase again. With a period
        // of 6 and a step of 4, the frames show phases 0, 4 and 2, so there are 3 frames and 8
        // generations.
        let step = self.step.get();
        let phase_step = step % period;
        let is_in_phase = |frames: &u64| (frames * phase_step).is_multiple_of(period);
        let frames = (1..period).find(is_in_phase).unwrap_or(period);
        let generations = step.saturating_mul(frames - 1);
        Ok(Self { lead_in, generations, period: Some(period), ..self })
    }

    /// The generation of the last frame, for a world that is now at `start`.
    pub(super) fn end(self, start: u64) -> u64 {
        start.saturating_add(self.lead_in).saturating_add(self.generations)
    }

    /// The generation of each frame, for a world that is now at `start`.
    pub(super) fn stops(self, start: u64) -> impl Iterator<Item = u64> {
        let last = self.end(start);
        let next = move |&stop: &u64| {
            if stop < last { Some(stop.saturating_add(self.step.get()).min(last)) } else { None }
        };
        std::iter::successors(Some(start.saturating_add(self.lead_in)), next)
    }
}
