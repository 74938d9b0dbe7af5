//! Writing and reading a save.
//!
//! A *stamp* is an edit that lays cells on the world. A *checkpoint* is a copy of a past world, and
//! a *snapshot* is a moment that the user has named. A cell's *countdown* gives its age.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::in_background;
use emberlife_engine::{AgedCells, Ages, Budget, Runtime, Universe};
use emberlife_formats::AtomicFile;
use emberlife_life::Viewpoint;
use emberlife_life::{Cells, Notes, Rect, RuleSpec};
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

use super::header::{Header, SavedLayout};
use super::record::Record;
use super::tiles::{self, damaged, unreadable};
use super::trees;
use crate::history::checkpoints::Checkpoint;
use crate::history::timeline::Timeline;

const MAGIC: &[u8] = b"\x89EMBER\r\n";
/// The version that is written. Every earlier one is read too.
const VERSION: u32 = 4;
/// From this version on, pastes under a rule file mix the bits of states.
const BITWISE_PASTES: u32 = 4;
/// Limits what a damaged length can make the reader take.
const HEADER_LIMIT: u64 = 1 << 30;
const BUFFER_BYTES: usize = 1 << 16;

/// A save, opened.
pub struct Saved {
    /// It may still have to replay to its goal, if the file was written without the present cells.
    pub timeline: Timeline,
    pub notes: Notes,
    pub view: Option<Viewpoint>,
    pub graph: Vec<(u64, u128)>,
}

impl Record {
    /// Writes the file, whole or not at all. Without `present`, opening it replays the history.
    pub async fn save(&self, path: &Path, present: Option<&Universe>) -> Result<()> {
        let mut file = AtomicFile::create(path)?;
        self.write(&mut file, present, &path.display().to_string()).await?;
        in_background(move || file.commit()).await
    }

    /// Writes the signature and the version, and then, gzipped, the header and the cells of the
    /// stamps, the checkpoints and the `present` world. `name` stands for the output in errors.
    pub async fn write(
        &self,
        out: &mut dyn Write,
        present: Option<&Universe>,
        name: &str,
    ) -> Result<()> {
        let failed = |error: io::Error| Error::write(name, error);
        // The present cells are written only if they are tiles with exact ages. Otherwise opening
        // the save replays to them.
        let present = match present {
            Some(universe) if universe.has_exact_ages() => universe.tiles(),
            _ => None,
        };
        let (header, stamps) = Header::of(self, present.is_some());
        out.write_all(&[MAGIC, &VERSION.to_le_bytes()].concat()).map_err(failed)?;
        let mut out =
            BufWriter::with_capacity(BUFFER_BYTES, GzEncoder::new(out, Compression::fast()));
        let json = serde_json::to_vec(&header).map_err(|error| failed(error.into()))?;
        out.write_all(&[&(json.len() as u64).to_le_bytes()[..], &json].concat()).map_err(failed)?;
        for cells in stamps {
            write_world(&mut out, &cells, None).await.map_err(failed)?;
        }
        for copy in &self.checkpoints {
            write_world(&mut out, &copy.world.cells, copy.world.countdowns.as_ref())
                .await
                .map_err(failed)?;
        }
        if let Some(engine) = present {
            let positions = engine.positions(Rect::PLANE, Ages::On);
            tiles::write_positions(&mut out, &positions).map_err(failed)?;
            engine
                .visit(&positions, Ages::On, |_, tile| {
                    tiles::write_tile(&mut out, &tile.cells, &tile.countdown).map_err(failed)
                })
                .await?;
        }
        let gzip = out.into_inner().map_err(|error| failed(error.into()))?;
        gzip.finish().map_err(failed)?;
        Ok(())
    }
}

/// Writes cells with their ages, if any. A tree cannot hold ages, so they follow it as a set of
/// tiles with no cells.
async fn write_world(
    out: &mut impl Write,
    cells: &Cells,
    countdowns: Option<&Cells>,
) -> io::Result<()> {
    let Some(tree) = cells.as_tree() else {
        return tiles::write_tiles(out, cells, countdowns).await;
    };
    trees::write_tree(out, tree)?;
    if countdowns.is_some() {
        tiles::write_tiles(out, &Cells::default(), countdowns).await?;
    }
    Ok(())
}

/// Reads cells with their ages, if they have any. A tree's ages follow it as a set of tiles.
async fn read_world(
    input: &mut impl Read,
    spec: &RuleSpec,
    form: SavedLayout,
    ages: Ages,
    budget: u64,
) -> Result<AgedCells> {
    if form == SavedLayout::Tiles {
        return tiles::read_aged(input, spec, ages, budget).await;
    }
    let cells = trees::read_tree(input, spec, budget)?;
    let countdowns = if ages.is_on() {
        tiles::read_aged(input, spec, ages, budget).await?.countdowns
    } else {
        None
    };
    Ok(AgedCells { cells, countdowns })
}

