//! Any binary metric of scores for several classes, each against the rest.

use super::{Pass, Prepared};
use crate::Lanes;
use crate::order::Column;
use crate::sample::{Sample, Sources};
use crate::weights::{Rows, Weights};

/// Names are `"macro auc"`, `"micro average_precision"` and so on.
pub fn prepare(name: &str, parameters: &[f64], sample: Sample) -> Option<Box<dyn Prepared>> {
    let (average, metric) = name.split_once(' ')?;
    let is_class = |class: usize| sample.outcome.iter().map(move |&y| f64::from(y == class as f64));
    let classes = 0..sample.predictions.len();
    if average == "micro" {
        let outcome: Vec<f64> = classes.clone().flat_map(is_class).collect();
        let scores = Column::new(
            sample.predictions.iter().flat_map(|column| &column.values).copied().collect(),
        );
        let (line, scale) = (
            sample.sources.line.repeat(classes.len()),
            sample.sources.scale.map(|scale| scale.repeat(classes.len())),
        );
        let sources = Sources { line: &line, scale: scale.as_deref(), slot: None };
        return super::prepare(
            metric,
            parameters,
            Sample { sources, outcome: &outcome, predictions: &[&scores], censoring: None },
        )
        .ok();
    }
    let against_rest = |class: usize| {
        let outcome: Vec<f64> = is_class(class).collect();
        let binary =
            Sample { outcome: &outcome, predictions: &sample.predictions[class..=class], ..sample };
        Some((super::prepare(metric, parameters, binary).ok()?, sample.rows(&binary.class(1.0))))
    };
    let classes = classes.map(against_rest).collect::<Option<_>>()?;
    Average { classes, by_weight: average == "weighted" }.on(sample)
}

/// The mean over the classes among a resample's outcomes.
struct Average {
    /// Each class's metric and rows.
    classes: Vec<(Box<dyn Prepared>, Rows)>,
    by_weight: bool,
}

impl Pass for Average {
    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        let (mut sum, mut total) = (Lanes::ZERO, Lanes::ZERO);
        for (metric, members) in &self.classes {
            metric.evaluate(weights.resamples(), scratch, out);
            let size = weights.total(members);
            let share =
                if self.by_weight { size } else { Lanes::from_fn(|l| f64::from(size[l] > 0.0)) };
            sum.add(|l| if share[l] > 0.0 { share[l] * out[0][l] } else { 0.0 });
            total.add(|l| share[l]);
        }
        out[0] = Lanes::from_fn(|l| sum[l] / total[l]);
    }

    fn scratch(&self) -> usize {
        self.classes.iter().map(|(metric, _)| metric.scratch()).max().unwrap_or(0)
    }
}
