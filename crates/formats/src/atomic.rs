//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use emberlife_base::error::{Error, Result};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// File systems allow 255 bytes, and the temporary file's name is 8 longer than its target's.
const LONGEST_NAME: usize = 247;

/// A buffered file that takes its name on [`commit`](Self::commit). Dropped before that, it leaves
/// any older file as it was.
pub struct AtomicFile {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    Replacing(BufWriter<AtomicWriteFile>),
    /// A file with a longer name, which is committed under a short one and then renamed.
    Staged {
        file: BufWriter<AtomicWriteFile>,
        stage: PathBuf,
        target: PathBuf,
    },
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
            Sink::Replacing(file) => commit(file),
            // The file was written under a short name, `stage`, which is removed if the rename
            // fails.
            Sink::Staged { file, stage, target } => commit(file).and_then(|()| {
                fs::rename(&stage, target).inspect_err(|_| drop(fs::remove_file(&stage)))
            }),
            Sink::Direct(mut file) => file.flush(),
        };
        committed.map_err(|error| Error::write(self.path.display(), error))
    }

    fn sink(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Replacing(file) | Sink::Staged { file, .. } => file,
            Sink::Direct(file) => file,
        }
    }
}

fn commit(file: BufWriter<AtomicWriteFile>) -> io::Result<()> {
    file.into_inner()?.commit()
}

/// Chooses how to write to a path, and opens the file that takes the bytes.
fn open(path: &Path) -> io::Result<Sink> {
    let direct = || Ok(Sink::Direct(BufWriter::new(File::options().append(true).open(path)?)));
    match fs::metadata(path) {
        Ok(old) if !old.is_file() => return direct(),
        // A rename would replace a read-only file too, so that is refused here.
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
        // /dev/stdout leads here, and is written in place even if the shell has sent it to a file.
        if target.starts_with("/proc/self/fd") || target.starts_with("/dev/fd") {
            return direct();
        }
        // Links are followed so that the rename replaces the file and not the link to it.
        let Ok(link) = fs::read_link(&target) else { break };
        // A relative link counts from the folder that it is in. An absolute one replaces the path.
        target.pop();
        target.push(link);
    }
    if target.file_name().unwrap_or_default().len() <= LONGEST_NAME {
        return Ok(Sink::Replacing(BufWriter::new(AtomicWriteFile::open(target)?)));
    }
    // The name is too long to make a temporary one from, so a short random name stands in for it.
    let stage = target.with_file_name(format!(".{:x}", RandomState::new().hash_one(&target)));
    let file = AtomicWriteFile::open(&stage)?;
    if let Ok(old) = fs::metadata(&target) {
        file.set_permissions(old.permissions())?;
    }
    Ok(Sink::Staged { file: BufWriter::new(file), stage, target })
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink().flush()
    }
}
