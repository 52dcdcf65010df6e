//! Smooth calibration: a logistic regression of the outcome on a restricted cubic spline of the
//! predicted log odds, fitted in every lane at once. The data fix the knots.

use super::Pass;
use super::nodes::{Nodes, Point, log_odds};
use crate::exponential::logistic;
use crate::lanes::{Number, any_lane};
use crate::newton::solve;
use crate::sample::Sample;
use crate::weights::{Rows, Weights};
use crate::{LANES, Lanes};
use serde::Deserialize;

const KNOTS: [f64; 4] = [0.05, 0.35, 0.65, 0.95];
/// A curve's own points span the risks between these quantiles.
const SPAN: [f64; 2] = [0.01, 0.99];
const TERMS: usize = KNOTS.len();
/// Where a stretch of risks has one class the terms diverge, but the fitted risks settle by then.
const MOST_STEPS: usize = 40;
/// The gain in log likelihood per row, and the longest step in log odds.
const SETTLED: f64 = 1e-10;
const LONGEST_STEP: f64 = 6.0;
/// The widest bin, as a share of the knots' span.
const BIN: f64 = 0.1;

type Terms = [f64; TERMS];

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SplineValue {
    /// The fitted risk at these predicted ones.
    At(Vec<f64>),
    /// The same at so many that span the data's; and those.
    Across(usize),
    Span(usize),
    /// The mean distance between the fitted and the predicted risks.
    Distance,
    /// In so many bins of equal size, what their signed distances add to that mean.
    Gaps(usize),
}

pub struct Spline {
    rows: Rows,
    nodes: Nodes,
    /// For the nodes, or without any for the rows: the terms, and the outcome as ±1.
    fitted_on: Vec<(Terms, f64)>,
    /// Where the fit is read: the terms, the predicted risk, and a row's bin.
    read_at: Vec<(Terms, f64, usize)>,
    classes: [Rows; 2],
    value: SplineValue,
}

impl Spline {
    pub fn new(sample: Sample, value: &SplineValue) -> Self {
        let (risks, quantiles) = (sample.prediction(), Quantiles::of(sample));
        let mut knots = KNOTS.map(|share| quantiles.at(share)).to_vec();
        knots.dedup();
        let basis = Basis(knots);
        let (rows, points) =
            sample.terms(|row| [log_odds(risks[row]), 2.0 * sample.outcome[row] - 1.0]);
        let nodes = Nodes::new(sample, &points, |x| basis.bin_of(x));
        let own: &[Point] = if nodes.points.is_empty() { &points } else { &nodes.points };
        let at = |risk: f64| (basis.terms(log_odds(risk)), risk, 0);
        let read_at = match *value {
            SplineValue::At(ref risks) => risks.iter().copied().map(at).collect(),
            SplineValue::Across(count) | SplineValue::Span(count) => {
                let [low, high] = SPAN.map(|share| logistic(quantiles.at(share)));
                (0..count).map(|k| at(low + (high - low) * k as f64 / (count - 1) as f64)).collect()
            }
            SplineValue::Distance | SplineValue::Gaps(_) => {
                let count = if let SplineValue::Gaps(count) = *value { count } else { 1 };
                let edges =
                    Vec::from_iter((1..count).map(|k| quantiles.at(k as f64 / count as f64)));
                let of_row = |(&[x, _], row): (&Point, u32)| {
                    (basis.terms(x), risks[row as usize], edges.partition_point(|&edge| edge < x))
                };
                points.iter().zip(sample.known()).map(of_row).collect()
            }
        };
        Self {
            rows,
            fitted_on: own.iter().map(|&[x, sign]| (basis.terms(x), sign)).collect(),
            nodes,
            read_at,
            classes: [0.0, 1.0].map(|class| sample.rows(&sample.class(class))),
            value: value.clone(),
        }
    }

    /// From the intercept alone, since the predictions may be far off.
    #[inline(always)]
    fn fit(&self, weights: &[Lanes], [negative, positive]: &[Lanes; 2]) -> [Lanes; TERMS] {
        let mut beta = [Lanes::ZERO; TERMS];
        beta[0] = Lanes::from_fn(|l| libm::log(positive[l] / negative[l]));
        let mut moving = beta[0].map(f64::is_finite);
        for _ in 0..MOST_STEPS {
            let mut score = [Lanes::ZERO; TERMS];
            let mut information = [Lanes::ZERO; TERMS * (TERMS + 1) / 2];
            for ((x, sign), weight) in self.fitted_on.iter().zip(weights) {
                let odds = linear(&beta, x);
                let miss = Lanes::from_fn(|l| logistic(-sign * odds[l]));
                let residual = Lanes::from_fn(|l| weight[l] * miss[l]);
                let curvature = Lanes::from_fn(|l| residual[l] * (1.0 - miss[l]));
                for j in 0..TERMS {
                    score[j].add(|l| residual[l] * (sign * x[j]));
                    for k in 0..=j {
                        information[j * (j + 1) / 2 + k].add(|l| curvature[l] * (x[j] * x[k]));
                    }
                }
            }
            let step = solve(&mut information, &score);
            let mut length = Lanes::splat(LONGEST_STEP);
            for ((x, _), weight) in self.fitted_on.iter().zip(weights) {
                let change = linear(&step, x);
                let counts = |l: usize| (weight[l] != 0.0) & (change[l].abs() > length[l]);
                length = Lanes::from_fn(|l| if counts(l) { change[l].abs() } else { length[l] });
            }
            for l in 0..LANES {
                let gain: f64 = (0..TERMS).map(|j| step[j][l] * score[j][l]).sum();
                // A settled lane keeps its result, which so does not depend on the other lanes.
                for j in (0..TERMS).filter(|_| moving[l]) {
                    beta[j][l] += step[j][l] * LONGEST_STEP / length[l];
                }
                moving[l] &= gain > SETTLED * (negative[l] + positive[l]);
            }
            if !any_lane(|l| moving[l]) {
                break;
            }
        }
        beta
    }
}

