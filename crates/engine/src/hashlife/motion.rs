//! Whether the cells of a square simply move.
//!
//! A square *moves* by a step if, four generations on, all that it decides is as it was, shifted by
//! that step. It decides all but a border of four cells. The next four generations then do the same
//! within a border of eight, and so on, so the square goes on moving for as long as it decides
//! anything. A large square moves by a step if each of its nine overlapping squares does.

/// The generations after which a square is compared with itself.
pub const PERIOD: usize = 4;

/// The steps in that time: standing still, four *forward* ones, and their opposites. Those along an
/// axis are at half the speed of light, and the diagonal ones at a quarter.
const STEPS: [(i32, i32); 9] =
    [(0, 0), (2, 0), (1, 1), (0, 2), (-1, 1), (-2, 0), (-1, -1), (0, -2), (1, -1)];

/// A line along which ships fly, as the index of its forward step less 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Axis(u8);

impl Axis {
    /// A number that stays the same as the cell at `x`, `y` moves along this axis.
    pub fn lane(self, x: i64, y: i64) -> i64 {
        [y, x - y, x, x + y][usize::from(self.0)]
    }
}

/// Bit n is set if the square moves by step n. The bits above tell what its smallest squares do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Motion(pub u16);

const STILL: u16 = 1;
const FORWARD_STEPS: u16 = 0b0_0001_1110;
const BACKWARD_STEPS: u16 = 0b1_1110_0000;
const ALL_STEPS: u16 = STILL | FORWARD_STEPS | BACKWARD_STEPS;
/// Some small square moves only forwards, only backwards, or not by any step.
const HAS_FORWARD: u16 = 1 << 9;
const HAS_BACKWARD: u16 = 1 << 10;
const HAS_DISORDER: u16 = 1 << 11;

impl Motion {
    /// That of empty space.
    pub const ANY: Self = Self(ALL_STEPS);

    /// That of 32 x 32 cells, from their rows `before` and `after` a [`PERIOD`].
    #[inline(always)]
    pub fn of(before: &[u32; 32], after: &[u32; 32]) -> Self {
        let decided_columns = u32::MAX << PERIOD & u32::MAX >> PERIOD;
        let mut steps = 0;
        for (index, &(dx, dy)) in STEPS.iter().enumerate() {
            let sources = &before[(PERIOD as i32 - dy) as usize..];
            let mut differences = 0;
            for (after, source) in after[PERIOD..32 - PERIOD].iter().zip(sources) {
                // The bits that come round land in the border.
                differences |= after ^ source.rotate_left(dx as u32);
            }
            steps |= u16::from(differences & decided_columns == 0) << index;
        }
        let kind = match steps {
            0 => HAS_DISORDER,
            _ if steps & !FORWARD_STEPS == 0 => HAS_FORWARD,
            _ if steps & !BACKWARD_STEPS == 0 => HAS_BACKWARD,
            _ => 0,
        };
        Self(steps | kind)
    }

    /// That of a square which holds both.
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0 & ALL_STEPS | (self.0 | other.0) & !ALL_STEPS)
    }

    /// Whether the whole square moves by one step, or stands still.
    pub fn is_uniform(self) -> bool {
        self.0 & ALL_STEPS != 0
    }

    pub fn is_forwards(self) -> bool {
        self.is_uniform() && self.0 & HAS_FORWARD != 0
    }

    pub fn has_disorder(self) -> bool {
        self.0 & HAS_DISORDER != 0
    }

    /// Whether ships fly both ways, and nothing else is happening just now.
    pub fn has_passing_streams(self) -> bool {
        self.0 & !ALL_STEPS == HAS_FORWARD | HAS_BACKWARD
    }

    /// An axis that neither of two squares leaves.
    pub fn common_axis(motions: [Self; 2]) -> Option<Axis> {
        let steps_along = |axis: u8| STILL | 0b0_0010_0010 << axis;
        (0..4)
            .find(|&axis| motions.iter().all(|motion| motion.0 & steps_along(axis) != 0))
            .map(Axis)
    }
}
