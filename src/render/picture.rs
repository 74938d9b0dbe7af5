//! Pictures of a world at any size, drawn piece by piece with the window's shader.

use super::camera::{Camera, Lattice, Pixel, Size};
use super::painter::{Painter, Scene};
use super::palette::Palette;
use crate::device::{Commands, Gpu};
use crate::engine::Universe;
use crate::error::{Error, Result};
use crate::life::Rect;
use crate::life::Viewpoint;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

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
    /// Without a scale, the picture is up to about 1000 pixels long and its cells are even.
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
        let [width, height] = [view.width(), view.height()]
            .map(|cells| (cells as f64 * scale - 1e-6).ceil().max(1.0));
        if width.max(height) > MAX_SIDE {
            return Err(Error::invalid(format!(
                "the picture would be {width} x {height} pixels and the limit is {MAX_SIDE} a side; lower the scale or narrow the view"
            )));
        }
        let size = Size { width: width as u32, height: height as u32 };
        Ok(Self { view, camera: Camera::from_corner(view.min, scale, size), grid_lines: false })
    }

    /// The same, with the cells laid out on `lattice`.
    pub fn on(lattice: Lattice, view: Rect, scale: f64) -> Result<Self> {
        if lattice == Lattice::Square {
            return Self::new(view, Some(scale));
        }
        let [width, height] = lattice.extent(view).map(|cells| cells.ceil() as i64 + 1);
        let mut camera =
            Camera { lattice, ..Self::new(Rect::centred(width, height), Some(scale))?.camera };
        camera.at = Viewpoint { centre: view.min, fraction: [0.0; 2], zoom: scale };
        camera.shift([view.width() as f64 / 2.0, view.height() as f64 / 2.0]);
        Ok(Self { view, camera, grid_lines: false })
    }

    /// What a camera shows, at another scale.
    pub fn through(camera: Camera, scale: f64) -> Result<Self> {
        let cells = |pixels: u32| (f64::from(pixels) / camera.at.zoom).ceil() as i64;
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

    pub fn size(&self) -> Size {
        self.camera.size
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

/// Draws off screen.
pub struct Offscreen {
    gpu: Gpu,
    painter: Painter,
    target: Option<wgpu::Texture>,
}

impl Offscreen {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), painter: Painter::new(gpu, FORMAT), target: None }
    }

    /// Draws the scene, without reading it back. The commands are still to be submitted.
    pub async fn draw(
        &mut self,
        universe: &Universe,
        scene: &Scene<'_>,
    ) -> Result<(Commands, wgpu::Texture)> {
        let Size { width, height } = scene.camera.size;
        let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let target = match self.target.take().filter(|target| target.size() == extent) {
            Some(target) => target,
            None => self.gpu.allocate(|| self.gpu.texture(extent, FORMAT, usage))?,
        };
        self.painter.refresh(universe, scene.camera).await?;
        let mut commands = self.gpu.commands();
        self.painter.prepare(&mut commands.encoder, scene);
        self.painter.draw(&mut Painter::begin(&mut commands.encoder, &target));
        Ok((commands, self.target.insert(target).clone()))
    }

    /// Hands the picture to `rows` from the top down, as whole rows of RGB bytes.
    pub async fn capture(
        &mut self,
        universe: &Universe,
        framing: Framing,
        palette: &Palette,
        mut rows: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        // The world may have moved to another adapter.
        if let Some(gpu) =
            universe.config().gpu.as_ref().filter(|gpu| gpu.device != self.gpu.device)
        {
            *self = Self::new(gpu);
        }
        let whole = framing.size();
        for top in (0..whole.height).step_by(PIECE.height as usize) {
            let height = PIECE.height.min(whole.height - top);
            let mut strip = vec![0; 3 * (whole.width * height) as usize];
            for left in (0..whole.width).step_by(PIECE.width as usize) {
                let width = PIECE.width.min(whole.width - left);
                let camera = framing.piece(left, top, Size { width, height });
                let scene = Scene {
                    camera,
                    corner: Pixel::default(),
                    palette,
                    grid_lines: framing.grid_lines,
                    walls: false,
                };
                let (mut commands, target) = self.draw(universe, &scene).await?;

                let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
                let size = u64::from(stride * height);
                let buffer = &self
                    .gpu
                    .allocate(|| self.gpu.buffer("picture", size, wgpu::BufferUsages::MAP_READ))?;
                let layout = wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(stride),
                    ..Default::default()
                };
                commands.encoder.copy_texture_to_buffer(
                    target.as_image_copy(),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    target.size(),
                );
                self.gpu
                    .read(commands, buffer, size, |bytes| {
                        for (from, to) in bytes
                            .chunks(stride as usize)
                            .zip(strip.chunks_mut(3 * whole.width as usize))
                        {
                            let pixels = from
                                .chunks(4)
                                .zip(to[3 * left as usize..].chunks_mut(3))
                                .take(width as usize);
                            pixels.for_each(|(rgba, rgb)| rgb.copy_from_slice(&rgba[..3]));
                        }
                    })
                    .await?;
            }
            rows(&strip)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Ages, Change, EngineConfig};
    use crate::executor::Blocking;
    use crate::life::{Cells, Point, RuleSpec, Soup};
    use crate::render::Colour;

    fn picture(change: Change, generations: u64, view: Rect, scale: f64) -> Vec<[u8; 3]> {
        let gpu = Gpu::for_tests();
        let mut universe = Universe::empty(
            &EngineConfig::new(Some(gpu.clone()), Ages::On),
            &RuleSpec::default(),
            0,
        )
        .unwrap();
        universe.apply(&change).block().unwrap();
        universe.advance(generations).unwrap();
        let mut pixels = Vec::new();
        let keep = |rows: &[u8]| {
            pixels.extend_from_slice(rows.as_chunks().0);
            Ok(())
        };
        Offscreen::new(&gpu)
            .capture(&universe, Framing::new(view, Some(scale)).unwrap(), &Palette::default(), keep)
            .block()
            .unwrap();
        pixels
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

    #[test]
    fn each_halving_of_the_scale_moves_a_soups_mean_colour_by_at_most_10() {
        let view = Rect::centred(512, 512);
        for generations in [0, 30, 200, 3000] {
            let means = [1.0, 0.5, 0.25].map(|scale| {
                let pixels = picture(
                    Change::Soup { rect: view, soup: Soup::new(0.4, 1).unwrap() },
                    generations,
                    view,
                    scale,
                );
                [0, 1, 2].map(|i| {
                    pixels.iter().map(|pixel| usize::from(pixel[i])).sum::<usize>() / pixels.len()
                })
            });
            let is_near =
                |pair: &[[usize; 3]]| (0..3).all(|i| pair[0][i].abs_diff(pair[1][i]) <= 10);
            assert!(means.windows(2).all(is_near), "generation {generations}: {means:?}");
        }
    }
}
