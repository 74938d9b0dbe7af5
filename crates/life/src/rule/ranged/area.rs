//! Which cells a long-range rule counts, and how much each weighs.
//!
//! In a rule's text the neighbourhood follows the letter N, and the next character is its *kind*.
//! Its *extent* is a box round the middle cell that holds every neighbour.

use emberlife_base::error::{Error, Result};

use crate::coords::{Point, Rect};

/// Each neighbourhood's letter, its name and its longest range.
const KINDS: [(char, &str, i64); 17] = [
    ('M', "square", 500),
    ('N', "diamond", 500),
    ('C', "circle", 500),
    ('2', "Euclidean circle", 500),
    ('B', "checkerboard", 500),
    ('D', "aligned checkerboard", 500),
    ('+', "cross", 500),
    ('X', "saltire", 500),
    ('*', "star", 500),
    ('#', "hash", 500),
    ('H', "hexagon", 500),
    ('A', "asterisk", 500),
    ('3', "tripod", 500),
    ('L', "triangular neighbourhood", 250),
    ('G', "Gaussian square", 50),
    ('W', "weighted square", 500),
    ('@', "custom neighbourhood", 500),
];

/// Cells of one weight side by side, counted from the middle cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub row: i32,
    pub first: i32,
    pub last: i32,
    pub weight: i32,
}

impl Span {
    /// The most turns that a shader's loops may make. Software adapters silently end them after
    /// 65,535.
    pub const MOST_TURNS: u64 = 60_000;

    /// The most turns that the shader's loops make to count this span.
    pub fn turns(&self) -> u64 {
        3 + (self.last - self.first + 1) as u64 / 32
    }

    /// Cuts each row of `extent` into spans, which are runs of cells of equal `weight`. Cells of
    /// weight 0 are left out, so the row `1 1 0 1 2` has three spans: `1 1`, `1` and `2`.
    pub fn all(extent: Rect, weight: impl Fn(Point) -> i32) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::new();
        for at in extent.points() {
            let weight = weight(at);
            if weight == 0 {
                continue;
            }
            let row = at.y as i32;
            let x = at.x as i32;
            match spans.last_mut() {
                Some(span) if span.row == row && span.last + 1 == x && span.weight == weight => {
                    span.last = x
                }
                _ => spans.push(Span { row, first: x, last: x, weight }),
            }
        }
        spans
    }
}

pub struct Area {
    /// The letter after N.
    pub kind: char,
    pub name: &'static str,
    pub range: i64,
    /// The weights that W and @ list, in reading order.
    listed: Vec<i8>,
    /// H or L after such a list.
    suffix: Option<char>,
}

fn digits(text: &str) -> Result<Vec<u8>> {
    let digit = |c: char| {
        c.to_digit(16).ok_or_else(|| Error::invalid(format!("{c:?} is not a hexadecimal digit")))
    };
    text.chars().map(|c| Ok(digit(c)? as u8)).collect()
}

/// Reads the list after N@ as a weight of 0 or 1 for each of the `cells`. Each hexadecimal digit
/// gives four cells, from its top bit down. The middle cell has no bit, and weighs 0.
fn custom_weights(list: &str, cells: usize) -> Result<Vec<i8>> {
    if list.len() != cells / 4 {
        return Err(Error::invalid(format!(
            "at this range N@ takes {} hexadecimal digits",
            cells / 4
        )));
    }
    let bits = |digit: u8| [3, 2, 1, 0].map(|bit| digit as i8 >> bit & 1);
    let mut weights = Vec::from_iter(digits(list)?.into_iter().flat_map(bits));
    weights.insert(cells / 2, 0);
    Ok(weights)
}

/// Reads the list after NW, which has one or two hexadecimal digits for each of the `cells`. A
/// weight's top bit is its sign, and its other bits are its size: `9` and `81` are both -1.
fn signed_weights(list: &str, cells: usize) -> Result<Vec<i8>> {
    const SIGN: u8 = 0b1000;
    if list.len() != cells && list.len() != 2 * cells {
        return Err(Error::invalid(format!(
            "at this range NW takes {cells} or {} hexadecimal digits",
            2 * cells
        )));
    }
    let weight = |digits: &[u8]| {
        let size =
            digits[1..].iter().fold(digits[0] & !SIGN, |size, digit| size << 4 | digit) as i8;
        if digits[0] & SIGN == 0 { size } else { -size }
    };
    Ok(digits(list)?.chunks(list.len() / cells).map(weight).collect())
}

