//! PNG pictures and GIF animations, in the window's colours.

use std::io::{self, Write};

use super::camera::Size;
use super::palette::Palette;
use super::picture::{Darkroom, Framing};
use crate::engine::Universe;
use crate::error::{Error, Result};

/// A frame is held whole while it is encoded.
const MOST_FRAME_PIXELS: u64 = 1 << 25;

/// Frames a second. A GIF counts in hundredths of a second, and browsers slow down a frame that has
/// only one.
pub const FRAME_RATES: std::ops::RangeInclusive<f64> = 0.1..=50.0;
pub const DEFAULT_RATE: f64 = 20.0;

/// Draws a world the same way each time.
pub struct Exporter {
    darkroom: Darkroom,
    pub framing: Framing,
    pub palette: Palette,
}

impl Exporter {
    pub fn new(framing: Framing, palette: Palette) -> Self {
        Self { darkroom: Darkroom::default(), framing, palette }
    }

    /// `name` stands for the output in errors.
    pub async fn png(&mut self, universe: &Universe, out: impl Write, name: &str) -> Result<()> {
        let failed = |error: png::EncodingError| Error::write(name, error.into());
        let mut encoder =
            png::Encoder::new(out, self.framing.size().width, self.framing.size().height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header().map_err(failed)?;
        let mut rows = writer.stream_writer().map_err(failed)?;
        self.darkroom
            .capture(universe, self.framing, &self.palette, |strip| {
                rows.write_all(strip).map_err(|error| Error::write(name, error))
            })
            .await?;
        rows.finish().and_then(|()| writer.finish()).map_err(failed)
    }
}

/// A looping GIF, written frame by frame.
pub struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    name: String,
    /// Hundredths of a second for each frame, and how many frames there have been.
    delay: f64,
    frames: f64,
}

fn gif_error(name: &str, error: gif::EncodingError) -> Error {
    Error::write(
        name,
        if let gif::EncodingError::Io(error) = error { error } else { io::Error::other(error) },
    )
}

impl<W: Write> Animation<W> {
    pub fn new(out: W, Size { width, height }: Size, rate: f64, name: &str) -> Result<Self> {
        if u64::from(width) * u64::from(height) > MOST_FRAME_PIXELS {
            return Err(Error::invalid(format!(
                "{name}: frames of {width} x {height} pixels are over the limit of \
                 {MOST_FRAME_PIXELS} pixels; lower the scale or narrow the view"
            )));
        }
        let mut encoder = gif::Encoder::new(out, width as u16, height as u16, &[])
            .map_err(|error| gif_error(name, error))?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(|error| gif_error(name, error))?;
        Ok(Self { encoder, name: name.into(), delay: 100.0 / rate, frames: 0.0 })
    }

    pub async fn add(&mut self, exporter: &mut Exporter, universe: &Universe) -> Result<()> {
        let mut pixels = Vec::new();
        exporter
            .darkroom
            .capture(universe, exporter.framing, &exporter.palette, |strip| {
                pixels.extend_from_slice(strip);
                Ok(())
            })
            .await?;
        // Up to 256 colours are kept exactly, which covers every picture with whole cells.
        let Size { width, height } = exporter.framing.size();
        self.frames += 1.0;
        let delay = (self.frames * self.delay).round() - ((self.frames - 1.0) * self.delay).round();
        let frame = gif::Frame {
            delay: delay as u16,
            ..gif::Frame::from_rgb_speed(width as u16, height as u16, &pixels, 10)
        };
        self.encoder.write_frame(&frame).map_err(|error| gif_error(&self.name, error))
    }

    pub fn finish(self) -> Result<W> {
        self.encoder.into_inner().map_err(|error| gif_error(&self.name, error))
    }
}
