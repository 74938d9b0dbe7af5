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
//! All times are in seconds.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::ages::{Ages, TAIL};
use super::interface::{EngineKind, Workload};
use super::slice::EVEN_JUMP;

/// One generation of one tile. These costs were measured on a software adapter, and a turn corrects
/// them.
const TILE_GENERATION: f64 = 0.4e-6;
/// A round trip to the GPU, which is made once in every [`ROUND_TRIP_GENERATIONS`] or shorter jump.
const ROUND_TRIP: f64 = 0.6e-3;
const ROUND_TRIP_GENERATIONS: f64 = 128.0;
/// Loading and storing a tile costs as much as this many generations of it.
const TRAFFIC_GENERATIONS: f64 = 6.0;
/// Turning one tile into nodes and back.
const TILE_HAND_OVER: f64 = 25e-6;
/// Opening an adapter and loading its shaders.
const OPENING: f64 = 0.25;

/// A guess at a real GPU's share of those times, which errs towards giving it a turn.
const HARDWARE_SHARE: f64 = 0.02;
/// Once a trial has lasted this long, an adapter is opened in case it is a real GPU.
const OPEN_ADAPTER_AFTER: f64 = 12.0 * OPENING;
const FIRST_TURN: f64 = 0.15;
/// The share of a turn that the trial after it may lose.
const TRIAL_SHARE: f64 = 0.12;
/// A trial is not judged on less work than this, and may always lose the second amount.
const SHORTEST_TRIAL: f64 = 0.005;
const LEAST_LOSS: f64 = 0.01;
/// A trial works for this many times as long as judging it took, before it is judged again.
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
    fn is_watched(self) -> bool {
        self.ages.is_on() && self.length <= TAIL
    }
}

/// What is known beforehand of an engine's cost.
#[derive(Clone, Copy)]
pub struct Forecast {
    /// Its time as a share of a software adapter's, until it has been measured.
    pub share: f64,
    /// What it costs to get ready.
    pub opening: f64,
}

impl Forecast {
    pub const UNOPENED_ADAPTER: Self = Self { share: 1.0, opening: OPENING };
    pub const SOFTWARE_ADAPTER: Self = Self { share: 1.0, opening: 0.0 };
    pub const HARDWARE_ADAPTER: Self = Self { share: HARDWARE_SHARE, opening: 0.0 };
}

/// An engine that could take the world over.
#[derive(Clone, Copy)]
pub struct Rival {
    pub kind: EngineKind,
    /// `None` if only a trial can tell its cost.
    pub forecast: Option<Forecast>,
}

#[derive(Clone, Copy, Default)]
struct Work {
    seconds: f64,
    generations: f64,
}

impl Work {
    /// Seconds for each generation.
    fn pace(self) -> Option<f64> {
        (self.generations > 0.0).then(|| self.seconds / self.generations)
    }
}

#[derive(Default)]
pub struct Policy {
    /// The work since the last hand-over.
    stretch: Work,
    /// The work since a trial was last judged, or since a turn was half over.
    lately: Work,
    /// The time that the present trial has lost against the forecast.
    deficit: f64,
    /// How long the trial works before it is next judged.
    respite: f64,
    /// The length of the present turn, or of the last.
    turn: f64,
    /// The engine that had the last turn and its pace, until the next trial has said what workload
    /// that was.
    measured_pace: Option<(EngineKind, f64)>,
    /// Each measured engine's true time for one second of [`standard_pace`].
    shares: FxHashMap<EngineKind, f64>,
}

/// Seconds for each generation on a software adapter.
fn standard_pace(workload: Workload, jump: Jump) -> f64 {
    let length = jump.length.max(1) as f64;
    let traffic = |pass_length: f64| 1.0 + TRAFFIC_GENERATIONS / pass_length;
    let short_passes = traffic(length.min(EVEN_JUMP as f64)) / traffic(EVEN_JUMP as f64);
    // A generation that tracks ages takes three times as long.
    let aged_share = if jump.ages.is_on() { (TAIL as f64 / length).min(1.0) } else { 0.0 };
    let tile = workload.rule_cost * TILE_GENERATION * short_passes * (1.0 + 2.0 * aged_share);
    workload.busy_tiles as f64 * tile + ROUND_TRIP / length.min(ROUND_TRIP_GENERATIONS)
}

impl Policy {
    pub fn record(&mut self, time: Duration, generations: u64) {
        for work in [&mut self.stretch, &mut self.lately] {
            work.seconds += time.as_secs_f64();
            work.generations += generations as f64;
        }
    }

