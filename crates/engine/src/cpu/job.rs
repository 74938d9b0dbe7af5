//! One tile's part in a pass: load it, advance it, track its ages and store it.

use std::sync::Arc;

use emberlife_life::{Diagram, Method, RuleSpec};

use super::countdowns::{count_down, note_changes};
use super::counter::Counter;
use super::fading::Fading;
use super::frame::{Frame, ROWS};
use super::gates::{Program, Registers};
use super::life;
use super::lookup::Lookup;
use super::ranged::{TileInput, Windows};
use super::strands::{HALO, OWN_COLUMNS, SIDE, STRANDS, Strands, column_masks, plane_of};
use super::tiles::Tiles;
use super::vectors::Vectors;
use super::waking::Cause;
use crate::ages::{Ages, FRESH};
use crate::tiling::Slot;

/// A rule, made ready for the CPU.
pub enum Kernel {
    Life,
    Gates(Arc<Program>),
    Lookup(Arc<Diagram>),
    Count(Counter),
}

impl Kernel {
    pub fn new(spec: &RuleSpec) -> Self {
        match spec.rule.method() {
            _ if spec.rule.is_life() => Self::Life,
            Method::Circuit(table) => Self::Gates(Program::of(table)),
            Method::Lookup(diagram) => Self::Lookup(diagram.clone()),
            Method::Count(ranged) => Self::Count(Counter::new(ranged, spec.grid)),
        }
    }

    /// About how long a tile takes, where Life's takes 1.
    pub fn cost(&self) -> f64 {
        match self {
            Self::Life => 1.0,
            Self::Gates(program) => program.cost(),
            Self::Lookup(_) => 100.0,
            Self::Count(counter) => counter.cost(),
        }
    }
}

pub struct Job {
    pub slot: Slot,
    pub cause: Cause,
    /// Room for the tile's next planes, which holds them afterwards if anything has changed.
    pub cells: Vec<Strands>,
    /// The tile's own countdowns, which are lent to the job and updated in place.
    pub countdowns: Vec<Strands>,
    /// `None` until the job has been done.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// A bit for each of the 3 x 3 tiles whose frame holds a changed cell of this one.
    pub changes: u16,
    /// This is counted only if there are changes.
    pub population: u16,
}

/// What all the jobs of a pass have in common.
pub struct Pass<'a> {
    pub tiles: &'a Tiles,
    pub kernel: &'a Kernel,
    pub last_state: u16,
    pub first_generation: u64,
    pub length: u64,
    pub ages: Ages,
}

/// One thread's working memory.
pub struct Scratch {
    /// The planes before and after a generation, which take turns.
    cells: Vec<Frame>,
    next: Vec<Frame>,
    /// Under a rule with more than two states.
    fading: Option<Box<Fading>>,
    registers: Registers,
    lookup: Option<Box<Lookup>>,
    windows: Windows,
}

