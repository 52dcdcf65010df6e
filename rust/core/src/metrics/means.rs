//! Means and totals of per-row values, losses included.

use super::{Pass, ratio};
use crate::Lanes;
use crate::order::Column;
use crate::sample::{Population, Sample};
use crate::weights::{Rows, Weights};

pub fn of_values(sample: Sample) -> Mean {
    Mean::of(sample, |row| sample.prediction()[row])
}

pub fn of_true_class(sample: Sample) -> Mean {
    Mean::of(sample, |row| in_true_class(sample, row))
}

pub fn absolute_error(sample: Sample) -> Mean {
    Mean::of(sample, |row| (sample.prediction()[row] - sample.outcome[row]).abs())
}

pub fn squared_error(sample: Sample, root: bool) -> Mean {
    let squares = Mean::of(sample, |row| (sample.prediction()[row] - sample.outcome[row]).powi(2));
    Mean { root, ..squares }
}

pub fn brier(sample: Sample) -> Mean {
    if let [_] = sample.predictions {
        return squared_error(sample, false);
    }
    Mean::of(sample, |row| {
        let is_true = |class: usize| f64::from(sample.outcome[row] == class as f64);
        let by_class = sample.predictions.iter().enumerate();
        by_class.map(|(class, risks)| (risks.values[row] - is_true(class)).powi(2)).sum()
    })
}

pub fn log_loss(sample: Sample) -> Mean {
    Mean::of(sample, |row| match sample.predictions {
        [risks] if sample.outcome[row] == 1.0 => surprise(risks.values[row]),
        [risks] => surprise(1.0 - risks.values[row]),
        _ => surprise(in_true_class(sample, row)),
    })
}

fn in_true_class(sample: Sample, row: usize) -> f64 {
    sample.predictions[sample.outcome[row] as usize].values[row]
}

/// Clipped as in scikit-learn, so that a sure mistake costs about 36 and not infinity.
fn surprise(probability: f64) -> f64 {
    -libm::log(probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON))
}

pub struct Mean {
    rows: Rows,
    terms: Vec<[f64; 1]>,
    /// The value that all terms have, if they do. Its mean must not vary by rounding.
    constant: Option<f64>,
    population: Population,
    root: bool,
}

impl Mean {
    fn of(sample: Sample, term: impl Fn(usize) -> f64) -> Self {
        let (rows, terms) = sample.terms(|row| [term(row)]);
        let constant = terms
            .first()
            .filter(|first| sample.censoring.is_none() && terms.iter().all(|x| x == *first))
            .map(|x| x[0]);
        Self { rows, terms, constant, population: sample.population(), root: false }
    }
}

impl Pass for Mean {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let [sum] = weights.dot(&self.rows, &self.terms);
        let size = self.population.size(weights.resamples());
        let mean =
            |l: usize| self.constant.filter(|_| size[l] > 0.0).unwrap_or(ratio(sum[l], size[l]));
        out[0] = Lanes::from_fn(|l| if self.root { mean(l).sqrt() } else { mean(l) });
    }
}

/// The total of each column, four columns at a time.
pub struct Totals {
    rows: Rows,
    terms: Vec<Vec<[f64; 4]>>,
}

impl Totals {
    pub fn new(sample: Sample) -> Self {
        let side_by_side = |columns: &[&Column]| {
            let of_row =
                |row: usize| std::array::from_fn(|k| columns.get(k).map_or(0.0, |x| x.values[row]));
            (0..sample.len()).map(of_row).collect()
        };
        let terms = sample.predictions.chunks(4).map(side_by_side).collect();
        Self { rows: sample.rows(&sample.known()), terms }
    }
}

impl Pass for Totals {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        for (terms, out) in self.terms.iter().zip(out.chunks_mut(4)) {
            out.copy_from_slice(&weights.dot(&self.rows, terms)[..out.len()]);
        }
    }
}
