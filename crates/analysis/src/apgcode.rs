//! An object's apgcode, which is Catagolue's name for it, and its common name.
//!
//! A *phase* is the object's cells in one generation of its period. An *orientation*, or *way*, is
//! a turn or reflection of the plane. A rule *alternates* if it acts differently at odd
//! generations.

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_formats::apgcode::layers;
use emberlife_formats::library::census_name;
use emberlife_life::{Cell, Neighbourhood, Point, Rect, Rule, Shape, Table, Turn, hexagons};

use super::phases::Phases;

/// Catagolue's name for cells that cannot be taken apart into objects.
pub const PATHOLOGICAL: &str = "PATHOLOGICAL";
/// Catagolue spells a phase only if that takes at most so many characters, and if its box with a
/// border of one has at most this area. An object with no such phase goes by its kind and number
/// alone, after `ov_`.
const LONGEST: usize = 1280;
const LARGEST_AREA: i64 = 40_000;
/// A character spells a column of so many cells.
const STRIP_HEIGHT: i64 = 5;
/// A phase with more cells than this cannot be spelt, even if every column is full.
pub const MOST_CELLS_SPELT: usize = STRIP_HEIGHT as usize * LONGEST;
/// The empty columns that `yz` stands for, which is the longest run that has a spelling.
const LONGEST_GAP: usize = 39;
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

#[derive(Clone, Copy)]
enum Orientation {
    /// One of the eight ways to lay a square down. The axes are swapped before they are negated.
    Square { swaps_axes: bool, negates_x: bool, negates_y: bool },
    /// So many turns of 60 degrees, after a mirror or none.
    Hexagonal { turns: u8, is_mirrored: bool },
}

impl Orientation {
    fn all(near: Neighbourhood) -> Vec<Self> {
        match near {
            Neighbourhood::Hexagonal => (0..12)
                .map(|way| Self::Hexagonal { turns: way % 6, is_mirrored: way >= 6 })
                .collect(),
            // The three bits of `way` go through every combination of the three choices.
            _ => (0..8)
                .map(|way| Self::Square {
                    swaps_axes: way & 0b100 != 0,
                    negates_x: way & 0b001 != 0,
                    negates_y: way & 0b010 != 0,
                })
                .collect(),
        }
    }

    /// Where a point goes when the plane is laid down in this way.
    fn of(self, at: Point) -> Point {
        match self {
            Self::Square { swaps_axes, negates_x, negates_y } => {
                let Point { x, y } = if swaps_axes { Point::new(at.y, at.x) } else { at };
                Point::new(if negates_x { -x } else { x }, if negates_y { -y } else { y })
            }
            Self::Hexagonal { turns, is_mirrored } => {
                let start = if is_mirrored { hexagons::turned_point(Turn::FlipX, at) } else { at };
                (0..turns).fold(start, |at, _| hexagons::turned_point(Turn::Clockwise, at))
            }
        }
    }

    fn of_shape(self, shape: &Shape) -> Shape {
        shape.iter().map(|cell| Cell::new(self.of(cell.at()), cell.state)).collect()
    }

    /// Whether the rule in `table` is symmetric under this orientation.
    fn keeps(self, table: Table, near: Neighbourhood) -> bool {
        // An index into the table has a bit for each live cell of a 3 x 3 square.
        let turned_index = |index: usize| {
            let live_bits = index & (near.mask() | Table::SELF);
            let is_live = |at: &Point| live_bits & Table::weight(at.x, at.y) != 0;
            let live = Rect::centred(3, 3).points().filter(is_live);
            live.map(|at| self.of(at)).map(|at| Table::weight(at.x, at.y)).sum()
        };
        (0..=Table::ALL).all(|index| table.get(index) == table.get(turned_index(index)))
    }
}

