//! The jackknife: the data, with one unit left out in each lane, or one set of units. Sets are
//! random, or consecutive in time.

use super::Context;
use super::binomial::Counter;
use crate::design::Design;
use crate::random::{Key, Purpose, Stream, Uniform};
use crate::tile::Line;
use crate::{LANES, Lanes};
use fearless_simd::{Simd, dispatch};
use std::ops::Range;

/// A row with more copies than this gives a binomial number of them to each set.
const DEALT_SINGLY: f64 = 8.0;

pub struct Jackknife {
    set_of_unit: Vec<u16>,
    /// The stratum within which each set's value is to be centred.
    pub stratum_of_set: Vec<u32>,
}

impl Jackknife {
    pub fn new(design: &Design, seed: u64, most_sets: usize) -> Self {
        let set_size = design.n_units().div_ceil(most_sets).max(1);
        let mut stream = Stream::new(&mut Key::new(seed, Purpose::Jackknife, 0));
        let mut jackknife =
            Self { set_of_unit: vec![u16::MAX; design.n_units()], stratum_of_set: Vec::new() };
        for (mut units, stratum) in pools(design, set_size, |stratum| stratum.len()).zip(0..) {
            if set_size > 1 && !design.is_in_time {
                stream.shuffle(&mut units);
            }
            // Sets are of one size, so that their values are alike; the odd units stay in.
            for set in units.chunks_exact(set_size) {
                let number = jackknife.stratum_of_set.len() as u16;
                set.iter().for_each(|&unit| jackknife.set_of_unit[unit] = number);
                jackknife.stratum_of_set.push(stratum);
            }
        }
        jackknife
    }

    pub fn fill(&self, number: usize, tile: &mut [Line]) {
        for (line, &set) in tile.iter_mut().zip(&self.set_of_unit) {
            *line = Line::splat(1);
            if usize::from(set) / LANES == number {
                line[usize::from(set) % LANES] = 0;
            }
        }
    }
}

/// The same for rows that have copies.
#[derive(Default)]
pub struct OfCopies {
    /// A line, and the set that leaves out one of its copies.
    single: Vec<(usize, usize)>,
    /// A line, and the sets that share its copies.
    shared: Vec<(usize, Range<usize>)>,
    pub stratum_of_set: Vec<u32>,
}

impl OfCopies {
    pub fn new(design: &Design, frequency: &[f64], seed: u64, most_sets: usize) -> Self {
        let copies_in =
            |lines: &Range<usize>| frequency[lines.clone()].iter().sum::<f64>() as usize;
        let set_size = copies_in(&(0..frequency.len())).div_ceil(most_sets);
        let mut stream = Stream::new(&mut Key::new(seed, Purpose::Jackknife, 0));
        let mut jackknife = Self::default();
        for (lines, stratum) in pools(design, set_size, copies_in).zip(0..) {
            let n_sets =
                lines.iter().map(|&line| frequency[line] as usize).sum::<usize>() / set_size;
            let sets = jackknife.stratum_of_set.len()..jackknife.stratum_of_set.len() + n_sets;
            jackknife.stratum_of_set.resize(sets.end, stratum);
            for line in lines.into_iter().filter(|_| n_sets > 0) {
                if set_size > 1 && frequency[line] > DEALT_SINGLY {
                    jackknife.shared.push((line, sets.clone()));
                    continue;
                }
                for _ in 0..frequency[line] as usize {
                    let set = match set_size {
                        1 => jackknife.single.len(),
                        _ => sets.start + stream.below(Uniform(n_sets as u32)),
                    };
                    jackknife.single.push((line, set));
                }
            }
        }
        jackknife
    }

    pub fn fill(&self, context: Context, frequency: &[f64], tile: &mut [Lanes]) {
        tile.iter_mut().zip(frequency).for_each(|(line, &copies)| *line = Lanes::splat(copies));
        for &(line, set) in self.single.iter().filter(|(_, set)| set / LANES == context.number) {
            tile[line][set % LANES] -= 1.0;
        }
        dispatch!(context.isa.0, simd => self.share_out(simd, context, tile));
    }

    #[inline(always)]
    fn share_out<S: Simd>(&self, simd: S, context: Context, tile: &mut [Lanes]) {
        let mut key = Key::new(context.seed, Purpose::Jackknife, 1 + context.number);
        let mut counter = Counter::new(simd, &mut key);
        for (line, sets) in &self.shared {
            let is_own = |l| f64::from(sets.contains(&(context.number * LANES + l)));
            let chance = Lanes::from_fn(|l| is_own(l) / sets.len() as f64);
            let left_out = counter.binomial(&tile[*line], &chance);
            tile[*line].add(|l| -left_out[l]);
        }
    }
}

/// Each stratum's lines. Those too small for two sets are pooled, or their number would make the
/// work quadratic.
fn pools(
    design: &Design,
    set_size: usize,
    size_of: impl Fn(&Range<usize>) -> usize,
) -> impl Iterator<Item = Vec<usize>> {
    let is_large = |stratum: &Range<usize>| set_size == 1 || size_of(stratum) >= 2 * set_size;
    let (own, pooled): (Vec<_>, Vec<_>) = design.strata.iter().cloned().partition(is_large);
    own.into_iter().map(Vec::from_iter).chain([pooled.into_iter().flatten().collect()])
}
