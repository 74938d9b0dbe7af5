//! The cells that a paste lays down: a snippet of RLE, turned, moved and perhaps evolved.

use std::sync::Arc;

use emberlife_base::error::{Error, Result};
use emberlife_engine::Universe;
use emberlife_engine::small_world::{SmallWorld, Stepper};
use emberlife_life::{COORDINATE_LIMIT, Cell, Point, Rect, Shape};

use super::words::Arguments;

/// The most cells, live or dead, that a script's snippets may spell between them. No snippet may
/// evolve into more either.
pub const MOST_CELLS: u128 = 1 << 20;
/// The generations between looks at whether an evolving snippet is still within that limit.
const LOOK_INTERVAL: u64 = 16;

/// The ways to turn a snippet about its origin. `[a, b, c, d]` takes x, y to ax + by, cx + dy.
pub const TURNS: [(&str, [i64; 4]); 8] = [
    ("IDENTITY", NO_TURN),
    ("FLIP", [-1, 0, 0, -1]),
    ("FLIPX", [-1, 0, 0, 1]),
    ("FLIPY", [1, 0, 0, -1]),
    ("SWAPXY", [0, 1, 1, 0]),
    ("SWAPXYFLIP", [0, -1, -1, 0]),
    ("RCW", [0, -1, 1, 0]),
    ("RCCW", [0, 1, -1, 0]),
];
pub const NO_TURN: [i64; 4] = [1, 0, 0, 1];

#[derive(Debug, PartialEq)]
pub struct Snippet {
    /// The words that define it: its RLE, or `RANDCELLS` and a size.
    pub text: String,
    /// `None` for random cells, which are not pasted.
    pub cells: Option<Shape>,
    /// The box round all that the RLE spells, dead cells too.
    pub frame: Rect,
}

/// A snippet, turned, then moved, and then run alone for `evolution` generations.
#[derive(Clone, Debug, PartialEq)]
pub struct Placed {
    pub snippet: Arc<Snippet>,
    pub turn: [i64; 4],
    pub at: Point,
    pub evolution: u64,
}

fn turned([a, b, c, d]: [i64; 4], Point { x, y }: Point) -> Point {
    Point::new(a * x + b * y, c * x + d * y)
}

impl Placed {
    pub fn new(snippet: Snippet) -> Self {
        Self { snippet: snippet.into(), turn: NO_TURN, at: Point::default(), evolution: 0 }
    }

    fn place(&self, cell: Point) -> Point {
        turned(self.turn, cell).offset(self.at.x, self.at.y)
    }

    /// The box that the snippet covers in the world, before it evolves.
    pub fn frame(&self) -> Rect {
        Rect::spanning(self.place(self.snippet.frame.min), self.place(self.snippet.frame.max))
    }

    /// Reads the position and the turn that may follow a snippet in a command, and applies them on
    /// top of those that it has.
    pub fn adjusted(self, arguments: &mut Arguments) -> Result<Self> {
        let by = match arguments.optional(coordinate) {
            Some(x) => Point::new(x, arguments.required("a whole number for Y", coordinate)?),
            None => Point::default(),
        };
        let named = arguments.optional(|word| TURNS.iter().find(|turn| turn.0 == word));
        let turn = named.map_or(NO_TURN, |&(_, matrix)| matrix);
        // A matrix's columns are where it takes the two axes. Turning them again gives the matrix
        // of both turns together.
        let [a, b, c, d] = self.turn;
        let [x_axis, y_axis] = [Point::new(a, c), Point::new(b, d)].map(|it| turned(turn, it));
        Ok(Self {
            turn: [x_axis.x, y_axis.x, x_axis.y, y_axis.y],
            at: turned(turn, self.at).offset(by.x, by.y),
            ..self
        })
    }

    /// Its cells in the world and the box that it covers, unless there is nothing to paste. States
    /// that the world's rule lacks are left out.
    pub fn cells(&self, universe: &Universe) -> Result<Option<(Shape, Rect)>> {
        let Some(cells) = &self.snippet.cells else { return Ok(None) };
        let rule = &universe.spec().rule;
        let known = cells.iter().filter(|cell| u16::from(cell.state) < rule.states());
        let placed = known.map(|cell| Cell::new(self.place(cell.at()), cell.state));
        let cells = Shape::from_iter(placed.filter(|cell| Rect::PLANE.contains(cell.at())));
        if self.evolution == 0 {
            return Ok(Some((cells, self.frame())));
        }
        // It evolves alone near the origin, and is then moved back.
        let (cells, corner) = cells.anchored();
        let mut stepper = Stepper::new(universe.runtime(), rule);
        let mut world = SmallWorld::on_plane(rule, 0, &cells);
        while world.generation < self.evolution {
            world.advance(&mut stepper, LOOK_INTERVAL.min(self.evolution - world.generation))?;
            if u128::from(world.population()) > MOST_CELLS {
                return Err(too_large());
            }
        }
        let cells = world.shape().moved(corner);
        // A snippet that has died out has no box, and leaves nothing to paste.
        let Some(frame) = cells.bounds() else { return Ok(None) };
        Ok(Some((cells, frame)))
    }
}

pub fn too_large() -> Error {
    Error::invalid(format!(
        "a snippet of the script evolves past the limit of {MOST_CELLS} pasted cells"
    ))
}

pub fn coordinate(word: &str) -> Option<i64> {
    word.parse().ok().filter(|value: &i64| value.unsigned_abs() <= COORDINATE_LIMIT as u64)
}
