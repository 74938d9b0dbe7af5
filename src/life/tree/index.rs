//! Finds an item's number from its hash, by open addressing.
//!
//! There are more slots than items, so a slot has bits to spare above the number. They hold part of
//! the hash, and a search that fails therefore almost never has to look at an item:
//!
//! ```text
//! | tag: more hash bits | item number |      0 is a vacant slot
//! ```

const FEWEST_SLOTS: usize = 64;

#[derive(Clone)]
pub struct Index {
    slots: Vec<u32>,
}

/// Where an item that was not found belongs.
pub struct Vacancy {
    slot: usize,
    tag: u32,
}

impl Index {
    /// An index of the items numbered from 1 that have these hashes, with room for as many again.
    pub fn of(hashes: impl ExactSizeIterator<Item = u64>) -> Self {
        let mut index =
            Self { slots: vec![0; (3 * hashes.len()).next_power_of_two().max(FEWEST_SLOTS)] };
        for (number, hash) in (1..).zip(hashes) {
            if let Err(vacancy) = index.find(hash, |_| false) {
                index.fill(vacancy, number);
            }
        }
        index
    }

    /// Past half full, searches lengthen quickly.
    #[inline(always)]
    pub fn is_crowded_by(&self, items: usize) -> bool {
        2 * items > self.slots.len()
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.slots[..]) as u64
    }

    #[inline(always)]
    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    /// The number in the slot where a search would start. Reading those of several searches first
    /// lets their cache misses overlap.
    #[inline(always)]
    pub fn peek(&self, hash: u64) -> u32 {
        let slot = self.slots[((hash >> 32) as u32 & self.mask()) as usize];
        if (slot ^ hash as u32) & !self.mask() == 0 { slot & self.mask() } else { 0 }
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, is_it: impl Fn(u32) -> bool) -> Result<u32, Vacancy> {
        let mask = self.mask();
        let tag = hash as u32 & !self.mask();
        let mut slot = (hash >> 32) as u32 & mask;
        loop {
            match self.slots[slot as usize] {
                0 => return Err(Vacancy { slot: slot as usize, tag }),
                held if held & !mask == tag && is_it(held & mask) => return Ok(held & mask),
                _ => slot = (slot + 1) & mask,
            }
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, vacancy: Vacancy, number: u32) {
        self.slots[vacancy.slot] = vacancy.tag | number;
    }
}

/// Mixes two words by folding their product.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}
