//! One generation of a rule with any number of states, on planes of any shape.
//!
//! Plane n holds bit n of each cell's state. The rule's [`Logic`] says which cells live, and the gates
//! here, which read only a cell's own planes, give every cell its next state. They are plain loops,
//! which the compiler turns into vector instructions.
//!
//! History and Super are the rules with *marks*: extra states that record where cells have been.
//! Their state 6 is a *wall*, which never changes and kills the live cells beside it.

use emberlife_life::{Marks, Rule, Table, Transition};
use fearless_simd::Level;

use super::Logic;
use super::super_states::{self, SIGNALS};

/// One bit of each cell of some rectangle.
pub trait Plane: Clone {
    fn all_words(&self) -> &[u32];

    fn all_words_mut(&mut self) -> &mut [u32];

    /// Writes to `next` the cells that `logic` has live after `generation`, if these are live now.
    fn step(&self, level: Level, logic: &Logic, generation: u64, next: &mut Self);

    #[inline(always)]
    fn is_blank(&self) -> bool {
        self.all_words().iter().fold(0, |any, word| any | word) == 0
    }
}

/// What a rule does beyond its logic.
#[derive(Clone)]
enum States {
    Two,
    /// A cell that is neither dead nor staying live goes up a state, and from the last state to 0.
    Dying {
        last: u16,
    },
    /// History or Super. The logic tells whether any neighbour is set.
    Marks {
        any_neighbour: Logic,
    },
}

/// A whole rule as gates.
#[derive(Clone)]
pub struct Gates {
    pub logic: Logic,
    states: States,
}

impl Gates {
    /// The gates for a rule, or `None` for Investigator, a rule file or a long-range rule.
    pub fn of(rule: &Rule) -> Option<Self> {
        let (table, states) = match rule.transition() {
            Transition::Table(table) if rule.states() == 2 => (table, States::Two),
            Transition::Table(table) => (table, States::Dying { last: rule.states() - 1 }),
            Transition::Marked(marked) if marked.marks != Marks::Investigator => {
                // `near` is the rule's neighbourhood, and its mask has a bit for each neighbour.
                let neighbours = marked.near.mask();
                let any_neighbour = Logic::of(&Table::from_fn(|cells| cells & neighbours != 0));
                (&marked.table, States::Marks { any_neighbour })
            }
            _ => return None,
        };
        Some(Self { logic: Logic::of(table), states })
    }

    pub fn has_two_states(&self) -> bool {
        matches!(self.states, States::Two)
    }

    /// About how long a generation takes, where Life's takes 1.
    pub fn cost(&self) -> f64 {
        self.logic.cost() + if self.has_two_states() { 0.0 } else { 1.5 }
    }
}

/// The planes that History has, and that Super's first seven states need.
const HISTORY_PLANES: usize = 3;
const SUPER_PLANES: usize = 5;

/// One thread's means of stepping planes.
#[derive(Clone)]
pub struct PlaneStepper<P> {
    level: Level,
    /// Under dying states these are the live cells, and under marks the cells beside a wall.
    spare: P,
    /// Whether the cells have any of Super's own states, and any walls. Neither can appear later.
    has_super_states: bool,
    has_walls: bool,
    /// Under Super's own states, the cells that have each kind of neighbour.
    signals: Vec<P>,
}

impl<P: Plane> PlaneStepper<P> {
    /// `blank` is a plane of the size that is to be stepped.
    pub fn new(level: Level, blank: P) -> Self {
        Self { level, spare: blank, has_super_states: false, has_walls: false, signals: Vec::new() }
    }

    /// Prepares to step a new set of cells. Under History or Super, it notes whether they have any
    /// state from 7 up or any wall (state 6), and leaves in `spare` the cells beside a wall. Other
    /// rules need nothing.
    #[inline(always)]
    pub fn begin(&mut self, gates: &Gates, cells: &[P]) {
        let States::Marks { any_neighbour } = &gates.states else { return };
        let [ones, twos, fours] = [0, 1, 2].map(|plane| cells[plane].all_words());
        let mut walls = cells[0].clone();
        let mut sevens = 0;
        for (index, walls) in walls.all_words_mut().iter_mut().enumerate() {
            // States 6 and 7 both have these two bits. If there is a 7, `step` does not use the
            // walls.
            *walls = twos[index] & fours[index];
            sevens |= *walls & ones[index];
        }
        self.has_super_states = sevens != 0;
        for plane in &cells[HISTORY_PLANES..] {
            self.has_super_states |= !plane.is_blank();
        }
        self.has_walls = !walls.is_blank();
        if self.has_walls {
            walls.step(self.level, any_neighbour, 0, &mut self.spare);
        }
    }

    /// Writes the generation after `cells` to `next`. Any planes beyond the rule's must be blank in
    /// both.
    #[inline(always)]
    pub fn step(&mut self, gates: &Gates, generation: u64, cells: &[P], next: &mut [P]) {
        let Self { level, spare, .. } = self;
        if let States::Dying { last } = gates.states {
            find_live(cells, spare);
            spare.step(*level, &gates.logic, generation, &mut next[0]);
            return fade(last, cells, next);
        }
        // With two states or with marks, the odd states are the live ones.
        cells[0].step(*level, &gates.logic, generation, &mut next[0]);
        let States::Marks { any_neighbour } = &gates.states else { return };
        if self.has_super_states {
            return self.finish_super(any_neighbour, cells, next);
        }
        if self.has_walls {
            spare_walls_and_kill_beside(cells, &self.spare, &mut next[0]);
        }
        leave_marks(cells, next);
        for plane in &mut next[HISTORY_PLANES..] {
            plane.all_words_mut().fill(0);
        }
    }

