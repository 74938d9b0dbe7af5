//! Trees in a save: where the root lies, then each distinct square after those that it is made of.

use std::io::{self, Read, Write};

use emberlife_base::error::Result;
use emberlife_life::tree::{Forest, LEAF, LEAF_LEVEL, MOST_PLANES, NodeId, Root, Tree};
use emberlife_life::{COORDINATE_LIMIT, Cells, Point, RuleSpec};
use rustc_hash::FxHashMap;

use super::tiles::{damaged, read_array};

/// Above the level of any tree whose cells are within the coordinate limit.
const LEVEL_LIMIT: u32 = 66;

pub fn write_tree(out: &mut impl Write, tree: &Tree) -> io::Result<()> {
    let Root { id, level, centre } = tree.root();
    out.write_all([centre.x, centre.y].map(i64::to_le_bytes).as_flattened())?;
    out.write_all(&[tree.forest().planes() as u8])?;
    write_square(out, tree.forest(), id, level, &mut FxHashMap::default())?;
    // A level of 0 ends the squares.
    out.write_all(&[0])
}

/// Returns the square's number.
fn write_square(
    out: &mut impl Write,
    forest: &Forest,
    id: NodeId,
    level: u32,
    numbers: &mut FxHashMap<NodeId, u32>,
) -> io::Result<u32> {
    if id.is_empty() {
        return Ok(0);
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

pub fn read_tree(input: &mut impl Read, spec: &RuleSpec, budget: u64) -> Result<Cells> {
    let centre =
        Point::new(i64::from_le_bytes(read_array(input)?), i64::from_le_bytes(read_array(input)?));
    let planes = usize::from(read_array::<1>(input)?[0]);
    if !(1..=MOST_PLANES).contains(&planes)
        || centre.x.unsigned_abs().max(centre.y.unsigned_abs()) > 4 * COORDINATE_LIMIT as u64
    {
        return Err(damaged("a tree is out of place or has too many planes"));
    }
    let mut forest: Forest = Forest::new(planes, budget);
    let mut squares = vec![(NodeId::EMPTY, Root::LOWEST)];
    loop {
        let level = u32::from(read_array::<1>(input)?[0]);
        let id = match level {
            0 => break,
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
                    let number = u32::from_le_bytes(read_array(input)?) as usize;
                    let square =
                        squares.get(number).filter(|square| number == 0 || square.1 == level - 1);
                    *quarter = square
                        .ok_or_else(|| damaged("a node has a quarter that it cannot have"))?
                        .0;
                }
                forest.join(quarters)
            }
            _ => return Err(damaged("a node has no such level")),
        };
        squares.push((id, level));
        forest.afford(size_of_val(&squares[..]) as u64)?;
    }
    let (id, level) = squares[squares.len() - 1];
    let root = Root { id, level, centre };
    let is_in_grid = || {
        id.is_empty() || forest.bounds(root).is_some_and(|bounds| spec.grid.rect().encloses(bounds))
    };
    let tree = (level >= Root::LOWEST && is_in_grid()).then(|| Tree::new(forest, root));
    let tree = tree.filter(|tree| u16::from(tree.highest_state()) < spec.rule.states());
    tree.map(Cells::from).ok_or_else(|| damaged("a cell is outside its grid or has no such state"))
}
