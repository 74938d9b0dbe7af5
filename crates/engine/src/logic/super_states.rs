//! Super's states from 7 up, as gates. `emberlife_life::rule::marks` defines them one cell at a time.
//!
//! All that a cell needs to know of its neighbours is whether any is of some kind. So each kind sends
//! a *signal*, which the caller spreads to the neighbours.
//!
//! A *wall* is a cell in state 6. The *colours* are the odd states from 9 up, and the *labels* are
//! the even states from 14 up. A *trail* is the dead state that a live cell leaves behind.

use super::states::Plane;

/// Some neighbour is in state 1 or 5, whose births are always plain.
const PLAIN: usize = 0;
const THREE: usize = 1;
const SEVEN: usize = 2;
const NINE_OR_ELEVEN: usize = 3;
const WALL: usize = 4;
/// Some neighbour is a label in state 14, 18, 20 or 22.
const FOURTEEN: usize = 5;
const EIGHTEEN: usize = 6;
const TWENTY: usize = 7;
const TWENTY_TWO: usize = 8;
/// A *colour* is a live state from 9 up, which its births can inherit. For each of a state's upper
/// four bits, these tell whether some neighbour is a colour that has it set, and one that has it clear.
const COLOUR_BIT_SET: usize = 9;
const COLOUR_BIT_CLEAR: usize = 13;
pub const SIGNALS: usize = 17;

/// The five bits of the states of 32 cells.
#[derive(Clone, Copy)]
struct States([u32; 5]);

impl States {
    #[inline(always)]
    fn at<P: Plane>(planes: &[P; 5], index: usize) -> Self {
        let mut bits = [0; 5];
        for (bit, plane) in bits.iter_mut().zip(planes) {
            *bit = plane.all_words()[index];
        }
        Self(bits)
    }

    /// Every cell in one state.
    #[inline(always)]
    const fn all(state: u8) -> Self {
        let mut bits = [0; 5];
        let mut bit = 0;
        while bit < 5 {
            bits[bit] = if state >> bit & 1 == 1 { u32::MAX } else { 0 };
            bit += 1;
        }
        Self(bits)
    }

    /// The cells that are in `state`.
    #[inline(always)]
    fn are(self, state: u8) -> u32 {
        let mut same = u32::MAX;
        for bit in 0..5 {
            same &= !(self.0[bit] ^ Self::all(state).0[bit]);
        }
        same
    }
}

/// Next states that are given as the arms of a `match` give them: the first arm that fits a cell wins.
struct Arms {
    next: States,
    undecided: u32,
}

impl Arms {
    #[inline(always)]
    fn arm(&mut self, fits: u32, states: States) {
        for bit in 0..5 {
            self.next.0[bit] |= fits & self.undecided & states.0[bit];
        }
        self.undecided &= !fits;
    }
}

/// Fills each plane of `signals` with the cells that are of that signal's kind, such as state 6 for
/// `WALL`. `cells` has the five bits of each state, lowest first.
#[inline(always)]
pub fn send_signals<P: Plane>(cells: &[P; 5], signals: &mut [P]) {
    let signals = signals.first_chunk_mut::<SIGNALS>().expect("each signal has a plane");
    for index in 0..cells[0].all_words().len() {
        let own = States::at(cells, index);
        let mut send = |signal: usize, cells: u32| signals[signal].all_words_mut()[index] = cells;
        send(PLAIN, own.are(1) | own.are(5));
        send(THREE, own.are(3));
        send(SEVEN, own.are(7));
        send(NINE_OR_ELEVEN, own.are(9) | own.are(11));
        send(WALL, own.are(6));
        send(FOURTEEN, own.are(14));
        send(EIGHTEEN, own.are(18));
        send(TWENTY, own.are(20));
        send(TWENTY_TWO, own.are(22));
        let [live, _, _, eights, sixteens] = own.0;
        let is_colour = live & (eights | sixteens);
        for bit in 0..4 {
            send(COLOUR_BIT_SET + bit, is_colour & own.0[bit + 1]);
            send(COLOUR_BIT_CLEAR + bit, is_colour & !own.0[bit + 1]);
        }
    }
}

