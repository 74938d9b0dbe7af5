//! The widths of vector that this processor has.

use std::fmt;
use std::sync::LazyLock;

#[cfg(target_arch = "x86_64")]
use pulp::x86::{V3, V4};

#[derive(Clone, Copy)]
pub enum Vectors {
    /// What every processor of this kind has: SSE2, NEON or wasm SIMD.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2(V3),
    #[cfg(target_arch = "x86_64")]
    Avx512(V4),
}

impl Vectors {
    /// Every width that can be run here, the narrowest first.
    pub fn available() -> Vec<Self> {
        let all = [
            Some(Self::Baseline),
            #[cfg(target_arch = "x86_64")]
            V3::try_new().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            V4::try_new().map(Self::Avx512),
        ];
        all.into_iter().flatten().collect()
    }

    /// The widest, or for a benchmark the one that `EMBERLIFE_VECTORS` names.
    pub fn widest() -> Self {
        static WIDEST: LazyLock<Vectors> = LazyLock::new(|| {
            let available = Vectors::available();
            let name = std::env::var("EMBERLIFE_VECTORS").unwrap_or_default();
            let named =
                available.iter().find(|width| width.to_string().eq_ignore_ascii_case(&name));
            named.or(available.last()).copied().unwrap_or(Vectors::Baseline)
        });
        *WIDEST
    }

    /// Runs `work` as compiled for this width. That reaches only the code that is inlined into it,
    /// so the closure and all that it calls are marked `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        match self {
            Self::Baseline => work(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(proof) => proof.vectorize(work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(proof) => proof.vectorize(work),
        }
    }

    /// About how long a tile takes, where it takes 1 with AVX-512.
    pub fn relative_time(self) -> f64 {
        match self {
            Self::Baseline => 4.0,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => 1.8,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 1.0,
        }
    }
}

impl fmt::Display for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Baseline if cfg!(target_arch = "x86_64") => "SSE2",
            Self::Baseline if cfg!(target_arch = "aarch64") => "NEON",
            Self::Baseline if cfg!(target_feature = "simd128") => "wasm SIMD",
            Self::Baseline => "words",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "AVX-512",
        })
    }
}
