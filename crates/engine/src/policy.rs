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
//! All times are in seconds.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::ages::{Ages, TAIL};
use super::interface::{EngineKind, Workload};
use super::slice::EVEN_JUMP;

/// One generation of a busy tile of Life, and of its share of the neighbours that it wakes, on one
/// core with AVX-512. A turn corrects such costs.
const CPU_TILE_GENERATION: f64 = 0.35e-6;
/// An engine is waited for once in every this many generations, or in each shorter jump.
const ROUND_TRIP_GENERATIONS: f64 = 128.0;
/// Handing the GPU a frame's work, which is not waited for.
const SUBMISSION: f64 = 0.2e-3;
/// Loading and storing a tile costs as much as this many generations of it.
const TRAFFIC_GENERATIONS: f64 = 6.0;
/// Turning one tile into nodes and back.
const TILE_HAND_OVER: f64 = 25e-6;

/// Opening an adapter and loading its shaders takes a quarter of a second or more. So a real GPU is
/// looked for only once a world has worked this long.
const LOOK_FOR_CARD_AFTER: f64 = 1.5;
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

/// The jump under way.
#[derive(Clone, Copy)]
pub struct Jump {
    pub length: u64,
    pub left: u64,
    pub ages: Ages,
}

impl Jump {
    /// Whether it is one of a viewer's small steps, all of whose generations track ages.
    pub fn is_watched(self) -> bool {
        self.ages.is_on() && self.length <= TAIL
    }
}

/// What is known beforehand of an engine's cost.
#[derive(Clone, Copy)]
pub struct Forecast {
    /// One generation of one tile of Life.
    tile_generation: f64,
    /// The least that it takes to hear back from the engine.
    round_trip: f64,
    /// Whether a world that is being watched should run on it.
    is_for_watching: bool,
}

impl Forecast {
    /// As measured on lavapipe, with two cores.
    pub const SOFTWARE_ADAPTER: Self =
        Self { tile_generation: 0.8e-6, round_trip: 0.6e-3, is_for_watching: true };
    /// A guess at a real GPU, which errs towards giving it a turn.
    pub const CARD: Self =
        Self { tile_generation: 0.004e-6, round_trip: 0.1e-3, is_for_watching: true };

    /// `relative_time` is what its vectors take, where those of AVX-512 take 1.
    pub fn of_cpu(relative_time: f64, threads: usize) -> Self {
        // Few worlds are large enough to keep every one of many threads busy.
        let speed_up = (threads as f64).powf(0.8);
        let tile_generation = CPU_TILE_GENERATION * relative_time / speed_up;
        Self { tile_generation, round_trip: 10e-6, is_for_watching: false }
    }

    /// The same for a device that has been found to take so long over an answer.
    pub fn with_latency(self, latency: Duration) -> Self {
        Self { round_trip: self.round_trip.max(latency.as_secs_f64()), ..self }
    }

    fn pace(self, workload: Workload, jump: Jump) -> Pace {
        let length = jump.length.max(1) as f64;
        let traffic = |pass_length: f64| 1.0 + TRAFFIC_GENERATIONS / pass_length;
        let short_passes = traffic(length.min(EVEN_JUMP as f64)) / traffic(EVEN_JUMP as f64);
        // A generation that tracks ages takes three times as long.
        let aged_share = if jump.ages.is_on() { (TAIL as f64 / length).min(1.0) } else { 0.0 };
        let tile =
            workload.rule_cost * self.tile_generation * short_passes * (1.0 + 2.0 * aged_share);
        let round_trip =
            if jump.is_watched() { self.round_trip.min(SUBMISSION) } else { self.round_trip };
        Pace {
            work: workload.busy_tiles as f64 * tile,
            waiting: round_trip / length.min(ROUND_TRIP_GENERATIONS),
        }
    }
}

/// The two parts of the seconds that a generation takes. A faster card shortens only the first.
#[derive(Clone, Copy)]
struct Pace {
    work: f64,
    waiting: f64,
}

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

    fn switching_cost(&self) -> f64 {
        self.workload.tiles as f64 * self.workload.planes as f64 * TILE_HAND_OVER
    }
}

impl Policy {
    pub fn record(&mut self, time: Duration, generations: u64) {
        for work in [&mut self.stretch, &mut self.lately] {
            work.seconds += time.as_secs_f64();
            work.generations += generations as f64;
        }
        self.worked += time.as_secs_f64();
        self.respite -= time.as_secs_f64();
    }

    pub fn wants_card(&self) -> bool {
        self.worked > LOOK_FOR_CARD_AFTER
    }

    /// Call this when an engine with no forecast takes over.
    pub fn begin_trial(&mut self) {
        self.restart();
        self.deficit = 0.0;
    }

