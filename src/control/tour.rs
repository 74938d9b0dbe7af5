//! The tour: a looping list of patterns, each with its own generation budget.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Speed;
use crate::files::folders::Folders;
use crate::files::open::Source;
use crate::formats::{ReadOptions, parse_toml};
use crate::library::Library;
use crate::life::{Point, Rect};
use crate::messages::error::{Error, Result};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    pattern: PathBuf,
    pub generations: u64,
    speed: Option<u64>,
    view: Option<(i32, i32, NonZeroU32, NonZeroU32)>,
}

impl Stop {
    pub fn source(&self, library: &Library, options: &ReadOptions) -> Result<Source> {
        // A file that happens to lie in the working folder is not what a tour means by a library name.
        match library.find(&self.pattern.to_string_lossy()) {
            Some(entry) => Source::entry(entry, options),
            None => Source::named(&self.pattern, library, options),
        }
    }

    pub fn speed(&self) -> Speed {
        self.speed.map_or(Speed::DEFAULT, Speed::near)
    }

    pub fn view(&self) -> Option<Rect> {
        self.view.map(|(x, y, width, height)| {
            Rect::sized(Point::new(x.into(), y.into()), width.get().into(), height.get().into())
        })
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tour {
    /// Never empty.
    #[serde(rename = "stop")]
    pub stops: Vec<Stop>,
}

impl Tour {
    /// The user's own tour if there is one. If that is broken, the built-in tour and the reason.
    pub fn load(folders: &Folders) -> (Tour, Option<Error>) {
        let built_in =
            || parse_toml(include_str!("../../assets/tour.toml")).expect("the built-in tour parses");
        match folders
            .tour()
            .filter(|path| path.exists())
            .map(|path| Self::read(&path, folders).map_err(|error| error.at(path.display())))
        {
            Some(Ok(tour)) => (tour, None),
            failed => (built_in(), failed.and_then(Result::err)),
        }
    }

    fn read(path: &Path, folders: &Folders) -> Result<Tour> {
        let mut tour: Tour = parse_toml(&std::fs::read_to_string(path).map_err(Error::invalid)?)?;
        if tour.stops.is_empty() {
            return Err(Error::invalid("a tour needs at least one [[stop]]"));
        }
        let library = folders.library();
        for stop in &mut tour.stops {
            let beside = path.parent().unwrap_or(path).join(&stop.pattern);
            if beside.is_file() {
                stop.pattern = beside;
            } else {
                stop.source(&library, &ReadOptions::default())?;
            }
        }
        Ok(tour)
    }
}
