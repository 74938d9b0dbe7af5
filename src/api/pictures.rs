//! Pictures, animations and files of a pattern.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::Path;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_formats::{AtomicFile, Format, require_exact_spec};
use emberlife_life::Rect;

use super::{Pattern, Runtime, Universe};
use crate::export::{ExportPlan, ExportRequest};
use crate::files::open::{Opened, Source};
use crate::files::patterns::write_file;
use crate::files::recipe::Recipe;
use crate::history::Timeline;
use crate::render::animation::{Container, DEFAULT_RATE};
use crate::render::export::Exporter;
use crate::render::{Framing, Palette};

/// A short form of [`ExportRequest`], with a fixed length and the usual colours. A picture uses only
/// the view and the scale.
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

impl Film {
    fn request(&self) -> Result<ExportRequest> {
        let every = NonZeroU64::new(self.every).unwrap_or(NonZeroU64::MIN);
        let request = ExportRequest {
            // The length is rounded down to whole steps, so 100 generations by 30 become 90.
            generations: Some(self.generations - self.generations % every),
            every: Some(every),
            rate: Some(self.rate),
            scale: self.scale,
            ..ExportRequest::default()
        };
        match self.view {
            Some(corners) => request.with_view(corners),
            None => Ok(request),
        }
    }
}

impl Runtime {
    /// A world to draw. As everywhere in the library, the pattern's script is not obeyed.
    fn open_to_draw(&self, pattern: &Pattern) -> Result<Opened> {
        let recipe = Recipe { ignores_script: true, ..Recipe::default() };
        let mut opened = Source::from(pattern.0.clone())
            .open(&recipe, &self.0, Timeline::NO_CHECKPOINTS)
            .block()?;
        opened.timeline.finish().block()?;
        Ok(opened)
    }

    fn write_png(
        &self,
        pattern: &Pattern,
        request: &ExportRequest,
        out: impl Write,
        name: &str,
    ) -> Result<()> {
        let opened = self.open_to_draw(pattern)?;
        // A picture has no length and no speed, so they are replaced and bad ones are not refused.
        let request = ExportRequest { generations: Some(0), rate: None, ..request.clone() };
        let mut plan = ExportPlan::of_picture(&request, &opened)?;
        plan.picture(opened.timeline.universe(), out, name).block()
    }

    fn write_animation(
        &self,
        pattern: &Pattern,
        request: &ExportRequest,
        container: Container,
        out: impl Write,
        name: &str,
    ) -> Result<()> {
        let mut opened = self.clone().with_ages().open_to_draw(pattern)?;
        let mut plan = ExportPlan::of_animation(request, &opened, &self.0.progress).block()?;
        let animation = plan.begin(out, container, name)?;
        plan.animate(&mut opened.timeline, animation, &self.0.progress).block()?;
        Ok(())
    }

    /// Writes a PNG of the inclusive box `[x0, y0, x1, y1]`, at `scale` pixels a cell.
    pub fn save_picture(
        &self,
        universe: &Universe,
        view: [i64; 4],
        scale: f64,
        path: impl AsRef<Path>,
    ) -> Result<()> {
        if !(scale.is_finite() && scale > 0.0) {
            return Err(Error::invalid("a scale is a number above 0"));
        }
        let framing = Framing::new(Rect::from_corners(view)?, Some(scale))?;
        let mut exporter = Exporter::new(framing, Palette::default());
        let mut file = AtomicFile::create(&path)?;
        exporter.png(&universe.0, &mut file, &path.as_ref().display().to_string()).block()?;
        file.commit()
    }

    /// A picture of a pattern, as the bytes of a PNG file.
    pub fn export_png(&self, pattern: &Pattern, request: &ExportRequest) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_png(pattern, request, &mut bytes, "the picture")?;
        Ok(bytes)
    }

    /// A pattern's next generations, as the bytes of a looping GIF file.
    pub fn export_gif(&self, pattern: &Pattern, request: &ExportRequest) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_animation(pattern, request, Container::Gif, &mut bytes, "the animation")?;
        Ok(bytes)
    }

    /// [`Runtime::export_png`] for a [`Film`].
    pub fn png(&self, pattern: &Pattern, film: &Film) -> Result<Vec<u8>> {
        self.export_png(pattern, &film.request()?)
    }

    /// [`Runtime::export_gif`] for a [`Film`].
    pub fn gif(&self, pattern: &Pattern, film: &Film) -> Result<Vec<u8>> {
        self.export_gif(pattern, &film.request()?)
    }

    /// [`Runtime::export`] for a [`Film`].
    pub fn save(
        &self,
        pattern: &Pattern,
        path: impl AsRef<Path>,
        film: &Film,
    ) -> Result<Vec<String>> {
        self.export(pattern, path, &film.request()?)
    }

    fn write_save(&self, pattern: &Pattern, out: &mut dyn Write, name: &str) -> Result<()> {
        let opened = Source::from(pattern.0.clone())
            .open(&Recipe::default(), &self.0, Timeline::NO_CHECKPOINTS)
            .block()?;
        let record = opened.timeline.record(&opened.notes, None, false);
        record.write(out, Some(opened.timeline.universe()), name).block()
    }

    /// Writes what [`Pattern::save`] writes, or a `.png`, `.gif`, `.mp4`, `.webm` or `.ember` file.
    /// Returns warnings of what the format has left out.
    pub fn export(
        &self,
        pattern: &Pattern,
        path: impl AsRef<Path>,
        request: &ExportRequest,
    ) -> Result<Vec<String>> {
        let path = path.as_ref();
        let name = &path.display().to_string();
        if let Some((format, packing)) = Format::of_path(path) {
            // An array has no rule, and whoever asks for one knows that.
            if format.holds_notes() {
                require_exact_spec(&pattern.0, format).map_err(|error| error.at(name))?;
            }
            return write_file(&pattern.0, format, packing, path);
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
            Some(container) => self.write_animation(pattern, request, container, &mut file, name),
            None if ending == "png" => self.write_png(pattern, request, &mut file, name),
            None => self.write_save(pattern, &mut file, name),
        }?;
        file.commit().map(|()| Vec::new())
    }
}
