//! Exact multinomial counts within each stratum.
//!
//! Given their total, Poisson counts are multinomial. Adding uniform draws, or removing drawn
//! items uniformly, keeps them so, and about √n of those bring a lane to exactly n.

use super::Context;
use super::poisson::{BLOCK, LARGEST_COUNT, PoissonTables};
use crate::random::{Key, Purpose, Stream, Streams, Uniform};
use crate::simd::{AHEAD, prefetch};
use crate::tile::Line;
use crate::{LANES, Lanes};
use bytemuck::{cast, cast_slice_mut};
use fearless_simd::{dispatch, i8x64, prelude::*};
use std::ops::Range;

/// Up to this size it is quicker to compare every draw with every unit.
const TINY: usize = 30;
/// Up to this size the lines are in a near cache.
const NEAR: usize = 1 << 14;

/// Below this size, lines with totals of their own are quicker to draw one unit at a time.
const SMALL: usize = 128;

pub fn fill(context: Context, strata: &[Range<usize>], tile: &mut [Line]) {
    dispatch!(context.isa.0, simd => fill_strata(simd, &context, strata, tile));
}

#[inline(always)]
fn fill_strata<S: Simd>(simd: S, context: &Context, strata: &[Range<usize>], tile: &mut [Line]) {
    let mut key = Key::new(context.seed, Purpose::Bootstrap, context.number);
    let mut filler = Filler::new(simd, context.tables, &mut key);
    let mut draws = [i8x64::splat(simd, 0); TINY];
    for stratum in strata.iter().filter(|lines| !lines.is_empty()) {
        let lines = &mut tile[stratum.clone()];
        if lines.len() <= TINY {
            fill_tiny(lines, &mut filler.streams, &mut draws);
        } else {
            filler.fill(lines, Some(lines.len()), &Lanes::splat(lines.len() as u32));
        }
    }
}

/// Random streams, and the working memory of a draw.
pub struct Filler<'a, S: Simd> {
    tables: &'a PoissonTables,
    streams: Streams<S>,
    spare: Stream,
    words: Vec<[u32; 16]>,
    short: Vec<u8>,
    cells: Vec<u32>,
}

impl<'a, S: Simd> Filler<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, tables: &'a PoissonTables, key: &mut Key) -> Self {
        let (streams, spare) = (Streams::new(simd, key), Stream::new(key));
        let (words, short) = (Vec::with_capacity(128), Vec::with_capacity(2048));
        Self { tables, streams, spare, words, short, cells: Vec::new() }
    }

    /// Multinomial counts, with a total for each lane that is about the number of lines.
    #[inline(always)]
    pub fn fill_to(&mut self, lines: &mut [Line], totals: &Lanes) {
        // The rate for a smaller size falls further short, as totals that vary need.
        let size = (lines.len() >= SMALL).then_some(lines.len() / 3);
        self.fill(lines, size, &Lanes::from_fn(|l| totals[l] as u32));
    }

    /// Starts from Poisson counts at the rate for a `size`, or without one from nothing.
    #[inline(always)]
    fn fill(&mut self, lines: &mut [Line], size: Option<usize>, wanted: &Lanes<u32>) {
        let Self { tables, streams, spare, words, short, cells } = self;
        let (mut totals, mut bound) = (Lanes::<u32>::zero(), 0);
        let mut rest = &mut *lines;
        while let Some(size) = size.filter(|_| !rest.is_empty()) {
            let block;
            (block, rest) = rest.split_at_mut(BLOCK.min(1 << rest.len().ilog2()));
            bound = tables.for_size(size).fill(block, streams, spare, words, bound);
            add_up(streams.simd, block, &mut totals);
        }
        rest.fill(Line::zero());

        let n_short = list_shortfalls(&totals, wanted, short);
        let drawn = streams.words(words, n_short);
        if lines.len() <= NEAR && locate(Uniform(lines.len() as u32), short, drawn, cells) {
            add_at(lines, &cells[..n_short]);
        } else {
            top_up(lines, short, drawn, spare);
        }
        for lane in (0..LANES).filter(|&lane| totals[lane] > wanted[lane]) {
            remove(lines, lane, totals[lane] - wanted[lane], bound, spare);
        }
    }
}

#[inline(always)]
fn add_up<S: Simd>(simd: S, block: &[Line], totals: &mut Lanes<u32>) {
    const PER_BYTE: usize = 8;
    const { assert!(PER_BYTE * LARGEST_COUNT < 256) };
    let mut block_total = Lanes::<u16>::zero();
    for lines in block.chunks(PER_BYTE) {
        let mut sum = i8x64::splat(simd, 0);
        for &line in lines {
            sum += i8x64::load_array(simd, cast(line));
        }
        let sum: Line = cast(sum.to_array());
        block_total.add(|l| sum[l].into());
    }
    totals.add(|l| block_total[l].into());
}

