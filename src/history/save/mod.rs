//! The `.ember` save file, which docs/saves.md specifies: a header in JSON, then sets of tiles.

mod header;
mod tiles;

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::sync::Arc;

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

use self::header::Header;
use super::checkpoints::Checkpoint;
use super::log::Log;
use super::timeline::{Place, Snapshot, Timeline};
use crate::engine::{EngineConfig, Universe};
use crate::formats::AtomicFile;
use crate::life::Notes;
use crate::messages::error::{Error, Result};
use crate::render::Viewpoint;

const MAGIC: &[u8] = b"\x89EMBER\r\n";
const VERSION: u32 = 1;
/// Limits what a damaged length can make the reader take.
const HEADER_LIMIT: u64 = 1 << 30;
/// Opening checks each step against the whole history, so their number is limited.
const UNDO_STEPS: usize = 100;

/// All that a save holds besides the present cells. It needs no GPU, so another thread can write it.
#[derive(Clone)]
pub struct Record {
    log: Log,
    place: Place,
    undo: Vec<Place>,
    snapshots: Vec<Snapshot>,
    checkpoints: Vec<Arc<Checkpoint>>,
    notes: Notes,
    view: Option<Viewpoint>,
}

/// A save, opened.
pub struct Saved {
    /// It may still have to replay to its goal, if the file was written without the present cells.
    pub timeline: Timeline,
    pub notes: Notes,
    pub view: Option<Viewpoint>,
}

impl Timeline {
    /// What to save. `with_shortcut` adds a checkpoint near the present, for saves without its cells.
    pub fn record(&self, notes: &Notes, view: Option<Viewpoint>, with_shortcut: bool) -> Record {
        let place = Place { moment: self.recordable(), ..self.place };
        let wanted = self
            .snapshots
            .iter()
            .map(|snapshot| snapshot.moment)
            .chain(with_shortcut.then_some(place.moment));
        let mut checkpoints: Vec<_> =
            wanted.filter_map(|moment| self.checkpoints.best_for(&self.log, moment).cloned()).collect();
        checkpoints.sort_by_key(Arc::as_ptr);
        checkpoints.dedup_by_key(|copy| Arc::as_ptr(copy));
        checkpoints.sort_by_key(|copy| (copy.moment.event, copy.moment.generation));
        // However long ago a reset set edits aside, undo must still reach them.
        let aside = self.undo.iter().rposition(|old| old.head == place.tip && place.tip != place.head);
        let first = self.undo.len().saturating_sub(UNDO_STEPS).min(aside.unwrap_or(usize::MAX));
        Record {
            undo: self.undo[first..].to_vec(),
            log: self.log.clone(),
            place,
            snapshots: self.snapshots.clone(),
            checkpoints,
            notes: notes.clone(),
            view,
        }
    }
}

impl Record {
    /// Writes the file, whole or not at all. Without `present`, opening it replays the history.
    pub fn save(&self, path: &Path, present: Option<&Universe>) -> Result<()> {
        let mut file = AtomicFile::create(path)?;
        self.write(&mut file, present, &path.display().to_string())?;
        file.commit()
    }

    pub fn write(&self, out: &mut dyn Write, present: Option<&Universe>, name: &str) -> Result<()> {
        let failed = |error: io::Error| Error::write(name, error);
        out.write_all(&[MAGIC, &VERSION.to_le_bytes()].concat()).map_err(failed)?;
        let mut out = BufWriter::with_capacity(1 << 16, GzEncoder::new(out, Compression::fast()));
        let present = present.filter(|universe| universe.has_exact_ages());
        let (header, stamps) = Header::of(self, present.is_some());
        let json = serde_json::to_vec(&header).map_err(|error| failed(error.into()))?;
        out.write_all(&[&(json.len() as u64).to_le_bytes()[..], &json].concat()).map_err(failed)?;
        for cells in stamps {
            tiles::write_cells(&mut out, &cells).map_err(failed)?;
        }
        for copy in &self.checkpoints {
            tiles::write_positions(&mut out, &copy.positions).map_err(failed)?;
            copy.tiles
                .iter()
                .try_for_each(|tile| tiles::write_tile(&mut out, &tile.cells, &tile.countdown))
                .map_err(failed)?;
        }
        if let Some(universe) = present {
            let positions = universe.positions(true);
            tiles::write_positions(&mut out, &positions).map_err(failed)?;
            universe.visit(&positions, true, |_, tile| {
                tiles::write_tile(&mut out, &tile.cells, &tile.countdown).map_err(failed)
            })?;
        }
        out.into_inner().map_err(io::Error::from).and_then(GzEncoder::finish).map(drop).map_err(failed)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the save is damaged: {cause}"))
}

fn unreadable(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::UnexpectedEof {
        Error::invalid("the save is cut short")
    } else {
        damaged(error)
    }
}

impl Saved {
    /// The bytes that [`Self::is_save`] needs to see.
    pub const SIGNATURE_LEN: usize = MAGIC.len();

