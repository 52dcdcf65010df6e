//! Poisson counts at four or eight random bits each.
//!
//! The law is split into a mixture: nearly always a coarse law that is read straight off the bits,
//! and a remainder, which a sparse pass writes over a Poisson number of random cells. At rate 1 the
//! counts 0 to 3 stand as 6 : 6 : 3 : 1, so sixteenths cover 98% and a table lookup on a nibble
//! serves. Small strata have rates further from 1, and compare a byte with four cuts instead.

use crate::random::{Stream, Streams};
use crate::simd::prefetch;
use crate::tile::Line;
use crate::{LANES, Lanes};
use bytemuck::{cast, cast_slice_mut};
use fearless_simd::{i8x64, prelude::*, u8x16, u8x64};
use std::sync::OnceLock;

/// The most lines in a block: 16 KB stay in the first cache until the sparse pass has run.
pub const BLOCK: usize = 256;
/// Higher counts have a probability below 2⁻⁶⁴.
pub const LARGEST_COUNT: usize = 21;
/// The coarse law has the counts below this.
const COMMON: usize = 5;
const LOOKUP_BITS: u32 = 12;
const UNDECIDED: u8 = u8::MAX;
/// From strata of this size on, a nibble's extra sparse writes cost less than a byte's comparisons.
const NIBBLES_FROM: usize = 1 << 12;

/// A law for each class of stratum sizes, made on first use.
pub struct PoissonTables([OnceLock<Box<Poisson>>; 128]);

impl Default for PoissonTables {
    fn default() -> Self {
        Self([const { OnceLock::new() }; 128])
    }
}

impl PoissonTables {
    /// Sizes with the same three leading bits make a class.
    pub fn for_size(&self, size: usize) -> &Poisson {
        let shift = size.ilog2() as usize - 2;
        let smallest = size >> shift << shift;
        self.0[4 * shift + (size >> shift) % 4].get_or_init(|| Box::new(Poisson::new(smallest)))
    }
}

/// The mean total falls short of n by a standard deviation or so, since adding a draw is cheaper
/// than removing one.
fn rate(size: usize) -> f64 {
    let shortfall = if size >= NIBBLES_FROM { 1.4 } else { 1.55 };
    1.0 - shortfall / (size as f64).sqrt()
}

enum Coarse {
    /// The count for each nibble.
    Table([u8; 16]),
    /// A byte's count is the number of these that it exceeds.
    Cuts([i8; COMMON - 1]),
}

pub struct Poisson {
    coarse: Coarse,
    /// Whether such a stratum outgrows the caches.
    is_far: bool,
    remainder: Table,
    /// The remainder's value for a word's top bits, where those decide it.
    lookup: [u8; 1 << LOOKUP_BITS],
    hits_per_line: f64,
    /// The law of the number of sparse writes, for blocks of 1, 2, 4, … lines.
    hits: [OnceLock<Table>; BLOCK.ilog2() as usize + 1],
}

impl Poisson {
    fn new(size: usize) -> Self {
        let (rate, nibbles) = (rate(size), size >= NIBBLES_FROM);
        let (p, parts) = (probabilities(rate, LARGEST_COUNT), if nibbles { 16 } else { 256 });
        // Hand out the parts one by one, each where it overshoots the true law least.
        let mut shares = [0u16; LARGEST_COUNT + 1];
        let overshoot = |share: u16, k: usize| f64::from(share) / f64::from(parts) / p[k];
        for _ in 0..parts {
            let next = |k: usize| overshoot(shares[k] + 1, k);
            shares[(1..COMMON).fold(0, |best, k| if next(k) < next(best) { k } else { best })] += 1;
        }
        let kept = 1.0 / (0..COMMON).map(|k| overshoot(shares[k], k)).fold(1.0, f64::max);
        let left = (0..=LARGEST_COUNT)
            .map(|k| (p[k] - kept * f64::from(shares[k]) / f64::from(parts)) / (1.0 - kept));
        let remainder = Table::new(left);

        let mut lookup = [UNDECIDED; 1 << LOOKUP_BITS];
        let mut first = 0;
        for (k, &end) in remainder.0.iter().enumerate() {
            let last = (end >> (64 - LOOKUP_BITS)) as usize;
            lookup[first.min(last)..last].fill(k as u8);
            first = last + 1;
        }
        let ends: [u16; COMMON - 1] = std::array::from_fn(|k| shares[..=k].iter().sum());
        let coarse = if nibbles {
            Coarse::Table(std::array::from_fn(|nibble| {
                ends.partition_point(|&end| usize::from(end) <= nibble) as u8
            }))
        } else {
            Coarse::Cuts(ends.map(|end| (i32::from(end) - 129) as i8))
        };
        Self {
            coarse,
            is_far: size >= 1 << 16,
            remainder,
            lookup,
            // `libm` gives the same bits on every platform.
            hits_per_line: -libm::log(kept) * LANES as f64,
            hits: Default::default(),
        }
    }

    #[inline(always)]
    fn fill_coarse<S: Simd>(&self, block: &mut [Line], streams: &mut Streams<S>) {
        let simd = streams.simd;
        match self.coarse {
            Coarse::Table(table) => {
                let table = u8x64::block_splat(u8x16::load_array(simd, table));
                let (pairs, odd) = block.as_chunks_mut();
                for [first, second] in pairs {
                    let bytes: u8x64<S> = streams.bytes().bitcast();
                    *first = Lanes(table.swizzle_dyn_within_blocks(bytes & 15).to_array());
                    *second = Lanes(table.swizzle_dyn_within_blocks(bytes >> 4).to_array());
                }
                if let [last] = odd {
                    let bytes: u8x64<S> = streams.bytes().bitcast();
                    *last = Lanes(table.swizzle_dyn_within_blocks(bytes & 15).to_array());
                }
            }
            Coarse::Cuts(cuts) => {
                for line in block {
                    let (bytes, mut count) = (streams.bytes(), i8x64::splat(simd, 0));
                    for cut in cuts {
                        count -= bytes.simd_gt(cut).to_vector();
                    }
                    *line = cast(count.to_array());
                }
            }
        }
    }

