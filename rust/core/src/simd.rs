//! The choice of instruction set, and the project's only `unsafe`.
//!
//! Kernels are written once and inlined into a wrapper per instruction set. None fuses a multiply
//! with an add or sums across lanes, so all give the same bits.

use crate::{Error, Lanes};
use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

#[derive(Clone, Copy, Debug)]
pub struct Isa(pub(crate) Level);

impl Isa {
    /// AVX-512, AVX2 or NEON, where the CPU has it.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// The best short of AVX-512.
    fn narrow() -> Self {
        let level = Level::new();
        #[cfg(target_arch = "x86_64")]
        let level = level.as_avx2().map_or(level, Level::Avx2);
        Self(level)
    }

    /// `"best"`; `"narrow"`; `"baseline"`, which every CPU of the architecture has; or
    /// `"portable"`, plain Rust.
    pub fn named(name: &str) -> Result<Self, Error> {
        match name {
            "best" => Ok(Self::best()),
            "narrow" => Ok(Self::narrow()),
            "baseline" => Ok(Self(Level::baseline())),
            "portable" => Ok(Self(Level::fallback())),
            _ => Err(Error::UnknownIsa(name.into())),
        }
    }

    /// Compiles the plain loops in `kernel` for this instruction set. The kernel, and all that it
    /// calls in its hot loops, must be `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn vectorize<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = self.0.as_avx512() {
            return fearless_simd::Simd::vectorize(avx512, kernel);
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.0.as_avx2() {
            return fearless_simd::Simd::vectorize(avx2, kernel);
        }
        kernel()
    }
}

// Lanes are aligned, or vectors would straddle cache lines. bytemuck cannot derive these for that.
// SAFETY: `Lanes<T>` is an array of `T`, for which zeroes are valid.
#[allow(unsafe_code)]
unsafe impl<T: Zeroable> Zeroable for Lanes<T> {}
// SAFETY: it is `repr(C)`, and 64 items fill a multiple of its alignment, so it has no padding.
#[allow(unsafe_code)]
unsafe impl<T: Pod> Pod for Lanes<T> {}

/// How many lines ahead to ask for: enough to cover a trip to main memory.
pub const AHEAD: usize = 96;

/// The same for items of several cache lines, which take longer to use.
pub const WIDE_AHEAD: usize = 6;

/// Asks for the cache lines of `items[index]`. An index out of bounds is harmless.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let start = items.as_ptr().wrapping_add(index).cast::<u8>();
    for line in 0..size_of::<T>().div_ceil(64) {
        prefetch_line(start.wrapping_add(64 * line));
    }
}

#[inline(always)]
#[allow(unsafe_code, unused_variables)]
fn prefetch_line(address: *const u8) {
    // SAFETY: SSE is part of x86-64, and a prefetch neither reads nor faults at any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    // SAFETY: PRFM is a hint of the base instruction set; it neither reads nor faults.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}
