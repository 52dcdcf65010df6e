//! Functions of the data's columns. `ends` are those of stretches of rows that are taken alone.

use crate::Array;
use crate::convert::{Codes, Floats, Kernel, copy};
use bootscore_core::{self as core, Cells, Column, Key};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use std::ops::Range;

/// A column with the kernel that reads it, and that kernel's outcome.
type Reading<'py> = (Floats<'py>, Kernel, Option<Floats<'py>>);

#[pyfunction]
pub fn cells<'py>(
    py: Python<'py>,
    readings: Vec<Reading<'py>>,
    values: Vec<Floats<'py>>,
    codes: Vec<Codes<'py>>,
    are_alike: bool,
    most: usize,
) -> PyResult<Option<[Array<'py, u32>; 3]>> {
    let kernels = readings.iter().map(|one| one.1.to_core()).collect::<PyResult<Vec<_>>>()?;
    let mut keys = Vec::new();
    for ((column, _, outcome), kernel) in readings.iter().zip(&kernels) {
        let outcome = outcome.as_ref().map_or(Ok(&[][..]), |outcome| outcome.as_slice())?;
        keys.push(kernel.key(column.as_slice()?, outcome, are_alike));
    }
    for column in &values {
        keys.push(Key::Values(column.as_slice()?));
    }
    for column in &codes {
        keys.push(Key::Codes(column.as_slice()?));
    }
    Ok(py.detach(|| Cells::of(&keys, most)).map(|Cells { of_row, first_row, size }| {
        [of_row, first_row, size].map(|values| values.into_pyarray(py))
    }))
}

#[pyfunction]
pub fn by_score<'py>(py: Python<'py>, scores: Floats) -> [Array<'py, u32>; 2] {
    let scores = copy(scores);
    let (order, ends) = py.detach(|| core::by_score(scores));
    [order, ends].map(|rows| rows.into_pyarray(py))
}

#[pyfunction]
pub fn midranks<'py>(
    py: Python<'py>,
    values: Floats,
    frequency: Option<Floats>,
    ends: Vec<usize>,
) -> Array<'py, f64> {
    let (values, frequency) = (copy(values), frequency.map(copy));
    let ranks = |rows: Range<usize>| {
        let copies = |row| frequency.as_ref().map_or(1.0, |all| all[rows.start + row]);
        Column::new(values[rows.clone()].to_vec()).midranks_by(copies)
    };
    py.detach(|| Vec::from_iter(ranges(&ends).flat_map(ranks))).into_pyarray(py)
}

#[pyfunction]
pub fn placements<'py>(
    py: Python<'py>,
    outcome: Floats,
    scores: Floats,
    frequency: Option<Floats>,
    ends: Vec<usize>,
) -> PyResult<[Array<'py, f64>; 3]> {
    let (outcome, scores, frequency) =
        (outcome.as_slice()?, scores.as_slice()?, frequency.map(copy));
    let [mut aucs, mut rarer, mut terms] = [const { Vec::new() }; 3];
    py.detach(|| {
        for rows in ranges(&ends) {
            let copies = frequency.as_ref().map(|all| &all[rows.clone()]);
            let found = core::placements(&outcome[rows.clone()], scores[rows].to_vec(), copies);
            aucs.push(found.auc);
            rarer.push(found.rarer_class);
            if terms.is_empty() { terms = found.terms } else { terms.extend(found.terms) }
        }
    });
    Ok([aucs, rarer, terms].map(|values| values.into_pyarray(py)))
}

fn ranges(ends: &[usize]) -> impl Iterator<Item = Range<usize>> {
    [&0].into_iter().chain(ends).zip(ends).map(|(&start, &end)| start..end)
}