impl Area {
    /// Reads what follows N, in capitals. Returns the weights of the states too, if it lists them.
    pub(super) fn parse(text: &str, range: i64) -> Result<(Area, Option<Vec<u8>>)> {
        let unknown = || {
            let letters = Vec::from_iter(KINDS.iter().map(|kind| kind.0.to_string())).join(" ");
            Error::invalid(format!(
                "N{text} is not a neighbourhood; after N comes one of {letters}"
            ))
        };
        let &(kind, name, longest) =
            KINDS.iter().find(|kind| text.starts_with(kind.0)).ok_or_else(unknown)?;
        if !(1..=longest).contains(&range) {
            return Err(Error::invalid(format!("the range must be 1 to {longest}")));
        }
        let after_kind = &text[1..];
        // A list may end in H or L, for a hexagonal or a triangular grid.
        let suffix = after_kind.chars().next_back().filter(|last| "HL".contains(*last));
        let list = after_kind.strip_suffix(['H', 'L']).unwrap_or(after_kind);
        let cells = (2 * range as usize + 1).pow(2);
        let mut state_weights = None;
        let listed = match kind {
            '@' => custom_weights(list, cells)?,
            'W' => match list.split_once(',') {
                Some((of_cells, of_states)) => {
                    state_weights = Some(digits(of_states)?);
                    signed_weights(of_cells, cells)?
                }
                None => signed_weights(list, cells)?,
            },
            _ if after_kind.is_empty() => Vec::new(),
            _ => return Err(unknown()),
        };
        Ok((Area { kind, name, range, listed, suffix }, state_weights))
    }

    pub fn is_checkered(&self) -> bool {
        "BD".contains(self.kind)
    }

    pub fn is_hexagonal(&self) -> bool {
        "HA3".contains(self.kind) || self.suffix == Some('H')
    }

    /// Whether every other cell has the neighbourhood upside down: those an odd number of steps
    /// from the grid's first.
    pub fn is_triangular(&self) -> bool {
        self.kind == 'L' || self.suffix == Some('L')
    }

    /// The furthest that a neighbour lies along either axis.
    pub fn reach(&self) -> i64 {
        if self.kind == 'L' { 2 * self.range } else { self.range }
    }

    pub fn extent(&self) -> Rect {
        Rect::centred(2 * self.reach() + 1, 2 * self.range + 1)
    }

    /// Whether the middle cell has a weight of its own.
    pub fn weighs_middle(&self) -> bool {
        "GW".contains(self.kind)
    }

    /// The weight of the cell that lies at `at` from the middle. `KINDS` names the shape that
    /// each letter stands for.
    pub fn weight(&self, at: Point) -> i32 {
        let Point { x, y } = at;
        let r = self.range;
        let is_unweighted_middle = at == Point::default() && !self.weighs_middle();
        if is_unweighted_middle || !self.extent().contains(at) {
            return 0;
        }
        let is_neighbour = match self.kind {
            // A Gaussian's weight falls in a straight line along each axis, to 1 in the corners.
            'G' => return ((r + 1 - x.abs()) * (r + 1 - y.abs())) as i32,
            'W' | '@' => return self.listed[self.extent().index(at)].into(),
            // N is a diamond.
            'N' => x.abs() + y.abs() <= r,
            // C and 2 are circles, of radius r + 1/2 and r.
            'C' => x * x + y * y <= r * r + r,
            '2' => x * x + y * y <= r * r,
            // B and D are the two colours of a checkerboard.
            'B' => (x + y) % 2 != 0,
            'D' => (x + y) % 2 == 0,
            // These four look like their characters.
            '+' => x == 0 || y == 0,
            'X' => x.abs() == y.abs(),
            '*' => x == 0 || y == 0 || x.abs() == y.abs(),
            '#' => x.abs() == 1 || y.abs() == 1,
            // On hexagons, H is a filled hexagon and A is the three lines through its middle.
            'H' => (x - y).abs() <= r,
            'A' => x == 0 || y == 0 || x == y,
            // A tripod's arms go north, west and south-east.
            '3' => (x == 0 && y < 0) || (y == 0 && x < 0) || (x == y && x > 0),
            // L is on triangles. The middle row and the one above it are the widest.
            'L' => x.abs() <= if y >= 0 { 2 * r - y } else { 2 * r + 1 + y },
            _ => true,
        };
        i32::from(is_neighbour)
    }

    /// The weight of the cell that lies at `at` from `cell`. On triangles it depends on where
    /// `cell` is in the box `grid`.
    pub fn weight_for(&self, cell: Point, grid: Rect, at: Point) -> i32 {
        self.weight(if self.is_flipped(cell, grid) { Point::new(at.x, -at.y) } else { at })
    }

    /// Whether `cell` is a triangle that has its neighbourhood upside down.
    pub fn is_flipped(&self, cell: Point, grid: Rect) -> bool {
        self.is_triangular() && (cell.x - grid.min.x + cell.y - grid.min.y) % 2 != 0
    }
}
