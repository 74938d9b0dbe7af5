//! The population over the generations that have been seen.

/// When there are more points than this, every other one is dropped.
const MOST_POINTS: usize = 1024;

#[derive(Default)]
pub struct Graph {
    /// Generation and population, in order. The last is the present.
    points: Vec<(u64, u128)>,
    /// The least distance between the points that are kept.
    spacing: u64,
}

impl Graph {
    /// A graph from a save. Points that are out of order are left out.
    pub fn of(points: &[(u64, u128)]) -> Self {
        let mut graph = Self::default();
        points.iter().for_each(|&(generation, population)| graph.record(generation, population));
        graph
    }
    pub fn points(&self) -> &[(u64, u128)] {
        &self.points
    }

    pub fn to_csv(&self) -> String {
        let row = |(generation, population): &(u64, u128)| format!("\n{generation},{population}");
        format!("generation,population{}", String::from_iter(self.points.iter().map(row)))
    }

    pub fn forget_from(&mut self, generation: u64) {
        self.points.truncate(self.points.partition_point(|point| point.0 < generation));
    }

    pub fn covers(&self, generation: u64) -> bool {
        self.points.last().is_some_and(|last| generation <= last.0)
    }

    /// Records the present, and forgets whatever lay after it.
    pub fn record(&mut self, generation: u64, population: u128) {
        self.forget_from(generation);
        match self.points[..] {
            [] => self.spacing = 0,
            // The last point was only the present, and is too close to the one before to be kept.
            [.., before, last] if last.0 - before.0 < self.spacing => drop(self.points.pop()),
            _ => {}
        }
        self.points.push((generation, population));
        if self.points.len() > MOST_POINTS {
            // The number of points is odd here, so the first and the present both stay.
            self.points = self.points.iter().copied().step_by(2).collect();
            self.spacing = (generation - self.points[0].0) / self.points.len() as u64;
        }
    }
}
