//! What a frame or picture shows, in the terms that draw.wgsl needs.
//!
//! A *raster* is a box of *blocks*, each 2^level cells a side, with one *sample* for each. The
//! *walls* are the edges of a bounded grid. *Major* grid lines are the stronger ones, at intervals
//! among the *minor* ones.

use bytemuck::{Pod, Zeroable};
use emberlife_engine::{Colouring, Raster, Sample};
use emberlife_life::{Rect, Rule, RuleSpec};

use super::camera::{Camera, Lattice, Pixel};
use super::distance::Distance;
use super::palette::{Colour, Palette};
use super::regions::Regions;

/// The cells from one major grid line to the next, unless a script says otherwise.
const MAJOR_INTERVAL: u32 = 10;

/// The entries for each state in a [`colour_table`].
pub const COUNTDOWNS: usize = 32;

/// What to draw, apart from the cells.
pub struct Scene<'a> {
    pub camera: Camera,
    /// Where the camera's view starts in the target.
    pub corner: Pixel,
    pub palette: &'a Palette,
    pub grid_lines: bool,
    /// Whether a bounded grid shows its edge.
    pub walls: bool,
}

impl Scene<'_> {
    /// How strongly the grid lines are drawn. They fade in, from 0 at a zoom of
    /// [`Camera::LARGE_CELLS`] to 1 at twice that.
    pub fn line_strength(&self) -> f32 {
        let zoom = self.camera.at.zoom;
        if !self.grid_lines || zoom < Camera::LARGE_CELLS {
            return 0.0;
        }
        // Lines that a script has coloured are meant to be seen as soon as they can be.
        let head_start = if self.palette.ruling.minor.is_some() { 1.0 } else { 0.0 };
        (zoom / Camera::LARGE_CELLS - 1.0 + head_start).min(1.0) as f32
    }

    /// The colours of the minor and the major grid lines.
    pub fn line_colours(&self, rule: &Rule) -> [Colour; 2] {
        let [minor, major] = self.palette.grid_lines(rule);
        // An interval of 0 means no major lines, so they are drawn in the colour of the minor ones.
        [minor, if self.palette.ruling.interval == Some(0) { minor } else { major }]
    }
}

/// See `Scene` in draw.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Uniforms {
    pub origin: [f32; 2],
    pub step: f32,
    pub lines: f32,
    pub size: [u32; 2],
    pub past_major: [u32; 2],
    pub walls: [f32; 4],
    pub background: [f32; 4],
    pub line_colour: [f32; 4],
    pub outside: [f32; 4],
    pub minor: [f32; 4],
    pub major: [f32; 4],
    pub slant: [f32; 4],
    pub region_corner: [i32; 2],
    pub region_side: i32,
    pub has_single_cells: u32,
    pub distance: Distance,
}

/// The fragment shaders of draw.wgsl.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum FragmentShader {
    SmallCells,
    LargeCells,
    Hexagons,
    SharedCells,
    Blocks,
    MeasureRegion,
}

impl FragmentShader {
    /// Pixels for each sample.
    fn sample_size(camera: Camera, raster: Raster) -> f64 {
        camera.at.zoom * f64::from(raster.level).exp2()
    }

    pub fn reads_regions(self) -> bool {
        matches!(self, Self::SharedCells | Self::Blocks)
    }

    /// The shader that suits the zoom. Above level 0 a sample is a block of cells, but the blocks
    /// of a heat map are coloured as single cells are. Samples smaller than a pixel have to share
    /// one.
    pub fn choose(camera: Camera, raster: Raster, colouring: Colouring) -> Self {
        match camera.lattice {
            _ if raster.level > 0 && colouring != Colouring::Heat => Self::Blocks,
            _ if Self::sample_size(camera, raster) < 1.0 => Self::SharedCells,
            _ if camera.at.zoom < Camera::LARGE_CELLS => Self::SmallCells,
            Lattice::Square => Self::LargeCells,
            Lattice::Hexagonal => Self::Hexagons,
        }
    }
}

/// The colour of each countdown in each state of the rule, or in each of a heat map's 256.
pub fn colour_table(palette: &Palette, rule: &Rule, colouring: Colouring) -> Vec<Colour> {
    let of_state =
        |state| (0..COUNTDOWNS as u8).map(move |countdown| Sample::of_cell(state, countdown));
    let last = if colouring == Colouring::Heat { u8::MAX } else { (rule.states() - 1) as u8 };
    let samples = (0..=last).flat_map(of_state);
    samples.map(|sample| palette.of_sample(sample, rule, colouring)).collect()
}

impl Uniforms {
    /// The uniforms for drawing `scene` from the samples of `raster`. `Scene` in draw.wgsl
    /// describes each field. The *target* is the texture that is drawn into, which may be larger
    /// than the view.
    pub fn new(scene: &Scene, raster: Raster, spec: &RuleSpec, colouring: Colouring) -> Self {
        let Scene { camera, corner, palette, .. } = scene;
        let walls = if scene.walls { spec.grid.rect() } else { Rect::PLANE };
        let [slant_left, slant_down] = camera.lattice.slant();
        let regions = Regions::of(raster);
        // This gives a cell's corner in the target as if the lattice were square. The shader
        // applies the slant itself.
        let in_target = |cell| {
            let pixel = Camera { lattice: Lattice::Square, ..*camera }.pixel_of(cell);
            [pixel.x + corner.x, pixel.y + corner.y]
        };
        // `step` is the samples that one pixel spans, and `first` is the first sample's top-left
        // cell.
        let step = 1.0 / FragmentShader::sample_size(*camera, raster);
        let first = raster.cells().min;
        let [left, top] = in_target(walls.min);
        let [right, bottom] = in_target(walls.max.offset(1, 1));
        let colour =
            |Colour([r, g, b])| [r, g, b, u8::MAX].map(|channel| f32::from(channel) / 255.0);
        let interval = palette.ruling.interval.unwrap_or(MAJOR_INTERVAL).max(1);
        let [minor, [red, green, blue, _]] = scene.line_colours(&spec.rule).map(colour);
        Self {
            // This is the target's top-left corner, counted in samples from the first.
            origin: in_target(first).map(|pixels| (-pixels * step).clamp(-1e6, 1e6) as f32),
            step: step as f32,
            lines: scene.line_strength(),
            size: [raster.blocks.width() as u32, raster.blocks.height() as u32],
            past_major: [first.x, first.y].map(|cell| cell.rem_euclid(interval.into()) as u32),
            walls: [left, top, right, bottom].map(|pixels| pixels.clamp(-1e6, 1e6) as f32),
            background: colour(palette.ground(&spec.rule)),
            line_colour: colour(palette.lines()),
            outside: colour(palette.outside()),
            minor,
            major: [red, green, blue, interval as f32],
            // The lattice slants about the view's middle row of pixels. The first number is unused.
            slant: [0.0, camera.middle().y + corner.y, slant_left, slant_down]
                .map(|value| value as f32),
            region_corner: regions.corner.map(|blocks| blocks as i32),
            region_side: regions.side as i32,
            has_single_cells: (raster.level == 0 || colouring == Colouring::Heat).into(),
            distance: Distance::new(palette, &spec.rule, colouring, camera.at.zoom),
        }
    }
}
