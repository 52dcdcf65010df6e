//! Shares of variance and correlations. Plain errors are in `means`.

use super::{Pass, ratio};
use crate::lanes::Number;
use crate::order::Column;
use crate::sample::{Population, Sample, pick};
use crate::simd::{WIDE_AHEAD, prefetch};
use crate::weights::{Rows, Weights};
use crate::{LANES, Lanes};
use std::ops::Range;

/// A median of a few values spread through the data, and the largest distance from it. Sums of
/// squares about that neither cancel nor overflow, and those of a constant are exactly zero.
fn location_and_scale(values: &[f64]) -> (f64, f64) {
    let mut some: Vec<f64> = values.iter().copied().step_by(values.len().div_ceil(101)).collect();
    let middle = some.len() / 2;
    let centre = *some.select_nth_unstable_by(middle, f64::total_cmp).1;
    (centre, values.iter().map(|x| (x - centre).abs()).fold(f64::MIN_POSITIVE, f64::max))
}

/// The sum of squares about the mean; NaN if no more than rounding error is left of it.
#[inline(always)]
fn variation(sum: f64, squares: f64, size: f64) -> f64 {
    let variation = squares - sum * sum / size;
    if variation > 1e-13 * squares { variation } else { f64::NAN }
}

pub struct R2 {
    rows: Rows,
    terms: Vec<[f64; 3]>,
    population: Population,
}

impl R2 {
    pub fn new(sample: Sample) -> Self {
        let ((centre, scale), y) = (location_and_scale(sample.outcome), sample.outcome);
        let (rows, terms) = sample.terms(|row| {
            let (y, error) =
                ((y[row] - centre) / scale, (y[row] - sample.prediction()[row]) / scale);
            [y, y * y, error * error]
        });
        Self { rows, terms, population: sample.population() }
    }
}

impl Pass for R2 {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let [y, yy, errors] = weights.dot(&self.rows, &self.terms);
        let size = self.population.size(weights.resamples());
        out[0] = Lanes::from_fn(|l| 1.0 - errors[l] / variation(y[l], yy[l], size[l]));
    }
}

pub struct Pearson {
    rows: Rows,
    terms: Vec<[f64; 5]>,
    population: Population,
}

impl Pearson {
    pub fn new(sample: Sample) -> Self {
        let [of_x, of_y] = [sample.prediction(), sample.outcome].map(location_and_scale);
        let (rows, terms) = sample.terms(|row| {
            let x = (sample.prediction()[row] - of_x.0) / of_x.1;
            let y = (sample.outcome[row] - of_y.0) / of_y.1;
            [x, y, x * x, y * y, x * y]
        });
        Self { rows, terms, population: sample.population() }
    }
}

impl Pass for Pearson {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let [x, y, xx, yy, xy] = weights.dot(&self.rows, &self.terms);
        let size = self.population.size(weights.resamples());
        out[0] = Lanes::from_fn(|l| {
            let spread =
                variation(x[l], xx[l], size[l]).sqrt() * variation(y[l], yy[l], size[l]).sqrt();
            ((xy[l] - x[l] * y[l] / size[l]) / spread).clamp(-1.0, 1.0)
        });
    }
}

/// Pearson's correlation of the midranks that rows have within each resample.
pub struct Spearman {
    by_outcome: Sorted,
    by_prediction: Sorted,
    /// The outcome's level for each row of `by_prediction`.
    outcome_level: Vec<u32>,
}

struct Sorted {
    rows: Rows,
    level_ends: Vec<usize>,
}

impl Sorted {
    fn new(sample: Sample, column: &Column) -> Self {
        let mut end = 0;
        let level_ends = column.levels().map(|level| {
            end += level.len();
            end
        });
        Self { rows: sample.rows(column.order()), level_ends: level_ends.collect() }
    }

    /// Calls `visit` with each level's rows and midrank, and returns the midranks' sum of squares.
    /// Midranks are counted from the middle, so that their mean is 0.
    #[inline(always)]
    fn rank(
        &self,
        weights: impl Weights,
        mut visit: impl FnMut(usize, Range<usize>, &Lanes),
    ) -> Lanes {
        let size = weights.total(&self.rows);
        let (mut below, mut squares) = (Lanes::from_fn(|l| -size[l] / 2.0), Lanes::ZERO);
        let (mut start, mut rank) = (0, Lanes::ZERO);
        for (level, &end) in self.level_ends.iter().enumerate() {
            let tied = weights.sum(&self.rows, start..end);
            for l in 0..LANES {
                rank[l] = below[l] + tied[l] / 2.0;
                below[l] += tied[l];
                squares[l] += tied[l] * rank[l] * rank[l];
            }
            visit(level, start..end, &rank);
            start = end;
        }
        Lanes::from_fn(|l| if squares[l] > 1e-20 * size[l].powi(3) { squares[l] } else { 0.0 })
    }
}

impl Spearman {
    pub fn new(sample: Sample) -> Self {
        let outcome = Column::new(sample.outcome.to_vec());
        let mut level_of_row = vec![0; sample.len()];
        for (rows, level) in outcome.levels().zip(0..) {
            rows.iter().for_each(|&row| level_of_row[row as usize] = level);
        }
        Self {
            by_outcome: Sorted::new(sample, &outcome),
            by_prediction: Sorted::new(sample, sample.predictions[0]),
            outcome_level: pick(&level_of_row, sample.predictions[0].order()),
        }
    }
}

impl Pass for Spearman {
    #[inline(always)]
    fn run(&self, weights: impl Weights, outcome_ranks: &mut [Lanes], out: &mut [Lanes]) {
        let yy = self.by_outcome.rank(
            weights,
            #[inline(always)]
            |level, _, rank| outcome_ranks[level] = *rank,
        );
        let mut xy = Lanes::ZERO;
        let xx = self.by_prediction.rank(
            weights,
            #[inline(always)]
            |_, rows, rank| {
                for at in rows {
                    if let Some(&later) = self.outcome_level.get(at + WIDE_AHEAD) {
                        prefetch(outcome_ranks, later as usize);
                    }

                    let (weight, other) = (
                        weights.row(&self.by_prediction.rows, at),
                        &outcome_ranks[self.outcome_level[at] as usize],
                    );
                    xy.add(|l| weight(l).float() * rank[l] * other[l]);
                }
            },
        );
        out[0] = Lanes::from_fn(|l| ratio(xy[l], (xx[l] * yy[l]).sqrt()).clamp(-1.0, 1.0));
    }

    fn scratch(&self) -> usize {
        self.by_outcome.level_ends.len()
    }
}
