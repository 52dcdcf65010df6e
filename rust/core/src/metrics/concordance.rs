//! Harrell's and Uno's concordance, with a Fenwick tree of lanes over the ranks of risk.
//!
//! A case by the horizon is compared with the rows that outlast it, those censored at its time
//! included, and with those that met a competing event first (Wolbers et al.). Uno's weight for a
//! pair is the inverse of the chance that censoring spared both rows long enough to order them.

use super::{Pass, Prepared, ratio};
use crate::censoring::{CASE, CENSORED, Censoring, ONE};
use crate::lanes::Number;
use crate::sample::{Sample, Sources, pick};
use crate::simd::prefetch;
use crate::weights::{Rows, Weighting, Weights, with_weights};
use crate::{LANES, Lanes};
use bytemuck::cast_slice_mut;

/// The bytes of a tree that can be counted on to stay in a near cache.
const CACHED: usize = 1 << 19;

pub struct Concordance {
    /// One sweep for each censoring curve that the later rows may follow.
    later: Vec<Sweep>,
    competing: Option<Sweep>,
    n_ranks: usize,
    corrected: bool,
}

/// Rows that enter the tree in turn, and the cases that are compared with those in it so far.
struct Sweep {
    entering: Rows,
    ranks: Vec<u32>,
    cases: Rows,
    queries: Vec<Query>,
}

struct Query {
    entered: u32,
    rank: u32,
    /// Whether the rows of this rank are tied with the case. Otherwise they are above it.
    tied: bool,
    /// The censoring weights of the case and of its rivals.
    slots: [u32; 2],
}

impl Concordance {
    pub fn prepare(sample: Sample, corrected: bool) -> Box<dyn Prepared> {
        let (censoring, horizon) = sample.censoring.expect("a concordance has a censored outcome");
        // Pairs have censoring weights of their own.
        let sample = Sample { sources: Sources { slot: None, ..sample.sources }, ..sample };
        Self::new(sample, censoring, horizon, corrected).on(sample)
    }

    fn new(sample: Sample, censoring: &Censoring, horizon: f64, corrected: bool) -> Self {
        let (time, status) = (&censoring.time.values, &censoring.status);
        let is_case = |row: u32| status[row as usize] == CASE && time[row as usize] <= horizon;
        // Only cases ask, so a new rank is needed only at a case, and after a tie with one.
        let (mut rank_of_row, mut tied, mut rank) =
            (vec![0; sample.len()], vec![false; sample.len()], 0);
        for level in sample.predictions[0].levels() {
            let asks = level.iter().any(|&row| is_case(row));
            rank += u32::from(asks);
            level.iter().for_each(|&row| {
                (rank_of_row[row as usize], tied[row as usize]) = (rank, level.len() > 1)
            });
            rank += u32::from(asks && level.len() > 1);
        }
        let own_slot = |row: u32| {
            censoring.slot_before(censoring.curve_of_row[row as usize], time[row as usize])
        };

        // `enters` says whether a row enters before the cases of its own time ask, or after them.
        let sweep = |levels: &mut dyn Iterator<Item = &[u32]>,
                     enters: &dyn Fn(u32) -> Option<bool>,
                     curve: Option<u32>| {
            let (mut entering, mut cases, mut queries) = (Vec::new(), Vec::new(), Vec::new());
            for level in levels {
                entering.extend(level.iter().filter(|&&row| enters(row) == Some(true)));
                for &row in level.iter().filter(|&&row| is_case(row) && !entering.is_empty()) {
                    let rivals =
                        curve.map_or(ONE, |curve| censoring.slot_before(curve, time[row as usize]));
                    let (rank, tied) = (rank_of_row[row as usize], tied[row as usize]);
                    queries.push(Query {
                        entered: entering.len() as u32,
                        rank,
                        tied,
                        slots: [own_slot(row), rivals],
                    });
                    cases.push(row);
                }
                entering.extend(level.iter().filter(|&&row| enters(row) == Some(false)));
            }
            let slots = |rows: &[u32]| {
                if curve.is_none() {
                    rows.iter().map(|&row| own_slot(row)).collect()
                } else {
                    Vec::new()
                }
            };
            Sweep {
                entering: sample.sources.with_slots(&entering, slots(&entering)),
                ranks: pick(&rank_of_row, &entering),
                cases: sample.sources.with_slots(&cases, vec![ONE; cases.len()]),
                queries,
            }
        };
        let outlasting = |curve: u32| {
            let enters = |row: u32| {
                (!corrected || censoring.curve_of_row[row as usize] == curve)
                    .then(|| status[row as usize] == CENSORED)
            };
            sweep(&mut censoring.time.levels().rev(), &enters, Some(curve))
        };
        let competes = |row: u32| (status[row as usize] > CASE).then_some(true);
        Self {
            later: (0..if corrected { censoring.n_strata as u32 } else { 1 })
                .map(outlasting)
                .collect(),
            competing: status
                .iter()
                .any(|&status| status > CASE)
                .then(|| sweep(&mut censoring.time.levels(), &competes, None)),
            n_ranks: rank as usize + 1,
            corrected,
        }
    }
}

