//! A save's JSON header. These types are the file format. Without a new version they may only gain
//! optional fields that an older reader can do without.
//!
//! An *event* is one edit, and a *line* is an event with all those that led to it. A *moment* is a
//! generation together with the last event before it. A position's *head* is the last event of the
//! line that it follows, and its *tip* is the last edit that was made. A *stamp* is an edit that
//! lays cells on the world.

use std::collections::BTreeSet;
use std::sync::Arc;

use emberlife_base::error::Result;
use emberlife_engine::{Ages, Change};
use emberlife_life::Viewpoint;
use emberlife_life::{Cells, Notes, Point, Rect, Rule, RuleSpec, Soup};
use serde::{Deserialize, Serialize};

use super::record::Record;
use super::tiles::damaged;
use crate::history::log::{EventId, Log, Moment};
use crate::history::timeline::{HistoryPosition, Snapshot};
use crate::render::Camera;
use crate::script::Pastes;

#[derive(Serialize, Deserialize)]
pub struct Header {
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    frame: Option<[i64; 4]>,
    /// Without these two, labels count from where they would in a file with that frame, and the
    /// camera fits what it would there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label_origin: Option<[i64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    opening: Option<[i64; 4]>,
    /// The pastes that the history was made with, as lines of script.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pastes: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pastes_mix_by_life: bool,
    events: Vec<SavedEvent>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rule_files: Vec<String>,
    present: SavedPosition,
    undo: Vec<SavedPosition>,
    snapshots: Vec<SavedSnapshot>,
    checkpoints: Vec<SavedCheckpoint>,
    pub has_present: bool,
    camera: Option<SavedCamera>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub graph: Vec<(u64, u128)>,
}