/// Writes each lane's number once for every draw that it lacks, and returns how many that makes.
/// One flat list spares the top-up a mispredicted branch per lane.
#[inline(always)]
fn list_shortfalls(totals: &Lanes<u32>, wanted: &Lanes<u32>, list: &mut Vec<u8>) -> usize {
    const STRIDE: usize = 64;
    let lacking = Lanes::from_fn(|l| wanted[l].saturating_sub(totals[l]));
    let len = lacking.iter().sum::<u32>() as usize;
    list.resize(list.len().max(len + STRIDE), 0);
    let mut start = 0;
    for lane in 0..LANES {
        let end = start + lacking[lane] as usize;
        loop {
            list[start..start + STRIDE].fill(lane as u8);
            start += STRIDE;
            if start >= end {
                break;
            }
        }
        start = end;
    }
    len
}

/// The byte of the tile that each word would add to. False if some word may have to be redrawn.
#[inline(always)]
fn locate(units: Uniform, lanes: &[u8], words: &[u32], cells: &mut Vec<u32>) -> bool {
    cells.resize(cells.len().max(words.len()), 0);
    let mut least = u32::MAX;
    for ((cell, &word), &lane) in cells.iter_mut().zip(words).zip(lanes) {
        let product = u64::from(word) * u64::from(units.0);
        *cell = (product >> 32) as u32 * LANES as u32 + u32::from(lane);
        least = least.min(product as u32);
    }
    least >= units.0
}

#[inline(never)]
fn add_at(lines: &mut [Line], cells: &[u32]) {
    let bytes: &mut [u8] = cast_slice_mut(lines);
    let (octets, rest) = cells.as_chunks::<8>();
    for octet in octets {
        octet.iter().for_each(|&cell| bytes[cell as usize] += 1);
    }
    rest.iter().for_each(|&cell| bytes[cell as usize] += 1);
}

/// Adds a uniform draw for each word, in the lane listed beside it.
#[inline(never)]
fn top_up(lines: &mut [Line], lanes: &[u8], words: &[u32], spare: &mut Stream) {
    let units = Uniform(lines.len() as u32);
    let far = if lines.len() > NEAR { words.len().saturating_sub(AHEAD) } else { 0 };
    for ((&word, &lane), &later) in words[..far].iter().zip(lanes).zip(words.iter().skip(AHEAD)) {
        prefetch(lines, ((u64::from(later) * u64::from(units.0)) >> 32) as usize);
        lines[units.of(word, spare)][usize::from(lane) % LANES] += 1;
    }
    for (&word, &lane) in words[far..].iter().zip(&lanes[far..]) {
        lines[units.of(word, spare)][usize::from(lane) % LANES] += 1;
    }
}

/// Removes drawn items uniformly: a unit is accepted with a chance in proportion to its count.
#[inline(never)]
fn remove(lines: &mut [Line], lane: usize, mut excess: u32, bound: u8, spare: &mut Stream) {
    let (units, copies) = (Uniform(lines.len() as u32), Uniform(bound.into()));
    // A stream whose address is never taken stays in registers.
    let mut stream = spare.fork();
    while excess > 0 {
        let word = stream.word();
        let count = &mut lines[units.of(word as u32, spare)][lane];
        let hit = copies.of((word >> 32) as u32, spare) < usize::from(*count);
        *count -= u8::from(hit);
        excess -= u32::from(hit);
    }
}

/// Gives each unit an equal span of byte values, and counts the n draws that fall in each.
#[inline(always)]
fn fill_tiny<S: Simd>(lines: &mut [Line], streams: &mut Streams<S>, draws: &mut [i8x64<S>]) {
    let (simd, n) = (streams.simd, lines.len());
    if n == 1 {
        lines[0] = Line::splat(1);
        return;
    }
    let span = 256 / n;
    let floor = |unit: usize| (128 - (span * (unit + 1)) as i32) as i8;
    let lowest = i8x64::splat(simd, floor(n - 1));
    for draw in &mut draws[..n] {
        *draw = streams.bytes();
        // Unless the spans fill the byte some lane is likely to miss, so retry once before looking.
        let mut missed = !n.is_power_of_two();
        while missed {
            *draw = lowest.simd_gt(*draw).select(streams.bytes(), *draw);
            missed = lowest.simd_gt(*draw).any_true();
        }
    }
    let mut below_previous = i8x64::splat(simd, n as i8);
    for (unit, line) in lines.iter_mut().enumerate() {
        let floor = i8x64::splat(simd, floor(unit));
        let mut below = i8x64::splat(simd, 0);
        for &draw in &draws[..n] {
            below -= floor.simd_gt(draw).to_vector();
        }
        *line = cast((below_previous - below).to_array());
        below_previous = below;
    }
}
