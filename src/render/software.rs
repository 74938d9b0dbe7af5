//! The fragment shaders of draw.wgsl again, for pictures that are drawn without an adapter.
//!
//! Each function has its twin's name and does the same arithmetic, and a test compares the pixels.
//! A picture has no walls, so those are left out. `lookup.rs` draws large square cells. What depends
//! only on a pixel's column or row is worked out once, as a [`Place`].
//!
//! A *sample* describes one cell, or one *block* of cells when the view is zoomed out. A *region*
//! is a square of samples that are brightened together. The *ramp* is the run of glowing colours
//! that blocks are drawn in, and a block's *heat* is its place along it. The *allowance* limits how
//! much a region's mean colour may be brightened. `distance.rs` explains these in full.

use emberlife_base::threads::Threads;
use emberlife_engine::{Sample, Sampled};

use super::camera::Lattice;
use super::lookup;
use super::palette::Colour;
use super::regions::Regions;
use super::scene::{COUNTDOWNS, FragmentShader, Scene, Uniforms, colour_table};

type Rgb = [f32; 3];

const TINY: f32 = 1e-20;
const NEARLY_AFFORDED: f32 = 0.62;
const OFF_THE_EDGE: f32 = 0.013;

fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    std::array::from_fn(|channel| from[channel] + (to[channel] - from[channel]) * share)
}

fn rgb([red, green, blue, _]: [f32; 4]) -> Rgb {
    [red, green, blue]
}

fn to_bytes(colour: Rgb) -> [u8; 3] {
    colour.map(|channel| (channel * 255.0 + 0.5) as u8)
}

fn saturate(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

/// `f32::floor` is a call into the C library on a baseline x86-64, and this is not.
fn floor(value: f32) -> i32 {
    let whole = value as i32;
    whole - i32::from(whole as f32 > value)
}

fn fract(value: f32) -> f32 {
    value - floor(value) as f32
}

fn greatest(colour: Rgb) -> f32 {
    colour.into_iter().fold(f32::MIN, f32::max)
}

/// The sum of four colours, or other lists of numbers, each with its weight.
fn blend<const N: usize>(values: [[f32; N]; 4], weights: [f32; 4]) -> [f32; N] {
    let mut sum = [0.0; N];
    for (value, weight) in values.iter().zip(weights) {
        for (sum, part) in sum.iter_mut().zip(value) {
            *sum += part * weight;
        }
    }
    sum
}

/// The two neighbouring samples or regions that a pixel is blended from, along one axis.
#[derive(Clone, Copy)]
struct Pair {
    first: i32,
    /// The weight of the second.
    far: f32,
}

/// The weights of the four values in a square, in reading order. They add up to 1.
fn bilinear(across: Pair, down: Pair) -> [f32; 4] {
    let near_x = 1.0 - across.far;
    let near_y = 1.0 - down.far;
    [near_x * near_y, across.far * near_y, near_x * down.far, across.far * down.far]
}

/// Where a column of pixels lies, or a row.
#[derive(Clone, Copy)]
struct Place {
    samples: Pair,
    regions: Pair,
}

/// The square of four samples under a pixel, in reading order, and their weights.
type Taps = ([Sample; 4], [f32; 4]);

/// The cell whose hexagon holds a place, on a lattice where the cells' middles are at whole
/// coordinates. For example, `[0.9, 0.2]` is in the cell `[1.0, 0.0]`.
fn nearest_hexagon([x, y]: [f32; 2]) -> [f32; 2] {
    // These are cube coordinates, which add up to 0. Rounding each of them may spoil that, so the
    // one that was rounded furthest is worked out again from the other two. The result is the first
    // and minus the second.
    let axes = [x, -y, y - x];
    let rounded = axes.map(f32::round_ties_even);
    let error: [f32; 3] = std::array::from_fn(|axis| (rounded[axis] - axes[axis]).abs());
    if error[0] > error[1] && error[0] > error[2] {
        return [-rounded[1] - rounded[2], -rounded[1]];
    }
    [rounded[0], if error[1] > error[2] { rounded[0] + rounded[2] } else { -rounded[1] }]
}

/// What the shaders bind.
struct Shader<'a> {
    scene: Uniforms,
    entry: FragmentShader,
    samples: &'a [Sample],
    palette: Vec<Rgb>,
    /// What was measured in each region, row by row, and how many there are across and down.
    regions: Vec<[f32; 4]>,
    region_count: [i32; 2],
}

