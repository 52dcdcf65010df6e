//! From the attributes of Python's `Plan` and `Request` to a job that owns its data.

use bootscore_core::{self as core, Error, Isa, Job, LANES, Lanes, Schedule, Scheme, Table};
use numpy::{Element, PyReadonlyArray1};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

type Floats<'py> = PyReadonlyArray1<'py, f64>;
type Codes<'py> = PyReadonlyArray1<'py, u32>;

#[derive(FromPyObject)]
pub struct Plan<'py> {
    design: Design<'py>,
    outcomes: Vec<Floats<'py>>,
    predictions: Vec<Floats<'py>>,
    follow_up: Option<FollowUp<'py>>,
    tasks: Vec<Task>,
}

#[derive(FromPyObject)]
struct Design<'py> {
    offsets: PyReadonlyArray1<'py, i64>,
    seeds: PyReadonlyArray1<'py, u64>,
    weight: Option<Floats<'py>>,
    staying_weight: Option<Floats<'py>>,
    cluster: Option<Codes<'py>>,
    stratum: Option<Codes<'py>>,
    part: Option<Codes<'py>>,
    n_parts: usize,
    fold: Option<Codes<'py>>,
    folds_are_drawn: bool,
}

#[derive(FromPyObject)]
struct FollowUp<'py> {
    time: Floats<'py>,
    status: Codes<'py>,
    stratum: Option<Codes<'py>>,
    horizons: Vec<f64>,
    modelled: Option<Floats<'py>>,
}

#[derive(FromPyObject)]
struct Task {
    kernel: String,
    parameters: Vec<f64>,
    width: usize,
    outcome: Option<usize>,
    predictions: Vec<usize>,
    horizon: Option<usize>,
    period: usize,
    phase: usize,
}

#[derive(FromPyObject)]
pub struct Request<'py> {
    scheme: String,
    codes: Option<Codes<'py>>,
    blocks: Option<Codes<'py>>,
    n_resamples: usize,
    start: usize,
    stop: usize,
    isa: String,
}

impl Plan<'_> {
    pub fn job(self, request: Request) -> PyResult<Job> {
        let design = self.design;
        let (offsets, seeds) = (copy(design.offsets), copy(design.seeds));
        let groups = offsets
            .windows(2)
            .zip(seeds)
            .map(|(ends, seed)| core::Group { rows: ends[0] as usize..ends[1] as usize, seed });
        let codes = request.codes.map(copy).unwrap_or_default();
        let scheme = match request.scheme.as_str() {
            "bootstrap" => Scheme::Bootstrap,
            "jackknife" => Scheme::Jackknife,
            "given" => Scheme::Given(codes),
            "swap" => Scheme::Swap { differs: codes.iter().map(|&code| code != 0).collect() },
            "shuffle" => Scheme::Shuffle { kind: codes, block: request.blocks.map(copy) },
            other => return Err(PyValueError::new_err(format!("no scheme is named {other:?}"))),
        };
        Ok(Job {
            table: Table {
                outcomes: self.outcomes.into_iter().map(copy).collect(),
                predictions: self.predictions.into_iter().map(copy).collect(),
                weight: design.weight.map(copy),
                staying_weight: design.staying_weight.map(copy),
                follow_up: self.follow_up.map(FollowUp::into_core),
                cluster: design.cluster.map(copy),
                stratum: design.stratum.map(copy),
                part: design.part.map(copy),
                n_parts: design.n_parts,
                fold: design.fold.map(copy),
                folds_are_drawn: design.folds_are_drawn,
            },
            groups: groups.collect(),
            tasks: self.tasks.into_iter().map(Task::into_core).collect(),
            scheme,
            n_resamples: request.n_resamples,
            replicates: request.start..request.stop,
            isa: Isa::named(&request.isa).map_err(to_python_error)?,
        })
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
        }
    }
}

impl Task {
    fn into_core(self) -> core::Task {
        let Self {
            kernel: metric,
            parameters,
            width,
            outcome,
            predictions,
            horizon,
            period,
            phase,
        } = self;
        let schedule =
            if period == 0 { Schedule::Never } else { Schedule::Every { period, phase } };
        core::Task { metric, parameters, width, outcome, predictions, horizon, schedule }
    }
}

fn copy<T: Element + Clone>(array: PyReadonlyArray1<T>) -> Vec<T> {
    array.as_array().to_vec()
}

pub fn to_python_error(error: Error) -> PyErr {
    match error {
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}
