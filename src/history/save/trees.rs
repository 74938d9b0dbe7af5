//! Trees in a save: where the root lies, then each distinct square after those that it is made of.
//!
//! A square of *level* n is 2^n cells wide. A *forest* stores the squares, and a *plane* holds one
//! bit of each cell's state.

use std::io::{self, Read, Write};

use emberlife_base::error::Result;
use emberlife_life::tree::{Forest, LEAF, LEAF_LEVEL, MOST_PLANES, NodeId, Root, Tree};
use emberlife_life::{COORDINATE_LIMIT, Cells, Point, RuleSpec};
use rustc_hash::FxHashMap;

use super::tiles::{damaged, read_array};

/// Above the level of any tree whose cells are within the coordinate limit.
const LEVEL_LIMIT: u32 = 66;
/// The furthest from the origin that a root's centre may be. It may lie beyond the cells.
const CENTRE_LIMIT: u64 = 4 * COORDINATE_LIMIT as u64;
/// The byte that follows the last square, where another's level would be.
const END_OF_SQUARES: u8 = 0;
/// The number of the empty square, which stands for one of any level and is never written.
const EMPTY_SQUARE: u32 = 0;

pub fn write_tree(out: &mut impl Write, tree: &Tree) -> io::Result<()> {
    let Root { id, level, centre } = tree.root();
    out.write_all([centre.x, centre.y].map(i64::to_le_bytes).as_flattened())?;
    out.write_all(&[tree.forest().planes() as u8])?;
    write_square(out, tree.forest(), id, level, &mut FxHashMap::default())?;
    out.write_all(&[END_OF_SQUARES])
}

/// Writes a square after its quarters, unless it is written already, and returns its number.
/// Squares are numbered from 1 as they are written, and `numbers` has those so far.
fn write_square(
    out: &mut impl Write,
    forest: &Forest,
    id: NodeId,
    level: u32,
    numbers: &mut FxHashMap<NodeId, u32>,
) -> io::Result<u32> {
    if id.is_empty() {
        return Ok(EMPTY_SQUARE);
    }
    if let Some(&number) = numbers.get(&id) {
        return Ok(number);
    }
    let mut record = vec![level as u8];
    if id.is_leaf() {
        record.extend(forest.rows(id).flatten().flat_map(|row| row.to_le_bytes()));
    } else {
        for quarter in forest.quarters(id) {
            record.extend(write_square(out, forest, quarter, level - 1, numbers)?.to_le_bytes());
        }
    }
    out.write_all(&record)?;
    let number = numbers.len() as u32 + 1;
    numbers.insert(id, number);
    Ok(number)
}

/// Reads what `write_tree` wrote. It refuses a tree that is malformed, that does not fit `spec`, or
/// that needs more than `budget` bytes.
pub fn read_tree(input: &mut impl Read, spec: &RuleSpec, budget: u64) -> Result<Cells> {
    let centre =
        Point::new(i64::from_le_bytes(read_array(input)?), i64::from_le_bytes(read_array(input)?));
    let [planes] = read_array(input)?;
    let planes = usize::from(planes);
    if !(1..=MOST_PLANES).contains(&planes)
        || centre.x.unsigned_abs().max(centre.y.unsigned_abs()) > CENTRE_LIMIT
    {
        return Err(damaged("a tree is out of place or has too many planes"));
    }
    let mut forest: Forest = Forest::new(planes, budget);
    // Each square's node and level, by its number. The empty one comes first.
    let mut squares = vec![(NodeId::EMPTY, Root::LOWEST)];
    loop {
        let [level] = read_array(input)?;
        if level == END_OF_SQUARES {
            break;
        }
        let level = u32::from(level);
        let id = match level {
            LEAF_LEVEL => {
                let mut leaf = [[0; LEAF]; MOST_PLANES];
                for row in leaf[..planes].iter_mut().flatten() {
                    *row = u16::from_le_bytes(read_array(input)?);
                }
                forest.grow_leaf(&leaf)
            }
            _ if (LEAF_LEVEL..LEVEL_LIMIT).contains(&level) => {
                let mut quarters = [NodeId::EMPTY; 4];
                for quarter in &mut quarters {
                    let number = u32::from_le_bytes(read_array(input)?);
                    *quarter = match squares.get(number as usize) {
                        Some(&(id, its_level))
                            if number == EMPTY_SQUARE || its_level == level - 1 =>
                        {
                            id
                        }
                        _ => return Err(damaged("a node has a quarter that it cannot have")),
                    };
                }
                forest.join(quarters)
            }
            _ => return Err(damaged("a node has no such level")),
        };
        squares.push((id, level));
        forest.afford(size_of_val(&squares[..]) as u64)?;
    }
    // The last square is the root.
    let (id, level) = squares[squares.len() - 1];
    let root = Root { id, level, centre };
    let is_in_grid = || {
        id.is_empty() || forest.bounds(root).is_some_and(|bounds| spec.grid.rect().encloses(bounds))
    };
    let bad_cell = || damaged("a cell is outside its grid or has no such state");
    if level < Root::LOWEST || !is_in_grid() {
        return Err(bad_cell());
    }
    let tree = Tree::new(forest, root);
    if u16::from(tree.highest_state()) >= spec.rule.states() {
        return Err(bad_cell());
    }
    Ok(Cells::from(tree))
}