    /// Finishes a generation of cells that have Super's states from 7 up. `next[0]` comes with the
    /// cells that the base rule has live. Each signal plane first marks the cells of one kind, and
    /// `any_neighbour` turns that into the cells that have such a neighbour.
    #[inline(always)]
    fn finish_super(&mut self, any_neighbour: &Logic, cells: &[P], next: &mut [P]) {
        if self.signals.is_empty() {
            self.signals.resize(SIGNALS, self.spare.clone());
        }
        let cells = cells.first_chunk::<SUPER_PLANES>().expect("only Super has those states");
        let next = next.first_chunk_mut().expect("it has as many planes");
        super_states::send_signals(cells, &mut self.signals);
        for signal in &mut self.signals {
            if !signal.is_blank() {
                signal.step(self.level, any_neighbour, 0, &mut self.spare);
                signal.clone_from(&self.spare);
            }
        }
        super_states::finish(cells, &self.signals, next);
    }
}

/// Writes the cells in state 1 to `live`.
#[inline(always)]
pub fn find_live<P: Plane>(cells: &[P], live: &mut P) {
    let live = live.all_words_mut();
    let [ones, twos] = [0, 1].map(|plane| cells[plane].all_words());
    for (index, live) in live.iter_mut().enumerate() {
        *live = ones[index] & !twos[index];
    }
    for plane in &cells[2..] {
        for (live, word) in live.iter_mut().zip(plane.all_words()) {
            *live &= !word;
        }
    }
}

/// Finishes a generation under a rule whose states die away, up to the state `last`. `next[0]` comes
/// with the cells that the rule has live.
#[inline(always)]
pub fn fade<P: Plane>(last: u16, cells: &[P], next: &mut [P]) {
    match cells.len() {
        2 => fade_planes::<P, 2>(last, cells, next),
        3 => fade_planes::<P, 3>(last, cells, next),
        4 => fade_planes::<P, 4>(last, cells, next),
        5 => fade_planes::<P, 5>(last, cells, next),
        6 => fade_planes::<P, 6>(last, cells, next),
        7 => fade_planes::<P, 7>(last, cells, next),
        _ => fade_planes::<P, 8>(last, cells, next),
    }
}

/// Does the work of `fade` for a fixed number of planes, 32 cells at a time. A cell in state 0 or 1
/// that `next[0]` has live gets state 1. Any other cell that is not dead goes up one state, or from
/// `last` to 0.
#[inline(always)]
fn fade_planes<P: Plane, const PLANES: usize>(last: u16, cells: &[P], next: &mut [P]) {
    let cells = cells.first_chunk::<PLANES>().expect("there are so many planes");
    let next = next.first_chunk_mut::<PLANES>().expect("there are so many planes");
    for index in 0..cells[0].all_words().len() {
        // `dying` gets the cells in state 2 or more. `is_last` gets those that have every bit of
        // `last`, which no lower state has.
        let mut dying = 0;
        let mut is_last = u32::MAX;
        for (plane, cells) in cells.iter().enumerate() {
            let word = cells.all_words()[index];
            dying |= if plane == 0 { 0 } else { word };
            is_last &= word | if last >> plane & 1 == 1 { 0 } else { u32::MAX };
        }
        let lives = next[0].all_words()[index] & !dying;
        // Adding 1 to a state starts with a carry into its lowest bit.
        let mut carry = (cells[0].all_words()[index] | dying) & !lives;
        for plane in 0..PLANES {
            let word = cells[plane].all_words()[index];
            let born = if plane == 0 { lives } else { 0 };
            next[plane].all_words_mut()[index] = (word ^ carry) & !is_last | born;
            carry &= word;
        }
    }
}

/// Under History, takes from `lives` the walls themselves and the live cells that are `beside_wall`.
#[inline(always)]
fn spare_walls_and_kill_beside<P: Plane>(cells: &[P], beside_wall: &P, lives: &mut P) {
    let [ones, twos, fours] = [0, 1, 2].map(|plane| cells[plane].all_words());
    for (index, lives) in lives.all_words_mut().iter_mut().enumerate() {
        let is_killed = ones[index] & beside_wall.all_words()[index];
        *lives &= !(is_killed | twos[index] & fours[index]);
    }
}

/// Gives History's upper two planes. `next[0]` has the cells that live.
///
/// ```text
/// born:  0 and 2 become 1,  4 becomes 3
/// dies:  1 becomes 2,       3 and 5 become 4
/// ```
#[inline(always)]
fn leave_marks<P: Plane>(cells: &[P], next: &mut [P]) {
    let [ones, twos, fours] = [0, 1, 2].map(|plane| cells[plane].all_words());
    let [lives, next_twos, next_fours, ..] = next else { unreachable!("History has three planes") };
    for (index, lives) in lives.all_words().iter().enumerate() {
        // Odd states are live. States 2 and 3 have the twos bit, and 4 and 5 the fours bit. A dying
        // cell with either bit is in state 3 or 5.
        let born = lives & !ones[index];
        let dies = ones[index] & !lives;
        let stays = !(born | dies);
        let is_marked = twos[index] | fours[index];
        next_twos.all_words_mut()[index] =
            stays & twos[index] | born & fours[index] | dies & !is_marked;
        next_fours.all_words_mut()[index] = stays & fours[index] | dies & is_marked;
    }
}
