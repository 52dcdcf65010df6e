//! Inverse probabilities of censoring, from a reverse Kaplan-Meier curve that each lane estimates
//! for itself. At a tied time, events come before censorings.
//!
//! Over a run of censorings with no event between them the product telescopes to one ratio of
//! numbers at risk, so a curve needs a step only where an event or a horizon reads it.

use crate::cox::{Cox, Subject};
use crate::design::Buckets;
use crate::order::Column;
use crate::sample::{Sources, pick};
use crate::tile::{Line, Tile};
use crate::weights::{Resamples, Rows, Weighting, Weights, with_weights};
use crate::{FollowUp, Job, LANES, Lanes};
use std::ops::Range;

/// The slot that always holds 1.
pub const ONE: u32 = 0;
pub const CENSORED: u32 = 0;
pub const CASE: u32 = 1;

pub struct Censoring {
    pub time: Column,
    pub status: Vec<u32>,
    /// The curve of each row, numbered from zero.
    pub curve_of_row: Vec<u32>,
    /// One curve for each stratum, then a pooled one if there are several.
    curves: Vec<Curve>,
    pub n_strata: usize,
    /// The job's row behind each row, if a model gave the weights.
    modelled_rows: Option<Vec<u32>>,
    /// One for each stratum, if those give the weights; and the horizons.
    models: Vec<Cox>,
    horizons: Vec<f64>,
    weighting: Weighting,
}

struct Curve {
    /// In order of time.
    rows: Rows,
    steps: Vec<Step>,
    first_slot: usize,
}

/// A run of censorings.
struct Step {
    rows: Range<usize>,
    last_time: f64,
}

impl Censoring {
    /// `weight` is each row's sample weight.
    pub fn new(
        job: &Job,
        follow_up: &FollowUp,
        rows: &[u32],
        sources: Sources,
        weight: Option<&[f64]>,
    ) -> Self {
        let time = Column::new(pick(&follow_up.time, rows));
        let status = pick(&follow_up.status, rows);
        let curve_of_row = follow_up
            .stratum
            .as_ref()
            .map_or_else(|| vec![0; rows.len()], |codes| from_zero(pick(codes, rows)));
        let (by_time, epoch) = epochs(&time, &status, &follow_up.horizons);

        let strata = Buckets::new(&pick(&curve_of_row, &by_time));
        let mut members: Vec<_> = strata.iter().map(|places| pick(&by_time, places)).collect();
        let model = |members: &Vec<u32>| {
            let subject = |&row: &u32| {
                let place = row as usize;
                let weight = weight.map_or(1.0, |weight| weight[place]);
                Subject { place, time: time.values[place], status: status[place], weight }
            };
            let of_members = |column: &Vec<f64>| pick(column, &pick(rows, members));
            let covariates = Vec::from_iter(follow_up.covariates.as_ref()?.iter().map(of_members));
            let cox =
                Cox::new(sources.rows(members), members.iter().map(subject).collect(), &covariates);
            Some(started(cox, job, sources))
        };
        let models = members.iter().filter_map(model).collect();
        if strata.len() > 1 {
            members.push(by_time);
        }
        let mut first_slot = ONE as usize + 1;
        let curve = |members: &Vec<u32>| {
            let steps = steps(members, &epoch, &time.values);
            first_slot += steps.len();
            Curve { rows: sources.rows(members), first_slot: first_slot - steps.len(), steps }
        };
        Self {
            curves: members.iter().map(curve).collect(),
            n_strata: strata.len(),
            modelled_rows: follow_up.modelled.as_ref().map(|_| rows.to_vec()),
            models,
            horizons: follow_up.horizons.clone(),
            weighting: sources.weighting(),
            time,
            status,
            curve_of_row,
        }
    }

    pub fn is_modelled(&self) -> bool {
        self.modelled_rows.is_some() || !self.models.is_empty()
    }

    /// The slots that [`Self::estimate`] fills. The weights of a model in Python follow them.
    pub fn n_slots(&self) -> usize {
        let n_rows = if self.models.is_empty() { 0 } else { self.status.len() };
        self.n_steps() + n_rows * self.horizons.len()
    }

    fn n_steps(&self) -> usize {
        self.curves.last().map_or(1, |curve| curve.first_slot + curve.steps.len())
    }

    /// The slot of 1/G(time−) on a curve.
    pub fn slot_before(&self, curve: u32, time: f64) -> u32 {
        let curve = &self.curves[curve as usize];
        match curve.steps.partition_point(|step| step.last_time < time) {
            0 => ONE,
            steps => (curve.first_slot + steps - 1) as u32,
        }
    }

    /// The slot of 1/G(T−) for a row's event, on the curve of all rows.
    pub fn marginal_slot(&self, row: u32) -> u32 {
        self.slot_before(self.curves.len() as u32 - 1, self.time.values[row as usize])
    }

