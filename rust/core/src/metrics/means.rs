//! Means and totals of per-row values, losses included.

use super::{Pass, Prepared, ratio};
use crate::Lanes;
use crate::order::Column;
use crate::sample::{Population, Sample};
use crate::weights::{Rows, Weights};

pub fn prepare(name: &str, _: &[f64], sample: Sample) -> Option<Box<dyn Prepared>> {
    let (y, columns) = (sample.outcome, sample.predictions);
    let error = |row: usize| columns[0].values[row] - y[row];
    let indicator = |row: usize, class: usize| f64::from(y[row] == class as f64);
    let plain = |mean| mean;
    match (name, columns) {
        ("mean", [x]) => Mean::of(sample, |row| x.values[row], plain),
        ("mae", _) => Mean::of(sample, |row| error(row).abs(), plain),
        ("mse" | "brier", [_]) => Mean::of(sample, |row| error(row).powi(2), plain),
        ("rmse", _) => Mean::of(sample, |row| error(row).powi(2), f64::sqrt),
        ("brier", _) => {
            let loss = |row| {
                columns
                    .iter()
                    .enumerate()
                    .map(|(class, p)| (p.values[row] - indicator(row, class)).powi(2))
                    .sum()
            };
            Mean::of(sample, loss, plain)
        }
        ("log_loss", [p]) => Mean::of(
            sample,
            |row| surprise(if y[row] == 1.0 { p.values[row] } else { 1.0 - p.values[row] }),
            plain,
        ),
        ("log_loss", _) => {
            Mean::of(sample, |row| surprise(columns[y[row] as usize].values[row]), plain)
        }
        ("totals", _) => {
            let rows = sample.known();
            let four = |columns: &[&Column]| {
                (0..sample.len())
                    .map(|row| {
                        std::array::from_fn(|k| columns.get(k).map_or(0.0, |x| x.values[row]))
                    })
                    .collect()
            };
            Totals { rows: sample.rows(&rows), terms: columns.chunks(4).map(four).collect() }
                .on(sample)
        }
        _ => None,
    }
}

/// Clipped as in scikit-learn, so that a sure mistake costs about 36 and not infinity.
fn surprise(probability: f64) -> f64 {
    -libm::log(probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON))
}

struct Mean {
    rows: Rows,
    terms: Vec<[f64; 1]>,
    /// The value that all terms have, if they do. Its mean must not vary by rounding.
    constant: Option<f64>,
    population: Population,
    finish: fn(f64) -> f64,
}

impl Mean {
    fn of(
        sample: Sample,
        term: impl Fn(usize) -> f64,
        finish: fn(f64) -> f64,
    ) -> Option<Box<dyn Prepared>> {
        let (rows, terms) = sample.terms(|row| [term(row)]);
        let constant = terms
            .first()
            .filter(|first| sample.censoring.is_none() && terms.iter().all(|x| x == *first))
            .map(|x| x[0]);
        Self { rows, terms, constant, population: sample.population(), finish }.on(sample)
    }
}

impl Pass for Mean {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let [sum] = weights.dot(&self.rows, &self.terms);
        let size = self.population.size(weights.resamples());
        let mean =
            |l: usize| self.constant.filter(|_| size[l] > 0.0).unwrap_or(ratio(sum[l], size[l]));
        out[0] = Lanes::from_fn(|l| (self.finish)(mean(l)));
    }
}

/// The total of each column, four columns at a time.
struct Totals {
    rows: Rows,
    terms: Vec<Vec<[f64; 4]>>,
}

impl Pass for Totals {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        for (terms, out) in self.terms.iter().zip(out.chunks_mut(4)) {
            out.copy_from_slice(&weights.dot(&self.rows, terms)[..out.len()]);
        }
    }
}
