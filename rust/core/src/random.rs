//! Random bits: Chris Doty-Humphrey's SFC64, alone and eight streams side by side.
//!
//! Every stream is keyed by a hash of the seed, its purpose and its number, so no stream depends
//! on what ran before it, and neighbouring seeds share nothing.

use crate::lanes::any_lane;
use crate::{Isa, LANES, Lanes};
use bytemuck::cast;
use fearless_simd::{dispatch, i8x64, prelude::*, u32x16, u64x8};
use std::ops::{Add, BitOr, BitXor, Shl, Shr};

#[derive(Clone, Copy)]
pub enum Purpose {
    Bootstrap = 1,
    Jackknife = 2,
    Swap = 3,
    Shuffle = 4,
    Repeated = 5,
    Stretches = 6,
    Blocks = 7,
}

/// SplitMix64, which turns a key into generator states.
pub struct Key(u64);

impl Key {
    pub fn new(seed: u64, purpose: Purpose, number: usize) -> Self {
        let seeded = Self(seed).word();
        Self(Self(seeded ^ ((purpose as u64) << 56 | number as u64)).word())
    }

    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }
}

/// One step of SFC64, for one word or a vector of them.
#[inline(always)]
fn sfc64<T, N>([a, b, c]: &mut [T; 3], counter: T, bits: impl Fn(u8) -> N) -> T
where
    T: Copy + Add<Output = T> + BitXor<Output = T> + BitOr<Output = T>,
    T: Shl<N, Output = T> + Shr<N, Output = T>,
{
    let out = *a + *b + counter;
    *a = *b ^ (*b >> bits(11));
    *b = *c + (*c << bits(3));
    *c = (*c << bits(24) | *c >> bits(40)) + out;
    out
}

pub struct Stream {
    state: [std::num::Wrapping<u64>; 3],
    counter: u64,
}

impl Stream {
    #[inline(always)]
    pub fn new(key: &mut Key) -> Self {
        Self { state: [(); 3].map(|()| std::num::Wrapping(key.word())), counter: 0 }
    }

    #[inline(always)]
    pub fn fork(&mut self) -> Self {
        Self::new(&mut Key(self.word()))
    }

    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.counter += 1;
        sfc64(&mut self.state, std::num::Wrapping(self.counter), usize::from).0
    }

    #[inline(always)]
    pub fn below(&mut self, range: Uniform) -> usize {
        let bits = self.word() as u32;
        range.of(bits, self)
    }

    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        uniform(self.word())
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        let mut stream = self.fork();
        for last in (1..items.len()).rev() {
            items.swap(last, Uniform(last as u32 + 1).of(stream.word() as u32, self));
        }
    }
}

/// Strictly between 0 and 1: the top 52 bits as a fraction, and half a step.
#[inline(always)]
fn uniform(word: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | word >> 12) - (1.0 - f64::EPSILON / 2.0)
}

/// The integers below a bound, drawn without bias by Lemire's multiply-and-reject.
#[derive(Clone, Copy)]
pub struct Uniform(pub u32);

impl Uniform {
    /// Maps `bits` to the range; `spare` replaces the rare bits that would bias it.
    #[inline(always)]
    pub fn of(self, bits: u32, spare: &mut Stream) -> usize {
        let mut product = u64::from(bits) * u64::from(self.0);
        if (product as u32) < self.0 {
            product = self.unbiased(product, spare);
        }
        (product >> 32) as usize
    }

    /// The same for a word in each lane.
    #[inline(always)]
    fn of_lanes(self, words: &[u32], spare: &mut Stream) -> Lanes<u32> {
        let products = Lanes::from_fn(|l| u64::from(words[..LANES][l]) * u64::from(self.0));
        let mut values = Lanes::from_fn(|l| (products[l] >> 32) as u32);
        if any_lane(|l| (products[l] as u32) < self.0) {
            (0..LANES).for_each(|l| values[l] = self.of(words[l], spare) as u32);
        }
        values
    }

    #[cold]
    fn unbiased(self, mut product: u64, spare: &mut Stream) -> u64 {
        while (product as u32) < self.0.wrapping_neg() % self.0 {
            product = (spare.word() >> 32) * u64::from(self.0);
        }
        product
    }
}

/// Eight streams: each step gives a random byte to every lane.
#[derive(Clone, Copy)]
pub struct Streams<S: Simd> {
    pub simd: S,
    state: [u64x8<S>; 3],
    counter: u64x8<S>,
}

