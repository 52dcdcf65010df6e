//! Calibration slope and intercept: logistic regressions of the outcome on the predicted log odds,
//! fitted in every lane at once by Newton's method.
//! A fit too steep for its nodes is redone on the rows.

use super::Pass;
use super::nodes::{Nodes, Point, log_odds};
use crate::exponential::logistic;
use crate::lanes::{Number, any_lane};
use crate::sample::Sample;
use crate::weights::{Rows, Weights};
use crate::{LANES, Lanes};

/// A lane that is still moving after this many steps has separated classes, and so no estimate.
const MOST_STEPS: usize = 40;
/// The error after a step this small is about its square.
const SETTLED: f64 = 1e-6;
/// The most by which the fitted log odds may change across a bin, for an error of about 1e-10.
const MOST_RISE: f64 = 0.75;

pub struct Recalibration {
    rows: Rows,
    /// With the log odds standardised.
    points: Vec<Point>,
    nodes: Nodes,
    bin_width: f64,
    centre: f64,
    spread: f64,
    base_odds: f64,
    /// Otherwise the slope is held at 1, and the intercept is the result.
    free_slope: bool,
}

impl Recalibration {
    pub fn new(sample: Sample, free_slope: bool) -> Self {
        let (rows, mut points) = sample
            .terms(|row| [log_odds(sample.prediction()[row]), 2.0 * sample.outcome[row] - 1.0]);
        let n = points.len() as f64;
        let centre = points.iter().map(|[x, _]| x).sum::<f64>() / n;
        let variance = points.iter().map(|[x, _]| (x - centre).powi(2)).sum::<f64>() / n;
        let (spread, bin_width) =
            if free_slope { (variance.sqrt(), 0.15) } else { (1.0, MOST_RISE) };
        points.iter_mut().for_each(|[x, _]| *x = (*x - centre) / spread);
        let positives = points.iter().filter(|[_, sign]| *sign > 0.0).count() as f64;
        let base_odds = log_odds((positives + 0.5) / (n + 1.0));

        let nodes =
            Nodes::new(sample, &points, |x| ((x / bin_width).floor() * bin_width, bin_width));
        Self { rows, points, nodes, bin_width, centre, spread, base_odds, free_slope }
    }

    /// The intercept and slope on the standardised scale; NaN where they do not settle.
    #[inline(always)]
    fn fit(&self, points: &[Point], weight_of: impl Fn(usize) -> Lanes) -> [Lanes; 2] {
        let (mut intercept, mut slope) =
            (Lanes::splat(self.base_odds), Lanes::splat(f64::from(!self.free_slope)));
        // A lane's result is kept when it settles, so that it does not depend on the other lanes.
        let (mut settled, mut moving) = ([Lanes::splat(f64::NAN); 2], [true; LANES]);
        for _ in 0..MOST_STEPS {
            // The log likelihood's gradient, and the three entries of its information matrix.
            let [mut g0, mut g1, mut h0, mut h1, mut h2] = [Lanes::ZERO; 5];
            for (at, &[x, sign]) in points.iter().enumerate() {
                let (weight, miss) = (
                    weight_of(at),
                    Lanes::from_fn(|l| logistic(-sign * (intercept[l] + slope[l] * x))),
                );
                for l in 0..LANES {
                    let residual = weight[l] * miss[l];
                    let information = residual * (1.0 - miss[l]);
                    g0[l] += residual * sign;
                    g1[l] += residual * (sign * x);
                    h0[l] += information;
                    h1[l] += information * x;
                    h2[l] += information * (x * x);
                }
            }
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
                let damping = 1.0 / (1.0 + (size / (2.0 + slope[l].abs())).powi(2)).sqrt();
                intercept[l] += damping * d0;
                slope[l] += damping * d1;
                if moving[l] && size < SETTLED * (1.0 + slope[l].abs()) {
                    (settled[0][l], settled[1][l], moving[l]) = (intercept[l], slope[l], false);
                }
                moving[l] &= size.is_finite();
            }
            if !any_lane(|l| moving[l]) {
                break;
            }
        }
        settled
    }

    /// Infinite where the risks separate the classes, with their direction; elsewhere NaN.
    #[inline(always)]
    fn infinite_slopes(&self, weights: impl Weights) -> Lanes {
        let (mut lowest, mut highest) =
            ([Lanes::splat(f64::INFINITY); 2], [Lanes::splat(f64::NEG_INFINITY); 2]);
        for (at, &[x, sign]) in self.points.iter().enumerate() {
            let (class, weight) = (usize::from(sign > 0.0), weights.row(&self.rows, at));
            for l in 0..LANES {
                let drawn = if weight(l).float() > 0.0 { x } else { f64::NAN };
                lowest[class][l] = lowest[class][l].min(drawn);
                highest[class][l] = highest[class][l].max(drawn);
            }
        }
        Lanes::from_fn(|l| {
            let has_both = lowest[0][l].max(lowest[1][l]).is_finite();
            match (highest[0][l] <= lowest[1][l], highest[1][l] <= lowest[0][l]) {
                (true, false) if has_both => f64::INFINITY,
                (false, true) if has_both => f64::NEG_INFINITY,
                _ => f64::NAN,
            }
        })
    }
}

impl Pass for Recalibration {
    #[inline(always)]
    fn run(&self, weights: impl Weights, node_weights: &mut [Lanes], out: &mut [Lanes]) {
        self.nodes.weigh(weights, node_weights);
        let [mut intercept, mut slope] = self.fit(&self.nodes.points, |node| node_weights[node]);
        let trusted: [bool; LANES] =
            std::array::from_fn(|l| slope[l].abs() * self.bin_width <= MOST_RISE);
        if trusted.contains(&false) {
            let exact = self.fit(
                &self.points,
                #[inline(always)]
                |at| {
                    let weight = weights.row(&self.rows, at);
                    Lanes::from_fn(|l| weight(l).float())
                },
            );
            let without_a_fit = self.infinite_slopes(weights);
            for l in (0..LANES).filter(|&l| !trusted[l]) {
                (intercept[l], slope[l]) = (exact[0][l], exact[1][l]);
                slope[l] = if slope[l].is_nan() { without_a_fit[l] } else { slope[l] };
            }
        }
        out[0] = Lanes::from_fn(|l| {
            if self.free_slope { slope[l] / self.spread } else { intercept[l] - self.centre }
        });
    }

    fn scratch(&self) -> usize {
        self.nodes.points.len()
    }
}
