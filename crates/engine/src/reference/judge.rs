//! The next states of a block of cells, under any kind of rule.

use emberlife_life::{Method, Point, Rect, RuleSpec, Table};

/// Cells along a block's side.
pub const SIDE: usize = 16;

pub type States = [[u8; SIDE]; SIDE];

/// What a cell becomes, and why.
#[derive(Clone, Copy)]
pub struct CellVerdict {
    pub next: u8,
    pub grounds: Grounds,
}

/// What the rule looked at.
#[derive(Clone, Copy)]
pub enum Grounds {
    /// Which of the nine cells are live, as an index into a [`Table`].
    TableIndex(usize),
    /// The live neighbours, under a long range.
    Count(i64),
    /// The states of all nine cells.
    States,
}

/// A rule, made ready for one generation.
pub struct Judge {
    spec: RuleSpec,
    generation: u64,
    table: Option<Table>,
}

impl Judge {
    pub fn new(spec: &RuleSpec, generation: u64) -> Self {
        Self {
            spec: spec.clone(),
            generation,
            table: spec.rule.table().map(|table| table.stored(generation)),
        }
    }

    /// A cell that is neither dead nor staying live counts up through the dying states.
    fn aged(&self, state: u8, lives: bool) -> u8 {
        match state {
            0 | 1 if lives => 1,
            0 => 0,
            dying if u16::from(dying) + 1 == self.spec.rule.states() => 0,
            dying => dying + 1,
        }
    }

    /// Judges each cell of an area, in reading order. `around` is the rows of `frame`, which is that
    /// area with a margin as wide as the rule's range.
    pub fn each_cell(&self, around: &[u8], frame: Rect, mut tell: impl FnMut(Point, CellVerdict)) {
        let area = frame.grown(-self.spec.rule.range());
        let width = frame.width() as usize;
        // These are the states of the 3 x 3 cells round one, in reading order.
        let nine = |cell: Point| {
            let north_west = frame.index(cell.offset(-1, -1));
            let row = |y: usize| &around[north_west + y * width..][..3];
            let [north, middle, south] = [row(0), row(1), row(2)];
            [
                north[0], north[1], north[2], middle[0], middle[1], middle[2], south[0], south[1],
                south[2],
            ]
        };
        match self.spec.rule.method() {
            Method::Circuit(_) => area.points().for_each(|cell| {
                let cells: [u8; 9] = nine(cell);
                // The top-left cell is the highest bit of a `Table` index.
                let index =
                    cells.into_iter().fold(0, |index, state| index * 2 + usize::from(state == 1));
                let lives = self.table.as_ref().is_some_and(|table| table.get(index));
                let next = self.aged(cells[4], lives);
                tell(cell, CellVerdict { next, grounds: Grounds::TableIndex(index) });
            }),
            Method::Lookup(diagram) => area.points().for_each(|cell| {
                tell(
                    cell,
                    CellVerdict { next: diagram.next(nine(cell)), grounds: Grounds::States },
                );
            }),
            Method::Count(ranged) => {
                let count = ranged.counter(around, frame, self.spec.grid.rect());
                area.points().for_each(|cell| {
                    let state = around[frame.index(cell)];
                    let neighbours = count(cell);
                    let next = self.aged(state, ranged.lives(self.generation, state, neighbours));
                    tell(cell, CellVerdict { next, grounds: Grounds::Count(neighbours) });
                });
            }
        }
    }

    /// The next states of a block. `around` and `frame` are as in [`Self::each_cell`].
    pub fn next(&self, around: &[u8], frame: Rect) -> States {
        let corner = frame.grown(-self.spec.rule.range()).min;
        let mut states = [[0; SIDE]; SIDE];
        self.each_cell(around, frame, |cell, verdict| {
            states[(cell.y - corner.y) as usize][(cell.x - corner.x) as usize] = verdict.next;
        });
        states
    }
}
