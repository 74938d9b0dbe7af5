//! The figures of a pattern, and the wording of a speed.

use emberlife_base::divisors::greatest_common_divisor;
use emberlife_life::Point;
use serde::Deserialize;

/// What is known of a pattern's future. The tests check every figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    pub period: Option<u64>,
    /// How far the pattern, or a puffer's engine, moves each period.
    pub dx: i64,
    pub dy: i64,
    /// The generation at which only still lifes, oscillators and escaping spaceships are left.
    pub lifespan: Option<u64>,
    /// The population at that generation.
    pub final_population: Option<u64>,
    /// Cells added each period by a gun or a puffer, once it is under way.
    pub growth: Option<u64>,
    /// The angle between a circuit's input and its first output: 0, 90 or 180 degrees.
    pub turn: Option<u64>,
    /// How many gliders a synthesis takes.
    pub gliders: Option<u64>,
}

impl Facts {
    /// The speed and the direction, as in `c/4 diagonal`. A pattern that stays put has none.
    pub fn speed(&self) -> Option<String> {
        speed(Point::new(self.dx, self.dy), self.period?)
    }
}

/// A speed and a direction in lowest terms, such as `c/4 diagonal` or `(2,1)c/6 oblique`, where c is
/// one cell a generation. Returns `None` if nothing moves.
pub fn speed(shift: Point, period: u64) -> Option<String> {
    let (dx, dy) = (shift.x.unsigned_abs(), shift.y.unsigned_abs());
    let common = greatest_common_divisor(greatest_common_divisor(dx, dy), period);
    let long = dx.max(dy) / common;
    let short = dx.min(dy) / common;
    let period = period / common;
    let cells = if long == 1 { String::new() } else { long.to_string() };
    let time = if period == 1 { String::new() } else { format!("/{period}") };
    if long == 0 {
        None
    } else if short == 0 {
        Some(format!("{cells}c{time} orthogonal"))
    } else if short == long {
        Some(format!("{cells}c{time} diagonal"))
    } else {
        Some(format!("({long},{short})c{time} oblique"))
    }
}
