//! Any binary metric of scores for several classes, each against the rest.

use super::multilabel::{LabelSets, along_rows};
use super::{Kernel, Pass, Prepared};
use crate::Lanes;
use crate::order::Column;
use crate::sample::{Sample, Sources};
use crate::weights::{Rows, Weights};
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Average {
    Micro,
    Macro,
    Weighted,
    /// No average: a value for each class.
    Each,
    /// Over the rows, of each one's score on its own labels.
    Samples,
}

/// With `sets`, a row may be of several classes.
pub fn against_rest(
    sample: Sample,
    kernel: &Kernel,
    average: Average,
    sets: Option<&LabelSets>,
) -> Box<dyn Prepared> {
    match (average, sets) {
        (Average::Micro, _) => return pooled(sample, kernel, sets),
        (Average::Samples, Some(sets)) => return along_rows(sample, kernel, sets),
        _ => {}
    }
    let of_class = |class: usize| {
        let outcome = Vec::from_iter(is_class(sample, sets, class));
        let binary =
            Sample { outcome: &outcome, predictions: &sample.predictions[class..=class], ..sample };
        (kernel.prepare(binary), sample.rows(&binary.class(1.0)))
    };
    let classes = (0..sample.predictions.len()).map(of_class).collect();
    ClassMean { classes, average }.on(sample)
}

/// One problem of two classes, with a row for each row and class.
fn pooled(sample: Sample, kernel: &Kernel, sets: Option<&LabelSets>) -> Box<dyn Prepared> {
    let n_classes = sample.predictions.len();
    let outcome = Vec::from_iter((0..n_classes).flat_map(|class| is_class(sample, sets, class)));
    let scores =
        Column::new(sample.predictions.iter().flat_map(|column| &column.values).copied().collect());
    let line = sample.sources.line.repeat(n_classes);
    let scale = sample.sources.scale.map(|scale| scale.repeat(n_classes));
    let sources = Sources { line: &line, scale: scale.as_deref(), slot: None, ..sample.sources };
    kernel.prepare(Sample { sources, outcome: &outcome, predictions: &[&scores], ..sample })
}

pub fn is_class(
    sample: Sample<'_>,
    sets: Option<&LabelSets>,
    class: usize,
) -> impl Iterator<Item = f64> {
    let holds =
        move |y: f64| sets.map_or(y == class as f64, |sets| sets.get(y).contains(&(class as u32)));
    sample.outcome.iter().map(move |&y| f64::from(holds(y)))
}

/// The mean over the classes among a resample's outcomes.
struct ClassMean {
    /// Each class's metric and rows.
    classes: Vec<(Box<dyn Prepared>, Rows)>,
    average: Average,
}

impl Pass for ClassMean {
    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        if self.average == Average::Each {
            for ((metric, _), out) in self.classes.iter().zip(out.chunks_mut(1)) {
                metric.evaluate(weights.resamples(), scratch, out);
            }
            return;
        }
        let (mut sum, mut total) = (Lanes::ZERO, Lanes::ZERO);
        for (metric, members) in &self.classes {
            metric.evaluate(weights.resamples(), scratch, out);
            let size = weights.total(members);
            let share = if self.average == Average::Weighted {
                size
            } else {
                Lanes::from_fn(|l| f64::from(size[l] > 0.0))
            };
            sum.add(|l| if share[l] > 0.0 { share[l] * out[0][l] } else { 0.0 });
            total.add(|l| share[l]);
        }
        out[0] = Lanes::from_fn(|l| sum[l] / total[l]);
    }

    fn scratch(&self) -> usize {
        self.classes.iter().map(|(metric, _)| metric.scratch()).max().unwrap_or(0)
    }
}
