//! Draws a picture of any size piece by piece, in the window's colours.
//!
//! A *piece* is a rectangle of the picture that is drawn in one go, and a *strip* is one row of
//! pieces.

use emberlife_base::error::Result;
use emberlife_engine::{Detail, Samples, Universe};

use super::camera::{Pixel, Size};
use super::colour_index::ColourIndex;
use super::framing::Framing;
use super::offscreen::Offscreen;
use super::palette::Palette;
use super::scene::Scene;
use super::{lookup, software};
use crate::gpu::OnGpu;

/// The largest piece drawn at once.
const PIECE: Size = Size { width: 2048, height: 1024 };

/// The rows of pixels in every strip but the last.
pub const STRIP_HEIGHT: usize = PIECE.height as usize;

/// Some whole rows of a picture, which are to be drawn.
pub struct Strip<'a> {
    /// The picture's row that it starts at.
    pub top: usize,
    pub bytes: &'a mut [u8],
    /// With these, a pixel is one byte, which is its index among them. They must be the
    /// [`lookup::colours`] of a picture of whole pixels. Without them it is red, green and blue.
    pub colours: Option<&'a ColourIndex>,
}

/// Draws pictures with the fragment shader if their world has a GPU open, and otherwise with its
/// twin on the CPU. Those that are only a look-up are always drawn on the CPU.
#[derive(Default)]
pub struct Rasteriser {
    offscreen: Option<Offscreen>,
    avoids_gpu: bool,
}

impl Rasteriser {
    /// For one small picture, which is not worth compiling a shader for.
    pub fn on_cpu() -> Self {
        Self { offscreen: None, avoids_gpu: true }
    }

    /// The shader, if the world has a GPU to run it on.
    fn shader(&mut self, universe: &Universe) -> Option<&mut Offscreen> {
        let runtime = universe.runtime();
        let gpu = runtime.opened_gpu()?;
        // `facts` is `None` for a device that has been lost and that no viewer will replace.
        if self.avoids_gpu || runtime.gpu.facts().is_none() {
            return None;
        }
        // The world may have moved to another adapter.
        self.offscreen.take_if(|offscreen| !offscreen.is_on(gpu));
        Some(self.offscreen.get_or_insert_with(|| Offscreen::new(gpu)))
    }

    async fn draw_piece(
        &mut self,
        universe: &Universe,
        scene: &Scene<'_>,
        colours: Option<&ColourIndex>,
        rows: Vec<&mut [u8]>,
    ) -> Result<()> {
        let is_lookup = colours.is_some() || scene.camera.has_whole_pixels();
        if !is_lookup && let Some(shader) = self.shader(universe) {
            let pixels = shader.pixels(universe, scene).await?;
            for (from, to) in pixels.chunks(rows[0].len()).zip(rows) {
                to.copy_from_slice(from);
            }
            return Ok(());
        }
        let raster = scene.camera.raster(universe.spec().grid.rect());
        let mut sampled = universe.sample_in(raster, Detail::Picture).await?;
        // Reading the samples consumes them, so they are taken out of `sampled`, which is
        // still needed.
        let samples = std::mem::replace(&mut sampled.samples, Samples::Cpu(Vec::new()));
        let samples = samples.into_vec(raster).await?;
        let threads = &universe.runtime().threads;
        match colours {
            Some(colours) => {
                let index = |colour| [colours.find(colour).expect("the index has every colour")];
                lookup::draw(scene, &sampled, &samples, index, rows, threads);
            }
            None => software::draw_rows(scene, &sampled, &samples, rows, threads),
        }
        Ok(())
    }

