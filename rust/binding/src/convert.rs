//! From the attributes of Python's `Job` and `Request` to a job that owns its data.

use crate::derived::{Derived, Raised};
use bootscore_core::{self as core, Error, Isa, LANES, Lanes, Table};
use numpy::{Element, PyReadonlyArray1};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use std::iter::repeat;

pub type Floats<'py> = PyReadonlyArray1<'py, f64>;
pub type Codes<'py> = PyReadonlyArray1<'py, u32>;

#[derive(FromPyObject)]
pub struct Job<'py> {
    design: Design<'py>,
    outcomes: Vec<Floats<'py>>,
    predictions: Vec<Floats<'py>>,
    follow_up: Option<FollowUp<'py>>,
    tasks: Vec<Task<'py>>,
    probing: Option<Probing>,
}

#[derive(FromPyObject)]
struct Probing {
    classes: Option<usize>,
    n_known: Vec<usize>,
    labelled_by: Vec<usize>,
    n_kinds: usize,
    most_rare: usize,
    n_copies: u8,
    n_relabelled: Vec<usize>,
    most_relabelled: usize,
    probes: Vec<Option<Probe>>,
}

#[derive(FromPyObject)]
struct Probe {
    is_call: bool,
    stated: Option<[f64; 2]>,
    passed: usize,
    by: Option<usize>,
}

#[derive(FromPyObject)]
pub struct Design<'py> {
    offsets: PyReadonlyArray1<'py, i64>,
    seeds: PyReadonlyArray1<'py, u64>,
    weight: Option<Floats<'py>>,
    staying_weight: Option<Floats<'py>>,
    cluster: Option<Codes<'py>>,
    stratum: Option<Codes<'py>>,
    stratum_size: Option<Floats<'py>>,
    in_cohort: Option<Floats<'py>>,
    part: Option<Codes<'py>>,
    n_parts: usize,
    fold: Option<Codes<'py>>,
    fold_weight: Option<Floats<'py>>,
    skips_undefined: bool,
    time: Option<Codes<'py>>,
    block_length: Option<Codes<'py>>,
    level: Option<Codes<'py>>,
    frequency: Option<Floats<'py>>,
    stretch_ends: Option<Codes<'py>>,
    is_landmark: Option<PyReadonlyArray1<'py, bool>>,
}

#[derive(FromPyObject)]
struct FollowUp<'py> {
    time: Floats<'py>,
    status: Codes<'py>,
    stratum: Option<Codes<'py>>,
    horizons: Vec<f64>,
    modelled: Option<Floats<'py>>,
    cox_terms: Option<Vec<Floats<'py>>>,
}

#[derive(FromPyObject)]
struct Task<'py> {
    kernel: Kernel,
    width: usize,
    outcome: Option<usize>,
    predictions: Vec<usize>,
    horizon: Option<usize>,
    schedule: Schedule,
    drawn_as: Option<Codes<'py>>,
    derived: Option<Derived>,
}

#[derive(FromPyObject)]
pub struct Kernel {
    json: PyBackedStr,
}

impl Kernel {
    pub fn to_core(&self) -> PyResult<core::Kernel> {
        serde_json::from_str(&self.json).map_err(|error| {
            PyValueError::new_err(format!("Rust has no kernel {}: {error}", self.json))
        })
    }
}

#[derive(FromPyObject)]
struct Schedule {
    period: usize,
    phase: usize,
    run: usize,
}

#[derive(FromPyObject)]
pub struct Request<'py> {
    scheme: Bound<'py, PyAny>,
    n_resamples: usize,
    start: usize,
    stop: usize,
    isa: PyBackedStr,
}

/// Each kind of scheme has attributes of its own.
fn scheme(scheme: &Bound<PyAny>) -> PyResult<core::Scheme> {
    let codes = |name| scheme.getattr(name)?.extract::<Codes>().map(copy);
    Ok(match &*scheme.getattr("kind")?.extract::<PyBackedStr>()? {
        "bootstrap" => core::Scheme::Bootstrap,
        "blocks" => core::Scheme::Blocks,
        "crossed" => core::Scheme::Crossed {
            draws_clusters: scheme.getattr("draws_clusters")?.extract()?,
            are_folds: scheme.getattr("are_folds")?.extract()?,
        },
        "rao wu" => core::Scheme::RaoWu { cohort: scheme.getattr("cohort")?.extract()? },
        "leave one out" => core::Scheme::LeaveOneOut,
        "jackknife" => core::Scheme::Jackknife,
        "given" => core::Scheme::Given(codes("rows")?),
        "counted" => core::Scheme::Counted(copy(scheme.getattr("flat")?.extract()?)),
        "swap" => core::Scheme::Swap { differs: copy(scheme.getattr("differs")?.extract()?) },
        "shuffle" => core::Scheme::Shuffle {
            kind: codes("outcome_kinds")?,
            block: scheme.getattr("blocks")?.extract::<Option<Codes>>()?.map(copy),
        },
        "swap of copies" => core::Scheme::SwapOfCopies,
        "shuffle of copies" => core::Scheme::ShuffleOfCopies { n_outcomes: codes("n_outcomes")? },
        other => return Err(PyValueError::new_err(format!("Rust has no scheme {other:?}"))),
    })
}

