//! The data that a metric is prepared on.

use crate::Lanes;
use crate::censoring::{Censoring, ONE};
use crate::order::Column;
use crate::weights::{Resamples, Rows, Weighting, Weights, with_weights};

/// Where each row's weight comes from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub line: &'a [u32],
    /// Those of the tile.
    pub n_lines: usize,
    pub scale: Option<&'a [f64]>,
    /// Each row's slot among the censoring weights, if those apply.
    pub slot: Option<&'a [u32]>,
}

impl Sources<'_> {
    pub fn weighting(&self) -> Weighting {
        match (self.slot, self.scale) {
            (Some(_), _) => Weighting::Censored,
            (None, Some(_)) => Weighting::Scaled,
            (None, None) => Weighting::Counts,
        }
    }

    pub fn rows(&self, rows: &[u32]) -> Rows {
        self.with_slots(rows, self.slot.map(|slot| pick(slot, rows)).unwrap_or_default())
    }

    /// For each line, the weighted total of its rows' terms; None unless the lines are few.
    fn by_line<const K: usize>(
        &self,
        rows: impl ExactSizeIterator<Item = usize>,
        terms: impl Fn(usize) -> [f64; K],
    ) -> Option<Vec<[f64; K]>> {
        if self.slot.is_some() || 2 * self.n_lines > rows.len() {
            return None;
        }
        let mut sums = vec![[0.0; K]; self.n_lines];
        for row in rows {
            let (sum, scale) =
                (&mut sums[self.line[row] as usize], self.scale.map_or(1.0, |x| x[row]));
            sum.iter_mut().zip(terms(row)).for_each(|(sum, term)| *sum += scale * term);
        }
        Some(sums)
    }

    fn first_lines(&self, scale: Vec<f64>) -> Rows {
        Rows::new((0..scale.len() as u32).collect(), scale, Vec::new())
    }

    /// These rows with other censoring weights than their own.
    pub fn with_slots(&self, rows: &[u32], slots: Vec<u32>) -> Rows {
        let scale = self.scale.map_or_else(|| vec![1.0; slots.len()], |scale| pick(scale, rows));
        Rows::new(pick(self.line, rows), scale, slots)
    }
}

#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub sources: Sources<'a>,
    /// NaN for a row that was censored before the horizon. Empty if the metric needs no outcome.
    pub outcome: &'a [f64],
    pub predictions: &'a [&'a Column],
    pub frequency: Option<&'a [f64]>,
    /// Each row's sample weight, for one copy.
    pub weight: Option<&'a [f64]>,
    /// How many of the first rows are the data. Each later one is tried as one more unit.
    pub n_observed: usize,
    /// The follow-up and the horizon, for a censored outcome.
    pub censoring: Option<(&'a Censoring, f64)>,
}

impl<'a> Sample<'a> {
    /// With no frequency, sample weights, censoring or extra rows.
    pub fn plain(sources: Sources<'a>, outcome: &'a [f64], predictions: &'a [&'a Column]) -> Self {
        let n_observed = sources.line.len();
        Self {
            sources,
            outcome,
            predictions,
            frequency: None,
            weight: None,
            n_observed,
            censoring: None,
        }
    }

    pub fn len(&self) -> usize {
        self.sources.line.len()
    }

    pub fn prediction(&self) -> &[f64] {
        &self.predictions[0].values
    }

    pub fn copies(&self, row: u32) -> f64 {
        self.frequency.map_or(1.0, |frequency| frequency[row as usize])
    }

    pub fn rows(&self, rows: &[u32]) -> Rows {
        self.sources.rows(rows)
    }

    pub fn such_that(&self, test: impl Fn(usize) -> bool) -> Vec<u32> {
        let mut rows = Vec::with_capacity(self.len());
        rows.extend((0..self.len() as u32).filter(|&row| test(row as usize)));
        rows
    }

    fn all(&self) -> Vec<u32> {
        (0..self.len() as u32).collect()
    }

    /// The rows whose outcome is known, in an order that reads the censoring weights in turn.
    pub fn known(&self) -> Vec<u32> {
        let Some(slot) = self.sources.slot else { return self.all() };
        let mut known = self.such_that(|row| !self.outcome[row].is_nan());
        known.sort_by_key(|&row| slot[row as usize]);
        known
    }

    pub fn class(&self, class: f64) -> Vec<u32> {
        self.such_that(|row| self.outcome[row] == class)
    }

    /// The rows with a known outcome, and their `terms`.
    pub fn terms<const K: usize>(
        &self,
        terms: impl Fn(usize) -> [f64; K],
    ) -> (Rows, Vec<[f64; K]>) {
        let known = self.known();
        (self.rows(&known), known.iter().map(|&row| terms(row as usize)).collect())
    }

    /// The same for a pass that only adds them up, so that a cluster's can be added beforehand.
    pub fn summands<const K: usize>(
        &self,
        terms: impl Fn(usize) -> [f64; K],
    ) -> (Rows, Vec<[f64; K]>) {
        match self.sources.by_line(0..self.len(), &terms) {
            Some(sums) => (self.sources.first_lines(vec![1.0; sums.len()]), sums),
            None => self.terms(terms),
        }
    }

    /// All rows without censoring weights: what a mean divides by.
    pub fn population(&self) -> Population {
        self.population_of(0..self.len() as u32)
    }

    /// Some rows without their censoring weights.
    pub fn uncorrected(&self, rows: &[u32]) -> Population {
        self.population_of(rows.iter().copied())
    }

    fn population_of(&self, rows: impl ExactSizeIterator<Item = u32> + Clone) -> Population {
        let sources = Sources { slot: None, ..self.sources };
        let (rows, weighting) =
            match sources.by_line(rows.clone().map(|row| row as usize), |_| [1.0]) {
                Some(sizes) => (sources.first_lines(sizes.into_flattened()), Weighting::Scaled),
                None => (sources.rows(&Vec::from_iter(rows)), sources.weighting()),
            };
        Population {
            is_permutation: weighting == Weighting::Counts && rows.is_permutation(),
            rows,
            weighting,
        }
    }

    /// The positives, weighted so that their share of the population is the risk that ignores all
    /// covariates: under censoring, the Kaplan-Meier or Aalen-Johansen estimate.
    pub fn marginal_positives(&self) -> Rows {
        let positives = self.class(1.0);
        let slot = |&row| self.censoring.map_or(ONE, |(censoring, _)| censoring.marginal_slot(row));
        self.sources.with_slots(&positives, positives.iter().map(slot).collect())
    }
}

/// Rows that carry their own weighting, so that any pass can add them up.
pub struct Population {
    rows: Rows,
    weighting: Weighting,
    is_permutation: bool,
}

impl Population {
    pub fn size(&self, resamples: Resamples) -> Lanes {
        if resamples.is_full && self.is_permutation && self.rows.all().end == resamples.tile.len() {
            return Lanes::splat(resamples.tile.len() as f64);
        }
        with_weights!(self.weighting, resamples, weights => weights.total(&self.rows))
    }
}

pub fn pick<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}