    /// Call this when an engine with a forecast takes over.
    pub fn begin_turn(&mut self) {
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

    fn is_turn_over(&mut self) -> bool {
        let turn = self.turn.max(FIRST_TURN);
        // The first slices may have waited for a shader, so the pace is taken from the second half.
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

    /// Learns that `kind` takes so many seconds for each generation of this case. That says much
    /// of the larger part of its time, and nothing of the smaller.
    fn correct(&mut self, case: &Case, kind: EngineKind, measured: f64) {
        let Some(forecast) = case.forecast(kind) else { return };
        let correction = self.corrections.entry(kind).or_insert(Correction::NONE);
        let expected = correction.apply(forecast.pace(case.workload, case.jump));
        let error = measured / (expected.work + expected.waiting);
        if expected.work > expected.waiting {
            correction.work *= error;
        } else {
            correction.waiting *= error;
        }
    }

    /// The seconds that `kind` should take for each generation, if it has a forecast.
    fn expected_pace(&self, case: &Case, kind: EngineKind) -> Option<f64> {
        let correction = self.corrections.get(&kind).copied().unwrap_or(Correction::NONE);
        let expected = correction.apply(case.forecast(kind)?.pace(case.workload, case.jump));
        Some(expected.work + expected.waiting)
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

    fn judge_trial(&mut self, case: &Case) -> Option<EngineKind> {
        let Case { workload, jump, .. } = *case;
        let lately = std::mem::take(&mut self.lately);
        let (rival, pace) = self.fastest_other(case)?;

        self.deficit = (self.deficit + lately.seconds - lately.generations * pace).max(0.0);
        // A leap that is under way gets its credit early.
        let lost = self.deficit - workload.unfinished as f64 * pace;
        let switching_cost = case.switching_cost();
        // A large machine is slow on HashLife until its parts have been met, which a long jump
        // repays.
        let patience = (TRIAL_SHARE * pace * jump.left as f64).min(4.0 * switching_cost);
        let tolerated_loss = (LEAST_LOSS + patience).max(self.turn * TRIAL_SHARE);
        let trial_is_lost = lost > tolerated_loss;

        let loss_each_generation =
            lost / (self.stretch.generations + workload.unfinished as f64).max(1.0);
        let expected_gain =
            self.generations_ahead(jump, jump.length < SHORT_JUMP) * loss_each_generation;
        let switching_pays = expected_gain > switching_cost || lost > 2.0 * switching_cost;
        if trial_is_lost && switching_pays { Some(rival) } else { None }
    }

    /// The generations that are still to come. If more jumps follow, that is as many again as there
    /// have been.
    fn generations_ahead(&self, jump: Jump, has_more_jumps: bool) -> f64 {
        let later = if has_more_jumps { self.stretch.generations } else { 0.0 };
        later.max(jump.left as f64)
    }

    fn judge_turn(&mut self, case: &Case) -> Option<EngineKind> {
        let Case { working, jump, .. } = *case;
        let pace = self.lately.pace()?;
        let is_in_view = jump.ages.is_on() && jump.length <= 4 * TAIL;
        let is_smooth = pace * (jump.length as f64) < 2.0 * WATCHABLE;
        if is_in_view && is_smooth && case.forecast(working)?.is_for_watching {
            self.restart();
            return None;
        }

        let switching_cost = case.switching_cost();
        let time_ahead =
            pace * self.generations_ahead(jump, jump.length < SHORT_JUMP || jump.ages.is_on());
        let has_time_to_gain = time_ahead >= 4.0 * switching_cost + self.turn.max(FIRST_TURN) / 4.0;
        let faster = self.fastest_other(case).filter(|&(_, theirs)| theirs < CLEAR_LEAD * pace);

        // A trial may well be lost, so it must first be earned. It cannot keep a view's ages.
        let has_earned_a_trial = self.stretch.seconds >= 12.0 * switching_cost && !is_in_view;
        let untried = case.others().find(|rival| rival.forecast.is_none() && has_earned_a_trial);
        let next = faster.map(|(kind, _)| kind).or(untried.map(|rival| rival.kind));
        if next.is_none() || !has_time_to_gain {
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
            self.measured_pace = Some((working, pace));
        }
        next
    }
}

#[cfg(test)]
mod tests {
    use super::EngineKind::{Cpu, Gpu, HashLife};
    use super::*;

    const LONG_JUMP: Jump = Jump { length: 1 << 40, left: 1 << 40, ages: Ages::Off };
    const WORKLOAD: Workload =
        Workload { tiles: 1000, busy_tiles: 1000, unfinished: 0, rule_cost: 1.0, planes: 1 };

    fn rival(kind: EngineKind, on_gpu: Forecast) -> Rival {
        let forecast = match kind {
            Gpu => Some(on_gpu),
            Cpu => Some(Forecast::of_cpu(1.0, 2)),
            _ => None,
        };
        Rival { kind, forecast }
    }

    /// Simulates a minute that starts on the first engine, and returns the share of it that
    /// `winner` had. Each engine comes with its true time as a share of a software adapter's
    /// forecast.
    fn share_of_a_minute(
        engines: &[(EngineKind, f64)],
        on_gpu: Forecast,
        winner: EngineKind,
    ) -> f64 {
        let slice = Duration::from_millis(10);
        let rivals = Vec::from_iter(engines.iter().map(|&(kind, _)| rival(kind, on_gpu)));
        let mut policy = Policy::default();
        let mut working = engines[0].0;
        let mut slices_won = 0;
        for _ in 0..6000 {
            let is_due = policy.is_due(working == HashLife, false);
            let next =
                is_due.then(|| policy.judge(working, &rivals, WORKLOAD, LONG_JUMP)).flatten();
            match next {
                Some(HashLife) => policy.begin_trial(),
                Some(_) => policy.begin_turn(),
                None => {}
            }
            working = next.unwrap_or(working);
            let share = engines.iter().find(|engine| engine.0 == working).unwrap().1;
            let pace = share * Forecast::SOFTWARE_ADAPTER.pace(WORKLOAD, LONG_JUMP).work;
            policy.record(slice, (slice.as_secs_f64() / pace) as u64);
            slices_won += u32::from(working == winner);
        }
        f64::from(slices_won) / 6000.0
    }

    #[test]
    fn the_fastest_of_any_number_of_engines_gets_most_of_the_time() {
        let software = Forecast::SOFTWARE_ADAPTER;
        let cases: [(&[_], _, _); 9] = [
            (&[(HashLife, 0.1), (Gpu, 1.0)], software, HashLife),
            (&[(HashLife, 10.0), (Gpu, 1.0)], software, Gpu),
            (&[(HashLife, 0.1), (Gpu, 1.0), (Cpu, 0.3)], software, HashLife),
            (&[(HashLife, 10.0), (Gpu, 1.0), (Cpu, 0.3)], software, Cpu),
            // The CPU turns out slower than its forecast.
            (&[(HashLife, 10.0), (Gpu, 1.0), (Cpu, 3.0)], software, Gpu),
            // A bounded grid has no HashLife.
            (&[(Gpu, 1.0), (Cpu, 0.2)], software, Cpu),
            (&[(Cpu, 0.2), (Gpu, 0.001)], Forecast::CARD, Gpu),
            (&[(HashLife, 10.0), (Cpu, 0.2), (Gpu, 0.001)], Forecast::CARD, Gpu),
            // The card turns out slower than the CPU.
            (&[(Cpu, 0.2), (Gpu, 0.6)], Forecast::CARD, Cpu),
        ];
        for (engines, on_gpu, winner) in cases {
            let share = share_of_a_minute(engines, on_gpu, winner);
            assert!(share > 0.8, "{engines:?}: {winner:?} had {share}");
        }
    }

    #[test]
    fn a_card_that_lost_on_a_small_world_by_its_latency_wins_once_the_world_is_large() {
        let rivals = [Cpu, Gpu].map(|kind| rival(kind, Forecast::CARD));
        let software = Forecast::SOFTWARE_ADAPTER;
        let card = Forecast { tile_generation: software.tile_generation / 1000.0, ..software };
        let slice = Duration::from_millis(10);
        let mut policy = Policy::default();
        let mut working = Gpu;
        for (busy_tiles, winner) in [(8, Cpu), (400, Gpu), (8, Cpu), (100_000, Gpu)] {
            let workload = Workload { tiles: busy_tiles, busy_tiles, ..WORKLOAD };
            let mut slices_won = 0;
            for _ in 0..6000 {
                let is_due = policy.is_due(false, false);
                let next = is_due.then(|| policy.judge(working, &rivals, workload, LONG_JUMP));
                if let Some(Some(next)) = next {
                    policy.begin_turn();
                    working = next;
                }
                let truth = if working == Gpu { card } else { Forecast::of_cpu(1.0, 2) };
                let Pace { work, waiting } = truth.pace(workload, LONG_JUMP);
                let generations = (slice.as_secs_f64() / (work + waiting)).ceil();
                let time = Duration::from_secs_f64(generations * (work + waiting));
                policy.record(time, generations as u64);
                slices_won += u32::from(working == winner);
            }
            assert!(slices_won > 3000, "{busy_tiles} tiles: {winner:?} had {slices_won}");
        }
    }

    #[test]
    fn a_watched_world_goes_to_an_open_adapter_at_once_if_that_can_keep_up() {
        let frame = Jump { length: 1, left: 1, ages: Ages::On };
        let judge = |kinds: &[EngineKind], busy_tiles| {
            let rivals = kinds.iter().map(|&kind| rival(kind, Forecast::SOFTWARE_ADAPTER));
            let workload = Workload { busy_tiles, ..WORKLOAD };
            Policy::default().judge(kinds[0], &Vec::from_iter(rivals), workload, frame)
        };
        assert_eq!(judge(&[HashLife, Cpu, Gpu], 1000), Some(Gpu));
        assert_eq!(judge(&[Cpu, Gpu], 1000), Some(Gpu));
        assert_eq!(judge(&[Cpu, Gpu], 100_000), None);
        assert_eq!(judge(&[HashLife, Cpu], 1000), None);
    }
}
