//! Animations, written frame by frame: a looping GIF, or a video by way of ffmpeg.

use std::io::Write;
use std::path::Path;

use emberlife_base::error::{Error, Result};
use emberlife_base::threads::Threads;
use emberlife_life::Rule;

use super::camera::Size;
use super::export::Exporter;
use super::gif::GifFile;
#[cfg(not(target_family = "wasm"))]
use super::video::Video;

/// A frame is held whole while it is encoded.
const MOST_FRAME_PIXELS: u64 = 1 << 25;

/// Frames a second. A GIF counts in hundredths of a second, and browsers slow down a frame that has
/// only one.
pub const FRAME_RATES: std::ops::RangeInclusive<f64> = 0.1..=50.0;
pub const DEFAULT_RATE: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Gif,
    Mp4,
    WebM,
}

impl Container {
    /// The one that a file's name ends in. A browser has no ffmpeg, and so only GIF.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gif" => Some(Self::Gif),
            "mp4" if !emberlife_base::IN_BROWSER => Some(Self::Mp4),
            "webm" if !emberlife_base::IN_BROWSER => Some(Self::WebM),
            _ => None,
        }
    }
}

enum Encoder<W: Write> {
    Gif(GifFile<W>),
    #[cfg(not(target_family = "wasm"))]
    Video(Video, W),
}

pub struct Animation<W: Write> {
    encoder: Encoder<W>,
    name: String,
    rate: f64,
    pub frames: u64,
}

impl<W: Write> Animation<W> {
    /// An animation of the frames that `exporter` will draw under `rule`. `rate` is frames a second,
    /// and `name` stands for the output in errors.
    pub fn new(
        out: W,
        container: Container,
        exporter: &Exporter,
        rule: &Rule,
        rate: f64,
        threads: &Threads,
        name: &str,
    ) -> Result<Self> {
        let size @ Size { width, height } = exporter.framing.size();
        if u64::from(width) * u64::from(height) > MOST_FRAME_PIXELS {
            return Err(Error::invalid(format!(
                "{name}: frames of {width} x {height} pixels are over the limit of \
                 {MOST_FRAME_PIXELS} pixels; lower the scale or narrow the view"
            )));
        }
        let encoder = match container {
            #[cfg(not(target_family = "wasm"))]
            Container::Mp4 | Container::WebM => {
                Encoder::Video(Video::start(container, size, rate, name)?, out)
            }
            _ => {
                let colours = exporter.cell_colours(rule).unwrap_or_default();
                let file = GifFile::begin(out, size, colours, threads);
                Encoder::Gif(file.map_err(|error| Error::write(name, error))?)
            }
        };
        Ok(Self { encoder, name: name.into(), rate, frames: 0 })
    }

    /// Adds a frame of RGB bytes.
    pub fn add(&mut self, pixels: &[u8]) -> Result<()> {
        // A GIF's delays are whole hundredths of a second. Rounding the time since the start, and
        // not each delay, keeps the errors from adding up.
        let hundredths_until = |frames: u64| (frames as f64 * 100.0 / self.rate).round();
        let delay = (hundredths_until(self.frames + 1) - hundredths_until(self.frames)) as u16;
        self.frames += 1;
        match &mut self.encoder {
            Encoder::Gif(file) => {
                file.add(pixels, delay).map_err(|error| Error::write(&self.name, error))
            }
            #[cfg(not(target_family = "wasm"))]
            Encoder::Video(video, _) => video.add(pixels),
        }
    }

    pub fn finish(self) -> Result<W> {
        match self.encoder {
            Encoder::Gif(file) => file.finish().map_err(|error| Error::write(&self.name, error)),
            #[cfg(not(target_family = "wasm"))]
            Encoder::Video(video, mut out) => video.finish(&mut out).map(|()| out),
        }
    }
}
