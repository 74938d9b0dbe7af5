//! Pictures of a world at any size, drawn piece by piece in the window's colours.
//!
//! A *framing* is the cells that a picture shows and its size in pixels. A *piece* is a rectangle
//! of the picture that is drawn in one go, and a *strip* is one row of pieces.

use emberlife_base::error::{Error, Result};
use emberlife_engine::{Detail, Samples, Universe};
use emberlife_life::Rect;
use emberlife_life::Viewpoint;

use super::camera::{Camera, Lattice, Pixel, Size};
use super::offscreen::Offscreen;
use super::palette::Palette;
use super::scene::Scene;
use super::software;
use crate::gpu::OnGpu;

/// The largest piece drawn at once. A row of pieces is held in memory.
const PIECE: Size = Size { width: 2048, height: 1024 };

/// The longest side of a picture, which is also GIF's limit.
const MAX_SIDE: f64 = 65_535.0;

/// Which cells a picture shows, and how large.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// The cells that it is meant to show.
    pub view: Rect,
    /// Its size is the picture's.
    camera: Camera,
    pub grid_lines: bool,
}

impl Framing {
    /// Frames the square cells of `view` at `scale` pixels a cell.
    ///
    /// Without a scale, the picture is at most 1024 pixels long. The scale is then a whole number
    /// up to 16, or else 1/2, 1/4 and so on: 100 cells get 10, and 3000 cells get 1/4.
    pub fn new(view: Rect, scale: Option<f64>) -> Result<Self> {
        let fitting = 1024.0 / view.width().max(view.height()) as f64;
        let scale = scale.unwrap_or(if fitting >= 1.0 {
            fitting.floor().min(16.0)
        } else {
            fitting.log2().floor().exp2()
        });
        if !(Camera::MIN_ZOOM..=MAX_SIDE).contains(&scale) {
            return Err(Error::invalid(format!(
                "a scale of {scale} pixels a cell is out of range"
            )));
        }
        // A millionth of a pixel is taken off, so that a rounding error cannot add a row or a
        // column.
        let [width, height] = [view.width(), view.height()]
            .map(|cells| (cells as f64 * scale - 1e-6).ceil().max(1.0));
        if width.max(height) > MAX_SIDE {
            return Err(Error::invalid(format!(
                "the picture would be {width} x {height} pixels and the limit is {MAX_SIDE} a \
                 side; lower the scale or narrow the view"
            )));
        }
        let size = Size { width: width as u32, height: height as u32 };
        Ok(Self { view, camera: Camera::from_corner(view.min, scale, size), grid_lines: false })
    }

    /// Frames `view` at `scale` pixels a cell, with the cells laid out on `lattice`.
    pub fn on(lattice: Lattice, view: Rect, scale: f64) -> Result<Self> {
        if lattice == Lattice::Square {
            return Self::new(view, Some(scale));
        }
        // On hexagons the view is a slanted box. The picture takes its size from an upright box of
        // square cells that would hold it, and the camera is then moved to the view's middle.
        let [width, height] = lattice.extent(view).map(|cells| cells.ceil() as i64 + 1);
        let mut camera =
            Camera { lattice, ..Self::new(Rect::centred(width, height), Some(scale))?.camera };
        camera.at = Viewpoint { centre: view.min, fraction: [0.0; 2], zoom: scale };
        camera.shift([view.width() as f64 / 2.0, view.height() as f64 / 2.0]);
        Ok(Self { view, camera, grid_lines: false })
    }

    /// Frames what `camera` shows, at `scale` pixels a cell in place of its own zoom.
    pub fn through(camera: Camera, scale: f64) -> Result<Self> {
        let cells = |pixels: u32| (f64::from(pixels) / camera.at.zoom).ceil() as i64;
        // This framing is made only for its size in pixels, which `new` checks against the limits.
        let size = Self::new(
            Rect::centred(cells(camera.size.width), cells(camera.size.height)),
            Some(scale),
        )?
        .size();
        Ok(Self {
            view: camera.visible(),
            camera: Camera { at: Viewpoint { zoom: scale, ..camera.at }, size, ..camera },
            grid_lines: false,
        })
    }

    /// Just what a camera shows.
    pub fn of(camera: Camera) -> Self {
        Self { view: camera.visible(), camera, grid_lines: false }
    }

    pub fn size(&self) -> Size {
        self.camera.size
    }

    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// The same cells in a picture that fits in `room`, if this one does not.
    pub fn within(&self, room: Size) -> Self {
        let Camera { at, size, lattice } = self.camera;
        let across = f64::from(room.width) / f64::from(size.width);
        let down = f64::from(room.height) / f64::from(size.height);
        let share = across.min(down).min(1.0);
        let shrunk = |pixels: u32| (f64::from(pixels) * share).round().max(1.0) as u32;
        let camera = Camera {
            at: Viewpoint { zoom: (at.zoom * share).max(Camera::MIN_ZOOM), ..at },
            size: Size { width: shrunk(size.width), height: shrunk(size.height) },
            lattice,
        };
        Self { camera, ..*self }
    }

