//! A browser's output files, which are downloaded once they are whole.

use std::io::{self, Write};
use std::path::Path;

use crate::error::Result;
use crate::page;

pub struct AtomicFile {
    name: String,
    bytes: Vec<u8>,
}

impl AtomicFile {
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { name: path.as_ref().display().to_string(), bytes: Vec::new() })
    }

    pub fn commit(self) -> Result<()> {
        page::download(&self.name, &self.bytes);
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
