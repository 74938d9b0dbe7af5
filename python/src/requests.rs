//! Python's requests, read by attribute. `None` is "not given", and the library has the defaults.

use std::num::NonZeroU64;
use std::path::PathBuf;

use emberlife::{ExportRequest, SearchRequest};
use pyo3::prelude::*;

use crate::errors::OrRaise;

/// `emberlife.exports.Export`.
#[derive(FromPyObject)]
pub struct Export {
    generations: Option<u64>,
    every: Option<NonZeroU64>,
    fps: Option<f64>,
    bounds: Option<[i64; 4]>,
    shows_body: bool,
    scale: Option<f64>,
    palette: Option<PathBuf>,
}

impl Export {
    pub fn request(self) -> PyResult<ExportRequest> {
        let mut request = ExportRequest::default();
        request.generations = self.generations;
        request.every = self.every;
        request.rate = self.fps;
        request.scale = self.scale;
        if let Some(bounds) = self.bounds {
            request = request.with_view(bounds).or_raise()?;
        }
        if self.shows_body {
            request = request.with_view_of_body();
        }
        if let Some(palette) = self.palette {
            request = request.with_palette(&palette.to_string_lossy()).or_raise()?;
        }
        Ok(request)
    }
}

/// `emberlife.soups.Search`.
#[derive(FromPyObject)]
pub struct Search {
    count: u64,
    symmetry: Option<String>,
    root: Option<String>,
    seed: Option<u64>,
    size: Option<[u64; 2]>,
    density: Option<f64>,
    max: Option<u64>,
}

impl Search {
    pub fn request(self) -> SearchRequest {
        let Self { count, symmetry, root, seed, size, density, max } = self;
        SearchRequest { count, symmetry, root, seed, size, density, max }
    }
}
