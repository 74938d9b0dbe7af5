//! The clock by which engines are timed and compared. Tests put a simulated one in its place.

use std::time::Duration;

use web_time::Instant;

pub fn now() -> Instant {
    #[cfg(test)]
    if let Some(now) = crate::simulation::now() {
        return now;
    }
    Instant::now()
}

pub fn since(earlier: Instant) -> Duration {
    now().saturating_duration_since(earlier)
}
