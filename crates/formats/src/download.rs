//! A browser's output files, which are downloaded once they are whole.

use std::io::{self, Write};
use std::path::Path;

use emberlife_base::error::Result;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./page.js")]
extern "C" {
    fn download(name: &str, bytes: &[u8]);
}

pub struct AtomicFile {
    name: String,
    bytes: Vec<u8>,
}

impl AtomicFile {
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { name: path.as_ref().display().to_string(), bytes: Vec::new() })
    }

    pub fn commit(self) -> Result<()> {
        download(&self.name, &self.bytes);
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.try_reserve(bytes.len())?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
