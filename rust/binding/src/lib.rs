//! The Python extension: arrays in, arrays out. It copies a job, releases the interpreter and
//! polls for Ctrl-C. `python/bootscore/_core.pyi` describes it from the other side.

mod columns;
mod convert;
mod derived;
mod summaries;

use bootscore_core as core;
use convert::{Design, Job, Request, to_python_error};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyfunction]
fn run<'py>(
    py: Python<'py>,
    job: Job<'py>,
    request: Request<'py>,
    threads: usize,
    progress: Py<PyAny>,
) -> PyResult<[Array<'py, f64>; 4]> {
    let raised = derived::Raised::default();
    let job = job.into_running(request, &raised)?;
    let proceed = |done: f64| {
        let report = |py: Python| py.check_signals().and_then(|()| progress.call1(py, (done,)));
        Python::attach(report).map_err(|error| raised.get_or_init(|| error)).is_ok()
    };
    let output = py.detach(|| core::run(job, threads, proceed));
    let output = output.map_err(|error| {
        raised.get().map_or_else(|| to_python_error(error), |one| one.clone_ref(py))
    })?;
    let core::Output { estimates, replicates, tried, marks } = output;
    Ok([estimates, replicates, tried, marks].map(|values| values.into_pyarray(py)))
}

#[pyclass(get_all, frozen)]
struct ExtraRows {
    trial: Vec<u32>,
    copies: Vec<u32>,
    host: Vec<u32>,
    weight: Vec<f64>,
    outcomes: Vec<Vec<f64>>,
    predictions: Vec<Vec<Vec<f64>>>,
    marks: Vec<f64>,
    /// Of the group's rows and then the extra ones, if the outcome is censored.
    follow_up: Option<(Vec<f64>, Vec<u32>)>,
}

#[pyfunction]
fn extra_rows(job: Job, request: Request) -> PyResult<Option<ExtraRows>> {
    let job = job.into_core(request)?;
    Ok(job.probing.as_ref().map(|probing| {
        let extra = core::ExtraRows::new(&job, probing, 0);
        let follow_up =
            job.table.follow_up.as_ref().map(|own| extra.follow_up(own, &job.groups[0].rows));
        let follow_up = follow_up.map(|all| (all.time, all.status));
        let core::ExtraRows { trial, copies, host, weight, outcomes, predictions, marks } = extra;
        let copies = copies.into_iter().map(u32::from).collect();
        ExtraRows { trial, copies, host, weight, outcomes, predictions, marks, follow_up }
    }))
}

#[pyfunction]
fn arrangements<'py>(
    py: Python<'py>,
    design: Design<'py>,
    request: Request<'py>,
) -> PyResult<Array<'py, f64>> {
    let job = Job::of(design).into_core(request)?;
    Ok(py.detach(|| core::arrangements(&job)).map_err(to_python_error)?.into_pyarray(py))
}

#[pyfunction]
fn row_lists<'py>(
    py: Python<'py>,
    design: Design<'py>,
    request: Request<'py>,
) -> PyResult<Vec<Array<'py, isize>>> {
    let job = Job::of(design).into_core(request)?;
    let lists = py.detach(|| core::row_lists(&job)).map_err(to_python_error)?;
    Ok(lists.into_iter().map(|rows| rows.into_pyarray(py)).collect())
}

#[pyfunction]
fn extents<'py>(
    py: Python<'py>,
    design: Design<'py>,
    request: Request<'py>,
) -> PyResult<(Array<'py, usize>, Array<'py, u32>)> {
    let job = Job::of(design).into_core(request)?;
    let extents = py.detach(|| core::extents(&job));
    let sizes: Vec<_> = extents.iter().map(|extent| extent.exhaustive.unwrap_or(0)).collect();
    let strata: Vec<_> = extents.into_iter().flat_map(|extent| extent.strata).collect();
    Ok((sizes.into_pyarray(py), strata.into_pyarray(py)))
}

#[pyfunction]
fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[pyfunction]
fn random_bits(cells: usize) -> i8 {
    core::random_bits(core::Isa::best(), cells)
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::columns::{by_score, cells, midranks, placements};
    #[pymodule_export]
    use super::summaries::{
        correlations, depths, moments, outside, quantiles, shapes, tail_limits, tail_shares,
    };
    #[pymodule_export]
    use super::{arrangements, cores, extents, extra_rows, random_bits, row_lists, run};

    #[pymodule_export]
    const LANES: usize = super::core::LANES;
    #[pymodule_export]
    const COPIES: u8 = super::core::COPIES;
    #[pymodule_export]
    const FEW_COPIES: f64 = super::core::FEW_COPIES;
    #[pymodule_export]
    const LANDMARKS: usize = super::core::LANDMARKS;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
