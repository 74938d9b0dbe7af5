//! Draws pictures in which each pixel lies within one square cell, and so is only a look-up of that
//! cell's sample. The result is what `small_cells` and `large_cells` in draw.wgsl give.
//!
//! A pixel is `N` bytes: three for a colour, or one for its index. A *band* is the neighbouring rows
//! of pixels that show the same cells and the same grid line. Only its first row is worked out.

use emberlife_base::threads::Threads;
use emberlife_engine::{Colouring, Sample, Sampled};
use emberlife_life::Rule;

use super::palette::Colour;
use super::scene::{COUNTDOWNS, Scene, Uniforms, colour_table};

/// Empty space is found, and copied, so many pixels at a time.
const STRETCH: usize = 64;

/// Fewer look-ups than this are done before other threads would have woken.
const FEWEST_SHARED: usize = 1 << 18;

/// The grid line on a pixel. Where two cross, the greater is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Line {
    None,
    Minor,
    Major,
}

/// What a column of pixels shows, or a row.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    /// The column or row of samples. Beyond a bounded grid there is no such sample.
    sample: i32,
    line: Line,
}

/// The places of `count` columns if `axis` is 0, or rows if it is 1.
fn places(scene: &Uniforms, axis: usize, count: usize) -> Vec<Place> {
    // The fourth number of the major colour holds the cells from one major line to the next.
    let interval = scene.major[3] as i32;
    let place = |pixel: usize| {
        let at = scene.origin[axis] + (pixel as f32 + 0.5) * scene.step;
        let sample = at.floor() as i32;
        // `step` is a pixel's width in cells, so a line is a cell's first column or row of pixels.
        let line = if scene.lines == 0.0 || at - at.floor() >= scene.step {
            Line::None
        } else if (sample + scene.past_major[axis] as i32) % interval == 0 {
            Line::Major
        } else {
            Line::Minor
        };
        Place { sample, line }
    };
    (0..count).map(place).collect()
}

/// Every colour that such a picture can have. They are the [`colour_table`] of the cells, and then,
/// if there are grid lines, that table under each further kind of [`Line`].
pub fn colours(scene: &Scene, rule: &Rule, colouring: Colouring) -> Vec<Colour> {
    let cells = colour_table(scene.palette, rule, colouring);
    let mut colours = cells.clone();
    let strength = scene.line_strength();
    if strength > 0.0 {
        for line in scene.line_colours(rule) {
            colours.extend(cells.iter().map(|&cell| under_line(cell, line, strength)));
        }
    }
    colours
}

/// Blends as the shader does, since [`Colour::mix`] may round the other way.
fn under_line(Colour(cell): Colour, Colour(line): Colour, strength: f32) -> Colour {
    Colour(std::array::from_fn(|channel| {
        let [from, to] = [cell[channel], line[channel]].map(|byte| f32::from(byte) / 255.0);
        ((from + (to - from) * strength) * 255.0 + 0.5) as u8
    }))
}

struct Lookup<const N: usize> {
    columns: Vec<Place>,
    /// The pixel for each of [`colours`].
    table: Vec<[u8; N]>,
    /// How many of those there are for each kind of line.
    table_stride: usize,
}

impl<const N: usize> Lookup<N> {
    /// Draws `pixels`, which lie in `columns` of a row that has `line` and shows `samples`.
    fn draw(&self, samples: &[Sample], line: Line, columns: &[Place], pixels: &mut [[u8; N]]) {
        let entry = |column: &Place| {
            let sample = samples.get(column.sample as usize).copied().unwrap_or(Sample::BLANK);
            usize::from(sample.state()) * COUNTDOWNS + usize::from(sample.countdown())
        };
        let has_lines = self.table_stride < self.table.len();
        let pixels = pixels.iter_mut().zip(columns);
        if has_lines {
            for (pixel, column) in pixels {
                let first = line.max(column.line) as usize * self.table_stride;
                *pixel = self.table[first + entry(column)];
            }
        } else {
            for (pixel, column) in pixels {
                *pixel = self.table[entry(column)];
            }
        }
    }

    /// Draws the cells of a row over `pixels`, which show empty space so far.
    fn draw_cells(&self, samples: &[Sample], line: Line, pixels: &mut [[u8; N]]) {
        let within = |sample: i32| sample.clamp(0, samples.len() as i32) as usize;
        for (pixels, columns) in pixels.chunks_mut(STRETCH).zip(self.columns.chunks(STRETCH)) {
            let start = within(columns[0].sample);
            let end = within(columns[columns.len() - 1].sample + 1);
            // Without an early exit, this compiles to vector instructions.
            let shown = samples[start..end].iter();
            if shown.fold(false, |any, &sample| any | (sample != Sample::BLANK)) {
                self.draw(samples, line, columns, pixels);
            }
        }
    }
}

/// Draws a scene into `rows`, with the bytes that `encode` gives for each colour. `samples` are
/// those of `sampled`, and the camera must have [whole pixels](super::Camera::has_whole_pixels).
pub fn draw<const N: usize>(
    scene: &Scene,
    sampled: &Sampled,
    samples: &[Sample],
    encode: impl Fn(Colour) -> [u8; N],
    rows: Vec<&mut [u8]>,
    threads: &Threads,
) {
    let Sampled { raster, spec, colouring, .. } = sampled;
    let uniforms = Uniforms::new(scene, *raster, spec, *colouring);
    let width = scene.camera.size.width as usize;
    let table = Vec::from_iter(colours(scene, &spec.rule, *colouring).into_iter().map(encode));
    let lines = &[Line::None, Line::Minor, Line::Major][..if uniforms.lines > 0.0 { 3 } else { 1 }];
    let table_stride = table.len() / lines.len();
    let lookup = Lookup { columns: places(&uniforms, 0, width), table, table_stride };
    let empty_rows = Vec::from_iter(lines.iter().map(|&line| {
        let mut row = vec![[0; N]; width];
        lookup.draw(&[], line, &lookup.columns, &mut row);
        row
    }));
    let sample_rows = Vec::from_iter(samples.chunks(uniforms.size[0] as usize));

    let mut rows = Vec::from_iter(places(&uniforms, 1, rows.len()).into_iter().zip(rows));
    let mut bands = Vec::from_iter(rows.chunk_by_mut(|(one, _), (other, _)| one == other));
    let threads = if bands.len() * width < FEWEST_SHARED { &Threads::ONE } else { threads };
    threads.for_each(&mut bands, |band| {
        let [(place, first), repeats @ ..] = &mut **band else { return };
        first.copy_from_slice(empty_rows[place.line as usize].as_flattened());
        if let Some(samples) = sample_rows.get(place.sample as usize) {
            lookup.draw_cells(samples, place.line, first.as_chunks_mut().0);
        }
        for (_, row) in repeats {
            row.copy_from_slice(first);
        }
    });
}
