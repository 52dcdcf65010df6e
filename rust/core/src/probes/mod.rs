//! Asks each task what one more unit would do to it. `docs/coverage.md` says why.
//!
//! The units are extra rows after a group's own, each of which counts in one *trial*. In order:
//!
//! - *corners*: each of a few classes, with a model's lowest and with its highest prediction;
//! - *edges*: several copies of the lowest value, and several of the highest;
//! - *relabelled* rows: the predictions of an observed row, with each of two classes.

mod cell;
mod extra;
mod likeness;

pub use extra::{COPIES, ExtraRows};

use crate::group::{Analysis, Workspace};
use crate::{Error, Job, LANES, draw::PoissonTables};

/// Every pass reads all extra rows of its table, so a table holds the rows of so many trials.
const AT_ONCE: usize = 8 * LANES;

#[derive(Clone)]
pub struct Probing {
    /// The outcome that sorts the rows into classes, if any does.
    pub classes: Option<usize>,
    /// By outcome, how many classes are known to exist, whether or not a cell holds them.
    pub n_known: Vec<usize>,
    /// By outcome, that from which a unit takes its label: of several imputations, always the same.
    pub labelled_by: Vec<usize>,
    /// How many classes have corners; without classes, how many of a prediction's columns.
    pub n_kinds: usize,
    /// How many of those are the rarest.
    pub most_rare: usize,
    /// The copies at an edge. With 0 there are no edges.
    pub n_copies: u8,
    /// By group, how many of its rows are relabelled; and the most in any group of the whole call.
    pub n_relabelled: Vec<usize>,
    pub most_relabelled: usize,
    /// By task; None for one that has nothing to try.
    pub probes: Vec<Option<Probe>>,
}

/// What a task's predictions are.
#[derive(Clone, Copy, PartialEq)]
pub enum Probe {
    /// Labels, whose ends are a wrong one and the right one.
    Calls,
    /// Numbers. Their ends are those `stated`, or 0 and 1 if they are all one of those, or else
    /// the lowest and the highest that they hold but for the `passed` outermost, at most two.
    /// Of several columns, a class has its own. `by` is the outcome that gives that class, if the
    /// task's own does not.
    Numbers { stated: Option<[f64; 2]>, passed: usize, by: Option<usize> },
}

impl Probing {
    pub fn n_trials(&self) -> usize {
        2 * (self.n_kinds + usize::from(self.n_copies > 0) + self.most_relabelled)
    }

    /// For each kind, 1 if its ends are *free*: not observed ones, but any row's to have. Then
    /// the two edges, or NaN for one that three rows share, which makes it a floor or a ceiling.
    /// Last, for rows in clusters, the likeness of a cluster's predictions.
    pub fn n_marks(&self) -> usize {
        self.n_kinds + 3
    }
}

/// One group's findings.
pub struct Tried {
    /// By part, task value and trial.
    pub values: Vec<f64>,
    /// By part, task and mark.
    pub marks: Vec<f64>,
}

pub fn try_one_more(
    job: &Job,
    probing: &Probing,
    group: usize,
    workspace: &mut Workspace,
) -> Result<Tried, Error> {
    let extra = ExtraRows::new(job, probing, group);
    let (n_trials, mut values) = (probing.n_trials(), Vec::new());
    let (mut tiles, mut scored, tables) = (Vec::new(), 0.., PoissonTables::default());
    for first in (0..extra.n_trials()).step_by(AT_ONCE) {
        let some = extra.of_trials(first..first + AT_ONCE);
        let extended = some.after(job, probing, &job.groups[group]);
        let analysis = Analysis::new(&extended, &extended.groups[0]);
        for tile in 0..analysis.replicates.end.div_ceil(LANES) {
            tiles.push(analysis.score(&extended, &tables, Some(tile), workspace)?);
        }
    }
    for _ in 0..job.table.n_parts {
        for (task, probe) in job.tasks.iter().zip(&probing.probes) {
            for _ in 0..task.width {
                let end = values.len() + n_trials;
                if let Some(value) = probe.and_then(|_| scored.next()) {
                    values.extend(tiles.iter().flat_map(|tile| tile[value].0).take(n_trials));
                }
                values.resize(end, f64::NAN);
            }
        }
    }
    Ok(Tried { values, marks: extra.marks })
}
