//! Metrics of predicted labels, from each class's cells of the confusion matrix.

use super::multiclass::Average;
use super::{Pass, ratio};
use crate::Lanes;
use crate::sample::Sample;
use crate::weights::{Rows, Weights};
use serde::Deserialize;
use std::ops::Range;

/// One class against the rest.
#[derive(Clone, Copy)]
struct Tally {
    tp: f64,
    fp: f64,
    fn_: f64,
    tn: f64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Formula {
    Accuracy,
    BalancedAccuracy,
    Mcc,
    Kappa,
    /// A mistake costs the distance between its classes' numbers, to this power.
    WeightedKappa {
        power: i32,
    },
    Precision,
    Recall,
    Specificity,
    Npv,
    Fbeta {
        beta: f64,
    },
    /// Precision, and the negative predictive value, at another prevalence.
    PpvAt {
        prevalence: f64,
    },
    NpvAt {
        prevalence: f64,
    },
    PositiveLikelihoodRatio,
    NegativeLikelihoodRatio,
}

/// Which classes a score is about: by default, those that a resample holds.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Classes {
    /// Unless this is 0, the later classes only occur as mistakes.
    n_listed: u32,
    /// What a class's score of 0/0 counts as. Without this it is undefined, and left out.
    zero_division: Option<f64>,
    /// Whether a listed class counts even if no row holds it.
    counts_absent: bool,
}

pub struct Confusion {
    /// Sorted by cell.
    rows: Rows,
    /// The cells that hold rows: true class, predicted class and rows.
    cells: Vec<(usize, usize, Range<usize>)>,
    pub scoring: Scoring,
}

/// From each class's hits, misses and false alarms to a score.
pub struct Scoring {
    /// The numbers that its classes have in the data.
    numbers: Vec<u32>,
    /// How many of the first classes may be scored.
    n_scored: usize,
    classes: Classes,
    formula: Formula,
    pub average: Option<Average>,
}

impl Confusion {
    pub fn new(
        sample: Sample,
        formula: Formula,
        average: Option<Average>,
        classes: Classes,
    ) -> Self {
        let cell = |row: &u32| {
            (sample.outcome[*row as usize] as u32, sample.prediction()[*row as usize] as u32)
        };
        let mut keyed: Vec<_> = sample.known().iter().map(|row| (cell(row), *row)).collect();
        keyed.sort_by_key(|&(cell, _)| cell);
        let in_cells = keyed.chunk_by(|a, b| a.0 == b.0);
        let held = in_cells.clone().flat_map(|rows| <[u32; 2]>::from(rows[0].0));
        let scoring = Scoring::new(held, formula, average, classes);
        let place = |class: u32| scoring.place(class);
        let mut cells: Vec<(usize, usize, Range<usize>)> = Vec::new();
        for rows in in_cells {
            let ((truth, predicted), start) =
                (rows[0].0, cells.last().map_or(0, |cell| cell.2.end));
            cells.push((place(truth), place(predicted), start..start + rows.len()));
        }
        let rows = sample.rows(&Vec::from_iter(keyed.iter().map(|&(_, row)| row)));
        Self { rows, cells, scoring }
    }
}

impl Scoring {
    pub fn new(
        held: impl Iterator<Item = u32>,
        formula: Formula,
        average: Option<Average>,
        classes: Classes,
    ) -> Self {
        // Numbered again, so that a small group pays nothing for the other groups' classes.
        let always = if classes.counts_absent { classes.n_listed.max(2) } else { 2 };
        let mut numbers = Vec::from_iter(held.chain(0..always));
        numbers.sort_unstable();
        numbers.dedup();
        let n_scored =
            numbers.partition_point(|&number| classes.n_listed == 0 || number < classes.n_listed);
        Self { numbers, n_scored, classes, formula, average }
    }

    /// What it costs to take the class in one place for that in another; 0 if that is not asked.
    pub fn cost(&self, truth: usize, predicted: usize) -> f64 {
        let Formula::WeightedKappa { power } = self.formula else { return 0.0 };
        f64::from(self.numbers[truth].abs_diff(self.numbers[predicted])).powi(power)
    }

    /// All lanes' scores, given their total weight and cost.
    pub fn write(&self, classes: &[[Lanes; 3]], [total, cost]: [&Lanes; 2], out: &mut [Lanes]) {
        let counts = |[tp, fn_, fp]: &[Lanes; 3], l: usize| [tp[l], fn_[l], fp[l]];
        if self.average == Some(Average::Each) {
            for (out, class) in out.iter_mut().zip(classes) {
                *out = Lanes::from_fn(|l| self.of_class(counts(class, l), total[l]));
            }
        } else {
            out[0] = Lanes::from_fn(|l| {
                self.score(classes.iter().map(|class| counts(class, l)), total[l], cost[l])
            });
        }
    }

    pub fn of_class(&self, counts: [f64; 3], total: f64) -> f64 {
        self.against_rest(Tally::of(counts, total)).unwrap_or(f64::NAN)
    }

    fn against_rest(&self, c: Tally) -> Option<f64> {
        let (sensitivity, false_alarms) = (c.tp / (c.tp + c.fn_), c.fp / (c.tn + c.fp));
        let (misses, specificity) = (c.fn_ / (c.tp + c.fn_), c.tn / (c.tn + c.fp));
        let share = |own: f64, other: f64| own / (own + other);
        let score = match self.formula {
            Formula::Precision => share(c.tp, c.fp),
            Formula::Recall => sensitivity,
            Formula::Specificity => specificity,
            Formula::Npv => share(c.tn, c.fn_),
            Formula::Fbeta { beta } => {
                let hits = (1.0 + beta * beta) * c.tp;
                hits / (hits + beta * beta * c.fn_ + c.fp)
            }
            Formula::PpvAt { prevalence: p } => share(p * sensitivity, (1.0 - p) * false_alarms),
            Formula::NpvAt { prevalence: p } => share((1.0 - p) * specificity, p * misses),
            Formula::PositiveLikelihoodRatio => sensitivity / false_alarms,
            Formula::NegativeLikelihoodRatio => misses / specificity,
            // Of one row's labels: whether all are right.
            _ => f64::from(c.fn_ + c.fp == 0.0),
        };
        Some(score).filter(|score| !score.is_nan()).or(self.classes.zero_division)
    }

