//! Which engine `auto` uses. This is arithmetic on timings, and it touches no engine.
//!
//! An engine that keeps tiles has a cost that can be *forecast*, because a tile costs the same with
//! five cells as with 5,000. HashLife's cost cannot be: it depends on what repeats, and it falls as
//! results pile up.
//!
//! So an engine with no forecast works until it has lost more time against the best forecast than a
//! hand-over costs. The forecast engine then has a *turn*, after which the others get a *trial*.
//! Each turn is up to twice as long as the last, and a trial ends once it is an eighth of that turn
//! behind. Lost trials therefore cost little, and a pattern that has become regular is soon
//! noticed.
//!
//! A world that is being watched runs on the GPU, whichever is faster, as long as that keeps up.
//!
//! A real GPU takes a while to open, so that is begun on another thread as soon as it is likely to
//! pay. A large world waits for it before it is loaded, since moving it would cost more.
//!
//! All times are in seconds.
//!
//! A *pace* is the time for one generation. A *correction* is the factor by which an engine's
//! forecast has proved wrong. A *card* is a real GPU, as opposed to a software adapter.
//!
//! A *jump* is one request to advance by some generations. `stretch` times the whole of the present
//! turn or trial, and `lately` only its latest part.

mod forecast;
mod launch;
#[cfg(test)]
mod tests;

use std::time::Duration;

use rustc_hash::FxHashMap;

use self::forecast::Pace;
pub use self::forecast::{Forecast, Jump, copying_time};
pub use self::launch::Launch;
use super::ages::TAIL;
use super::interface::{EngineKind, Workload};

/// Turning one tile into nodes and back.
const TILE_HAND_OVER: f64 = 25e-6;

/// About how long a real GPU takes to open and to test.
const USUAL_OPENING: f64 = 0.3;
/// HashLife's time cannot be forecast, so a card is opened for its world only after this much work.
const LOOK_FOR_CARD_AFTER: f64 = 1.5;
/// A move between two tile engines must be expected to save this many times what it costs.
const RETURN_ON_A_MOVE: f64 = 1.25;
/// While an engine is passed over, the logarithm of its correction halves in this time. One that was
/// slow only for a while, as a shared GPU may be, is therefore tried again in the end.
const CORRECTION_HALF_LIFE: f64 = 30.0;
const FIRST_TURN: f64 = 0.06;
const LONGEST_TURN_AFTER_A_LEAD: f64 = 1.0;
/// The share of a turn that the trial after it may lose.
const TRIAL_SHARE: f64 = 0.12;
/// A trial is not judged on less work than this, and may always lose the second amount.
const SHORTEST_TRIAL: f64 = 0.005;
const LEAST_LOSS: f64 = 0.01;
/// An engine works for this many times as long as judging it took, before it is judged again.
const WORK_FOR_EACH_JUDGING: f64 = 30.0;
/// A jump that takes no longer than this can be watched.
const WATCHABLE: f64 = 0.04;
/// Jumps shorter than this are probably followed by more of the same.
const SHORT_JUMP: u64 = 1024;
/// One forecast engine takes over from another if it should need less than this share of the time.
const CLEAR_LEAD: f64 = 0.8;

/// An engine's true time for one second of each part of its forecast.
#[derive(Clone, Copy)]
struct Correction {
    work: f64,
    waiting: f64,
}

impl Correction {
    const NONE: Self = Self { work: 1.0, waiting: 1.0 };

    fn apply(self, forecast: Pace) -> Pace {
        Pace { work: self.work * forecast.work, waiting: self.waiting * forecast.waiting }
    }
}

/// An engine that could run the world.
#[derive(Clone, Copy)]
pub struct Rival {
    pub kind: EngineKind,
    /// `None` if only a trial can tell its cost.
    pub forecast: Option<Forecast>,
}

#[derive(Clone, Copy, Default)]
struct Timing {
    seconds: f64,
    generations: f64,
}

impl Timing {
    /// Seconds for each generation.
    fn pace(self) -> Option<f64> {
        (self.generations > 0.0).then(|| self.seconds / self.generations)
    }
}

