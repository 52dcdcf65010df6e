//! Metrics of predicted labels, from each class's cells of the confusion matrix.

use super::{Pass, Prepared, ratio};
use crate::Lanes;
use crate::sample::Sample;
use crate::weights::{Rows, Weights};
use std::ops::Range;

/// One class against the rest.
#[derive(Clone, Copy)]
struct Cells {
    tp: f64,
    fp: f64,
    fn_: f64,
    tn: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Average {
    Binary,
    Micro,
    Macro,
    Weighted,
}

#[derive(Clone, Copy)]
enum Formula {
    /// A score for each class, and its parameter.
    PerClass(fn(Cells, f64) -> f64, f64, Average),
    Accuracy,
    Mcc,
    Kappa,
}

/// Names may start with an average, as in `"macro f1"`. The first parameter counts the classes
/// to score; with 0, they are those that the data hold.
pub fn prepare(name: &str, parameters: &[f64], sample: Sample) -> Option<Box<dyn Prepared>> {
    let (average, metric) = match name.split_once(' ') {
        None => (Average::Binary, name),
        Some(("micro", metric)) => (Average::Micro, metric),
        Some(("macro", metric)) => (Average::Macro, metric),
        Some((_, metric)) => (Average::Weighted, metric),
    };
    let recall = |c: Cells, _| c.tp / (c.tp + c.fn_);
    let fbeta = |c: Cells, beta: f64| {
        let hits = (1.0 + beta * beta) * c.tp;
        hits / (hits + beta * beta * c.fn_ + c.fp)
    };
    let formula = match (metric, parameters) {
        ("accuracy", _) => Formula::Accuracy,
        ("mcc", _) => Formula::Mcc,
        ("kappa", _) => Formula::Kappa,
        ("balanced_accuracy", _) => Formula::PerClass(recall, 0.0, Average::Macro),
        ("precision", _) => Formula::PerClass(|c, _| c.tp / (c.tp + c.fp), 0.0, average),
        ("recall", _) => Formula::PerClass(recall, 0.0, average),
        ("specificity", _) => Formula::PerClass(|c, _| c.tn / (c.tn + c.fp), 0.0, average),
        ("npv", _) => Formula::PerClass(|c, _| c.tn / (c.tn + c.fn_), 0.0, average),
        ("f1", _) => Formula::PerClass(fbeta, 1.0, average),
        ("fbeta", &[_, beta]) => Formula::PerClass(fbeta, beta, average),
        _ => return None,
    };
    Confusion::new(sample, *parameters.first()? as usize, metric == "balanced_accuracy", formula)
        .on(sample)
}

struct Confusion {
    /// Sorted by cell.
    rows: Rows,
    /// The cells that hold rows: true class, predicted class and rows.
    cells: Vec<(usize, usize, Range<usize>)>,
    /// Whether the score is about each class. The others only occur as mistakes.
    scored: Vec<bool>,
    formula: Formula,
}

impl Confusion {
    fn new(sample: Sample, n_scored: usize, by_truth: bool, formula: Formula) -> Self {
        let cell = |row: &u32| {
            (sample.outcome[*row as usize] as u32, sample.prediction()[*row as usize] as u32)
        };
        let mut keyed: Vec<_> = sample.known().iter().map(|row| (cell(row), *row)).collect();
        keyed.sort_by_key(|&(cell, _)| cell);
        let mut cells: Vec<(usize, usize, Range<usize>)> = Vec::new();
        for rows in keyed.chunk_by(|a, b| a.0 == b.0) {
            let ((truth, predicted), start) =
                (rows[0].0, cells.last().map_or(0, |cell| cell.2.end));
            cells.push((truth as usize, predicted as usize, start..start + rows.len()));
        }
        let n_classes = cells.iter().map(|cell| cell.0.max(cell.1) + 1).fold(n_scored, usize::max);
        let rows = sample.rows(&Vec::from_iter(keyed.iter().map(|&(_, row)| row)));
        let mut scored = Vec::from_iter((0..n_classes).map(|class| class < n_scored));
        for &(truth, predicted, _) in cells.iter().filter(|_| n_scored == 0) {
            scored[truth] = true;
            scored[predicted] |= !by_truth;
        }
        // One true class alone has no balance to score.
        if by_truth && scored.iter().filter(|&&scored| scored).count() < 2 {
            scored.fill(false);
        }
        Self { rows, cells, scored, formula }
    }

    /// One lane's score from each class's hits, misses and false alarms.
    fn score(&self, classes: impl Iterator<Item = [f64; 3]> + Clone, total: f64) -> f64 {
        let sum = |term: &dyn Fn([f64; 3]) -> f64| classes.clone().map(term).sum::<f64>();
        // With float weights a true zero may be left as a rounding error, of either sign.
        let remainder = |x: f64| if x.abs() <= 8.0 * f64::EPSILON * total { 0.0 } else { x };
        let cells =
            |[tp, fn_, fp]: [f64; 3]| Cells { tp, fp, fn_, tn: remainder(total - tp - fn_ - fp) };
        let spread = |first: usize, second: usize| {
            sum(&|c| (c[0] + c[first]) * remainder(total - c[0] - c[second]))
        };
        let beyond_chance = || spread(1, 2) - total * sum(&|c| c[1]);
        match self.formula {
            Formula::Accuracy => sum(&|c| c[0]) / (sum(&|c| c[0]) + sum(&|c| c[1])),
            Formula::Mcc => {
                ratio(beyond_chance(), (spread(1, 1) * spread(2, 2)).sqrt()).clamp(-1.0, 1.0)
            }
            Formula::Kappa => ratio(beyond_chance(), spread(1, 2)),
            Formula::PerClass(score, parameter, average) => {
                let mut scored = classes
                    .clone()
                    .zip(&self.scored)
                    .filter(|class| *class.1)
                    .map(|class| cells(class.0));
                let add = |a: Cells, b: Cells| Cells {
                    tp: a.tp + b.tp,
                    fp: a.fp + b.fp,
                    fn_: a.fn_ + b.fn_,
                    tn: a.tn + b.tn,
                };
                let share =
                    |c: Cells| if average == Average::Weighted { c.tp + c.fn_ } else { 1.0 };
                match average {
                    Average::Binary => {
                        scored.nth(1).map_or(f64::NAN, |positive| score(positive, parameter))
                    }
                    Average::Micro => {
                        scored.reduce(add).map_or(f64::NAN, |pooled| score(pooled, parameter))
                    }
                    Average::Macro | Average::Weighted => {
                        let counted = scored.filter(|&c| share(c) != 0.0);
                        let (sum, shares) = counted.fold((0.0, 0.0), |(sum, shares), c| {
                            (sum + share(c) * score(c, parameter), shares + share(c))
                        });
                        sum / shares
                    }
                }
            }
        }
    }
}

impl Pass for Confusion {
    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        scratch.fill(Lanes::ZERO);
        let (classes, mut total) = (scratch.as_chunks_mut::<3>().0, Lanes::ZERO);
        for (truth, predicted, rows) in &self.cells {
            let weight = weights.sum(&self.rows, rows.clone());
            total.add(|l| weight[l]);
            if truth == predicted {
                classes[*truth][0].add(|l| weight[l]);
            } else {
                classes[*truth][1].add(|l| weight[l]);
                classes[*predicted][2].add(|l| weight[l]);
            }
        }
        out[0] = Lanes::from_fn(|l| {
            self.score(classes.iter().map(|[tp, fn_, fp]| [tp[l], fn_[l], fp[l]]), total[l])
        });
    }

    fn scratch(&self) -> usize {
        3 * self.scored.len()
    }
}
