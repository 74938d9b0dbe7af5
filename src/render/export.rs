//! Pictures of a world in the window's colours, with any figures over them, and their PNG files.
//!
//! A *framing* is the cells that a picture shows and its size. The picture is drawn in *strips* of
//! whole rows. A *ghost* is a cell that has just died, and has a colour of its own.

use std::io::Write;

use emberlife_base::error::{Error, Result};
use emberlife_engine::Universe;
use emberlife_formats::{GHOSTS_KEY, SCALE_KEY, STATES_KEY};

use super::camera::Lattice;
use super::figures::{self, Figure};
use super::palette::{Colour, Palette};
use super::picture::{Framing, Rasteriser};

/// Draws a world. Its fields may be changed between one picture and the next.
pub struct Exporter {
    rasteriser: Rasteriser,
    pub framing: Framing,
    pub palette: Palette,
    pub figures: Vec<Figure>,
}

impl Exporter {
    pub fn new(framing: Framing, palette: Palette) -> Self {
        Self { rasteriser: Rasteriser::default(), framing, palette, figures: Vec::new() }
    }

    /// For a single small picture.
    pub fn for_preview(framing: Framing, palette: Palette) -> Self {
        Self { rasteriser: Rasteriser::on_cpu(), ..Self::new(framing, palette) }
    }

    /// Hands the picture to `rows` from the top down, as whole rows of RGB bytes.
    async fn capture(
        &mut self,
        universe: &Universe,
        mut rows: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let width = self.framing.size().width as usize;
        let mut top = 0;
        let decorate = |strip: &mut [u8]| {
            figures::paint(&self.figures, strip, width, top);
            let bytes_a_row = 3 * width;
            top += strip.len() / bytes_a_row;
            rows(strip)
        };
        self.rasteriser.capture(universe, self.framing, &self.palette, decorate).await
    }

    /// The whole picture, as rows of RGB bytes.
    pub async fn pixels(&mut self, universe: &Universe) -> Result<Vec<u8>> {
        let mut pixels = Vec::new();
        let keep = |strip: &[u8]| {
            pixels.extend_from_slice(strip);
            Ok(())
        };
        self.capture(universe, keep).await?;
        Ok(pixels)
    }

    /// Writes the picture as a PNG. `name` stands for the output in errors.
    pub async fn png(&mut self, universe: &Universe, out: impl Write, name: &str) -> Result<()> {
        let failed = |error: png::EncodingError| Error::write(name, error.into());
        let camera = self.framing.camera();
        let mut encoder = png::Encoder::new(out, camera.size.width, camera.size.height);
        encoder.set_color(png::ColorType::Rgb);
        // A picture of plain square cells can be opened again as a pattern. Its text tells the
        // reader the size of a cell, and which colours are those of dead cells.
        if camera.lattice == Lattice::Square && self.figures.is_empty() {
            let hex =
                |Colour(channels): Colour| format!("#{}", emberlife_base::wording::hex(&channels));
            let rule = &universe.spec().rule;
            let legend = format!("{} {}", camera.at.zoom, hex(self.palette.ground(rule)));
            encoder.add_text_chunk(SCALE_KEY.into(), legend).map_err(failed)?;
            // A ghost's colour that live cells have too is not listed, or they would be read as
            // dead.
            let is_only_dead =
                |ghost: &Colour| self.palette.ages.iter().all(|band| band.colour != *ghost);
            let ghosts = self.palette.ghosts.iter().copied().filter(is_only_dead);
            let ghosts = Vec::from_iter(ghosts.map(hex)).join(" ");
            encoder.add_text_chunk(GHOSTS_KEY.into(), ghosts).map_err(failed)?;
        }
        if universe.spec().rule.states() > 2 {
            // A PNG's plain text is Latin-1, and a rule file's name may not be.
            let rule = universe.spec().rule.to_string().escape_default().to_string();
            encoder.add_text_chunk(STATES_KEY.into(), rule).map_err(failed)?;
        }
        let mut writer = encoder.write_header().map_err(failed)?;
        let mut rows = writer.stream_writer().map_err(failed)?;
        let write = |strip: &[u8]| rows.write_all(strip).map_err(|error| Error::write(name, error));
        self.capture(universe, write).await?;
        rows.finish().and_then(|()| writer.finish()).map_err(failed)
    }
}
