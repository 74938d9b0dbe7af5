//! Asking for memory before it is needed.

/// Has the processor begin to fetch the cache line at which `item` starts. Unlike a read, this holds
/// nothing up, so any number can be under way at once.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        with_sse2(sse2, std::ptr::from_ref(item).cast());
    }
    // Other processors have no safe instruction for it.
    let _ = item;
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn with_sse2(sse2: Sse2, address: *const i8) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address);
    }
);
