//! Catagolue's soups, which are made from the SHA-256 of a seed and laid out in a symmetry.
//!
//! The 256 bits fill a square of 16 x 16 cells, or a thin strip. A symmetry puts that square in one
//! quadrant, and copies of it in the others.

use std::fmt;
use std::str::FromStr;

use emberlife_base::error::{Error, Result};
use sha2::{Digest, Sha256};

use super::{Cell, Point, Rect, Rule, Shape, Table};

/// The bits of a SHA-256 hash, each of which is one cell.
const HASH_BITS: i64 = 256;

/// Each `i` makes a soup four times as large.
const MOST_INFLATIONS: usize = 6;

/// One way to lay the square down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Image {
    swaps_axes: bool,
    mirrors_x: bool,
    mirrors_y: bool,
}

const SAME: Image = Image { swaps_axes: false, mirrors_x: false, mirrors_y: false };
const MIRROR_X: Image = Image { mirrors_x: true, ..SAME };
const MIRROR_Y: Image = Image { mirrors_y: true, ..SAME };
const HALF_TURN: Image = Image { mirrors_x: true, mirrors_y: true, ..SAME };
const DIAGONAL: Image = Image { swaps_axes: true, ..SAME };
const OTHER_DIAGONAL: Image = Image { swaps_axes: true, ..HALF_TURN };
const TURN_LEFT: Image = Image { swaps_axes: true, ..MIRROR_Y };
const TURN_RIGHT: Image = Image { swaps_axes: true, ..MIRROR_X };

const C1: &[Image] = &[SAME];
const C2: &[Image] = &[SAME, HALF_TURN];
const C4: &[Image] = &[SAME, HALF_TURN, TURN_LEFT, TURN_RIGHT];
const D2_PLUS: &[Image] = &[SAME, MIRROR_Y];
const D2_CROSS: &[Image] = &[SAME, DIAGONAL];
const D4_PLUS: &[Image] = &[SAME, HALF_TURN, MIRROR_X, MIRROR_Y];
const D4_CROSS: &[Image] = &[SAME, HALF_TURN, DIAGONAL, OTHER_DIAGONAL];
const D8: &[Image] =
    &[SAME, HALF_TURN, MIRROR_X, MIRROR_Y, DIAGONAL, OTHER_DIAGONAL, TURN_LEFT, TURN_RIGHT];

impl Image {
    /// `gaps` are 0 for a mirror that runs through cells, and 1 for one that runs between them.
    fn of(self, at: Point, gaps: [i64; 2]) -> Point {
        let Point { x, y } = if self.swaps_axes { Point::new(at.y, at.x) } else { at };
        let x = if self.mirrors_x { -x - gaps[0] } else { x };
        let y = if self.mirrors_y { -y - gaps[1] } else { y };
        Point::new(x, y)
    }

    /// Whether a rule gives the same result for each neighbourhood as for this image of it.
    fn keeps(self, table: Table) -> bool {
        let turned = |index: usize| {
            let live =
                Rect::centred(3, 3).points().filter(|at| index & Table::weight(at.x, at.y) != 0);
            live.map(|at| self.of(at, [0, 0])).map(|at| Table::weight(at.x, at.y)).sum()
        };
        (0..=Table::ALL).all(|index| table.get(index) == table.get(turned(index)))
    }
}

#[derive(Debug, PartialEq, Eq)]
struct Layout {
    name: &'static str,
    /// The cells in each row of the 256.
    width: i64,
    images: &'static [Image],
    gaps: [i64; 2],
}

const fn square(name: &'static str, images: &'static [Image], gaps: [i64; 2]) -> Layout {
    Layout { name, width: 16, images, gaps }
}

const fn thin(name: &'static str, width: i64) -> Layout {
    Layout { name, width, images: C1, gaps: [0, 0] }
}

static LAYOUTS: [Layout; 20] = [
    square("C1", C1, [0, 0]),
    square("C2_1", C2, [0, 0]),
    square("C2_2", C2, [1, 0]),
    square("C2_4", C2, [1, 1]),
    square("C4_1", C4, [0, 0]),
    square("C4_4", C4, [1, 1]),
    square("D2_+1", D2_PLUS, [0, 0]),
    square("D2_+2", D2_PLUS, [1, 1]),
    square("D2_x", D2_CROSS, [0, 0]),
    square("D4_+1", D4_PLUS, [0, 0]),
    square("D4_+2", D4_PLUS, [1, 0]),
    square("D4_+4", D4_PLUS, [1, 1]),
    square("D4_x1", D4_CROSS, [0, 0]),
    square("D4_x4", D4_CROSS, [1, 1]),
    square("D8_1", D8, [0, 0]),
    square("D8_4", D8, [1, 1]),
    thin("8x32", 32),
    thin("4x64", 64),
    thin("2x128", 128),
    thin("1x256", 256),
];

/// One of Catagolue's symmetries, such as `C1`, `D8_1` or `iD2_+2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    layout: &'static Layout,
    /// How many times every cell is doubled.
    inflations: usize,
}