/// Spells cells whose coordinates start at 0, in strips five rows high with a `z` between them.
/// Each column of a strip is a digit, whose lowest bit is the top cell.
///
/// This glider is `153`:
///
/// ```text
/// O O O    worth 1
/// . . O    worth 2
/// . O .    worth 4
/// 1 5 3
/// ```
fn strips(cells: impl Iterator<Item = Point>) -> String {
    let strip_column_and_bit = |at: Point| (at.y / STRIP_HEIGHT, at.x, 1 << (at.y % STRIP_HEIGHT));
    let mut cells = Vec::from_iter(cells.map(strip_column_and_bit));
    cells.sort_unstable();
    let mut text = String::new();
    let mut current_strip = 0;
    let mut next_x = 0;
    for column in cells.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (strip, x, _) = column[0];
        if strip > current_strip {
            text.extend((current_strip..strip).map(|_| 'z'));
            current_strip = strip;
            next_x = 0;
        }
        push_empty_columns(&mut text, (x - next_x) as usize);
        let digit: usize = column.iter().map(|&(_, _, bit)| bit).sum();
        text.push(DIGITS[digit].into());
        next_x = x + 1;
    }
    text
}

/// `0`, `w` and `x` stand for 1 to 3 empty columns, and `y` with a digit for 4 to 39.
fn push_empty_columns(text: &mut String, count: usize) {
    text.push_str(&"yz".repeat(count / LONGEST_GAP));
    match count % LONGEST_GAP {
        few @ 0..4 => text.push_str(["", "0", "w", "x"][few]),
        many => text.extend(['y', DIGITS[many - 4].into()]),
    }
}

/// Writes the codes of one rule's objects.
pub struct Coder {
    rule: Rule,
    /// Those under which the rule stays the same.
    orientations: Vec<Orientation>,
}

impl Coder {
    pub fn new(rule: &Rule) -> Self {
        let near = rule.neighbourhood();
        let orientations = match rule.table() {
            Some(table) => {
                let without_b0 = table.stored(0);
                let mut ways = Orientation::all(near);
                ways.retain(|way| way.keeps(without_b0, near));
                ways
            }
            // Objects are told apart only under rules that have tables, so no other is ever coded.
            None => Vec::new(),
        };
        Self { rule: rule.clone(), orientations }
    }

    /// Whether one shape is another, moved and perhaps turned in a way that the rule keeps.
    pub fn are_congruent(&self, one: &Shape, other: &Shape) -> bool {
        let fits = |way: &Orientation| way.of_shape(one).displacement(other).is_some();
        one.len() == other.len() && self.orientations.iter().any(fits)
    }

    /// Spells one phase in one orientation. Under a Generations rule each cell's state puts it in
    /// some layers, which are spelt in turn, up to the last that has any cells.
    fn spell(&self, phase: &Shape, way: Orientation) -> String {
        let cells =
            Vec::from_iter(phase.iter().map(|cell| Cell::new(way.of(cell.at()), cell.state)));
        let left = cells.iter().map(|cell| cell.x).min().unwrap_or(0);
        let top = cells.iter().map(|cell| cell.y).min().unwrap_or(0);
        // Bit `n` of a cell's mask says whether it is in layer `n`.
        let layer_mask = |cell: &Cell| layers(cell.state, self.rule.states());
        // The last layer is the highest bit that is set in any cell's mask.
        let last_layer = cells.iter().fold(0, |mask, cell| mask | layer_mask(cell)).ilog2();
        let spell_layer = |layer: u32| {
            let members = cells.iter().filter(|cell| layer_mask(cell) >> layer & 1 == 1);
            let text = strips(members.map(|cell| cell.at().offset(-left, -top)));
            if text.is_empty() { "0".into() } else { text }
        };
        Vec::from_iter((0..=last_layer).map(spell_layer)).join("_")
    }

