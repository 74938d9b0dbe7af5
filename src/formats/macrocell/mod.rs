//! Golly's Macrocell: a quadtree, one shared node a line, with the root last.
//!
//! The root is centred on the corner above and left of cell (0, 1), not (0, 0).

mod writer;

pub use writer::write;

use super::canvas::Canvas;
use super::comments::beyond_limit;
use super::reader::{Reader, States};
use super::words::{is_comment, number, quote, quote_first, words};
use crate::life::{PLANE_BYTES, Point, TILE, Tile};
use crate::messages::error::{Error, Result};

/// A node's side is 2 to the power of its level.
const TILE_LEVEL: u8 = TILE.ilog2() as u8;
const LEAF_LEVEL: u8 = 3;
/// Keeps a corner's coordinates within an `i128`.
const MAX_LEVEL: u8 = 126;
/// Bytes that the tree may take under even the smallest budget: a soup's tree outweighs its cells.
const TREE_ALLOWANCE: u64 = 128 << 20;

#[derive(Clone, Copy)]
enum Content {
    /// Eight rows, with bit 0 on the left.
    Leaf([u8; 8]),
    /// The states of four cells, in reading order.
    States([u8; 4]),
    /// Four node numbers, in reading order.
    Quarters([u32; 4]),
}

struct Node {
    level: u8,
    content: Content,
    /// The squares of a tile's size in it that are not empty, saturating. This gives the memory that a
    /// file needs before any is taken.
    tiles: u64,
}

/// Nodes by number. Node 0 is empty space at any level.
struct Tree(Vec<Node>);

pub fn read(reader: &mut Reader) -> Result<()> {
    let mut more = reader.text.next_line()?;
    while more && (is_comment(reader.text.piece()) || reader.text.piece().trim_ascii().is_empty()) {
        take_comment(reader)?;
        more = reader.text.next_line()?;
    }
    let rule = reader.comments.capital_r.take().or(reader.comments.small_r.take());
    reader.set_spec(rule)?;

    let mut tree = Tree(vec![Node { level: 0, content: Content::Quarters([0; 4]), tiles: 0 }]);
    while more {
        match reader.text.piece().trim_ascii_start() {
            [] | [b'#' | b'!', ..] => take_comment(reader)?,
            [b'0'..=b'9', ..] => tree.0.push(tree.inner_node(reader.text.short_line()?, &mut reader.states)?),
            _ => tree.0.push(leaf(reader.text.short_line()?)?),
        }
        if reader.comments.capital_r.is_some() {
            return Err(Error::invalid("the rule must come before the nodes"));
        }
        let needed = size_of_val(&tree.0[..]) as u64;
        if needed > TREE_ALLOWANCE {
            reader.canvas.afford(needed.into())?;
        }
        more = reader.text.next_line()?;
    }

    let root = &tree.0[tree.0.len() - 1];
    if tree.0.iter().any(|node| node.level > root.level) {
        return Err(Error::invalid("the last node is not the root, so the file is cut short"));
    }
    reader.canvas.afford(u128::from(root.tiles) * u128::from(PLANE_BYTES))?;
    let half = (1 << root.level) / 2;
    tree.expand(root, -half, 1 - half, &mut reader.canvas)
}

fn take_comment(reader: &mut Reader) -> Result<()> {
    let line = reader.text.piece().trim_ascii();
    if line.starts_with(b"#FRAMES") {
        return Err(Error::invalid("this is a Golly timeline, which is not supported; save one frame of it"));
    }
    if !line.is_empty() {
        reader.comments.take(&reader.text)?;
    }
    if let Some(setting) = reader.comments.capital_g.take() {
        reader.comments.use_generation(setting)?;
    }
    Ok(())
}

fn leaf(line: &[u8]) -> Result<Node> {
    let (mut rows, mut x, mut y) = ([0; 8], 0, 0);
    for (i, &byte) in line.iter().enumerate() {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x < 8 && y < 8 => {
                rows[y] |= u8::from(byte == b'*') << x;
                x += 1;
            }
            b'.' | b'*' => return Err(Error::invalid("a Macrocell leaf is at most 8 x 8 cells")),
            _ => {
                return Err(Error::invalid(format!("{} is not a Macrocell symbol", quote_first(&line[i..]))));
            }
        }
    }
    Ok(Node { level: LEAF_LEVEL, content: Content::Leaf(rows), tiles: (rows != [0; 8]).into() })
}

