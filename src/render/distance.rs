//! How blocks of cells are coloured as the view draws back.
//!
//! A crowded block is the mean of its cells' colours, so that brightness shows density. With
//! distance two things grow. *Exposure* brightens thin blocks, and *glow* lights a block that is
//! nearly alone. As far out as 1:4 the view is *crisp*: a block with room round it gets a whole
//! pixel in a colour of the legend, so that a machine's parts can be read. A dimmed yellow is only
//! mud, so further out a dim block takes a *deep* colour instead.

#[cfg(feature = "terminal")]
use emberlife_engine::Sample;
use emberlife_engine::{Colouring, Raster};
use emberlife_life::Rule;

use super::palette::{Colour, Palette};

/// See `Distance` in draw.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Distance {
    /// What newborn, young, old and faded cells add to the background, in the mean.
    pub near: [[f32; 4]; 4],
    /// The bright colours that stand for them, also less the background.
    pub far: [[f32; 4]; 4],
    /// The saturated colours that they pass through as they dim.
    pub deep: [[f32; 4]; 4],
    /// 1 if faded cells are among the occupied, and 0 if they are ghosts.
    pub dying: f32,
    pub exposure: f32,
    /// How far the hue has gone from near to far.
    pub lean: f32,
    /// The most that glow may add to the mean brightness of a region.
    pub glow: f32,
    /// From 0 to 1, and then padding.
    pub crisp: [f32; 4],
}

/// A value that runs through `stops`, which are one halving of the scale apart.
fn ramp(stops: &[f32], halvings: f32) -> f32 {
    let stop = |index: usize| stops[index.min(stops.len() - 1)];
    stop(halvings as usize)
        + (stop(halvings as usize + 1) - stop(halvings as usize)) * halvings.fract()
}

impl Distance {
    /// `zoom` is pixels a cell.
    pub fn new(palette: &Palette, rule: &Rule, colouring: Colouring, zoom: f64) -> Self {
        let halvings = (-zoom.log2()).max(0.0) as f32;
        let rise = |Colour(rgb): Colour| {
            std::array::from_fn(|i| {
                if i < 3 {
                    (f32::from(rgb[i]) - f32::from(palette.ground(rule).0[i])) / 255.0
                } else {
                    0.0
                }
            })
        };
        let live =
            |age| palette.of_live(if colouring == Colouring::Ageless { 1 } else { age }, rule);
        let has_dying = rule.states() > 2;
        let faded = match has_dying {
            true => rise(palette.of_faded(rule)),
            false if rule.has_own_colours() => [0.0; 4],
            // Only the first two ghosts are counted, and not in large blocks, so they are made to
            // stand for all.
            false => {
                // This falls to 0 at the zoom where the raster's level, which is rounded, reaches
                // `GHOST_LEVELS`.
                let gone = (Raster::GHOST_LEVELS as f32 - 0.5 - halvings).clamp(0.0, 1.0);
                let ghosts = palette.ghosts.iter().take(4).zip([0.55, 0.45, 0.3, 0.2]);
                ghosts.fold([0.0; 4], |sum: [f32; 4], (&ghost, weight)| {
                    std::array::from_fn(|i| sum[i] + rise(ghost)[i] * weight * gone)
                })
            }
        };
        Self {
            // Newborn cells have ages 1 and 2, young ones 3 to 10, and old ones the rest.
            near: [
                rise(live(1)),
                rise(live(4).mix(live(7), 0.3)),
                rise(live(26).mix(live(13), 0.3)),
                faded,
            ],
            far: [rise(live(1)), rise(live(3)), rise(palette.of_distant_ash(rule)), faded],
            deep: [
                rise(live(1)).map(|channel| channel / 2.0),
                rise(live(7)),
                rise(live(13)),
                faded,
            ],
            dying: has_dying.into(),
            exposure: ramp(&[1.0, 1.02, 1.05, 2.6, 6.0, 15.0, 40.0, 64.0], halvings),
            lean: ramp(&[0.0, 0.0, 0.0, 0.8, 1.0], halvings),
            glow: ramp(&[0.0, 0.055, 0.087, 0.24, 0.24, 0.2, 0.14], halvings),
            crisp: [ramp(&[1.0, 1.0, 1.0, 0.4, 0.0], halvings), 0.0, 0.0, 0.0],
        }
    }

    /// The colour of a block on a screen that has no shaders, and where only occupied blocks are
    /// lit: its hue at full glow.
    #[cfg(feature = "terminal")]
    pub fn of_block(&self, background: Colour, sample: Sample) -> Colour {
        if sample.density() == 0.0 {
            return background;
        }
        let [newborn, young, faded] = sample.shares();
        let dying = (self.dying * faded / sample.density()).min(1.0);
        let shares = [newborn, young, (1.0 - newborn - young - dying).max(0.0), dying];
        let rise = |i: usize| {
            shares.iter().zip(self.far).map(|(share, colour)| share * colour[i]).sum::<f32>()
        };
        Colour(std::array::from_fn(|i| {
            (f32::from(background.0[i]) + 255.0 * rise(i)).round() as u8
        }))
    }
}
