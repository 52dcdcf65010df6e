//! How alike the predictions of one class are within a cluster, and so how many may fail together.

use super::cell::copies;
use crate::Table;
use crate::order::Column;
use crate::sample::pick;
use rustc_hash::FxHashMap;

/// Of more rows than this, runs of neighbours are taken at even steps.
const ENOUGH: usize = 1 << 14;
const RUN: usize = 128;

/// The intraclass correlation of ranks: 1 for copies, and 0 for independent rows. Rows that all
/// agree show nothing, so it starts from 1, with the weight of one row.
pub fn likeness<'a>(
    table: &Table,
    cluster: &[u32],
    classes: impl Iterator<Item = (&'a [u32], &'a [f64])>,
) -> f64 {
    let (mut products, mut most, mut informative) = (0.0, 0.0, 0.0);
    for (rows, predictions) in classes {
        let runs = rows.chunks(RUN).step_by(rows.len().div_ceil(ENOUGH).max(1));
        let rows = Vec::from_iter(runs.flatten().copied());
        let column = Column::new(pick(predictions, &rows));
        let size_of = |at: usize| copies(table, rows[at]);
        let tied = column.levels().map(|level| level.iter().map(|&at| size_of(at as usize)).sum());
        let size: f64 = (0..rows.len()).map(size_of).sum();
        informative += size - tied.fold(0.0, f64::max);

        // By cluster: its rows, and the sums of their centred ranks and of the squares.
        let mut sums = FxHashMap::<u32, [f64; 3]>::default();
        for (at, rank) in column.midranks_by(size_of).into_iter().enumerate() {
            let (sum, x) = (sums.entry(cluster[rows[at] as usize]).or_default(), rank / size - 0.5);
            sum.iter_mut().zip([1.0, x, x * x]).for_each(|(sum, term)| *sum += size_of(at) * term);
        }
        // In a fixed order, so that every machine rounds alike.
        for row in &rows {
            let [count, total, squares] = sums.remove(&cluster[*row as usize]).unwrap_or_default();
            products += total * total - squares;
            most += (count - 1.0) * squares;
        }
    }
    let seen = if most > 0.0 { (products / most).clamp(0.0, 1.0) } else { 1.0 };
    (informative * seen + 1.0) / (informative + 1.0)
}
