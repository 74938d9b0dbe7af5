//! Decodes the runs of an RLE body. This loop is nearly all of a large file's loading time.
//!
//! The *word* is up to 63 cells of a row, gathered as bits so that they go to the canvas together.
//! A *prefix* is a letter from `p` to `y`, which raises the state of the capital after it.
//!
//! `filled` counts the cells that are in the word, and `count` is the number read so far before a
//! run.

use emberlife_base::error::{Error, Result};
use emberlife_life::{Point, Rect};

use crate::canvas::Canvas;
use crate::reader::States;
use crate::words::quote_first;

/// What a byte does, as masks of all ones or all zeros. In a soup, digits, `b` and `o` come in no
/// order that a processor can predict, so the fast loop uses arithmetic where it would use
/// branches.
#[derive(Clone, Copy)]
struct Effect {
    is_digit: i8,
    is_cell: i8,
    is_live: i8,
    /// A digit's value, or [`SLOW`] for a byte that the fast loop does not handle.
    digit: u8,
}

/// Cells that the fast loop gathers before it hands them over. A larger count leaves the loop.
const WORD: u64 = 64;
const SLOW: u8 = WORD as u8;

static EFFECTS: [Effect; 256] = {
    let mut effects = [Effect { is_digit: -1, is_cell: 0, is_live: 0, digit: SLOW }; 256];
    let mut byte = 0;
    while byte < 128 {
        match byte {
            b'0'..=b'9' => effects[byte as usize].digit = byte - b'0',
            b'b' | b'.' => {
                effects[byte as usize] = Effect { is_digit: 0, is_cell: -1, is_live: 0, digit: 0 }
            }
            b'o' | b'A' => {
                effects[byte as usize] = Effect { is_digit: 0, is_cell: -1, is_live: -1, digit: 0 }
            }
            _ => {}
        }
        byte += 1;
    }
    effects
};

/// A place in the body. It carries over between lines, which may break anywhere.
pub struct Pen {
    left: i64,
    /// Where `word` starts. Coordinates saturate, and the canvas refuses a live cell that far out.
    at: Point,
    /// Live cells not yet on the canvas, of which the first `filled` are decided.
    word: u64,
    filled: u64,
    /// The digits so far; 0 if there are none.
    count: u64,
    /// A letter from `p` to `y`, which raises the state of the capital after it.
    prefix: Option<u8>,
}

impl Pen {
    pub fn new(start: Point) -> Self {
        Self { left: start.x, at: start, word: 0, filled: 0, count: 0, prefix: None }
    }

    /// Decodes part of the body, and returns true once the closing `!` is reached. Short dead and
    /// live runs go through the fast loop in `gather`. Each byte that stops it is handled here.
    pub fn draw(
        &mut self,
        mut bytes: &[u8],
        canvas: &mut Canvas,
        states: &mut States,
    ) -> Result<bool> {
        loop {
            if self.prefix.is_none() && self.count < WORD {
                bytes = &bytes[self.gather(bytes)..];
            }
            let [byte, rest @ ..] = bytes else { return Ok(false) };
            // `gather` has stopped at `byte`. Its cells must reach the canvas before that is
            // handled.
            if self.filled > 0 {
                // Often the word was merely full, and the fast loop can go on.
                self.flush(canvas)?;
                continue;
            }
            // A letter from `p` to `y` with no capital after it is no prefix, but a live cell.
            if !byte.is_ascii_uppercase()
                && !byte.is_ascii_whitespace()
                && self.prefix.take().is_some()
            {
                self.run(1, canvas)?;
            }
            match *byte {
                b'0'..=b'9' => self.push_digit(byte - b'0')?,
                b'b' | b'.' => self.run(0, canvas)?,
                b'o' => self.run(1, canvas)?,
                b'p'..=b'y' => self.prefix = Some(*byte),
                b'A'..=b'X' => {
                    let state = self.state(*byte, states)?;
                    self.run(state, canvas)?;
                }
                b'$' => {
                    self.at = Point::new(self.left, self.at.y.saturating_add(self.take_count()))
                }
                b'!' => return Ok(true),
                _ if byte.is_ascii_whitespace() => {}
                _ => {
                    return Err(Error::invalid(format!(
                        "{} is not an RLE symbol",
                        quote_first(bytes)
                    )));
                }
            }
            bytes = rest;
        }
    }