/// Gives every cell its next state. `next[0]` comes with the cells that the base rule has live.
#[inline(always)]
pub fn finish<P: Plane>(cells: &[P; 5], signals: &[P], next: &mut [P; 5]) {
    let signals = signals.first_chunk::<SIGNALS>().expect("each signal has a plane");
    for index in 0..cells[0].all_words().len() {
        let mut near = [0; SIGNALS];
        for (near, signal) in near.iter_mut().zip(signals) {
            *near = signal.all_words()[index];
        }
        let states = next_states(States::at(cells, index), next[0].all_words()[index], &near);
        for (plane, bits) in next.iter_mut().zip(states.0) {
            plane.all_words_mut()[index] = bits;
        }
    }
}

/// The next states of 32 cells. `lives` has those that the base rule has live next, and
/// `near[signal]` those with a neighbour that sends the signal. Odd states are live.
///
/// `arms.arm(cells, state)` gives `state` to those of `cells` that no earlier arm has decided.
#[inline(always)]
fn next_states(own: States, lives: u32, near: &[u32; SIGNALS]) -> States {
    let [live, twos, fours, eights, sixteens] = own.0;
    // These are the states from 16 up, and 13 to 15, which are 12 with a lower bit set.
    let from_thirteen = sixteens | eights & fours & (twos | live);
    let mut arms = Arms { next: States::all(0), undecided: u32::MAX };

    // Walls come first, then survival and death.
    arms.arm(own.are(6), own);
    arms.arm((own.are(7) | own.are(8) | from_thirteen) & near[WALL], States::all(0));
    arms.arm(live & lives & !near[WALL], own);
    // Any live cell that is still undecided dies. Most states leave a dead state as their trail.
    arms.arm(own.are(1), States::all(2));
    arms.arm(own.are(3) | own.are(5), States::all(4));
    arms.arm(own.are(7), States::all(8));
    arms.arm(own.are(9), States::all(10));
    arms.arm(own.are(11), States::all(12));
    arms.arm(live, States::all(0));

    // A birth inherits a colour if its parents have only that one. It may also have parents in state
    // 3 if the colour leaves no trail, or in state 7 if it does.
    let mut colour = States::all(1);
    let mut has_two_colours = 0;
    for bit in 0..4 {
        colour.0[bit + 1] = near[COLOUR_BIT_SET + bit];
        has_two_colours |= near[COLOUR_BIT_SET + bit] & near[COLOUR_BIT_CLEAR + bit];
    }
    // Every colour has a given bit either set or clear, so one bit's two signals find them all.
    let has_colour = near[COLOUR_BIT_SET] | near[COLOUR_BIT_CLEAR];
    let has_trail = near[NINE_OR_ELEVEN];
    let is_spoilt = near[PLAIN] | near[THREE] & has_trail | near[SEVEN] & !has_trail;
    let leaves_no_trail = (has_colour | near[SEVEN]) & !(near[PLAIN] | near[THREE] | has_trail);
    arms.arm(lives & own.are(4), States::all(3));
    arms.arm(lives & own.are(8), States::all(7));
    arms.arm(lives & has_colour & !has_two_colours & !is_spoilt, colour);
    arms.arm(lives & leaves_no_trail, States::all(13));
    arms.arm(lives, States::all(1));

    // The labels come last.
    let is_disturbed = has_colour | near[PLAIN] | near[THREE] | near[SEVEN] | near[FOURTEEN];
    arms.arm(own.are(14), States::all(0));
    arms.arm(own.are(16) & is_disturbed, States::all(14));
    arms.arm(own.are(18) & near[TWENTY_TWO], States::all(22));
    arms.arm(own.are(20) & near[EIGHTEEN], States::all(18));
    arms.arm(own.are(22) & near[TWENTY], States::all(20));
    arms.arm(own.are(24) & (is_disturbed | near[EIGHTEEN]), States::all(18));
    arms.arm(u32::MAX, own);
    arms.next
}
