//! One level of HashLife's recursion for squares that are smaller than a leaf. They have no ids, so
//! their results are found by their cells, in a cache where a new result replaces an old.

use bytemuck::Pod;
use emberlife_life::tree::mix;

const FIRST_ENTRIES: usize = 1 << 8;

/// Four squares and their middle some generations on. A blank entry is true of empty space.
#[derive(Clone, Copy)]
struct CacheLine<T> {
    squares: [T; 4],
    middle: T,
}

pub struct Cache<T> {
    entries: Vec<CacheLine<T>>,
    misses: usize,
    most_bytes: usize,
    /// The caches among which those bytes are divided.
    sharers: usize,
}

/// The bytes of four squares, sixteen at a time.
#[inline(always)]
fn words_of<T: Pod>(squares: &[T; 4]) -> impl Iterator<Item = [u64; 2]> {
    let bytes: &[u8] = bytemuck::cast_slice(squares);
    bytes.as_chunks::<16>().0.iter().map(|&bytes| bytemuck::cast(bytes))
}

#[inline(always)]
fn hash<T: Pod>(squares: &[T; 4]) -> usize {
    // Turning the sum tells the parts apart, and leaves their products independent of each other.
    let sum = words_of(squares).fold(0u64, |sum, [a, b]| sum.rotate_left(7) ^ mix(a, b));
    mix(sum, 0) as usize
}

/// Compares every word, so that there is one branch and not one for each.
#[inline(always)]
fn are_equal<T: Pod>(one: &[T; 4], other: &[T; 4]) -> bool {
    let pairs = words_of(one).zip(words_of(other));
    pairs.fold(0, |differences, ([a, b], [c, d])| differences | a ^ c | b ^ d) == 0
}

impl<T: Pod> Cache<T> {
    pub fn new(most_bytes: usize) -> Self {
        let blank = CacheLine { squares: [T::zeroed(); 4], middle: T::zeroed() };
        Self { entries: vec![blank; FIRST_ENTRIES], misses: 0, most_bytes, sharers: 1 }
    }

    /// An empty cache for another thread. So many `threads` will share the bytes of this one.
    pub fn twin(&mut self, threads: usize) -> Self {
        self.sharers = threads;
        Self { sharers: threads, ..Self::new(self.most_bytes) }
    }

    /// The middle four of sixteen squares, after up to twice `round` generations. `work_out` gives
    /// the middle of four squares after up to `round` generations.
    ///
    /// This is the step from nine squares to four that the `hashlife` module's opening comment
    /// draws. Each four is in the order north-west, north-east, south-west, south-east.
    #[inline(always)]
    pub fn advance(
        &mut self,
        [nw, ne, sw, se]: &[[T; 4]; 4],
        generations: u64,
        round: u64,
        work_out: &mut impl FnMut(&[T; 4], u64) -> T,
    ) -> [T; 4] {
        let nine = [
            *nw,
            [nw[1], ne[0], nw[3], ne[2]],
            *ne,
            [nw[2], nw[3], sw[0], sw[1]],
            [nw[3], ne[2], sw[1], se[0]],
            [ne[2], ne[3], se[0], se[1]],
            *sw,
            [sw[1], se[0], sw[3], se[2]],
            *se,
        ];
        // The second step takes up to `round` generations, and this one takes the rest.
        let [a, b, c, d, e, f, g, h, i] =
            self.middles(&nine, generations.saturating_sub(round), round, work_out);
        let four = [[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]];
        self.middles(&four, generations.min(round), round, work_out)
    }

    /// The middle of each of `fours` after so many `generations`. Only the results of a whole
    /// `round` of generations are looked up and remembered, and shorter ones are always worked out.
    #[inline(always)]
    fn middles<const N: usize>(
        &mut self,
        fours: &[[T; 4]; N],
        generations: u64,
        round: u64,
        work_out: &mut impl FnMut(&[T; 4], u64) -> T,
    ) -> [T; N] {
        let mut middles = [T::zeroed(); N];
        if generations < round {
            for (middle, squares) in middles.iter_mut().zip(fours) {
                *middle = work_out(squares, generations);
            }
            return middles;
        }
        let mut hashes = [0; N];
        for i in 0..N {
            hashes[i] = hash(&fours[i]);
        }
        // One byte is read from the start, the middle and the end of each entry, and thrown away.
        // That has the processor fetch all the entries from memory at once, and not one by one.
        let mut touched = 0;
        for hash in hashes {
            let entry = self.entry(hash);
            let parts = [&entry.squares[0], &entry.squares[2], &entry.middle];
            touched ^= parts.into_iter().fold(0, |any, part| any ^ bytemuck::bytes_of(part)[3]);
        }
        std::hint::black_box(touched);
        for i in 0..N {
            let entry = self.entry(hashes[i]);
            middles[i] = entry.middle;
            if !are_equal(&entry.squares, &fours[i]) {
                middles[i] = work_out(&fours[i], round);
                self.remember(hashes[i], CacheLine { squares: fours[i], middle: middles[i] });
            }
        }
        middles
    }

    #[inline(always)]
    fn entry(&self, hash: usize) -> &CacheLine<T> {
        &self.entries[hash & (self.entries.len() - 1)]
    }

    /// Stores an entry over whatever was in its place. The cache doubles once it has had more
    /// misses than it has entries, if there is room.
    fn remember(&mut self, hash: usize, entry: CacheLine<T>) {
        let count = self.entries.len();
        // The count is a power of two, so the mask takes the hash modulo the count.
        self.entries[hash & (count - 1)] = entry;
        self.misses += 1;
        let has_room = 2 * size_of_val(&self.entries[..]) <= self.most_bytes / self.sharers;
        if self.misses > count && has_room {
            // One more bit of the hash picks the half, so every entry is still found in one of its
            // two copies.
            self.entries.extend_from_within(..);
        }
    }
}
