//! How far follow-up reaches: the guard on every score at a horizon, and diagnostics of weights.

use super::{Pass, Prepared};
use crate::Lanes;
use crate::censoring::ONE;
use crate::lanes::Number;
use crate::sample::{Population, Sample};
use crate::weights::{Resamples, Rows, Weights};

/// Makes a score undefined where a censoring curve reaches 0 by the horizon.
pub fn within(score: Box<dyn Prepared>, sample: Sample) -> Box<dyn Prepared> {
    Box::new(Within { score, ends: Ends::of(sample) })
}

/// The slots that may hold the largest censoring weight.
struct Ends(Vec<u32>);

impl Ends {
    fn of(sample: Sample) -> Self {
        let slots = sample.sources.slot.unwrap_or_default();
        let Some((censoring, _)) =
            sample.censoring.filter(|(censoring, _)| !censoring.is_modelled())
        else {
            return Self(slots.to_vec());
        };
        // A curve only falls, so its last slot is enough.
        let mut last = vec![ONE; censoring.n_strata];
        for (&slot, &curve) in slots.iter().zip(&censoring.curve_of_row) {
            last[curve as usize] = last[curve as usize].max(slot);
        }
        Self(last)
    }

    /// Concordance reads each curve only as far as the last case.
    fn of_cases(sample: Sample) -> Self {
        let Some((censoring, _)) = sample.censoring else { return Self(Vec::new()) };
        let times = sample.class(1.0).into_iter().map(|row| censoring.time.values[row as usize]);
        let last = times.fold(0.0, f64::max);
        Self(
            (0..censoring.n_strata as u32)
                .map(|curve| censoring.slot_before(curve, last))
                .collect(),
        )
    }

    fn smallest_survival(&self, resamples: Resamples) -> Lanes {
        let mut smallest = Lanes::splat(1.0f64);
        for inverse in self.0.iter().map(|&slot| &resamples.inverse[slot as usize]) {
            smallest = Lanes::from_fn(|l| {
                if inverse[l] > 0.0 { smallest[l].min(1.0 / inverse[l]) } else { 0.0 }
            });
        }
        smallest
    }
}

struct Within {
    score: Box<dyn Prepared>,
    ends: Ends,
}

impl Prepared for Within {
    fn evaluate(&self, resamples: Resamples, scratch: &mut [Lanes], out: &mut [Lanes]) {
        self.score.evaluate(resamples, scratch, out);
        let survival = self.ends.smallest_survival(resamples);
        for value in out {
            *value = Lanes::from_fn(|l| if survival[l] > 0.0 { value[l] } else { f64::NAN });
        }
    }

    fn scratch(&self) -> usize {
        self.score.scratch()
    }
}

/// The cases drawn, and the smallest censoring survival.
pub struct FollowUp {
    cases: Population,
    ends: Ends,
}

impl FollowUp {
    pub fn new(sample: Sample, to_last_case: bool) -> Self {
        let ends = if to_last_case { Ends::of_cases(sample) } else { Ends::of(sample) };
        Self { cases: sample.uncorrected(&sample.class(1.0)), ends }
    }
}

impl Pass for FollowUp {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        out[0] = self.cases.size(weights.resamples());
        out[1] = self.ends.smallest_survival(weights.resamples());
    }
}

/// Kish's effective number of rows, and the largest row's share of the weight.
pub struct WeightShares {
    rows: Rows,
    copies: Vec<f64>,
}

impl WeightShares {
    pub fn new(sample: Sample) -> Self {
        let known = sample.known();
        Self {
            rows: sample.rows(&known),
            copies: known.iter().map(|&row| sample.copies(row)).collect(),
        }
    }
}

impl Pass for WeightShares {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let total = weights.total(&self.rows);
        let (mut squares, mut largest) = (Lanes::ZERO, Lanes::ZERO);
        for (at, copies) in self.copies.iter().enumerate() {
            let (weight, share) = (weights.row(&self.rows, at), 1.0 / copies);
            squares.add(|l| weight(l).float().powi(2) * share);
            largest = Lanes::from_fn(|l| largest[l].max(weight(l).float() * share));
        }
        out[0] = Lanes::from_fn(|l| total[l] * total[l] / squares[l]);
        out[1] = Lanes::from_fn(|l| largest[l] / total[l]);
    }
}

/// Each row's weight; 0 if its outcome is unknown.
pub struct RowWeights {
    known: Vec<u32>,
    rows: Rows,
}

impl RowWeights {
    pub fn new(sample: Sample) -> Self {
        let known = sample.known();
        Self { rows: sample.rows(&known), known }
    }
}

impl Pass for RowWeights {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        out.fill(Lanes::ZERO);
        for (at, &row) in self.known.iter().enumerate() {
            let weight = weights.row(&self.rows, at);
            out[row as usize] = Lanes::from_fn(|l| weight(l).float());
        }
    }
}
