//! The population over the generations that have been seen.
//!
//! A *gap* is where the world jumped over generations, and a *stretch* is the points between two
//! gaps. `spacing` is the fewest generations between points that are kept.

/// When there are more points than this, every other one is dropped.
const MOST_POINTS: usize = 1024;

/// A generation, and the population then.
type Point = (u64, u128);

/// How the world came to a generation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reached {
    /// It was watched on the way, so a line joins this point to the last.
    ByRunning,
    /// Nothing is known of the generations that it skipped, so they are a gap.
    ByJumping,
}

#[derive(Default)]
pub struct Graph {
    /// They are in order, and the last is the present.
    points: Vec<Point>,
    /// The least distance between the points that are kept.
    spacing: u64,
    /// The first generation of each gap, in order.
    gaps: Vec<u64>,
    /// The first generation that the world has neither run through nor jumped over.
    frontier: u64,
}

impl Graph {
    /// Reads the points that `to_saved` wrote. A point is given twice if a gap comes before it, so
    /// `a b c c d` is the line `a b`, a gap, and the line `c d`. Points that are out of order are
    /// left out.
    pub fn of(saved: &[Point]) -> Self {
        let mut graph = Self::default();
        for copies in saved.chunk_by(Point::eq) {
            let (generation, population) = copies[0];
            let reached = if copies.len() > 1 { Reached::ByJumping } else { Reached::ByRunning };
            graph.record(generation, population, reached);
        }
        graph
    }

    /// The points as a save has them. Each one that follows a gap is given twice, so the line `a
    /// b`, a gap and the line `c d` become `a b c c d`.
    pub fn to_saved(&self) -> Vec<Point> {
        let mut saved = Vec::new();
        for stretch in self.stretches() {
            if !saved.is_empty() {
                saved.push(stretch[0]);
            }
            saved.extend(stretch);
        }
        saved
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The points, split at the gaps. No stretch is empty.
    pub fn stretches(&self) -> impl Iterator<Item = &[Point]> {
        let gaps_before = |point: &Point| self.gaps.partition_point(|&gap| gap < point.0);
        self.points.chunk_by(move |one, next| gaps_before(one) == gaps_before(next))
    }

    pub fn to_csv(&self) -> String {
        let row = |(generation, population): &Point| format!("\n{generation},{population}");
        format!("generation,population{}", String::from_iter(self.points.iter().map(row)))
    }

    pub fn forget_from(&mut self, generation: u64) {
        self.points.truncate(self.points.partition_point(|point| point.0 < generation));
        self.gaps.truncate(self.gaps.partition_point(|&gap| gap < generation));
        self.frontier = self.frontier.min(generation);
    }

    pub fn covers(&self, generation: u64) -> bool {
        generation < self.frontier
    }

    /// Records the present, and forgets whatever lay after it. As the graph fills, its points are
    /// thinned out and later ones are kept further apart.
    pub fn record(&mut self, generation: u64, population: u128, reached: Reached) {
        self.forget_from(generation);
        // `frontier` is the generation after the last one recorded. A jump beyond it leaves a gap
        // that starts there.
        if reached == Reached::ByJumping && generation > self.frontier {
            self.gaps.push(self.frontier);
        }
        self.frontier = generation.saturating_add(1);
        match self.points[..] {
            [] => self.spacing = 0,
            // The last point was only the present, and is too close to the one before to be kept.
            [.., (before, _), (last, _)] if last - before < self.spacing => {
                self.points.pop();
            }
            _ => {}
        }
        self.points.push((generation, population));
        if self.points.len() > MOST_POINTS {
            // The number of points is odd here, so the first and the present both stay.
            self.points = self.points.iter().copied().step_by(2).collect();
            let (first_generation, _) = self.points[0];
            self.spacing = (generation - first_generation) / self.points.len() as u64;
        }
    }
}
