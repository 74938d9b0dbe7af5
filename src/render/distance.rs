//! How blocks of cells are coloured as the view draws back.
//!
//! The true mean of white, red and blue cells is grey, and that of a sparse machine is nearly black.
//! So a block is shown as an ember. Its *heat* grows with the number and the youth of its cells, and
//! picks a colour from a *ramp*: the background, and then the palette from oldest to newborn. A dim
//! block is then deep red, and never grey or brown.
//!
//! One rule keeps zooming smooth: **the mean colour of a region may stray from the true mean by only
//! so much**, and that *allowance* grows with each halving of the scale. A region spends it first on
//! turning from its true colours to the ramp's. What is left becomes extra heat, up to the heat of a
//! block's own cells. Where there are few blocks each gets a lot, so a lone glider keeps its full
//! colour at any distance. In a soup most of it goes to the hottest blocks, which glow.

use emberlife_engine::{Colouring, Sample};
use emberlife_life::Rule;

use super::palette::{Colour, Palette};

/// The allowance after the first halving, as a share of a colour channel.
const FIRST_ALLOWANCE: f32 = 8.0 / 255.0;
/// Each later halving adds a little less. A region cannot always spend all that it is allowed, and
/// this leaves it room to catch up.
const ALLOWANCE_GROWTH: f32 = 0.95;
/// Beyond this many halvings the look stays as it is.
const LAST_HALVING: f32 = 6.0;

/// The share of the extra heat that goes to the hottest blocks grows by this much with each halving,
/// up to the second amount. The rest is shared evenly, so that no block is lost.
const FOCUS_FOR_EACH_HALVING: f32 = 0.2;
const MOST_FOCUS: f32 = 0.6;

/// Up to this many halvings, a block is never spread over the pixels beside it.
const SHARP_HALVINGS: f32 = 2.8;

/// The ages whose colours make the ramp. They lie at heats from 1/2 to 1, an eighth apart.
const RAMP_AGES: [u8; 5] = [26, 13, 6, 3, 1];

/// Red, green and blue less the background's, and then padding.
pub type Rise = [f32; 4];

/// See `Distance` in draw.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Distance {
    /// The true colours of newborn, young, old and faded cells.
    pub colours: [Rise; 4],
    /// The heat of a block that is full of each of those.
    pub heats: [f32; 4],
    /// The ramp's colour at a heat of 1/2, and what each further eighth adds.
    pub coolest: Rise,
    pub ramp_steps: [Rise; 4],
    /// 1 if faded cells are among the occupied, and 0 if they are ghosts.
    pub dying: f32,
    pub allowance: f32,
    pub focus: f32,
    /// 1 or 0.
    pub is_sharp: f32,
}

impl Distance {
    /// `zoom` is pixels a cell.
    pub fn new(palette: &Palette, rule: &Rule, colouring: Colouring, zoom: f64) -> Self {
        let halvings = (-zoom.log2() as f32).clamp(0.0, LAST_HALVING);
        let ground = palette.ground(rule);
        let rise = |colour: Colour| difference(colour, ground);
        let live = |age| palette.of_live(age, rule);

        let has_dying = rule.states() > 2;
        let (ramp, heats, faded) = if has_dying {
            let faded = palette.of_faded(rule);
            let ramp = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| faded.mix(live(1), share));
            (ramp, [1.0, 1.0, 1.0, 0.5], rise(faded))
        } else {
            (RAMP_AGES.map(live), [1.0, 0.875, 0.5, 0.0], ghost_rise(palette, rule))
        };
        // Newborn cells have ages 1 and 2, young ones 3 to 10, and old ones the rest.
        let young = live(4).mix(live(7), 0.3);
        let old = live(26).mix(live(13), 0.3);
        let mut distance = Self {
            colours: [rise(live(1)), rise(young), rise(old), faded],
            heats,
            coolest: rise(ramp[0]),
            ramp_steps: std::array::from_fn(|step| difference(ramp[step + 1], ramp[step])),
            dying: has_dying.into(),
            allowance: FIRST_ALLOWANCE * halvings.powf(ALLOWANCE_GROWTH).min(halvings),
            focus: (FOCUS_FOR_EACH_HALVING * halvings).min(MOST_FOCUS),
            is_sharp: (halvings < SHARP_HALVINGS).into(),
        };
        if colouring == Colouring::Ageless {
            // Every live cell samples as old, and is drawn as newborn.
            distance.colours[2] = distance.colours[0];
            distance.heats[2] = distance.heats[0];
        }
        distance
    }

    /// The shares of a block that are newborn, young, old and faded.
    pub fn kinds(&self, sample: Sample) -> [f32; 4] {
        let [newborn, young, faded] = sample.shares();
        let density = sample.density();
        let dying = (self.dying * faded).min(density);
        let old = (density * (1.0 - newborn - young) - dying).max(0.0);
        [density * newborn, density * young, old, faded]
    }

    pub fn heat(&self, kinds: [f32; 4]) -> f32 {
        kinds.into_iter().zip(self.heats).map(|(share, heat)| share * heat).sum()
    }

    /// The ramp's colour at a heat, less the background.
    pub fn ember(&self, heat: f32) -> [f32; 3] {
        std::array::from_fn(|channel| {
            let mut rise = self.coolest[channel] * (2.0 * heat).clamp(0.0, 1.0);
            for (eighth, step) in (4u8..).zip(self.ramp_steps) {
                rise += step[channel] * (8.0 * heat - f32::from(eighth)).clamp(0.0, 1.0);
            }
            rise
        })
    }

    /// The colour of a block on a screen that has no shaders, where only occupied blocks are lit. It
    /// is that of a block with nothing near it.
    #[cfg(feature = "terminal")]
    pub fn of_block(&self, background: Colour, sample: Sample) -> Colour {
        if sample.density() == 0.0 {
            return background;
        }
        let rise = self.ember(self.heat(self.kinds(sample)) / sample.density());
        Colour(std::array::from_fn(|channel| {
            (f32::from(background.0[channel]) + 255.0 * rise[channel]).round() as u8
        }))
    }
}

fn difference(Colour(colour): Colour, Colour(from): Colour) -> Rise {
    let channel = |index: usize| (f32::from(colour[index]) - f32::from(from[index])) / 255.0;
    [channel(0), channel(1), channel(2), 0.0]
}

/// What a counted ghost adds to the mean colour. Only the first two ghosts are counted, so they
/// stand for the later ones too.
fn ghost_rise(palette: &Palette, rule: &Rule) -> Rise {
    /// About how many of each ghost a soup has, for each one that is counted.
    const GHOSTS_FOR_EACH_COUNTED: [f32; 4] = [0.55, 0.45, 0.2, 0.1];
    let mut rise = [0.0; 4];
    if rule.has_own_colours() {
        return rise;
    }
    for (&ghost, number) in palette.ghosts.iter().zip(GHOSTS_FOR_EACH_COUNTED) {
        for (sum, channel) in rise.iter_mut().zip(difference(ghost, palette.ground(rule))) {
            *sum += number * channel;
        }
    }
    rise
}
