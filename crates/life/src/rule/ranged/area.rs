//! Which cells a long-range rule counts, and how much each weighs.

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

    /// The most turns that the GPU takes over it.
    pub fn turns(&self) -> u64 {
        3 + (self.last - self.first + 1) as u64 / 32
    }

    /// The spans of the weights in a box, leaving out those of 0.
    pub fn all(extent: Rect, weight: impl Fn(Point) -> i32) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::new();
        for (at, weight) in extent.points().map(|at| (at, weight(at))).filter(|cell| cell.1 != 0) {
            let row = at.y as i32;
            let x = at.x as i32;
            match spans.last_mut() {
                Some(open) if (open.row, open.last + 1, open.weight) == (row, x, weight) => {
                    open.last = x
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
        let rest = &text[1..];
        let suffix = rest.chars().next_back().filter(|last| "HL".contains(*last));
        let list = &rest[..rest.len() - usize::from(suffix.is_some())];
        let cells = (2 * range as usize + 1).pow(2);
        let mut state_weights = None;
        let listed = match kind {
            // The digits give one bit to each cell but the middle one.
            '@' if list.len() == cells / 4 => {
                let bits = digits(list)?
                    .into_iter()
                    .flat_map(|digit| [3, 2, 1, 0].map(|bit| digit as i8 >> bit & 1));
                let mut weights = Vec::from_iter(bits);
                weights.insert(cells / 2, 0);
                weights
            }
            '@' => {
                return Err(Error::invalid(format!(
                    "at this range N@ takes {} hexadecimal digits",
                    cells / 4
                )));
            }
            'W' => {
                let (list, of_states) =
                    list.split_once(',').map_or((list, None), |(list, more)| (list, Some(more)));
                state_weights = of_states.map(digits).transpose()?;
                let each = [1, 2].into_iter().find(|each| each * cells == list.len()).ok_or_else(
                    || {
                        Error::invalid(format!(
                            "at this range NW takes {cells} or {} hexadecimal digits",
                            2 * cells
                        ))
                    },
                )?;
                // The top bit is the sign.
                let signed = |digits: &[u8]| {
                    let size =
                        digits[1..].iter().fold(digits[0] & 7, |size, digit| size << 4 | digit)
                            as i8;
                    if digits[0] < 8 { size } else { -size }
                };
                digits(list)?.chunks(each).map(signed).collect()
            }
            _ if rest.is_empty() => Vec::new(),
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

    /// The weight of the cell that lies at `at` from the middle.
    pub fn weight(&self, at: Point) -> i32 {
        let Point { x, y } = at;
        let r = self.range;
        if !self.extent().contains(at) || at == Point::default() && !self.weighs_middle() {
            return 0;
        }
        i32::from(match self.kind {
            'G' => return ((r + 1 - x.abs()) * (r + 1 - y.abs())) as i32,
            'W' | '@' => return self.listed[((y + r) * (2 * r + 1) + x + r) as usize].into(),
            'N' => x.abs() + y.abs() <= r,
            'C' => x * x + y * y <= r * r + r,
            '2' => x * x + y * y <= r * r,
            'B' => (x + y) % 2 != 0,
            'D' => (x + y) % 2 == 0,
            '+' => x == 0 || y == 0,
            'X' => x.abs() == y.abs(),
            '*' => x == 0 || y == 0 || x.abs() == y.abs(),
            '#' => x.abs() == 1 || y.abs() == 1,
            'H' => (x - y).abs() <= r,
            'A' => x == 0 || y == 0 || x == y,
            '3' => x == 0 && y < 0 || y == 0 && x < 0 || x == y && x > 0,
            'L' => x.abs() <= if y >= 0 { 2 * r - y } else { 2 * r + 1 + y },
            _ => true,
        })
    }

    /// The same for the neighbourhood of `cell`, on a grid that is `grid`.
    pub fn weight_for(&self, cell: Point, grid: Rect, at: Point) -> i32 {
        self.weight(if self.is_flipped(cell, grid) { Point::new(at.x, -at.y) } else { at })
    }

    pub fn is_flipped(&self, cell: Point, grid: Rect) -> bool {
        self.is_triangular() && (cell.x - grid.min.x + cell.y - grid.min.y) % 2 != 0
    }
}