    /// The rival that should be fastest of those with a forecast, and its seconds for each
    /// generation.
    fn fastest(&self, rivals: &[Rival], standard_pace: f64) -> Option<(EngineKind, Forecast, f64)> {
        let paces = rivals.iter().filter_map(|&Rival { kind, forecast }| {
            let share = self.shares.get(&kind).copied().unwrap_or(forecast?.share);
            Some((kind, forecast?, share * standard_pace))
        });
        paces.min_by(|one, other| one.2.total_cmp(&other.2))
    }

    /// Call this when an engine with no forecast takes over.
    pub fn begin_trial(&mut self) {
        self.stretch = Work::default();
        self.lately = Work::default();
        self.deficit = 0.0;
        self.respite = 0.0;
    }

    /// Whether the trial has worked long enough to be judged. A jump that is being watched is
    /// judged at once.
    pub fn is_trial_due(&self, jump: Jump) -> bool {
        let has_rested = self.lately.seconds >= self.respite;
        has_rested && (self.lately.seconds > SHORTEST_TRIAL || jump.is_watched())
    }

    pub fn wants_adapter(&self) -> bool {
        self.stretch.seconds > OPEN_ADAPTER_AFTER
    }

    /// The engine that should take over from the one on trial. `judging` is how long the workload
    /// took to count.
    pub fn judge_trial(
        &mut self,
        rivals: &[Rival],
        workload: Workload,
        jump: Jump,
        judging: Duration,
    ) -> Option<EngineKind> {
        let standard_pace = standard_pace(workload, jump);
        if let Some((kind, pace)) = self.measured_pace.take() {
            self.shares.insert(kind, pace / standard_pace);
        }
        let lately = std::mem::take(&mut self.lately);
        self.respite = WORK_FOR_EACH_JUDGING * judging.as_secs_f64();
        let (rival, forecast, pace) = self.fastest(rivals, standard_pace)?;

        // A watched world goes where its ages are kept. The hand-over is paid off over 20 frames.
        let moving_tiles = workload.tiles as f64 * TILE_HAND_OVER;
        let frame_time = pace * jump.length as f64 + moving_tiles / 20.0;
        if jump.is_watched() && forecast.opening == 0.0 && frame_time < WATCHABLE {
            return Some(rival);
        }

        self.deficit = (self.deficit + lately.seconds - lately.generations * pace).max(0.0);
        // A leap that is under way gets its credit early.
        let lost = self.deficit - workload.unfinished as f64 * pace;
        let switching_cost = moving_tiles * workload.planes as f64 + forecast.opening;
        let tolerated_loss = (LEAST_LOSS + switching_cost / 4.0).max(self.turn * TRIAL_SHARE);
        let trial_is_lost = lost > tolerated_loss;

        let loss_each_generation =
            lost / (self.stretch.generations + workload.unfinished as f64).max(1.0);
        let expected_gain =
            self.generations_ahead(jump, jump.length < SHORT_JUMP) * loss_each_generation;
        let switching_pays = expected_gain > switching_cost || lost > 2.0 * switching_cost;
        (trial_is_lost && switching_pays).then_some(rival)
    }

    /// The generations that are still to come. If more jumps follow, that is as many again as there
    /// have been.
    fn generations_ahead(&self, jump: Jump, has_more_jumps: bool) -> f64 {
        let later = if has_more_jumps { self.stretch.generations } else { 0.0 };
        later.max(jump.left as f64)
    }

    /// Call this when an engine with a forecast takes over.
    pub fn begin_turn(&mut self) {
        let earned_by_trial = self.stretch.seconds / TRIAL_SHARE;
        self.turn = (2.0 * self.turn.min(earned_by_trial)).max(FIRST_TURN);
        self.stretch = Work::default();
        self.lately = Work::default();
    }

    /// Whether the turn has run its length, so that it should be judged.
    pub fn is_turn_due(&mut self) -> bool {
        let turn = self.turn.max(FIRST_TURN);
        // The first slices may have waited for a shader, so the pace is taken from the second half.
        let is_in_first_half = self.lately.seconds == self.stretch.seconds;
        if is_in_first_half && self.lately.seconds > turn / 2.0 {
            self.lately = Work::default();
        }
        self.stretch.seconds > turn && self.lately.pace().is_some()
    }

