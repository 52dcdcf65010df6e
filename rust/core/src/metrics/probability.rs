//! Metrics that set predicted risks against the share of positives. Plain losses are in `means`.

use super::{Pass, ratio};
use crate::Lanes;
use crate::design::Buckets;
use crate::sample::{Population, Sample, pick};
use crate::weights::{Rows, Weights};
use serde::Deserialize;
use std::ops::Range;

/// One minus the Brier score's share of that of the marginal risk.
pub struct BrierSkill {
    rows: Rows,
    terms: Vec<[f64; 1]>,
    positives: Rows,
    negatives: Rows,
    marginal: Rows,
    population: Population,
}

impl BrierSkill {
    pub fn new(sample: Sample) -> Self {
        let (rows, terms) =
            sample.summands(|row| [(sample.prediction()[row] - sample.outcome[row]).powi(2)]);
        Self {
            rows,
            terms,
            positives: sample.rows(&sample.class(1.0)),
            negatives: sample.rows(&sample.class(0.0)),
            marginal: sample.marginal_positives(),
            population: sample.population(),
        }
    }
}

impl Pass for BrierSkill {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let [loss] = weights.dot(&self.rows, &self.terms);
        let (positive, negative) = (weights.total(&self.positives), weights.total(&self.negatives));
        let (marginal, size) =
            (weights.total(&self.marginal), self.population.size(weights.resamples()));
        out[0] = Lanes::from_fn(|l| {
            let risk = marginal[l] / size[l];
            let null_loss = positive[l] * (1.0 - risk).powi(2) + negative[l] * risk.powi(2);
            if positive[l] > 0.0 && negative[l] > 0.0 {
                1.0 - loss[l] / null_loss
            } else {
                f64::NAN
            }
        });
    }
}

/// Some rows' outcomes and predicted risks.
struct Risks {
    rows: Rows,
    terms: Vec<[f64; 3]>,
}

impl Risks {
    fn of(sample: Sample, rows: &[u32]) -> Self {
        let terms = rows
            .iter()
            .map(|&row| [sample.outcome[row as usize], sample.prediction()[row as usize], 1.0]);
        Self { rows: sample.rows(rows), terms: terms.collect() }
    }
}

pub struct ObservedExpected(Risks);

impl ObservedExpected {
    pub fn new(sample: Sample) -> Self {
        let (rows, terms) =
            sample.summands(|row| [sample.outcome[row], sample.prediction()[row], 1.0]);
        Self(Risks { rows, terms })
    }
}

impl Pass for ObservedExpected {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let [observed, expected, _] = weights.dot(&self.0.rows, &self.0.terms);
        out[0] = Lanes::from_fn(|l| ratio(observed[l], expected[l]));
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BinValue {
    ObservedRisk,
    PredictedRisk,
}

/// Bins of risk of about equal size, fixed by the data. Tied risks share a bin, so with few levels
/// some bins are empty.
pub struct Bins {
    bins: Vec<Risks>,
    value: BinValue,
}

impl Bins {
    pub fn new(sample: Sample, n_bins: usize, value: BinValue) -> Self {
        // Ties keep the order of rows, so a level's extra rows are its last.
        let is_observed = |row: &u32| (*row as usize) < sample.n_observed;
        let levels = sample.predictions[0].levels();
        let observed = levels.map(|level| &level[..level.partition_point(is_observed)]);
        let levels = Vec::from_iter(observed.filter(|level| !level.is_empty()));
        let sizes = Vec::from_iter(
            levels.iter().map(|rows| rows.iter().map(|&row| sample.copies(row) as usize).sum()),
        );
        let mut bins = equal_bins(&sizes, n_bins);
        bins.resize(n_bins, 0..0);
        let risks = |bin: Range<usize>| {
            let mut rows = levels[bin].concat();
            if !rows.is_empty() {
                // Each bin is a score of its own, so one more unit may join any.
                rows.extend(sample.n_observed as u32..sample.len() as u32);
            }
            rows.retain(|&row| !sample.outcome[row as usize].is_nan());
            Risks::of(sample, &rows)
        };
        Self { bins: bins.into_iter().map(risks).collect(), value }
    }
}

/// Runs of levels, each level by its midrank. A large level takes the place of several bins, so
/// the largest bins are then halved until there are `n_bins` again.
fn equal_bins(sizes: &[usize], n_bins: usize) -> Vec<Range<usize>> {
    let mut below = vec![0];
    sizes.iter().for_each(|size| below.push(below[below.len() - 1] + size));
    let twice_midrank = |level: usize| below[level] + below[level + 1];
    let number = |level: &usize| twice_midrank(*level) * n_bins / (2 * below[sizes.len()]);
    let levels = Vec::from_iter(0..sizes.len());
    let runs = levels.chunk_by(|a, b| number(a) == number(b));
    let mut bins = Vec::from_iter(runs.map(|run| run[0]..run[0] + run.len()));
    while bins.len() < n_bins {
        let divisible = (0..bins.len()).filter(|&at| bins[at].len() > 1);
        let Some(at) = divisible.max_by_key(|&at| below[bins[at].end] - below[bins[at].start])
        else {
            break;
        };
        let Range { start, end } = bins[at];
        let lower = levels[start + 1..end - 1]
            .partition_point(|&level| twice_midrank(level) < below[start] + below[end]);
        bins.splice(at..=at, [start..start + 1 + lower, start + 1 + lower..end]);
    }
    bins
}

impl Pass for Bins {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        for (bin, out) in self.bins.iter().zip(out) {
            let [observed, expected, size] = weights.dot(&bin.rows, &bin.terms);
            *out = match self.value {
                BinValue::ObservedRisk => Lanes::from_fn(|l| observed[l] / size[l]),
                BinValue::PredictedRisk => Lanes::from_fn(|l| expected[l] / size[l]),
            };
        }
    }
}

/// Vickers and Elkin's net benefit of treating at or above each of some rising thresholds.
pub struct NetBenefit {
    thresholds: Vec<f64>,
    /// The negatives and the positives from each threshold up to the next.
    bands: Vec<[Rows; 2]>,
    population: Population,
}

impl NetBenefit {
    pub fn new(sample: Sample, thresholds: &[f64]) -> Self {
        let known = sample.known();
        let code = |&row: &u32| {
            let reached = thresholds
                .partition_point(|&threshold| threshold <= sample.prediction()[row as usize]);
            2 * reached as u32 + sample.outcome[row as usize] as u32
        };
        let buckets = Buckets::new(&Vec::from_iter(known.iter().map(code)));
        let rows = |code| {
            sample.rows(&if code < buckets.len() {
                pick(&known, buckets.get(code))
            } else {
                Vec::new()
            })
        };
        let bands =
            (1..=thresholds.len()).map(|band| [rows(2 * band), rows(2 * band + 1)]).collect();
        Self { thresholds: thresholds.to_vec(), bands, population: sample.population() }
    }
}

impl Pass for NetBenefit {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let size = self.population.size(weights.resamples());
        let (mut false_positive, mut true_positive) = (Lanes::ZERO, Lanes::ZERO);
        for ((threshold, [negatives, positives]), out) in
            self.thresholds.iter().zip(&self.bands).zip(out).rev()
        {
            let (negative, positive) = (weights.total(negatives), weights.total(positives));
            false_positive.add(|l| negative[l]);
            true_positive.add(|l| positive[l]);
            *out = Lanes::from_fn(|l| {
                (true_positive[l] - false_positive[l] * threshold / (1.0 - threshold)) / size[l]
            });
        }
    }
}