impl Pass<'_> {
    pub fn new_scratch(&self) -> Scratch {
        let planes = self.tiles.planes;
        let registers = match self.kernel {
            Kernel::Gates(program) => program.new_registers(),
            _ => Registers::default(),
        };
        Scratch {
            cells: vec![Frame::BLANK; planes],
            next: vec![Frame::BLANK; planes],
            fading: (planes > 1).then(|| Fading::new(self.last_state).into()),
            registers,
            lookup: None,
            windows: Windows::default(),
        }
    }

    pub fn run(&self, vectors: Vectors, scratch: &mut Scratch, job: &mut Job) -> Outcome {
        vectors.run(
            #[inline(always)]
            || self.run_inlined(scratch, job),
        )
    }

    #[inline(always)]
    fn run_inlined(&self, scratch: &mut Scratch, job: &mut Job) -> Outcome {
        if self.ages.is_on() {
            count_down(&mut job.countdowns, self.length as u8);
        }
        let has_cells = self.load(&mut scratch.cells, job.slot);
        let mut outcome = Outcome::default();
        // Under a long range, cells may come from beyond the halo.
        if has_cells || matches!(self.kernel, Kernel::Count(_)) {
            self.advance(scratch, job);
            outcome = self.store(&scratch.cells, job);
        }
        if self.ages.is_on() && job.countdowns.iter().all(Strands::is_blank) {
            job.countdowns = Vec::new();
        }
        outcome
    }

    /// Fills the frames with a tile and its halo. Returns whether they may hold any cells.
    #[inline(always)]
    fn load(&self, frames: &mut [Frame], slot: Slot) -> bool {
        let links = &self.tiles.map.links[slot.index()];
        if links.is_at_seam() {
            return self.load_at_seam(frames, slot);
        }
        let tiles = links.around.map(|slot| self.tiles.cells_in(slot));
        let has_cells = tiles.iter().any(|planes| !planes.is_empty());
        for (plane, frame) in frames.iter_mut().enumerate() {
            if has_cells {
                frame.load(&tiles.map(|planes| plane_of(planes, plane)));
            } else {
                frame.words_mut().fill(0);
            }
        }
        has_cells
    }

    #[inline(always)]
    fn load_at_seam(&self, frames: &mut [Frame], slot: Slot) -> bool {
        frames.fill(Frame::BLANK);
        let mut has_cells = false;
        for (pos, piece) in self.tiles.seams[&slot].iter() {
            for (frame, plane) in frames.iter_mut().zip(self.tiles.cells_at(*pos)) {
                frame.add_piece(plane, piece);
                has_cells = true;
            }
        }
        has_cells
    }

    /// Runs the generations of the pass, and leaves the result in `scratch.cells`.
    #[inline(always)]
    fn advance(&self, scratch: &mut Scratch, job: &mut Job) {
        let [left, top, right, bottom] =
            self.tiles.map.links[job.slot.index()].inside.map(usize::from);
        let is_at_edge = [left, top, right, bottom] != [0, 0, ROWS, ROWS];
        let inside = is_at_edge.then(|| Box::new(Frame::rectangle(left..right, top..bottom)));
        let walls = if self.tiles.map.topology.has_walls() { inside.as_deref() } else { None };
        if let Kernel::Lookup(_) = self.kernel {
            scratch.lookup.get_or_insert_with(|| Lookup::new().into()).begin(&scratch.cells);
        }

        for done in 0..self.length {
            let left_to_do = self.length - 1 - done;
            self.step(scratch, job.slot, done, walls);
            if let Some(walls) = walls {
                for frame in &mut scratch.next {
                    frame.keep_only(walls);
                }
            }
            if self.ages.is_on() {
                let countdown = FRESH - left_to_do as u8;
                note_changes(&scratch.cells, &scratch.next, countdown, &mut job.countdowns);
            }
            std::mem::swap(&mut scratch.cells, &mut scratch.next);
        }

        // Beyond a seam, the frame holds copies of cells that belong to other places.
        if let Some(inside) = &inside {
            for frame in &mut scratch.cells {
                frame.keep_only(inside);
            }
            for plane in &mut job.countdowns {
                for strand in 0..STRANDS {
                    for (word, mask) in plane.words[strand].iter_mut().zip(inside.own_rows(strand))
                    {
                        *word &= mask;
                    }
                }
            }
        }
    }

    /// Makes `scratch.next` from `scratch.cells`, when so many generations of the pass are `done`.
    #[inline(always)]
    fn step(&self, scratch: &mut Scratch, slot: Slot, done: u64, walls: Option<&Frame>) {
        let Scratch { cells, next, fading, registers, lookup, windows } = scratch;
        let generation = self.first_generation + done;
        if let (Kernel::Lookup(diagram), Some(lookup)) = (self.kernel, lookup) {
            next.clone_from_slice(cells);
            return lookup.step(diagram, (self.length - 1 - done) as usize, walls, next);
        }

        let live = match fading {
            Some(fading) => fading.live_cells(cells),
            None => &cells[0],
        };
        match self.kernel {
            Kernel::Life => life::step(live, &mut next[0]),
            Kernel::Gates(program) => program.step(registers, generation, live, &mut next[0]),
            Kernel::Count(counter) => {
                let pos = self.tiles.map.position(slot);
                let input = TileInput { counter, tiles: self.tiles, pos, generation, live };
                windows.step(&input, &mut next[0]);
            }
            Kernel::Lookup(_) => unreachable!("a diagram gives every state itself"),
        }
        if let Some(fading) = fading {
            fading.finish(cells, next);
        }
    }

    /// Compares the frames with the tile as it was, and if they differ copies them to the job.
    #[inline(always)]
    fn store(&self, frames: &[Frame], job: &mut Job) -> Outcome {
        let old = self.tiles.cells_in(job.slot);
        let mut changes = 0;
        for (plane, frame) in frames.iter().enumerate() {
            changes |= changes_between(plane_of(old, plane), frame);
        }
        if changes == 0 {
            return Outcome::default();
        }
        job.cells.reserve_exact(frames.len().saturating_sub(job.cells.len()));
        job.cells.resize(frames.len(), Strands::BLANK);
        for (frame, plane) in frames.iter().zip(&mut job.cells) {
            frame.store(plane);
        }
        Outcome { changes, population: population(&job.cells) }
    }
}

/// See [`Outcome::changes`].
#[inline(always)]
fn changes_between(old: &Strands, new: &Frame) -> u16 {
    const WEST: [u32; STRANDS] = column_masks(HALO..2 * HALO);
    const EAST: [u32; STRANDS] = column_masks(SIDE..SIDE + HALO);
    // For each row, whether it has a change near its west end, anywhere, and near its east end.
    let mut rows = [[0; SIDE]; 3];
    for strand in 0..STRANDS {
        let new = new.own_rows(strand);
        for row in 0..SIDE {
            let difference = old.words[strand][row] ^ new[row];
            rows[0][row] |= difference & WEST[strand];
            rows[1][row] |= difference & OWN_COLUMNS[strand];
            rows[2][row] |= difference & EAST[strand];
        }
    }
    let mut changes = 0;
    for (across, rows) in rows.iter().enumerate() {
        changes |= u16::from(any(&rows[..HALO])) << across;
        changes |= u16::from(any(rows)) << (3 + across);
        changes |= u16::from(any(&rows[SIDE - HALO..])) << (6 + across);
    }
    changes
}

#[inline(always)]
fn any(words: &[u32]) -> bool {
    let mut union = 0;
    for word in words {
        union |= word;
    }
    union != 0
}

#[inline(always)]
fn population(planes: &[Strands]) -> u16 {
    let mut count = 0;
    for strand in 0..STRANDS {
        let mut occupied = planes[0].words[strand];
        for plane in &planes[1..] {
            for (occupied, word) in occupied.iter_mut().zip(&plane.words[strand]) {
                *occupied |= word;
            }
        }
        for word in occupied {
            count += word.count_ones();
        }
    }
    count as u16
}