    /// Ends a body that has no `!`.
    pub fn finish(mut self, canvas: &mut Canvas) -> Result<()> {
        self.flush(canvas)?;
        // A prefix with no capital after it is a live cell.
        match (self.prefix, self.count) {
            (Some(_), _) => self.run(1, canvas),
            (None, 0) => Ok(()),
            (None, count) => {
                Err(Error::invalid(format!("the pattern is cut short after the count {count}")))
            }
        }
    }

    /// Takes short dead and live runs for as long as they fit in the word. Returns the bytes taken.
    ///
    /// Every byte does the same arithmetic, and its masks zero the parts that do not apply:
    ///
    /// | Byte  | `len`           | `next_count`       | Bits set in `word`  |
    /// |-------|-----------------|--------------------|---------------------|
    /// | digit | 0               | count * 10 + digit | none                |
    /// | `b`   | the count, or 1 | 0                  | none                |
    /// | `o`   | the count, or 1 | 0                  | `len` from `filled` |
    fn gather(&mut self, bytes: &[u8]) -> usize {
        let mut word = self.word;
        let mut filled = self.filled;
        let mut count = self.count;
        let mut taken = 0;
        while let Some(&byte) = bytes.get(taken) {
            let effect = EFFECTS[usize::from(byte)];
            let len = (count + u64::from(count == 0)) & effect.is_cell as u64;
            let next_count = (count * 10 + u64::from(effect.digit)) & effect.is_digit as u64;
            // `WORD` is a power of two, so one comparison tests both numbers. A byte that this loop
            // does not handle has the digit `SLOW`, and so ends it too.
            if (filled + len) | next_count >= WORD {
                break;
            }
            word |= (((1 << len) - 1) & effect.is_live as u64) << filled;
            filled += len;
            count = next_count;
            taken += 1;
        }
        self.word = word;
        self.filled = filled;
        self.count = count;
        taken
    }

    fn flush(&mut self, canvas: &mut Canvas) -> Result<()> {
        canvas.bits(self.at, std::mem::take(&mut self.word).into(), 1)?;
        self.at.x = self.at.x.saturating_add_unsigned(std::mem::take(&mut self.filled));
        Ok(())
    }

    fn push_digit(&mut self, digit: u8) -> Result<()> {
        let count = self.count.saturating_mul(10).saturating_add(digit.into());
        if count > Rect::PLANE.width() as u64 {
            return Err(Error::invalid("a run count reaches beyond the coordinate limit of ±2^60"));
        }
        self.count = count;
        Ok(())
    }

    fn take_count(&mut self) -> i64 {
        std::mem::take(&mut self.count).max(1) as i64
    }

    /// The state that a capital spells, together with any prefix before it.
    fn state(&mut self, capital: u8, states: &mut States) -> Result<u8> {
        // `A` to `X` are states 1 to 24. The prefix `p` adds 24, `q` adds 48, and so on.
        let base = self.prefix.take().map_or(0, |prefix| 24 * u64::from(prefix - b'o'));
        states.translate(base + u64::from(capital - b'A') + 1).map_err(|error| match capital {
            b'B' | b'O' if base == 0 => {
                Error::invalid(format!("{error} (dead and live are small b and o)"))
            }
            _ => error,
        })
    }

    fn run(&mut self, state: u8, canvas: &mut Canvas) -> Result<()> {
        let len = self.take_count();
        if state != 0 {
            canvas.run(self.at, len, state)?;
        }
        self.at.x = self.at.x.saturating_add(len);
        Ok(())
    }
}
