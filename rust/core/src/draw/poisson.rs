//! Poisson counts at about one random byte each.
//!
//! The law is split into a mixture: about 98% a law in 256ths, which four comparisons read off a
//! byte, and a remainder, which a sparse pass writes over a Poisson number of random cells.

use crate::LANES;
use crate::random::{Stream, Streams};
use crate::tile::Line;
use bytemuck::{cast, cast_slice_mut};
use fearless_simd::{i8x64, prelude::*};
use std::sync::OnceLock;

/// The most lines in a block: 16 KB stay in the first cache until the sparse pass has run.
pub const BLOCK: usize = 256;
/// Higher counts have a probability below 2⁻⁶⁴.
pub const LARGEST_COUNT: usize = 21;
/// The counts below this come from the byte.
const COMMON: usize = 5;
const LOOKUP_BITS: u32 = 10;
const UNDECIDED: u8 = u8::MAX;
/// The mean total falls short of n by this many standard deviations, since adding a draw is
/// cheaper than removing one.
const SHORTFALL: f64 = 1.4;

/// A law for each power of two of the stratum size, made on first use.
#[derive(Default)]
pub struct Laws([OnceLock<Box<Poisson>>; 32]);

impl Laws {
    pub fn for_size(&self, size: usize) -> &Poisson {
        let class = size.ilog2();
        let typical = 1.5 * f64::from(1u32 << class);
        self.0[class as usize]
            .get_or_init(|| Box::new(Poisson::new(1.0 - SHORTFALL / typical.sqrt())))
    }
}

pub struct Poisson {
    cuts: [i8; COMMON - 1],
    remainder: Table,
    /// The remainder's value for a word's top bits, where those decide it.
    lookup: [u8; 1 << LOOKUP_BITS],
    hits_per_line: f64,
    /// The law of the number of sparse writes, for blocks of 1, 2, 4, … lines.
    hits: [OnceLock<Table>; BLOCK.ilog2() as usize + 1],
}

impl Poisson {
    fn new(rate: f64) -> Self {
        let p = probabilities(rate, LARGEST_COUNT);
        // Hand out the 256ths one by one, each where it overshoots the true law least.
        let mut shares = [0.0; LARGEST_COUNT + 1];
        for _ in 0..256 {
            let overshoot = |k: usize| (shares[k] + 1.0) / p[k];
            let least = (1..COMMON)
                .fold(0, |best, k| if overshoot(k) < overshoot(best) { k } else { best });
            shares[least] += 1.0;
        }
        let kept = (0..COMMON).map(|k| 256.0 * p[k] / shares[k]).fold(1.0, f64::min);
        let remainder = Table::new(
            p.iter().zip(shares).map(|(p, share)| (p - kept * share / 256.0) / (1.0 - kept)),
        );
        let mut lookup = [UNDECIDED; 1 << LOOKUP_BITS];
        let mut first = 0;
        for (k, &end) in remainder.0.iter().enumerate() {
            let last = (end >> (64 - LOOKUP_BITS)) as usize;
            lookup[first.min(last)..last].fill(k as u8);
            first = last + 1;
        }
        Self {
            cuts: std::array::from_fn(|k| (shares[..=k].iter().sum::<f64>() - 129.0) as i8),
            remainder,
            lookup,
            hits_per_line: -libm::log(kept) * LANES as f64,
            hits: Default::default(),
        }
    }

    /// Fills a block whose length is a power of two, and returns a bound on its counts.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &self,
        block: &mut [Line],
        streams: &mut Streams<S>,
        spare: &mut Stream,
        buffer: &mut Vec<[u32; 16]>,
    ) -> u8 {
        let simd = streams.simd;
        let cuts = self.cuts;
        for line in block.iter_mut() {
            let bytes = streams.bytes();
            let mut count = i8x64::splat(simd, 0);
            for cut in cuts {
                count -= bytes.simd_gt(cut).to_vector();
            }
            *line = cast(count.to_array());
        }

        let hits = self.hits[block.len().ilog2() as usize].get_or_init(|| {
            let mean = self.hits_per_line * block.len() as f64;
            Table::new(probabilities(mean, (mean + 10.0 * mean.sqrt()) as usize + LARGEST_COUNT))
        });
        let cells: &mut [u8] = cast_slice_mut(block);
        let mut bound = COMMON as u8 - 1;
        for &word in streams.words(buffer, hits.draw(spare.word())) {
            let top = word >> (32 - LOOKUP_BITS);
            let mut count = self.lookup[top as usize];
            if count == UNDECIDED {
                count = self.decide(top, spare);
            }
            bound = bound.max(count);
            cells[word as usize & (cells.len() - 1)] = count;
        }
        bound
    }

    #[cold]
    fn decide(&self, top: u32, spare: &mut Stream) -> u8 {
        self.remainder.draw(u64::from(top) << (64 - LOOKUP_BITS) | spare.word() >> LOOKUP_BITS)
            as u8
    }
}

/// P(0), …, P(last). `libm` gives the same bits on every platform.
fn probabilities(mean: f64, last: usize) -> Vec<f64> {
    let mut p = vec![libm::exp(-mean); last + 1];
    (1..=last).for_each(|k| p[k] = p[k - 1] * mean / k as f64);
    p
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
    fn the_mixture_is_the_poisson_law() {
        for class in 4..32 {
            let laws = Laws::default();
            let law = laws.for_size(1 << class);
            let rate = 1.0 - SHORTFALL / (1.5 * f64::from(1u32 << class)).sqrt();
            let kept = (-law.hits_per_line / LANES as f64).exp();
            let mut cumulative = 0.0;
            for (k, p) in probabilities(rate, LARGEST_COUNT - 1).into_iter().enumerate() {
                cumulative += p;
                let by_byte = law.cuts.get(k).map_or(1.0, |&cut| (f64::from(cut) + 129.0) / 256.0);
                let by_remainder = law.remainder.0[k] as f64 / u64::MAX as f64;
                assert!((kept * by_byte + (1.0 - kept) * by_remainder - cumulative).abs() < 1e-14);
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
