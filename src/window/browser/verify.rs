//! `#verify`: the built-in suite, on the browser's shader compiler and driver.

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::EngineChoice;

use crate::device::{Gpu, Preference};
use crate::gpu::OnGpu;
use crate::system::page;
use crate::verify::Comparison;
use crate::verify::suite;

/// Returns whether every world agrees.
async fn verify(log: &mut Vec<String>) -> Result<bool> {
    let gpu = Gpu::best(&Preference::default()).await?;
    let runtime = crate::Runtime::new(EngineChoice::Auto).0.with_gpu(gpu.clone()).with_ages();
    log.push(format!("Verifying {} against the reference engine.", gpu.name()));
    let cases = suite::cases();
    for (number, case) in (1..).zip(&cases) {
        page::announce(&format!("Checking world {number} of {}", cases.len()), &log.join("\n"));
        let name = format!("{} -g {}", case.arguments, case.generations);
        match case.check(&runtime, &Progress::idle()).await? {
            Comparison::Agrees(subjects) => log.push(format!("ok  {name} ({subjects})")),
            Comparison::Differs { report, .. } => {
                log.push(format!("{name}\n{report}"));
                return Ok(false);
            }
        }
    }
    log.push(format!("Every cell, age and ghost agrees in all {} worlds.", cases.len()));
    Ok(true)
}

pub async fn show() {
    let mut log = Vec::new();
    let agrees = verify(&mut log).await.map_err(|error| log.push(error.to_string()));
    page::announce(
        if agrees == Ok(true) { "Verified" } else { "The check failed" },
        &log.join("\n"),
    );
}