    /// An object's apgcode. Its head is `q` for a ship or `p` for an oscillator with the period, or
    /// `s` for a still life with the population. Then comes the shortest spelling of any phase, and
    /// of those the first in ASCII order.
    pub fn code(&self, phases: &Phases, progress: &Progress) -> Result<String> {
        let kind = match phases.period() {
            period if phases.moves() => format!("q{period}"),
            1 => format!("s{}", phases.get(0).len()),
            period => format!("p{period}"),
        };
        let mut best: Option<String> = None;
        for (index, phase) in (0..).zip(phases.iter()) {
            progress.check()?;
            // Under a rule that alternates, only the phases of even generations are spelt.
            let is_shown = !self.rule.alternates() || phases.parity(index) == 0;
            if is_shown && may_be_spelt(&phase) {
                let spellings = self.orientations.iter().map(|&way| self.spell(&phase, way));
                best = spellings.chain(best).min_by(|one, other| order(one, other));
            }
        }
        Ok(match best {
            Some(best) if best.len() <= LONGEST => format!("x{kind}_{best}"),
            _ => format!("ov_{kind}"),
        })
    }
}

/// The shorter code comes first, and then the first in ASCII order.
pub fn order(one: &str, other: &str) -> std::cmp::Ordering {
    (one.len(), one).cmp(&(other.len(), other))
}

/// Whether a phase is small enough for its spelling to be worth making.
pub fn may_be_spelt(phase: &Shape) -> bool {
    let area = |bounds: Rect| (bounds.width() + 2).saturating_mul(bounds.height() + 2);
    phase.len() <= MOST_CELLS_SPELT && phase.bounds().is_some_and(|it| area(it) <= LARGEST_AREA)
}

/// The letter and the number that a periodic object's code starts with, such as `p` and `30`.
fn kind_and_number(code: &str) -> Option<(&str, &str)> {
    let head = code.strip_prefix("ov_").or(code.strip_prefix('x'))?.split('_').next()?;
    head.split_at_checked(1)
}

/// The period that an object's code names.
pub fn period_in(code: &str) -> Option<u64> {
    match kind_and_number(code)? {
        ("s", _) => Some(1),
        (_, period) => period.parse().ok(),
    }
}

/// What sort of object a code stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObjectKind {
    /// It moves.
    Ships,
    /// It comes back in place.
    Oscillators,
    /// It never changes.
    StillLifes,
    /// It grows for ever, as a gun, a puffer or a replicator does.
    Growth,
}

impl ObjectKind {
    /// Every kind, with its name in `--only`.
    #[doc(hidden)]
    pub const ALL: [(Self, &str); 4] = [
        (Self::Ships, "ships"),
        (Self::Oscillators, "oscillators"),
        (Self::StillLifes, "still-lifes"),
        (Self::Growth, "growth"),
    ];

    /// The kind of an apgcode, which is told by the letter after `x` or `ov_`: `xq4_153` is a ship,
    /// `xp2_7` an oscillator and `xs4_33` a still life. Codes that start with `yl` or `zz` are
    /// growth.
    pub fn of(code: &str) -> Option<Self> {
        let unprefixed = code.strip_prefix("ov_").or(code.strip_prefix('x')).unwrap_or(code);
        let letter = unprefixed.get(..1)?;
        match letter {
            "q" => Some(Self::Ships),
            "p" => Some(Self::Oscillators),
            "s" => Some(Self::StillLifes),
            "y" | "z" => Some(Self::Growth),
            _ => None,
        }
    }
}

impl std::str::FromStr for ObjectKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = Self::ALL.iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim()));
        known.map(|&(kind, _)| kind).ok_or_else(|| {
            let kinds = "ships, oscillators, still-lifes and growth";
            Error::invalid(format!("{text:?} is not a kind of object; they are {kinds}"))
        })
    }
}

/// An object's common name, or else a few words on what its code says.
pub fn describe(code: &str) -> String {
    match (census_name(code), kind_and_number(code)) {
        (Some(name), _) => name.into(),
        (None, Some(("s", cells))) => format!("{cells}-cell still life"),
        (None, Some(("p", period))) => format!("period-{period} oscillator"),
        (None, Some(("q", period))) => format!("period-{period} spaceship"),
        _ => match code.split('_').collect::<Vec<_>>()[..] {
            ["zz", "REPLICATOR"] => "replicator".into(),
            ["zz", how] => format!("{} growth with no period", how.to_lowercase()),
            [head, ..] if head.starts_with("yl") => format!("period-{} growth", &head[2..]),
            _ => code.into(),
        },
    }
}
