//! The widths of vector that this processor has. Every vector kernel is given one of these.

use std::fmt;
use std::sync::LazyLock;

use fearless_simd::Level;
#[cfg(target_arch = "x86_64")]
use fearless_simd::Simd;

/// A width, with the proof that this processor can run it.
#[derive(Clone, Copy)]
pub struct Vectors(pub Level);

impl Vectors {
    /// Every width that can be run here. The first is what every processor of this kind has: SSE2,
    /// NEON or wasm SIMD.
    pub fn available() -> Vec<Self> {
        let all = [
            Some(Level::baseline()),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_sse4_2().map(Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Level::Avx512),
        ];
        all.into_iter().flatten().map(Self).collect()
    }

    /// The widest, or for a benchmark the one that `EMBERLIFE_VECTORS` names.
    pub fn widest() -> Self {
        static WIDEST: LazyLock<Vectors> = LazyLock::new(|| {
            let available = Vectors::available();
            let name = std::env::var("EMBERLIFE_VECTORS").unwrap_or_default();
            let named =
                available.iter().find(|width| width.to_string().eq_ignore_ascii_case(&name));
            *named.unwrap_or(&available[available.len() - 1])
        });
        *WIDEST
    }

    /// Runs plain loops as compiled for this width. That reaches only the code that is inlined into
    /// `work`, so the closure and all that it calls are marked `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => simd.vectorize(work),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(simd) => simd.vectorize(work),
            _ => work(),
        }
    }

    /// About how long a tile takes, where it takes 1 with AVX-512.
    pub fn relative_time(self) -> f64 {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => 1.8,
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => 1.0,
            _ => 4.0,
        }
    }
}

impl fmt::Display for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Level::Sse4_2(_) => "SSE4.2",
            _ if cfg!(target_arch = "x86_64") => "SSE2",
            _ if cfg!(target_arch = "aarch64") => "NEON",
            _ if cfg!(target_feature = "simd128") => "wasm SIMD",
            _ => "words",
        })
    }
}
