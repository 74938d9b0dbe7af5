//! Reads the nodes straight into a forest. Nothing is flattened, so any size costs what its file
//! does.

use emberlife_base::error::{Error, Result};
use emberlife_life::Point;
use emberlife_life::tree::{Forest, LEAF, LEAF_LEVEL, MOST_PLANES, NodeId, Root};

use crate::reader::{Reader, States};
use crate::recognise::starts_another;
use crate::words::{is_comment, number, quote, quote_first, words};

/// Keeps a corner's coordinates within an `i128`.
const MAX_LEVEL: u8 = 126;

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

pub fn read(reader: &mut Reader) -> Result<()> {
    let mut more = reader.text.next_line()?;
    while more && (is_comment(reader.text.piece()) || reader.text.piece().trim_ascii().is_empty()) {
        take_comment(reader)?;
        more = reader.text.next_line()?;
    }
    let rule = reader.comments.capital_r.take().or(reader.comments.small_r.take());
    reader.set_spec(rule)?;

    let planes = reader.spec.rule.planes();
    let mut nodes = Nodes {
        forest: Forest::new(planes, u64::MAX),
        lines: vec![Line::Small(0, 0)],
        small: vec![[0; 8]; planes],
    };
    while more {
        match reader.text.piece().trim_ascii_start() {
            _ if starts_another(&reader.text) => {
                reader.text.put_back();
                break;
            }
            [] | [b'#' | b'!', ..] => take_comment(reader)?,
            [b'0'..=b'9', ..] => nodes.add_node(reader.text.short_line()?, &mut reader.states)?,
            _ => nodes.add_small(3, &[leaf(reader.text.short_line()?)?]),
        }
        if reader.comments.capital_r.is_some() {
            return Err(Error::invalid("the rule must come before the nodes"));
        }
        reader.canvas.afford(nodes.bytes().into())?;
        reader.text.allow_for(nodes.bytes());
        more = reader.text.next_line()?;
    }
    let root = nodes.root()?;
    reader.canvas.set_tree(nodes.forest, root)
}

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
    if let Some(setting) = reader.comments.capital_g.take() {
        reader.comments.use_generation(setting)?;
    }
    Ok(())
}

fn leaf(line: &[u8]) -> Result<[u8; 8]> {
    let mut rows = [0; 8];
    let mut x = 0;
    let mut y = 0;
    for (i, &byte) in line.iter().enumerate() {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x < 8 && y < 8 => {
                rows[y] |= u8::from(byte == b'*') << x;
                x += 1;
            }
            b'.' | b'*' => return Err(Error::invalid("a Macrocell leaf is at most 8 x 8 cells")),
            _ => {
                return Err(Error::invalid(format!(
                    "{} is not a Macrocell symbol",
                    quote_first(&line[i..])
                )));
            }
        }
    }
    Ok(rows)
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

    fn add_node(&mut self, line: &[u8], states: &mut States) -> Result<()> {
        let mut numbers = words(line).map(number::<u32>);
        let [
            Some(Some(level)),
            Some(Some(nw)),
            Some(Some(ne)),
            Some(Some(sw)),
            Some(Some(se)),
            None,
        ] = std::array::from_fn(|_| numbers.next())
        else {
            return Err(Error::invalid(format!(
                "{} is not a Macrocell node: a level and four children",
                quote(line)
            )));
        };
        let quarters = [nw, ne, sw, se];
        let level = u8::try_from(level).ok().filter(|level| (1..=MAX_LEVEL).contains(level));
        let level = level.ok_or_else(|| {
            Error::invalid(format!("a node's level must be 1 to the limit of {MAX_LEVEL}"))
        })?;
        let mut leaf = [[0u16; LEAF]; MOST_PLANES];
        let mut ids = [NodeId::EMPTY; 4];
        for (index, number) in quarters.into_iter().enumerate() {
            // At level 1 the four numbers are states, and not the numbers of nodes.
            if level == 1 {
                let state = u16::from(states.translate(number.into())?);
                (0..).zip(&mut leaf).for_each(|(plane, rows)| {
                    rows[index / 2] |= (state >> plane & 1) << (index % 2)
                });
                continue;
            }
            match self.child(number, level)? {
                Line::Whole(_, id) => ids[index] = id,
                // Only node 0, which is empty space, has level 0.
                Line::Small(0, _) => {}
                Line::Small(below, start) => {
                    let side = 1 << below;
                    for (rows, small) in
                        leaf.iter_mut().zip(&self.small[start as usize..][..self.forest.planes()])
                    {
                        for row in 0..side {
                            rows[index / 2 * side + row] |=
                                u16::from(small[row]) << (index % 2 * side);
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
            Line::Small(_, start) => {
                let small = &self.small[start as usize..][..self.forest.planes()];
                let widen = |small: &[u8; 8]| {
                    std::array::from_fn(|row| small.get(row).copied().unwrap_or(0).into())
                };
                self.forest.grow_leaf(&Vec::from_iter(small.iter().map(widen)))
            }
        };
        // A root that fits in one leaf becomes the south-east quarter of a larger one.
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