#[derive(Serialize, Deserialize)]
struct SavedEvent {
    parent: Option<usize>,
    generation: u64,
    change: SavedChange,
    /// For a change to the rule of a rule file, which of the header's that is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule_file: Option<usize>,
    /// For an edit that moved all the cells, how far they have been moved since the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shift: Option<[i64; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SavedChange {
    Rule(String),
    Draw {
        cells: Vec<[i64; 2]>,
        state: u8,
    },
    /// Its cells follow the header.
    Stamp {
        clear: Option<[i64; 4]>,
        #[serde(default, skip_serializing_if = "SavedLayout::is_tiles")]
        form: SavedLayout,
    },
    /// The density is written as text, which reads back exactly.
    Soup {
        area: [i64; 4],
        density: String,
        seed: u64,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct SavedMoment {
    event: usize,
    generation: u64,
}

#[derive(Serialize, Deserialize)]
struct SavedPosition {
    at: SavedMoment,
    head: usize,
    tip: usize,
    furthest: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    start: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct SavedSnapshot {
    name: String,
    at: SavedMoment,
    population: u128,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    camera: Option<SavedCamera>,
}

#[derive(Serialize, Deserialize)]
struct SavedCheckpoint {
    at: SavedMoment,
    ages: bool,
    #[serde(default, skip_serializing_if = "SavedLayout::is_tiles")]
    form: SavedLayout,
}

/// How some cells are written. Version 1 has only tiles.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SavedLayout {
    #[default]
    Tiles,
    Tree,
}

impl SavedLayout {
    pub fn of(cells: &Cells) -> Self {
        if cells.as_tree().is_some() { Self::Tree } else { Self::Tiles }
    }

    fn is_tiles(&self) -> bool {
        *self == Self::Tiles
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct SavedCamera {
    centre: [i64; 2],
    fraction: [f64; 2],
    zoom: f64,
}

fn point([x, y]: [i64; 2]) -> Result<Point> {
    Some(Point::new(x, y))
        .filter(|&p| Rect::PLANE.contains(p))
        .ok_or_else(|| damaged("a coordinate is out of range"))
}

fn rect([x0, y0, x1, y1]: [i64; 4]) -> Result<Rect> {
    Ok(Rect::spanning(point([x0, y0])?, point([x1, y1])?))
}

impl SavedCamera {
    fn of(Viewpoint { centre, fraction, zoom }: Viewpoint) -> Self {
        Self { centre: [centre.x, centre.y], fraction, zoom }
    }

    fn viewpoint(self) -> Result<Viewpoint> {
        let fraction = self.fraction.map(|part| part.clamp(0.0, 1.0));
        let zoom = self.zoom.clamp(Camera::MIN_ZOOM, Camera::MAX_ZOOM);
        Ok(Viewpoint { centre: point(self.centre)?, fraction, zoom })
    }
}

impl SavedMoment {
    /// The moment that this names, once it is checked against the log.
    fn within(self, log: &Log) -> Result<Moment> {
        let exists =
            log.events.get(self.event).is_some_and(|event| event.generation <= self.generation);
        if !exists {
            return Err(damaged("it names a moment that never was"));
        }
        Ok(Moment { event: EventId(self.event), generation: self.generation })
    }
}

impl SavedChange {
    /// A stamp's cells are left out, since they are written after the header.
    fn of(change: &Change) -> Self {
        match change {
            Change::Rule(spec) => Self::Rule(spec.for_golly()),
            Change::Draw { points, state } => {
                Self::Draw { cells: points.iter().map(|p| [p.x, p.y]).collect(), state: *state }
            }
            Change::Soup { rect, soup } => Self::Soup {
                area: rect.corners(),
                density: soup.density().to_string(),
                seed: soup.seed(),
            },
            Change::Stamp { clear, cells } => {
                Self::Stamp { clear: clear.map(Rect::corners), form: SavedLayout::of(cells) }
            }
        }
    }
}

/// The events that lead to the present, to a step of undo or to a snapshot, in order.
fn events_to_keep(record: &Record) -> Vec<EventId> {
    // The last event of each line of edits is listed. Each line is then walked back until it joins
    // one that is already kept.
    let mut line_ends = Vec::from_iter(record.snapshots.iter().map(|it| it.moment.event));
    for position in record.undo.iter().chain([&record.position]) {
        line_ends.extend([position.head, position.tip]);
    }
    let mut kept = BTreeSet::new();
    for end in line_ends {
        let unseen: Vec<_> = record.log.lineage(end).take_while(|id| !kept.contains(id)).collect();
        kept.extend(unseen);
    }
    Vec::from_iter(kept)
}

/// If a change sets the rule of a rule file, the index of that file's text in `rule_files`. The
/// text is added if it is not there yet.
fn rule_file_index(change: &Change, rule_files: &mut Vec<String>) -> Option<usize> {
    let Change::Rule(spec) = change else { return None };
    let file = spec.rule.file()?;
    if let Some(index) = rule_files.iter().position(|text| *text == file.text) {
        return Some(index);
    }
    rule_files.push(file.text.clone());
    Some(rule_files.len() - 1)
}

impl Header {
    /// The header, and the cells of its stamps in order. Edits that were undone are left out.
    pub fn of(record: &Record, has_present: bool) -> (Header, Vec<Arc<Cells>>) {
        let Record { log, position, undo, snapshots, checkpoints, pastes, notes, view, graph } =
            record;
        let kept = events_to_keep(record);
        // The kept events are renumbered by their rank, so parents still come before their
        // children.
        let number = |id: EventId| kept.partition_point(|&other| other < id);
        let at = |moment: Moment| SavedMoment {
            event: number(moment.event),
            generation: moment.generation,
        };
        let saved_position = |position: HistoryPosition| SavedPosition {
            at: at(position.moment),
            head: number(position.head),
            tip: number(position.tip),
            furthest: position.furthest,
            // The start is left out if it is the first generation, as it usually is.
            start: Some(position.start).filter(|&start| start != log.origin().generation),
        };
        let mut stamps = Vec::new();
        let mut rule_files = Vec::new();
        let mut events = Vec::new();
        for &id in &kept {
            let event = log.get(id);
            if let Change::Stamp { cells, .. } = &event.change {
                stamps.push(cells.clone());
            }
            events.push(SavedEvent {
                parent: event.parent.map(number),
                generation: event.generation,
                change: SavedChange::of(&event.change),
                rule_file: rule_file_index(&event.change, &mut rule_files),
                shift: if log.is_move(event) { Some([event.shift.x, event.shift.y]) } else { None },
            });
        }
        let header = Header {
            name: notes.name.clone(),
            author: notes.author.clone(),
            comments: notes.comments.clone(),
            frame: notes.frame.map(|frame| frame.rect.corners()),
            label_origin: notes.frame.map(|frame| [frame.label_origin.x, frame.label_origin.y]),
            opening: notes.frame.map(|frame| frame.opening.corners()),
            pastes_mix_by_life: pastes.mix_by_life,
            // With a corner and generations of zero, every paste is written, and none is moved in
            // place or time.
            pastes: pastes.commands(Point::default(), 0, 0),
            events,
            rule_files,
            present: saved_position(*position),
            undo: undo.iter().copied().map(saved_position).collect(),
            snapshots: snapshots
                .iter()
                .map(|s| SavedSnapshot {
                    name: s.name.clone(),
                    at: at(s.moment),
                    population: s.population,
                    camera: s.view.map(SavedCamera::of),
                })
                .collect(),
            checkpoints: checkpoints
                .iter()
                .map(|copy| SavedCheckpoint {
                    at: at(copy.moment),
                    ages: copy.world.ages().is_on(),
                    form: SavedLayout::of(&copy.world.cells),
                })
                .collect(),
            has_present,
            graph: graph.clone(),
            camera: view.map(SavedCamera::of),
        };
        (header, stamps)
    }

    /// The rule and grid that `text` names. With a `rule_file`, the rule is that one of the
    /// header's files, and only the grid's suffix is taken from the text.
    fn spec(&self, text: &str, rule_file: Option<usize>) -> Result<RuleSpec> {
        let Some(index) = rule_file else { return text.parse() };
        let file = self
            .rule_files
            .get(index)
            .ok_or_else(|| damaged("it names a rule file that it lacks"))?;
        let (_, suffix) = RuleSpec::split(text);
        let grid = suffix.unwrap_or_default().parse()?;
        Ok(RuleSpec { rule: Rule::of_file(file, "its rule", 1)?, grid })
    }

    /// Rebuilds the log from the events. A stamp's cells are not in the header, so `read_stamp`
    /// yields each one's in turn, given the spec that they must fit.
    pub async fn log(
        &self,
        mut read_stamp: impl AsyncFnMut(RuleSpec, SavedLayout) -> Result<Cells>,
    ) -> Result<Log> {
        let [
            SavedEvent {
                parent: None, generation, change: SavedChange::Rule(spec), rule_file, ..
            },
            later_events @ ..,
        ] = &self.events[..]
        else {
            return Err(damaged("its history does not start with a rule"));
        };
        let mut log = Log::new(&self.spec(spec, *rule_file)?, *generation);
        for event in later_events {
            let at = SavedMoment {
                // Only the first event may lack a parent. No event has this number, so `within`
                // refuses it.
                event: event.parent.unwrap_or(usize::MAX),
                generation: event.generation,
            }
            .within(&log)?;
            let change = match &event.change {
                SavedChange::Rule(spec) => Change::Rule(self.spec(spec, event.rule_file)?),
                SavedChange::Draw { cells, state } => Change::Draw {
                    points: cells.iter().copied().map(point).collect::<Result<_>>()?,
                    state: *state,
                },
                SavedChange::Stamp { clear, form } => Change::Stamp {
                    clear: clear.map(rect).transpose()?,
                    cells: read_stamp(log.spec_at(at.event), *form).await?.into(),
                },
                SavedChange::Soup { area, density, seed } => Change::Soup {
                    rect: rect(*area)?,
                    soup: Soup::new(density.parse().map_err(damaged)?, *seed)?,
                },
            };
            let id = log.push(at, change);
            if let Some(shift) = event.shift {
                log.events[id.0].shift = point(shift)?;
            }
        }
        Ok(log)
    }

    /// The present, and the positions that undo returns to.
    pub fn positions(&self, log: &Log) -> Result<(HistoryPosition, Vec<HistoryPosition>)> {
        let position = |saved: &SavedPosition| {
            // `head` and `tip` are saved as bare event numbers. Pairing one with the last possible
            // generation lets `within` check just that the event exists.
            let long_after = |event| SavedMoment { event, generation: u64::MAX }.within(log);
            let end = long_after(saved.head)?;
            let moment = saved.at.within(log)?;
            if !log.leads_to(end)(moment) {
                return Err(damaged("its present is not part of its history"));
            }
            Ok(HistoryPosition {
                labels: 0,
                head: end.event,
                tip: long_after(saved.tip)?.event,
                moment,
                furthest: saved.furthest.max(moment.generation),
                start: saved.start.unwrap_or(0).max(log.origin().generation),
            })
        };
        Ok((position(&self.present)?, self.undo.iter().map(position).collect::<Result<_>>()?))
    }

    pub fn snapshots(&self, log: &Log) -> Result<Vec<Snapshot>> {
        self.snapshots
            .iter()
            .map(|s| {
                Ok(Snapshot {
                    name: s.name.clone(),
                    moment: s.at.within(log)?,
                    population: s.population,
                    view: s.camera.map(SavedCamera::viewpoint).transpose()?,
                })
            })
            .collect()
    }

    /// Each checkpoint's moment, whether it has ages, and how its cells are written.
    pub fn checkpoints(&self, log: &Log) -> Result<Vec<(Moment, Ages, SavedLayout)>> {
        self.checkpoints
            .iter()
            .map(|copy| Ok((copy.at.within(log)?, Ages::on_if(copy.ages), copy.form)))
            .collect()
    }

    /// The save's name, author and comments. If there is a script, the frame that its places count
    /// from is worked out from the log, apart from what the header gives.
    pub fn notes(&self, log: &Log) -> Result<Notes> {
        let mut notes = Notes {
            name: self.name.clone(),
            author: self.author.clone(),
            comments: self.comments.clone(),
            frame: None,
        };
        if self.frame.is_some() || notes.script_start().is_some() {
            let mut frame = log.script_frame(self.frame.map(rect).transpose()?);
            if let Some(origin) = self.label_origin {
                frame.label_origin = point(origin)?;
            }
            if let Some(opening) = self.opening {
                frame.opening = rect(opening)?;
            }
            notes.frame = Some(frame);
        }
        Ok(notes)
    }

    pub fn pastes(&self) -> Result<Pastes> {
        let mut pastes = Pastes::of_commands(&self.pastes).map_err(damaged)?;
        pastes.mix_by_life = self.pastes_mix_by_life;
        Ok(pastes)
    }

    pub fn view(&self) -> Result<Option<Viewpoint>> {
        self.camera.map(SavedCamera::viewpoint).transpose()
    }
}
