//! One tile's part in a pass: load it, advance it, track its ages and store it.
//!
//! A *pass* advances the awake tiles by up to 16 generations. A *frame* is one bit plane of a tile
//! with its *halo*, the border of 16 cells that a pass reads. A *strand* is one of the five words
//! that a row's cells are dealt out to. A *seam* is a joined edge of the grid that linking whole
//! tiles cannot express. A cell's *countdown* is `FRESH`, which is 25, when it has just changed,
//! and falls by one each generation to 0.

use std::sync::Arc;

use emberlife_base::prefetch::prefetch;
use emberlife_life::{Diagram, Method, RuleSpec};
use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::bands::AwakeBands;
use super::countdowns::{count_down, note_changes};
use super::counter::Counter;
use super::frame::{Frame, ROWS};
use super::lookup::Lookup;
use super::ranged::{TileInput, Windows};
use super::strands::{HALO, OWN_COLUMNS, SIDE, STRANDS, Strands, column_masks, plane_of};
use super::tiles::Tiles;
use super::vectors::Vectors;
use super::waking::Cause;
use crate::ages::{Ages, FRESH};
use crate::logic::states::{Gates, PlaneStepper, fade, find_live};
use crate::slice::LOOKUP_WORK;
use crate::tiling::Slot;

/// The population from which a tile is likely to be active all over. Life's ash has about 470 cells.
const CROWDED: u16 = 640;

/// A rule, made ready for the CPU.
pub enum Kernel {
    Gates(Gates),
    Lookup(Arc<Diagram>),
    Count(Counter),
}

impl Kernel {
    pub fn new(spec: &RuleSpec) -> Self {
        if let Some(gates) = Gates::of(&spec.rule) {
            return Self::Gates(gates);
        }
        match spec.rule.method() {
            Method::Circuit(_) => unreachable!("a circuit has gates"),
            Method::Lookup(diagram) => Self::Lookup(diagram.clone()),
            Method::Count(ranged) => Self::Count(Counter::new(ranged, spec.grid)),
        }
    }

    /// About how long a tile takes, where Life's takes 1.
    pub fn cost(&self) -> f64 {
        match self {
            Self::Gates(gates) => gates.cost(),
            Self::Lookup(_) => LOOKUP_WORK,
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
    /// A bit for each of the 3 x 3 tiles whose frame holds a changed cell of this one:
    ///
    /// ```text
    /// 0 1 2      north-west  north   north-east
    /// 3 4 5      west        itself  east
    /// 6 7 8      south-west  south   south-east
    /// ```
    pub changes: u16,
    pub population: u16,
}

/// What all the jobs of a pass have in common.
pub struct Pass<'a> {
    pub tiles: &'a Tiles,
    pub kernel: &'a Kernel,
    pub vectors: Vectors,
    pub may_sleep: bool,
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
    bands: AwakeBands,
    stepper: Box<PlaneStepper<Frame>>,
    /// Under a long range with dying states, the cells in state 1.
    live: Option<Box<Frame>>,
    lookup: Option<Box<Lookup>>,
    windows: Windows,
}

impl Pass<'_> {
    pub fn new_scratch(&self) -> Scratch {
        let planes = self.tiles.planes;
        Scratch {
            cells: vec![Frame::BLANK; planes],
            next: vec![Frame::BLANK; planes],
            bands: AwakeBands::default(),
            stepper: PlaneStepper::new(self.vectors.0, Frame::BLANK).into(),
            live: None,
            lookup: None,
            windows: Windows::default(),
        }
    }

    pub fn run(&self, scratch: &mut Scratch, job: &mut Job) -> Outcome {
        self.vectors.run(
            #[inline(always)]
            || self.run_inlined(scratch, job),
        )
    }

    /// Takes one tile through the pass, and returns what changed. The new cells and countdowns are
    /// left in `job`. This is inlined so that it is compiled for each width of vector.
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

    /// As [`Self::load`], for a tile whose halo crosses a joined edge of the grid. Its frame is put
    /// together from pieces of other tiles. An empty tile has no planes, and so adds nothing.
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

    /// The tiles that the next job will read and this one has not, if that is the tile to the east.
    /// In a large world it usually is.
    #[inline(always)]
    fn wanted_soon(&self, slot: Slot) -> [&Strands; 3] {
        let [.., east, _, _, _] = self.tiles.map.links[slot.index()].around;
        let [_, _, north, _, _, level, _, _, south] = self.tiles.map.links[east.index()].around;
        let first_plane = |slot| plane_of(self.tiles.cells_in(slot), 0);
        [first_plane(north), first_plane(level), first_plane(south)]
    }

    /// Prefetches part number `done` of `plane`, where a part is four cache lines and `done` counts
    /// the pass's generations so far. Spreading the fetches over the pass overlaps them with
    /// computing.
    #[inline(always)]
    fn prefetch_share(&self, plane: &Strands, done: u64) {
        const LINE_WORDS: usize = 16;
        const SHARE_WORDS: usize = 4 * LINE_WORDS;
        if let Some(share) = plane.flat().as_chunks::<SHARE_WORDS>().0.get(done as usize) {
            for line in share.as_chunks::<LINE_WORDS>().0 {
                prefetch(line);
            }
        }
    }

