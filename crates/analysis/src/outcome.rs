//! What a pattern becomes, in a few words and a picture, for someone who is building it.

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_base::wording::grouped;
use emberlife_engine::small_world::SmallWorld;
use emberlife_life::{Cells, Pattern};

use super::apgcode::describe;
use super::body::body;
use super::budgets::DEFAULT_MAX;
use super::census::Census;
use super::orbit::Analyser;
use super::settling::{LeaveGrowth, check_fitness, check_length, judge};

/// The kinds of object that are named, before the rest are only counted.
const MOST_NAMED: usize = 4;

pub struct Outcome {
    pub census: Census,
    /// The cells at the end, without ships that have flown far.
    pub body: Cells,
}

impl Outcome {
    pub fn of(analyser: &mut Analyser, pattern: &Pattern, progress: &Progress) -> Result<Self> {
        let pattern = &*pattern.bare();
        check_fitness(&analyser.stepper.runtime, pattern)?;
        check_length(pattern, DEFAULT_MAX)?;
        let world = SmallWorld::of(pattern);
        let ending = judge(analyser, world, DEFAULT_MAX, LeaveGrowth::AtItsProof, progress)?;
        let cells = ending.world.shape().to_cells();
        // The picture shows the main body, without the ships that have flown far from it.
        let body = body(&cells).map_or_else(Cells::default, |rect| cells.cropped(rect));
        Ok(Self { census: Census::of(&ending), body })
    }

    /// Such as `2 × block, boat and glider`, or why nothing settles.
    pub fn objects(&self) -> String {
        let Census { reason, objects, .. } = &self.census;
        if let Some(reason) = reason {
            return reason.clone();
        }
        if objects.is_empty() {
            return "nothing".into();
        }
        let (named, others) = objects.split_at(objects.len().min(MOST_NAMED));
        let mut words = Vec::from_iter(named.iter().map(|object| match object.count {
            1 => describe(&object.apgcode),
            count => format!("{} × {}", grouped(count), describe(&object.apgcode)),
        }));
        if !others.is_empty() {
            let count: u64 = others.iter().map(|object| object.count).sum();
            words.push(format!("{} more", grouped(count)));
        }
        let last = words.pop().unwrap_or_default();
        if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
    }

    /// Such as `Leaves pond. Settles at generation 21.`.
    pub fn headline(&self) -> String {
        match self.census.settled {
            Some(generation) => {
                format!("Leaves {}. Settles at generation {}.", self.objects(), grouped(generation))
            }
            None => self.objects(),
        }
    }

    /// Whether it leaves every object that `other` does, and at least as many.
    pub fn includes(&self, other: &Outcome) -> bool {
        other.census.objects.iter().all(|wanted| {
            let mut ours = self.census.objects.iter();
            ours.any(|object| object.apgcode == wanted.apgcode && object.count >= wanted.count)
        })
    }

    /// Whether both leave the same objects, wherever and whenever.
    pub fn is_like(&self, other: &Outcome) -> bool {
        let [ours, theirs] = [self, other].map(|outcome| {
            outcome.census.objects.iter().map(|object| (&object.apgcode, object.count))
        });
        self.census.reason == other.census.reason && ours.eq(theirs)
    }
}
