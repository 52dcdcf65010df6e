//! A shuffle of two kinds of outcome is a reweighting: a row has a line for each kind, and in each
//! lane one of them is 1.

use super::{Context, set_sides};
use crate::design::{Buckets, Design};
use crate::random::{Key, Purpose, Stream, Streams, Uniform};
use crate::tile::Line;
use crate::{LANES, Lanes};
use bytemuck::cast;
use fearless_simd::{dispatch, prelude::*};
use std::ops::Range;

pub struct TwoKinds {
    /// A row of each kind.
    pub examples: [u32; 2],
    /// By line.
    kinds: Vec<u32>,
    /// Of the rows, or of the clusters.
    strata: Vec<Range<usize>>,
    /// Each cluster's lines; none without clusters.
    clusters: Vec<Range<usize>>,
}

impl TwoKinds {
    /// None unless there are two kinds. The design then gives each row a line, by cluster.
    pub fn new(design: &mut Design, kind: &[u32], block: Option<&[u32]>) -> Option<Self> {
        let second = kind.iter().position(|&code| code != kind[0])?;
        let is_one_block = block.is_none_or(|block| block.iter().all(|&code| code == block[0]));
        let are_rows = design.n_units() == kind.len();
        if kind.iter().any(|&code| code > kind[0] + 1) || !(are_rows || is_one_block) {
            return None;
        }
        let (mut kinds, mut clusters) = (Vec::with_capacity(kind.len()), Vec::new());
        for rows in Buckets::new(&design.unit).iter() {
            if !are_rows {
                clusters.push(kinds.len()..kinds.len() + rows.len());
            }
            for &row in rows {
                design.unit[row as usize] = kinds.len() as u32;
                kinds.push(kind[row as usize] - kind[0]);
            }
        }
        let strata =
            std::mem::replace(&mut design.strata, Vec::from([(); 1].map(|()| 0..kind.len())));
        Some(Self { examples: [0, second as u32], kinds, strata, clusters })
    }

    pub fn observe(&self, sides: &mut [[Line; 2]]) {
        for (sides, &kind) in sides.iter_mut().zip(&self.kinds) {
            *sides = set_sides(Line::splat(kind as u8));
        }
    }

    pub fn fill(&self, context: Context, sides: &mut [[Line; 2]]) {
        let mut key = Key::new(context.seed, Purpose::Shuffle, context.number);
        if self.clusters.is_empty() {
            dispatch!(context.isa.0, simd => self.deal(simd, &mut key, sides));
        } else {
            dispatch!(context.isa.0, simd => self.deal_clusters(simd, &mut key, sides));
        }
    }

    /// Tosses a coin for each cell, a little short of the rarer kind's share, then flips random
    /// cells until the total is right. Every step treats the units alike, so all sets are as likely.
    #[inline(always)]
    fn deal<S: Simd>(&self, simd: S, key: &mut Key, sides: &mut [[Line; 2]]) {
        let (mut streams, mut spare) = (Streams::new(simd, key), Stream::new(key));
        for stratum in &self.strata {
            let (units, n) = (&mut sides[stratum.clone()], stratum.len() as u32);
            let second: u32 = self.kinds[stratum.clone()].iter().sum();
            let (rare, wanted) = if 2 * second <= n { (1, second) } else { (0, n - second) };
            let shortfall = (f64::from(wanted) * f64::from(n - 2 * wanted) / f64::from(n)).sqrt();
            let cut = ((256.0 * (f64::from(wanted) - shortfall) / f64::from(n)) as i32 - 128) as i8;

            let mut totals = Lanes::<u32>::zero();
            for block in units.chunks_mut(255) {
                let mut block_total = Line::zero();
                for unit in block {
                    let heads: Line =
                        cast((streams.bytes().simd_lt(cut).to_vector() & 1).to_array());
                    block_total.add(|l| heads[l]);
                    [unit[1 - rare], unit[rare]] = set_sides(heads);
                }
                totals.add(|l| block_total[l].into());
            }
            for lane in 0..LANES {
                let to = if totals[lane] < wanted { rare } else { 1 - rare };
                let mut flips = totals[lane].abs_diff(wanted);
                while flips > 0 {
                    let unit = &mut units[spare.below(Uniform(n))];
                    flips -= u32::from(unit[1 - to][lane]);
                    (unit[to][lane], unit[1 - to][lane]) = (1, 0);
                }
            }
        }
    }

    /// Clusters trade their counts of the second kind. Each row then takes one of those that are
    /// left, with a chance of their share of the rows that are left.
    #[inline(always)]
    fn deal_clusters<S: Simd>(&self, simd: S, key: &mut Key, sides: &mut [[Line; 2]]) {
        let (mut streams, mut spare) = (Streams::new(simd, key), Stream::new(key));
        let count = |lines: &Range<usize>| self.kinds[lines.clone()].iter().sum::<u32>();
        let mut counts = Vec::from_iter(self.clusters.iter().map(count));
        let mut dealt = vec![Lanes::<u32>::zero(); counts.len()];
        for lane in 0..LANES {
            self.strata.iter().for_each(|stratum| spare.shuffle(&mut counts[stratum.clone()]));
            dealt.iter_mut().zip(&counts).for_each(|(dealt, &count)| dealt[lane] = count);
        }
        for (lines, mut left) in self.clusters.iter().zip(dealt) {
            for line in lines.clone() {
                let places = streams.below(Uniform((lines.end - line) as u32), &mut spare);
                let takes = Line::from_fn(|l| u8::from(places[l] < left[l]));
                left = Lanes::from_fn(|l| left[l] - u32::from(takes[l]));
                sides[line] = set_sides(takes);
            }
        }
    }
}