    /// Runs the generations of the pass, and leaves the result in `scratch.cells`.
    #[inline(always)]
    fn advance(&self, scratch: &mut Scratch, job: &mut Job) {
        // A bounded grid may cover only part of the frame, and `inside` is then a mask of that
        // part. `walls` is the same mask if the cells beyond it must stay dead in every generation.
        let [left, top, right, bottom] =
            self.tiles.map.links[job.slot.index()].inside.map(usize::from);
        let is_at_edge = [left, top, right, bottom] != [0, 0, ROWS, ROWS];
        let inside = is_at_edge.then(|| Box::new(Frame::rectangle(left..right, top..bottom)));
        let walls = if self.tiles.map.topology.has_walls() { inside.as_deref() } else { None };
        match self.kernel {
            Kernel::Gates(gates) => scratch.stepper.begin(gates, &scratch.cells),
            Kernel::Lookup(_) => {
                scratch.lookup.get_or_insert_with(|| Lookup::new().into()).begin(&scratch.cells);
            }
            Kernel::Count(_) => {}
        }

        // The next job's tiles and this job's output buffer are prefetched while the loop runs.
        let wanted_soon = self.wanted_soon(job.slot);
        for done in 0..self.length {
            for plane in &wanted_soon {
                self.prefetch_share(plane, done);
            }
            self.prefetch_share(plane_of(&job.cells, 0), done);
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

    /// Whether to watch for bands that can sleep. That adds a fifth to Life's time where none can, so
    /// it is not done in a crowded tile.
    #[inline(always)]
    fn lets_bands_sleep(&self, gates: &Gates, slot: Slot) -> bool {
        let is_sparse = self.tiles.map.statuses()[slot.index()].population < CROWDED;
        self.may_sleep && gates.has_two_states() && (is_sparse || gates.logic.is_looked_up())
    }

    /// Makes `scratch.next` from `scratch.cells`, when so many generations of the pass are `done`.
    ///
    /// `walls`, if given, is a mask of the cells that lie inside a grid with dead edges.
    #[inline(always)]
    fn step(&self, scratch: &mut Scratch, slot: Slot, done: u64, walls: Option<&Frame>) {
        let Scratch { cells, next, bands, stepper, live, lookup, windows } = scratch;
        let generation = self.first_generation + done;
        match self.kernel {
            Kernel::Gates(gates) if self.lets_bands_sleep(gates, slot) => {
                bands.begin(done);
                cells[0].step_bands(self.vectors.0, &gates.logic, generation, bands, &mut next[0]);
            }
            Kernel::Gates(gates) => stepper.step(gates, generation, cells, next),
            Kernel::Lookup(diagram) => {
                let lookup = lookup.as_mut().expect("the job has begun");
                next.clone_from_slice(cells);
                lookup.step(diagram, (self.length - 1 - done) as usize, walls, next);
            }
            Kernel::Count(counter) => {
                // A rule with several planes has dying states, and only its cells in state 1 are
                // live.
                let has_dying = cells.len() > 1;
                let live = if has_dying {
                    let live = live.get_or_insert_with(|| Frame::BLANK.into());
                    find_live(cells, live);
                    live
                } else {
                    &cells[0]
                };
                let pos = self.tiles.map.position(slot);
                let input = TileInput { counter, tiles: self.tiles, pos, generation, live };
                windows.step(&input, &mut next[0]);
                if has_dying {
                    fade(self.last_state, cells, next);
                }
            }
        }
    }

    /// Copies the frames to the job, and compares them with the tile as it was.
    #[inline(always)]
    fn store(&self, frames: &[Frame], job: &mut Job) -> Outcome {
        job.cells.reserve_exact(frames.len().saturating_sub(job.cells.len()));
        job.cells.resize(frames.len(), Strands::BLANK);
        let old = self.tiles.cells_in(job.slot);
        dispatch!(self.vectors.0, simd => match frames {
            // One plane is the usual case, and has its own copy of the loop.
            [frame] => store(simd, std::slice::from_ref(frame), old, &mut job.cells),
            _ => store(simd, frames, old, &mut job.cells),
        })
    }
}

/// Copies a tile's own cells from its `frames` to its `new` planes, and compares them with the `old`.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "counted loops unroll into vector registers")]
fn store<S: Simd>(simd: S, frames: &[Frame], old: &[Strands], new: &mut [Strands]) -> Outcome {
    const WEST: [u32; STRANDS] = column_masks(HALO..2 * HALO);
    const EAST: [u32; STRANDS] = column_masks(SIDE..SIDE + HALO);
    let lanes = S::u32s::LEN;
    let none = S::u32s::splat(simd, 0);
    // These gather each strand's changes: in the top rows, in all rows, and in the bottom rows.
    let mut differences = [[none; STRANDS]; 3];
    let mut counts = none;
    for vector in 0..SIDE / lanes {
        let row = vector * lanes;
        for strand in 0..STRANDS {
            let mut occupied = none;
            let mut difference = none;
            for plane in 0..frames.len() {
                let before = &plane_of(old, plane).words[strand][row..][..lanes];
                let after = &frames[plane].own_rows(strand)[row..][..lanes];
                let after = S::u32s::from_slice(simd, after) & OWN_COLUMNS[strand];
                after.store_slice(&mut new[plane].words[strand][row..][..lanes]);
                difference |= after ^ S::u32s::from_slice(simd, before);
                occupied |= after;
            }
            counts += occupied.count_ones();
            differences[1][strand] |= difference;
            if row < HALO {
                differences[0][strand] |= difference;
            } else if row >= SIDE - HALO {
                differences[2][strand] |= difference;
            }
        }
    }

    let mut changes = 0;
    for down in 0..3 {
        let mut seen = [none; 3];
        for strand in 0..STRANDS {
            seen[0] |= differences[down][strand] & WEST[strand];
            seen[1] |= differences[down][strand];
            seen[2] |= differences[down][strand] & EAST[strand];
        }
        for across in 0..3 {
            changes |= u16::from(seen[across].simd_ne(0).any_true()) << (3 * down + across);
        }
    }
    Outcome { changes, population: counts.reduce_sum() as u16 }
}
