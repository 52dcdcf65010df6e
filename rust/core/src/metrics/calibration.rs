//! Calibration slope and intercept: logistic regressions of the outcome on the predicted log odds,
//! fitted in every lane at once by Newton's method.

use super::{Pass, Prepared};
use crate::lanes::{Number, any_lane};
use crate::sample::Sample;
use crate::weights::{Rows, Weights};
use crate::{LANES, Lanes};

/// A lane that is still moving after this many steps has separated classes, and so no estimate.
const MOST_STEPS: usize = 40;
/// The error after a step this small is about its square.
const SETTLED: f64 = 1e-6;

pub fn prepare(name: &str, _: &[f64], sample: Sample) -> Option<Box<dyn Prepared>> {
    let free_slope = match name {
        "calibration_slope" => true,
        "calibration_intercept" => false,
        _ => return None,
    };
    let log_odds = |p: f64| libm::log(p / (1.0 - p));
    let (rows, mut terms) =
        sample.terms(|row| [log_odds(sample.prediction()[row]), 2.0 * sample.outcome[row] - 1.0]);
    let n = terms.len() as f64;
    let centre = terms.iter().map(|[x, _]| x).sum::<f64>() / n;
    let spread = if free_slope {
        (terms.iter().map(|[x, _]| (x - centre).powi(2)).sum::<f64>() / n).sqrt()
    } else {
        1.0
    };
    terms.iter_mut().for_each(|[x, _]| *x = (*x - centre) / spread);
    let positives = terms.iter().filter(|[_, sign]| *sign > 0.0).count() as f64;
    let base_odds = log_odds((positives + 0.5) / (n + 1.0));
    Recalibration { rows, terms, centre, spread, base_odds, free_slope }.on(sample)
}

struct Recalibration {
    rows: Rows,
    /// The standardised log odds, and the outcome as ±1.
    terms: Vec<[f64; 2]>,
    centre: f64,
    spread: f64,
    base_odds: f64,
    /// Otherwise the slope is held at 1, and the intercept is the result.
    free_slope: bool,
}

impl Recalibration {
    /// The log likelihood's gradient, and the three entries of its information matrix.
    #[inline(always)]
    fn derivatives(&self, weights: impl Weights, intercept: &Lanes, slope: &Lanes) -> [Lanes; 5] {
        let [mut g0, mut g1, mut h0, mut h1, mut h2] = [Lanes::ZERO; 5];
        for (at, &[x, sign]) in self.terms.iter().enumerate() {
            let weight = weights.row(&self.rows, at);
            for l in 0..LANES {
                let miss = logistic(-sign * (intercept[l] + slope[l] * x));
                let residual = weight(l).float() * miss;
                let information = residual * (1.0 - miss);
                g0[l] += residual * sign;
                g1[l] += residual * (sign * x);
                h0[l] += information;
                h1[l] += information * x;
                h2[l] += information * (x * x);
            }
        }
        [g0, g1, h0, h1, h2]
    }
}

impl Pass for Recalibration {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let (mut intercept, mut slope) =
            (Lanes::splat(self.base_odds), Lanes::splat(f64::from(!self.free_slope)));
        // A settled lane stops, so that its value does not depend on the other lanes.
        let mut moving = [true; LANES];
        out[0] = Lanes::splat(f64::NAN);
        for _ in 0..MOST_STEPS {
            let [g0, g1, h0, h1, h2] = self.derivatives(weights, &intercept, &slope);
            for l in 0..LANES {
                let determinant = h0[l] * h2[l] - h1[l] * h1[l];
                let (d0, d1) = match self.free_slope {
                    false => (g0[l] / h0[l], 0.0),
                    true if determinant > 1e-11 * h0[l] * h2[l] => (
                        (h2[l] * g0[l] - h1[l] * g1[l]) / determinant,
                        (h0[l] * g1[l] - h1[l] * g0[l]) / determinant,
                    ),
                    true => (f64::NAN, f64::NAN),
                };
                // Far from the answer a full step can overshoot, so long steps are shortened.
                let size = d0.abs() + d1.abs();
                let damping = 1.0
                    / (1.0 + (size / (2.0 + slope[l].abs() * f64::from(self.free_slope))).powi(2))
                        .sqrt();
                intercept[l] += damping * d0;
                slope[l] += damping * d1;
                if moving[l] && size < SETTLED * (1.0 + slope[l].abs()) {
                    out[0][l] = if self.free_slope {
                        slope[l] / self.spread
                    } else {
                        intercept[l] - self.centre
                    };
                    moving[l] = false;
                }
                moving[l] &= size.is_finite();
            }
            if !any_lane(|l| moving[l]) {
                break;
            }
        }
    }
}

/// 1/(1 + e⁻ˣ) from arithmetic alone, so that it vectorises and has the same bits everywhere.
#[inline(always)]
fn logistic(x: f64) -> f64 {
    // Adding this rounds to an integer and leaves it in the low bits, biased as an exponent.
    const ROUND: f64 = 1.5 * (1u64 << 52) as f64 + 1023.0;
    let x = (-x).clamp(-700.0, 700.0);
    let shifted = x * std::f64::consts::LOG2_E + ROUND;
    let power_of_two = f64::from_bits(shifted.to_bits() << 52);
    let r = x - (shifted - ROUND) * std::f64::consts::LN_2;
    // The Padé approximant of degree 5: e^r is (even + odd)/(even − odd), to 1e-15.
    let square = r * r;
    let even = 30240.0 + square * (3360.0 + square * 30.0);
    let odd = r * (15120.0 + square * (420.0 + square));
    (even - odd) / ((even - odd) + power_of_two * (even + odd))
}

#[cfg(test)]
mod tests {
    #[test]
    fn logistic_is_accurate_in_both_tails() {
        for step in -4000..4000 {
            let x = f64::from(step) * 0.0173;
            assert!((super::logistic(x) * (1.0 + (-x).exp()) - 1.0).abs() < 2e-14, "{x}");
        }
    }
}
