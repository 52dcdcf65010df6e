//! Metrics that set predicted risks against the share of positives. Plain losses are in `means`.

use super::{Pass, Prepared, ratio};
use crate::Lanes;
use crate::design::Buckets;
use crate::sample::{Population, Sample, pick};
use crate::weights::{Rows, Weights};

pub fn prepare(name: &str, parameters: &[f64], sample: Sample) -> Option<Box<dyn Prepared>> {
    match name {
        "brier_skill" => {
            let (rows, terms) =
                sample.terms(|row| [(sample.prediction()[row] - sample.outcome[row]).powi(2)]);
            let (positives, negatives) =
                (sample.rows(&sample.class(1.0)), sample.rows(&sample.class(0.0)));
            BrierSkill {
                rows,
                terms,
                positives,
                negatives,
                marginal: sample.marginal_positives(),
                population: sample.population(),
            }
            .on(sample)
        }
        "observed_expected" => ObservedExpected(Risks::of(sample, &sample.known())).on(sample),
        "calibration" => Calibration::new(sample, *parameters.first()? as usize).on(sample),
        "net_benefit" => NetBenefit::new(sample, parameters).on(sample),
        _ => None,
    }
}

/// One minus the Brier score's share of that of the marginal risk.
struct BrierSkill {
    rows: Rows,
    terms: Vec<[f64; 1]>,
    positives: Rows,
    negatives: Rows,
    marginal: Rows,
    population: Population,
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

struct ObservedExpected(Risks);

impl Pass for ObservedExpected {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let [observed, expected, _] = weights.dot(&self.0.rows, &self.0.terms);
        out[0] = Lanes::from_fn(|l| ratio(observed[l], expected[l]));
    }
}

/// For bins of about equal size, fixed by the data: the observed risks, then the mean predicted
/// ones, then the numbers of rows. Tied risks share a bin, so some bins may be empty.
struct Calibration(Vec<Risks>);

impl Calibration {
    fn new(sample: Sample, n_bins: usize) -> Self {
        let (mut bins, mut below) = (vec![Vec::new(); n_bins], 0);
        for level in sample.predictions[0].levels() {
            let known = level.iter().filter(|&&row| !sample.outcome[row as usize].is_nan());
            bins[(2 * below + level.len()) * n_bins / (2 * sample.len())].extend(known);
            below += level.len();
        }
        Self(bins.iter().map(|rows| Risks::of(sample, rows)).collect())
    }
}

impl Pass for Calibration {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        for (number, bin) in self.0.iter().enumerate() {
            let [observed, expected, size] = weights.dot(&bin.rows, &bin.terms);
            out[number] = Lanes::from_fn(|l| observed[l] / size[l]);
            out[self.0.len() + number] = Lanes::from_fn(|l| expected[l] / size[l]);
            out[2 * self.0.len() + number] = Lanes::splat(bin.terms.len() as f64);
        }
    }
}

/// Vickers and Elkin's net benefit of treating at or above each of some rising thresholds.
struct NetBenefit {
    thresholds: Vec<f64>,
    /// The negatives and the positives from each threshold up to the next.
    bands: Vec<[Rows; 2]>,
    population: Population,
}

impl NetBenefit {
    fn new(sample: Sample, thresholds: &[f64]) -> Self {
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
