//! Means and totals of per-row values, losses included.

use super::{Pass, ratio};
use crate::Lanes;
use crate::order::Column;
use crate::sample::{Population, Sample};
use crate::weights::{Rows, Weights};

/// So many columns share one pass over the counts.
const SIDE_BY_SIDE: usize = 8;

/// A mean of what one prediction and its outcome cost.
#[derive(Clone, Copy)]
pub enum Loss {
    Absolute,
    Squared {
        root: bool,
    },
    Log,
    /// As a share of the outcome.
    Relative,
    Pinball {
        share: f64,
    },
}

impl Loss {
    #[inline(always)]
    pub fn of(self, prediction: f64, outcome: f64) -> f64 {
        match self {
            Self::Absolute => (prediction - outcome).abs(),
            Self::Squared { .. } => (prediction - outcome).powi(2),
            Self::Relative => (prediction - outcome).abs() / outcome.abs().max(f64::EPSILON),
            Self::Pinball { share } => {
                (share * (outcome - prediction)).max((share - 1.0) * (outcome - prediction))
            }
            Self::Log => surprise(if outcome == 1.0 { prediction } else { 1.0 - prediction }),
        }
    }

    pub fn is_root(self) -> bool {
        matches!(self, Self::Squared { root: true })
    }
}

/// The same for a prediction with a column for each class.
#[derive(Clone, Copy)]
pub enum ClassLoss {
    Brier,
    Log,
    /// The value in the true class's column.
    Own,
}

impl ClassLoss {
    /// One row's loss, as a function of its class.
    fn of(self, n_classes: usize, value: impl Fn(usize) -> f64) -> impl Fn(usize) -> f64 {
        let is_brier = matches!(self, Self::Brier);
        let squares: f64 = (0..n_classes * usize::from(is_brier)).map(|k| value(k).powi(2)).sum();
        move |class| match self {
            Self::Brier => (squares - value(class).powi(2)) + (1.0 - value(class)).powi(2),
            Self::Log => surprise(value(class)),
            Self::Own => value(class),
        }
    }

    pub fn of_row(self, sample: Sample, row: usize) -> impl Fn(usize) -> f64 {
        self.of(sample.predictions.len(), move |class| sample.predictions[class].values[row])
    }
}

/// Clipped as in scikit-learn, so that a sure mistake costs about 36 and not infinity.
fn surprise(probability: f64) -> f64 {
    -libm::log(probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON))
}

/// What a mean is of, by row.
pub struct Terms {
    pub values: Vec<f64>,
    /// Whether the score is the mean's root.
    pub is_root: bool,
}

/// Means over the same rows and weights.
pub struct Means {
    rows: Rows,
    /// Full sets of columns, and then the rest.
    sets: Vec<Vec<[f64; SIDE_BY_SIDE]>>,
    singles: Vec<Vec<[f64; 1]>>,
    /// By column: the value that all terms have, if they do, whose mean must not vary by rounding;
    /// and whether to take a root.
    endings: Vec<(Option<f64>, bool)>,
    population: Population,
}

impl Means {
    pub fn new(sample: Sample, columns: &[Terms]) -> Self {
        let (full, rest) = columns.as_chunks::<SIDE_BY_SIDE>();
        let (mut rows, mut sets, mut singles) = (Rows::default(), Vec::new(), Vec::new());
        for set in full {
            let terms;
            (rows, terms) = sample.summands(|row| set.each_ref().map(|column| column.values[row]));
            sets.push(terms);
        }
        for column in rest {
            let terms;
            (rows, terms) = sample.summands(|row| [column.values[row]]);
            singles.push(terms);
        }
        let ending = |Terms { values, is_root }: &Terms| {
            let is_constant = sample.censoring.is_none() && values.iter().all(|&x| x == values[0]);
            (is_constant.then(|| values[0]), *is_root)
        };
        let endings = columns.iter().map(ending).collect();
        Self { rows, sets, singles, endings, population: sample.population() }
    }
}

impl Pass for Means {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let (full, rest) = out.as_chunks_mut();
        for (terms, sums) in self.sets.iter().zip(full) {
            *sums = weights.dot(&self.rows, terms);
        }
        for (terms, sum) in self.singles.iter().zip(rest) {
            [*sum] = weights.dot(&self.rows, terms);
        }
        let size = self.population.size(weights.resamples());
        for (sum, &(constant, is_root)) in out.iter_mut().zip(&self.endings) {
            let mean =
                |l: usize| constant.filter(|_| size[l] > 0.0).unwrap_or(ratio(sum[l], size[l]));
            *sum = Lanes::from_fn(|l| if is_root { mean(l).sqrt() } else { mean(l) });
        }
    }
}

/// The mean of each column over the rows where it is finite.
pub struct MeansOfDefined(Vec<(Rows, Vec<[f64; 2]>)>);

impl MeansOfDefined {
    pub fn new(sample: Sample) -> Self {
        let terms = |x: f64| if x.is_finite() { [x, 1.0] } else { [0.0; 2] };
        let of_column = |column: &&Column| sample.summands(|row| terms(column.values[row]));
        Self(sample.predictions.iter().map(of_column).collect())
    }
}

impl Pass for MeansOfDefined {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        for ((rows, terms), out) in self.0.iter().zip(out) {
            let [sum, size] = weights.dot(rows, terms);
            *out = Lanes::from_fn(|l| ratio(sum[l], size[l]));
        }
    }
}

/// The total of each column, four columns at a time.
pub struct Totals(Vec<(Rows, Vec<[f64; 4]>)>);

impl Totals {
    pub fn new(sample: Sample) -> Self {
        let side_by_side = |columns: &[&Column]| {
            sample.summands(|row| {
                std::array::from_fn(|k| columns.get(k).map_or(0.0, |x| x.values[row]))
            })
        };
        Self(sample.predictions.chunks(4).map(side_by_side).collect())
    }
}

impl Pass for Totals {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        for ((rows, terms), out) in self.0.iter().zip(out.chunks_mut(4)) {
            out.copy_from_slice(&weights.dot(rows, terms)[..out.len()]);
        }
    }
}