    /// Whether a file that starts with these bytes is a save, or what is left of one.
    pub fn is_save(start: &[u8]) -> bool {
        let wrong = start.iter().zip(MAGIC).filter(|(a, b)| a != b).count();
        !start.is_empty() && wrong <= usize::from(start.len() >= MAGIC.len())
    }

    /// Reads a save onto `config`. The present cells stream straight to the engine.
    pub fn read(input: impl Read, config: &EngineConfig, history_budget: u64) -> Result<Saved> {
        let mut input = BufReader::with_capacity(1 << 16, input);
        if tiles::read_array::<8>(&mut input)? != MAGIC {
            return Err(damaged("its signature is wrong"));
        }
        match u32::from_le_bytes(tiles::read_array(&mut input)?) {
            VERSION => {}
            0 => return Err(damaged("its version is 0")),
            newer => {
                return Err(Error::invalid(format!(
                    "the save has format version {newer}, and this emberlife reads up to {VERSION}; a newer emberlife can open it"
                )));
            }
        }
        let mut body = BufReader::with_capacity(1 << 16, GzDecoder::new(input));
        let saved = Self::read_body(&mut body, config, history_budget);
        // The checksum comes last, and explains any other complaint if it is wrong.
        let excess = io::copy(&mut body, &mut io::sink()).map_err(unreadable)?;
        let saved = saved?;
        if excess > 0 || !body.into_inner().into_inner().fill_buf().map_err(unreadable)?.is_empty() {
            return Err(damaged("there is data after its end"));
        }
        Ok(saved)
    }

    fn read_body(body: &mut impl Read, config: &EngineConfig, history_budget: u64) -> Result<Saved> {
        let length = u64::from_le_bytes(tiles::read_array(body)?);
        let header: Header = serde_json::from_reader(BufReader::new(body.take(length.min(HEADER_LIMIT))))
            .map_err(|error| if error.is_io() { unreadable(error.into()) } else { damaged(error) })?;
        let log = header.log(|spec| tiles::read_cells(body, spec, config.budget))?;
        let (place, undo) = header.places(&log)?;
        let snapshots = header.snapshots(&log)?;
        let mut copies = Vec::new();
        for (moment, with_ages) in header.checkpoints(&log)? {
            let spec = log.spec_at(moment.event);
            let positions = tiles::read_positions(body, spec, config.budget)?;
            let tiles =
                positions.iter().map(|&pos| tiles::read_tile(body, spec, pos)).collect::<Result<_>>()?;
            copies.push(Checkpoint { moment, with_ages, positions, tiles });
        }
        let from = if header.has_present { place.moment } else { log.origin() };
        let spec = log.spec_at(from.event);
        let positions =
            if header.has_present { tiles::read_positions(body, spec, config.budget)? } else { Vec::new() };
        let universe = Universe::restore(config, (spec, from.generation), (&positions, true), |pos| {
            tiles::read_tile(body, spec, pos)
        })?;

        let mut timeline = Timeline::resume(universe, from.event, log, history_budget);
        let marked: Vec<_> = snapshots.iter().map(|snapshot| snapshot.moment).collect();
        (timeline.snapshots, timeline.undo) = (snapshots, undo);
        copies.into_iter().for_each(|copy| timeline.checkpoints.add(copy, &marked));
        timeline.keep_checkpoint(true)?;
        timeline.go(place)?;
        Ok(Saved { timeline, notes: header.notes(), view: header.view()? })
    }
}
