//! The parts of a pattern that it takes an engine to tell: its objects and its phases.

use emberlife_analysis::census::objects;
use emberlife_analysis::identify::Kind;
use emberlife_base::error::{Error, Result};

use super::pattern::wrapped;
use super::{Pattern, Runtime};

/// The longest period whose phases are listed. A search goes over its world once for each.
const MOST_PHASES: u64 = 4096;

impl Runtime {
    /// The objects that [`Self::census`] counts, each in its place at the generation when it counts
    /// them. They come in the reading order of their first cells.
    pub fn objects(&self, pattern: &Pattern, max: u64) -> Result<Vec<Pattern>> {
        objects(&self.0, &pattern.0, max, &self.0.progress).map(wrapped)
    }

    /// Each generation of one period of a still life, an oscillator or a spaceship, from the pattern
    /// itself on. Any other pattern is refused, and so is a period of over 4,096.
    pub fn phases(&self, pattern: &Pattern) -> Result<Vec<Pattern>> {
        let refusal = || {
            Error::invalid(format!(
                "the part does not come back within {MOST_PHASES} generations, so it has no \
                 phases; look for it as it is"
            ))
        };
        // A period is seen only once it has been gone through more than once.
        let identity = self.identify(pattern, 4 * MOST_PHASES)?;
        let repeats = matches!(identity.kind, Kind::StillLife | Kind::Oscillator | Kind::Spaceship);
        let period = match identity.period {
            Some(period) if repeats && period <= MOST_PHASES => period,
            _ => return Err(refusal()),
        };
        let mut phases = Vec::new();
        let mut phase = pattern.clone();
        for _ in 0..period {
            let next = self.advance(&phase, 1)?;
            phases.push(phase);
            phase = next;
        }
        // A pattern that only turns into something periodic is not among the phases of that.
        let moved = pattern.shifted(identity.dx.unwrap_or(0), identity.dy.unwrap_or(0))?;
        if phase.is_same_world(&moved) { Ok(phases) } else { Err(refusal()) }
    }
}
