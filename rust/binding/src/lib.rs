//! The Python extension: arrays in, arrays out. It copies its input, releases the interpreter and
//! polls for Ctrl-C. `python/bootscore/_core.pyi` describes it from the other side.

mod convert;

use bootscore_core as core;
use convert::{Design, Job, Request, to_python_error};
use numpy::{
    IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use std::iter::repeat;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyfunction]
fn run<'py>(
    py: Python<'py>,
    job: Job<'py>,
    request: Request<'py>,
    threads: usize,
    progress: Py<PyAny>,
) -> PyResult<[Array<'py, f64>; 4]> {
    let job = job.into_core(request)?;
    let mut raised = None;
    let proceed = |done: f64| {
        raised = Python::attach(|py| {
            py.check_signals().and_then(|()| progress.call1(py, (done,))).err()
        });
        raised.is_none()
    };
    let output = py.detach(|| core::run(job, threads, proceed));
    let output = output.map_err(|error| raised.unwrap_or_else(|| to_python_error(error)))?;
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
}

#[pyfunction]
fn extra_rows(job: Job, request: Request) -> PyResult<Option<ExtraRows>> {
    let job = job.into_core(request)?;
    Ok(job.probing.as_ref().map(|probing| {
        let core::ExtraRows { trial, copies, host, weight, outcomes, predictions, marks } =
            core::ExtraRows::new(&job, probing, &job.groups[0]);
        let copies = copies.into_iter().map(u32::from).collect();
        ExtraRows { trial, copies, host, weight, outcomes, predictions, marks }
    }))
}

#[pyfunction]
fn arrangements<'py>(
    py: Python<'py>,
    design: Design<'py>,
    request: Request<'py>,
) -> PyResult<Array<'py, u32>> {
    let job = Job::of(design).into_core(request)?;
    Ok(py.detach(|| core::arrangements(&job)).map_err(to_python_error)?.into_pyarray(py))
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
fn midranks<'py>(
    py: Python<'py>,
    values: PyReadonlyArray1<f64>,
    marked: PyReadonlyArray1<bool>,
    ends: Vec<usize>,
) -> (Array<'py, f64>, Array<'py, f64>) {
    let (values, marked) = (values.as_array().to_vec(), marked.as_array().to_vec());
    let [all, among_marked] = py.detach(|| core::midranks(&values, &marked, &ends));
    (all.into_pyarray(py), among_marked.into_pyarray(py))
}

#[pyfunction]
fn moments<'py>(py: Python<'py>, sorted: PyReadonlyArray2<f64>) -> PyResult<Array<'py, f64>> {
    // Python hands over a sorted copy of its own, so nothing writes to it meanwhile.
    let rows = sorted.as_slice()?.chunks(sorted.shape()[1]);
    Ok(py.detach(|| Vec::from_iter(rows.flat_map(core::moments))).into_pyarray(py))
}

#[pyfunction]
fn outside<'py>(
    py: Python<'py>,
    sorted: PyReadonlyArray2<f64>,
    low: PyReadonlyArray1<f64>,
    high: PyReadonlyArray1<f64>,
) -> PyResult<Array<'py, f64>> {
    let (rows, low, high) =
        (sorted.as_slice()?.chunks(sorted.shape()[1]), low.as_array(), high.as_array());
    let counts = rows
        .zip(low.iter().zip(high))
        .flat_map(|(row, (&low, &high))| core::outside(row, low, high));
    Ok(Vec::from_iter(counts).into_pyarray(py))
}

#[pyfunction]
fn quantiles<'py>(
    py: Python<'py>,
    sorted: PyReadonlyArray2<f64>,
    shares: PyReadonlyArray1<f64>,
) -> PyResult<Array<'py, f64>> {
    let (rows, shares) = (sorted.as_slice()?.chunks(sorted.shape()[1]).cycle(), shares.as_array());
    Ok(Vec::from_iter(rows.zip(shares).map(|(row, &share)| core::quantile(row, share)))
        .into_pyarray(py))
}

