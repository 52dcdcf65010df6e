//! The description of a job: checked data, the passes to run and the way to resample.

use crate::Error;
use crate::{Isa, Kernel, LANES, Lanes, Probing};
use std::ops::Range;
use std::sync::Arc;

pub struct Job {
    pub table: Table,
    pub groups: Vec<Group>,
    pub tasks: Vec<Task>,
    pub scheme: Scheme,
    /// The replicates of the whole analysis. A test with no more arrangements than this is exact.
    pub n_resamples: usize,
    /// The replicates that this job computes. The range starts at a multiple of [`LANES`].
    pub replicates: Range<usize>,
    /// What to try as one more unit, beside the estimate.
    pub probing: Option<Probing>,
    pub isa: Isa,
}

/// Columns of equal length. Within a group, codes are consecutive in order of first appearance.
#[derive(Default)]
pub struct Table {
    /// The outcome, in each encoding that a task needs: 0/1, class numbers or plain values. At a
    /// horizon it is NaN for a row that was censored by then.
    pub outcomes: Vec<Vec<f64>>,
    pub predictions: Vec<Vec<f64>>,
    pub weight: Option<Vec<f64>>,
    /// In a shuffle `weight` moves with the outcomes, and this factor stays with the predictions.
    pub staying_weight: Option<Vec<f64>>,
    /// How many independent copies each row stands for. They all lie in its cluster.
    pub frequency: Option<Vec<f64>>,
    pub follow_up: Option<FollowUp>,
    pub cluster: Option<Vec<u32>>,
    /// For clusters in time: the place of each row's among those of its group, from 0.
    pub time: Option<Vec<u32>>,
    /// That of a factor which crosses the clusters, if one does.
    pub level: Vec<u32>,
    pub stratum: Option<Vec<u32>>,
    /// For a survey, the units of each row's stratum in the whole sample; and in any cohort.
    pub stratum_size: Option<Vec<f64>>,
    pub in_cohort: Option<Vec<f64>>,
    /// Parts share their group's resamples and are scored apart. Their codes are global.
    pub part: Option<Vec<u32>>,
    pub n_parts: usize,
    /// A part's score is the mean over its folds.
    pub fold: Option<Vec<u32>>,
    /// What each row adds to its fold's weight in that mean. Without it the folds count equally.
    pub fold_weight: Option<Vec<f64>>,
    /// Whether that mean leaves out the folds whose score is undefined or infinite.
    pub skips_undefined: bool,
    /// For rows in falling order of their one score: those before which the bootstrap's stretches
    /// end, each between two scores.
    pub stretch_ends: Vec<u32>,
    /// Of merged rows, those whose scores rank as an observed row's do.
    pub is_landmark: Option<Vec<bool>>,
}

pub struct FollowUp {
    pub time: Vec<f64>,
    /// 0 for censored, 1 for the cause of interest, 2 for a competing one.
    pub status: Vec<u32>,
    /// Censoring is estimated within each of these.
    pub stratum: Option<Vec<u32>>,
    /// Infinity stands for no horizon.
    pub horizons: Vec<f64>,
    /// Censoring weights from a model, by horizon and row, for every tile; 0 where there is none.
    pub modelled: Option<Vec<Lanes>>,
    /// Those of a Cox model of censoring, in place of Kaplan-Meier.
    pub covariates: Option<Vec<Vec<f64>>>,
}

/// Rows that are analysed alone.
pub struct Group {
    pub rows: Range<usize>,
    pub seed: u64,
    /// How many consecutive units a block has.
    pub block_length: usize,
}

/// One pass of one metric.
#[derive(Clone)]
pub struct Task {
    pub kernel: Kernel,
    /// How many values the pass gives: one, or the points of a curve.
    pub width: usize,
    pub outcome: Option<usize>,
    pub predictions: Vec<usize>,
    pub horizon: Option<usize>,
    pub schedule: Schedule,
    /// For each row, the row whose counts it takes, if not its own. Only for one undivided group.
    pub drawn_as: Option<Vec<u32>>,
    /// Takes the place of the kernel.
    pub derived: Option<Derived>,
}

/// One value that is a function of earlier tasks' values.
#[derive(Clone)]
pub struct Derived {
    /// How far before its own each of those values stands.
    pub inputs: Vec<usize>,
    pub function: Arc<Derive>,
}

pub type Derive = dyn Fn(&[Lanes]) -> Result<Lanes, Error> + Send + Sync;

/// The replicates that a task is wanted for. It always gives its estimate.
#[derive(Clone, Copy, PartialEq)]
pub enum Schedule {
    Never,
    /// The periods are in runs of so many replicates, which is 1 or a tile.
    Every {
        period: usize,
        phase: usize,
        run: usize,
    },
}

impl Schedule {
    pub const ALWAYS: Self = Self::Every { period: 1, phase: 0, run: 1 };

    pub(crate) fn includes(self, tile: usize) -> bool {
        match self {
            Self::Never => false,
            Self::Every { period, phase, run } => {
                (phase + period - tile * LANES / run % period) % period < LANES / run
            }
        }
    }
}

pub enum Scheme {
    Bootstrap,
    /// Runs of clusters that are consecutive in time.
    Blocks,
    /// The levels, and with `draws_clusters` those too. With `are_folds` each fold lies in a level.
    Crossed {
        draws_clusters: bool,
        are_folds: bool,
    },
    /// With the units of a `cohort`, the strata's counts in that are drawn too.
    RaoWu {
        cohort: Option<f64>,
    },
    /// Sets of units, up to the job's number of resamples.
    Jackknife,
    LeaveOneOut,
    /// The last rows of the one group are extra: each counts `copies` times, in one trial.
    OneMore {
        trial: Vec<u32>,
        copies: Vec<u8>,
    },
    /// Row numbers, one resample after another, starting at the job's first replicate.
    Given(Vec<u32>),
    /// For each row in turn, its count in each of the replicates, which fit in one tile.
    Counted(Vec<u8>),
    /// The first half of the prediction columns trades places with the second, unit by unit.
    /// `differs` marks the rows for which that changes anything.
    Swap {
        differs: Vec<bool>,
    },
    /// Units trade outcomes within strata. Rows of one `kind` have equal outcomes. Two
    /// clusters' rows are matched in a random order, within each `block`.
    Shuffle {
        kind: Vec<u32>,
        block: Option<Vec<u32>>,
    },
    /// Rows come in pairs: one that has copies, and then that row swapped, with none.
    SwapOfCopies,
    /// A stratum's rows are each of its predictions with each of its `n_outcomes`, by row.
    ShuffleOfCopies {
        n_outcomes: Vec<u32>,
    },
}

impl Job {
    /// Whether a row is one of the data.
    pub(crate) fn is_observed(&self, row: u32) -> bool {
        let Scheme::OneMore { trial, .. } = &self.scheme else { return true };
        (row as usize) < self.groups[0].rows.end - trial.len()
    }

    /// How many values a part has.
    pub fn width(&self) -> usize {
        self.tasks.iter().map(|task| task.width).sum()
    }
}