#[derive(Default)]
pub struct Policy {
    /// The work since the last hand-over.
    stretch: Timing,
    /// The work since a trial was last judged, or since a turn was half over.
    lately: Timing,
    /// The time that the present trial has lost against the forecast.
    deficit: f64,
    /// The work that must still be done before the next judging.
    respite: f64,
    /// The length of the present turn, or of the last.
    turn: f64,
    /// The time that all engines have worked.
    worked: f64,
    /// The engine that had the last turn and its pace, until the next trial has said what workload
    /// that was.
    measured_pace: Option<(EngineKind, f64)>,
    corrections: FxHashMap<EngineKind, Correction>,
}

/// The question that is put to the policy.
struct Case<'a> {
    working: EngineKind,
    rivals: &'a [Rival],
    workload: Workload,
    jump: Jump,
}

impl Case<'_> {
    fn forecast(&self, kind: EngineKind) -> Option<Forecast> {
        self.rivals.iter().find(|rival| rival.kind == kind)?.forecast
    }

    fn others(&self) -> impl Iterator<Item = &Rival> {
        self.rivals.iter().filter(|rival| rival.kind != self.working)
    }

    /// The time to move the world from one tile engine to another.
    fn moving_cost(&self) -> f64 {
        2.0 * copying_time(self.workload.tiles * self.workload.planes as u128)
    }

    /// The time to move it between tiles and a tree.
    fn switching_cost(&self) -> f64 {
        self.workload.tiles as f64 * self.workload.planes as f64 * TILE_HAND_OVER
    }
}

impl Policy {
    /// Counts a slice of work by the engine that has the world.
    pub fn record(&mut self, time: Duration, generations: u64) {
        for work in [&mut self.stretch, &mut self.lately] {
            work.seconds += time.as_secs_f64();
            work.generations += generations as f64;
        }
        self.worked += time.as_secs_f64();
        self.respite -= time.as_secs_f64();
    }

    /// Whether a real GPU would save more than it takes to open it and to move there.
    ///
    /// `is_on_trial` means that HashLife has the world. Its time cannot be forecast, so the answer
    /// then depends only on how long the work has gone on.
    pub fn wants_card(&self, is_on_trial: bool, workload: Workload, jump: Jump) -> bool {
        if is_on_trial {
            return self.worked > LOOK_FOR_CARD_AFTER;
        }
        let Some(pace) = self.lately.pace() else { return false };
        let saving = pace - Forecast::CARD.pace(workload, jump).total();
        let moving = 2.0 * copying_time(workload.tiles * workload.planes as u128);
        saving * self.generations_ahead(jump, true) > USUAL_OPENING + moving
    }

    /// Ends the present turn, since there is a new rival.
    pub fn end_turn(&mut self) {
        self.turn = 0.0;
        self.respite = 0.0;
    }

    /// Call this when an engine with no forecast takes over.
    pub fn begin_trial(&mut self) {
        self.restart();
        self.deficit = 0.0;
    }

    /// Call this when an engine with a forecast takes over.
    pub fn begin_turn(&mut self) {
        // A turn doubles, but only as far as the length of the work before it justifies.
        let earned_by_trial = self.stretch.seconds / TRIAL_SHARE;
        self.turn = (2.0 * self.turn.min(earned_by_trial)).max(FIRST_TURN);
        self.restart();
    }

    fn restart(&mut self) {
        self.stretch = Timing::default();
        self.lately = Timing::default();
        self.respite = 0.0;
    }

    /// Call this with the time that it took to count the workload.
    pub fn rest_after(&mut self, judging: Duration) {
        self.respite = WORK_FOR_EACH_JUDGING * judging.as_secs_f64();
    }

    /// About how long the engine may work before it is next judged.
    pub fn until_due(&self, is_on_trial: bool) -> Duration {
        let least =
            if is_on_trial { 1.2 * SHORTEST_TRIAL } else { self.turn.max(FIRST_TURN) / 3.0 };
        Duration::from_secs_f64(least.max(self.respite))
    }

    /// Whether the engine has worked long enough to be judged. A world that `may_be_watched` on
    /// another engine is judged at once.
    pub fn is_due(&mut self, is_on_trial: bool, may_be_watched: bool) -> bool {
        let has_run_its_length =
            if is_on_trial { self.lately.seconds > SHORTEST_TRIAL } else { self.is_turn_over() };
        self.respite <= 0.0 && (has_run_its_length || may_be_watched)
    }