#[pyfunction]
fn shapes<'py>(
    py: Python<'py>,
    sorted: PyReadonlyArray2<f64>,
    settings: PyReadonlyArray2<f64>,
) -> PyResult<Array<'py, f64>> {
    let (rows, settings) = (sorted.as_slice()?.chunks(sorted.shape()[1]), settings.as_array());
    let of_row = rows.zip(settings.columns());
    let shapes = of_row.flat_map(|(row, x)| core::shape(row, [x[0], x[1]], [x[2], x[3]]));
    Ok(Vec::from_iter(shapes).into_pyarray(py))
}

/// `read` of each row's lower tail, then of each row's upper one.
fn of_tails<'py>(
    py: Python<'py>,
    sorted: PyReadonlyArray2<f64>,
    steps: PyReadonlyArray1<f64>,
    arguments: PyReadonlyArray1<f64>,
    read: fn(&core::Tail, f64) -> f64,
) -> PyResult<Array<'py, f64>> {
    let rows = sorted.as_slice()?.chunks(sorted.shape()[1]);
    let tails = [false, true].into_iter().flat_map(|side| rows.clone().zip(repeat(side)));
    let (steps, arguments) = (steps.as_array(), arguments.as_array());
    let values = tails
        .zip(steps.iter().zip(arguments))
        .map(|((row, is_upper), (&step, &x))| read(&core::Tail::new(row, is_upper, step), x));
    Ok(Vec::from_iter(values).into_pyarray(py))
}

#[pyfunction]
fn tail_limits<'py>(
    py: Python<'py>,
    sorted: PyReadonlyArray2<f64>,
    steps: PyReadonlyArray1<f64>,
    shares: PyReadonlyArray1<f64>,
) -> PyResult<Array<'py, f64>> {
    of_tails(py, sorted, steps, shares, |tail, share| tail.limit(share))
}

#[pyfunction]
fn tail_shares<'py>(
    py: Python<'py>,
    sorted: PyReadonlyArray2<f64>,
    steps: PyReadonlyArray1<f64>,
    values: PyReadonlyArray1<f64>,
) -> PyResult<Array<'py, f64>> {
    of_tails(py, sorted, steps, values, |tail, value| tail.share(value))
}

#[pyfunction]
fn correlations<'py>(
    py: Python<'py>,
    replicates: PyReadonlyArray3<f64>,
    a: PyReadonlyArray1<isize>,
    b: PyReadonlyArray1<isize>,
) -> PyResult<Array<'py, f64>> {
    let &[_, n_columns, width] = replicates.shape() else { unreachable!("it has three axes") };
    let (a, b) = (a.as_array(), b.as_array());
    let of_group = |group: &[f64]| {
        let column = |number: &isize| &group[*number as usize * width..][..width];
        Vec::from_iter(a.iter().zip(b).map(|(a, b)| core::correlation(column(a), column(b))))
    };
    Ok(Vec::from_iter(replicates.as_slice()?.chunks(n_columns * width).flat_map(of_group))
        .into_pyarray(py))
}

#[pyfunction]
fn drawn_mean<'py>(
    py: Python<'py>,
    values: PyReadonlyArray2<f64>,
    times: PyReadonlyArray2<f64>,
) -> PyResult<Array<'py, f64>> {
    let width = values.shape()[1];
    let mut mean = core::DrawnMean::new(width);
    for (values, times) in
        values.as_slice()?.chunks(width.max(1)).zip(times.as_slice()?.chunks(width.max(1)))
    {
        mean.add(values, times);
    }
    Ok(Vec::from_iter(mean.means()).into_pyarray(py))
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
    use super::{
        arrangements, cores, correlations, drawn_mean, extents, extra_rows, midranks, moments,
        outside, quantiles, random_bits, run, shapes, tail_limits, tail_shares,
    };

    #[pymodule_export]
    const LANES: usize = super::core::LANES;
    #[pymodule_export]
    const COPIES: u8 = super::core::COPIES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
