//! Metrics of one query's ranking. The outcome is each row's relevance, and a row's weight is its
//! number of copies. Tied scores get the mean over their orders. A row whose score is −∞ was not
//! returned.

use super::{Pass, ratio};
use crate::order::Column;
use crate::sample::Sample;
use crate::weights::{Rows, Weights};
use crate::{LANES, Lanes};
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Ndcg,
    ReciprocalRank,
    Precision,
    Recall,
}

/// Rows that share a rank. Their terms are 1 and their gain.
type Level = (Rows, Vec<[f64; 2]>);

pub struct Retrieval {
    /// From the top, as far as any resample needs: by score, and for nDCG by relevance.
    ranked: Vec<Level>,
    ideal: Vec<Level>,
    all: Level,
    measure: Measure,
    k: Option<usize>,
}

impl Retrieval {
    pub fn new(sample: Sample, measure: Measure, k: Option<usize>) -> Self {
        let gain = |&row: &u32| match sample.outcome[row as usize] {
            relevance if measure == Measure::Ndcg => [1.0, relevance],
            relevance => [1.0, f64::from(relevance > 0.0)],
        };
        let level = |rows: &[u32]| (sample.rows(rows), rows.iter().map(gain).collect());
        // Rows that all read one line are all present, so the first k of them are enough.
        let needed = k.filter(|_| sample.sources.n_lines == 1).unwrap_or(usize::MAX);
        let top = |column: &Column| {
            let is_returned = |rows: &&[u32]| column.values[rows[0] as usize] > f64::NEG_INFINITY;
            Vec::from_iter(column.levels().rev().take(needed).filter(is_returned).map(level))
        };
        let ideal = (measure == Measure::Ndcg).then(|| top(&Column::new(sample.outcome.to_vec())));
        let (ranked, all) = (top(sample.predictions[0]), level(&sample.known()));
        Self { ranked, ideal: ideal.unwrap_or_default(), all, measure, k }
    }

    /// The sum over the levels of what each adds, in the first so many lanes; and their rows.
    #[inline(always)]
    fn total(&self, weights: impl Weights, levels: &[Level], n_lanes: usize) -> [Lanes; 2] {
        let (k, mut sum, mut before) =
            (self.k.map_or(f64::INFINITY, |k| k as f64), Lanes::ZERO, Lanes::ZERO);
        for (rows, terms) in levels {
            let [size, gain] = weights.dot(rows, terms);
            for l in (0..n_lanes).filter(|&l| gain[l] > 0.0 && before[l] < k) {
                let within = size[l].min(k - before[l]);
                sum[l] += match self.measure {
                    Measure::Ndcg => gain[l] / size[l] * discounts(before[l], within),
                    Measure::Precision | Measure::Recall => gain[l] / size[l] * within,
                    Measure::ReciprocalRank if sum[l] > 0.0 => 0.0,
                    Measure::ReciprocalRank => first_hit(before[l], within, size[l], gain[l]),
                };
            }
            before.add(|l| size[l]);
        }
        [sum, before]
    }
}

impl Pass for Retrieval {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let n_lanes = if weights.resamples().lanes_are_alike { 1 } else { LANES };
        let [_, relevant] = weights.dot(&self.all.0, &self.all.1);
        let [found, returned] = self.total(weights, &self.ranked, n_lanes);
        let most = match self.measure {
            Measure::Ndcg => self.total(weights, &self.ideal, n_lanes)[0],
            Measure::ReciprocalRank => Lanes::splat(1.0),
            Measure::Precision => {
                Lanes::from_fn(|l| self.k.map_or(returned[l].max(1.0), |k| k as f64))
            }
            Measure::Recall => relevant,
        };
        let score =
            |l: usize| if relevant[l] > 0.0 { ratio(found[l], most[l]).min(1.0) } else { f64::NAN };
        out[0] = Lanes::from_fn(|l| score(l % n_lanes));
    }
}

/// Those of so many ranks after the first few.
fn discounts(before: f64, count: f64) -> f64 {
    (0..count as usize).map(|step| 1.0 / libm::log2(before + step as f64 + 2.0)).sum()
}

/// The mean reciprocal rank of the first relevant one of some tied rows, if it is `within` them.
fn first_hit(before: f64, within: f64, size: f64, relevant: f64) -> f64 {
    let (mut sum, mut none_yet) = (0.0, 1.0);
    for step in (0..within.min(size - relevant + 1.0) as usize).map(|step| step as f64) {
        let chance = relevant / (size - step);
        sum += none_yet * chance / (before + step + 1.0);
        none_yet *= 1.0 - chance;
    }
    sum
}