    /// Whether the turn has run its length and has a pace to be judged by. Half way through, this
    /// also starts `lately` afresh.
    fn is_turn_over(&mut self) -> bool {
        let turn = self.turn.max(FIRST_TURN);
        // The first slices may have waited for a shader, so the pace is taken from the second half.
        // The two timings are equal until `lately` has been started afresh.
        let is_in_first_half = self.lately.seconds == self.stretch.seconds;
        if is_in_first_half && self.lately.seconds > turn / 2.0 {
            self.lately = Timing::default();
        }
        self.stretch.seconds > turn && self.lately.pace().is_some()
    }

    /// The engine that should take over from `working`, which is among the `rivals`.
    pub fn judge(
        &mut self,
        working: EngineKind,
        rivals: &[Rival],
        workload: Workload,
        jump: Jump,
    ) -> Option<EngineKind> {
        let case = Case { working, rivals, workload, jump };
        if let Some((kind, pace)) = self.measured_pace.take() {
            self.correct(&case, kind, pace);
        }
        if let Some(kind) = self.engine_for_watching(&case) {
            return Some(kind);
        }
        match case.forecast(working) {
            None => self.judge_trial(&case),
            Some(_) if self.is_turn_over() => self.judge_turn(&case),
            Some(_) => None,
        }
    }

    /// Adjusts the correction of `kind`, given that it took `measured` seconds a generation. A
    /// forecast is work plus waiting, and one timing cannot tell them apart, so only the larger
    /// part is scaled.
    fn correct(&mut self, case: &Case, kind: EngineKind, measured: f64) {
        let Some(forecast) = case.forecast(kind) else { return };
        let correction = self.corrections.entry(kind).or_insert(Correction::NONE);
        let expected = correction.apply(forecast.pace(case.workload, case.jump));
        let error = measured / expected.total();
        if expected.work > expected.waiting {
            correction.work *= error;
        } else {
            correction.waiting *= error;
        }
    }

    /// Moves the corrections of the engines that are not at work back towards 1.
    fn fade_corrections(&mut self, working: EngineKind) {
        let kept = (-self.lately.seconds / CORRECTION_HALF_LIFE).exp2();
        for (_, correction) in self.corrections.iter_mut().filter(|(kind, _)| **kind != working) {
            correction.work = correction.work.powf(kept);
            correction.waiting = correction.waiting.powf(kept);
        }
    }

    /// The seconds that `kind` should take for each generation, if it has a forecast.
    fn expected_pace(&self, case: &Case, kind: EngineKind) -> Option<f64> {
        let correction = self.corrections.get(&kind).copied().unwrap_or(Correction::NONE);
        let expected = correction.apply(case.forecast(kind)?.pace(case.workload, case.jump));
        Some(expected.total())
    }

    /// The other engine that should be fastest of those with a forecast, and its pace.
    fn fastest_other(&self, case: &Case) -> Option<(EngineKind, f64)> {
        let with_pace = |rival: &Rival| Some((rival.kind, self.expected_pace(case, rival.kind)?));
        case.others().filter_map(with_pace).min_by(|one, other| one.1.total_cmp(&other.1))
    }

    /// A world that is being watched goes to the compute shader, if that can keep up.
    fn engine_for_watching(&self, case: &Case) -> Option<EngineKind> {
        let is_for_watching = |rival: &&Rival| rival.forecast.is_some_and(|it| it.is_for_watching);
        let kind = case.others().find(is_for_watching)?.kind;
        // The hand-over is paid off over 20 frames.
        let frame_time = self.expected_pace(case, kind)? * case.jump.length as f64
            + case.switching_cost() / 20.0;
        if case.jump.is_watched() && frame_time < WATCHABLE { Some(kind) } else { None }
    }

