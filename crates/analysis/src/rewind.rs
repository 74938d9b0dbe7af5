//! Takes a spaceship or an oscillator back in time, by running it forwards round its period.

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_base::progress::Progress;
use emberlife_engine::{Runtime, Universe};
use emberlife_life::{COORDINATE_LIMIT, Cells, Pattern, Point};

use super::identify::{Identity, identify};

/// The generations in which a part must be seen to repeat.
const LONGEST_LOOK: u64 = 10_000;

/// A pattern that repeats from its first generation on.
pub struct Cycle {
    pattern: Pattern,
    pub period: u64,
    /// How far it moves in a period.
    pub shift: Point,
}

impl Cycle {
    /// Finds how a pattern repeats. It is refused if it must first turn into something else, or if
    /// `progress` interrupts the look.
    pub fn of(runtime: &Runtime, pattern: &Pattern, progress: &Progress) -> Result<Self> {
        Self::within(runtime, pattern, LONGEST_LOOK, progress)
    }

    /// The same, for a pattern that must repeat within so many generations.
    pub fn within(
        runtime: &Runtime,
        pattern: &Pattern,
        generations: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let pattern = pattern.bare().into_owned();
        match identify(runtime, &pattern, generations, progress) {
            Ok(Identity { period: Some(period), dx: Some(x), dy: Some(y), generation, .. })
                if generation == Some(pattern.generation) =>
            {
                Ok(Self { pattern, period, shift: Point::new(x, y) })
            }
            Ok(_) | Err(Error::Interrupted) => Err(Error::invalid(
                "these cells were not seen to repeat; select one spaceship or oscillator alone",
            )),
            Err(error) => Err(error),
        }
    }

    /// The cells as they were so many generations earlier.
    ///
    /// To take a glider back by 5, it is run on by 3 and then moved back by two periods of 4.
    pub fn rewound(&self, runtime: &Runtime, generations: u64) -> Result<Cells> {
        // Going back is going forwards to the same phase, and then undoing the move of whole
        // periods.
        let laps = generations.div_ceil(self.period);
        let back = |step: i64| {
            let cells = -i128::from(laps) * i128::from(step);
            if cells.abs() > i128::from(COORDINATE_LIMIT) {
                return Err(Error::invalid("it would start beyond the plane's edge"));
            }
            Ok(cells as i64)
        };
        let (dx, dy) = (back(self.shift.x)?, back(self.shift.y)?);
        let mut universe = Universe::of(runtime, &self.pattern).block()?;
        universe.advance((self.period - generations % self.period) % self.period)?;
        Ok(universe.pattern()?.cells.moved(dx, dy))
    }
}
