//! An open device: its resources, its readbacks, and its failures as errors.

use std::any::{Any, TypeId};
use std::future::poll_fn;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
#[cfg(test)]
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::Poll;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use wgpu::{Buffer, BufferUsages, ComputePipeline, DeviceType, Features};

use super::adapter::{candidates, describe, first_working, instance};
use super::wait::{block_on, may_block, ready};
use crate::messages::error::{Error, Result};

/// An open device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::Adapter,

    fault: Arc<OnceLock<String>>,
    shared: Arc<Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>>,
    /// Replaces a piece of every shader, so that tests can prove that a wrong one is caught.
    #[cfg(test)]
    pub sabotage: Option<(&'static str, &'static str)>,
    /// Counts down with each allocation. The one that finds it at 1 runs out of memory.
    #[cfg(test)]
    pub allocations_left: Arc<AtomicI64>,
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
        let (device, queue) = block_on(adapter.request_device(&request))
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
            device,
            queue,
            adapter: adapter.clone(),
            fault,
            shared: Arc::default(),
            #[cfg(test)]
            sabotage: None,
            #[cfg(test)]
            allocations_left: Arc::default(),
        })
    }

    pub fn name(&self) -> String {
        describe(&self.adapter)
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == DeviceType::Cpu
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
        result.map_err(|_| Error::DeviceLost(self.fault.get_or_init(|| "the driver gave up".into()).clone()))
    }

    /// Waits for a callback to fill `answer`. It came no sooner than the first time returned, and no
    /// later than the second.
    async fn until<T>(&self, answer: &OnceLock<T>) -> Result<RangeInclusive<Duration>> {
        let (started, mut still_busy) = (Instant::now(), Duration::ZERO);
        poll_fn(|context| {
            let patience =
                if may_block() { wgpu::PollType::wait_indefinitely() } else { wgpu::PollType::Poll };
            self.guard(|| self.device.poll(patience))?
                .map_err(|error| Error::DeviceLost(error.to_string()))?;
            let (elapsed, answered) = (started.elapsed(), answer.get().is_some());
            if may_block() || !answered {
                still_busy = elapsed;
            }
            if answered {
                return Poll::Ready(Ok(still_busy..=elapsed));
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await
    }

    /// Waits until everything submitted is done.
    pub async fn idle(&self) -> Result<()> {
        let done = Arc::new(OnceLock::new());
        let reported = done.clone();
        self.queue.on_submitted_work_done(move || *reported.get_or_init(|| ()));
        self.until(&done).await.map(drop)
    }

    /// Creates resources. Running out of GPU memory here is an error that leaves the device usable.
    pub fn allocate<T>(&self, create: impl FnOnce() -> T) -> Result<T> {
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let [invalid, exhausted] = scopes.map(|filter| self.device.push_error_scope(filter));
        let created = create();
        let (exhausted, invalid) =
            (ready(exhausted.pop()).flatten().is_some(), ready(invalid.pop()).flatten());
        #[cfg(test)]
        let exhausted = exhausted || self.allocations_left.fetch_sub(1, Ordering::Relaxed) == 1;
        self.check()?;
        let name = self.name();
        match (exhausted, invalid) {
            (true, _) => {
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

    /// Submits `encoder`, and hands over the first `size` bytes of a `MAP_READ` buffer once they are there.
    /// Also returns the least and the most time that the work can have taken.
    pub async fn read<T>(
        &self,
        encoder: wgpu::CommandEncoder,
        buffer: &Buffer,
        size: u64,
        with: impl FnOnce(&[u8]) -> T,
    ) -> Result<(T, RangeInclusive<Duration>)> {
        let started = Instant::now();
        self.submit(encoder)?;
        let mapped = Arc::new(OnceLock::new());
        let reported = mapped.clone();
        buffer.map_async(wgpu::MapMode::Read, ..size, move |outcome| drop(reported.set(outcome)));
        let submitting = started.elapsed();
        let (least, most) = self.until(&mapped).await?.into_inner();
        let bytes =
            buffer.get_mapped_range(..size).map_err(|_| Error::DeviceLost("a readback failed".into()))?;
        let result = with(&bytes);
        drop(bytes);
        buffer.unmap();
        Ok((result, submitting + least..=submitting + most))
    }

    /// Compiles a shader whose entry point is `main`. `None` leaves wgpu to work the layout out.
    pub fn compile(&self, wgsl: String, layout: Option<&wgpu::PipelineLayout>) -> ComputePipeline {
        #[cfg(test)]
        let wgsl = self.sabotage.map_or(wgsl.clone(), |(right, wrong)| wgsl.replace(right, wrong));
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout,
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
