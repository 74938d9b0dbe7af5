//! An open device: its resources, and its failures as errors.

use std::any::{Any, TypeId};
use std::panic::{AssertUnwindSafe, catch_unwind};
#[cfg(test)]
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::{block_on, ready};
use rustc_hash::FxHashMap;
use wgpu::{Buffer, BufferUsages, ComputePipeline, DeviceType, Features};

use super::adapter::{
    Preference, can_compute, card_memory, describe, first_working, headless_candidates,
};
use super::owned::Owned;

/// What the holder of a [`Gpu`] does while the device is at work or a shader is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiting {
    /// Its thread sleeps until the answer comes, which is the quickest.
    Block,
    /// Its future yields, so that a viewer can answer input. A browser allows nothing else.
    Poll,
}

impl Waiting {
    /// How a thread waits when it has no screen to keep live.
    const IN_BACKGROUND: Self = if emberlife_base::IN_BROWSER { Self::Poll } else { Self::Block };
}

/// An open device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::Adapter,
    /// The bytes that one world may take on it, where wgpu itself would not say when it is full.
    pub memory: u64,
    /// This handle's own way of waiting. Other clones may have the other.
    pub waiting: Waiting,
    preference: Preference,
    /// Set if the adapter has turned out unable to run the shaders.
    unfit: Arc<OnceLock<()>>,

    fault: Arc<OnceLock<String>>,
    shared: Arc<Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>>,
    /// Replaces a piece of every shader, so that tests can prove that a wrong one is caught.
    #[cfg(test)]
    pub sabotage: Option<(&'static str, &'static str)>,
    /// Has a software adapter treated as a real GPU.
    #[cfg(test)]
    pub poses_as_card: bool,
    /// Counts down with each submission. The one that finds it at 1 is dropped.
    #[cfg(test)]
    pub submissions_left: Arc<AtomicI64>,
    /// Counts down with each allocation. The one that finds it at 1 runs out of memory.
    #[cfg(test)]
    pub allocations_left: Arc<AtomicI64>,
    /// The milliseconds after its submission before which no work is known to be done.
    #[cfg(test)]
    pub lateness: Arc<AtomicU64>,
}

impl Gpu {
    /// Opens the best adapter, or the best whose description contains `wanted`.
    pub fn headless(wanted: Option<&str>) -> Result<Gpu> {
        Self::preferred(&Preference::named(wanted))
    }

    pub fn preferred(preference: &Preference) -> Result<Gpu> {
        block_on(Self::best(preference))
    }

    pub async fn best(preference: &Preference) -> Result<Gpu> {
        let open =
            async |adapter: &wgpu::Adapter| Self::open(adapter, adapter.limits(), preference).await;
        first_working(headless_candidates(preference).await?, open).await
    }

