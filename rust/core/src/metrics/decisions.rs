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

/// Names may start with an average, as in `"macro f1"`. The parameters start with [`Classes`].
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
        ("fbeta", &[.., beta]) => Formula::PerClass(fbeta, beta, average),
        _ => return None,
    };
    let &[n_listed, zero_division, counts_absent, ..] = parameters else { return None };
    let classes = Classes {
        n_listed: n_listed as u32,
        zero_division,
        counts_absent: counts_absent != 0.0,
        by_truth: metric == "balanced_accuracy",
    };
    Confusion::new(sample, classes, formula).on(sample)
}

/// Which classes a score is about: by default, those that a resample holds.
#[derive(Clone, Copy)]
struct Classes {
    /// Unless this is 0, the later classes only occur as mistakes.
    n_listed: u32,
    /// What a class's score of 0/0 counts as. An average leaves NaN out.
    zero_division: f64,
    /// Whether a listed class counts even if no row holds it.
    counts_absent: bool,
    /// Whether only true classes count. There must then be two.
    by_truth: bool,
}

struct Confusion {
    /// Sorted by cell.
    rows: Rows,
    /// The cells that hold rows: true class, predicted class and rows.
    cells: Vec<(usize, usize, Range<usize>)>,
    n_classes: usize,
    /// How many of the first classes may be scored.
    n_scored: usize,
    classes: Classes,
    formula: Formula,
}

impl Confusion {
    fn new(sample: Sample, classes: Classes, formula: Formula) -> Self {
        let cell = |row: &u32| {
            (sample.outcome[*row as usize] as u32, sample.prediction()[*row as usize] as u32)
        };
        let mut keyed: Vec<_> = sample.known().iter().map(|row| (cell(row), *row)).collect();
        keyed.sort_by_key(|&(cell, _)| cell);
        // Numbered again, so that a small group pays nothing for the other groups' classes.
        let always = if classes.counts_absent { classes.n_listed.max(2) } else { 2 };
        let in_cells = keyed.chunk_by(|a, b| a.0 == b.0);
        let held = in_cells.clone().flat_map(|rows| <[u32; 2]>::from(rows[0].0));
        let mut numbers = Vec::from_iter(held.chain(0..always));
        numbers.sort_unstable();
        numbers.dedup();
        let place = |class: u32| numbers.partition_point(|&number| number < class);
        let mut cells: Vec<(usize, usize, Range<usize>)> = Vec::new();
        for rows in in_cells {
            let ((truth, predicted), start) =
                (rows[0].0, cells.last().map_or(0, |cell| cell.2.end));
            cells.push((place(truth), place(predicted), start..start + rows.len()));
        }
        let rows = sample.rows(&Vec::from_iter(keyed.iter().map(|&(_, row)| row)));
        let n_scored = if classes.n_listed == 0 { numbers.len() } else { place(classes.n_listed) };
        Self { rows, cells, n_classes: numbers.len(), n_scored, classes, formula }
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
                let listed = classes.clone().take(self.n_scored).map(cells);
                self.average(listed, |cells| score(cells, parameter), average)
            }
        }
    }

    fn average(
        &self,
        mut listed: impl Iterator<Item = Cells> + Clone,
        score: impl Fn(Cells) -> f64,
        average: Average,
    ) -> f64 {
        let Classes { zero_division, counts_absent, by_truth, .. } = self.classes;
        let or_default = |value: f64| if value.is_nan() { zero_division } else { value };
        let held = listed
            .clone()
            .filter(|c| counts_absent || c.tp + c.fn_ > 0.0 || (!by_truth && c.fp > 0.0));
        let add = |a: Cells, b: Cells| Cells {
            tp: a.tp + b.tp,
            fp: a.fp + b.fp,
            fn_: a.fn_ + b.fn_,
            tn: a.tn + b.tn,
        };
        let mean = |share: fn(Cells) -> f64| {
            let scores = held.clone().map(|c| (share(c), or_default(score(c))));
            let counted = scores.filter(|(_, score)| !score.is_nan());
            let (sum, shares) = counted.fold((0.0, 0.0), |(sum, shares), (share, score)| {
                (sum + share * score, shares + share)
            });
            sum / shares
        };
        match average {
            Average::Binary => listed.nth(1).map_or(f64::NAN, |c| or_default(score(c))),
            Average::Micro => held.reduce(add).map_or(f64::NAN, |c| or_default(score(c))),
            Average::Macro if by_truth && held.clone().nth(1).is_none() => f64::NAN,
            Average::Weighted if held.clone().any(|c| c.tp + c.fn_ > 0.0) => mean(|c| c.tp + c.fn_),
            Average::Macro | Average::Weighted => mean(|_| 1.0),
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
        3 * self.n_classes
    }
}