impl Saved {
    /// The bytes that [`Self::is_save`] needs to see.
    pub const SIGNATURE_LEN: usize = MAGIC.len();

    /// Whether a file that starts with these bytes is a save, or what is left of one.
    pub fn is_save(start: &[u8]) -> bool {
        // A whole signature may have one wrong byte, and a shorter start none. Such a file is then
        // reported as a damaged save, and not as an unknown format.
        let wrong = start.iter().zip(MAGIC).filter(|(a, b)| a != b).count();
        let most_wrong = usize::from(start.len() >= MAGIC.len());
        !start.is_empty() && wrong <= most_wrong
    }

    /// Reads a save onto `runtime`. The present cells stream straight to the engine.
    pub async fn read(input: impl Read, runtime: &Runtime, history_budget: u64) -> Result<Saved> {
        let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
        if tiles::read_array::<8>(&mut input)? != MAGIC {
            return Err(damaged("its signature is wrong"));
        }
        let version = u32::from_le_bytes(tiles::read_array(&mut input)?);
        match version {
            1..=VERSION => {}
            0 => return Err(damaged("its version is 0")),
            newer => {
                return Err(Error::invalid(format!(
                    "the save has format version {newer}, and this emberlife reads up to \
                     {VERSION}; a newer emberlife can open it"
                )));
            }
        }
        let mut body = BufReader::with_capacity(BUFFER_BYTES, GzDecoder::new(input));
        let saved = Self::read_body(&mut body, version, runtime, history_budget).await;
        // The checksum comes last, and explains any other complaint if it is wrong.
        let unread_bytes = io::copy(&mut body, &mut io::sink()).map_err(unreadable)?;
        let saved = saved?;
        let mut after_gzip = body.into_inner().into_inner();
        if unread_bytes > 0 || !after_gzip.fill_buf().map_err(unreadable)?.is_empty() {
            return Err(damaged("there is data after its end"));
        }
        Ok(saved)
    }

    /// Reads the unzipped part of a save: the header, then the cells of its stamps, its checkpoints
    /// and perhaps its present. The timeline is left on its way to the saved position.
    async fn read_body(
        body: &mut impl Read,
        version: u32,
        runtime: &Runtime,
        history_budget: u64,
    ) -> Result<Saved> {
        let length = u64::from_le_bytes(tiles::read_array(body)?);
        let header: Header = serde_json::from_reader(BufReader::new(
            body.take(length.min(HEADER_LIMIT)),
        ))
        .map_err(|error| if error.is_io() { unreadable(error.into()) } else { damaged(error) })?;
        let log = header
            .log(async |spec, form| {
                Ok(read_world(body, &spec, form, Ages::Off, runtime.budget).await?.cells)
            })
            .await?;
        let (position, undo) = header.positions(&log)?;
        let snapshots = header.snapshots(&log)?;
        let mut copies = Vec::new();
        for (moment, ages, form) in header.checkpoints(&log)? {
            let world = read_world(
                body,
                &log.spec_at(moment.event),
                form,
                ages,
                runtime.limit(Budget::Replay),
            )
            .await?;
            copies.push(Checkpoint { moment, world });
        }
        // Without the present cells, the timeline starts as the empty world of its first event.
        let from = if header.has_present { position.moment } else { log.origin() };
        let spec = log.spec_at(from.event);
        let tile_positions = if header.has_present {
            tiles::read_positions(body, &spec, runtime.budget)?
        } else {
            Vec::new()
        };
        let universe =
            Universe::of_tiles(runtime, &spec, from.generation, &tile_positions, Ages::On, |pos| {
                tiles::read_tile(body, &spec, pos)
            })
            .await?;

        let mut timeline = Timeline::resume(universe, from.event, log, history_budget);
        let marked: Vec<_> = snapshots.iter().map(|snapshot| snapshot.moment).collect();
        timeline.snapshots = snapshots;
        timeline.undo = undo;
        timeline.pastes = header.pastes()?;
        // An older save's history was made before pastes mixed the bits of states, and must replay
        // as it was made.
        timeline.pastes.mix_by_life |= version < BITWISE_PASTES && !timeline.pastes.is_empty();
        timeline.queue_later_pastes();
        for copy in copies {
            timeline.checkpoints.add(copy, &marked);
        }
        timeline.keep_checkpoint(Ages::On).await?;
        timeline.set_out_for(position).await?;
        let notes = header.notes(&timeline.log)?;
        Ok(Saved { timeline, notes, view: header.view()?, graph: header.graph })
    }
}
