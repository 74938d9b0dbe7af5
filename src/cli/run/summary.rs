//! The line that `run` prints about a generation.

use std::fmt;
use std::time::Duration;

use emberlife_base::error::Result;
use emberlife_base::executor::Blocking;
use emberlife_engine::Universe;
use emberlife_life::{Rect, Soup};
use serde::Serialize;

use crate::device::Gpu;
use crate::gpu::OnGpu;

/// Scripts depend on these names.
#[derive(Serialize)]
pub struct Summary {
    generation: u64,
    population: u128,
    bounds: Option<[i64; 4]>,
    rule: String,
    engine: &'static str,
    adapter: Option<String>,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
}

impl Summary {
    pub fn of(universe: &Universe, elapsed: Duration, soup: Option<Soup>) -> Result<Self> {
        let adapter = universe.runtime().opened_gpu().map(Gpu::name);
        Ok(Self {
            generation: universe.generation(),
            population: universe.population(),
            bounds: universe.bounds().block()?.map(Rect::corners),
            rule: universe.spec().to_string(),
            engine: universe.engine_kind().option(),
            adapter,
            seconds: elapsed.as_micros() as f64 / 1e6,
            seed: soup.map(|soup| soup.seed()),
        })
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("a summary is plain data")
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { generation, population, rule, seconds, .. } = self;
        let bounds = self.bounds.map_or(String::new(), |[x0, y0, x1, y1]| {
            format!(", bounds ({x0}, {y0}) to ({x1}, {y1})")
        });
        let engine = match (self.engine, &self.adapter) {
            ("hash", _) => "HashLife",
            ("stream", _) => "StreamLife",
            ("reference", _) => "the reference engine",
            ("gpu", Some(adapter)) => adapter,
            _ => "the CPU",
        };
        write!(
            f,
            "generation {generation}, population {population}{bounds}, rule {rule}, {seconds:.2} \
             s on {engine}"
        )
    }
}
