//! A few words that one thread writes and others then read. An index or a memo tells the others
//! when they may, so the words need no ordering of their own and cost what plain ones do.

use std::sync::atomic::{AtomicU64, Ordering};

use emberlife_base::prefetch::prefetch;

pub struct Words<const N: usize>([AtomicU64; N]);

impl<const N: usize> Words<N> {
    pub fn new(words: [u64; N]) -> Self {
        Self(words.map(AtomicU64::new))
    }

    #[inline(always)]
    pub fn get(&self) -> [u64; N] {
        let mut words = [0; N];
        for (word, held) in words.iter_mut().zip(&self.0) {
            *word = held.load(Ordering::Relaxed);
        }
        words
    }

    #[inline(always)]
    pub fn set(&self, words: [u64; N]) {
        for (word, held) in words.into_iter().zip(&self.0) {
            held.store(word, Ordering::Relaxed);
        }
    }

    /// Has the processor begin to fetch the words, which may lie in two cache lines.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.0[0]);
        prefetch(&self.0[N - 1]);
    }

    /// Whether these are the words held. All are compared, so that there is only one branch.
    #[inline(always)]
    pub fn holds(&self, words: [u64; N]) -> bool {
        let mut differences = 0;
        for (word, held) in words.into_iter().zip(self.get()) {
            differences |= word ^ held;
        }
        differences == 0
    }
}

impl<const N: usize> Default for Words<N> {
    fn default() -> Self {
        Self::new([0; N])
    }
}

impl<const N: usize> Clone for Words<N> {
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}