    /// Each row's slot at horizon `number`.
    pub fn slots(&self, follow_up: &FollowUp, number: usize) -> Vec<u32> {
        if let Some(rows) = &self.modelled_rows {
            let first = (self.n_slots() + number * follow_up.time.len()) as u32;
            return rows.iter().map(|row| first + row).collect();
        }
        if !self.models.is_empty() {
            let first = self.n_steps() + number * self.status.len();
            return (first as u32..).take(self.status.len()).collect();
        }
        let beyond = follow_up.horizons[number].next_up();
        let slot = |row: usize| {
            // A censored row reads the end of the curve too, so diagnostics see where it ends.
            let time = if self.status[row] == CENSORED { beyond } else { self.time.values[row] };
            self.slot_before(self.curve_of_row[row], time.min(beyond))
        };
        (0..self.status.len()).map(slot).collect()
    }

    /// Writes 1/G for every slot. Where G reaches 0 it writes 0: no row is left to carry that weight,
    /// and an infinity would turn the absent ones into NaN.
    pub fn estimate(&self, resamples: Resamples, inverse: &mut [Lanes]) {
        inverse[ONE as usize] = Lanes::splat(1.0);
        for curve in &self.curves {
            let slots = &mut inverse[curve.first_slot..][..curve.steps.len()];
            with_weights!(self.weighting, resamples, weights => curve.estimate(weights, slots));
        }
        for cox in &self.models {
            let slots = &mut inverse[self.n_steps()..self.n_slots()];
            with_weights!(self.weighting, resamples, weights => cox.estimate(weights, &self.horizons, slots));
        }
    }
}

/// Starts each resample's fit from that with all lines at 1, which saves it a step or two.
fn started(mut cox: Cox, job: &Job, sources: Sources) -> Cox {
    if job.table.part.is_none() && job.table.fold.is_none() {
        let ones = vec![Line::splat(1); sources.n_lines];
        let resamples = Resamples::of(Tile::Counts(&ones), job.isa);
        let fit = with_weights!(sources.weighting(), resamples, weights => cox.fit(weights));
        // A coefficient that has run off would never come back.
        cox.start =
            fit.iter().map(|beta| if beta[0].abs() < 2.0 { beta[0] } else { 0.0 }).collect();
    }
    cox
}

/// Numbers the distinct codes 0, 1, …
fn from_zero(mut codes: Vec<u32>) -> Vec<u32> {
    let mut distinct = codes.clone();
    distinct.sort_unstable();
    distinct.dedup();
    codes.iter_mut().for_each(|code| *code = distinct.partition_point(|other| other < code) as u32);
    codes
}

/// The rows in order of time, events first; and for each censoring up to the last horizon, how
/// many events and horizons precede it. Censorings with the same number share a step.
fn epochs(time: &Column, status: &[u32], horizons: &[f64]) -> (Vec<u32>, Vec<Option<u32>>) {
    let (mut by_time, mut epoch) = (Vec::with_capacity(status.len()), vec![None; status.len()]);
    let mut events = 0;
    for level in time.levels() {
        let is_event = |row: &&u32| status[**row as usize] != CENSORED;
        let now = time.values[level[0] as usize];
        let passed = horizons.iter().filter(|&&horizon| horizon < now).count();
        for &row in level.iter().filter(is_event) {
            by_time.push(row);
            events += 1;
        }
        for &row in level.iter().filter(|row| !is_event(row)) {
            by_time.push(row);
            epoch[row as usize] = (passed < horizons.len()).then_some(events + passed as u32);
        }
    }
    (by_time, epoch)
}

fn steps(members: &[u32], epoch: &[Option<u32>], time: &[f64]) -> Vec<Step> {
    let (mut steps, mut start) = (Vec::new(), 0);
    for run in members.chunk_by(|&a, &b| epoch[a as usize] == epoch[b as usize]) {
        let last = run[run.len() - 1] as usize;
        if epoch[last].is_some() {
            steps.push(Step { rows: start..start + run.len(), last_time: time[last] });
        }
        start += run.len();
    }
    steps
}

impl Curve {
    #[inline(always)]
    fn estimate(&self, weights: impl Weights, inverse: &mut [Lanes]) {
        // Backwards, so that numbers at risk are sums and never differences.
        let (mut at_risk, mut end) = (Lanes::ZERO, self.rows.all().end);
        for (step, ratio) in self.steps.iter().zip(inverse.iter_mut()).rev() {
            let (later, censored) = (
                weights.sum(&self.rows, step.rows.end..end),
                weights.sum(&self.rows, step.rows.clone()),
            );
            for l in 0..LANES {
                let after = at_risk[l] + later[l];
                at_risk[l] = after + censored[l];
                ratio[l] =
                    if after > 0.0 { at_risk[l] / after } else { f64::from(censored[l] == 0.0) };
            }
            end = step.rows.start;
        }
        let mut product = Lanes::splat(1.0);
        for slot in inverse {
            product = Lanes::from_fn(|l| product[l] * slot[l]);
            *slot = product;
        }
    }
}
