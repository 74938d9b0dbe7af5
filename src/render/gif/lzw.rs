//! GIF's compression, made quick for pictures that are mostly one index.
//!
//! A *string* is some pixels in reading order, and a *code* is its number. At first each single
//! index is a string. The encoder writes the code of the longest known string that comes next, and
//! learns that string with one more pixel. When all 4096 codes are taken it starts afresh.
//!
//! The `gif` crate's encoder takes a step for every pixel, which is most of an export's time. This
//! one also keeps the strings that are runs of the *filler*, by their length, so it crosses empty
//! space in a step for each code.

const MOST_CODES: usize = 4096;

/// No learnt string has this code.
const UNKNOWN: u16 = 0;

/// Packs codes into bytes, from the lowest bit up.
struct Bits {
    bytes: Vec<u8>,
    pending: u64,
    pending_count: u32,
}

impl Bits {
    fn push(&mut self, code: usize, width: u32) {
        self.pending |= (code as u64) << self.pending_count;
        self.pending_count += width;
        if self.pending_count >= u32::BITS {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= u32::BITS;
            self.pending_count -= u32::BITS;
        }
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.pending_count.div_ceil(8) as usize]);
        self.bytes
    }
}

/// How many of the first pixels are `filler`, up to `most`.
fn run_length(pixels: &[u8], filler: u8, most: usize) -> usize {
    let mut len = 0;
    while let Some(&eight) = pixels[len..].first_chunk() {
        let differences = u64::from_le_bytes(eight) ^ u64::from_le_bytes([filler; 8]);
        if differences != 0 || len >= most {
            return most.min(len + differences.trailing_zeros() as usize / 8);
        }
        len += 8;
    }
    most.min(len + pixels[len..].iter().take_while(|&&pixel| pixel == filler).count())
}

struct Strings {
    index_bits: u32,
    filler: u8,
    /// At a string's [slot](Self::slot) for an index, the code of the two together.
    longer: Vec<u16>,
    /// The slots that are filled, in the order of their codes.
    learnt: Vec<usize>,
    /// The codes of the runs of 1, 2, 3 and more fillers.
    runs: Vec<usize>,
}

impl Strings {
    /// The code that says to start afresh. The next one marks the end, and learnt strings follow.
    fn clear_code(&self) -> usize {
        1 << self.index_bits
    }

    fn next_code(&self) -> usize {
        self.clear_code() + 2 + self.learnt.len()
    }

    /// The bits that the highest code takes, and so every code.
    fn code_width(&self) -> u32 {
        (self.next_code() - 1).ilog2() + 1
    }

    fn slot(&self, code: usize, index: u8) -> usize {
        code << self.index_bits | usize::from(index)
    }

    /// The code and the length of the longest known string that `pixels` start with.
    fn longest(&self, pixels: &[u8]) -> (usize, usize) {
        let mut code = usize::from(pixels[0]);
        let mut len = 1;
        if pixels[0] == self.filler {
            len = run_length(pixels, self.filler, self.runs.len());
            code = self.runs[len - 1];
        }
        for &index in &pixels[len..] {
            match self.longer[self.slot(code, index)] {
                UNKNOWN => break,
                longer => code = longer.into(),
            }
            len += 1;
        }
        (code, len)
    }

    /// Gives the next code to the string of `code` with `index` after it.
    fn learn(&mut self, code: usize, index: u8) {
        let slot = self.slot(code, index);
        self.longer[slot] = self.next_code() as u16;
        if self.runs.last() == Some(&code) && index == self.filler {
            self.runs.push(self.next_code());
        }
        self.learnt.push(slot);
    }

    fn forget(&mut self) {
        for slot in self.learnt.drain(..) {
            self.longer[slot] = UNKNOWN;
        }
        self.runs.truncate(1);
    }
}

/// The bits of an index in one byte, and then the codes. Every pixel is below `index_count`. Any
/// `filler` gives the same bytes, and the commonest index gives them soonest.
pub fn compress(mut pixels: &[u8], index_count: usize, filler: u8) -> Vec<u8> {
    // The format allows no fewer than two bits.
    let index_bits = index_count.next_power_of_two().ilog2().max(2);
    let most_codes = MOST_CODES.min((1 << index_bits) + 2 + pixels.len());
    let mut strings = Strings {
        index_bits,
        filler,
        longer: vec![UNKNOWN; most_codes << index_bits],
        learnt: Vec::new(),
        runs: vec![filler.into()],
    };
    let mut bits = Bits { bytes: vec![index_bits as u8], pending: 0, pending_count: 0 };
    bits.push(strings.clear_code(), strings.code_width());
    while !pixels.is_empty() {
        let (code, len) = strings.longest(pixels);
        bits.push(code, strings.code_width());
        pixels = &pixels[len..];
        if strings.next_code() == MOST_CODES {
            bits.push(strings.clear_code(), strings.code_width());
            strings.forget();
        } else {
            // A decoder counts a new string after the last code too, which may widen the end mark.
            strings.learn(code, pixels.first().copied().unwrap_or(0));
        }
    }
    bits.push(strings.clear_code() + 1, strings.code_width());
    bits.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decompress(buffer: Vec<u8>, width: u16, height: u16) -> Vec<u8> {
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[0; 768]).unwrap();
        let frame = gif::Frame { width, height, buffer: buffer.into(), ..Default::default() };
        encoder.write_lzw_pre_encoded_frame(&frame).unwrap();
        let file = encoder.into_inner().unwrap();
        let mut options = gif::DecodeOptions::new();
        options.check_lzw_end_code(true);
        options.read_info(&file[..]).unwrap().read_next_frame().unwrap().unwrap().buffer.to_vec()
    }

    #[test]
    fn another_decoder_gets_the_pixels_back() {
        let mut random = fastrand::Rng::with_seed(1);
        // The short rows end at every width of code, and the large pictures use up the codes.
        let sizes = (1..600).map(|width| [width, 1]).chain([[300, 200], [1000, 900]]);
        for [width, height] in sizes {
            for (index_count, noise) in [(1, 0.0), (3, 0.5), (11, 0.01), (11, 1.0), (256, 0.9)] {
                let filler = (index_count - 1) as u8;
                let pixel = |_| if random.f32() < noise { random.u8(..=filler) } else { filler };
                let pixels = Vec::from_iter((0..u32::from(width) * u32::from(height)).map(pixel));
                let compressed = compress(&pixels, index_count, filler);
                assert!(compressed == compress(&pixels, index_count, 0));
                assert!(decompress(compressed, width, height) == pixels, "{width}, {index_count}");
            }
        }
    }
}