    /// The engine that should take over from `working`, whose turn is due.
    pub fn judge_turn(
        &mut self,
        working: EngineKind,
        rivals: &[Rival],
        workload: Workload,
        jump: Jump,
    ) -> Option<EngineKind> {
        let pace = self.lately.pace()?;
        let is_smooth = pace * (jump.length as f64) < 2.0 * WATCHABLE;
        if jump.ages.is_on() && jump.length <= 4 * TAIL && is_smooth {
            self.stretch = Work::default();
            self.lately = Work::default();
            return None;
        }

        let switching_cost = workload.tiles as f64 * TILE_HAND_OVER;
        let has_earned_a_switch = self.stretch.seconds >= 12.0 * switching_cost;
        let time_ahead =
            pace * self.generations_ahead(jump, jump.length < SHORT_JUMP || jump.ages.is_on());
        let has_time_to_gain = time_ahead >= 4.0 * switching_cost + self.turn.max(FIRST_TURN) / 4.0;

        let fastest = self.fastest(rivals, standard_pace(workload, jump));
        let faster =
            fastest.filter(|&(_, _, theirs)| theirs < CLEAR_LEAD * pace).map(|(kind, ..)| kind);
        let untried = rivals.iter().find(|rival| rival.forecast.is_none()).map(|rival| rival.kind);
        let next = faster.or(untried).filter(|_| has_earned_a_switch && has_time_to_gain);
        if next.is_none() {
            self.turn = 1.25 * self.stretch.seconds;
            return None;
        }
        self.turn = self.stretch.seconds;
        if faster.is_some() {
            self.shares.insert(working, pace / standard_pace(workload, jump));
        } else {
            self.measured_pace = Some((working, pace));
        }
        next
    }
}

#[cfg(test)]
mod tests {
    use super::EngineKind::{Gpu, HashLife, Reference};
    use super::*;

    const TREE: Rival = Rival { kind: HashLife, forecast: None };
    const ADAPTER: Rival = Rival { kind: Gpu, forecast: Some(Forecast::SOFTWARE_ADAPTER) };
    /// A third engine, which is thought to be three times as fast as the adapter.
    const THIRD: Rival =
        Rival { kind: Reference, forecast: Some(Forecast { share: 0.3, opening: 0.0 }) };

    const LONG_JUMP: Jump = Jump { length: 1 << 40, left: 1 << 40, ages: Ages::Off };

    fn workload() -> Workload {
        Workload { tiles: 1000, busy_tiles: 1000, unfinished: 0, rule_cost: 1.0, planes: 1 }
    }

    /// Simulates a minute that starts on HashLife, and returns the share of it that `winner` had.
    /// Each engine comes with its true time as a share of the standard.
    fn share_of_a_minute(engines: &[(Rival, f64)], winner: EngineKind) -> f64 {
        let slice = Duration::from_millis(10);
        let mut policy = Policy::default();
        let mut working = HashLife;
        let mut slices_won = 0;
        for _ in 0..6000 {
            let rivals = Vec::from_iter(
                engines.iter().map(|engine| engine.0).filter(|rival| rival.kind != working),
            );
            let next = match working {
                HashLife if policy.is_trial_due(LONG_JUMP) => {
                    policy.judge_trial(&rivals, workload(), LONG_JUMP, Duration::ZERO)
                }
                Gpu | Reference if policy.is_turn_due() => {
                    policy.judge_turn(working, &rivals, workload(), LONG_JUMP)
                }
                _ => None,
            };
            match next {
                Some(HashLife) => policy.begin_trial(),
                Some(_) => policy.begin_turn(),
                None => {}
            }
            working = next.unwrap_or(working);
            let share = engines.iter().find(|engine| engine.0.kind == working).unwrap().1;
            let generations = slice.as_secs_f64() / (share * standard_pace(workload(), LONG_JUMP));
            policy.record(slice, generations as u64);
            slices_won += u32::from(working == winner);
        }
        f64::from(slices_won) / 6000.0
    }

    #[test]
    fn the_fastest_of_any_number_of_engines_gets_most_of_the_time() {
        let cases: [(&[(Rival, f64)], EngineKind); 5] = [
            (&[(TREE, 0.1), (ADAPTER, 1.0)], HashLife),
            (&[(TREE, 10.0), (ADAPTER, 1.0)], Gpu),
            (&[(TREE, 0.1), (ADAPTER, 1.0), (THIRD, 0.3)], HashLife),
            (&[(TREE, 10.0), (ADAPTER, 1.0), (THIRD, 0.3)], Reference),
            // The third engine turns out slower than its forecast.
            (&[(TREE, 10.0), (ADAPTER, 1.0), (THIRD, 3.0)], Gpu),
        ];
        for (engines, winner) in cases {
            let share = share_of_a_minute(engines, winner);
            assert!(share > 0.8, "{winner:?} had {share}");
        }
    }

    #[test]
    fn a_watched_world_goes_to_an_open_adapter_at_once() {
        let frame = Jump { length: 1, left: 1, ages: Ages::On };
        let unopened = Rival { forecast: Some(Forecast::UNOPENED_ADAPTER), ..ADAPTER };
        let judge =
            |rival| Policy::default().judge_trial(&[rival], workload(), frame, Duration::ZERO);
        assert_eq!([judge(ADAPTER), judge(unopened)], [Some(Gpu), None]);
    }
}
