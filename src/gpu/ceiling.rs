//! Measures the adapter's limit for bitwise work, to compare the step against.

use std::time::Duration;

use emberlife_base::error::Result;
use web_time::Instant;

use super::pipelines::Pipelines;
use super::shader::Shader;
use crate::device::Gpu;

/// The fewest gates of three inputs that are known to advance a word of Life.
const GATES_FOR_LIFE: f64 = 8.0;

/// The gates that one workgroup of ceiling.wgsl runs: 64 invocations x 12 words x 256 rounds x 12.
const GATES_PER_GROUP: f64 = 64.0 * 12.0 * 256.0 * 12.0;

/// The cells that so many gates would update, with no halo, no shifts and no memory traffic.
const CELLS_PER_GROUP: f64 = 32.0 * GATES_PER_GROUP / GATES_FOR_LIFE;

/// The best rate seen in about `time`, in cell updates a second.
pub async fn ceiling(gpu: &Gpu, time: Duration) -> Result<f64> {
    let pipeline = Pipelines::compiled(gpu, Shader::Ceiling).await?;
    // Nothing reads this buffer back, since only the time matters.
    let results = gpu.buffer("ceiling", 256, wgpu::BufferUsages::STORAGE);
    let bound = gpu.bind(&pipeline.get_bind_group_layout(0), &[results.as_entire_binding()]);
    let mut rows = 1;
    let mut best = 0.0;
    let mut spent = Duration::ZERO;
    while spent < time {
        let started = Instant::now();
        let mut commands = gpu.commands();
        gpu.compute(&mut commands, |recorder| {
            recorder.set_pipeline(&pipeline);
            recorder.set_bind_group(0, &bound, &[]);
            recorder.dispatch_workgroups(256, rows, 1);
        });
        gpu.run(commands).await?;
        let took = started.elapsed();
        best = f64::max(best, f64::from(256 * rows) * CELLS_PER_GROUP / took.as_secs_f64());
        // The first dispatch may include compiling.
        spent += if rows == 1 { Duration::ZERO } else { took };
        // The dispatch doubles until it is long enough to time, or would pass the limit of 65,535
        // workgroups a side.
        if rows == 1 || (took < Duration::from_millis(40) && rows < 1 << 15) {
            rows *= 2;
        }
    }
    Ok(best)
}
