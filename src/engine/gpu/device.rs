//! Finding an adapter, opening it, and turning its failures into errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};

use rustc_hash::FxHashMap;
use wgpu::{Buffer, BufferUsages, ComputePipeline, DeviceType, Features};

use super::layouts::Layouts;
use super::shader::{Shader, Shape};
use crate::messages::error::{Error, Result};

const INSTALL_ADVICE: &str = if cfg!(target_os = "linux") {
    "install a Vulkan driver (on Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)"
} else {
    "install or update the graphics driver"
};

/// Compiled steps kept for reuse. Each rule takes up to four, and a few megabytes each.
const KEPT_PIPELINES: usize = 48;

type Compilation = Arc<OnceLock<ComputePipeline>>;

/// An open device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::Adapter,
    pub(super) layouts: Layouts,
    fault: Arc<OnceLock<String>>,
    pipelines: Arc<Mutex<FxHashMap<Shader, Compilation>>>,
    /// Replaces a piece of every shader, so that tests can prove that a wrong one is caught.
    #[cfg(test)]
    pub sabotage: Option<(&'static str, &'static str)>,
}

/// A wgpu instance that heeds `WGPU_BACKEND` and the like.
pub fn instance(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // The schedule bounds its own dispatch sizes, and checking them would add a dispatch to each pass.
    descriptor.flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(descriptor.with_env())
}

pub fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({:?})", info.name, info.backend)
}

/// The adapters that can run the engine, best first.
fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| {
        let limits = adapter.limits();
        adapter.get_downlevel_capabilities().flags.contains(
            wgpu::DownlevelFlags::COMPUTE_SHADERS
                | wgpu::DownlevelFlags::INDIRECT_EXECUTION
                | wgpu::DownlevelFlags::FRAGMENT_STORAGE,
        ) && limits.max_texture_dimension_2d >= 8192
            && limits.max_storage_buffers_per_shader_stage >= 5
    });
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let ranks =
            [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu, DeviceType::Other];
        (
            ranks.iter().position(|&kind| kind == info.device_type).unwrap_or(ranks.len()),
            info.backend == wgpu::Backend::Gl,
        )
    });
    adapters
}

/// The adapters whose description contains `wanted`, best first. There is at least one.
pub fn candidates(instance: &wgpu::Instance, wanted: Option<&str>) -> Result<Vec<wgpu::Adapter>> {
    let mut found = adapters(instance);
    if found.is_empty() {
        return Err(Error::Unavailable(format!("no GPU adapter was found; {INSTALL_ADVICE}")));
    }
    let names = found.iter().map(describe).collect::<Vec<_>>().join(", ");
    let wanted = wanted.unwrap_or_default();
    found.retain(|adapter| describe(adapter).to_lowercase().contains(&wanted.to_lowercase()));
    if found.is_empty() {
        return Err(Error::invalid(format!("no adapter matches {wanted:?}; this machine has: {names}")));
    }
    Ok(found)
}

/// What `open` makes of the first adapter that it accepts, or why it refused the best one.
pub fn first_working<T>(
    adapters: Vec<wgpu::Adapter>,
    open: impl Fn(&wgpu::Adapter) -> Result<T>,
) -> Result<T> {
    let mut failure = None;
    for adapter in adapters {
        match open(&adapter) {
            Ok(opened) => return Ok(opened),
            Err(error) => failure = failure.or(Some(error.to_string())),
        }
    }
    Err(Error::Unavailable(format!("{}; {INSTALL_ADVICE}", failure.unwrap_or_default())))
}