    pub async fn draw(
        &mut self,
        universe: &Universe,
        framing: Framing,
        palette: &Palette,
        strip: Strip<'_>,
    ) -> Result<()> {
        let pixel_bytes = if strip.colours.is_some() { 1 } else { 3 };
        let whole_width = framing.size().width;
        let row_bytes = pixel_bytes * whole_width as usize;
        let height = (strip.bytes.len() / row_bytes) as u32;
        for left in (0..whole_width).step_by(PIECE.width as usize) {
            let width = PIECE.width.min(whole_width - left);
            let scene = Scene {
                camera: framing.piece(left, strip.top as u32, Size { width, height }),
                corner: Pixel::default(),
                palette,
                grid_lines: framing.grid_lines,
                walls: false,
            };
            let span = pixel_bytes * left as usize..pixel_bytes * (left + width) as usize;
            let rows = strip.bytes.chunks_mut(row_bytes).map(|row| &mut row[span.clone()]);
            self.draw_piece(universe, &scene, strip.colours, rows.collect()).await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use emberlife_base::executor::Blocking;
    use emberlife_engine::{Ages, Change, EngineChoice, Runtime};
    use emberlife_life::{Cells, Point, Rect, RuleSpec, Soup};

    use super::*;
    use crate::device::Gpu;
    use crate::render::export::Exporter;
    use crate::render::{Colour, Lattice};

    fn picture(change: Change, generations: u64, view: Rect, scale: f64) -> Vec<[u8; 3]> {
        let gpu = Gpu::for_tests();
        let mut universe =
            Universe::empty(&Runtime::on_gpu(gpu.clone(), Ages::On), &RuleSpec::default(), 0)
                .unwrap();
        universe.apply(&change).block().unwrap();
        universe.advance(generations).unwrap();
        pixels_of(&universe, view, scale)
    }

    fn pixels_of(universe: &Universe, view: Rect, scale: f64) -> Vec<[u8; 3]> {
        let framing = Framing::new(view, Some(scale)).unwrap();
        let bytes = Exporter::new(framing, Palette::default()).pixels(universe).block().unwrap();
        bytes.as_chunks().0.to_vec()
    }

    #[test]
    fn pictures_without_an_adapter_equal_the_fragment_shaders() {
        let runtimes = [
            Runtime::on_gpu(Gpu::for_tests(), Ages::On),
            Runtime::without_gpu(EngineChoice::Cpu, Ages::On),
        ];
        let mut shader = Offscreen::new(&Gpu::for_tests());
        let soup = Change::Soup { rect: Rect::centred(200, 150), soup: Soup::new(0.3, 1).unwrap() };
        for (rule, palette) in [
            ("Life", "ember"),
            ("345/2/4", "paper"),
            ("B2/S34H", "clear"),
            ("LifeHistory", "ember"),
        ] {
            let spec: RuleSpec = rule.parse().unwrap();
            let palette = Palette::find(palette).unwrap();
            let worlds = runtimes.each_ref().map(|runtime| {
                let mut universe = Universe::empty(runtime, &spec, 0).unwrap();
                universe.apply(&soup).block().unwrap();
                universe.advance(40).unwrap();
                universe
            });
            for scale in [12.0f64, 7.3, 5.0, 3.0, 2.5, 1.0, 0.7, 0.5, 0.3, 0.125, 0.05, 1.0 / 64.0]
            {
                let side = (240.0 / scale) as i64;
                let view = Rect::centred(side, side - 3).offset(5, -7);
                let lattice = Lattice::of(&spec.rule);
                let framing =
                    Framing { grid_lines: true, ..Framing::on(lattice, view, scale).unwrap() };
                let mut exporter = Exporter::new(framing, palette.clone());
                let by_shader = shader.pixels(&worlds[0], &exporter.scene()).block().unwrap();
                let by_cpu = exporter.pixels(&worlds[1]).block().unwrap();
                // A blend may be rounded either way, as it may between two adapters.
                let has_blends = scale.fract() != 0.0 || scale > 5.0 || lattice != Lattice::Square;
                let differences =
                    by_shader.iter().zip(&by_cpu).map(|(one, other)| one.abs_diff(*other));
                let worst = differences.max().unwrap();
                assert!(worst <= u8::from(has_blends), "{rule} at {scale}: {worst}");
                assert!(by_cpu.chunks(3).any(|pixel| pixel != &by_cpu[..3]), "{rule} at {scale}");
            }
        }
    }

    fn glider_at(offset: i64) -> Change {
        Change::stamp(Cells::picture(".O. ..O OOO").moved(offset, -offset))
    }

    #[test]
    fn a_pattern_and_camera_moved_by_2_to_the_40_give_the_same_frame() {
        for scale in [7.0, 2.5, 0.3] {
            let [near, far] = [0, 1 << 40]
                .map(|by| picture(glider_at(by), 9, Rect::centred(40, 40).offset(by, -by), scale));
            assert!(near == far && near.iter().any(|&pixel| pixel != near[0]), "scale {scale}");
        }
    }

    #[test]
    fn a_lone_glider_stays_visible_at_any_distance() {
        for scale in [0.75, 0.6, 0.5, 0.36, 0.34, 0.25, 0.18, 0.1, 0.011, 1e-4, 1e-9] {
            let side = (100.0 / scale) as i64;
            let pixels = picture(
                glider_at(0),
                100,
                Rect::sized(Point::new(-side / 3, -side / 7), side, side),
                scale,
            );
            let contrast = |&pixel| Colour(pixel).contrast(Palette::default().background);
            assert!(pixels.iter().map(contrast).any(|contrast| contrast >= 4.5), "scale {scale}");
        }
    }

    #[test]
    fn zoomed_out_brightness_follows_density_without_white_out() {
        let view = Rect::centred(1024, 1024);
        let [thin, thick] = [0.07, 0.5].map(|density| {
            let pixels = picture(
                Change::Soup { rect: view, soup: Soup::new(density, 1).unwrap() },
                0,
                view,
                0.0625,
            );
            pixels.iter().map(|pixel| usize::from(pixel[0])).sum::<usize>() / pixels.len()
        });
        assert!(thin < 140 && thin + 60 < thick && thick < 230, "{thin} {thick}");
    }

    /// The pixels of a soup on a torus, at each of `scales`.
    fn soup_pictures(rule: &str, generations: u64, scales: &[f64]) -> Vec<Vec<[u8; 3]>> {
        let spec: RuleSpec = format!("{rule}:T1024").parse().unwrap();
        let runtime = Runtime::without_gpu(EngineChoice::Cpu, Ages::On);
        let mut universe = Universe::empty(&runtime, &spec, 0).unwrap();
        let soup = Change::Soup { rect: spec.grid.rect(), soup: Soup::new(0.5, 1).unwrap() };
        universe.apply(&soup).block().unwrap();
        universe.advance(generations).unwrap();
        scales.iter().map(|&scale| pixels_of(&universe, spec.grid.rect(), scale)).collect()
    }

    fn mean(pixels: &[[u8; 3]]) -> [f64; 3] {
        let sum = |channel: usize| pixels.iter().map(|it| f64::from(it[channel])).sum::<f64>();
        [0, 1, 2].map(|channel| sum(channel) / pixels.len() as f64)
    }

    #[test]
    fn each_halving_of_the_scale_moves_a_soups_mean_colour_by_at_most_12() {
        let lives = [0, 2, 10, 100, 1000, 8000].map(|generations| ("B3/S23", generations));
        for (rule, generations) in lives.into_iter().chain([("/2/3", 300), ("345/2/4", 300)]) {
            // Single cells keep their colours down to a scale of 0.71, so the halving from there
            // spends the allowance of one and a half.
            for (first, most) in [(2.0, 12.0), (1.45, 16.0)] {
                let scales =
                    Vec::from_iter((0..8).map(|halvings| first / f64::from(1 << halvings)));
                let pictures = soup_pictures(rule, generations, &scales);
                let means = Vec::from_iter(pictures.iter().map(|pixels| mean(pixels)));
                for pair in means.windows(2) {
                    let is_near = (0..3).all(|it| (pair[0][it] - pair[1][it]).abs() <= most);
                    assert!(is_near, "{rule} at {generations} from {first}: {means:.0?}");
                }
            }
        }
    }

    #[test]
    fn far_out_ash_is_deep_red_and_what_is_still_active_glows() {
        let is_glowing = |pixel: &&[u8; 3]| pixel[0] > 240 && pixel[1] > 70;
        for (generations, least_glowing) in [(1000, 0.01), (8000, 0.0)] {
            for pixels in soup_pictures("B3/S23", generations, &[0.125, 0.0625, 0.03125]) {
                let [red, green, blue] = mean(&pixels);
                assert!(red < 70.0 && red > 1.9 * green.max(blue), "{red} {green} {blue}");
                let glowing = pixels.iter().filter(is_glowing).count() as f64;
                assert!(glowing >= least_glowing * pixels.len() as f64, "{glowing}");
            }
        }
    }

    #[test]
    fn as_far_out_as_1_to_4_still_lifes_have_only_colours_of_the_legend() {
        let palette = Palette::default();
        let block = |at: Point| Rect::sized(Point::new(23 * at.x, 19 * at.y), 2, 2).points();
        let blocks: Cells =
            Rect::centred(9, 9).points().flat_map(block).map(|at| (at, 1)).collect();
        for scale in [0.9, 0.6, 0.5, 0.37, 0.25] {
            let pixels = picture(Change::stamp(blocks.clone()), 40, Rect::centred(256, 256), scale);
            let lit = Vec::from_iter(pixels.into_iter().filter(|&it| it != palette.background.0));
            let is_in_legend =
                |pixel: &[u8; 3]| palette.ages.iter().any(|it| it.colour.0 == *pixel);
            assert!(lit.len() >= 81 && lit.iter().all(is_in_legend), "{scale}: {lit:?}");
        }
    }
}
