//! The fragment shaders of draw.wgsl again, for pictures that are drawn without an adapter.
//!
//! Each function has its twin's name and does the same arithmetic, and a test compares the pixels.
//! A picture has no walls, so those are left out.
//!
//! A *sample* describes one cell, or one *block* of cells when the view is zoomed out. A *region*
//! is a square of samples that are brightened together. The *ramp* is the run of glowing colours
//! that blocks are drawn in, and a block's *heat* is its place along it. The *allowance* limits how
//! much a region's mean colour may be brightened. `distance.rs` explains these in full.

use emberlife_base::threads::Threads;
use emberlife_engine::{Sample, Sampled};

use super::camera::Size;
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

fn saturate(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

fn fract(value: f32) -> f32 {
    value - value.floor()
}

fn greatest(colour: Rgb) -> f32 {
    colour.into_iter().fold(f32::MIN, f32::max)
}

fn dot(one: [f32; 4], other: [f32; 4]) -> f32 {
    one.into_iter().zip(other).map(|(one, other)| one * other).sum()
}

/// The sum of four colours, each with its weight.
fn blend(colours: [Rgb; 4], weights: [f32; 4]) -> Rgb {
    std::array::from_fn(|channel| dot(colours.map(|colour| colour[channel]), weights))
}

/// The weights of four values in a square, at a place that is `far` across and down it.
fn bilinear([far_x, far_y]: [f32; 2]) -> [f32; 4] {
    let near_x = 1.0 - far_x;
    let near_y = 1.0 - far_y;
    [near_x * near_y, far_x * near_y, near_x * far_y, far_x * far_y]
}

/// The four places of a square whose top-left one is at `x`, `y`.
fn square_from(x: i32, y: i32) -> [[i32; 2]; 4] {
    [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]]
}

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
    samples: &'a [Sample],
    palette: Vec<Colour>,
    /// What was measured in each region, row by row, and how many there are across and down.
    regions: Vec<[f32; 4]>,
    region_count: [i32; 2],
}

/// Draws a scene as rows of RGB bytes. `samples` are those of `sampled`.
pub fn draw(scene: &Scene, sampled: &Sampled, samples: &[Sample], threads: &Threads) -> Vec<u8> {
    let Sampled { raster, spec, colouring, .. } = sampled;
    let mut shader = Shader {
        scene: Uniforms::new(scene, *raster, spec, *colouring),
        samples,
        palette: colour_table(scene.palette, &spec.rule, *colouring),
        regions: Vec::new(),
        region_count: Regions::of(*raster).count.map(|count| count as i32),
    };
    let entry = FragmentShader::choose(scene.camera, *raster, *colouring);
    if entry.reads_regions() {
        shader.measure_regions(threads);
    }
    let Size { width, height } = scene.camera.size;
    let mut bytes = vec![0; 3 * (width * height) as usize];
    let mut rows = Vec::from_iter(bytes.chunks_mut(3 * width as usize).enumerate());
    threads.for_each(&mut rows, |(y, row)| {
        for (x, pixel) in row.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            let position = [x as f32 + 0.5, *y as f32 + 0.5];
            let colour = match entry {
                FragmentShader::SmallCells => shader.small_cells(position),
                FragmentShader::LargeCells => shader.large_cells(position),
                FragmentShader::Hexagons => shader.hexagons(position),
                FragmentShader::SharedCells => shader.shared_cells(position),
                FragmentShader::Blocks | FragmentShader::MeasureRegion => shader.blocks(position),
            };
            *pixel = colour.map(|channel| (channel * 255.0 + 0.5) as u8);
        }
    });
    bytes
}

