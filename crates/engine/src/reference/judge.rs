//! The next states of a block of cells, under any kind of rule.

use emberlife_life::{Method, Point, Rect, RuleSpec, Table};

/// Cells along a block's side.
pub const SIDE: usize = 16;

pub type States = [[u8; SIDE]; SIDE];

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

    /// `around` is the rows of `frame`, which is a block with a margin as wide as the rule's range.
    pub fn next(&self, around: &[u8], frame: Rect) -> States {
        let corner = frame.grown(-self.spec.rule.range()).min;
        let width = frame.width() as usize;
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
            Method::Circuit(_) => each_cell(corner, |cell| {
                let cells: [u8; 9] = nine(cell);
                let index =
                    cells.into_iter().fold(0, |index, state| index * 2 + usize::from(state == 1));
                self.aged(cells[4], self.table.as_ref().is_some_and(|table| table.get(index)))
            }),
            Method::Lookup(diagram) => each_cell(corner, |cell| diagram.next(nine(cell))),
            Method::Count(ranged) => {
                let count = ranged.counter(around, frame, self.spec.grid.rect());
                each_cell(corner, |cell| {
                    let state = around[frame.index(cell)];
                    self.aged(state, ranged.lives(self.generation, state, count(cell)))
                })
            }
        }
    }
}

fn each_cell(corner: Point, state: impl Fn(Point) -> u8) -> States {
    std::array::from_fn(|y| std::array::from_fn(|x| state(corner.offset(x as i64, y as i64))))
}
