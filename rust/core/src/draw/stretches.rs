//! The bootstrap of many units, a stretch at a time: first how many draws fall on each stretch,
//! and then on which of its units. A pass can follow while that stretch is still in the cache.

use super::Context;
use super::binomial::Counter;
use super::bootstrap::Filler;
use super::repeated::Split;
use crate::order::Column;
use crate::random::{Key, Purpose};
use crate::tile::Line;
use fearless_simd::{Simd, dispatch};
use std::ops::Range;

/// The rows of a stretch. Their lines take 4 MB.
const LENGTH: usize = 1 << 16;

/// The rows in falling order of score, and the places among those at which stretches end.
pub fn by_score(scores: Vec<f64>) -> (Vec<u32>, Vec<u32>) {
    let (mut order, mut ends) = (Vec::with_capacity(scores.len()), Vec::new());
    for tied in Column::new(scores).levels().rev() {
        if order.len() >= ends.last().map_or(0, |&end| end as usize) + LENGTH {
            ends.push(order.len() as u32);
        }
        order.extend(tied);
    }
    (order, ends)
}

/// A group's stretches, from the rows of the job at which one ends; None if it has just one.
pub fn within(ends: &[u32], rows: &Range<usize>) -> Option<Vec<Range<usize>>> {
    let inner =
        ends.iter().map(|&end| end as usize).filter(|&end| rows.start < end && end < rows.end);
    let marks = Vec::from_iter([rows.start].into_iter().chain(inner).chain([rows.end]));
    let stretches = marks.windows(2).map(|ends| ends[0] - rows.start..ends[1] - rows.start);
    (marks.len() > 2).then(|| stretches.collect())
}

pub fn fill(context: Context, stretches: &[Range<usize>], tile: &mut [Line]) {
    let mut room = vec![Line::zero(); longest(stretches)];
    each(Some(context), stretches, &mut room, &mut |number, lines| {
        tile[stretches[number].clone()].copy_from_slice(lines);
    });
}

pub fn longest(stretches: &[Range<usize>]) -> usize {
    stretches.iter().map(Range::len).max().unwrap_or(0)
}

/// Calls `visit` with each stretch's number and lines. `tile` has room for the longest.
/// Without a `context` they are those of the data.
pub fn each(
    context: Option<Context>,
    stretches: &[Range<usize>],
    tile: &mut [Line],
    visit: &mut dyn FnMut(usize, &[Line]),
) {
    let Some(context) = context else {
        tile.fill(Line::splat(1));
        return stretches
            .iter()
            .enumerate()
            .for_each(|(number, rows)| visit(number, &tile[..rows.len()]));
    };
    dispatch!(context.isa.0, simd => each_with(simd, &context, stretches, tile, visit))
}

#[inline(always)]
fn each_with<S: Simd>(
    simd: S,
    context: &Context,
    stretches: &[Range<usize>],
    tile: &mut [Line],
    visit: &mut dyn FnMut(usize, &[Line]),
) {
    let mut key = Key::new(context.seed, Purpose::Stretches, context.number);
    let mut counter = Counter::new(simd, &mut key);
    let mut filler = Filler::new(simd, context.tables, &mut key);
    let n_units = stretches.last().map_or(0.0, |last| last.end as f64);
    let mut split = Split::new(n_units, n_units);
    for (number, stretch) in stretches.iter().enumerate() {
        let lines = &mut tile[..stretch.len()];
        filler.fill_to(lines, &split.next(&mut counter, stretch.len() as f64));
        visit(number, lines);
    }
}
