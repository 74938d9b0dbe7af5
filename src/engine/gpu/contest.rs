//! Which kernel shape is fastest on an adapter. They are timed during its first large job.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::shape::Shape;
use crate::device::Gpu;

/// Where winners are kept from one run of the program to the next.
pub trait Ledger: Send + Sync {
    fn winner(&self, adapter: &str) -> Option<Shape>;
    fn record(&self, adapter: &str, winner: Shape);
}

/// Without one, each device holds its own contest.
pub static LEDGER: OnceLock<Box<dyn Ledger>> = OnceLock::new();

/// Fewer awake tiles than this time the adapter's overhead and not the shape.
pub const LARGE_JOB: u64 = 1024;

/// How long large jobs run before the contest, which costs a compile for each shape. A software adapter's
/// are slow.
const HARDWARE_WAIT: Duration = Duration::from_secs(1);
const SOFTWARE_WAIT: Duration = Duration::from_secs(30);

/// Slices that each shape is timed on. Its best counts.
const HEATS: usize = 3;

pub struct Contest {
    adapter: String,
    /// The winner first, once there is one.
    shapes: Vec<Shape>,
    wait: Duration,
    /// Seconds a tile in each heat so far.
    heats: Vec<(Shape, f64)>,
    is_over: bool,
}

impl Contest {
    fn new(gpu: &Gpu) -> Self {
        let info = gpu.adapter.get_info();
        let adapter = format!("{} {} {}", gpu.name(), info.driver, info.driver_info);
        let remembered = LEDGER.get().and_then(|ledger| ledger.winner(&adapter));
        let wait = if gpu.is_software() { SOFTWARE_WAIT } else { HARDWARE_WAIT };
        let mut contest =
            Self { adapter, shapes: Shape::offered(gpu), wait, heats: Vec::new(), is_over: false };
        if let Some(winner) = remembered.filter(|winner| contest.shapes.contains(winner)) {
            contest.crown(winner);
        }
        contest
    }

    pub fn with<T>(gpu: &Gpu, act: impl FnOnce(&mut Self) -> T) -> T {
        let contest = gpu.shared(|| Mutex::new(Self::new(gpu)));
        let mut contest: MutexGuard<_> = contest.lock().unwrap_or_else(PoisonError::into_inner);
        act(&mut contest)
    }

    fn crown(&mut self, winner: Shape) {
        self.shapes.sort_by_key(|&shape| shape != winner);
        self.is_over = true;
    }

    /// The adapter's shapes, with the fastest first.
    pub fn ranking(&self) -> Vec<Shape> {
        self.shapes.clone()
    }

    /// Has the next large job hold the contest, without waiting.
    pub fn hurry(&mut self) {
        self.wait = Duration::ZERO;
    }

    /// The shape that the next slice of a large job should time.
    pub fn entrant(&self) -> Option<Shape> {
        self.shapes.get(self.heats.len() / HEATS).copied().filter(|_| !self.is_over && self.wait.is_zero())
    }

    /// Takes the result of a large job's slice. A shape that does not work takes for ever.
    pub fn record(&mut self, shape: Shape, time: Duration, tiles: u64) {
        if self.entrant() != Some(shape) {
            self.wait = self.wait.saturating_sub(time);
            return;
        }
        self.heats.push((shape, time.as_secs_f64() / tiles.max(1) as f64));
        let best = self.heats.iter().min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some(&(winner, _)) = best.filter(|_| self.entrant().is_none()) {
            self.crown(winner);
            if let Some(ledger) = LEDGER.get() {
                ledger.record(&self.adapter, winner);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_long_job_each_shape_is_timed_and_the_fastest_wins() {
        let mut contest = Contest::new(&Gpu::for_tests());
        let usual = contest.ranking()[0];
        assert_eq!(contest.entrant(), None);
        contest.record(usual, SOFTWARE_WAIT, 1);
        let mut timed = Vec::new();
        while let Some(shape) = contest.entrant() {
            // A shape's first heat includes its compile.
            let seconds = if timed.last() != Some(&shape) {
                9
            } else if shape == Shape::Flat {
                1
            } else {
                2
            };
            contest.record(shape, Duration::from_secs(seconds), LARGE_JOB);
            timed.push(shape);
        }
        timed.dedup();
        assert_eq!((timed, contest.ranking()[0]), (Shape::offered(&Gpu::for_tests()), Shape::Flat));
    }
}
