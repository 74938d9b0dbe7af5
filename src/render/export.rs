//! Pictures of a world in the window's colours, with any figures over them, and their PNG files.
//!
//! A *framing* is the cells that a picture shows and its size. The picture is drawn in *strips* of
//! whole rows. A *ghost* is a cell that has just died, and has a colour of its own.

use std::io::Write;

use emberlife_base::error::{Error, Result};
use emberlife_engine::{Colouring, Universe};
use emberlife_formats::{GHOSTS_KEY, SCALE_KEY, STATES_KEY};
use emberlife_life::Rule;

use super::camera::{Lattice, Pixel};
use super::colour_index::ColourIndex;
use super::figures::{self, Figure};
use super::framing::Framing;
use super::lookup;
use super::palette::{Colour, Palette};
use super::png_file::PngFile;
use super::rasteriser::{Rasteriser, STRIP_HEIGHT, Strip};
use super::scene::Scene;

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

    /// The whole picture as one scene.
    pub(super) fn scene(&self) -> Scene<'_> {
        Scene {
            camera: self.framing.camera(),
            corner: Pixel::default(),
            palette: &self.palette,
            grid_lines: self.framing.grid_lines,
            walls: false,
        }
    }

    /// The colours of whole cells and of the grid lines over them, unless there are too many.
    pub(super) fn cell_colours(&self, rule: &Rule) -> Option<ColourIndex> {
        // Cells whose ages are not known take colours from among these.
        ColourIndex::of(lookup::colours(&self.scene(), rule, Colouring::Ages))
    }

    async fn draw_strip(&mut self, universe: &Universe, strip: Strip<'_>) -> Result<()> {
        let cells = Strip { bytes: &mut *strip.bytes, ..strip };
        self.rasteriser.draw(universe, self.framing, &self.palette, cells).await?;
        figures::paint(&self.figures, strip.bytes, self.framing.size().width as usize, strip.top);
        Ok(())
    }

    /// Makes `pixels` the whole picture, as rows of RGB bytes. An animation reuses their memory.
    pub async fn draw(&mut self, universe: &Universe, pixels: &mut Vec<u8>) -> Result<()> {
        let size = self.framing.size();
        let row_bytes = 3 * size.width as usize;
        pixels.resize(row_bytes * size.height as usize, 0);
        for (number, bytes) in pixels.chunks_mut(row_bytes * STRIP_HEIGHT).enumerate() {
            let strip = Strip { top: number * STRIP_HEIGHT, bytes, colours: None };
            self.draw_strip(universe, strip).await?;
        }
        Ok(())
    }

    /// The whole picture, as rows of RGB bytes.
    pub async fn pixels(&mut self, universe: &Universe) -> Result<Vec<u8>> {
        let mut pixels = Vec::new();
        self.draw(universe, &mut pixels).await?;
        Ok(pixels)
    }

    /// The keys and texts by which a PNG can be opened again as a pattern.
    fn legend(&self, rule: &Rule) -> Vec<(&'static str, String)> {
        let mut texts = Vec::new();
        let camera = self.framing.camera();
        // Only plain square cells can be read. The reader is told the size of a cell, and which
        // colours are those of dead cells.
        if camera.lattice == Lattice::Square && self.figures.is_empty() {
            let hex =
                |Colour(channels): Colour| format!("#{}", emberlife_base::wording::hex(&channels));
            let background = hex(self.palette.ground(rule));
            texts.push((SCALE_KEY, format!("{} {background}", camera.at.zoom)));
            // A ghost's colour that live cells have too is not listed, or they would be read as
            // dead.
            let is_only_dead =
                |ghost: &Colour| self.palette.ages.iter().all(|band| band.colour != *ghost);
            let ghosts = self.palette.ghosts.iter().copied().filter(is_only_dead);
            texts.push((GHOSTS_KEY, Vec::from_iter(ghosts.map(hex)).join(" ")));
        }
        if rule.states() > 2 {
            // A PNG's plain text is Latin-1, and a rule file's name may not be.
            texts.push((STATES_KEY, rule.to_string().escape_default().to_string()));
        }
        texts
    }

    /// Writes the picture as a PNG. `name` stands for the output in errors.
    pub async fn png(&mut self, universe: &Universe, out: impl Write, name: &str) -> Result<()> {
        let failed = |error| Error::write(name, error);
        let rule = &universe.spec().rule;
        let size = self.framing.size();
        // Where nothing is blended, the colours are known beforehand and a pixel can be an index.
        let is_unblended = self.framing.camera().has_whole_pixels() && self.figures.is_empty();
        let colours = if is_unblended { self.cell_colours(rule) } else { None };
        let colours = colours.as_ref();
        let mut file = PngFile::begin(out, size, colours, self.legend(rule)).map_err(failed)?;

        let row_bytes = size.width as usize * if colours.is_some() { 1 } else { 3 };
        let height = size.height as usize;
        let mut buffer = vec![0; row_bytes * STRIP_HEIGHT.min(height)];
        for top in (0..height).step_by(STRIP_HEIGHT) {
            let bytes = &mut buffer[..row_bytes * STRIP_HEIGHT.min(height - top)];
            self.draw_strip(universe, Strip { top, bytes, colours }).await?;
            file.add(bytes, &universe.runtime().threads).map_err(failed)?;
        }
        file.finish().map_err(failed)
    }
}