    /// The forecast engine that should take over from the one on trial, or `None` if the trial goes
    /// on. The trial must have lost too much time, and the hand-over must be worth its cost.
    fn judge_trial(&mut self, case: &Case) -> Option<EngineKind> {
        let Case { workload, jump, .. } = *case;
        let lately = std::mem::take(&mut self.lately);
        let (rival, pace) = self.fastest_other(case)?;

        // The deficit stops at 0, so an early lead cannot hide a later slowdown.
        self.deficit = (self.deficit + lately.seconds - lately.generations * pace).max(0.0);
        // The time spent on an unfinished leap is in the deficit, so its generations are credited
        // too.
        let lost = self.deficit - workload.unfinished as f64 * pace;
        let switching_cost = case.switching_cost();
        // HashLife is slow on a large pattern until it has met its parts, so it may lose more time
        // when much of the jump is left.
        let patience = (TRIAL_SHARE * pace * jump.left as f64).min(4.0 * switching_cost);
        let tolerated_loss = (LEAST_LOSS + patience).max(self.turn * TRIAL_SHARE);
        let trial_is_lost = lost > tolerated_loss;

        // Switching pays if the loss, continued at this rate, would exceed the cost of the
        // hand-over, or if it is already twice that cost.
        let loss_each_generation =
            lost / (self.stretch.generations + workload.unfinished as f64).max(1.0);
        let expected_gain =
            self.generations_ahead(jump, jump.length < SHORT_JUMP) * loss_each_generation;
        let switching_pays = expected_gain > switching_cost || lost > 2.0 * switching_cost;
        if trial_is_lost && switching_pays { Some(rival) } else { None }
    }

    /// The generations that are still to come. If more jumps follow and their length is not known,
    /// that is as many again as there have been.
    fn generations_ahead(&self, jump: Jump, has_more_jumps: bool) -> f64 {
        let later = match jump.planned {
            Some(planned) => planned as f64,
            None if has_more_jumps => self.stretch.generations,
            None => 0.0,
        };
        later.max(jump.left as f64)
    }

    /// The engine that should follow a finished turn: one that is clearly faster, or else one with
    /// no forecast that is due a trial. With `None`, the turn is made longer.
    fn judge_turn(&mut self, case: &Case) -> Option<EngineKind> {
        let Case { working, jump, .. } = *case;
        let pace = self.lately.pace()?;
        let is_in_view = jump.ages.is_on() && jump.length <= 4 * TAIL;
        let is_smooth = pace * (jump.length as f64) < 2.0 * WATCHABLE;
        // A watched world stays on the GPU while that keeps up, even if another engine is faster.
        if is_in_view && is_smooth && case.forecast(working)?.is_for_watching {
            self.restart();
            return None;
        }

        let ahead = self.generations_ahead(jump, jump.length < SHORT_JUMP || jump.ages.is_on());
        let pays = |&(_, theirs): &(EngineKind, f64)| {
            let saving = (pace - theirs) * ahead;
            theirs < CLEAR_LEAD * pace
                && saving > RETURN_ON_A_MOVE * case.moving_cost() + LEAST_LOSS
        };
        let faster = self.fastest_other(case).filter(pays);

        let switching_cost = case.switching_cost();
        // A trial may be lost, so the turn must have lasted long enough to dwarf the hand-over, and
        // enough work must remain to win that back. HashLife stores no ages, so a world in view
        // gets no trial.
        let has_earned_a_trial = self.stretch.seconds >= 12.0 * switching_cost && !is_in_view;
        let has_time_to_gain =
            pace * ahead >= 4.0 * switching_cost + self.turn.max(FIRST_TURN) / 4.0;
        let may_try = has_earned_a_trial && has_time_to_gain;
        let untried = case.others().find(|rival| rival.forecast.is_none() && may_try);
        let next = faster.map(|(kind, _)| kind).or(untried.map(|rival| rival.kind));
        if next.is_none() {
            self.fade_corrections(working);
            self.turn = 1.25 * self.stretch.seconds;
            // The world may grow, so the next judging goes only by the work after this one.
            self.lately = Timing::default();
            return None;
        }
        self.turn = self.stretch.seconds;
        if faster.is_some() {
            // A long turn would be slow to notice that the world has changed again.
            self.turn = self.turn.min(LONGEST_TURN_AFTER_A_LEAD);
            self.correct(case, working, pace);
        } else {
            // The forecast is corrected at the next judging, by the workload that the trial
            // reports.
            self.measured_pace = Some((working, pace));
        }
        next
    }
}
