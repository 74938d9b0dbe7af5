//! A rectangle of pixels or cells that are each set or not, and the shapes in it.
//!
//! A *blob* is set places that are joined side to side.

use std::ops::Range;

/// Something that has one value for x and one for y.
pub type Axes<T> = [T; 2];

pub type Area = Axes<Range<usize>>;

/// Each place of an area, in reading order.
pub fn places([columns, rows]: Area) -> impl Iterator<Item = Axes<usize>> {
    rows.flat_map(move |y| columns.clone().map(move |x| [x, y]))
}

fn widen(area: &mut Area, place: Axes<usize>) {
    for (span, at) in area.iter_mut().zip(place) {
        *span = span.start.min(at)..span.end.max(at + 1);
    }
}

/// Set places that are joined side to side.
pub struct Blob {
    pub area: Area,
    pub count: usize,
}

#[derive(Clone)]
pub struct Mask {
    pub size: Axes<usize>,
    bits: Vec<bool>,
}

impl Mask {
    pub fn from_fn(size: Axes<usize>, is_set: impl FnMut(Axes<usize>) -> bool) -> Self {
        Self { size, bits: places(size.map(|side| 0..side)).map(is_set).collect() }
    }

    /// A place outside is not set.
    pub fn get(&self, [x, y]: Axes<usize>) -> bool {
        x < self.size[0] && y < self.size[1] && self.bits[y * self.size[0] + x]
    }

    pub fn set(&mut self, [x, y]: Axes<usize>, is_set: bool) {
        self.bits[y * self.size[0] + x] = is_set;
    }

    pub fn area(&self) -> Area {
        self.size.map(|side| 0..side)
    }

    pub fn set_places(&self) -> impl Iterator<Item = Axes<usize>> {
        places(self.area()).filter(|&place| self.get(place))
    }

    pub fn count(&self) -> usize {
        self.bits.iter().filter(|&&is_set| is_set).count()
    }

    /// The box round the set places.
    pub fn bounds(&self) -> Option<Area> {
        let mut set_places = self.set_places();
        let mut area = set_places.next()?.map(|at| at..at + 1);
        set_places.for_each(|place| widen(&mut area, place));
        Some(area)
    }

    /// How many places of an area are set in each column of the mask, and in each row.
    pub fn totals(&self, area: &Area) -> Axes<Vec<usize>> {
        let mut totals = self.size.map(|side| vec![0; side]);
        for [x, y] in places(area.clone()).filter(|&place| self.get(place)) {
            totals[0][x] += 1;
            totals[1][y] += 1;
        }
        totals
    }

    pub fn has_square_at(&self, corner: Axes<usize>, side: usize) -> bool {
        places(corner.map(|at| at..at + side)).all(|place| self.get(place))
    }

    /// The share of the set places that lie in some solid square with this side.
    pub fn share_in_squares(&self, side: usize) -> f64 {
        let is_in_square = |place: &Axes<usize>| {
            let corners = place.map(|at| at.saturating_sub(side - 1)..at + 1);
            places(corners).any(|corner| self.has_square_at(corner, side))
        };
        self.set_places().filter(is_in_square).count() as f64 / self.count() as f64
    }

    pub fn blobs(&self) -> impl Iterator<Item = Blob> {
        let mut unseen = self.clone();
        self.set_places().filter_map(move |first| unseen.take_blob(first))
    }

    /// Clears the blob that `first` is in and returns it, or `None` if that place is already clear.
    fn take_blob(&mut self, first: Axes<usize>) -> Option<Blob> {
        if !self.get(first) {
            return None;
        }
        self.set(first, false);
        let mut blob = Blob { area: first.map(|at| at..at + 1), count: 0 };
        let mut to_visit = std::collections::VecDeque::from([first]);
        while let Some([x, y]) = to_visit.pop_front() {
            widen(&mut blob.area, [x, y]);
            blob.count += 1;
            // A step off the top or the left wraps to a huge place, which is outside and so not
            // set.
            for beside in [[x.wrapping_sub(1), y], [x + 1, y], [x, y.wrapping_sub(1)], [x, y + 1]] {
                if self.get(beside) {
                    self.set(beside, false);
                    to_visit.push_back(beside);
                }
            }
        }
        Some(blob)
    }
}
