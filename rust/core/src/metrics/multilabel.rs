//! Rows with several labels. An outcome, or a predicted one, is the number of a set of labels.

use super::decisions::Scoring;
use super::means::{Means, Terms};
use super::multiclass::Average;
use super::{Kernel, Pass, Prepared};
use crate::order::Column;
use crate::sample::{Population, Sample, Sources};
use crate::tile::{Line, Tile};
use crate::weights::{Resamples, Rows, Weights};
use crate::{Isa, Lanes};
use serde::Deserialize;

/// A sparse matrix with a row for each set.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabelSets {
    n_labels: usize,
    starts: Vec<usize>,
    labels: Vec<u32>,
    /// Each label's relevance; empty if all are 1.
    gains: Vec<f64>,
}

impl LabelSets {
    /// In rising order.
    pub fn get(&self, set: f64) -> &[u32] {
        &self.labels[self.starts[set as usize]..self.starts[set as usize + 1]]
    }

    fn dense(&self, set: f64) -> Vec<f64> {
        let mut values = vec![0.0; self.n_labels];
        for (at, &label) in (self.starts[set as usize]..).zip(self.get(set)) {
            values[label as usize] = self.gains.get(at).copied().unwrap_or(1.0);
        }
        values
    }

    /// A row's labels, each with 0 for a hit, 1 for a miss or 2 for a false alarm.
    fn verdicts(&self, sample: Sample, row: usize) -> impl Iterator<Item = (usize, usize)> {
        let (truth, calls) = (self.get(sample.outcome[row]), self.get(sample.prediction()[row]));
        let lacks = |set: &[u32], label: &u32| set.binary_search(label).is_err();
        let owed =
            truth.iter().map(move |label| (*label as usize, usize::from(lacks(calls, label))));
        owed.chain(
            calls.iter().filter(move |label| lacks(truth, label)).map(|&label| (label as usize, 2)),
        )
    }
}

pub fn decisions(sample: Sample, scoring: Scoring, sets: &LabelSets) -> Box<dyn Prepared> {
    if scoring.average == Some(Average::Samples) {
        return mean(sample, |row| {
            let mut counts = [0.0; 3];
            sets.verdicts(sample, row).for_each(|(_, kind)| counts[kind] += 1.0);
            scoring.of_class(counts, sets.n_labels as f64)
        });
    }
    let mut rows = vec![[const { Vec::new() }; 3]; sets.n_labels];
    for row in 0..sample.len() {
        sets.verdicts(sample, row).for_each(|(label, kind)| rows[label][kind].push(row as u32));
    }
    let labels = rows.into_iter().map(|kinds| kinds.map(|rows| sample.rows(&rows))).collect();
    ByLabel { labels, population: sample.population(), scoring }.on(sample)
}

/// The mean over the rows of a kernel's score on each one's own labels.
pub fn along_rows(sample: Sample, kernel: &Kernel, sets: &LabelSets) -> Box<dyn Prepared> {
    let (line, tile) = (vec![0; sets.n_labels], [Line::splat(1)]);
    let sources = Sources { line: &line, n_lines: 1, scale: None, slot: None };
    let resamples =
        Resamples { lanes_are_alike: true, ..Resamples::of(Tile::Counts(&tile), Isa::best()) };
    let (mut scratch, mut out) = (Vec::new(), [Lanes::ZERO]);
    mean(sample, |row| {
        let scores = Column::new(sample.predictions.iter().map(|one| one.values[row]).collect());
        let outcome = sets.dense(sample.outcome[row]);
        let pass = kernel.prepare(Sample::plain(sources, &outcome, &[&scores]));
        scratch.resize(pass.scratch(), Lanes::ZERO);
        pass.evaluate(resamples, &mut scratch, &mut out);
        // As in scikit-learn, these take a row with no label as 0, and one with all as 1.
        let has_default = matches!(kernel, Kernel::AveragePrecision | Kernel::Retrieval { .. });
        if has_default && out[0][0].is_nan() { outcome[0] } else { out[0][0] }
    })
}

fn mean(sample: Sample, of_row: impl FnMut(usize) -> f64) -> Box<dyn Prepared> {
    let terms = Terms { values: (0..sample.len()).map(of_row).collect(), is_root: false };
    Means::new(sample, &[terms]).on(sample)
}

struct ByLabel {
    /// Each one's hits, misses and false alarms.
    labels: Vec<[Rows; 3]>,
    population: Population,
    scoring: Scoring,
}

impl Pass for ByLabel {
    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        for (sum, rows) in scratch.iter_mut().zip(self.labels.as_flattened()) {
            *sum = weights.total(rows);
        }
        let total = self.population.size(weights.resamples());
        self.scoring.write(scratch.as_chunks().0, [&total, &Lanes::ZERO], out);
    }

    fn scratch(&self) -> usize {
        3 * self.labels.len()
    }
}
