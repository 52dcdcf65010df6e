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
struct Scale {
    centre: f64,
    per_unit: f64,
}

impl Scale {
    fn of(values: &[f64]) -> Self {
        let mut some = Vec::from_iter(values.iter().copied().step_by(values.len().div_ceil(101)));
        let middle = some.len() / 2;
        let centre = *some.select_nth_unstable_by(middle, f64::total_cmp).1;
        let unit = values.iter().map(|x| (x - centre).abs()).fold(f64::MIN_POSITIVE, f64::max);
        Self { centre, per_unit: 1.0 / unit }
    }

    #[inline(always)]
    fn place(&self, value: f64) -> f64 {
        (value - self.centre) * self.per_unit
    }
}

/// The sum of squares about the mean; NaN if no more than rounding error is left of it.
#[inline(always)]
fn variation(sum: f64, squares: f64, size: f64) -> f64 {
    let variation = squares - sum * sum / size;
    if variation > 1e-13 * squares { variation } else { f64::NAN }
}

/// A score that is a function of `K` weighted sums over the rows, and of their total weight.
pub trait OfSums<const K: usize>: Send + Sync + 'static {
    fn terms(&self, prediction: f64, outcome: f64) -> [f64; K];
    fn finish(&self, sums: [f64; K], size: f64) -> f64;
}

pub struct Sums<const K: usize, F> {
    formula: F,
    rows: Rows,
    terms: Vec<[f64; K]>,
    population: Population,
}

impl<const K: usize, F: OfSums<K>> Sums<K, F> {
    pub fn new(sample: Sample, formula: F) -> Self {
        let (rows, terms) =
            sample.summands(|row| formula.terms(sample.prediction()[row], sample.outcome[row]));
        Self { formula, rows, terms, population: sample.population() }
    }
}

impl<const K: usize, F: OfSums<K>> Pass for Sums<K, F> {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let sums = weights.dot(&self.rows, &self.terms);
        let size = self.population.size(weights.resamples());
        out[0] =
            Lanes::from_fn(|l| self.formula.finish(std::array::from_fn(|k| sums[k][l]), size[l]));
    }
}

pub struct R2(Scale);

impl R2 {
    pub fn new(outcome: &[f64]) -> Self {
        Self(Scale::of(outcome))
    }
}

impl OfSums<3> for R2 {
    #[inline(always)]
    fn terms(&self, prediction: f64, outcome: f64) -> [f64; 3] {
        let (y, error) = (self.0.place(outcome), (outcome - prediction) * self.0.per_unit);
        [y, y * y, error * error]
    }

    #[inline(always)]
    fn finish(&self, [y, yy, errors]: [f64; 3], size: f64) -> f64 {
        1.0 - errors / variation(y, yy, size)
    }
}

pub struct Pearson([Scale; 2]);

impl Pearson {
    pub fn new(prediction: &[f64], outcome: &[f64]) -> Self {
        Self([prediction, outcome].map(Scale::of))
    }
}

impl OfSums<5> for Pearson {
    #[inline(always)]
    fn terms(&self, prediction: f64, outcome: f64) -> [f64; 5] {
        let (x, y) = (self.0[0].place(prediction), self.0[1].place(outcome));
        [x, y, x * x, y * y, x * y]
    }

    #[inline(always)]
    fn finish(&self, [x, y, xx, yy, xy]: [f64; 5], size: f64) -> f64 {
        let spread = variation(x, xx, size).sqrt() * variation(y, yy, size).sqrt();
        ((xy - x * y / size) / spread).clamp(-1.0, 1.0)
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
