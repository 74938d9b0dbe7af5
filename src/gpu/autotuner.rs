//! Which workgroup layout is fastest on an adapter. They are timed during its first large job.
//!
//! A *slice* is the part of a job that one call of the engine runs.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::layout::WorkgroupLayout;
use crate::device::Gpu;

/// Where winners are kept from one run of the program to the next.
pub trait TuningCache: Send + Sync {
    fn winner(&self, adapter: &str) -> Option<WorkgroupLayout>;
    fn record(&self, adapter: &str, winner: WorkgroupLayout);
}

/// Without one, each device is tuned afresh.
pub static TUNING_CACHE: OnceLock<Box<dyn TuningCache>> = OnceLock::new();

/// Fewer awake tiles than this cannot keep a card busy.
pub const LARGE_JOB: u64 = 1024;

/// Less work than this times the adapter's overhead and not the layout.
pub const SHORTEST_TIMING: Duration = Duration::from_millis(3);

/// How long large jobs run before the layouts are timed, which costs a compile for each layout. A
/// software adapter's are slow.
const HARDWARE_WAIT: Duration = Duration::from_secs(1);
const SOFTWARE_WAIT: Duration = Duration::from_secs(30);

/// Slices that each layout is timed on. Its best counts.
const TIMINGS: usize = 3;

pub struct Autotuner {
    adapter: String,
    /// The winner first, once there is one.
    layouts: Vec<WorkgroupLayout>,
    wait: Duration,
    /// Seconds a tile in each timing so far.
    timings: Vec<(WorkgroupLayout, f64)>,
    is_over: bool,
}

impl Autotuner {
    /// Starts with the winner that an earlier run found for this adapter and driver, if there is
    /// one.
    fn new(gpu: &Gpu) -> Self {
        let info = gpu.adapter.get_info();
        let layouts = WorkgroupLayout::offered(gpu);
        // This is the key in the cache. It includes the number of layouts, so that a winner is used
        // only if it was chosen from as many as are offered now.
        let adapter =
            format!("{} {} {}, of {}", gpu.name(), info.driver, info.driver_info, layouts.len());
        let remembered = TUNING_CACHE.get().and_then(|cache| cache.winner(&adapter));
        let wait = if gpu.is_software() { SOFTWARE_WAIT } else { HARDWARE_WAIT };
        let mut autotuner = Self { adapter, layouts, wait, timings: Vec::new(), is_over: false };
        if let Some(winner) = remembered.filter(|winner| autotuner.layouts.contains(winner)) {
            autotuner.choose(winner);
        }
        autotuner
    }

    pub fn with<T>(gpu: &Gpu, act: impl FnOnce(&mut Self) -> T) -> T {
        let autotuner = gpu.shared(|| Mutex::new(Self::new(gpu)));
        let mut autotuner: MutexGuard<_> = autotuner.lock().unwrap_or_else(PoisonError::into_inner);
        act(&mut autotuner)
    }

    /// Takes a layout as the fastest, and keeps it for later runs.
    pub fn set_winner(&mut self, winner: WorkgroupLayout) {
        self.choose(winner);
        if let Some(cache) = TUNING_CACHE.get() {
            cache.record(&self.adapter, winner);
        }
    }

    fn choose(&mut self, winner: WorkgroupLayout) {
        // The winner moves to the front, and the others keep their order.
        self.layouts.sort_by_key(|&layout| layout != winner);
        self.is_over = true;
    }

    /// The adapter's layouts, with the fastest first.
    pub fn ranking(&self) -> Vec<WorkgroupLayout> {
        self.layouts.clone()
    }

    /// The layout that the next slice of a large job should time.
    pub fn next_to_time(&self) -> Option<WorkgroupLayout> {
        if self.is_over || !self.wait.is_zero() {
            return None;
        }
        self.layouts.get(self.timings.len() / TIMINGS).copied()
    }

    /// Counts the time of a large job's slice towards the wait.
    pub fn note_slice(&mut self, time: Duration) {
        self.wait = self.wait.saturating_sub(time);
    }

    /// Records that `layout` took `time` to run so many `tiles`, and picks the winner once every
    /// layout has all its timings. The timing is ignored if it is too short to trust, or if another
    /// layout is due. A layout that does not work is reported with `Duration::MAX`.
    pub fn record(&mut self, layout: WorkgroupLayout, time: Duration, tiles: u64) {
        if self.next_to_time() != Some(layout) || time < SHORTEST_TIMING {
            return;
        }
        self.timings.push((layout, time.as_secs_f64() / tiles.max(1) as f64));
        let best = self.timings.iter().min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some(&(winner, _)) = best
            && self.next_to_time().is_none()
        {
            self.set_winner(winner);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_a_thousand_times_as_fast_is_judged_only_on_milliseconds_of_work() {
        let mut autotuner = Autotuner::new(&Gpu::for_tests());
        autotuner.note_slice(SOFTWARE_WAIT);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut time_jobs = |autotuner: &mut Autotuner, tiles: u64| {
            for _ in 0..100 {
                let Some(layout) = autotuner.next_to_time() else { break };
                let tile_nanos = if layout == WorkgroupLayout::Flat { 8 } else { 10 };
                let jitter_nanos = rng.u64(..300_000);
                let time = Duration::from_nanos(tiles * tile_nanos + jitter_nanos);
                autotuner.record(layout, time, tiles);
            }
        };
        time_jobs(&mut autotuner, LARGE_JOB);
        assert!(autotuner.timings.is_empty());
        time_jobs(&mut autotuner, 1000 * LARGE_JOB);
        assert_eq!(autotuner.ranking()[0], WorkgroupLayout::Flat);
    }

    #[test]
    fn after_a_long_job_each_shape_is_timed_and_the_fastest_wins() {
        let mut autotuner = Autotuner::new(&Gpu::for_tests());
        assert_eq!(autotuner.next_to_time(), None);
        autotuner.note_slice(SOFTWARE_WAIT);
        let mut timed = Vec::new();
        while let Some(layout) = autotuner.next_to_time() {
            // A layout's first timing includes its compile.
            let seconds = if timed.last() != Some(&layout) {
                9
            } else if layout == WorkgroupLayout::Flat {
                1
            } else {
                2
            };
            autotuner.record(layout, Duration::from_secs(seconds), LARGE_JOB);
            timed.push(layout);
        }
        timed.dedup();
        assert_eq!(
            (timed, autotuner.ranking()[0]),
            (WorkgroupLayout::offered(&Gpu::for_tests()), WorkgroupLayout::Flat)
        );
    }
}
