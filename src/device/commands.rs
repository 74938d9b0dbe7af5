//! Submitting work and learning, without blocking, that it was really done.
//!
//! Metal counts a command buffer that the system has killed as finished. So each compute pass ends
//! by adding one to a tally, and each submission that is waited for ends by copying that tally out.
//! A wrong tally is treated as a lost device.

use std::future::poll_fn;
use std::ops::RangeInclusive;
#[cfg(test)]
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::Poll;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use web_time::Instant;
use wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePass, MapMode, PollType};

use super::gpu::{Gpu, Waiting};
use super::owned::Owned;

pub const SEAL_WGSL: &str = include_str!("../../shaders/seal.wgsl");

/// Work that is being recorded.
pub struct Commands {
    pub encoder: CommandEncoder,
    compute_passes: u32,
}

struct Seal {
    pipeline: wgpu::ComputePipeline,
    bound: wgpu::BindGroup,
    count: Owned<Buffer>,
    /// What `count` will be once everything submitted is done.
    expected: Mutex<u32>,
}

/// Work that has been submitted.
pub struct Receipt {
    gpu: Gpu,
    index: wgpu::SubmissionIndex,
    tally: Owned<Buffer>,
    expected: u32,
    /// Filled once the last of its buffers has been mapped.
    mapped: Arc<OnceLock<()>>,
    sent_at: Instant,
}

/// A device's latency, once it has been measured.
#[derive(Default)]
struct Latency(OnceLock<Duration>);

impl Gpu {
    /// The device's counter of finished compute passes, with the shader that adds one to it. They
    /// are made on first use.
    fn tally(&self) -> Arc<Seal> {
        self.shared(|| {
            let pipeline = self.pipeline(SEAL_WGSL.into(), None);
            // The count starts at 1, so that a readback whose copy was dropped, and which holds 0,
            // cannot pass for it.
            let count = self.buffer_of(&1u32.to_ne_bytes(), BufferUsages::STORAGE);
            let bound = self.bind(&pipeline.get_bind_group_layout(0), &[count.as_entire_binding()]);
            Seal { pipeline, bound, count, expected: Mutex::new(1) }
        })
    }

    pub fn commands(&self) -> Commands {
        Commands {
            encoder: self.device.create_command_encoder(&Default::default()),
            compute_passes: 0,
        }
    }

