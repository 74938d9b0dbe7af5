//! The window's surface and everything that lives on its GPU device.

use std::sync::Arc;

use emberlife_base::error::{Error, Result};
use emberlife_engine::Sampled;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use crate::device::{self, Gpu, Preference, Purpose};
use crate::render::{Painter, Scene};

pub struct Screen {
    pub gpu: Gpu,
    pub window: Arc<Window>,
    instance: wgpu::Instance,
    /// `None` once lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface matches `config`.
    configured: bool,
    painter: Painter,
    panels: egui_wgpu::Renderer,
}

/// egui's part of a frame.
pub struct Panels {
    pub shapes: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
}

fn surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance
        .create_surface(window.clone())
        .map_err(|error| Error::Unavailable(format!("cannot draw in the window: {error}")))
}

impl Screen {
    /// Uses the best adapter that really can present here. On some laptops the fastest cannot.
    pub async fn open(
        display: OwnedDisplayHandle,
        window: Arc<Window>,
        preference: Preference,
    ) -> Result<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display));
        let instance = device::instance_for_window(descriptor).await;
        // A browser finds its WebGL adapter through the surface.
        let probe =
            if emberlife_base::IN_BROWSER { Some(surface(&instance, &window)?) } else { None };
        let purpose = Purpose::Window(probe.as_ref());
        let adapters = device::candidates(&instance, &preference, purpose).await?;
        drop(probe);
        let open = async |adapter: &wgpu::Adapter| {
            Self::on_adapter(&instance, &window, adapter, &preference).await
        };
        device::first_working(adapters, open).await
    }

    /// Opens a device on `adapter`, and fails if that cannot draw in the window.
    async fn on_adapter(
        instance: &wgpu::Instance,
        window: &Arc<Window>,
        adapter: &wgpu::Adapter,
        preference: &Preference,
    ) -> Result<Self> {
        let surface = surface(instance, window)?;
        let unable = || {
            Error::Unavailable(format!("{} cannot draw in this window", device::describe(adapter)))
        };
        // The size of 1 x 1 is only for this trial. The first frame sets the real one.
        let mut config = surface.get_default_config(adapter, 1, 1).ok_or_else(unable)?;
        config.format =
            egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(adapter).formats)
                .map_err(|_| unable())?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let gpu = Gpu::open(adapter, adapter.limits(), preference).await?;
        gpu.allocate(|| surface.configure(&gpu.device, &config))?;
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Ok(Self {
            painter: Painter::new(&gpu, config.format),
            panels: egui_wgpu::Renderer::new(&gpu.device, config.format, options),
            gpu,
            window: window.clone(),
            instance: instance.clone(),
            surface: Some(surface),
            config,
            configured: false,
        })
    }

    /// The device, if it can run the engine as well as draw.
    pub fn engine_gpu(&self) -> Option<Gpu> {
        if self.gpu.can_compute() { Some(self.gpu.clone()) } else { None }
    }

    /// The window's size in pixels, cut to what the adapter can draw.
    pub fn size(&self) -> [u32; 2] {
        let size = self.window.inner_size();
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        [size.width.min(most), size.height.min(most)]
    }

    /// The next image to draw on, or `None` if this frame should be skipped.
    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let [width, height] = self.size();
        if width == 0 || height == 0 {
            return Ok(None);
        }
        let is_resized = (self.config.width, self.config.height) != (width, height);
        if is_resized || self.surface.is_none() {
            self.configured = false;
        }
        let current = match self.surface.take() {
            Some(kept) => kept,
            None => surface(&self.instance, &self.window)?,
        };
        if !self.configured {
            (self.config.width, self.config.height) = (width, height);
            // The outer error is a lost device, and the inner one is a lack of memory.
            self.gpu.guard(|| {
                self.gpu.allocate(|| current.configure(&self.gpu.device, &self.config))
            })??;
        }
        let acquired = self.gpu.guard(|| current.get_current_texture())?;
        // The configuration is still good after these three outcomes. After any other, even a
        // suboptimal frame, the surface is configured again next time.
        self.configured = matches!(
            acquired,
            CurrentSurfaceTexture::Success(_)
                | CurrentSurfaceTexture::Timeout
                | CurrentSurfaceTexture::Occluded
        );
        let is_lost = matches!(acquired, CurrentSurfaceTexture::Lost);
        self.surface = if is_lost { None } else { Some(current) };
        match acquired {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                Ok(Some(frame))
            }
            CurrentSurfaceTexture::Validation => {
                Err(Error::DeviceLost("the window's surface failed".into()))
            }
            _ => Ok(None),
        }
    }

    /// Draws the world with the panels over it. Returns whether the frame should be tried again.
    pub fn draw(
        &mut self,
        world: Option<&Sampled>,
        scene: &Scene,
        mut panels: Panels,
    ) -> Result<bool> {
        let gpu = self.gpu.clone();
        // egui sends each texture once, so even a frame that is skipped must take them.
        let changed_textures = std::mem::take(&mut panels.textures.set);
        let unused_textures = std::mem::take(&mut panels.textures.free);
        gpu.guard(|| {
            for (id, deltas) in &changed_textures {
                deltas.iter().for_each(|delta| {
                    self.panels.update_texture(&gpu.device, &gpu.queue, *id, delta)
                });
            }
        })?;
        let frame = self.acquire()?;
        // A window of no size is not retried, since it has nothing to draw on until it is resized.
        let retry = frame.is_none() && !self.size().contains(&0);
        let mut prepared = Ok(());
        if let Some(frame) = frame {
            // The panels are drawn even if the world cannot be, so that the reason can be read.
            if let Some(world) = world {
                prepared = self.painter.show(world);
            }

            gpu.guard(|| self.paint(frame, scene, &panels))?;
        }
        unused_textures.iter().for_each(|id| self.panels.free_texture(id));
        prepared.map(|()| retry)
    }

    fn paint(&mut self, frame: wgpu::SurfaceTexture, scene: &Scene, panels: &Panels) {
        let Gpu { device, queue, .. } = &self.gpu;
        let (width, height) = (self.config.width, self.config.height);
        let target = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [width, height],
            pixels_per_point: panels.pixels_per_point,
        };
        let mut encoder = self.gpu.commands().encoder;
        self.painter.prepare(&mut encoder, scene);
        let uploads =
            self.panels.update_buffers(device, queue, &mut encoder, &panels.shapes, &target);
        let mut pass = Painter::begin(&mut encoder, &frame.texture).forget_lifetime();
        // The world is clipped to its view, and wgpu wants that to lie within the surface.
        let x = (scene.corner.x as u32).min(width);
        let y = (scene.corner.y as u32).min(height);
        let size = scene.camera.size;
        pass.set_scissor_rect(x, y, size.width.min(width - x), size.height.min(height - y));
        self.painter.draw(&mut pass);
        self.panels.render(&mut pass, &panels.shapes, &target);
        drop(pass);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        // On Wayland this holds back redraws while the window is hidden, where presenting would
        // block.
        self.window.pre_present_notify();
        queue.present(frame);
    }
}