/// Draws a scene as rows of RGB bytes. `samples` are those of `sampled`.
#[cfg(feature = "gui")]
pub fn draw(scene: &Scene, sampled: &Sampled, samples: &[Sample], threads: &Threads) -> Vec<u8> {
    let size = scene.camera.size;
    let mut bytes = vec![0; 3 * (size.width * size.height) as usize];
    let rows = bytes.chunks_mut(3 * size.width as usize).collect();
    draw_rows(scene, sampled, samples, rows, threads);
    bytes
}

/// Draws a scene into `rows`, as RGB bytes. `samples` are those of `sampled`.
pub(super) fn draw_rows(
    scene: &Scene,
    sampled: &Sampled,
    samples: &[Sample],
    rows: Vec<&mut [u8]>,
    threads: &Threads,
) {
    if scene.camera.has_whole_pixels() {
        return lookup::draw(scene, sampled, samples, |Colour(rgb)| rgb, rows, threads);
    }
    let Sampled { raster, spec, colouring, .. } = sampled;
    let colours = colour_table(scene.palette, &spec.rule, *colouring).into_iter();
    let mut shader = Shader {
        scene: Uniforms::new(scene, *raster, spec, *colouring),
        entry: FragmentShader::choose(scene.camera, *raster, *colouring),
        samples,
        palette: colours.map(|Colour(rgb)| rgb.map(|byte| f32::from(byte) / 255.0)).collect(),
        regions: Vec::new(),
        region_count: Regions::of(*raster).count.map(|count| count as i32),
    };
    if shader.entry.reads_regions() {
        shader.measure_regions(threads);
    }
    let width = scene.camera.size.width as usize;
    let upright_columns = shader.columns(0.5, width);
    let mut rows = Vec::from_iter(rows.into_iter().enumerate());
    threads.for_each(&mut rows, |(y, row)| {
        let y = *y as f32 + 0.5;
        let pixels = row.as_chunks_mut().0;
        if shader.entry == FragmentShader::Hexagons {
            for (x, pixel) in pixels.iter_mut().enumerate() {
                *pixel = to_bytes(shader.hexagons([x as f32 + 0.5, y]));
            }
        } else if scene.camera.lattice == Lattice::Hexagonal {
            // The slant moves each row's columns.
            shader.draw_row(y, &shader.columns(y, width), pixels);
        } else {
            shader.draw_row(y, &upright_columns, pixels);
        }
    });
}