impl<S: Simd> Streams<S> {
    #[inline(always)]
    pub fn new(simd: S, key: &mut Key) -> Self {
        let [a, b, c] = [(); 3].map(|()| [(); 8].map(|()| key.word()));
        let state = [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd)];
        Self { simd, state, counter: u64x8::splat(simd, 0) }
    }

    #[inline(always)]
    fn step(&mut self) -> u64x8<S> {
        self.counter += 1;
        sfc64(&mut self.state, self.counter, u32::from)
    }

    /// Runs a loop on a local copy. The compiler would otherwise store the state at every step,
    /// since it cannot tell that the loop's own writes miss it.
    #[inline(always)]
    pub fn in_registers(&mut self, steps: impl FnOnce(&mut Self)) {
        let mut local = *self;
        steps(&mut local);
        *self = local;
    }

    /// Signed, because x86 compares signed bytes only.
    #[inline(always)]
    pub fn bytes(&mut self) -> i8x64<S> {
        self.step().bitcast()
    }

    #[inline(always)]
    pub fn wide_words<const N: usize>(&mut self) -> [u64; N] {
        let mut words = [0u64; N];
        self.in_registers(
            #[inline(always)]
            |streams| {
                for words in words.as_chunks_mut().0 {
                    *words = streams.step().into();
                }
            },
        );
        words
    }

    #[inline(always)]
    pub fn uniforms<const N: usize>(&mut self) -> [f64; N] {
        let (words, mut values) = (self.wide_words::<N>(), [0.0; N]);
        for k in 0..N {
            values[k] = uniform(words[k]);
        }
        values
    }

    /// An integer for each lane. A small range needs only half a word.
    #[inline(always)]
    pub fn below(&mut self, range: Uniform, spare: &mut Stream) -> Lanes<u32> {
        if range.0 > 256 {
            let words: [u32; LANES] = cast(self.wide_words::<{ LANES / 2 }>());
            return range.of_lanes(&words, spare);
        }
        let (halves, n): ([u16; LANES], _) =
            (cast(self.wide_words::<{ LANES / 4 }>()), range.0 as u16);
        let high = Lanes::from_fn(|l| ((u32::from(halves[l]) * u32::from(n)) >> 16) as u16);
        let mut values = Lanes::from_fn(|l| u32::from(high[l]));
        if any_lane(|l| halves[l].wrapping_mul(n) < n) {
            for l in (0..LANES).filter(|&l| halves[l].wrapping_mul(n) < n.wrapping_neg() % n) {
                values[l] = spare.below(range) as u32;
            }
        }
        values
    }

    /// `len` random words, kept in `buffer`.
    #[inline(always)]
    pub fn words<'a>(&mut self, buffer: &'a mut Vec<[u32; 16]>, len: usize) -> &'a [u32] {
        let steps = len.div_ceil(16);
        if buffer.len() < steps {
            buffer.resize(steps, [0; 16]);
        }
        self.in_registers(
            #[inline(always)]
            |streams| {
                for words in &mut buffer[..steps] {
                    *words = streams.step().bitcast::<u32x16<S>>().into();
                }
            },
        );
        &buffer.as_flattened()[..len]
    }
}

/// Makes a byte for each of `cells` and folds them: the floor under any draw, for benchmarks.
pub fn random_bits(isa: Isa, cells: usize) -> i8 {
    #[inline(always)]
    fn fold<S: Simd>(simd: S, lines: usize) -> i8 {
        let mut streams = Streams::new(simd, &mut Key(0));
        let mut folded = streams.bytes();
        for _ in 1..lines {
            folded ^= streams.bytes();
        }
        folded.reduce_sum()
    }
    dispatch!(isa.0, simd => fold(simd, cells / LANES))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::num::Wrapping;

    #[test]
    fn sfc64_gives_numpys_values() {
        // numpy.random.SFC64 with its state set to [1, 2, 3, 1].
        let mut stream = Stream { state: [1, 2, 3].map(Wrapping), counter: 0 };
        let words: Vec<u64> = (0..12).map(|_| stream.word()).collect();
        assert_eq!([words[0], words[5], words[11]], [4, 225466548354018446, 5970141482579203237]);
    }

    #[test]
    fn lanes_are_uniform_in_small_ranges_and_large() {
        let (mut wide, mut spare) =
            (Streams::new(fearless_simd::Fallback::new(), &mut Key(7)), Stream::new(&mut Key(8)));
        // Without the rejection, 241 would favour some values by one part in 272.
        for n in [1, 2, 241, 257] {
            let (mut counts, n_rounds) = (vec![0.0; n], n * n * 25);
            for _ in 0..n_rounds {
                wide.below(Uniform(n as u32), &mut spare)
                    .iter()
                    .for_each(|&x| counts[x as usize] += 1.0);
            }
            let (expected, freedom) = ((n_rounds * LANES / n) as f64, (n - 1) as f64);
            let chi_squared: f64 = counts.iter().map(|x| (x - expected).powi(2) / expected).sum();
            assert!(chi_squared <= freedom + 3.0 * (2.0 * freedom).sqrt(), "{n}: {chi_squared}");
        }
    }

    #[test]
    fn a_wide_stream_is_the_scalar_one() {
        let mut wide = Streams::new(fearless_simd::Fallback::new(), &mut Key(7));
        let mut one = Stream { state: wide.state.map(|words| Wrapping(words[3])), counter: 0 };
        for _ in 0..100 {
            assert_eq!(wide.step()[3], one.word());
        }
    }
}