impl Sweep {
    /// Adds to the weights of twice the concordant pairs, and of all pairs.
    #[inline(always)]
    fn run<W: Weights>(
        &self,
        weights: W,
        corrected: bool,
        scratch: &mut [Lanes],
        [twice_right, pairs]: &mut [Lanes; 2],
    ) {
        let len = scratch.len();
        let tree: &mut [Lanes<W::Long>] = &mut cast_slice_mut(scratch)[..len];
        tree.fill(Lanes::zero());
        let (mut entered, mut rivals) = (0, Lanes::<W::Long>::zero());
        // A path takes about every other level, and only the upper ones stay in the cache.
        let far_levels = (size_of_val(tree) / CACHED).max(1).ilog2().div_ceil(2);
        for (at, query) in self.queries.iter().enumerate() {
            if let Some(later) = self.queries.get(at + 1) {
                (0..far_levels).fold(later.rank as usize, |end, _| {
                    prefetch(tree, end.wrapping_sub(1));
                    end & end.wrapping_sub(1)
                });
            }
            for row in entered..query.entered as usize {
                if let Some(&later) = self.ranks.get(row + 2).filter(|_| far_levels > 0) {
                    (0..far_levels).fold(later as usize, |node, _| {
                        prefetch(tree, node);
                        node | (node + 1)
                    });
                }
                let weight = weights.row(&self.entering, row);
                let weight = Lanes::from_fn(|l| W::Long::from(weight(l)));
                rivals.add(|l| weight[l]);
                let mut node = self.ranks[row] as usize;
                while node < tree.len() {
                    tree[node].add(|l| weight[l]);
                    node |= node + 1;
                }
            }
            entered = query.entered as usize;

            let below = prefix(tree, query.rank as usize);
            let not_above = if query.tied { prefix(tree, query.rank as usize + 1) } else { below };
            let weight = weights.row(&self.cases, at);
            let mut weight = Lanes::from_fn(|l| weight(l).float());
            if corrected {
                let inverse = weights.resamples().inverse;
                let (own, other) =
                    (&inverse[query.slots[0] as usize], &inverse[query.slots[1] as usize]);
                weight = Lanes::from_fn(|l| weight[l] * own[l] * other[l]);
            }
            for l in 0..LANES {
                twice_right[l] += weight[l] * (below[l].float() + not_above[l].float());
                pairs[l] += weight[l] * rivals[l].float();
            }
        }
    }
}

/// The weight of the ranks below `end`.
#[inline(always)]
fn prefix<T: Number>(tree: &[Lanes<T>], mut end: usize) -> Lanes<T> {
    let mut sum = Lanes::zero();
    while end > 0 {
        let node = &tree[end - 1];
        sum.add(|l| node[l]);
        end &= end - 1;
    }
    sum
}

impl Pass for Concordance {
    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        let mut sums = [Lanes::ZERO; 2];
        let plain = self.competing.iter().filter(|_| !self.corrected);
        for sweep in self.later.iter().chain(plain) {
            sweep.run(weights, self.corrected, scratch, &mut sums);
        }
        if let Some(sweep) = self.competing.as_ref().filter(|_| self.corrected) {
            let resamples = weights.resamples();
            with_weights!(Weighting::Censored, resamples, weights => sweep.run(weights, true, scratch, &mut sums));
        }
        out[0] = Lanes::from_fn(|l| ratio(sums[0][l], 2.0 * sums[1][l]).clamp(0.0, 1.0));
    }

    fn scratch(&self) -> usize {
        self.n_ranks
    }
}
