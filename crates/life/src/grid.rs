//! The shape of the world, spelt as Golly's rule suffix: `T64,48`, `P10,10`, `K30*,20`.
//!
//! Joined edges are *twisted* if what crosses them is mirrored, and *shifted* if it is moved along
//! them. `Edges::WRAP` is the plain torus, which has neither.

use std::fmt;
use std::str::FromStr;

use emberlife_base::error::{Error, Result};

use super::coords::{Point, Rect};

/// The longest side of a bounded grid, which is also Golly's limit.
const MAX_SIDE: u32 = 2_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    X,
    Y,
}

/// What lies beyond a grid's edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Edges {
    #[default]
    Dead,
    /// Crossing the bottom adds `shift_x` to x; crossing the right adds `shift_y` to y.
    Torus {
        shift_x: i64,
        shift_y: i64,
    },
    /// Crossing the edges that run along `twisted` mirrors that coordinate.
    Klein {
        twisted: Axis,
        shifted: bool,
    },
    CrossSurface,
    Sphere,
}

/// The unbounded plane (the default), or a bounded grid centred on the origin.
///
/// A grid parses from, and prints as, Golly's rule suffix without the colon: `"T64,48"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    /// 0 is infinite.
    width: u32,
    height: u32,
    edges: Edges,
}

impl Edges {
    pub const WRAP: Edges = Edges::Torus { shift_x: 0, shift_y: 0 };
}

impl Grid {
    /// A grid of `width` x `height` cells, where a side of 0 is infinite.
    ///
    /// Shifts are reduced as Golly reduces them. That of a torus is taken modulo its side, so
    /// `T10+13,8` is `T10+3,8`. That of a Klein bottle is dropped if its twisted side is odd.
    #[doc(hidden)]
    pub fn new(width: u64, height: u64, edges: Edges) -> Result<Self> {
        if width.max(height) > MAX_SIDE.into() {
            return Err(Error::invalid(format!("a grid's side is at most {MAX_SIDE} cells")));
        }
        let w = width as i64;
        let h = height as i64;
        let refuse = |cause| Err(Error::invalid(cause));
        let edges = match edges {
            Edges::Dead | Edges::WRAP if w == 0 && h == 0 => Edges::Dead,
            Edges::Dead | Edges::WRAP => edges,
            _ if w == 0 || h == 0 => {
                return refuse("a shifted or twisted grid cannot have an infinite side");
            }
            Edges::Torus { shift_x, shift_y } if shift_x != 0 && shift_y != 0 => {
                return refuse("a torus can be shifted on one axis only");
            }
            Edges::Torus { shift_x, shift_y } => {
                Edges::Torus { shift_x: shift_x % w, shift_y: shift_y % h }
            }
            Edges::Klein { twisted, shifted } => {
                let side = if twisted == Axis::X { w } else { h };
                Edges::Klein { twisted, shifted: shifted && side % 2 == 0 }
            }
            Edges::Sphere if w != h => return refuse("a sphere is square"),
            Edges::Sphere | Edges::CrossSurface => edges,
        };
        Ok(Self { width: width as u32, height: height as u32, edges })
    }

    /// Cells across, or `None` where the grid has no end in that direction.
    pub fn width(&self) -> Option<u64> {
        if self.width > 0 { Some(self.width.into()) } else { None }
    }

    /// Cells down, or `None` where the grid has no end in that direction.
    pub fn height(&self) -> Option<u64> {
        if self.height > 0 { Some(self.height.into()) } else { None }
    }

    /// The inclusive box `[x0, y0, x1, y1]` of the places that it has.
    pub fn bounds(&self) -> [i64; 4] {
        self.rect().corners()
    }

    #[doc(hidden)]
    pub fn edges(&self) -> Edges {
        self.edges
    }

    #[doc(hidden)]
    pub fn is_plane(&self) -> bool {
        self.width == 0 && self.height == 0
    }

    /// Every cell of the grid. An infinite side reaches the coordinate limit.
    #[doc(hidden)]
    pub fn rect(&self) -> Rect {
        let side = |cells: u32| if cells == 0 { Rect::PLANE.width() } else { cells.into() };
        Rect::centred(side(self.width), side(self.height))
    }

