//! A screenful of characters, and the fewest escape codes that turn one into the next.

use std::fmt::Write;

use unicode_width::UnicodeWidthChar;

use crate::messages::wording::printable;
use crate::render::Colour;

/// The colours that the terminal can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Plain,
    Indexed,
    True,
}

impl Depth {
    pub fn of_terminal() -> Self {
        let variable = |name| std::env::var(name).unwrap_or_default();
        match variable("COLORTERM").as_str() {
            _ if !variable("NO_COLOR").is_empty() => Self::Plain,
            "truecolor" | "24bit" => Self::True,
            _ => Self::Indexed,
        }
    }

    /// The parameters that select `colour`. `layer` is 38 for text and 48 for its ground.
    fn select(self, layer: u8, colour: Colour) -> String {
        let Colour([r, g, b]) = colour;
        if self == Self::True {
            format!("{layer};2;{r};{g};{b}")
        } else {
            format!("{layer};5;{}", indexed(colour))
        }
    }
}

/// The nearest of the 256 colours. Only a colour without a hue may become grey, so that dim ghosts
/// stay blue.
fn indexed(Colour(rgb): Colour) -> u8 {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let (least, most) = (rgb[0].min(rgb[1]).min(rgb[2]), rgb[0].max(rgb[1]).max(rgb[2]));
    if most - least < 40 && (5..=243).contains(&most) {
        return 232 + ((u16::from(least) + u16::from(most)) / 2).saturating_sub(3).min(239) as u8 / 10;
    }
    let level = |channel: u8| (0..6).min_by_key(|&level| LEVELS[level].abs_diff(channel)).unwrap_or(0) as u8;
    16 + 36 * level(rgb[0]) + 6 * level(rgb[1]) + level(rgb[2])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Glyph {
    pub symbol: char,
    pub ink: Colour,
    pub ground: Colour,
}

/// Stands in the column that the wide character before it covers.
const COVERED: char = '\0';

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub columns: usize,
    glyphs: Vec<Glyph>,
}

impl Frame {
    pub fn new((columns, rows): (u16, u16), ground: Colour) -> Self {
        let columns = usize::from(columns.max(1));
        Self {
            columns,
            glyphs: vec![Glyph { symbol: ' ', ink: ground, ground }; columns * usize::from(rows)],
        }
    }

    pub fn rows(&self) -> usize {
        self.glyphs.len() / self.columns
    }

    /// What falls outside the frame is left out.
    pub fn put(&mut self, column: usize, row: usize, glyph: Glyph) {
        if let Some(place) =
            self.glyphs.get_mut(row * self.columns + column).filter(|_| column < self.columns)
        {
            *place = glyph;
        }
    }

    /// Copies `count` rows of an equally wide frame, from its row `from`, to row `to`.
    pub fn copy_rows(&mut self, to: usize, other: &Frame, from: usize, count: usize) {
        let glyphs = other.glyphs.iter().skip(from * self.columns).take(count * self.columns);
        self.glyphs.iter_mut().skip(to * self.columns).zip(glyphs).for_each(|(place, glyph)| *place = *glyph);
    }

    /// Writes text with its control characters spelt out, and returns the column after it.
    pub fn write(&mut self, mut column: usize, row: usize, text: &str, ink: Colour, ground: Colour) -> usize {
        for (symbol, width) in printable(text)
            .chars()
            .filter_map(|symbol| Some((symbol, symbol.width().filter(|&width| width > 0)?)))
        {
            if column + width <= self.columns {
                (0..width).for_each(|part| {
                    self.put(
                        column + part,
                        row,
                        Glyph { symbol: if part == 0 { symbol } else { COVERED }, ink, ground },
                    )
                });
            }
            column += width;
        }
        column
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        let symbols = |row: &[Glyph]| {
            row.iter().map(|glyph| glyph.symbol).filter(|&symbol| symbol != COVERED).collect::<String>()
        };
        self.glyphs.chunks(self.columns).map(move |row| symbols(row).trim_end().into())
    }

    /// What to send to a terminal that shows `old`.
    pub fn changes_from(&self, old: Option<&Frame>, depth: Depth) -> String {
        let old = old.filter(|old| (old.columns, old.glyphs.len()) == (self.columns, self.glyphs.len()));
        let mut out = String::new();
        let (mut cursor, mut pen) = (None, [String::new(), String::new()]);
        let look = |glyph: &Glyph| {
            let coloured = depth != Depth::Plain;
            let ink = (coloured && glyph.symbol != ' ').then(|| depth.select(38, glyph.ink));
            (glyph.symbol, [ink, coloured.then(|| depth.select(48, glyph.ground))])
        };
        for (index, glyph) in self.glyphs.iter().enumerate().filter(|(_, glyph)| glyph.symbol != COVERED) {
            if old.is_some_and(|old| old.glyphs[index] == *glyph || look(&old.glyphs[index]) == look(glyph)) {
                continue;
            }
            if cursor != Some(index) || index % self.columns == 0 {
                let _ = write!(out, "\x1b[{};{}H", index / self.columns + 1, index % self.columns + 1);
            }
            let wanted = look(glyph).1.into_iter().zip(&mut pen);
            let codes: Vec<_> = wanted
                .filter_map(|(wanted, held)| {
                    wanted.filter(|wanted| std::mem::replace(held, wanted.clone()) != *wanted)
                })
                .collect();
            if !codes.is_empty() {
                let _ = write!(out, "\x1b[{}m", codes.join(";"));
            }
            out.push(glyph.symbol);
            cursor = Some(index + glyph.symbol.width().unwrap_or(1));
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Palette;

    const BLACK: Colour = Colour([0; 3]);
    const WHITE: Colour = Colour([255; 3]);

    #[test]
    fn only_changes_are_sent_and_one_colour_is_selected_once() {
        let old = Frame::new((10, 3), BLACK);
        let mut new = old.clone();
        new.write(2, 1, "abc", WHITE, BLACK);
        new.write(8, 2, "d", WHITE, BLACK);
        assert_eq!(
            new.changes_from(Some(&old), Depth::Indexed),
            "\x1b[2;3H\x1b[38;5;231;48;5;16mabc\x1b[3;9Hd"
        );
        assert_eq!(new.changes_from(Some(&old), Depth::Plain), "\x1b[2;3Habc\x1b[3;9Hd");
        assert_eq!(new.changes_from(Some(&new), Depth::True), "");
    }

    #[test]
    fn foreign_text_cannot_command_the_terminal_or_break_the_columns() {
        let mut frame = Frame::new((20, 1), BLACK);
        assert_eq!(frame.write(0, 0, "\x1b[2J生命\u{9b}", WHITE, BLACK), 19);
        assert_eq!(frame.lines().collect::<Vec<_>>(), ["\\u{1b}[2J生命\\u{9b}"]);
    }

    #[test]
    fn ages_stay_distinct_and_ghosts_blue_in_256_colours() {
        let palette = Palette::default();
        assert_eq!([1, 3, 6, 13, 26].map(|age| indexed(palette.of_age(age))), [231, 221, 208, 202, 124]);
        assert_eq!(palette.ghosts.iter().map(|&ghost| indexed(ghost)).collect::<Vec<_>>(), [19, 18, 17, 234]);
    }
}
