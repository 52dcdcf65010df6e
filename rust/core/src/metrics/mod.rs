//! The metrics, one file to a family. Each is a pass over row weights, NaN where undefined.

mod calibration;
mod calibration_error;
mod concordance;
mod decisions;
mod follow_up;
mod kernel;
mod means;
mod moved;
mod multiclass;
mod multilabel;
mod nodes;
mod probability;
mod quantile;
mod ranked;
mod ranking;
mod regression;
mod retrieval;
mod spline;
mod youden;

pub use kernel::Kernel;
pub use means::{Means, Terms};
pub use moved::Carried;
pub use ranking::AucInStretches;

use crate::Lanes;
use crate::sample::Sample;
use crate::weights::{Resamples, Weighting, Weights, with_weights};

/// A metric, written once for any weights. `run` must be `#[inline(always)]` to be vectorised.
pub trait Pass: Send + Sync + Sized + 'static {
    const SCRATCH: usize = 0;

    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]);

    /// How much scratch space `run` needs, if that depends on the data.
    fn scratch(&self) -> usize {
        Self::SCRATCH
    }

    fn on(self, sample: Sample) -> Box<dyn Prepared> {
        Box::new((self, sample.sources.weighting()))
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