impl Tree {
    fn inner_node(&self, line: &[u8], states: &mut States) -> Result<Node> {
        let mut numbers = words(line).map(number::<u32>);
        let [Some(Some(level)), Some(Some(nw)), Some(Some(ne)), Some(Some(sw)), Some(Some(se)), None] =
            std::array::from_fn(|_| numbers.next())
        else {
            return Err(Error::invalid(format!(
                "{} is not a Macrocell node: a level and four children",
                quote(line)
            )));
        };
        let quarters = [nw, ne, sw, se];
        let level = u8::try_from(level).ok().filter(|level| (1..=MAX_LEVEL).contains(level));
        let level = level
            .ok_or_else(|| Error::invalid(format!("a node's level must be 1 to the limit of {MAX_LEVEL}")))?;
        if level == 1 {
            let [nw, ne, sw, se] = quarters.map(|state| states.translate(state.into()));
            let cells = [nw?, ne?, sw?, se?];
            return Ok(Node { level, content: Content::States(cells), tiles: (cells != [0; 4]).into() });
        }
        let mut tiles = 0u64;
        for id in quarters.into_iter().filter(|&id| id != 0) {
            let child = self.0.get(id as usize);
            let child = child.ok_or_else(|| Error::invalid(format!("child {id} is not defined yet")))?;
            if child.level != level - 1 {
                return Err(Error::invalid(format!(
                    "child {id} has level {}, not {}",
                    child.level,
                    level - 1
                )));
            }
            tiles = tiles.saturating_add(child.tiles);
        }
        let tiles = if level <= TILE_LEVEL { tiles.min(1) } else { tiles };
        Ok(Node { level, content: Content::Quarters(quarters), tiles })
    }

    /// The quarters that hold cells, each with its column and row, 0 or 1.
    fn occupied(&self, quarters: [u32; 4]) -> impl Iterator<Item = (&Node, u8, u8)> {
        (0..4)
            .zip(quarters)
            .map(|(i, id)| (&self.0[id as usize], i % 2, i / 2))
            .filter(|(node, ..)| node.tiles > 0)
    }

    fn expand(&self, node: &Node, x: i128, y: i128, canvas: &mut Canvas) -> Result<()> {
        if let (Content::Quarters(quarters), true) = (node.content, node.level > TILE_LEVEL) {
            let half = 1 << (node.level - 1);
            return self.occupied(quarters).try_for_each(|(child, column, row)| {
                self.expand(child, x + half * i128::from(column), y + half * i128::from(row), canvas)
            });
        }
        let coordinate = |far: i128| i64::try_from(far).map_err(|_| beyond_limit());
        let mut tile = Tile::default();
        self.render(node, 0, 0, &mut tile);
        for row in 0..TILE as usize {
            let mut rest = tile.occupied(row);
            while rest != 0 {
                let state = tile.get(rest.trailing_zeros() as usize, row);
                let cells = tile.matching(row, state);
                canvas.bits(Point::new(coordinate(x)?, coordinate(y + row as i128)?), cells, state)?;
                rest &= !cells;
            }
        }
        Ok(())
    }

    /// Draws a node that is no larger than a tile.
    fn render(&self, node: &Node, x: usize, y: usize, tile: &mut Tile) {
        match node.content {
            Content::Leaf(rows) => {
                tile.plane_mut(0)[y..]
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(row, bits)| *row |= u128::from(bits) << x);
            }
            Content::States(cells) => {
                (0..4).zip(cells).for_each(|(i, state)| tile.paint(y + i / 2, 1 << (x + i % 2), state));
            }
            Content::Quarters(quarters) => {
                let half = (1 << node.level) / 2;
                for (child, column, row) in self.occupied(quarters) {
                    self.render(child, x + half * usize::from(column), y + half * usize::from(row), tile);
                }
            }
        }
    }
}
