//! Reads the nodes straight into a forest. Nothing is flattened, so any size costs what its file
//! does.
//!
//! A *forest* is our store of shared quadtree nodes. A node of *level* n is a square of 2^n cells a
//! side, and has a *plane* for each bit of a cell's state. A *piece* of the text is a line, or a
//! part of a very long one.

use std::hint::select_unpredictable;

use emberlife_base::error::{Error, Result};
use emberlife_life::Point;
use emberlife_life::tree::{Forest, LEAF, LEAF_LEVEL, MOST_PLANES, NodeId, Root};

use crate::reader::{Reader, States};
use crate::recognise::starts_another;
use crate::words::{is_comment, number, quote, quote_first, words};

/// Keeps a corner's coordinates within an `i128`.
const MAX_LEVEL: u8 = 126;

/// A leaf of the file, such as `.*$..*$***$`, is 8 x 8 cells. A leaf of the forest is larger.
const FILE_LEAF_LEVEL: u8 = 3;

/// One line of the file.
#[derive(Clone, Copy)]
enum Line {
    /// Smaller than a leaf of the forest: its level, and where its planes start in
    /// [`Nodes::small`].
    Small(u8, u32),
    Whole(u8, NodeId),
}

impl Line {
    fn level(self) -> u8 {
        let (Self::Small(level, _) | Self::Whole(level, _)) = self;
        level
    }
}

struct Nodes {
    forest: Forest,
    /// By number. Node 0 is empty space at any level.
    lines: Vec<Line>,
    /// For each plane of each small square, eight rows with bit 0 on the left.
    small: Vec<[u8; 8]>,
}

/// Reads from the line after `[M2]`, up to the next pattern or the end of the text.
pub fn read(reader: &mut Reader) -> Result<()> {
    // The comments come first, since their rule decides how many bit planes a node has.
    let mut has_line = reader.text.next_line()?;
    while has_line
        && (is_comment(reader.text.piece()) || reader.text.piece().trim_ascii().is_empty())
    {
        take_comment(reader)?;
        has_line = reader.text.next_line()?;
    }
    let rule = reader.comments.take_either_rule();
    reader.set_spec(rule)?;

    let planes = reader.spec.rule.planes();
    // The forest has no limit of its own, since the budget is checked after every line. The nodes
    // start with number 0, which is empty space.
    let mut nodes = Nodes {
        forest: Forest::new(planes, u64::MAX),
        lines: vec![Line::Small(0, 0)],
        small: vec![[0; 8]; planes],
    };
    while has_line {
        match reader.text.piece().trim_ascii_start() {
            _ if starts_another(&reader.text) => {
                reader.text.put_back();
                break;
            }
            [] | [b'#' | b'!', ..] => take_comment(reader)?,
            [b'0'..=b'9', ..] => nodes.add_node(reader.text.short_line()?, &mut reader.states)?,
            _ => nodes.add_small(FILE_LEAF_LEVEL, &[leaf(reader.text.short_line()?)?]),
        }
        // The `#R` above the nodes has been taken already, so this is a later one.
        if reader.comments.capital_r_rule.is_some() {
            return Err(Error::invalid("the rule must come before the nodes"));
        }
        reader.canvas.afford(nodes.bytes().into())?;
        reader.text.allow_for(nodes.bytes());
        has_line = reader.text.next_line()?;
    }
    let root = nodes.root()?;
    reader.canvas.set_tree(nodes.forest, root)
}

/// Takes in the current line, which is a comment or is blank. A `#G` line sets the generation.
fn take_comment(reader: &mut Reader) -> Result<()> {
    let line = reader.text.piece().trim_ascii();
    if line.starts_with(b"#FRAMES") {
        return Err(Error::invalid(
            "this is a Golly timeline, which is not supported; save one frame of it",
        ));
    }
    if !line.is_empty() {
        reader.comments.take(&mut reader.text)?;
    }
    if let Some(setting) = reader.comments.generation_setting.take() {
        reader.comments.use_generation(setting)?;
    }
    Ok(())
}

/// The rows of a leaf such as `.*$..*$***$`, each with its leftmost cell in bit 0.
fn leaf(line: &[u8]) -> Result<[u8; 8]> {
    let mut cells = 0u64;
    let mut x = 0u32;
    let mut y = 0u32;
    let mut is_wrong = false;
    // The symbols come in no order that can be foreseen, so the loop has no branch.
    for &byte in line {
        let ends_row = byte == b'$';
        let is_cell = (byte == b'.') | (byte == b'*');
        is_wrong |= !(ends_row | is_cell & (x | y < 8));
        cells |= u64::from(byte == b'*').wrapping_shl(8 * y + x);
        x = select_unpredictable(ends_row, 0, x + 1);
        y += u32::from(ends_row);
    }
    if !is_wrong {
        return Ok(cells.to_le_bytes());
    }
    Err(Error::invalid(match line.iter().position(|byte| !b".*$".contains(byte)) {
        Some(place) => format!("{} is not a Macrocell symbol", quote_first(&line[place..])),
        None => "a Macrocell leaf is at most 8 x 8 cells".into(),
    }))
}

