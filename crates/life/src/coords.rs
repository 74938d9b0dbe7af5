//! Positions of cells and tiles. As in Golly, x grows to the right and y grows down.

use emberlife_base::error::{Error, Result};

/// Cells along a tile's side. A row is one `u128` on the CPU and one texel on the GPU.
pub const TILE: i64 = 128;

/// No cell lies further from the origin than this, so differences of coordinates never overflow.
pub const COORDINATE_LIMIT: i64 = 1 << 60;

/// A cell's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    pub fn offset(self, dx: i64, dy: i64) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }

    /// The cells after this one on the way to `to`, each touching the one before.
    pub fn line_to(self, to: Point) -> impl Iterator<Item = Point> {
        let (dx, dy) = (to.x - self.x, to.y - self.y);
        let steps = dx.abs().max(dy.abs());
        // This is `distance * step / steps`, rounded to the nearest cell.
        let along =
            move |distance: i64, step: i64| (2 * distance * step + steps).div_euclid(2 * steps);
        (1..=steps).map(move |step| self.offset(along(dx, step), along(dy, step)))
    }

    pub fn tile(self) -> TilePos {
        TilePos { x: self.x.div_euclid(TILE), y: self.y.div_euclid(TILE) }
    }

    /// Column and row inside the cell's tile.
    pub fn in_tile(self) -> (usize, usize) {
        (self.x.rem_euclid(TILE) as usize, self.y.rem_euclid(TILE) as usize)
    }
}

/// A tile's position, counted in tiles. Tiles sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TilePos {
    pub y: i64,
    pub x: i64,
}

impl TilePos {
    pub fn offset(self, dx: i64, dy: i64) -> Self {
        Self { x: self.x + dx, y: self.y + dy }
    }

    /// The top-left cell.
    pub fn origin(self) -> Point {
        Point::new(self.x * TILE, self.y * TILE)
    }

    pub fn rect(self) -> Rect {
        Rect::sized(self.origin(), TILE, TILE)
    }

    /// This tile and the eight round it, in reading order.
    pub fn around(self) -> [TilePos; 9] {
        std::array::from_fn(|i| self.offset(i as i64 % 3 - 1, i as i64 / 3 - 1))
    }
}

