//! Finding a tour, and reading the patterns of its stops.

use std::path::Path;

use emberlife_base::error::{Error, Result};
use emberlife_formats::ReadOptions;
use emberlife_formats::library::Library;

use super::disk::on_disk;
use crate::control::effect::FoundTour;
use crate::control::{Stop, Tour, TourChoice};
use crate::files::folders::Folders;
use crate::files::open::Source;
use crate::files::patterns;

pub fn read_stop(stop: &Stop, library: &Library, options: &ReadOptions) -> Result<Source> {
    let Some(name) = &stop.pattern else {
        let text = stop.cells.as_deref().unwrap_or_default();
        return Ok(Source::Pattern(
            patterns::read(text.as_bytes(), "cells", options)?.into(),
            None,
        ));
    };
    // A file that happens to lie in the working folder is not what a tour means by a library name.
    match library.find(&name.to_string_lossy()) {
        Some(entry) => Source::entry(entry, options),
        None if name.as_os_str() == "-" => Err(Error::invalid("a tour cannot read standard input")),
        None => Source::named(name, library, options),
    }
}

/// Reads a tour's file, which lies in `folder` if it is on a disk. A stop's pattern is a file in that
/// folder if there is one, and otherwise a name in the library or a path.
fn parse(bytes: &[u8], folder: Option<&Path>, folders: &Folders) -> Result<Tour> {
    let text =
        str::from_utf8(bytes).map_err(|_| Error::invalid("a tour must be saved as UTF-8"))?;
    let mut tour = Tour::parse(text)?;
    let library = folders.library();
    let rules = folders.rulebook();
    let options = ReadOptions { rules: Some(&rules), ..ReadOptions::default() };
    for (number, stop) in (1..).zip(&mut tour.stops) {
        let beside_tour = folder.zip(stop.pattern.as_ref()).map(|(folder, name)| folder.join(name));
        if let Some(path) = beside_tour.filter(|path| path.is_file()) {
            // A bare name would be looked for in the library first.
            stop.pattern = Some(Path::new(".").join(path));
        }
        // Each is read now, so that a mistake is reported before the tour starts.
        read_stop(stop, &library, &options).map_err(|error| error.at(format!("stop {number}")))?;
    }
    Ok(tour)
}

fn read_file(path: &Path, folders: &Folders) -> Result<Tour> {
    let tour = match std::fs::read(path) {
        Ok(bytes) => parse(&bytes, path.parent(), folders),
        Err(_) if !path.exists() => Err(Error::invalid(format!(
            "there is no such file; the built-in tours are {}",
            Tour::built_in_names()
        ))),
        Err(error) => Err(Error::invalid(format!("cannot be read: {error}"))),
    };
    tour.map_err(|error| error.at(path.display()))
}

pub fn find(choice: TourChoice, folders: &Folders) -> Result<FoundTour> {
    let found = |tour| FoundTour { tour, trouble: None, file: None };
    match choice {
        TourChoice::Usual => {
            let own = folders.tour().filter(|path| path.exists());
            Ok(match own.map(|path| read_file(&path, folders)) {
                None => found(Tour::classic()),
                Some(Ok(tour)) => found(tour),
                Some(Err(error)) => {
                    FoundTour { trouble: Some(error.to_string()), ..found(Tour::classic()) }
                }
            })
        }
        TourChoice::Named(name) => match Tour::built_in(&name.to_string_lossy()) {
            Some(tour) => Ok(found(tour)),
            None => Ok(FoundTour { file: on_disk(&name), ..found(read_file(&name, folders)?) }),
        },
        TourChoice::Upload(file) => {
            parse(&file.bytes, None, folders).map(found).map_err(|error| error.at(&file.name))
        }
    }
}
