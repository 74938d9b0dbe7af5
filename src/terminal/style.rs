//! The terminal's colours, and how they are cut down to what it can show.

use emberlife_base::wording::printable;
use ratatui::buffer::Buffer;
use ratatui::style::{Color, Stylize};
use ratatui::text::Span;

use crate::render::Colour;

pub const BAR: Color = Color::Rgb(0x26, 0x26, 0x26);
pub const RAISED: Color = Color::Rgb(0x44, 0x44, 0x44);
pub const TEXT: Color = Color::Rgb(0xee, 0xee, 0xee);
pub const WEAK: Color = Color::Rgb(0x9e, 0x9e, 0x9e);
pub const ACCENT: Color = Color::Rgb(0xff, 0xaf, 0x5f);
pub const BAD: Color = Color::Rgb(0xff, 0x5f, 0x5f);

pub fn colour(Colour([r, g, b]): Colour) -> Color {
    Color::Rgb(r, g, b)
}

/// Text with its control characters spelt out.
pub fn ink(text: impl AsRef<str>, colour: Color) -> Span<'static> {
    printable(text.as_ref()).fg(colour)
}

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

    /// Replaces each colour of a frame with the nearest that can be shown.
    pub fn reduce(self, frame: &mut Buffer) {
        for colour in frame.content.iter_mut().flat_map(|cell| [&mut cell.fg, &mut cell.bg]) {
            *colour = match (self, *colour) {
                (Self::Plain, _) => Color::Reset,
                (Self::Indexed, Color::Rgb(r, g, b)) => Color::Indexed(indexed(Colour([r, g, b]))),
                (_, unchanged) => unchanged,
            };
        }
    }
}

/// The nearest of the 256 colours. Only a colour without a hue may become grey, so that dim ghosts
/// stay blue.
fn indexed(Colour(rgb): Colour) -> u8 {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let least = rgb[0].min(rgb[1]).min(rgb[2]);
    let most = rgb[0].max(rgb[1]).max(rgb[2]);
    // Colours 232 to 255 are the greys 8, 18, ... 238. Black and white come from the cube.
    const FIRST_GREY: u8 = 232;
    let has_hue = most - least >= 40;
    let is_black_or_white = !(5..=243).contains(&most);
    if !has_hue && !is_black_or_white {
        // Grey number n is the nearest for a lightness from 3 + 10 n to 12 + 10 n.
        let lightness = least.midpoint(most);
        return FIRST_GREY + (lightness.saturating_sub(3) / 10).min(23);
    }
    // Colours 16 to 231 are a 6 x 6 x 6 cube, in which each channel is one of `LEVELS`. A channel
    // under a quarter of the strongest counts as 0. Otherwise the 50 in the red (255, 50, 0) would
    // be rounded up to 95, which makes orange.
    let level = |channel: u8| match channel {
        faint if faint < most / 4 => 0,
        _ => (0..6).min_by_key(|&level| LEVELS[level].abs_diff(channel)).unwrap_or(0) as u8,
    };
    16 + 36 * level(rgb[0]) + 6 * level(rgb[1]) + level(rgb[2])
}

#[cfg(test)]
mod tests {
    use ratatui::layout::Rect;

    use super::*;
    use crate::render::Palette;

    #[test]
    fn foreign_text_cannot_command_the_terminal_or_break_the_columns() {
        let mut frame = Buffer::empty(Rect::new(0, 0, 20, 1));
        assert_eq!(frame.set_span(0, 0, &ink("\x1b[2J生命\u{9b}", Color::Reset), 20), (19, 0));
        assert_eq!(frame, Buffer::with_lines(["\\u{1b}[2J生命\\u{9b} "]));
    }

    #[test]
    fn ages_stay_distinct_and_ghosts_blue_in_256_colours() {
        let palette = Palette::default();
        assert_eq!(
            [1, 3, 6, 13, 26].map(|age| indexed(palette.of_age(age))),
            [231, 221, 208, 202, 160]
        );
        assert_eq!(
            palette.ghosts.iter().map(|&ghost| indexed(ghost)).collect::<Vec<_>>(),
            [17, 17, 235, 233]
        );
    }
}
