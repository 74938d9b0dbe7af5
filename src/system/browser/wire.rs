//! The messages between the page and its worker, which share no memory. They go as JSON.

use emberlife_analysis::census::{Census, Object};
use emberlife_analysis::explore::ExploreRequest;
use emberlife_analysis::identify::Identity;
use emberlife_analysis::search::{Haul, Mix, Soups};
use emberlife_base::error::Result;
use emberlife_formats::library::census_name;
use emberlife_life::{Cell, Pattern, Point, Rect, Shape};
use serde::{Deserialize, Serialize};

use crate::control::effect::JobKind;
use crate::control::report::{Exploration, Finding, Report, Subject};
use crate::files::patterns;

type Corners = [i64; 4];
type Picture = Vec<(i64, i64, u8)>;

fn corners(Rect { min, max }: Rect) -> Corners {
    [min.x, min.y, max.x, max.y]
}

fn picture(shape: &Shape) -> Picture {
    shape.iter().map(|cell| (cell.x, cell.y, cell.state)).collect()
}

fn shape(picture: Picture) -> Shape {
    picture.into_iter().map(|(x, y, state)| Cell::new(Point::new(x, y), state)).collect()
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    Study { kind: JobKind, subject: Subject, pattern: String },
    Search(Series),
    Explore(ExploreRequest),
}

impl Order {
    pub fn study(kind: JobKind, subject: Subject, pattern: &Pattern) -> Result<Self> {
        Ok(Self::Study { kind, subject, pattern: patterns::exact_text(pattern)? })
    }
}

#[derive(Serialize, Deserialize)]
enum SeriesMix {
    Fill { rect: Corners, density: f64 },
    Catagolue { symmetry: String, root: String },
}

#[derive(Serialize, Deserialize)]
pub struct Series {
    overlay: String,
    mix: SeriesMix,
    first_seed: u64,
    count: u64,
    max: u64,
}

impl Series {
    pub fn of(soups: &Soups) -> Result<Self> {
        let Soups { overlay, mix, first_seed, count, max } = soups.clone();
        let mix = match mix {
            Mix::Fill { rect, density } => SeriesMix::Fill { rect: corners(rect), density },
            Mix::Catagolue { symmetry, root } => {
                SeriesMix::Catagolue { symmetry: symmetry.to_string(), root }
            }
        };
        Ok(Self { overlay: patterns::exact_text(&overlay)?, mix, first_seed, count, max })
    }

    pub fn soups(self) -> Result<Soups> {
        let Self { overlay, mix, first_seed, count, max } = self;
        let mix = match mix {
            SeriesMix::Fill { rect, density } => {
                Mix::Fill { rect: Rect::from_corners(rect)?, density }
            }
            SeriesMix::Catagolue { symmetry, root } => {
                Mix::Catagolue { symmetry: symmetry.parse()?, root }
            }
        };
        Ok(Soups { overlay: patterns::parse(&overlay)?, mix, first_seed, count, max })
    }
}

#[derive(Serialize, Deserialize)]
pub enum WorkerMessage {
    Reached(u64),
    /// What a search would report if it were cancelled now.
    SoFar(Answer),
    Ended(Result<Answer, String>),
}

/// A [`Finding`] without the common names, which follow from the apgcodes.
#[derive(Clone, Serialize, Deserialize)]
pub enum Answer {
    /// With its period map.
    Identity(Subject, Box<Identity>, Vec<(i64, i64, u64)>),
    Census {
        subject: Subject,
        settled: Option<u64>,
        reason: Option<String>,
        population: u64,
        generation: u64,
        objects: Vec<Sort>,
    },
    /// With the picture of each find.
    Haul(Box<Haul>, Vec<Picture>),
    Rules(Exploration),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sort {
    apgcode: String,
    count: u64,
    picture: Picture,
    places: Vec<Corners>,
}

impl Sort {
    fn object(self) -> Object {
        let mut object = Object::default();
        object.name = census_name(&self.apgcode);
        object.apgcode = self.apgcode;
        object.count = self.count;
        object.picture = shape(self.picture);
        object.places = self.places.into_iter().flat_map(Rect::from_corners).collect();
        object
    }
}

impl From<Haul> for Answer {
    fn from(haul: Haul) -> Self {
        let pictures = haul.objects.iter().map(|find| picture(&find.picture)).collect();
        Self::Haul(haul.into(), pictures)
    }
}

impl From<Report> for Answer {
    fn from(report: Report) -> Self {
        let sort = |Object { apgcode, count, picture: cells, places, .. }| Sort {
            apgcode,
            count,
            picture: picture(&cells),
            places: places.into_iter().map(corners).collect(),
        };
        match report {
            Report::Identity(subject, identity) => {
                let map =
                    identity.period_map.iter().map(|&(at, period)| (at.x, at.y, period)).collect();
                Self::Identity(subject, identity.into(), map)
            }
            Report::Census(
                subject,
                Census { settled, reason, population, objects, generation, .. },
            ) => {
                let objects = objects.into_iter().map(sort).collect();
                Self::Census { subject, settled, reason, population, generation, objects }
            }
            Report::Haul(_, haul) => haul.into(),
        }
    }
}

impl Answer {
    /// Rebuilds the finding from what the worker sent, with its names and pictures. `soups` are
    /// those of the search, if this is the answer to one.
    pub fn finding(self, soups: Option<&Soups>) -> Finding {
        let report = match self {
            Self::Rules(exploration) => return Finding::Rules(exploration),
            Self::Identity(subject, mut identity, map) => {
                identity.period_map =
                    map.into_iter().map(|(x, y, period)| (Point::new(x, y), period)).collect();
                identity.name = identity.apgcode.as_deref().and_then(census_name);
                Report::Identity(subject, *identity)
            }
            Self::Census { subject, settled, reason, population, generation, objects } => {
                let mut census = Census::default();
                census.settled = settled;
                census.reason = reason;
                census.population = population;
                census.generation = generation;
                census.objects = objects.into_iter().map(Sort::object).collect();
                Report::Census(subject, census)
            }
            Self::Haul(mut haul, pictures) => {
                for (find, picture) in haul.objects.iter_mut().zip(pictures) {
                    find.picture = shape(picture);
                }
                Report::Haul(soups.expect("only a search has a haul").clone().into(), *haul)
            }
        };
        Finding::Report(report.into())
    }
}
