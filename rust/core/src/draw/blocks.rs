//! The circular block bootstrap: runs of consecutive units, from starts that are drawn uniformly.

use super::binomial::Counter;
use super::repeated::Split;
use super::{Context, bootstrap};
use crate::random::{Key, Purpose, Stream, Streams, Uniform};
use crate::tile::Line;
use crate::{LANES, Lanes};
use fearless_simd::{Simd, dispatch};
use std::ops::Range;

/// Starts are shared out among stretches of so many lines, which stay in a near cache.
const STRETCH: usize = 512;
/// With fewer, the lanes' numbers would differ too much to be drawn side by side.
const STARTS_IN_A_STRETCH: usize = 128;

/// The lines of each stratum are in order of time.
pub fn fill(context: Context, strata: &[Range<usize>], length: usize, tile: &mut [Line]) {
    if length == 1 {
        return bootstrap::fill(context, strata, tile);
    }
    let mut key = Key::new(context.seed, Purpose::Blocks, context.number);
    for stratum in strata {
        let lines = &mut tile[stratum.clone()];
        let length = length.min(lines.len());
        dispatch!(context.isa.0, simd => fill_circle(simd, &mut key, length, lines));
    }
}

/// Counts the blocks that start at each unit, and then those that reach it.
#[inline(always)]
fn fill_circle<S: Simd>(simd: S, key: &mut Key, length: usize, lines: &mut [Line]) {
    let (mut streams, mut spare) = (Streams::new(simd, key), Stream::new(key));
    let (n, units) = (lines.len(), Uniform(lines.len() as u32));
    let (mut counter, mut split) =
        (Counter::new(simd, key), Split::new(n as f64, (n / length) as f64));
    for stretch in lines.chunks_mut(STRETCH.max(STARTS_IN_A_STRETCH * length)) {
        let n_starts = split.next(&mut counter, stretch.len() as f64);
        let n_starts = Lanes::from_fn(|l| n_starts[l] as u32);
        stretch.fill(Line::zero());
        for done in 0..n_starts.iter().copied().max().unwrap_or(0) {
            let starts = streams.below(Uniform(stretch.len() as u32), &mut spare);
            let is_due = Line::from_fn(|l| u8::from(done < n_starts[l]));
            (0..LANES).for_each(|l| stretch[starts[l] as usize][l] += is_due[l]);
        }
    }
    let (mut recent, mut open) = (lines[n - length..].to_vec(), Line::zero());
    recent.iter().for_each(|starts| open.add(|l| starts[l]));
    for stretch in lines.chunks_mut(length) {
        for (line, ended) in stretch.iter_mut().zip(&mut recent) {
            open = Line::from_fn(|l| open[l] - ended[l] + line[l]);
            (*ended, *line) = (*line, open);
        }
    }
    // A last, shorter block makes the total exact.
    for l in 0..LANES {
        let start = spare.below(units);
        (start..n).chain(0..start).take(n % length).for_each(|at| lines[at][l] += 1);
    }
}