    /// Records a compute pass with the dispatches of `record`, and then one that adds 1 to the
    /// tally.
    pub fn compute(&self, commands: &mut Commands, record: impl FnOnce(&mut ComputePass)) {
        let tally = self.tally();
        let mut pass = commands.encoder.begin_compute_pass(&Default::default());
        record(&mut pass);
        pass.set_pipeline(&tally.pipeline);
        pass.set_bind_group(0, &tally.bound, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        commands.compute_passes += 1;
    }

    /// Submits the commands. Returns the submission's index, and what the tally should be once it
    /// is done.
    fn enqueue(&self, commands: Commands) -> Result<(wgpu::SubmissionIndex, u32)> {
        let tally = self.tally();
        let mut expected = tally.expected.lock().unwrap_or_else(PoisonError::into_inner);
        *expected = expected.wrapping_add(commands.compute_passes);
        #[cfg(test)]
        let commands = if self.submissions_left.fetch_sub(1, Ordering::Relaxed) == 1 {
            self.commands()
        } else {
            commands
        };
        Ok((self.guard(|| self.queue.submit([commands.encoder.finish()]))?, *expected))
    }

    /// Submits work that nothing waits for. If its compute passes are lost, the next receipt says
    /// so.
    pub fn submit(&self, commands: Commands) -> Result<()> {
        self.enqueue(commands).map(drop)
    }

    /// Submits work, and returns a receipt to wait on. `readable` is a `MAP_READ` buffer and a
    /// number of bytes at its start, which `take_mapped` can read once the receipt has been waited
    /// for.
    pub fn send(
        &self,
        mut commands: Commands,
        readable: Option<(&Buffer, u64)>,
    ) -> Result<Receipt> {
        let tally = self.buffer("tally", 4, BufferUsages::MAP_READ);
        commands.encoder.copy_buffer_to_buffer(&self.tally().count, 0, &tally, 0, 4);
        let sent_at = Instant::now();
        let (index, expected) = self.enqueue(commands)?;
        let mapped = Arc::new(OnceLock::new());
        // Each mapping's callback holds a clone of `last` and drops it when it is called. Dropping
        // the final clone sets `mapped`, so that happens only once every mapping has ended.
        let last = Arc::new(SetOnDrop(mapped.clone()));
        for (buffer, size) in readable.into_iter().chain([(&*tally, 4)]) {
            let share = last.clone();
            buffer.map_async(MapMode::Read, ..size, move |_| drop(share));
        }

        Ok(Receipt { gpu: self.clone(), index, tally, expected, mapped, sent_at })
    }

    /// How long it takes to hear back from the device when there is no work to wait for. That is a
    /// tenth of a millisecond on most, and 100 ms in a browser that looks for answers on a timer.
    pub async fn latency(&self) -> Result<Duration> {
        if let Some(latency) = self.known_latency() {
            return Ok(latency);
        }
        // The first answer waits behind earlier work, or comes early in the period of a timer.
        self.run(self.commands()).await?;
        let mut least = Duration::MAX;
        for _ in 0..3 {
            least = least.min(*self.send(self.commands(), None)?.time().await?.end());
        }
        Ok(*self.shared(Latency::default).0.get_or_init(|| least))
    }

    pub fn known_latency(&self) -> Option<Duration> {
        self.shared(Latency::default).0.get().copied()
    }

    /// Submits work and waits until it is done.
    pub async fn run(&self, commands: Commands) -> Result<()> {
        self.send(commands, None)?.wait().await.map(drop)
    }

    /// Submits work, and hands over the first `size` bytes of a `MAP_READ` buffer once they are
    /// there.
    pub async fn read<T>(
        &self,
        commands: Commands,
        buffer: &Buffer,
        size: u64,
        with: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.send(commands, Some((buffer, size)))?.wait().await?;
        take_mapped(buffer, size, with)
    }
}

/// Shared by the mappings of one submission, so that the last of them to end sets the flag.
struct SetOnDrop(Arc<OnceLock<()>>);

impl Drop for SetOnDrop {
    fn drop(&mut self) {
        self.0.get_or_init(|| ());
    }
}

/// Reads a buffer whose receipt has been waited for, and frees it for the next submission.
pub fn take_mapped<T>(buffer: &Buffer, size: u64, with: impl FnOnce(&[u8]) -> T) -> Result<T> {
    let bytes = buffer
        .get_mapped_range(..size)
        .map_err(|_| Error::DeviceLost("a readback failed".into()))?;
    let result = with(&bytes);
    drop(bytes);
    buffer.unmap();
    Ok(result)
}

impl Receipt {
    /// Polls the device, at once or with a wait as `patience` says, and returns whether the work is
    /// done and its buffers are mapped.
    fn is_done_after(&self, patience: PollType) -> Result<bool> {
        let polled = self.gpu.guard(|| self.gpu.device.poll(patience))?;
        polled.map_err(|error| Error::DeviceLost(error.to_string()))?;
        #[cfg(test)]
        if self.sent_at.elapsed().as_millis() < self.gpu.lateness.load(Ordering::Relaxed).into() {
            return Ok(false);
        }
        Ok(self.mapped.get().is_some())
    }

    /// Whether waiting would take no time.
    pub fn has_arrived(&self) -> Result<bool> {
        self.is_done_after(PollType::Poll)
    }

    /// Waits until the work is done, and checks the tally. Returns the range of times, from its
    /// submission, in which it ended. If polls find it busy at 16 ms and done at 32 ms, that is `16
    /// ms..=32 ms`. A blocking wait wakes as the work ends, so both ends are then the same.
    pub async fn time(self) -> Result<RangeInclusive<Duration>> {
        let mut still_busy = Duration::ZERO;
        let ended = poll_fn(|context| {
            let is_done = self.is_done_after(match self.gpu.waiting {
                Waiting::Block => {
                    PollType::Wait { submission_index: Some(self.index.clone()), timeout: None }
                }
                Waiting::Poll => PollType::Poll,
            })?;
            let elapsed = self.sent_at.elapsed();
            if self.gpu.waiting == Waiting::Block || !is_done {
                still_busy = elapsed;
            }
            if is_done {
                return Poll::Ready(Ok::<_, Error>(still_busy..=elapsed));
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await?;
        if take_mapped(&self.tally, 4, bytemuck::pod_read_unaligned::<u32>)? != self.expected {
            return Err(self.gpu.lose("the system dropped some of its work"));
        }
        Ok(ended)
    }

    pub async fn wait(self) -> Result<()> {
        self.time().await.map(drop)
    }
}
