//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::messages::error::{Error, Result};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// A buffered file that takes its name on [`commit`](Self::commit). Dropped before that, it leaves any
/// older file as it was.
pub struct AtomicFile {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    Replacing(BufWriter<AtomicWriteFile>),
    /// A device, a pipe or an open descriptor, which must not be renamed over.
    Direct(BufWriter<File>),
}

impl AtomicFile {
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let sink = open(path).map_err(|error| Error::write(path.display(), error))?;
        Ok(Self { path: path.into(), sink })
    }

    pub fn commit(self) -> Result<()> {
        let committed = match self.sink {
            Sink::Replacing(file) => {
                file.into_inner().map_err(io::Error::from).and_then(AtomicWriteFile::commit)
            }
            Sink::Direct(mut file) => file.flush(),
        };
        committed.map_err(|error| Error::write(self.path.display(), error))
    }

    fn sink(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Replacing(file) => file,
            Sink::Direct(file) => file,
        }
    }
}

fn open(path: &Path) -> io::Result<Sink> {
    let direct = || Ok(Sink::Direct(BufWriter::new(File::options().append(true).open(path)?)));
    match fs::metadata(path) {
        Ok(old) if !old.is_file() => return direct(),
        // A rename would go through regardless.
        Ok(old) if old.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Err(ErrorKind::IsADirectory.into());
    }
    let mut target = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        // Where /dev/stdout leads, even when the shell has sent it to a regular file.
        if target.starts_with("/proc/self/fd") || target.starts_with("/dev/fd") {
            return direct();
        }
        let Ok(link) = fs::read_link(&target) else { break };
        target.pop();
        target.push(link);
    }
    Ok(Sink::Replacing(BufWriter::new(AtomicWriteFile::open(target)?)))
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink().flush()
    }
}
