//! The fragment shaders of draw.wgsl again, for pictures that are drawn without an adapter.
//!
//! Each function has its twin's name and does the same arithmetic, and a test compares the pixels.
//! A picture has no walls, so those are left out.

use emberlife_base::threads::Threads;
use emberlife_engine::{Sample, Sampled};

use super::camera::{Camera, Size};
use super::palette::Colour;
use super::scene::{COUNTDOWNS, FragmentShader, Scene, Uniforms, colour_table};

type Rgb = [f32; 3];

const CROWD: i32 = Camera::CROWD as i32;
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

fn nearest_hexagon([x, y]: [f32; 2]) -> [f32; 2] {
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
    /// The crowd texture, row by row, and its width and height.
    crowds: Vec<f32>,
    crowd_size: [i32; 2],
}

/// Draws a scene as rows of RGB bytes. `samples` are those of `sampled`.
pub fn draw(scene: &Scene, sampled: &Sampled, samples: &[Sample], threads: &Threads) -> Vec<u8> {
    let Sampled { raster, spec, colouring, .. } = sampled;
    let mut shader = Shader {
        scene: Uniforms::new(scene, *raster, spec, *colouring),
        samples,
        palette: colour_table(scene.palette, &spec.rule, *colouring),
        crowds: Vec::new(),
        crowd_size: [0; 2],
    };
    let entry = FragmentShader::choose(scene.camera, *raster, *colouring);
    if entry == FragmentShader::Blocks {
        shader.fill_crowds();
    }
    let Size { width, height } = scene.camera.size;
    let mut bytes = vec![0; 3 * (width * height) as usize];
    let mut rows = Vec::from_iter(bytes.chunks_mut(3 * width as usize).enumerate());
    threads.for_each(&mut rows, |(y, row)| {
        for (x, pixel) in row.as_chunks_mut().0.iter_mut().enumerate() {
            let position = [x as f32 + 0.5, *y as f32 + 0.5];
            let colour = match entry {
                FragmentShader::SmallCells => shader.small_cells(position),
                FragmentShader::LargeCells => shader.large_cells(position),
                FragmentShader::Hexagons => shader.hexagons(position),
                FragmentShader::Blocks | FragmentShader::Crowd => shader.blocks(position),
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

    fn upright(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let [_, pivot, left, down] = self.scene.slant;
        let rows = (y - pivot) / down;
        [x + left * rows, pivot + rows]
    }

    /// Where a pixel lies among the samples.
    fn place(&self, pixel: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.scene.origin[axis] + pixel[axis] * self.scene.step)
    }

    fn taps(&self, pixel: [f32; 2], is_crisp: bool) -> ([Sample; 4], [f32; 4]) {
        let width = if is_crisp { self.scene.step.max(1.0) } else { self.scene.step.min(1.0) };
        let nudge = if is_crisp { 0.5 + OFF_THE_EDGE } else { 0.0 };
        let start = self.place(pixel).map(|middle| middle - width / 2.0 + nudge);
        let [x, y] = start.map(|start| start.floor() as i32);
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

    fn small_cells(&self, position: [f32; 2]) -> Rgb {
        let (samples, weights) = self.taps(self.upright(position), self.scene.step > 1.0);
        if self.scene.step > 1.0 {
            let shown = (0..4).filter(|&tap| weights[tap] > 0.0).map(|tap| samples[tap]);
            let highest = shown.max_by_key(|sample| (sample.state(), sample.countdown()));
            return self.colour_by_age(highest.unwrap_or_default());
        }
        blend(samples.map(|sample| self.colour_by_age(sample)), weights)
    }

    fn large_cells(&self, pixel: [f32; 2]) -> Rgb {
        let at = self.place(pixel);
        let cell = at.map(|at| at.floor() as i32);
        let on_line = at.map(|at| fract(at) < self.scene.step);
        let interval = self.scene.major[3] as i32;
        let past_major = |axis: usize| (cell[axis] + self.scene.past_major[axis] as i32) % interval;
        let is_major = (0..2).any(|axis| on_line[axis] && past_major(axis) == 0);
        let line = rgb(if is_major { self.scene.major } else { self.scene.minor });
        let strength = if on_line.contains(&true) { self.scene.lines } else { 0.0 };
        mix(self.colour_by_age(self.sample_at(cell)), line, strength)
    }

    fn hexagons(&self, position: [f32; 2]) -> Rgb {
        let at = self.place(self.upright(position)).map(|at| at - 0.5);
        let cell = nearest_hexagon(at);
        let off_x = at[0] - cell[0];
        let off_y = at[1] - cell[1];
        let across = [off_x - 0.5 * off_y, off_y - 0.5 * off_x, 0.5 * (off_x + off_y)];
        let furthest = across.into_iter().map(f32::abs).fold(0.0, f32::max);
        let to_edge = (0.5 - furthest) / self.scene.step;
        let colour = self.colour_by_age(self.sample_at(cell.map(|cell| cell as i32)));
        let line = mix(rgb(self.scene.background), rgb(self.scene.major), self.scene.lines);
        mix(line, colour, saturate(to_edge + 1.0 - self.scene.lines))
    }

    fn fill_crowds(&mut self) {
        let [width, height] = self.scene.size.map(|blocks| blocks as i32 / CROWD + 2);
        let squares = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
        self.crowds = squares.map(|square| self.crowd(square)).collect();
        self.crowd_size = [width, height];
    }

    fn crowd(&self, square: [i32; 2]) -> f32 {
        let [left, top] = [0, 1].map(|axis| square[axis] * CROWD - self.scene.crowd_corner[axis]);
        let blocks =
            (0..CROWD * CROWD).map(|i| self.sample_at([left + i % CROWD, top + i / CROWD]));
        let occupied = blocks.filter(|block| block.density() > 0.0).count();
        occupied as f32 / (CROWD * CROWD) as f32
    }

    fn crowding(&self, pixel: [f32; 2]) -> f32 {
        let place = self.place(pixel);
        let start = [0, 1]
            .map(|axis| (place[axis] + self.scene.crowd_corner[axis] as f32) / CROWD as f32 - 0.5);
        let [x, y] = start.map(|start| start.floor() as i32);
        let [width, height] = self.crowd_size;
        let crowd_at = |[x, y]: [i32; 2]| {
            self.crowds[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize]
        };
        dot(square_from(x, y).map(crowd_at), bilinear(start.map(fract)))
    }

    fn blocks(&self, position: [f32; 2]) -> Rgb {
        let pixel = self.upright(position);
        let look = &self.scene.distance;
        let (samples, weights) = self.taps(pixel, look.crisp[0] > 0.5);
        let background = rgb(self.scene.background);
        if samples == [Sample::BLANK; 4] {
            return background;
        }

        let densities: [f32; 4] = std::array::from_fn(|tap| samples[tap].density() * weights[tap]);
        let share = |kind: usize| samples.map(|sample| sample.shares()[kind]);
        let density = dot(densities, [1.0; 4]);
        let newborn = dot(densities, share(0));
        let young = dot(densities, share(1));
        let faded = dot(weights, share(2));
        let dying = (look.dying * faded).min(density);
        let old = (density - newborn - young - dying).max(0.0);

        let gain = look.exposure / (1.0 + (look.exposure - 1.0) * density);
        let votes = [newborn, young, old, dying].map(|kind| (kind / density.max(1e-9)).powi(3));
        let mixture = votes.map(|vote| vote / dot(votes, [1.0; 4]).max(1e-9));
        let bright = blend(look.far.map(rgb), mixture);

        let crowded = self.crowding(pixel);
        let is_occupied = densities.map(|density| f32::from(density > 0.0));
        let presence = saturate(4.0 * dot(is_occupied, weights));
        let soft_glow = (look.glow * (1.0 - 0.7 * crowded) / crowded.max(0.01)).min(0.9);
        let crisp_glow = ((1.0 - crowded) / crowded.max(0.01)).min(1.0);
        let glow = presence * (soft_glow + (crisp_glow - soft_glow) * look.crisp[0]);

        let mean = blend(look.near.map(rgb), [newborn, young, old, faded]);
        let near = mix(mean.map(|channel| gain * channel), bright, glow);
        let light = gain * density + (1.0 - gain * density) * glow;
        let deep = blend(look.deep.map(rgb), mixture);
        let far =
            [0, 1, 2].map(|i| 2.0 * light * (1.0 - light) * deep[i] + light * light * bright[i]);
        let rise = mix(near, far, look.lean);
        [0, 1, 2].map(|channel| background[channel] + rise[channel])
    }
}
