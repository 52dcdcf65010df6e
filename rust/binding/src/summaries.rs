//! Functions of replicates.

use crate::Array;
use bootscore_core as core;
use numpy::{
    IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use std::iter::repeat;

#[pyfunction]
pub fn moments<'py>(py: Python<'py>, sorted: PyReadonlyArray2<f64>) -> PyResult<Array<'py, f64>> {
    // Python hands over a sorted copy of its own, so nothing writes to it meanwhile.
    let rows = sorted.as_slice()?.chunks(sorted.shape()[1]);
    Ok(py.detach(|| Vec::from_iter(rows.flat_map(core::moments))).into_pyarray(py))
}

#[pyfunction]
pub fn outside<'py>(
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
pub fn quantiles<'py>(
    py: Python<'py>,
    sorted: PyReadonlyArray2<f64>,
    shares: PyReadonlyArray1<f64>,
) -> PyResult<Array<'py, f64>> {
    let (rows, shares) = (sorted.as_slice()?.chunks(sorted.shape()[1]).cycle(), shares.as_array());
    Ok(Vec::from_iter(rows.zip(shares).map(|(row, &share)| core::quantile(row, share)))
        .into_pyarray(py))
}

#[pyfunction]
pub fn shapes<'py>(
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
pub fn tail_limits<'py>(
    py: Python<'py>,
    sorted: PyReadonlyArray2<f64>,
    steps: PyReadonlyArray1<f64>,
    shares: PyReadonlyArray1<f64>,
) -> PyResult<Array<'py, f64>> {
    of_tails(py, sorted, steps, shares, |tail, share| tail.limit(share))
}

#[pyfunction]
pub fn tail_shares<'py>(
    py: Python<'py>,
    sorted: PyReadonlyArray2<f64>,
    steps: PyReadonlyArray1<f64>,
    values: PyReadonlyArray1<f64>,
) -> PyResult<Array<'py, f64>> {
    of_tails(py, sorted, steps, values, |tail, value| tail.share(value))
}

#[pyfunction]
pub fn correlations<'py>(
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
pub fn depths<'py>(
    py: Python<'py>,
    replicates: PyReadonlyArray3<f64>,
    sorted: PyReadonlyArray2<f64>,
    most: f64,
) -> PyResult<Array<'py, f64>> {
    let &[n_groups, n_columns, width] = replicates.shape() else {
        unreachable!("it has three axes")
    };
    let mut depths = vec![most; n_groups * width];
    let rows = replicates.as_slice()?.chunks(width).zip(sorted.as_slice()?.chunks(width));
    for (row, (values, sorted)) in rows.enumerate() {
        core::lower_depths(values, sorted, most, &mut depths[row / n_columns * width..][..width]);
    }
    Ok(depths.into_pyarray(py))
}