    /// The camera for the piece of the picture whose top-left pixel is `left`, `top`.
    fn piece(&self, left: u32, top: u32, size: Size) -> Camera {
        let mut camera = Camera { size, ..self.camera };
        let middle = camera.middle();
        let whole = self.camera.middle();
        camera.pan(f64::from(left) + middle.x - whole.x, f64::from(top) + middle.y - whole.y);
        camera
    }

    /// What to show when nothing was asked for: the grid, or else the cells with a margin.
    pub fn default_view(universe: &Universe, cells: Option<Rect>) -> Rect {
        universe
            .spec()
            .grid
            .finite_rect()
            .unwrap_or(Self::round(universe, cells.unwrap_or(Rect::centred(1, 1))))
    }

    /// Some cells with a margin.
    pub fn round(universe: &Universe, cells: Rect) -> Rect {
        let with_margin = cells.grown(2.max(cells.width().max(cells.height()) / 32));
        with_margin.intersection(universe.spec().grid.rect()).unwrap_or(cells)
    }
}

/// Draws pictures with the fragment shader if their world has a GPU open, and otherwise with its
/// twin on the CPU.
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

    /// The scene as rows of RGB bytes.
    async fn draw(&mut self, universe: &Universe, scene: &Scene<'_>) -> Result<Vec<u8>> {
        let runtime = universe.runtime();
        // `facts` is `None` for a device that has been lost and that no viewer will replace. The
        // CPU then draws the picture.
        if let Some(gpu) = runtime.opened_gpu()
            && !self.avoids_gpu
            && runtime.gpu.facts().is_some()
        {
            // The world may have moved to another adapter.
            self.offscreen.take_if(|offscreen| !offscreen.is_on(gpu));
            let offscreen = self.offscreen.get_or_insert_with(|| Offscreen::new(gpu));
            return offscreen.pixels(universe, scene).await;
        }
        let raster = scene.camera.raster(universe.spec().grid.rect());
        let mut sampled = universe.sample_in(raster, Detail::Picture).await?;
        // Reading the samples consumes them, so they are taken out of `sampled`, which is
        // still needed.
        let samples = std::mem::replace(&mut sampled.samples, Samples::Cpu(Vec::new()));
        Ok(software::draw(scene, &sampled, &samples.into_vec(raster).await?, &runtime.threads))
    }

    /// Hands the picture to `rows` from the top down, as whole rows of RGB bytes.
    pub async fn capture(
        &mut self,
        universe: &Universe,
        framing: Framing,
        palette: &Palette,
        mut rows: impl FnMut(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let whole = framing.size();
        for top in (0..whole.height).step_by(PIECE.height as usize) {
            let height = PIECE.height.min(whole.height - top);
            let mut strip = vec![0; 3 * (whole.width * height) as usize];
            for left in (0..whole.width).step_by(PIECE.width as usize) {
                let width = PIECE.width.min(whole.width - left);
                let scene = Scene {
                    camera: framing.piece(left, top, Size { width, height }),
                    corner: Pixel::default(),
                    palette,
                    grid_lines: framing.grid_lines,
                    walls: false,
                };
                // A strip is one row of pieces, as wide as the picture. Each row of the piece's
                // pixels is copied into the strip, `left` pixels along.
                let piece = self.draw(universe, &scene).await?;
                let strip_rows = strip.chunks_mut(3 * whole.width as usize);
                for (from, to) in piece.chunks(3 * width as usize).zip(strip_rows) {
                    to[3 * left as usize..][..from.len()].copy_from_slice(from);
                }
            }
            rows(&mut strip)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use emberlife_base::executor::Blocking;
    use emberlife_engine::{Ages, Change, EngineChoice, Runtime};
    use emberlife_life::{Cells, Point, RuleSpec, Soup};

    use super::*;
    use crate::device::Gpu;
    use crate::render::Colour;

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
        let mut pixels = Vec::new();
        let keep = |rows: &mut [u8]| {
            pixels.extend_from_slice(rows.as_chunks().0);
            Ok(())
        };
        Rasteriser::default()
            .capture(universe, Framing::new(view, Some(scale)).unwrap(), &Palette::default(), keep)
            .block()
            .unwrap();
        pixels
    }

    #[test]
    fn pictures_without_an_adapter_equal_the_fragment_shaders() {
        let runtimes = [
            Runtime::on_gpu(Gpu::for_tests(), Ages::On),
            Runtime::without_gpu(EngineChoice::Cpu, Ages::On),
        ];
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
                let [by_shader, by_cpu] = worlds.each_ref().map(|universe| {
                    let mut bytes = Vec::new();
                    let keep = |rows: &mut [u8]| {
                        bytes.extend_from_slice(rows);
                        Ok(())
                    };
                    Rasteriser::default()
                        .capture(universe, framing, &palette, keep)
                        .block()
                        .unwrap();
                    bytes
                });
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
