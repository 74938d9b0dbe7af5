//! Writes a PNG strip by strip, and compresses it on every thread.
//!
//! A PNG's pixels are one zlib stream, which the `png` crate would make on one thread. Here each
//! *batch* of rows is deflated alone and ends on a whole byte, so the results can be joined.

use std::io::{self, Write};

use emberlife_base::threads::Threads;
use flate2::{Compress, Compression, FlushCompress};
use png::chunk::IDAT;
use png::{BitDepth, ColorType};
use simd_adler32::Adler32;

use super::camera::Size;
use super::colour_index::ColourIndex;

/// The bytes of pixels in a batch. Smaller ones would share out better, and compress worse.
const BATCH_BYTES: usize = 1 << 19;

/// A picture of more indices than this is compressed at level 1, and any other at level 2. That
/// takes longer, and saves a tenth of a soup and over half of a sparse picture.
const MOST_PIXELS_AT_LEISURE: u64 = 1 << 22;

/// The most colours for which two pixels are packed in a byte.
const MOST_PACKED_COLOURS: usize = 16;

const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// A deflate block that holds nothing and is marked as the last.
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];

/// The byte before a row says whether it is stored as it is, or less the row above.
const FILTER_NONE: u8 = 0;
const FILTER_UP: u8 = 2;

pub struct PngFile<W: Write> {
    writer: png::Writer<W>,
    /// The bytes of a row, as it is given.
    row_bytes: usize,
    is_packed: bool,
    compression: Compression,
    checksum: Adler32,
}

/// The rows as a PNG stores them before they are compressed.
fn filtered(rows: &[u8], row_bytes: usize, is_packed: bool) -> Vec<u8> {
    let stored_bytes = if is_packed { row_bytes.div_ceil(2) } else { row_bytes };
    let mut stored = Vec::with_capacity(rows.len() / row_bytes * (1 + stored_bytes));
    let mut above: &[u8] = &[];
    for row in rows.chunks(row_bytes) {
        if row == above {
            stored.push(FILTER_UP);
            stored.resize(stored.len() + stored_bytes, 0);
        } else if is_packed {
            let (pairs, odd_one) = row.as_chunks();
            stored.push(FILTER_NONE);
            stored.extend(pairs.iter().map(|&[left, right]| left << 4 | right));
            stored.extend(odd_one.iter().map(|left| left << 4));
        } else {
            stored.push(FILTER_NONE);
            stored.extend_from_slice(row);
        }
        above = row;
    }
    stored
}

/// Deflates `bytes` into blocks that others may follow.
fn deflated(bytes: &[u8], compression: Compression) -> io::Result<Vec<u8>> {
    // One call must do it all, because a flush that runs out of room can end without its last
    // block. Noise grows by far less than this.
    let mut blocks = Vec::with_capacity(bytes.len() + bytes.len() / 4 + 1024);
    let has_zlib_header = false;
    let mut compressor = Compress::new(compression, has_zlib_header);
    compressor.compress_vec(bytes, &mut blocks, FlushCompress::Sync)?;
    if compressor.total_in() < bytes.len() as u64 || blocks.len() == blocks.capacity() {
        return Err(io::Error::other("the compressor stopped short"));
    }
    Ok(blocks)
}

impl<W: Write> PngFile<W> {
    /// Writes the header, with `texts` as keys and values. A pixel is then its index among
    /// `colours`, or without those its red, green and blue.
    pub fn begin(
        out: W,
        size: Size,
        colours: Option<&ColourIndex>,
        texts: Vec<(&str, String)>,
    ) -> io::Result<Self> {
        let mut encoder = png::Encoder::new(out, size.width, size.height);
        let colour_type = if colours.is_some() { ColorType::Indexed } else { ColorType::Rgb };
        let is_packed = colours.is_some_and(|colours| colours.len() <= MOST_PACKED_COLOURS);
        encoder.set_color(colour_type);
        encoder.set_depth(if is_packed { BitDepth::Four } else { BitDepth::Eight });
        if let Some(colours) = colours {
            encoder.set_palette(colours.bytes());
        }
        for (key, text) in texts {
            encoder.add_text_chunk(key.into(), text)?;
        }
        let mut writer = encoder.write_header()?;
        writer.write_chunk(IDAT, &ZLIB_HEADER)?;
        let row_bytes = colour_type.samples() * size.width as usize;
        let is_large = u64::from(size.width) * u64::from(size.height) > MOST_PIXELS_AT_LEISURE;
        let compression = Compression::new(if is_large && colours.is_some() { 1 } else { 2 });
        Ok(Self { writer, row_bytes, is_packed, compression, checksum: Adler32::new() })
    }

    /// Adds the next whole rows.
    pub fn add(&mut self, strip: &[u8], threads: &Threads) -> io::Result<()> {
        let Self { row_bytes, is_packed, compression, .. } = *self;
        let mut batches = Vec::from_iter(strip.chunks(BATCH_BYTES.next_multiple_of(row_bytes)));
        let threads = if batches.len() > 1 { threads } else { &Threads::ONE };
        let results = threads.each_on_its_own(&mut batches, |rows| {
            let stored = filtered(rows, row_bytes, is_packed);
            (deflated(&stored, compression), stored)
        });
        for (compressed, stored) in results {
            self.checksum.write(&stored);
            self.writer.write_chunk(IDAT, &compressed?)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        let ending = [&LAST_BLOCK[..], &self.checksum.finish().to_be_bytes()].concat();
        self.writer.write_chunk(IDAT, &ending)?;
        Ok(self.writer.finish()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_join_up_however_well_they_compress() {
        let mut random = fastrand::Rng::with_seed(1);
        let size = Size { width: 701, height: 600 };
        for noise in (0..=20).map(|step| step as f32 / 20.0) {
            let byte = |_| if random.f32() < noise { random.u8(..) } else { 0 };
            let pixels = Vec::from_iter((0..3 * size.width * size.height).map(byte));
            let mut bytes = Vec::new();
            let mut file = PngFile::begin(&mut bytes, size, None, Vec::new()).unwrap();
            for strip in pixels.chunks(3 * 701 * 400) {
                file.add(strip, &Threads::new(2)).unwrap();
            }
            file.finish().unwrap();

            let mut options = png::DecodeOptions::default();
            options.set_ignore_adler32(false);
            let decoder = png::Decoder::new_with_options(io::Cursor::new(bytes), options);
            let mut decoded = vec![0; pixels.len()];
            decoder.read_info().unwrap().next_frame(&mut decoded).unwrap();
            assert!(decoded == pixels, "{noise}");
        }
    }
}
