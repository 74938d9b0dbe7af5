//! Writes a looping GIF whose frames hold only what has changed.
//!
//! Frames wait until there are enough for every thread. Each is then compared with the one before
//! it, which gives a `patch`. If that has more colours than a GIF can hold, they are merged in
//! `quantise`. Its indices are compressed in `lzw`, and the `gif` crate lays out the file.

mod lzw;
mod patch;
mod quantise;

use std::io::{self, Write};

use emberlife_base::threads::Threads;

use self::patch::Patch;
use super::camera::Size;
use super::colour_index::ColourIndex;

/// So many frames wait for each thread, which evens out their costs.
const FRAMES_A_THREAD: usize = 2;

/// The most memory that the waiting frames may take, unless one alone takes more.
const MOST_WAITING_BYTES: usize = 256 << 20;

pub struct GifFile<W: Write> {
    encoder: gif::Encoder<W>,
    width: usize,
    /// The file's own table, which serves every frame that needs no other colours.
    usual_colours: ColourIndex,
    threads: Threads,
    /// The RGB bytes of the last frame that was written, and then room for those that wait. The
    /// first is empty until a frame has been written.
    frames: Vec<Vec<u8>>,
    /// The hundredths of a second for which each waiting frame is shown.
    delays: Vec<u16>,
}

fn io_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}

/// The index after the last colour stands for a pixel that has not changed, if there is room for it.
fn transparent_index(colours: &ColourIndex) -> Option<u8> {
    u8::try_from(colours.len()).ok()
}

/// The colours as a GIF lists them, with an entry for the transparent index.
fn table(colours: &ColourIndex) -> Vec<u8> {
    let mut table = colours.bytes();
    if transparent_index(colours).is_some() {
        table.extend([0; 3]);
    }
    table
}

/// The frame that turns the picture `before` into `after`, already compressed.
fn encode(
    before: &[u8],
    after: &[u8],
    width: usize,
    usual_colours: &ColourIndex,
) -> gif::Frame<'static> {
    let mut patch = Patch::between(before, after, width);
    let mut own_colours = None;
    let mut indices = patch.indices(usual_colours);
    if indices.is_none() {
        let mut counts = patch.count_colours();
        if counts.len() == ColourIndex::MOST {
            // These colours can all be kept if no index is spent on transparency.
            patch = patch.opaque();
            counts = patch.count_colours();
        }
        let colours = quantise::reduce(counts, ColourIndex::MOST - usize::from(!patch.is_opaque()));
        indices = patch.indices(&colours);
        own_colours = Some(colours);
    }
    let indices = indices.expect("every colour of the patch has been given an index");
    let colours = own_colours.as_ref().unwrap_or(usual_colours);
    let transparent = if patch.is_opaque() { None } else { transparent_index(colours) };
    // In an opaque frame, the corner is likely to be the background.
    let commonest = transparent.unwrap_or(indices[0]);
    let index_count = colours.len() + usize::from(transparent.is_some());
    gif::Frame {
        left: patch.columns.start as u16,
        top: patch.rows.start as u16,
        width: patch.columns.len() as u16,
        height: patch.rows.len() as u16,
        dispose: gif::DisposalMethod::Keep,
        transparent,
        palette: own_colours.as_ref().map(table),
        buffer: lzw::compress(&indices, index_count, commonest).into(),
        ..gif::Frame::default()
    }
}

impl<W: Write> GifFile<W> {
    /// Writes the header. `usual_colours` are those that most frames are expected to keep to.
    pub fn begin(
        out: W,
        size: Size,
        usual_colours: ColourIndex,
        threads: &Threads,
    ) -> io::Result<Self> {
        let [width, height] = [size.width as u16, size.height as u16];
        let mut encoder =
            gif::Encoder::new(out, width, height, &table(&usual_colours)).map_err(io_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io_error)?;
        let frame_bytes = 3 * usize::from(width) * usize::from(height);
        let wanted = FRAMES_A_THREAD * threads.count();
        let most_waiting = (MOST_WAITING_BYTES / frame_bytes).clamp(1, wanted);
        Ok(Self {
            encoder,
            width: width.into(),
            usual_colours,
            threads: threads.clone(),
            frames: vec![Vec::new(); 1 + most_waiting],
            delays: Vec::new(),
        })
    }

    /// Adds a frame of RGB bytes, which is shown for `delay` hundredths of a second.
    pub fn add(&mut self, pixels: &[u8], delay: u16) -> io::Result<()> {
        self.delays.push(delay);
        pixels.clone_into(&mut self.frames[self.delays.len()]);
        if self.delays.len() + 1 == self.frames.len() {
            self.write_waiting()?;
        }
        Ok(())
    }

    fn write_waiting(&mut self) -> io::Result<()> {
        let Self { frames, width, usual_colours, .. } = self;
        let count = self.delays.len();
        let mut pairs = Vec::from_iter(frames.array_windows().take(count));
        let encoded = self.threads.each_on_its_own(&mut pairs, |[before, after]| {
            encode(before, after, *width, usual_colours)
        });
        for (frame, delay) in encoded.into_iter().zip(self.delays.drain(..)) {
            let frame = gif::Frame { delay, ..frame };
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(io_error)?;
        }
        self.frames.swap(0, count);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.write_waiting()?;
        self.encoder.into_inner().map_err(io_error)
    }
}
