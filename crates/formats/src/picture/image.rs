//! Pixels, and how far apart their colours are.

use rustc_hash::FxHashMap;

use super::mask::{Area, Axes, Mask, places};

pub type Rgba = [u8; 4];

/// The least difference in a channel, out of 255, that tells two states apart.
pub const LEAST_CONTRAST: u8 = 48;

/// The greatest difference in any channel. Pixels that cannot be seen are alike, whatever their
/// colours.
pub fn contrast(one: Rgba, other: Rgba) -> u8 {
    if one[3] == 0 && other[3] == 0 {
        return 0;
    }
    (0..4).map(|channel| one[channel].abs_diff(other[channel])).max().unwrap_or(0)
}

/// How light a colour looks on white paper, from 0 to 255.
pub fn lightness(colour: Rgba) -> f32 {
    let [red, green, blue, alpha] = colour.map(f32::from);
    let opacity = alpha / 255.0;
    (0.299 * red + 0.587 * green + 0.114 * blue) * opacity + 255.0 * (1.0 - opacity)
}

pub struct Image {
    pub width: usize,
    /// In reading order.
    pub pixels: Vec<Rgba>,
}

impl Image {
    pub(super) fn size(&self) -> Axes<usize> {
        [self.width, self.pixels.len() / self.width.max(1)]
    }

    pub(super) fn get(&self, [x, y]: Axes<usize>) -> Rgba {
        self.pixels[y * self.width + x]
    }

    pub(super) fn cropped(&self, area: &Area) -> Image {
        let pixels = places(area.clone()).map(|place| self.get(place)).collect();
        Image { width: area[0].len(), pixels }
    }

    /// The pixels that differ from a colour by at least so much.
    pub(super) fn unlike(&self, colour: Rgba, least: u8) -> Mask {
        Mask::from_fn(self.size(), |place| contrast(self.get(place), colour) >= least)
    }

    pub(super) fn commonest_colour(&self) -> Rgba {
        self.commonest_colour_but(None)
    }

    pub(super) fn commonest_colour_but(&self, left_out: Option<Rgba>) -> Rgba {
        let mut counts: FxHashMap<Rgba, usize> = FxHashMap::default();
        for run in self.pixels.chunk_by(|a, b| a == b) {
            *counts.entry(run[0]).or_default() += run.len();
        }
        counts.retain(|&colour, _| Some(colour) != left_out);
        // The colour breaks a tie, so that the answer does not depend on the order of the map.
        let commonest = counts.into_iter().max_by_key(|&(colour, count)| (count, colour));
        commonest.map_or([0; 4], |(colour, _)| colour)
    }
}