/// The level and the four quarters in a line such as `4 1 0 2 3`, from north-west to south-east.
fn parse_node(line: &[u8]) -> Result<(u8, [u32; 4])> {
    let mut numbers = words(line).map(number::<u32>);
    let first_five = std::array::from_fn(|_| numbers.next().flatten());
    let not_a_node = || {
        Error::invalid(format!(
            "{} is not a Macrocell node: a level and four children",
            quote(line)
        ))
    };
    let [Some(level), Some(nw), Some(ne), Some(sw), Some(se)] = first_five else {
        return Err(not_a_node());
    };
    if numbers.next().is_some() {
        return Err(not_a_node());
    }
    if !(1..=u32::from(MAX_LEVEL)).contains(&level) {
        return Err(Error::invalid(format!(
            "a node's level must be 1 to the limit of {MAX_LEVEL}"
        )));
    }
    Ok((level as u8, [nw, ne, sw, se]))
}

impl Nodes {
    fn bytes(&self) -> u64 {
        self.forest.bytes() + (size_of_val(&self.lines[..]) + size_of_val(&self.small[..])) as u64
    }

    fn add_small(&mut self, level: u8, planes: &[[u8; 8]]) {
        self.lines.push(Line::Small(level, self.small.len() as u32));
        self.small.extend(
            (0..self.forest.planes()).map(|plane| planes.get(plane).copied().unwrap_or_default()),
        );
    }

    /// Adds the node that a line of numbers gives. Up to the size of the forest's leaves, the cells
    /// of its quarters are copied together. Above that, their nodes are joined.
    ///
    /// The line `4 1 0 2 3` is a square of level 4 whose quarters are the nodes 1, 0, 2 and 3, in
    /// the order north-west, north-east, south-west, south-east.
    fn add_node(&mut self, line: &[u8], states: &mut States) -> Result<()> {
        let (level, quarters) = parse_node(line)?;
        // A small node fills `leaf`, where bit x of `leaf[plane][y]` is the cell (x, y). A large
        // node fills `ids` with its quarters.
        let mut leaf = [[0u16; LEAF]; MOST_PLANES];
        let mut ids = [NodeId::EMPTY; 4];
        for (index, number) in quarters.into_iter().enumerate() {
            let (quarter_x, quarter_y) = (index % 2, index / 2);
            // At level 1 the four numbers are states, and not the numbers of nodes.
            if level == 1 {
                let state = u16::from(states.translate(number.into())?);
                for (plane, rows) in leaf.iter_mut().enumerate() {
                    rows[quarter_y] |= (state >> plane & 1) << quarter_x;
                }
                continue;
            }
            match self.child(number, level)? {
                Line::Whole(_, id) => ids[index] = id,
                // Only node 0, which is empty space, has level 0.
                Line::Small(0, _) => {}
                Line::Small(child_level, start) => {
                    // The child's rows are copied into its quarter of `leaf`, one plane at a time.
                    let side = 1 << child_level;
                    let (left, top) = (quarter_x * side, quarter_y * side);
                    let child_planes = &self.small[start as usize..][..self.forest.planes()];
                    for (rows, child_rows) in leaf.iter_mut().zip(child_planes) {
                        for row in 0..side {
                            rows[top + row] |= u16::from(child_rows[row]) << left;
                        }
                    }
                }
            }
        }
        match u32::from(level) {
            ..LEAF_LEVEL => {
                self.add_small(level, &leaf.map(|rows| std::array::from_fn(|row| rows[row] as u8)))
            }
            LEAF_LEVEL => self.lines.push(Line::Whole(level, self.forest.grow_leaf(&leaf))),
            _ => self.lines.push(Line::Whole(level, self.forest.join(ids))),
        }
        Ok(())
    }

    /// The node with this number, which must be fit to be a quarter of a node at `level`.
    fn child(&self, number: u32, level: u8) -> Result<Line> {
        let child = self.lines.get(number as usize);
        let child =
            *child.ok_or_else(|| Error::invalid(format!("child {number} is not defined yet")))?;
        if number != 0 && child.level() != level - 1 {
            return Err(Error::invalid(format!(
                "child {number} has level {}, not {}",
                child.level(),
                level - 1
            )));
        }
        Ok(child)
    }

    /// The root of the tree, which is the file's last node. Golly centres it on the top-left corner
    /// of cell (0, 1). A root that is smaller than the forest allows is padded with empty space.
    fn root(&mut self) -> Result<Root> {
        let last = self.lines[self.lines.len() - 1];
        if self.lines.iter().any(|line| line.level() > last.level()) {
            return Err(Error::invalid("the last node is not the root, so the file is cut short"));
        }
        let level = u32::from(last.level());
        let id = match last {
            Line::Whole(_, id) if level > LEAF_LEVEL => {
                return Ok(self
                    .forest
                    .widened(Root { id, level, centre: Point::new(0, 1) }, Root::LOWEST));
            }
            Line::Whole(_, id) => id,
            // A node that is smaller than a leaf keeps its rows in `small`, a plane an entry.
            Line::Small(_, start) => {
                let small = &self.small[start as usize..][..self.forest.planes()];
                // The square goes in the top-left corner of an empty leaf.
                let widen = |small: &[u8; 8]| {
                    std::array::from_fn(|row| small.get(row).copied().unwrap_or(0).into())
                };
                self.forest.grow_leaf(&Vec::from_iter(small.iter().map(widen)))
            }
        };
        // The leaf becomes the south-east quarter of a new root, so the new root's centre is the
        // pattern's top-left cell. That cell is half the pattern's side up and left of (0, 1): for
        // a last node of 8 x 8 cells it is (-4, -3).
        let half = (1 << level) / 2;
        let [nw, ne, sw] = [NodeId::EMPTY; 3];
        let root = Root {
            id: self.forest.join([nw, ne, sw, id]),
            level: LEAF_LEVEL + 1,
            centre: Point::new(-half, 1 - half),
        };
        Ok(self.forest.widened(root, Root::LOWEST))
    }
}