impl<'py> Job<'py> {
    /// Enough to draw, with nothing to score.
    pub fn of(design: Design<'py>) -> Self {
        Self {
            design,
            outcomes: vec![],
            predictions: vec![],
            follow_up: None,
            tasks: vec![],
            probing: None,
        }
    }

    pub fn into_core(self, request: Request) -> PyResult<core::Job> {
        self.into_running(request, &Raised::default())
    }

    pub fn into_running(self, request: Request, raised: &Raised) -> PyResult<core::Job> {
        let design = self.design;
        let (offsets, seeds) = (copy(design.offsets), copy(design.seeds));
        let groups = offsets
            .windows(2)
            .zip(seeds)
            .zip(design.block_length.map(copy).into_iter().flatten().chain(repeat(1)))
            .map(|((ends, seed), length)| core::Group {
                rows: ends[0] as usize..ends[1] as usize,
                seed,
                block_length: length as usize,
            });
        Ok(core::Job {
            table: Table {
                outcomes: self.outcomes.into_iter().map(copy).collect(),
                predictions: self.predictions.into_iter().map(copy).collect(),
                weight: design.weight.map(copy),
                staying_weight: design.staying_weight.map(copy),
                follow_up: self.follow_up.map(FollowUp::into_core),
                cluster: design.cluster.map(copy),
                stratum: design.stratum.map(copy),
                stratum_size: design.stratum_size.map(copy),
                in_cohort: design.in_cohort.map(copy),
                part: design.part.map(copy),
                n_parts: design.n_parts,
                fold: design.fold.map(copy),
                fold_weight: design.fold_weight.map(copy),
                skips_undefined: design.skips_undefined,
                time: design.time.map(copy),
                level: design.level.map(copy).unwrap_or_default(),
                frequency: design.frequency.map(copy),
                is_landmark: design.is_landmark.map(copy),
                stretch_ends: design.stretch_ends.map(copy).unwrap_or_default(),
            },
            groups: groups.collect(),
            tasks: self
                .tasks
                .into_iter()
                .map(|task| task.into_core(raised))
                .collect::<PyResult<_>>()?,
            scheme: scheme(&request.scheme)?,
            n_resamples: request.n_resamples,
            replicates: request.start..request.stop,
            probing: self.probing.map(Probing::into_core),
            isa: Isa::named(&request.isa).map_err(to_python_error)?,
        })
    }
}

impl Probing {
    fn into_core(self) -> core::Probing {
        let probe = |Probe { is_call, stated, passed, by }| {
            if is_call { core::Probe::Calls } else { core::Probe::Numbers { stated, passed, by } }
        };
        core::Probing {
            classes: self.classes,
            n_known: self.n_known,
            labelled_by: self.labelled_by,
            n_kinds: self.n_kinds,
            most_rare: self.most_rare,
            n_copies: self.n_copies,
            n_relabelled: self.n_relabelled,
            most_relabelled: self.most_relabelled,
            probes: self.probes.into_iter().map(|one| one.map(probe)).collect(),
        }
    }
}

impl FollowUp<'_> {
    fn into_core(self) -> core::FollowUp {
        let lanes =
            |flat: Floats| copy(flat).as_chunks::<LANES>().0.iter().copied().map(Lanes).collect();
        core::FollowUp {
            time: copy(self.time),
            status: copy(self.status),
            stratum: self.stratum.map(copy),
            horizons: self.horizons,
            modelled: self.modelled.map(lanes),
            covariates: self.cox_terms.map(|columns| columns.into_iter().map(copy).collect()),
        }
    }
}

impl Task<'_> {
    fn into_core(self, raised: &Raised) -> PyResult<core::Task> {
        let Self { kernel, width, outcome, predictions, horizon, schedule, drawn_as, derived } =
            self;
        let derived = derived.map(|one| one.into_core(raised.clone()));
        let drawn_as = drawn_as.map(copy);
        let kernel = kernel.to_core()?;
        let schedule = match schedule {
            Schedule { period: 0, .. } => core::Schedule::Never,
            Schedule { period, phase, run } => core::Schedule::Every { period, phase, run },
        };
        Ok(core::Task { kernel, width, outcome, predictions, horizon, schedule, drawn_as, derived })
    }
}

pub fn copy<T: Element + Clone>(array: PyReadonlyArray1<T>) -> Vec<T> {
    array.as_array().to_vec()
}

pub fn to_python_error(error: Error) -> PyErr {
    match error {
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}