    /// Fills a block whose length is a power of two, and returns `bound` raised to its largest count.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &self,
        block: &mut [Line],
        streams: &mut Streams<S>,
        spare: &mut Stream,
        buffer: &mut Vec<[u32; 16]>,
        bound: u8,
    ) -> u8 {
        streams.in_registers(
            #[inline(always)]
            |streams| self.fill_coarse(block, streams),
        );
        let hits = self.hits[block.len().ilog2() as usize].get_or_init(|| {
            let mean = self.hits_per_line * block.len() as f64;
            Table::new(probabilities(mean, (mean + 10.0 * mean.sqrt()) as usize + LARGEST_COUNT))
        });
        let words = streams.words(buffer, hits.draw(spare.word()));
        self.overwrite(block, words, spare, bound.max(COMMON as u8 - 1))
    }

    /// Each word names a cell with its low bits, and a value of the remainder with its top ones.
    // Scalar loops stay out of line, where they have the registers to themselves.
    #[inline(never)]
    fn overwrite(
        &self,
        block: &mut [Line],
        words: &[u32],
        spare: &mut Stream,
        mut bound: u8,
    ) -> u8 {
        let cells: &mut [u8] = cast_slice_mut(block);
        let Some(mask) = cells.len().checked_sub(1) else { return bound };
        let mut write = |cells: &mut [u8], word: u32| {
            let top = word >> (32 - LOOKUP_BITS);
            let mut count = self.lookup[top as usize];
            // One rare branch serves both the undecided words and the bound.
            if count > bound {
                count = if count == UNDECIDED { self.decide(top, spare) } else { count };
                bound = bound.max(count);
            }
            cells[word as usize & mask] = count;
        };
        let (first, rest) = words.split_at(if self.is_far { words.len().min(BLOCK) } else { 0 });
        for (line, &word) in first.iter().enumerate() {
            // Meanwhile the next block comes in from memory.
            prefetch(cells, cells.len() + line * LANES);
            write(cells, word);
        }
        rest.iter().for_each(|&word| write(cells, word));
        bound
    }

    #[cold]
    fn decide(&self, top: u32, spare: &mut Stream) -> u8 {
        self.remainder.draw(u64::from(top) << (64 - LOOKUP_BITS) | spare.word() >> LOOKUP_BITS)
            as u8
    }
}

/// P(0), …, P(last). They are built outwards from the mode, since e^−mean could underflow.
pub fn probabilities(mean: f64, last: usize) -> Vec<f64> {
    let (mut p, mode) = (vec![1.0; last + 1], mean as usize);
    (mode + 1..=last).for_each(|k| p[k] = p[k - 1] * mean / k as f64);
    (0..mode).rev().for_each(|k| p[k] = p[k + 1] * (k + 1) as f64 / mean);
    let total: f64 = p.iter().sum();
    p.iter().map(|p| p / total).collect()
}

/// A discrete law as cumulative thresholds on a random word. The last value takes what is left.
struct Table(Vec<u64>);

impl Table {
    fn new(probabilities: impl IntoIterator<Item = f64>) -> Self {
        let mut sum = 0.0;
        let threshold = |p: f64| {
            sum += p.max(0.0);
            (sum * u64::MAX as f64) as u64
        };
        let mut thresholds: Vec<u64> = probabilities.into_iter().map(threshold).collect();
        thresholds.pop();
        Self(thresholds)
    }

    #[inline(always)]
    fn draw(&self, word: u64) -> usize {
        self.0.partition_point(|&threshold| threshold <= word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_hold_for_small_and_large_means() {
        assert!((probabilities(0.9, LARGEST_COUNT)[0] - (-0.9f64).exp()).abs() < 1e-15);
        let mean: f64 =
            probabilities(900.0, 1300).iter().zip(0..).map(|(p, k)| p * f64::from(k)).sum();
        assert!((mean - 900.0).abs() < 1e-9);
    }

    #[test]
    fn the_mixture_is_the_poisson_law() {
        for class in 4..32 {
            let tables = PoissonTables::default();
            let law = tables.for_size(1 << class);
            let rate = rate(1 << class);
            let kept = (-law.hits_per_line / LANES as f64).exp();
            let mut cumulative = 0.0;
            for (k, p) in probabilities(rate, LARGEST_COUNT - 1).into_iter().enumerate() {
                cumulative += p;
                let coarse = match law.coarse {
                    Coarse::Table(table) => {
                        table.iter().filter(|&&count| usize::from(count) <= k).count() as f64 / 16.0
                    }
                    Coarse::Cuts(cuts) => {
                        cuts.get(k).map_or(1.0, |&cut| (f64::from(cut) + 129.0) / 256.0)
                    }
                };
                let by_remainder = law.remainder.0[k] as f64 / u64::MAX as f64;
                assert!((kept * coarse + (1.0 - kept) * by_remainder - cumulative).abs() < 1e-14);
            }
            for (top, &count) in
                law.lookup.iter().enumerate().filter(|&(_, &count)| count != UNDECIDED)
            {
                let first = (top as u64) << (64 - LOOKUP_BITS);
                let ends = [first, first | u64::MAX >> LOOKUP_BITS];
                assert_eq!(ends.map(|word| law.remainder.draw(word)), [usize::from(count); 2]);
            }
        }
    }
}
