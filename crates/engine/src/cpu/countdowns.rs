//! Tracks ages through a pass. The whole pass is taken off every countdown first, and each change
//! then writes what its countdown will be at the end.
//!
//! A *pass* advances the awake tiles by up to 16 generations. A cell's *countdown* is `FRESH`,
//! which is 25, when it has just changed, and falls by one each generation to 0. A *strand* is one
//! of the five words that a row's cells are dealt out to. A tile's *own* rows and columns leave out
//! the border that is loaded round it.

use super::frame::Frame;
use super::strands::{OWN_COLUMNS, SIDE, STRANDS, Strands};
use crate::ages::AGE_PLANES;

/// Takes `generations` off every countdown, stopping at 0.
///
/// Plane n holds bit n of each countdown, so this is long subtraction from the lowest plane up, on
/// 32 cells at once. A tile whose countdowns are all 0 has no planes.
#[inline(always)]
pub fn count_down(countdowns: &mut [Strands], generations: u8) {
    if countdowns.is_empty() {
        return;
    }
    for strand in 0..STRANDS {
        let mut borrows = [0; SIDE];
        for (bit, plane) in countdowns.iter_mut().enumerate() {
            let taken = if generations >> bit & 1 == 1 { u32::MAX } else { 0 };
            for (word, borrow) in plane.words[strand].iter_mut().zip(&mut borrows) {
                let difference = *word ^ taken ^ *borrow;
                *borrow = !*word & (taken | *borrow) | taken & *borrow;
                *word = difference;
            }
        }
        // A borrow out of the top bit means that the countdown went below 0, so it is cleared.
        for plane in &mut *countdowns {
            for (word, borrow) in plane.words[strand].iter_mut().zip(&borrows) {
                *word &= !borrow;
            }
        }
    }
}

/// Gives the cells that have just changed the `countdown` that they will have at the pass's end.
///
/// `before` and `after` are the state planes of two successive generations. Plane n of `countdowns`
/// holds bit n of each countdown.
#[inline(always)]
pub fn note_changes(
    before: &[Frame],
    after: &[Frame],
    countdown: u8,
    countdowns: &mut Vec<Strands>,
) {
    if countdowns.is_empty() {
        *countdowns = vec![Strands::BLANK; AGE_PLANES];
    }
    for (strand, own_columns) in OWN_COLUMNS.into_iter().enumerate() {
        let mut changed = [0; SIDE];
        for (before, after) in before.iter().zip(after) {
            let before = before.own_rows(strand);
            let after = after.own_rows(strand);
            for row in 0..SIDE {
                changed[row] |= (before[row] ^ after[row]) & own_columns;
            }
        }
        for (bit, plane) in countdowns.iter_mut().enumerate() {
            let value = if countdown >> bit & 1 == 1 { u32::MAX } else { 0 };
            for (word, changed) in plane.words[strand].iter_mut().zip(&changed) {
                *word = *word & !changed | value & changed;
            }
        }
    }
}