impl Shader<'_> {
    /// The place of each pixel across the row whose middle is at `y`.
    fn columns(&self, y: f32, width: usize) -> Vec<Place> {
        (0..width).map(|x| self.locate(0, self.upright([x as f32 + 0.5, y])[0])).collect()
    }

    /// Draws the row whose middle is at `y`, with any shader that blends a square of samples.
    fn draw_row(&self, y: f32, columns: &[Place], pixels: &mut [[u8; 3]]) {
        let row = self.locate(1, self.upright([0.5, y])[1]);
        let upper = self.sample_row(row.samples.first);
        let lower = self.sample_row(row.samples.first + 1);
        let has_blocks = self.entry == FragmentShader::Blocks;
        let empty_space =
            to_bytes(if has_blocks { rgb(self.scene.background) } else { self.palette[0] });
        for (pixel, &column) in pixels.iter_mut().zip(columns) {
            let left = column.samples.first;
            let at = |row: &[Sample], x: i32| row.get(x as usize).copied().unwrap_or(Sample::BLANK);
            let samples =
                [at(upper, left), at(upper, left + 1), at(lower, left), at(lower, left + 1)];
            if samples == [Sample::BLANK; 4] {
                *pixel = empty_space;
                continue;
            }
            if !has_blocks && samples == [samples[0]; 4] {
                *pixel = to_bytes(self.colour_by_age(samples[0]));
                continue;
            }
            let taps = (samples, bilinear(column.samples, row.samples));
            let region = || self.region_at(column.regions, row.regions);
            *pixel = to_bytes(match self.entry {
                FragmentShader::Blocks => self.blocks(taps, region()),
                FragmentShader::SharedCells => self.shared_cells(taps, region()),
                _ => self.mean_of_cells(taps),
            });
        }
    }

    /// A row beyond the samples is empty.
    fn sample_row(&self, y: i32) -> &[Sample] {
        self.samples.chunks(self.scene.size[0] as usize).nth(y as usize).unwrap_or_default()
    }

    fn sample_at(&self, at: [i32; 2]) -> Sample {
        let [x, y] = at.map(|coordinate| coordinate as u32);
        let [width, height] = self.scene.size;
        if x < width && y < height { self.samples[(y * width + x) as usize] } else { Sample::BLANK }
    }

    /// Where a pixel would be if the cells were square, which undoes the slant of a hexagonal
    /// lattice.
    fn upright(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let [_, pivot, left, down] = self.scene.slant;
        let rows = (y - pivot) / down;
        [x + left * rows, pivot + rows]
    }

    /// Where a pixel lies among the samples.
    fn place(&self, pixel: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.scene.origin[axis] + pixel[axis] * self.scene.step)
    }

    /// The samples and regions under an upright pixel, along one axis. The samples are those of
    /// `taps` in draw.wgsl.
    ///
    /// A sample usually weighs the share of the pixel that it covers. In a *crisp* picture, the
    /// samples whose middles lie in the pixel weigh the same and the others nothing. A crisp pixel
    /// that is smaller than a sample takes only the nearest one.
    fn locate(&self, axis: usize, pixel: f32) -> Place {
        let is_crisp = match self.entry {
            FragmentShader::SharedCells => true,
            FragmentShader::Blocks => self.scene.distance.is_sharp > 0.5,
            _ => false,
        };
        let middle = self.place([pixel; 2])[axis];
        // The pixel is taken to span `width` samples from `start`. The nudge of half a sample makes
        // `floor` find the first sample whose middle is in that span.
        let width = if is_crisp { self.scene.step.max(1.0) } else { self.scene.step.min(1.0) };
        let nudge = if is_crisp { 0.5 + OFF_THE_EDGE } else { 0.0 };
        let start = middle - width / 2.0 + nudge;
        // `overhang` is how far the span reaches past the end of the first sample.
        let overhang = fract(start) + width - 1.0;
        let far =
            if is_crisp { 0.5 * f32::from(overhang >= 1.0) } else { saturate(overhang / width) };

        let side = self.scene.region_side as f32;
        let region = (middle + self.scene.region_corner[axis] as f32) / side - 0.5;
        Place {
            samples: Pair { first: floor(start), far },
            regions: Pair { first: floor(region), far: fract(region) },
        }
    }

    fn colour_by_age(&self, sample: Sample) -> Rgb {
        self.palette[usize::from(sample.state()) * COUNTDOWNS + usize::from(sample.countdown())]
    }

    /// This is also all that `small_cells` does.
    fn mean_of_cells(&self, (samples, weights): Taps) -> Rgb {
        let colour = |tap: usize| self.colour_by_age(samples[tap]);
        blend([colour(0), colour(1), colour(2), colour(3)], weights)
    }

    /// The colour of a pixel among large hexagons: that of its cell, fading to the colour of the
    /// grid lines at the cell's edge.
    fn hexagons(&self, position: [f32; 2]) -> Rgb {
        // Taking off a half puts the cells' middles at whole coordinates.
        let at = self.place(self.upright(position)).map(|at| at - 0.5);
        let cell = nearest_hexagon(at);
        let off_x = at[0] - cell[0];
        let off_y = at[1] - cell[1];
        // These are the pixel's distances from the cell's middle, in cells, towards each of the
        // three pairs of opposite edges. An edge is 0.5 away, and `to_edge` is in pixels.
        let across = [off_x - 0.5 * off_y, off_y - 0.5 * off_x, 0.5 * (off_x + off_y)];
        let furthest = across.into_iter().map(f32::abs).fold(0.0, f32::max);
        let to_edge = (0.5 - furthest) / self.scene.step;
        let colour = self.colour_by_age(self.sample_at(cell.map(|cell| cell as i32)));
        let line = mix(rgb(self.scene.background), rgb(self.scene.major), self.scene.lines);
        mix(line, colour, saturate(to_edge + 1.0 - self.scene.lines))
    }

    fn measure_regions(&mut self, threads: &Threads) {
        let [across, down] = self.region_count;
        let mut regions = Vec::from_iter((0..across * down).map(|index| (index, [0.0; 4])));
        threads.for_each(&mut regions, |(index, measured)| {
            *measured = self.measure_region([*index % across, *index / across]);
        });
        self.regions = regions.into_iter().map(|(_, measured)| measured).collect();
    }

    /// Measures the region at `[column, row]`. Returns `[shift, rise, cubed_heat, occupied]`:
    ///
    /// - `shift` is the most that the ramp would change a channel of the region's mean colour.
    /// - `rise` is the most that it would move a channel away from the background.
    /// - `cubed_heat` is the mean of the cubes of the blocks' heats.
    /// - `occupied` is the share of the samples that are not empty.
    fn measure_region(&self, region: [i32; 2]) -> [f32; 4] {
        let look = &self.scene.distance;
        // A region at the edge is cut down to the samples that there are.
        let [columns, rows] = [0, 1].map(|axis| {
            let corner = region[axis] * self.scene.region_side - self.scene.region_corner[axis];
            corner.max(0)..(corner + self.scene.region_side).min(self.scene.size[axis] as i32)
        });
        let blocks = (columns.len() * rows.len()) as f32;
        // `kinds` sums the shares of each block that are newborn, young, old and faded.
        let mut kinds = [0.0; 4];
        let mut cubed_heat = 0.0;
        let mut occupied = 0.0;
        for y in rows {
            for x in columns.clone() {
                let sample = self.sample_at([x, y]);
                if self.scene.has_single_cells == 1 {
                    occupied += f32::from(sample.state() > 0);
                } else if sample != Sample::BLANK {
                    let own = look.kinds(sample);
                    kinds = std::array::from_fn(|kind| kinds[kind] + own[kind]);
                    cubed_heat += look.heat(own).powi(3);
                    occupied += f32::from(sample.density() > 0.0);
                }
            }
        }
        let mean = kinds.map(|sum| sum / blocks);
        let true_colour = blend(look.colours.map(rgb), mean);
        let ember = look.ember(look.heat(mean));
        let change = [0, 1, 2].map(|channel| ember[channel] - true_colour[channel]);
        let sign = |value: f32| f32::from(value > 0.0) - f32::from(value < 0.0);
        // On a light background a colour rises by getting darker, and `coolest` is then negative.
        let rise = greatest([0, 1, 2].map(|channel| change[channel] * sign(look.coolest[channel])));
        [greatest(change.map(f32::abs)), rise, cubed_heat / blocks, occupied / blocks]
    }

    /// The four figures of `measure_region` at a pixel. They are blended from the four regions
    /// whose middles are nearest, so that no border between regions shows.
    fn region_at(&self, across: Pair, down: Pair) -> [f32; 4] {
        let [columns, rows] = self.region_count;
        let texel = |right: i32, below: i32| {
            let x = (across.first + right).min(columns - 1).max(0);
            let y = (down.first + below).min(rows - 1).max(0);
            self.regions[(y * columns + x) as usize]
        };
        let texels = [texel(0, 0), texel(1, 0), texel(0, 1), texel(1, 1)];
        blend(texels, bilinear(across, down))
    }

    /// The colour of a pixel that several cells share. It starts as their mean colour. As far as
    /// the allowance goes, it moves to the colour of the highest state among them, and of that the
    /// youngest cell, so that a lone cell stays visible.
    fn shared_cells(&self, (samples, weights): Taps, [.., occupied]: [f32; 4]) -> Rgb {
        let shown = (0..4).filter(|&tap| weights[tap] > 0.0).map(|tap| samples[tap]);
        let highest = shown.max_by_key(|sample| (sample.state(), sample.countdown()));
        let highest = self.colour_by_age(highest.unwrap_or_default());
        // A pixel spans `step` squared cells, so a lone cell that fills it is that many times too
        // bright. `brightening` is the light that this would add to the region's mean.
        let brightening = occupied * (self.scene.step.powi(2) - 1.0);
        let afforded = (self.scene.distance.allowance / brightening.max(TINY)).min(1.0);
        mix(self.mean_of_cells((samples, weights)), highest, afforded)
    }

    /// The colour of a pixel when each sample is a block of cells. The true mean colour of a sparse
    /// block is too faint to see, so it is turned into a colour of the ramp and then heated, as far
    /// as its region's allowance goes. Until the last line, colours have the background taken off.
    fn blocks(&self, (samples, weights): Taps, region: [f32; 4]) -> Rgb {
        let look = &self.scene.distance;
        let background = rgb(self.scene.background);
        let [shift, rise, cubed_heat, occupied] = region;

        // These are weighted sums over the pixel's blocks. `mean` has the shares that are newborn,
        // young, old and faded.
        let mut mean = [0.0; 4];
        let mut density: f32 = 0.0;
        let mut heat = 0.0;
        let mut own_cubed_heat = 0.0;
        let mut own_occupied = 0.0;
        for (sample, weight) in samples.into_iter().zip(weights) {
            if weight == 0.0 {
                continue;
            }
            let kinds = look.kinds(sample);
            let block_heat = look.heat(kinds);
            mean = std::array::from_fn(|kind| mean[kind] + kinds[kind] * weight);
            density += sample.density() * weight;
            heat += block_heat * weight;
            own_cubed_heat += block_heat.powi(3) * weight;
            own_occupied += f32::from(sample.density() > 0.0) * weight;
        }
        // The pixel would have this heat if its blocks were full. It is never heated further.
        let heat_of_its_cells = heat / density.max(TINY);

        // The allowance goes first to turning the true colour into the ramp's, and `turned` is the
        // share of that change that it pays for. What is left over becomes spare heat.
        let turned = (look.allowance / shift.max(TINY)).min(1.0);
        let left_over = (look.allowance - turned * rise).max(0.0);
        let spare_heat = left_over / (2.0 * greatest(rgb(look.coolest).map(f32::abs))).max(1.0);

        // This pixel's portion of the spare heat lies between one that favours hot blocks and one
        // that is the same for every occupied block. Both have a mean of 1 over the region.
        let by_heat = own_cubed_heat / cubed_heat.max(TINY);
        let evenly = own_occupied / occupied.max(TINY);
        let portion = evenly + (by_heat - evenly) * look.focus;
        let warmed = (heat + spare_heat * portion).min(heat_of_its_cells);

        // A region so sparse that it can nearly afford to draw every occupied block as if it were
        // full goes the rest of the way there.
        let share_afforded = (look.allowance + shift) / occupied.max(TINY);
        let to_full_colour = saturate(4.0 * (share_afforded - NEARLY_AFFORDED));
        let glowing = warmed + (heat_of_its_cells - warmed) * to_full_colour;

        let colour = mix(blend(look.colours.map(rgb), mean), look.ember(glowing), turned);
        [0, 1, 2].map(|channel| background[channel] + colour[channel])
    }
}