impl Gpu {
    /// Opens the best adapter, or the best whose description contains `wanted`.
    pub fn headless(wanted: Option<&str>) -> Result<Gpu> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle;
        // Starting GL takes as long as a small job, so it is tried only when nothing else offers.
        let primary =
            instance(wgpu::InstanceDescriptor { backends: wgpu::Backends::PRIMARY, ..descriptor() });
        let adapters =
            candidates(&primary, wanted).or_else(|_| candidates(&instance(descriptor()), wanted))?;
        first_working(adapters, |adapter| Self::open(adapter, adapter.limits()))
    }

    pub fn open(adapter: &wgpu::Adapter, limits: wgpu::Limits) -> Result<Gpu> {
        let request = wgpu::DeviceDescriptor {
            required_features: adapter.features() & Features::SUBGROUP,
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&request))
            .map_err(|error| Error::Unavailable(format!("cannot open {}: {error}", describe(adapter))))?;
        let fault = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (fault.clone(), fault.clone());
        device.set_device_lost_callback(move |reason, text| {
            on_loss.get_or_init(|| if text.is_empty() { format!("{reason:?}").to_lowercase() } else { text });
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| error.to_string());
        }));
        Ok(Gpu {
            layouts: Layouts::new(&device),
            device,
            queue,
            adapter: adapter.clone(),
            fault,
            pipelines: Arc::default(),
            #[cfg(test)]
            sabotage: None,
        })
    }

    pub fn name(&self) -> String {
        describe(&self.adapter)
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == DeviceType::Cpu
    }

    /// The kernel shapes that this adapter can run, fastest first.
    pub fn shapes(&self) -> Vec<Shape> {
        let subgroups = self.device.features().contains(Features::SUBGROUP);
        let fits_tall = self.adapter.get_info().subgroup_min_size >= Shape::Tall.lanes();
        match (subgroups, self.is_software()) {
            (true, true) if fits_tall => vec![Shape::Tall, Shape::Portable, Shape::Wide],
            (true, false) => vec![Shape::Wide, Shape::Portable],
            _ => vec![Shape::Portable],
        }
    }

    /// Fails once the device has been lost or has reported an error: nothing on it can be trusted.
    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |cause| Err(Error::DeviceLost(cause.clone())))
    }

    /// Runs code that panics when the driver reports a lost device, as parts of wgpu and egui do.
    pub fn guard<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        let result = catch_unwind(AssertUnwindSafe(call));
        self.check()?;
        result.map_err(|_| Error::DeviceLost(self.fault.get_or_init(|| "the driver gave up".into()).clone()))
    }

    /// Blocks until everything submitted is done.
    pub fn wait(&self) -> Result<()> {
        self.guard(|| self.device.poll(wgpu::PollType::wait_indefinitely()))?
            .map(drop)
            .map_err(|error| Error::DeviceLost(error.to_string()))
    }

    /// Creates resources. Running out of GPU memory here is an error that leaves the device usable.
    pub fn allocate<T>(&self, create: impl FnOnce() -> T) -> Result<T> {
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let [invalid, exhausted] = scopes.map(|filter| self.device.push_error_scope(filter));
        let created = create();
        let (exhausted, invalid) = (pollster::block_on(exhausted.pop()), pollster::block_on(invalid.pop()));
        self.check()?;
        let name = self.name();
        match (exhausted, invalid) {
            (Some(_), _) => {
                Err(Error::Unavailable(format!("{name} is out of memory; use a smaller world or picture")))
            }
            (_, Some(error)) => {
                Err(Error::Unavailable(format!("this is beyond the limits of {name}: {error}")))
            }
            _ => Ok(created),
        }
    }

    /// A buffer that can be copied to and, unless it is for mapping, from.
    pub fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> Buffer {
        let copied_from = if usage == BufferUsages::MAP_READ { usage } else { BufferUsages::COPY_SRC };
        let usage = usage | copied_from | BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn buffer_of(&self, bytes: &[u8], usage: BufferUsages) -> Buffer {
        // An empty buffer cannot be bound.
        let buffer = self.buffer("contents", bytes.len().max(16) as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    pub fn texture(
        &self,
        size: wgpu::Extent3d,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.guard(|| self.queue.submit([encoder.finish()])).map(drop)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Submits `encoder`, waits, and hands over the first `size` bytes of a `MAP_READ` buffer.
    pub fn read<T>(
        &self,
        encoder: wgpu::CommandEncoder,
        buffer: &Buffer,
        size: u64,
        with: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.submit(encoder)?;
        let (sender, receiver) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, ..size, move |mapped| drop(sender.send(mapped)));
        self.wait()?;
        let lost = || Error::DeviceLost("a readback failed".into());
        receiver.recv().ok().and_then(Result::ok).ok_or_else(lost)?;
        let result = with(&buffer.get_mapped_range(..size).map_err(|_| lost())?);
        buffer.unmap();
        Ok(result)
    }

    fn pipelines(&self) -> MutexGuard<'_, FxHashMap<Shader, Compilation>> {
        self.pipelines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The compiled shader, or `None` while another thread compiles it.
    pub(super) fn try_pipeline(&self, shader: Shader) -> Option<ComputePipeline> {
        let mut pipelines = self.pipelines();
        if pipelines.len() >= KEPT_PIPELINES && !pipelines.contains_key(&shader) {
            pipelines.retain(|kept, compiled| !matches!(kept, Shader::Step(_)) || compiled.get().is_none());
        }
        let compilation = pipelines.entry(shader).or_insert_with(|| {
            let (gpu, compilation) = (self.clone(), Compilation::default());
            let shared = compilation.clone();
            std::thread::spawn(move || {
                shared.get_or_init(|| gpu.compile(shader));
            });
            compilation
        });
        compilation.get().cloned()
    }

    /// The compiled shader, waiting for it if need be.
    pub(super) fn pipeline(&self, shader: Shader) -> ComputePipeline {
        let compilation = self.pipelines().entry(shader).or_default().clone();
        compilation.get_or_init(|| self.compile(shader)).clone()
    }

    fn compile(&self, shader: Shader) -> ComputePipeline {
        let wgsl = shader.wgsl();
        #[cfg(test)]
        let wgsl = self.sabotage.map_or(wgsl.clone(), |(right, wrong)| wgsl.replace(right, wrong));
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: self.layouts.of(&self.device, shader).as_ref(),
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }

    /// A bind group whose bindings are numbered in order.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource: resource.clone() })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// One device for all the tests of a process. With no adapter they fail.
    #[cfg(test)]
    pub fn for_tests() -> Gpu {
        static GPU: OnceLock<Gpu> = OnceLock::new();
        GPU.get_or_init(|| Gpu::headless(None).unwrap()).clone()
    }
}
