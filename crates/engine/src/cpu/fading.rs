//! The dying states of Generations rules. A cell that is neither dead nor staying live goes up a
//! state, and from the last state to 0.

use super::frame::{Frame, WORDS};

/// One thread's scratch space.
pub struct Fading {
    last_state: u16,
    /// The cells in state 1.
    live: Frame,
    /// The cells in any state but 0. Later, the carry while 1 is added to their states.
    carry: Frame,
    /// The cells in the last state.
    ending: Frame,
}

impl Fading {
    pub fn new(last_state: u16) -> Self {
        Self { last_state, live: Frame::BLANK, carry: Frame::BLANK, ending: Frame::BLANK }
    }

    /// What to XOR a plane with, so that its bits are 1 where they are as in the last state.
    #[inline(always)]
    fn inversion(&self, plane: usize) -> u32 {
        if self.last_state >> plane & 1 == 1 { 0 } else { u32::MAX }
    }

    /// Begins a generation, and gives the cells that count as neighbours.
    #[inline(always)]
    pub fn live_cells(&mut self, cells: &[Frame]) -> &Frame {
        let inversions = [self.inversion(0), self.inversion(1)];
        let first = cells[0].words();
        let second = cells[1].words();
        for index in 0..WORDS {
            let low = first[index];
            let high = second[index];
            self.live.words_mut()[index] = low & !high;
            self.carry.words_mut()[index] = low | high;
            self.ending.words_mut()[index] = (low ^ inversions[0]) & (high ^ inversions[1]);
        }
        for (plane, frame) in cells.iter().enumerate().skip(2) {
            let inversion = self.inversion(plane);
            for (index, &word) in frame.words().iter().enumerate() {
                self.live.words_mut()[index] &= !word;
                self.carry.words_mut()[index] |= word;
                self.ending.words_mut()[index] &= word ^ inversion;
            }
        }
        &self.live
    }

    /// Ends the generation. `next[0]` comes with the cells that the rule has live.
    #[inline(always)]
    pub fn finish(&mut self, cells: &[Frame], next: &mut [Frame]) {
        let live = self.live.words();
        let ending = self.ending.words();
        let carry = self.carry.words_mut();
        let low = cells[0].words();
        for (index, next) in next[0].words_mut().iter_mut().enumerate() {
            let dying = carry[index] & !live[index];
            let lives = *next & !dying;
            let goes_up = carry[index] & !lives;
            *next = (low[index] ^ goes_up) & !ending[index] | lives;
            carry[index] = goes_up & low[index];
        }
        for (plane, next) in cells.iter().zip(next).skip(1) {
            for (index, (next, word)) in next.words_mut().iter_mut().zip(plane.words()).enumerate()
            {
                *next = (word ^ carry[index]) & !ending[index];
                carry[index] &= word;
            }
        }
    }
}