    pub async fn open(
        adapter: &wgpu::Adapter,
        limits: wgpu::Limits,
        preference: &Preference,
    ) -> Result<Gpu> {
        let request = wgpu::DeviceDescriptor {
            required_features: adapter.features() & Features::SUBGROUP,
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&request).await.map_err(|error| {
            Error::Unavailable(format!("cannot open {}: {error}", describe(adapter)))
        })?;
        let fault = Arc::new(OnceLock::new());
        let on_loss = fault.clone();
        let on_error = fault.clone();
        device.set_device_lost_callback(move |reason, text| {
            on_loss.get_or_init(|| {
                if text.is_empty() { format!("{reason:?}").to_lowercase() } else { text }
            });
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| error.to_string());
        }));
        Ok(Gpu {
            device,
            queue,
            adapter: adapter.clone(),
            memory: card_memory(),
            waiting: Waiting::IN_BACKGROUND,
            preference: preference.clone(),
            unfit: Arc::default(),
            fault,
            #[cfg(test)]
            submissions_left: Arc::default(),
            shared: Arc::default(),
            #[cfg(test)]
            sabotage: None,
            #[cfg(test)]
            poses_as_card: false,
            #[cfg(test)]
            allocations_left: Arc::default(),
            #[cfg(test)]
            lateness: Arc::default(),
        })
    }

    /// The same device, for a viewer's own thread.
    pub fn polled(self) -> Self {
        Self { waiting: Waiting::Poll, ..self }
    }

    /// The same device, for work that goes on beside a viewer.
    pub fn for_background(&self) -> Self {
        Self { waiting: Waiting::IN_BACKGROUND, ..self.clone() }
    }

    pub fn name(&self) -> String {
        describe(&self.adapter)
    }

    /// Whether it can run the engine. Otherwise it can only draw.
    pub fn can_compute(&self) -> bool {
        can_compute(&self.adapter)
    }

    pub fn is_software(&self) -> bool {
        #[cfg(test)]
        if self.poses_as_card {
            return false;
        }
        self.adapter.get_info().device_type == DeviceType::Cpu
    }

    /// Another device on the same adapter. A browser's adapters give only one.
    pub fn twin(&self) -> Result<Gpu> {
        if emberlife_base::IN_BROWSER {
            return Err(Error::Unavailable(format!("{} is in use", self.name())));
        }
        let twin = block_on(Self::open(&self.adapter, self.device.limits(), &self.preference))?;
        #[cfg(test)]
        let twin = Gpu { sabotage: self.sabotage, ..twin };
        Ok(twin)
    }

    /// Gives the device up. Returns the error to report.
    pub fn lose(&self, cause: &str) -> Error {
        Error::DeviceLost(self.fault.get_or_init(|| cause.into()).clone())
    }

    /// Gives the adapter up too.
    pub fn condemn(&self, cause: &str) -> Error {
        self.unfit.get_or_init(|| ());
        self.lose(&format!("{} {cause}", self.name()))
    }

    pub fn is_condemned(&self) -> bool {
        self.unfit.get().is_some()
    }

    /// What to ask for once this device is lost.
    pub fn successor(&self) -> Preference {
        let mut preference = self.preference.clone();
        preference.shunned.extend(self.is_condemned().then(|| self.name()));
        preference
    }

    /// The one `T` that all users of this device share, made when it is first asked for.
    pub fn shared<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let value = shared.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(make())).clone();
        value.downcast().expect("each value is filed under its own type")
    }

    /// Fails once the device has been lost or has reported an error: nothing on it can be trusted.
    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |cause| Err(Error::DeviceLost(cause.clone())))
    }

    /// Runs code that panics when the driver reports a lost device, as parts of wgpu and egui do.
    pub fn guard<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        let result = catch_unwind(AssertUnwindSafe(call));
        self.check()?;
        result.map_err(|_| self.lose("the driver gave up"))
    }

    /// Creates resources. Running out of GPU memory here is an error that leaves the device usable,
    /// except in a browser, which answers too late. There it counts as a lost device.
    pub fn allocate<T>(&self, create: impl FnOnce() -> T) -> Result<T> {
        if emberlife_base::IN_BROWSER {
            return self.check().map(|()| create());
        }
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let [invalid, exhausted] = scopes.map(|filter| self.device.push_error_scope(filter));
        let created = create();
        let exhausted = ready(exhausted.pop()).flatten().is_some();
        let invalid = ready(invalid.pop()).flatten();
        #[cfg(test)]
        let exhausted = exhausted || self.allocations_left.fetch_sub(1, Ordering::Relaxed) == 1;
        self.check()?;
        let name = self.name();
        match (exhausted, invalid) {
            (true, _) => Err(Error::Unavailable(format!(
                "{name} is out of memory; use a smaller world or picture"
            ))),
            (_, Some(error)) => {
                Err(Error::Unavailable(format!("this is beyond the limits of {name}: {error}")))
            }
            _ => Ok(created),
        }
    }

    /// A buffer with `usage` that can also be copied to. It can be copied from as well, unless it
    /// is a `MAP_READ` buffer, for which wgpu forbids that.
    pub fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> Owned<Buffer> {
        let copied_from =
            if usage == BufferUsages::MAP_READ { usage } else { BufferUsages::COPY_SRC };
        let usage = usage | copied_from | BufferUsages::COPY_DST;
        Owned(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    pub fn buffer_of(&self, bytes: &[u8], usage: BufferUsages) -> Owned<Buffer> {
        // An empty buffer cannot be bound.
        let buffer = self.buffer("contents", bytes.len().max(16) as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    /// A storage buffer of at least `size` bytes, which may hold old data. It comes from a small
    /// pool, and is handed out again once the caller has dropped every clone of it.
    pub fn recycled(&self, size: u64) -> Result<Arc<Owned<Buffer>>> {
        // One being drawn, one being filled, and one for a picture.
        const MOST_KEPT: usize = 3;
        let pool = self.shared(Mutex::<Vec<Arc<Owned<Buffer>>>>::default);
        let mut pool = pool.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(free) =
            pool.iter().find(|buffer| Arc::strong_count(buffer) == 1 && buffer.size() >= size)
        {
            return Ok(free.clone());
        }
        // The size is rounded up to a multiple of 256 KiB, so that a slightly larger request can
        // reuse the buffer.
        let buffer = Arc::new(self.allocate(|| {
            self.buffer("recycled", size.next_multiple_of(1 << 18), BufferUsages::STORAGE)
        })?);
        pool.insert(0, buffer.clone());
        pool.truncate(MOST_KEPT);
        Ok(buffer)
    }

    pub fn texture(
        &self,
        size: wgpu::Extent3d,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> Owned<wgpu::Texture> {
        Owned(self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        }))
    }

    /// Compiles a shader whose entry point is `main`. `None` leaves wgpu to work the layout out. A
    /// shader that the driver refuses leaves the device usable, and gives the driver's words.
    pub async fn compile(
        &self,
        wgsl: String,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> Result<ComputePipeline, String> {
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal];
        let [invalid, internal] = filters.map(|filter| self.device.push_error_scope(filter));
        let pipeline = self.pipeline(wgsl, layout);
        let internal = internal.pop();
        let invalid = invalid.pop();
        internal.await.or(invalid.await).map_or(Ok(pipeline), |error| Err(error.to_string()))
    }

    pub(super) fn pipeline(
        &self,
        wgsl: String,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> ComputePipeline {
        #[cfg(test)]
        let wgsl = self.sabotage.map_or(wgsl.clone(), |(right, wrong)| wgsl.replace(right, wrong));
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout,
            module: &self
                .device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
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
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    /// One device for all the tests of a process. With no adapter they fail.
    #[cfg(test)]
    pub fn for_tests() -> Gpu {
        static GPU: OnceLock<Gpu> = OnceLock::new();
        GPU.get_or_init(|| Gpu::headless(None).unwrap()).clone()
    }
}