    pub fn n_classes(&self) -> usize {
        self.numbers.len()
    }

    pub fn place(&self, class: u32) -> usize {
        self.numbers.partition_point(|&number| number < class)
    }

    /// One lane's score from each class's hits, misses and false alarms.
    pub fn score(
        &self,
        classes: impl Iterator<Item = [f64; 3]> + Clone,
        total: f64,
        cost: f64,
    ) -> f64 {
        let remainder = |x: f64| remainder(x, total);
        let tallies = classes.map(|counts| Tally::of(counts, total));
        let sum = |term: &dyn Fn(Tally) -> f64| tallies.clone().map(term).sum::<f64>();
        // The weights of pairs of rows that differ in these labels.
        let in_truth = || sum(&|c| (c.tp + c.fn_) * remainder(total - c.tp - c.fn_));
        let in_calls = || sum(&|c| (c.tp + c.fp) * remainder(total - c.tp - c.fp));
        let by_chance = || sum(&|c| (c.tp + c.fn_) * remainder(total - c.tp - c.fp));
        let beyond_chance = || by_chance() - total * sum(&|c| c.fn_);
        let listed = tallies.clone().take(self.n_scored);
        let recall = |c: Tally| c.tp / (c.tp + c.fn_);
        match self.formula {
            Formula::Accuracy => sum(&|c| c.tp) / (sum(&|c| c.tp) + sum(&|c| c.fn_)),
            Formula::Mcc => {
                ratio(beyond_chance(), (in_truth() * in_calls()).sqrt()).clamp(-1.0, 1.0)
            }
            Formula::Kappa => ratio(beyond_chance(), by_chance()),
            Formula::BalancedAccuracy => {
                let recalls = listed.filter(|c| c.tp + c.fn_ > 0.0).map(recall);
                let (sum, count) =
                    recalls.fold((0.0, 0.0), |(sum, count), recall| (sum + recall, count + 1.0));
                // One true class alone has no balance to score.
                if count > 1.0 { sum / count } else { f64::NAN }
            }
            Formula::WeightedKappa { .. } => {
                let of_class = |(truth, own): (usize, Tally)| {
                    let calls = tallies.clone().enumerate();
                    (own.tp + own.fn_)
                        * calls.map(|(call, c)| (c.tp + c.fp) * self.cost(truth, call)).sum::<f64>()
                };
                1.0 - ratio(cost * total, tallies.clone().enumerate().map(of_class).sum())
            }
            _ => self.per_class(listed),
        }
    }

    fn per_class(&self, mut listed: impl Iterator<Item = Tally> + Clone) -> f64 {
        let (counts_absent, score) = (self.classes.counts_absent, |c| self.against_rest(c));
        let held = listed.clone().filter(|c| counts_absent || c.tp + c.fn_ + c.fp > 0.0);
        let add = |a: Tally, b: Tally| Tally {
            tp: a.tp + b.tp,
            fp: a.fp + b.fp,
            fn_: a.fn_ + b.fn_,
            tn: a.tn + b.tn,
        };
        let mean = |share: fn(Tally) -> f64| {
            let scores = held.clone().filter_map(|c| Some((share(c), score(c)?)));
            let (sum, shares) = scores.fold((0.0, 0.0), |(sum, shares), (share, score)| {
                (sum + share * score, shares + share)
            });
            (shares > 0.0).then(|| sum / shares)
        };
        let value = match self.average {
            None => listed.nth(1).and_then(score),
            Some(Average::Micro) => held.reduce(add).and_then(score),
            Some(Average::Weighted) => mean(|c| c.tp + c.fn_).or_else(|| mean(|_| 1.0)),
            Some(_) => mean(|_| 1.0),
        };
        value.unwrap_or(f64::NAN)
    }
}

impl Pass for Confusion {
    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        scratch.fill(Lanes::ZERO);
        let (classes, [mut total, mut cost]) = (scratch.as_chunks_mut::<3>().0, [Lanes::ZERO; 2]);
        for (truth, predicted, rows) in &self.cells {
            let weight = weights.sum(&self.rows, rows.clone());
            total.add(|l| weight[l]);
            if truth == predicted {
                classes[*truth][0].add(|l| weight[l]);
            } else {
                classes[*truth][1].add(|l| weight[l]);
                classes[*predicted][2].add(|l| weight[l]);
                let each = self.scoring.cost(*truth, *predicted);
                cost.add(|l| weight[l] * each);
            }
        }
        self.scoring.write(classes, [&total, &cost], out);
    }

    fn scratch(&self) -> usize {
        3 * self.scoring.n_classes()
    }
}

impl Tally {
    fn of([tp, fn_, fp]: [f64; 3], total: f64) -> Self {
        Self { tp, fp, fn_, tn: remainder(total - tp - fn_ - fp, total) }
    }
}

/// With float weights a true zero may be left as a rounding error, of either sign.
fn remainder(x: f64, total: f64) -> f64 {
    if x.abs() <= 8.0 * f64::EPSILON * total { 0.0 } else { x }
}