    /// The grid's cells, if both sides are bounded.
    #[doc(hidden)]
    pub fn finite_rect(&self) -> Option<Rect> {
        (self.width > 0 && self.height > 0).then(|| self.rect())
    }

    /// The cell of the grid that is seen at `p`, or `None` beyond a dead edge.
    ///
    /// A torus and a Klein bottle answer at any distance. A cross-surface and a sphere are defined
    /// only one cell beyond the edge.
    ///
    /// For example, one cell above the top-left cell, a plain torus shows the bottom-left cell. A
    /// Klein bottle whose top and bottom are twisted shows the bottom-right one.
    #[doc(hidden)]
    pub fn source(&self, p: Point) -> Option<Point> {
        let rect = self.rect();
        if rect.contains(p) {
            return Some(p);
        }
        let w = rect.width();
        let h = rect.height();
        // `u` and `v` count from the grid's top-left cell, and the laps are the edges crossed.
        let u = p.x - rect.min.x;
        let v = p.y - rect.min.y;
        let laps_x = u.div_euclid(w);
        let laps_y = v.div_euclid(h);
        // A second crossing undoes the first one's mirroring.
        let mirror_if_crossed =
            |laps: i64, side: i64, at: i64| if laps % 2 == 0 { at } else { side - 1 - at };
        // A coordinate that lies outside the grid after this is wrapped at the end.
        let (u, v) = match self.edges {
            Edges::Dead => return None,
            Edges::Torus { shift_x, shift_y } => (u + laps_y * shift_x, v + laps_x * shift_y),
            // A shift moves the mirror image by one cell, as if the side were one shorter.
            Edges::Klein { twisted: Axis::X, shifted } => {
                (mirror_if_crossed(laps_y, w - i64::from(shifted), u), v)
            }
            Edges::Klein { twisted: Axis::Y, shifted } => {
                (u, mirror_if_crossed(laps_x, h - i64::from(shifted), v))
            }
            // Diagonally beyond a corner, these grids show the corner cell itself.
            Edges::CrossSurface | Edges::Sphere if laps_x != 0 && laps_y != 0 => {
                (u.clamp(0, w - 1), v.clamp(0, h - 1))
            }
            Edges::CrossSurface => {
                (mirror_if_crossed(laps_y, w, u), mirror_if_crossed(laps_x, h, v))
            }
            // A sphere joins its top to its left and its bottom to its right, so the axes swap.
            Edges::Sphere => (v.clamp(0, h - 1), u.clamp(0, w - 1)),
        };
        Some(rect.min.offset(u.rem_euclid(w), v.rem_euclid(h)))
    }

    /// The grid in words, such as `64 x 48 torus`.
    #[doc(hidden)]
    pub fn describe(&self) -> String {
        let side = |cells: Option<u64>| cells.map_or("infinite".into(), |n| n.to_string());
        let kind = match self.edges {
            _ if self.is_plane() => return "unbounded plane".into(),
            Edges::Dead => "grid",
            Edges::WRAP => "torus",
            Edges::Torus { .. } => "shifted torus",
            Edges::Klein { .. } => "Klein bottle",
            Edges::CrossSurface => "cross-surface",
            Edges::Sphere => "sphere",
        };
        format!("{} x {} {kind}", side(self.width()), side(self.height()))
    }
}

/// One side as written: `64`, `64*`, `64+5`, `64*+1`.
#[derive(Clone, Copy)]
struct Side {
    cells: u64,
    twisted: bool,
    shift: i64,
}