/// A box of at least one cell. Both corners are inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    /// Every position that a cell may have.
    pub const PLANE: Rect = Rect {
        min: Point::new(-COORDINATE_LIMIT, -COORDINATE_LIMIT),
        max: Point::new(COORDINATE_LIMIT, COORDINATE_LIMIT),
    };

    pub fn sized(min: Point, width: i64, height: i64) -> Self {
        Self { min, max: min.offset(width - 1, height - 1) }
    }

    /// The box that Golly gives a grid of this size: width 8 covers -4..=3.
    pub fn centred(width: i64, height: i64) -> Self {
        Self::sized(Point::new(-(width / 2), -(height / 2)), width, height)
    }

    /// The smallest box that holds both cells.
    pub fn spanning(a: Point, b: Point) -> Self {
        Self {
            min: Point::new(a.x.min(b.x), a.y.min(b.y)),
            max: Point::new(a.x.max(b.x), a.y.max(b.y)),
        }
    }

    pub fn width(self) -> i64 {
        self.max.x - self.min.x + 1
    }

    pub fn height(self) -> i64 {
        self.max.y - self.min.y + 1
    }

    /// The cell that is (0, 0) in a [`Rect::centred`] box of this size.
    pub fn centre(self) -> Point {
        self.min.offset(self.width() / 2, self.height() / 2)
    }

    pub fn contains(self, p: Point) -> bool {
        (self.min.x..=self.max.x).contains(&p.x) && (self.min.y..=self.max.y).contains(&p.y)
    }

    pub fn encloses(self, other: Rect) -> bool {
        self.contains(other.min) && self.contains(other.max)
    }

    /// Whether `other` would fit inside, if it were moved.
    pub fn has_room_for(self, other: Rect) -> bool {
        other.width() <= self.width() && other.height() <= self.height()
    }

    pub fn offset(self, dx: i64, dy: i64) -> Self {
        Self { min: self.min.offset(dx, dy), max: self.max.offset(dx, dy) }
    }

    pub fn grown(self, margin: i64) -> Self {
        Self { min: self.min.offset(-margin, -margin), max: self.max.offset(margin, margin) }
    }

    /// The box round every sum of a position in this box and one in `other`.
    pub fn plus(self, other: Rect) -> Self {
        Self {
            min: self.min.offset(other.min.x, other.min.y),
            max: self.max.offset(other.max.x, other.max.y),
        }
    }

    pub fn union(self, other: Rect) -> Self {
        Self {
            min: Self::spanning(self.min, other.min).min,
            max: Self::spanning(self.max, other.max).max,
        }
    }

    pub fn intersection(self, other: Rect) -> Option<Rect> {
        let min = Self::spanning(self.min, other.min).max;
        let max = Self::spanning(self.max, other.max).min;
        if min.x <= max.x && min.y <= max.y { Some(Self { min, max }) } else { None }
    }

    /// Every position in the box, in reading order.
    pub fn points(self) -> impl Iterator<Item = Point> {
        (self.min.y..=self.max.y)
            .flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Point::new(x, y)))
    }

    /// How many of the box's [points](Self::points) come before `p`.
    pub fn index(self, p: Point) -> usize {
        ((p.y - self.min.y) * self.width() + p.x - self.min.x) as usize
    }

    /// The position in the box that is nearest to `p`.
    pub fn nearest(self, p: Point) -> Point {
        Point::new(p.x.clamp(self.min.x, self.max.x), p.y.clamp(self.min.y, self.max.y))
    }

    /// The tiles that the box touches, in reading order.
    pub fn tiles(self) -> impl Iterator<Item = TilePos> {
        let first = self.min.tile();
        let last = self.max.tile();
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| TilePos { x, y }))
    }

    /// How many tiles the box touches, saturating.
    pub fn tile_count(self) -> u64 {
        let first = self.min.tile();
        let last = self.max.tile();
        ((last.x - first.x + 1) as u64).saturating_mul((last.y - first.y + 1) as u64)
    }

    /// `[x0, y0, x1, y1]`, as reported to users.
    pub fn corners(self) -> [i64; 4] {
        [self.min.x, self.min.y, self.max.x, self.max.y]
    }

    /// The box `[x0, y0, x1, y1]`, as a caller of the library gives it.
    pub fn from_corners([x0, y0, x1, y1]: [i64; 4]) -> Result<Self> {
        let rect = Self { min: Point::new(x0, y0), max: Point::new(x1, y1) };
        if x0 > x1 || y0 > y1 || !Self::PLANE.encloses(rect) {
            return Err(Error::invalid(format!(
                "[{x0}, {y0}, {x1}, {y1}] is not a box [left, top, right, bottom] within ±2^60"
            )));
        }
        Ok(rect)
    }
}

/// A rotation or reflection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Clockwise,
    Anticlockwise,
    FlipX,
    FlipY,
}

impl Turn {
    /// Where a box ends up when it is turned about its middle. Four quarter turns bring it back.
    pub fn of_rect(self, rect: Rect) -> Rect {
        match self {
            Self::FlipX | Self::FlipY => rect,
            Self::Clockwise | Self::Anticlockwise => {
                let centre = rect.centre();
                Rect::centred(rect.height(), rect.width()).offset(centre.x, centre.y)
            }
        }
    }

    /// Where a cell goes in a box of `size`, both counted from the box's top-left corner.
    pub fn of_cell(self, [left, top]: [i64; 2], [width, height]: [i64; 2]) -> (i64, i64) {
        let right = width - 1 - left;
        let bottom = height - 1 - top;
        match self {
            Self::Clockwise => (bottom, left),
            Self::Anticlockwise => (top, right),
            Self::FlipX => (right, top),
            Self::FlipY => (left, bottom),
        }
    }

    /// Where a cell goes when `frame` is turned.
    pub fn of_point(self, p: Point, frame: Rect) -> Point {
        let (x, y) =
            self.of_cell([p.x - frame.min.x, p.y - frame.min.y], [frame.width(), frame.height()]);
        self.of_rect(frame).min.offset(x, y)
    }
}