impl Default for Symmetry {
    fn default() -> Self {
        Self { layout: &LAYOUTS[0], inflations: 0 }
    }
}

impl Symmetry {
    /// Those that are not inflated.
    pub fn all() -> impl Iterator<Item = Self> {
        LAYOUTS.iter().map(|layout| Self { layout, inflations: 0 })
    }

    /// Refuses a rule under which a soup would lose this symmetry.
    pub fn check(self, rule: &Rule) -> Result<()> {
        let is_kept = |table: Table| self.layout.images.iter().all(|image| image.keeps(table));
        match rule.table().is_none_or(is_kept) {
            true => Ok(()),
            false => Err(Error::invalid(format!("{rule} does not keep the symmetry {self}"))),
        }
    }

    /// The most cells that a soup has.
    pub fn area(self) -> u64 {
        (256 * self.layout.images.len().min(4) as u64) << (2 * self.inflations)
    }

    /// Where one bit of the hash is drawn, before the symmetry copies it. `at` is the bit's column
    /// and row in the square or strip.
    ///
    /// The first place is the usual one, and is `None` if a diagonal mirror will cover it. The
    /// second is used only by the D4_x symmetries. A layout's `images` are the turns and mirrors
    /// that make its copies, and its `gaps` say whether each mirror runs through cells or between
    /// them.
    fn first_places(self, at: Point, seed: &str) -> [Option<Point>; 2] {
        let Layout { name, width, images, gaps } = *self.layout;
        let main = if images == C1 {
            // A soup with no copies is centred on the origin.
            let height = HASH_BITS / width;
            Some(at.offset(-width / 2, -height / 2))
        } else if name == "C2_2" && !seed.starts_with("l_") {
            // Catagolue transposes this one square, unless the seed has that prefix.
            Some(DIAGONAL.of(at, gaps))
        } else if images.contains(&DIAGONAL) && at.x < at.y {
            // A diagonal mirror makes this half of the square from the other half.
            None
        } else {
            Some(at)
        };
        // Two diagonal mirrors leave two quadrants empty, and those take the unused half.
        let fills_empty_quadrant = images == D4_CROSS && at.x <= at.y;
        let extra = if fills_empty_quadrant { Some(MIRROR_X.of(at, gaps)) } else { None };
        [main, extra]
    }

    /// The soup of a seed, with its centre at the origin.
    pub fn soup(self, seed: &str) -> Shape {
        let Layout { width, images, gaps, .. } = *self.layout;
        let hash = Sha256::digest(seed);
        let mut points = Vec::with_capacity(HASH_BITS as usize * images.len());
        // Each byte is read from its top bit down. A bit is as likely set as not, so the set ones are
        // listed without a branch.
        let mut set_bits = [0; HASH_BITS as usize];
        let mut count = 0;
        for bit in 0..HASH_BITS as usize {
            set_bits[count] = bit as u32;
            count += usize::from(hash[bit / 8] >> (7 - bit % 8) & 1);
        }
        for &bit in &set_bits[..count] {
            let places = self.first_places(
                Point::new((bit % width as u32).into(), (bit / width as u32).into()),
                seed,
            );
            for place in places.into_iter().flatten() {
                points.extend(images.iter().map(|image| image.of(place, gaps)));
            }
        }
        // Each inflation turns every cell into a block of 2 x 2.
        for _ in 0..self.inflations {
            let doubled = |at: &Point| Rect::sized(Point::new(2 * at.x, 2 * at.y), 2, 2).points();
            points = points.iter().flat_map(doubled).collect();
        }
        let mut cells = Vec::from_iter(points.into_iter().map(|at| Cell::new(at, 1)));
        cells.sort_unstable();
        // A cell on a mirror is its own image, and so is listed more than once.
        cells.dedup();
        cells.into_iter().collect()
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Each i in front is one inflation, which turns every cell into a block of 2 x 2.
        let name = text.trim().trim_start_matches('i');
        let inflations = text.trim().len() - name.len();
        if inflations > MOST_INFLATIONS {
            let most = MOST_INFLATIONS;
            return Err(Error::invalid(format!("a soup can be inflated at most {most} times")));
        }
        // Catagolue files the hauls of graphics cards under G and H, with the soups of C and D.
        let name = match name.split_at_checked(1) {
            Some(("G", rest)) => format!("C{rest}"),
            Some(("H", rest)) => format!("D{rest}"),
            _ => name.into(),
        };
        let layout = LAYOUTS.iter().find(|layout| layout.name.eq_ignore_ascii_case(&name));
        layout.map(|layout| Self { layout, inflations }).ok_or_else(|| {
            let names = Vec::from_iter(LAYOUTS.iter().map(|layout| layout.name)).join(", ");
            Error::invalid(format!(
                "{text:?} is not a symmetry; they are {names}, and each i in front doubles \
                 every cell"
            ))
        })
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", "i".repeat(self.inflations), self.layout.name)
    }
}
