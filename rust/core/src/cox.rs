//! A Cox model of censoring, fitted in every lane at once by Newton's method.
//!
//! As in R's `coxph`, ties take Efron's rule, in the coefficients and in the baseline hazard. An
//! event at a time of censoring is still at risk of it, and the copies of a row are ties.

use crate::censoring::CENSORED;
use crate::exponential::exp;
use crate::lanes::{Number, any_lane};
use crate::newton::solve;
use crate::weights::{Rows, Weights};
use crate::{LANES, Lanes};
use std::ops::Range;

/// Enough for a coefficient that runs off to infinity, as for a level without censoring.
const MOST_STEPS: usize = 50;
/// A step that gains less log likelihood than this for each unit of weight is the last.
const SETTLED: f64 = 1e-13;
/// Past so many ties, Efron's sum is taken over this many evenly spaced ones.
const MOST_TIES: f64 = 256.0;
/// In standard deviations of a covariate.
const LONGEST_STEP: f64 = 2.0;

pub struct Cox {
    /// In order of time.
    rows: Rows,
    subjects: Vec<Subject>,
    /// Centred and scaled, by subject.
    covariates: Vec<f64>,
    /// The subjects of each distinct time.
    times: Vec<Range<usize>>,
    /// Where every fit starts.
    pub start: Vec<f64>,
}

pub struct Subject {
    /// Its place among the scorer's rows.
    pub place: usize,
    pub time: f64,
    pub status: u32,
    /// Its sample weight.
    pub weight: f64,
}

/// Sums of weighted risks times 1, each covariate, and each product of two (a lower triangle).
struct Moments(Vec<Lanes>);

/// Over a time's tied censorings, with f their share that has left and D the risk that remains:
/// the sums of 1/D, f/D, 1/D², f/D² and f²/D², times their mean weight.
type Efron = [Lanes; 5];

impl Cox {
    /// `covariates` are by column, and then by subject.
    pub fn new(rows: Rows, subjects: Vec<Subject>, covariates: &[Vec<f64>]) -> Self {
        let (n, mut start) = (subjects.len(), 0);
        let standardised = Vec::from_iter(covariates.iter().map(|column| {
            let mean = column.iter().sum::<f64>() / n as f64;
            let sd = (column.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / n as f64).sqrt();
            let is_constant = column.iter().all(|&x| x == column[0]);
            Vec::from_iter(column.iter().map(|x| if is_constant { 0.0 } else { (x - mean) / sd }))
        }));
        let by_subject = (0..n).flat_map(|at| standardised.iter().map(move |column| column[at]));
        let times = subjects.chunk_by(|a, b| a.time == b.time).map(|tied| {
            start += tied.len();
            start - tied.len()..start
        });
        let (times, start) = (times.collect(), vec![0.0; covariates.len()]);
        Self { rows, covariates: by_subject.collect(), subjects, times, start }
    }

    /// The coefficients; NaN in a lane that does not settle.
    #[inline(always)]
    pub fn fit(&self, weights: impl Weights) -> Vec<Lanes> {
        let p = self.start.len();
        let mut beta = Vec::from_iter(self.start.iter().map(|&start| Lanes::splat(start)));
        let (mut moving, size) = ([true; LANES], weights.total(&self.rows));
        for _ in 0..MOST_STEPS {
            let (mut score, mut information) =
                (vec![Lanes::ZERO; p], vec![Lanes::ZERO; p * (p + 1) / 2]);
            self.sweep(weights, &beta, &mut score, &mut information, &mut Vec::new());
            // A fit that diverges overflows here first.
            let has_failed: [bool; LANES] =
                std::array::from_fn(|l| information.iter().any(|entry| !entry[l].is_finite()));
            let step = solve(&mut information, &score);
            for l in 0..LANES {
                let gain: f64 = (0..p).map(|j| step[j][l] * score[j][l]).sum();
                let length = step.iter().fold(LONGEST_STEP, |most, step| step[l].abs().max(most));
                // A settled lane keeps its result, which so does not depend on the other lanes.
                for j in (0..p).filter(|_| moving[l]) {
                    beta[j][l] +=
                        if has_failed[l] { f64::NAN } else { step[j][l] * LONGEST_STEP / length };
                }
                moving[l] &= gain > SETTLED * size[l];
            }
            if !any_lane(|l| moving[l]) {
                return beta;
            }
        }
        let settled = |beta: &Lanes| Lanes::from_fn(|l| if moving[l] { f64::NAN } else { beta[l] });
        beta.iter().map(settled).collect()
    }

    /// Writes 1/G just before each subject's time, or at the horizon if that is earlier: by horizon
    /// and place. A fit that fails writes 0.
    #[inline(always)]
    pub fn estimate(&self, weights: impl Weights, horizons: &[f64], inverse: &mut [Lanes]) {
        let (beta, mut rises) = (self.fit(weights), Vec::new());
        self.sweep(weights, &beta, &mut [], &mut [], &mut rises);
        let (mut hazards, n_places) =
            (vec![Lanes::ZERO; horizons.len()], inverse.len() / horizons.len());
        for (tied, rise) in self.times.iter().zip(rises.iter().rev()) {
            for at in tied.clone() {
                let risk = self.risk(&beta, at);
                for (number, hazard) in hazards.iter().enumerate() {
                    inverse[number * n_places + self.subjects[at].place] = Lanes::from_fn(|l| {
                        let weight = exp(hazard[l] * risk[l]);
                        if weight < 1e100 { weight } else { 0.0 }
                    });
                }
            }
            let now = self.subjects[tied.start].time;
            for (hazard, _) in hazards.iter_mut().zip(horizons).filter(|&(_, &end)| now <= end) {
                hazard.add(|l| rise[l]);
            }
        }
        // Those that are not drawn, or are lost by then, must not spoil a resample.
        for (at, subject) in self.subjects.iter().enumerate() {
            let weight = weights.row(&self.rows, at);
            for (number, &horizon) in horizons.iter().enumerate() {
                let is_lost = subject.status == CENSORED && subject.time <= horizon;
                let own = &mut inverse[number * n_places + subject.place];
                *own =
                    Lanes::from_fn(
                        |l| if is_lost || weight(l).float() == 0.0 { 1.0 } else { own[l] },
                    );
            }
        }
    }

