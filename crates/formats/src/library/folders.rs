//! Lists the pattern files in a folder as entries of the library.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Entry, Kind, key};
use crate::{Format, Packing};

/// The files in a folder and its subfolders, but for hidden ones. Files at the top come first, so
/// that they keep their names whatever the subfolders hold.
fn visible_files(folder: &Path) -> Vec<PathBuf> {
    // Depth 0 is the folder itself, which is entered even if its own name is hidden.
    let is_shown = |file: &walkdir::DirEntry| {
        file.depth() == 0 || !file.file_name().as_encoded_bytes().starts_with(b".")
    };
    let listing = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_shown);
    let mut files: Vec<_> = listing.flatten().filter(|file| file.file_type().is_file()).collect();
    files.sort_by(|a, b| {
        (a.depth() > 1, a.path().as_os_str()).cmp(&(b.depth() > 1, b.path().as_os_str()))
    });
    files.into_iter().map(walkdir::DirEntry::into_path).collect()
}

/// Adds an entry for each file in a folder that has a pattern's extension, or no extension.
pub(super) fn add_files(entries: &mut Vec<Entry>, folder: &Path, kind: Kind) {
    let mut taken: HashSet<String> = entries.iter().flat_map(|entry| entry.keys.clone()).collect();
    for path in visible_files(folder) {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let unzipped = match Packing::of_path(&path) {
            Packing::Gzip => &file_name[..file_name.len() - ".gz".len()],
            Packing::Plain => &file_name,
        };
        let name = match unzipped.rsplit_once('.') {
            Some(_) if Format::of_path(&path).is_none() => continue,
            Some((name, _)) => name,
            None => unzipped,
        };
        let subfolder = path
            .parent()
            .and_then(|parent| parent.strip_prefix(folder).ok())
            .unwrap_or(Path::new(""));
        let subfolder = subfolder.to_string_lossy().replace('\\', "/");
        // A name never changes its meaning because a file was added, so a file whose name is taken
        // goes by its path in the folder.
        let id = if !taken.contains(&key(name)) {
            name.into()
        } else if subfolder.is_empty() {
            file_name.clone()
        } else {
            format!("{subfolder}/{file_name}")
        };
        let description = if kind == Kind::Golly { subfolder } else { path.display().to_string() };
        let id = id.to_lowercase().replace([' ', '_'], "-");
        let entry = Entry::of_file(id, name.into(), kind, description, path);
        taken.extend(entry.keys.clone());
        entries.push(entry);
    }
}