impl Shader<'_> {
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

    /// The square of four samples under a pixel, in reading order, and their weights, which add up
    /// to 1.
    ///
    /// Without `is_crisp`, a sample weighs the share of the pixel that it covers. With it, the
    /// samples whose middles lie in the pixel weigh the same and the others nothing. A crisp pixel
    /// that is smaller than a sample takes only the nearest one.
    fn taps(&self, pixel: [f32; 2], is_crisp: bool) -> ([Sample; 4], [f32; 4]) {
        // The pixel is taken to span `width` samples from `start`, along each axis. The nudge of
        // half a sample makes `floor` find the first sample whose middle is in that span.
        let width = if is_crisp { self.scene.step.max(1.0) } else { self.scene.step.min(1.0) };
        let nudge = if is_crisp { 0.5 + OFF_THE_EDGE } else { 0.0 };
        let start = self.place(pixel).map(|middle| middle - width / 2.0 + nudge);
        let [x, y] = start.map(|start| start.floor() as i32);
        // `far` is the weight of the right column and of the lower row. `overhang` is how far the
        // span reaches past the end of the first sample.
        let far = start.map(|start| {
            let overhang = fract(start) + width - 1.0;
            if is_crisp { 0.5 * f32::from(overhang >= 1.0) } else { saturate(overhang / width) }
        });
        (square_from(x, y).map(|at| self.sample_at(at)), bilinear(far))
    }

    fn colour_by_age(&self, sample: Sample) -> Rgb {
        let index = usize::from(sample.state()) * COUNTDOWNS + usize::from(sample.countdown());
        self.palette[index].0.map(|channel| f32::from(channel) / 255.0)
    }

    fn mean_of_cells(&self, (samples, weights): ([Sample; 4], [f32; 4])) -> Rgb {
        blend(samples.map(|sample| self.colour_by_age(sample)), weights)
    }

    fn small_cells(&self, position: [f32; 2]) -> Rgb {
        self.mean_of_cells(self.taps(self.upright(position), false))
    }

    /// The colour of a pixel among large square cells: that of its cell, blended with any grid
    /// line.
    fn large_cells(&self, pixel: [f32; 2]) -> Rgb {
        let at = self.place(pixel);
        let cell = at.map(|at| at.floor() as i32);
        // `step` is a pixel's width in cells, so the lines are each cell's first column and row of
        // pixels.
        let on_line = at.map(|at| fract(at) < self.scene.step);
        // The fourth number of the major colour holds the cells from one major line to the next.
        let interval = self.scene.major[3] as i32;
        let past_major = |axis: usize| (cell[axis] + self.scene.past_major[axis] as i32) % interval;
        let is_major = (0..2).any(|axis| on_line[axis] && past_major(axis) == 0);
        let line = rgb(if is_major { self.scene.major } else { self.scene.minor });
        let strength = if on_line.contains(&true) { self.scene.lines } else { 0.0 };
        mix(self.colour_by_age(self.sample_at(cell)), line, strength)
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
    fn region_at(&self, pixel: [f32; 2]) -> [f32; 4] {
        let place = self.place(pixel);
        let side = self.scene.region_side as f32;
        let start =
            [0, 1].map(|axis| (place[axis] + self.scene.region_corner[axis] as f32) / side - 0.5);
        let [x, y] = start.map(|start| start.floor() as i32);
        let [across, down] = self.region_count;
        let texels = square_from(x, y).map(|[x, y]| {
            self.regions[(y.clamp(0, down - 1) * across + x.clamp(0, across - 1)) as usize]
        });
        let weights = bilinear(start.map(fract));
        std::array::from_fn(|field| dot(texels.map(|texel| texel[field]), weights))
    }

    /// The colour of a pixel that several cells share. It starts as their mean colour. As far as
    /// the allowance goes, it moves to the colour of the highest state among them, and of that the
    /// youngest cell, so that a lone cell stays visible.
    fn shared_cells(&self, position: [f32; 2]) -> Rgb {
        let pixel = self.upright(position);
        let (samples, weights) = self.taps(pixel, true);
        let shown = (0..4).filter(|&tap| weights[tap] > 0.0).map(|tap| samples[tap]);
        let highest = shown.max_by_key(|sample| (sample.state(), sample.countdown()));
        let highest = self.colour_by_age(highest.unwrap_or_default());
        let [.., occupied] = self.region_at(pixel);
        // A pixel spans `step` squared cells, so a lone cell that fills it is that many times too
        // bright. `brightening` is the light that this would add to the region's mean.
        let brightening = occupied * (self.scene.step.powi(2) - 1.0);
        let afforded = (self.scene.distance.allowance / brightening.max(TINY)).min(1.0);
        mix(self.mean_of_cells((samples, weights)), highest, afforded)
    }

    /// The colour of a pixel when each sample is a block of cells. The true mean colour of a sparse
    /// block is too faint to see, so it is turned into a colour of the ramp and then heated, as far
    /// as its region's allowance goes. Until the last line, colours have the background taken off.
    fn blocks(&self, position: [f32; 2]) -> Rgb {
        let pixel = self.upright(position);
        let look = &self.scene.distance;
        let (samples, weights) = self.taps(pixel, look.is_sharp > 0.5);
        let background = rgb(self.scene.background);
        if samples == [Sample::BLANK; 4] {
            return background;
        }
        let [shift, rise, cubed_heat, occupied] = self.region_at(pixel);

        // `kinds` has the shares of each block that are newborn, young, old and faded.
        let kinds = samples.map(|sample| look.kinds(sample));
        let densities = samples.map(Sample::density);
        let heats = kinds.map(|kinds| look.heat(kinds));
        let heat = dot(heats, weights);
        // The pixel would have this heat if its blocks were full. It is never heated further.
        let heat_of_its_cells = heat / dot(densities, weights).max(TINY);

        // The allowance goes first to turning the true colour into the ramp's, and `turned` is the
        // share of that change that it pays for. What is left over becomes spare heat.
        let turned = (look.allowance / shift.max(TINY)).min(1.0);
        let left_over = (look.allowance - turned * rise).max(0.0);
        let spare_heat = left_over / (2.0 * greatest(rgb(look.coolest).map(f32::abs))).max(1.0);

        // This pixel's portion of the spare heat lies between one that favours hot blocks and one
        // that is the same for every occupied block. Both have a mean of 1 over the region.
        let by_heat = dot(heats.map(|heat| heat.powi(3)), weights) / cubed_heat.max(TINY);
        let is_occupied = densities.map(|density| f32::from(density > 0.0));
        let evenly = dot(is_occupied, weights) / occupied.max(TINY);
        let portion = evenly + (by_heat - evenly) * look.focus;
        let warmed = (heat + spare_heat * portion).min(heat_of_its_cells);

        // A region so sparse that it can nearly afford to draw every occupied block as if it were
        // full goes the rest of the way there.
        let share_afforded = (look.allowance + shift) / occupied.max(TINY);
        let to_full_colour = saturate(4.0 * (share_afforded - NEARLY_AFFORDED));
        let glowing = warmed + (heat_of_its_cells - warmed) * to_full_colour;

        let mean = std::array::from_fn(|kind| dot(kinds.map(|kinds| kinds[kind]), weights));
        let colour = mix(blend(look.colours.map(rgb), mean), look.ember(glowing), turned);
        [0, 1, 2].map(|channel| background[channel] + colour[channel])
    }
}