impl Pass for Spline {
    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        self.nodes.weigh(weights, scratch);
        for (at, own) in scratch.iter_mut().enumerate().filter(|_| self.nodes.points.is_empty()) {
            let weight = weights.row(&self.rows, at);
            *own = Lanes::from_fn(|l| weight(l).float());
        }
        let sizes = [weights.total(&self.classes[0]), weights.total(&self.classes[1])];
        let beta = self.fit(scratch, &sizes);
        out.fill(Lanes::ZERO);
        for (at, &(ref x, risk, bin)) in self.read_at.iter().enumerate() {
            let odds = linear(&beta, x);
            let fitted = Lanes::from_fn(|l| logistic(odds[l]));
            match self.value {
                SplineValue::At(_) | SplineValue::Across(_) => out[at] = fitted,
                SplineValue::Span(_) => out[at] = Lanes::splat(risk),
                SplineValue::Distance => {
                    let weight = weights.row(&self.rows, at);
                    out[0].add(|l| weight(l).float() * (fitted[l] - risk).abs());
                }
                SplineValue::Gaps(_) => {
                    let weight = weights.row(&self.rows, at);
                    out[bin].add(|l| weight(l).float() * (fitted[l] - risk));
                }
            }
        }
        let is_mean = matches!(self.value, SplineValue::Distance | SplineValue::Gaps(_));
        let divisor = Lanes::from_fn(|l| match sizes[0][l].min(sizes[1][l]) > 0.0 {
            true if is_mean => sizes[0][l] + sizes[1][l],
            true => 1.0,
            false => f64::NAN,
        });
        out.iter_mut().for_each(|value| *value = Lanes::from_fn(|l| value[l] / divisor[l]));
    }

    fn scratch(&self) -> usize {
        self.fitted_on.len()
    }
}

#[inline(always)]
fn linear(beta: &[Lanes], x: &Terms) -> Lanes {
    let mut sum = beta[0];
    (1..TERMS).for_each(|j| sum.add(|l| beta[j][l] * x[j]));
    sum
}

/// Harrell's, for these distinct knots. With fewer than four, the later terms are 0.
struct Basis(Vec<f64>);

impl Basis {
    fn span(&self) -> f64 {
        Some(self.0[self.0.len() - 1] - self.0[0]).filter(|&span| span > 0.0).unwrap_or(1.0)
    }

    fn terms(&self, x: f64) -> Terms {
        let beyond = |knot: f64| ((x - knot) / self.span()).max(0.0).powi(3);
        let mut terms = [1.0, (x - self.0[0]) / self.span() - 0.5, 0.0, 0.0];
        if let [ref early @ .., before_last, last] = self.0[..] {
            for (term, &knot) in terms[2..].iter_mut().zip(early) {
                let bend =
                    beyond(last) * (before_last - knot) - beyond(before_last) * (last - knot);
                *term = beyond(knot) + bend / (last - before_last);
            }
        }
        terms
    }

    /// No bin holds a knot, at which the spline is not smooth.
    fn bin_of(&self, x: f64) -> (f64, f64) {
        let (next, widest) = (self.0.partition_point(|&knot| knot <= x), BIN * self.span());
        let from = self.0[next.saturating_sub(1)];
        let to_next = self.0.get(next).map(|knot| knot - from).filter(|&length| length > 0.0);
        let width = to_next.map_or(widest, |length| length / (length / widest).ceil());
        (from + ((x - from) / width).floor() * width, width)
    }
}

/// Of the observed rows' log odds, as NumPy's of the repeated rows: each value, and the copies
/// up to it.
struct Quantiles(Vec<(f64, f64)>);

impl Quantiles {
    fn of(sample: Sample) -> Self {
        let observed =
            sample.predictions[0].order().iter().filter(|&&row| (row as usize) < sample.n_observed);
        let running = |total: &mut f64, &row: &u32| {
            *total += sample.copies(row);
            Some((log_odds(sample.prediction()[row as usize]), *total))
        };
        Self(observed.scan(0.0, running).collect())
    }

    fn at(&self, share: f64) -> f64 {
        let last = self.0.len() - 1;
        let place = share * (self.0[last].1 - 1.0);
        let value = |rank: f64| self.0[self.0.partition_point(|one| one.1 <= rank).min(last)].0;
        let (below, above) = (value(place.floor()), value(place.ceil()));
        below + (above - below) * place.fract()
    }
}
