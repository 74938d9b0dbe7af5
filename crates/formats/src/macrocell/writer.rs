//! Writes each distinct node of a tree as it is first met.
//!
//! A node of *level* n is a square of 2^n cells a side. Lines are numbered from 1 as they are
//! written, and a node names its quarters by those numbers. A leaf of our forest is larger than one
//! of the file, so it is written in parts.

use std::io::{self, Write};

use emberlife_life::tree::{Forest, LEAF_LEVEL, Leaf, NodeId};
use emberlife_life::{Pattern, Point};
use rustc_hash::FxHashMap;

use crate::comments;

/// Squares smaller than a leaf that are remembered, so as to be written once. A soup has millions,
/// and few of them twice.
const MOST_REMEMBERED: usize = 100_000;

pub fn write(pattern: &Pattern, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "[M2] (emberlife)\n#R {}", pattern.spec.for_golly())?;
    if pattern.generation > 0 {
        writeln!(out, "#G {}", pattern.generation)?;
    }
    comments::write(&pattern.notes, ["#N", "#O", "#C"], out)?;

    let mut forest: Forest = Forest::new(pattern.spec.rule.planes(), u64::MAX);
    let root =
        pattern.cells.add_to(&mut forest).and_then(|root| forest.recentred(root, Point::new(0, 1)));
    let root = root.map_err(io::Error::other)?;
    // A picture is a line that draws 8 x 8 cells, such as `.*$..*$***$`.
    let writes_pictures = pattern.spec.rule.states() == 2 && pattern.spec.rule.file().is_none();
    let mut writer = Writer {
        out,
        forest: &forest,
        writes_pictures,
        count: 0,
        whole: FxHashMap::default(),
        small: FxHashMap::default(),
    };
    writer.node(root.id, root.level).map(drop)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Line {
    Leaf([u8; 8]),
    /// A level and four node numbers, or at level 1 four states.
    Inner(u8, [u32; 4]),
}

struct Writer<'a, W> {
    out: &'a mut W,
    forest: &'a Forest,
    /// Whether squares of 8 x 8 are written as pictures, which Golly wants under a rule of two
    /// states that is no rule file.
    writes_pictures: bool,
    count: u32,
    whole: FxHashMap<NodeId, u32>,
    small: FxHashMap<Line, u32>,
}

impl<W: Write> Writer<'_, W> {
    /// Writes a node and all that it is made of, unless that has been done. Returns its number,
    /// which is 0 for empty space.
    fn node(&mut self, id: NodeId, level: u32) -> io::Result<u32> {
        if id.is_empty() {
            return Ok(0);
        }
        if let Some(&number) = self.whole.get(&id) {
            return Ok(number);
        }
        let quarters = if id.is_leaf() {
            self.quarters(&self.forest.leaf(id), LEAF_LEVEL, 0, 0)?
        } else {
            let [nw, ne, sw, se] =
                self.forest.quarters(id).map(|quarter| self.node(quarter, level - 1));
            [nw?, ne?, sw?, se?]
        };
        let number = self.write(Line::Inner(level as u8, quarters))?;
        self.whole.insert(id, number);
        Ok(number)
    }

    fn quarters(&mut self, leaf: &Leaf, level: u32, x: usize, y: usize) -> io::Result<[u32; 4]> {
        let half = 1 << (level - 1);
        let [nw, ne, sw, se] =
            std::array::from_fn(|i| self.part(leaf, level - 1, x + i % 2 * half, y + i / 2 * half));
        Ok([nw?, ne?, sw?, se?])
    }

    /// Writes one square from within a leaf of the forest, unless that has been done. The square
    /// has 2^`level` cells a side, and its top-left cell is (x, y) in the leaf. Returns the number
    /// of its line, or 0 if it is empty.
    ///
    /// At level 0 the square is one cell. Nothing is written, and the cell's state is returned.
    fn part(&mut self, leaf: &Leaf, level: u32, x: usize, y: usize) -> io::Result<u32> {
        if level == 0 {
            // Bit x of `leaf[plane][y]` is one bit of the cell's state, and plane 0 has the lowest.
            let state_bits = leaf.iter().map(|rows| u32::from(rows[y] >> x & 1));
            return Ok(state_bits.rfold(0, |state, bit| state << 1 | bit));
        }
        let line = if self.writes_pictures {
            // The square is 8 x 8, since none is divided further. Two states need only one plane.
            Line::Leaf(std::array::from_fn(|row| (leaf[0][y + row] >> x) as u8))
        } else {
            Line::Inner(level as u8, self.quarters(leaf, level, x, y)?)
        };
        if matches!(line, Line::Leaf([0, 0, 0, 0, 0, 0, 0, 0]) | Line::Inner(_, [0, 0, 0, 0])) {
            return Ok(0);
        }
        if let Some(&number) = self.small.get(&line) {
            return Ok(number);
        }
        if self.small.len() == MOST_REMEMBERED {
            self.small.clear();
        }
        let number = self.write(line)?;
        self.small.insert(line, number);
        Ok(number)
    }

    /// Writes one line, and returns the number by which later lines refer to it. An inner node
    /// looks like `4 1 0 2 3`. A leaf looks like `.*$..*$***$`, where `$` ends a row, and bit 0 of
    /// a row is its leftmost cell.
    fn write(&mut self, line: Line) -> io::Result<u32> {
        match line {
            Line::Inner(level, [nw, ne, sw, se]) => {
                writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?
            }
            Line::Leaf(rows) => {
                let height = rows.iter().rposition(|&bits| bits != 0).map_or(0, |last| last + 1);
                for &bits in &rows[..height] {
                    // A row ends at its last live cell. The ninth byte is room for a full row's
                    // `$`.
                    let mut row: [u8; 9] =
                        std::array::from_fn(|x| b".*"[usize::from(bits) >> x & 1]);
                    let len = 8 - bits.leading_zeros() as usize;
                    row[len] = b'$';
                    self.out.write_all(&row[..=len])?;
                }
                writeln!(self.out)?;
            }
        }
        self.count += 1;
        Ok(self.count)
    }
}
