//! Pictures, animations and files of a pattern.

use std::io::Write;
use std::path::Path;

use crate::engine::{Runtime, Universe};
use crate::error::{Error, Result};
use crate::executor::Blocking;
use crate::files::open::Source;
use crate::files::recipe::Recipe;
use crate::formats::{AtomicFile, Format, require_exact_spec, write_file};
use crate::life::{Pattern, Rect};
use crate::render::animation::{Animation, Container, DEFAULT_RATE, FRAME_RATES};
use crate::render::export::Exporter;
use crate::render::{Framing, Palette};

/// How a pattern is shown in a picture or an animation. A picture uses only the view and the scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Film {
    /// The generations that an animation goes on for.
    pub generations: u64,
    /// The generations from one frame to the next.
    pub every: u64,
    /// Frames a second.
    pub rate: f64,
    /// The inclusive box `[x0, y0, x1, y1]`. Without it, every cell of every frame is shown.
    pub view: Option<[i64; 4]>,
    /// Pixels for each cell. Without it, the picture is up to about 1,000 pixels long.
    pub scale: Option<f64>,
}

impl Default for Film {
    fn default() -> Self {
        Self { generations: 100, every: 1, rate: DEFAULT_RATE, view: None, scale: None }
    }
}

impl Runtime {
    /// Calls `visit` with the world in each frame.
    fn play(
        &self,
        pattern: &Pattern,
        film: &Film,
        mut visit: impl FnMut(&Universe) -> Result<()>,
    ) -> Result<()> {
        let mut universe = self.universe(pattern)?;
        visit(&universe)?;
        for _ in 0..film.generations / film.every.max(1) {
            universe.advance_with(film.every.max(1), &self.progress)?;
            visit(&universe)?;
        }
        Ok(())
    }

    fn exporter(&self, pattern: &Pattern, film: &Film) -> Result<Exporter> {
        let mut view = film.view.map(Rect::from_corners).transpose()?;
        if view.is_none() {
            let mut cells = None;
            self.for_scouting().play(pattern, film, |universe| {
                cells = cells.into_iter().chain(universe.bounds().block()?).reduce(Rect::union);
                view = Some(Framing::default_view(universe, cells));
                Ok(())
            })?;
        }
        let framing = Framing::new(view.unwrap_or(Rect::centred(1, 1)), film.scale)?;
        Ok(Exporter::new(framing, Palette::default()))
    }

    fn write_png(&self, pattern: &Pattern, film: &Film, out: impl Write, name: &str) -> Result<()> {
        let mut exporter = self.exporter(pattern, &Film { generations: 0, ..*film })?;
        exporter.png(&self.universe(pattern)?, out, name).block()
    }

    fn write_animation(
        &self,
        pattern: &Pattern,
        film: &Film,
        container: Container,
        out: impl Write,
        name: &str,
    ) -> Result<()> {
        if !FRAME_RATES.contains(&film.rate) {
            let (least, most) = FRAME_RATES.into_inner();
            return Err(Error::invalid(format!("frames a second are from {least} to {most}")));
        }
        let mut exporter = self.exporter(pattern, film)?;
        let mut animation =
            Animation::new(out, container, exporter.framing.size(), film.rate, name)?;
        let add = |universe: &Universe| animation.add(&exporter.pixels(universe).block()?);
        self.clone().with_ages().play(pattern, film, add)?;
        animation.finish().map(drop)
    }

    /// A picture of a pattern, as the bytes of a PNG file.
    pub fn png(&self, pattern: &Pattern, film: &Film) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_png(pattern, film, &mut bytes, "the picture").map(|()| bytes)
    }

    /// A pattern's next generations, as the bytes of a looping GIF file.
    pub fn gif(&self, pattern: &Pattern, film: &Film) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_animation(pattern, film, Container::Gif, &mut bytes, "the animation")?;
        Ok(bytes)
    }

    fn write_save(&self, pattern: &Pattern, out: &mut dyn Write, name: &str) -> Result<()> {
        let opened = Source::from(pattern.clone()).open(&Recipe::default(), self, 0).block()?;
        let record = opened.timeline.record(&opened.notes, None, false);
        record.write(out, Some(opened.timeline.universe()), name).block()
    }

    /// Writes what [`Pattern::save`] writes, or a `.png`, `.gif`, `.mp4`, `.webm` or `.ember` file.
    /// Returns warnings of what the format has left out.
    pub fn save(
        &self,
        pattern: &Pattern,
        path: impl AsRef<Path>,
        film: &Film,
    ) -> Result<Vec<String>> {
        let path = path.as_ref();
        let name = &path.display().to_string();
        if let Some((format, packing)) = Format::of_path(path) {
            // An array has no rule, and whoever asks for one knows that.
            if format.holds_notes() {
                require_exact_spec(pattern, format).map_err(|error| error.at(name))?;
            }
            return write_file(pattern, format, packing, path);
        }
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let container = Container::of_path(path);
        if container.is_none() && ending != "png" && ending != "ember" {
            return Err(Error::invalid(format!(
                "{name}: the name must end in .rle, .mc, .cells, .lif, .txt, .csv, .tsv, .npy, \
                 .ember, .png, .gif, .mp4 or .webm"
            )));
        }
        let mut file = AtomicFile::create(path)?;
        match container {
            Some(container) => self.write_animation(pattern, film, container, &mut file, name),
            None if ending == "png" => self.write_png(pattern, film, &mut file, name),
            None => self.write_save(pattern, &mut file, name),
        }?;
        file.commit().map(|()| Vec::new())
    }
}
