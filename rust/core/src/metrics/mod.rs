//! The metrics, one file to a family. Each is a pass over row weights, NaN where undefined.
//!
//! A family's `prepare` matches a name and its parameters, and does all that the resamples share.

mod calibration;
mod concordance;
mod decisions;
mod follow_up;
mod means;
mod multiclass;
mod probability;
mod quantile;
mod ranked;
mod ranking;
mod regression;

use crate::sample::Sample;
use crate::weights::{Resamples, Weighting, Weights, with_weights};
use crate::{Error, Lanes};

type Family = fn(&str, &[f64], Sample) -> Option<Box<dyn Prepared>>;

const FAMILIES: [Family; 10] = [
    ranking::prepare,
    means::prepare,
    decisions::prepare,
    probability::prepare,
    regression::prepare,
    quantile::prepare,
    calibration::prepare,
    concordance::prepare,
    follow_up::prepare,
    multiclass::prepare,
];

/// Passes that stay defined when censoring leaves nobody at the horizon.
const HORIZON_FREE: [&str; 4] = ["harrell_c", "uno_c", "follow_up", "follow_up_of_cases"];

pub fn prepare(name: &str, parameters: &[f64], sample: Sample) -> Result<Box<dyn Prepared>, Error> {
    let prepared = FAMILIES.iter().find_map(|family| family(name, parameters, sample));
    let prepared = prepared.ok_or_else(|| Error::UnknownMetric(name.into()))?;
    Ok(if sample.censoring.is_some() && !HORIZON_FREE.contains(&name) {
        follow_up::within(prepared, sample)
    } else {
        prepared
    })
}

/// A metric, written once for any weights. `run` must be `#[inline(always)]` to be vectorised.
trait Pass: Send + Sync + Sized + 'static {
    const SCRATCH: usize = 0;

    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]);

    /// How much scratch space `run` needs, if that depends on the data.
    fn scratch(&self) -> usize {
        Self::SCRATCH
    }

    fn on(self, sample: Sample) -> Option<Box<dyn Prepared>> {
        Some(Box::new((self, sample.sources.weighting())))
    }
}

/// A pass that knows its weights.
pub trait Prepared: Send + Sync {
    fn evaluate(&self, resamples: Resamples, scratch: &mut [Lanes], out: &mut [Lanes]);
    fn scratch(&self) -> usize;
}

impl<P: Pass> Prepared for (P, Weighting) {
    fn evaluate(&self, resamples: Resamples, scratch: &mut [Lanes], out: &mut [Lanes]) {
        with_weights!(self.1, resamples, weights => self.0.run(weights, scratch, out));
    }

    fn scratch(&self) -> usize {
        self.0.scratch()
    }
}

/// `numerator / denominator`, undefined rather than infinite where the denominator is 0.
#[inline(always)]
fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 { f64::NAN } else { numerator / denominator }
}
