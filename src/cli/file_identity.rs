//! Tells whether two names lead to one file, even one that is not there yet.

use std::fs;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

pub struct FileIdentity {
    path: Option<PathBuf>,
    /// Only of a regular file. A terminal or a pipe can take two streams and lose neither.
    handle: Option<Handle>,
}

impl FileIdentity {
    pub fn of(path: &Path) -> Self {
        if path.exists() && !path.is_file() {
            // Opening a named pipe would wait for its other end.
            return Self { path: std::path::absolute(path).ok(), handle: None };
        }
        Self { path: Some(destination(path)), handle: Handle::from_path(path).ok() }
    }

    pub fn stdin() -> Self {
        Self { path: None, handle: Handle::stdin().ok() }
    }

    pub fn stdout() -> Self {
        Self { path: None, handle: Handle::stdout().ok() }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.path.is_some() && self.path == other.path)
            || (self.handle.is_some() && self.handle == other.handle)
    }
}

/// The path at which writing to `path` would put a file, with symbolic links followed. If `a.rle`
/// links to a `b.rle` that does not exist yet, this gives the full path of `b.rle`, where
/// `canonicalize` would fail.
fn destination(path: &Path) -> PathBuf {
    // With `./` in front, even a bare name has a folder to resolve.
    let mut target = Path::new(".").join(path);
    for _ in 0..MAX_LINKS {
        let Ok(link) = fs::read_link(&target) else { break };
        // A link is counted from the folder that it is in.
        target.pop();
        target.push(link);
    }
    // The file may not exist, so only its folder is made canonical.
    match (target.parent().map(fs::canonicalize), target.file_name()) {
        (Some(Ok(folder)), Some(name)) => folder.join(name),
        _ => target,
    }
}