/// Reads a number of cells, then perhaps `*` for a twist, then perhaps a signed shift.
fn parse_side(text: &str) -> Result<Side> {
    let (size, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let unreadable = || Error::invalid(format!("{text:?} is not a number of cells"));
    Ok(Side {
        cells: size.strip_suffix('*').unwrap_or(size).parse().map_err(|_| unreadable())?,
        twisted: size.ends_with('*'),
        shift: if shift.is_empty() { 0 } else { shift.parse().map_err(|_| unreadable())? },
    })
}

/// Reads a suffix such as `T64,48`, in capitals and with no blanks. An empty one is the plane.
fn parse_grid(text: &str) -> Result<Grid> {
    let mut chars = text.chars();
    let Some(kind) = chars.next() else { return Ok(Grid::default()) };
    let refuse = |cause| Err(Error::invalid(cause));
    if !"PTKCS".contains(kind) {
        return refuse("a grid starts with P (dead edges), T (torus), K, C or S");
    }
    let (x, y) = match chars.as_str().split_once(',') {
        Some(_) if kind == 'S' => return refuse("a sphere takes one number"),
        Some((x, y)) => (parse_side(x)?, parse_side(y)?),
        None => {
            // One number makes a square. Its twist or shift belongs to the width.
            let x = parse_side(chars.as_str())?;
            (x, Side { cells: x.cells, twisted: false, shift: 0 })
        }
    };
    let edges = match kind {
        'K' if x.twisted && y.twisted => return refuse("a Klein bottle has one twisted side"),
        'K' => {
            let (twisted, twisted_side, other_side) =
                if x.twisted { (Axis::X, x, y) } else { (Axis::Y, y, x) };
            if other_side.shift != 0 {
                return refuse("a Klein bottle's shift goes on its twisted side");
            }
            Edges::Klein { twisted, shifted: twisted_side.shift != 0 }
        }
        _ if x.twisted || y.twisted => return refuse("only a Klein bottle takes a *"),
        'T' => Edges::Torus { shift_x: x.shift, shift_y: y.shift },
        _ if x.shift != 0 || y.shift != 0 => {
            return refuse("only a torus or a Klein bottle takes a shift");
        }
        'C' => Edges::CrossSurface,
        'S' => Edges::Sphere,
        _ => Edges::Dead,
    };
    Grid::new(x.cells, y.cells, edges)
}

impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let tidy: String = text.split_whitespace().collect::<String>().to_ascii_uppercase();
        parse_grid(&tidy).map_err(|error| error.at(format_args!("grid {:?}", text.trim())))
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let w = self.width;
        let h = self.height;
        let shift = |by: i64| if by == 0 { String::new() } else { format!("{by:+}") };
        match self.edges {
            _ if self.is_plane() => Ok(()),
            Edges::Dead => write!(f, "P{w},{h}"),
            Edges::Torus { shift_x, shift_y } => {
                write!(f, "T{w}{},{h}{}", shift(shift_x), shift(shift_y))
            }
            Edges::Klein { twisted: Axis::X, shifted } => {
                write!(f, "K{w}*{},{h}", shift(shifted.into()))
            }
            Edges::Klein { twisted: Axis::Y, shifted } => {
                write!(f, "K{w},{h}*{}", shift(shifted.into()))
            }
            Edges::CrossSurface => write!(f, "C{w},{h}"),
            Edges::Sphere => write!(f, "S{w}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffixes_print_as_golly_prints_them() {
        let spellings = [
            ("t21", "T21,21"),
            ("T0,0", ""),
            ("p 10, 0", "P10,0"),
            ("T20+25,9", "T20+5,9"),
            ("T20,9-2", "T20,9-2"),
            ("K8,6", "K8,6*"),
            ("K8*+3,6", "K8*+1,6"),
            ("K7*+1,6", "K7*,6"),
            ("s9", "S9"),
        ];
        for (written, printed) in spellings {
            assert_eq!(written.parse::<Grid>().unwrap().to_string(), printed);
        }
    }

    #[test]
    fn impossible_grids_are_refused_with_the_cause() {
        let refusals = [
            ("T20+1,20+1", "one axis"),
            ("T0,20+1", "infinite"),
            ("S10,10", "one number"),
            ("K8*,6+1", "twisted side"),
            ("P3000000000", "at most"),
            ("Tx", "not a number"),
            ("Q5", "starts with"),
        ];
        for (text, cause) in refusals {
            assert!(text.parse::<Grid>().unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
