//! What following a world comes to. `identify`, `census`, `search` and `--until-settled` all report
//! this.

use std::fmt;

use emberlife_base::wording::grouped;
use emberlife_engine::small_world::SmallWorld;
use emberlife_life::{Point, Shape};

use super::objects::Group;

/// Cells come back every `period` generations, moved by `shift`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    pub period: u64,
    pub shift: Point,
}

/// A gun or a puffer.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    /// How the part that makes the rest comes back.
    pub engine: Repeat,
    /// Whether it is certain to go on for ever.
    pub is_proved: bool,
}

impl Growth {
    pub fn is_gun(&self) -> bool {
        self.engine.shift == Point::default()
    }

    /// Why the growth is not certain, if it is not.
    pub fn doubt(&self) -> Option<String> {
        let doubt = "it has grown steadily so far, but what it makes lies too close together to \
            be followed";
        (!self.is_proved).then(|| doubt.into())
    }
}

/// Why a world was given up without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GivenUp {
    Limit { generations: u64 },
    Explodes { generations: u64, population: u128 },
    OutgrowsMemory { generations: u64, population: u128 },
    TooLarge { period: u64 },
}

impl fmt::Display for GivenUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Limit { generations } => {
                write!(
                    f,
                    "it was not seen to settle or repeat within {} generations",
                    grouped(generations)
                )
            }
            Self::Explodes { generations, population } => {
                write!(
                    f,
                    "it explodes, to {} cells in {} generations",
                    grouped(population),
                    grouped(generations)
                )
            }
            Self::OutgrowsMemory { generations, population } => {
                write!(
                    f,
                    "it grows to {} cells in {} generations, which is more than the memory budget \
                     lets one take apart",
                    grouped(population),
                    grouped(generations)
                )
            }
            Self::TooLarge { period } => {
                write!(
                    f,
                    "an object of period {} is too large for the memory budget",
                    grouped(period)
                )
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Judgement {
    /// On the plane, only periodic objects and escaping ships remain.
    Objects,
    /// The whole of a bounded world repeats.
    Repeats(Repeat),
    Grows(Growth),
    Unknown(GivenUp),
}

/// How the population of a world that never settled was rising.
pub enum Rise {
    /// It has gained the same in each `period` from the world `since` on.
    Steady { since: Box<SmallWorld>, period: u64 },
    /// The sum of its populations grew with this power of the time.
    Unsteady { power: f64 },
}

/// How a world ended.
pub struct Ending {
    pub judgement: Judgement,
    /// The world at the generation when it settled, or else at the last.
    pub world: SmallWorld,
    pub groups: Vec<Group>,
    /// Clusters of a bounded world that repeat only because of its edges.
    pub others: Vec<Shape>,
    /// This is there if the world grows for ever, as far as can be told.
    pub rise: Option<Rise>,
}

impl Ending {
    pub fn new(judgement: Judgement, world: SmallWorld) -> Self {
        Self { judgement, world, groups: Vec::new(), others: Vec::new(), rise: None }
    }

    /// The generation at which the world settled, if it did.
    pub fn settled(&self) -> Option<u64> {
        let has_settled = matches!(self.judgement, Judgement::Objects | Judgement::Repeats(_));
        if has_settled { Some(self.world.generation) } else { None }
    }

    /// Why the world did not settle, if it did not.
    pub fn reason(&self) -> Option<String> {
        match self.judgement {
            Judgement::Objects | Judgement::Repeats(_) => None,
            Judgement::Grows(growth) => {
                let verb = if growth.is_proved { "is" } else { "seems to be" };
                let kind = if growth.is_gun() { "gun" } else { "puffer" };
                Some(format!("it {verb} a {kind} of period {}", grouped(growth.engine.period)))
            }
            Judgement::Unknown(given_up) => Some(given_up.to_string()),
        }
    }
}
