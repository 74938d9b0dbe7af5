//! One level of HashLife's recursion for squares that are smaller than a leaf. They have no ids, so
//! their results are found by their cells, in a cache where a new result replaces an old.

use bytemuck::Pod;
use emberlife_base::prefetch::prefetch;
use emberlife_life::tree::mix;

const FIRST_ENTRIES: usize = 1 << 8;

/// Four squares and their middle some generations on. A blank entry is true of empty space.
#[derive(Clone, Copy)]
#[repr(C)]
struct Entry<T> {
    /// While the middle is still being worked out, its number among the misses, counted from 1.
    miss: u32,
    squares: [T; 4],
    middle: T,
}

pub struct Cache<T> {
    entries: Vec<Entry<T>>,
    misses: usize,
    most_bytes: usize,
    /// The caches among which those bytes are divided.
    sharers: usize,
    batch: Batch<T>,
}

/// The lists that each look in the cache fills afresh.
struct Batch<T> {
    fours: Vec<[T; 4]>,
    /// The index of the entry for each of `fours`.
    places: Vec<usize>,
    /// Those that are not known, each only once, and their middles.
    missing: Vec<[T; 4]>,
    found: Vec<T>,
    /// The index in `fours` of each that is not known, and its index in `missing`.
    waiting: Vec<(usize, usize)>,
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
        let blank = Entry { miss: 0, squares: [T::zeroed(); 4], middle: T::zeroed() };
        let batch = Batch {
            fours: Vec::new(),
            places: Vec::new(),
            missing: Vec::new(),
            found: Vec::new(),
            waiting: Vec::new(),
        };
        Self { entries: vec![blank; FIRST_ENTRIES], misses: 0, most_bytes, sharers: 1, batch }
    }

    /// An empty cache for another thread. So many `threads` will share the bytes of this one.
    pub fn twin(&mut self, threads: usize) -> Self {
        self.sharers = threads;
        Self { sharers: threads, ..Self::new(self.most_bytes) }
    }

    /// Fills `middles` with the middle four of each sixteen squares, after up to twice `round`
    /// generations. `work_out` adds to a list the middle of each four squares, after up to `round`.
    ///
    /// This is the step from nine squares to four that the `hashlife` module's opening comment
    /// draws. Each four is in the order north-west, north-east, south-west, south-east.
    pub fn advance(
        &mut self,
        sixteens: &[[[T; 4]; 4]],
        generations: u64,
        round: u64,
        work_out: &mut impl FnMut(&[[T; 4]], u64, &mut Vec<T>),
        middles: &mut Vec<T>,
    ) {
        self.batch.fours.clear();
        for [nw, ne, sw, se] in sixteens {
            self.batch.fours.extend([
                *nw,
                [nw[1], ne[0], nw[3], ne[2]],
                *ne,
                [nw[2], nw[3], sw[0], sw[1]],
                [nw[3], ne[2], sw[1], se[0]],
                [ne[2], ne[3], se[0], se[1]],
                *sw,
                [sw[1], se[0], sw[3], se[2]],
                *se,
            ]);
        }
        // The second step takes up to `round` generations, and this one takes the rest.
        self.find_middles(generations.saturating_sub(round), round, work_out, middles);
        self.batch.fours.clear();
        for &[a, b, c, d, e, f, g, h, i] in middles.as_chunks().0 {
            self.batch.fours.extend([[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]]);
        }
        self.find_middles(generations.min(round), round, work_out, middles);
    }

    /// Fills `middles` with those of the batch after so many `generations`. Only the results of a whole
    /// `round` of generations are looked up and remembered, and shorter ones are always worked out.
    fn find_middles(
        &mut self,
        generations: u64,
        round: u64,
        work_out: &mut impl FnMut(&[[T; 4]], u64, &mut Vec<T>),
        middles: &mut Vec<T>,
    ) {
        let Batch { fours, places, missing, found, waiting } = &mut self.batch;
        middles.clear();
        if generations < round {
            return work_out(fours, generations, middles);
        }
        // The number of entries is a power of two, so the mask takes the hash modulo that.
        let mask = self.entries.len() - 1;
        places.clear();
        for squares in &*fours {
            let place = hash(squares) & mask;
            places.push(place);
            let Entry { miss, squares, middle } = &self.entries[place];
            prefetch(miss);
            squares.iter().for_each(prefetch);
            prefetch(&bytemuck::bytes_of(middle)[size_of::<T>() - 1]);
        }

        missing.clear();
        waiting.clear();
        for (index, (squares, &place)) in fours.iter().zip(&*places).enumerate() {
            let entry = &mut self.entries[place];
            if !are_equal(&entry.squares, squares) {
                missing.push(*squares);
                entry.squares = *squares;
                entry.miss = missing.len() as u32;
            }
            if entry.miss != 0 {
                waiting.push((index, entry.miss as usize - 1));
            }
            middles.push(entry.middle);
        }
        if missing.is_empty() {
            return;
        }
        found.clear();
        work_out(missing, round, found);
        // An entry has the squares that came last, and so is left with their middle.
        for &(index, miss) in &*waiting {
            middles[index] = found[miss];
            let entry = &mut self.entries[places[index]];
            entry.middle = found[miss];
            entry.miss = 0;
        }
        self.misses += missing.len();
        self.grow_if_due();
    }

    /// Doubles the cache once it has had more misses than it has entries, if there is room.
    fn grow_if_due(&mut self) {
        let has_room = 2 * size_of_val(&self.entries[..]) <= self.most_bytes / self.sharers;
        if self.misses > self.entries.len() && has_room {
            // One more bit of the hash picks the half, so every entry is still found in one of its
            // two copies.
            self.entries.extend_from_within(..);
        }
    }
}
