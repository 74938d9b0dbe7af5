//! Animations, written frame by frame: a looping GIF, or a video by way of ffmpeg.

use std::io::{self, Write};
use std::path::Path;

use emberlife_base::error::{Error, Result};

use super::camera::Size;
#[cfg(not(target_family = "wasm"))]
use super::video::Video;

/// A frame is held whole while it is encoded.
const MOST_FRAME_PIXELS: u64 = 1 << 25;

/// How the GIF encoder trades the choice of colours for time, from 1 (best) to 30 (fastest).
const QUANTISING_SPEED: i32 = 10;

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
    Gif(gif::Encoder<W>),
    #[cfg(not(target_family = "wasm"))]
    Video(Video, W),
}

pub struct Animation<W: Write> {
    encoder: Encoder<W>,
    name: String,
    size: Size,
    rate: f64,
    pub frames: u64,
}

fn gif_error(name: &str, error: gif::EncodingError) -> Error {
    Error::write(
        name,
        if let gif::EncodingError::Io(error) = error { error } else { io::Error::other(error) },
    )
}

impl<W: Write> Animation<W> {
    /// `rate` is frames a second, and `name` stands for the output in errors.
    pub fn new(out: W, container: Container, size: Size, rate: f64, name: &str) -> Result<Self> {
        let Size { width, height } = size;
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
                let mut encoder = gif::Encoder::new(out, width as u16, height as u16, &[])
                    .map_err(|error| gif_error(name, error))?;
                encoder
                    .set_repeat(gif::Repeat::Infinite)
                    .map_err(|error| gif_error(name, error))?;
                Encoder::Gif(encoder)
            }
        };
        Ok(Self { encoder, name: name.into(), size, rate, frames: 0 })
    }

    /// Adds a frame of RGB bytes.
    pub fn add(&mut self, pixels: &[u8]) -> Result<()> {
        // A GIF's delays are whole hundredths of a second. Rounding the time since the start, and
        // not each delay, keeps the errors from adding up.
        let hundredths_until = |frames: u64| (frames as f64 * 100.0 / self.rate).round();
        let delay = (hundredths_until(self.frames + 1) - hundredths_until(self.frames)) as u16;
        self.frames += 1;
        match &mut self.encoder {
            Encoder::Gif(encoder) => {
                // Up to 256 colours are kept exactly, which covers every picture with whole cells.
                let Size { width, height } = self.size;
                let frame = gif::Frame::from_rgb_speed(
                    width as u16,
                    height as u16,
                    pixels,
                    QUANTISING_SPEED,
                );
                let frame = gif::Frame { delay, ..frame };
                encoder.write_frame(&frame).map_err(|error| gif_error(&self.name, error))
            }
            #[cfg(not(target_family = "wasm"))]
            Encoder::Video(video, _) => video.add(pixels),
        }
    }

    pub fn finish(self) -> Result<W> {
        match self.encoder {
            Encoder::Gif(encoder) => {
                encoder.into_inner().map_err(|error| gif_error(&self.name, error))
            }
            #[cfg(not(target_family = "wasm"))]
            Encoder::Video(video, mut out) => video.finish(&mut out).map(|()| out),
        }
    }
}
