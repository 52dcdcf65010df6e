//! The circular block bootstrap: runs of consecutive units, from starts that are drawn uniformly.

use super::Context;
use crate::LANES;
use crate::random::{Key, Purpose, Stream, Streams, Uniform};
use crate::simd::prefetch;
use crate::tile::Line;
use fearless_simd::{Simd, dispatch};
use std::ops::Range;

/// The lines of each stratum are in order of time.
pub fn fill(context: Context, strata: &[Range<usize>], length: usize, tile: &mut [Line]) {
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
    let (mut streams, mut spare, mut words) = (Streams::new(simd, key), Stream::new(key), vec![]);
    let (n, units) = (lines.len(), Uniform(lines.len() as u32));
    lines.fill(Line::zero());
    let mut next = units.of_lanes(streams.words(&mut words, LANES), &mut spare);
    for _ in 0..n / length {
        let starts = next;
        next = units.of_lanes(streams.words(&mut words, LANES), &mut spare);
        next.iter().for_each(|&start| prefetch(lines, start as usize));
        (0..LANES).for_each(|l| lines[starts[l] as usize][l] += 1);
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
