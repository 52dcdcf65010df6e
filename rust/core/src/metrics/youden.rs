//! Youden's index, the best sensitivity + specificity − 1, and the threshold at which it lies.

use super::ranked::Ranked;
use super::{Pass, ratio};
use crate::lanes::Number;
use crate::sample::Sample;
use crate::weights::{Rows, Weights};
use crate::{LANES, Lanes};
use std::ops::ControlFlow::Continue;

/// A lower threshold must be better by more than rounding.
const BETTER: f64 = 1e-13;

pub struct Youden(Ranked);

impl Youden {
    pub fn new(sample: Sample) -> Self {
        Self(Ranked::new(sample, false))
    }
}

impl Pass for Youden {
    const SCRATCH: usize = Ranked::SCRATCH;

    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        let (positive, negative) =
            (weights.total(&self.0.positives), weights.total(&self.0.negatives));
        let mut best = Lanes::ZERO;
        self.0.walk(
            weights,
            scratch,
            #[inline(always)]
            |step| {
                for l in 0..LANES {
                    let lead = step.true_after[l] * negative[l] - step.false_after[l] * positive[l];
                    best[l] = if lead > best[l] { lead } else { best[l] };
                }
                Continue(())
            },
        );
        out[0] = Lanes::from_fn(|l| ratio(best[l], positive[l] * negative[l]).clamp(0.0, 1.0));
    }
}

/// Sensitivity + specificity − 1 at thresholds that part the rows evenly. Those ignore the outcome,
/// so each value is unbiased, as the points of a ROC curve are not.
pub struct YoudenAtQuantiles {
    /// From the highest scores down, the negatives and the positives between two thresholds.
    bins: Vec<[Rows; 2]>,
    classes: [Rows; 2],
}

impl YoudenAtQuantiles {
    pub fn new(sample: Sample, count: usize) -> Self {
        let copies = |row: &u32| sample.frequency.map_or(1.0, |all| all[*row as usize]);
        let size: f64 = sample.predictions[0].order().iter().map(copies).sum();
        let (mut bins, mut above) = (vec![[Vec::new(), Vec::new()]; count + 1], 0.0);
        for tied in sample.predictions[0].levels().rev() {
            let own: f64 = tied.iter().map(copies).sum();
            let bin = ((above + own / 2.0) / size * (count + 1) as f64) as usize;
            for &row in tied.iter().filter(|&&row| !sample.outcome[row as usize].is_nan()) {
                bins[bin.min(count)][sample.outcome[row as usize] as usize].push(row);
            }
            above += own;
        }
        Self {
            bins: bins[..count].iter().map(|bin| [0, 1].map(|at| sample.rows(&bin[at]))).collect(),
            classes: [0.0, 1.0].map(|class| sample.rows(&sample.class(class))),
        }
    }
}

impl Pass for YoudenAtQuantiles {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let (negative, positive) =
            (weights.total(&self.classes[0]), weights.total(&self.classes[1]));
        let mut index = Lanes::ZERO;
        for ([negatives, positives], out) in self.bins.iter().zip(out) {
            let (wrong, right) = (weights.total(negatives), weights.total(positives));
            index.add(|l| ratio(right[l], positive[l]) - ratio(wrong[l], negative[l]));
            *out = index;
        }
    }
}

/// Halfway between two scores that the resample holds, and of several as good the highest.
/// Infinite if none is better than chance.
pub struct YoudenThreshold {
    /// From the highest score down.
    rows: Rows,
    /// By row: its score, its class, and whether it is the last with that score.
    steps: Vec<(f64, usize, bool)>,
    classes: [Rows; 2],
}

impl YoudenThreshold {
    pub fn new(sample: Sample) -> Self {
        let mut order = sample.predictions[0].order().to_vec();
        order.retain(|&row| !sample.outcome[row as usize].is_nan());
        order.reverse();
        let score = |at: usize| order.get(at).map(|&row| sample.prediction()[row as usize]);
        let step = |(at, &row): (usize, &u32)| {
            let row = row as usize;
            (sample.prediction()[row], sample.outcome[row] as usize, score(at + 1) != score(at))
        };
        Self {
            rows: sample.rows(&order),
            steps: order.iter().enumerate().map(step).collect(),
            classes: [0.0, 1.0].map(|class| sample.rows(&sample.class(class))),
        }
    }
}

impl Pass for YoudenThreshold {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let (negative, positive) =
            (weights.total(&self.classes[0]), weights.total(&self.classes[1]));
        let rise = [Lanes::from_fn(|l| -1.0 / negative[l]), Lanes::from_fn(|l| 1.0 / positive[l])];
        let (mut index, mut best) = (Lanes::ZERO, Lanes::ZERO);
        // The lowest score above the threshold, and the highest below it, once there is one.
        let (mut above, mut below) = (Lanes::splat(f64::INFINITY), Lanes::ZERO);
        for (at, &(score, class, is_last)) in self.steps.iter().enumerate() {
            let weight = weights.row(&self.rows, at);
            for l in 0..LANES {
                let weight = weight(l).float();
                index[l] += weight * rise[class][l];
                below[l] = if below[l].is_nan() & (weight > 0.0) { score } else { below[l] };
                let is_better = is_last & (index[l] > best[l] + BETTER);
                best[l] = if is_better { index[l] } else { best[l] };
                above[l] = if is_better { score } else { above[l] };
                below[l] = if is_better { f64::NAN } else { below[l] };
            }
        }
        out[0] = Lanes::from_fn(|l| match negative[l].min(positive[l]) > 0.0 {
            true => above[l] / 2.0 + below[l] / 2.0,
            false => f64::NAN,
        });
    }
}