    #[inline(always)]
    fn covariates(&self, at: usize) -> &[f64] {
        &self.covariates[at * self.start.len()..][..self.start.len()]
    }

    #[inline(always)]
    fn risk(&self, beta: &[Lanes], at: usize) -> Lanes {
        let mut linear = Lanes::ZERO;
        for (beta, x) in beta.iter().zip(self.covariates(at)) {
            linear.add(|l| beta[l] * x);
        }
        Lanes::from_fn(|l| exp(linear[l]))
    }

    /// From the last time to the first: adds to the score and the information, unless those are
    /// empty, and lists the baseline hazard's rises.
    #[inline(always)]
    fn sweep(
        &self,
        weights: impl Weights,
        beta: &[Lanes],
        score: &mut [Lanes],
        information: &mut [Lanes],
        rises: &mut Vec<Lanes>,
    ) {
        let (p, n_moments) = (score.len(), 1 + score.len() + information.len());
        let [mut at_risk, mut censored] = [(); 2].map(|()| Moments(vec![Lanes::ZERO; n_moments]));
        for tied in self.times.iter().rev() {
            let (mut n_ties, mut tied_weight, mut has_ties) = (Lanes::ZERO, Lanes::ZERO, false);
            for at in tied.clone() {
                let (weight, risk) = (weights.row(&self.rows, at), self.risk(beta, at));
                let (subject, x) = (&self.subjects[at], &self.covariates(at)[..p]);
                let weighted = Lanes::from_fn(|l| weight(l).float() * risk[l]);
                at_risk.add(&weighted, x);
                if subject.status == CENSORED && subject.weight > 0.0 {
                    has_ties = true;
                    censored.add(&weighted, x);
                    tied_weight.add(|l| weight(l).float());
                    n_ties.add(|l| (weight(l).float() / subject.weight + 0.5).floor());
                    for (score, x) in score.iter_mut().zip(x) {
                        score.add(|l| weight(l).float() * x);
                    }
                }
            }
            let sums = if has_ties {
                efron(&at_risk.0[0], &censored.0[0], &n_ties, &tied_weight)
            } else {
                [Lanes::ZERO; 5]
            };
            if p == 0 {
                rises.push(sums[0]);
            }
            if has_ties {
                at_risk.contribute(&censored, &sums, score, information);
                censored.0.fill(Lanes::ZERO);
            }
        }
    }
}

impl Moments {
    #[inline(always)]
    fn add(&mut self, risk: &Lanes, x: &[f64]) {
        let (plain, products) = self.0.split_at_mut(1 + x.len());
        let mut products = products.iter_mut();
        plain[0].add(|l| risk[l]);
        for (j, first) in x.iter().enumerate() {
            plain[1 + j].add(|l| risk[l] * first);
            for (second, sum) in x[..=j].iter().zip(&mut products) {
                sum.add(|l| risk[l] * (first * second));
            }
        }
    }

    /// Takes the covariates' expected values from the score, and adds their covariance.
    #[inline(always)]
    fn contribute(
        &self,
        tied: &Self,
        sums: &Efron,
        score: &mut [Lanes],
        information: &mut [Lanes],
    ) {
        let ([all, gone, square, cross, gone_square], mut pair) = (sums, 0);
        let (s, t, p) = (&self.0[1..], &tied.0[1..], score.len());
        for j in 0..p {
            score[j].add(|l| t[j][l] * gone[l] - s[j][l] * all[l]);
            for k in 0..=j {
                information[pair].add(|l| {
                    let means = s[j][l] * s[k][l] * square[l] + t[j][l] * t[k][l] * gone_square[l]
                        - (s[j][l] * t[k][l] + t[j][l] * s[k][l]) * cross[l];
                    s[p + pair][l] * all[l] - t[p + pair][l] * gone[l] - means
                });
                pair += 1;
            }
        }
    }
}

#[inline(always)]
fn efron(at_risk: &Lanes, tied: &Lanes, n_ties: &Lanes, weight: &Lanes) -> Efron {
    let (mut sums, n_terms) = ([Lanes::ZERO; 5], Lanes::from_fn(|l| n_ties[l].min(MOST_TIES)));
    let spacing = Lanes::from_fn(|l| 1.0 / n_terms[l].max(1.0));
    let offset = Lanes::from_fn(|l| (spacing[l] - 1.0 / n_ties[l].max(1.0)) / 2.0);
    let mut term = 0.0;
    while any_lane(|l| term < n_terms[l]) {
        for l in 0..LANES {
            let gone = term * spacing[l] + offset[l];
            let inverse = if term < n_terms[l] { 1.0 / (at_risk[l] - gone * tied[l]) } else { 0.0 };
            let first = weight[l] * spacing[l] * inverse;
            let second = first * inverse;
            sums[0][l] += first;
            sums[1][l] += first * gone;
            sums[2][l] += second;
            sums[3][l] += second * gone;
            sums[4][l] += second * gone * gone;
        }
        term += 1.0;
    }
    sums
}
