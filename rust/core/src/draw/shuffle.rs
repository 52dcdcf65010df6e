//! Shuffles of the outcome within strata.
//!
//! With two kinds of outcome a shuffle is a reweighting: a row has a line for each kind, and in
//! each lane one of them is 1. Any other shuffle names the row that donates each row's outcome.

use super::enumeration::Enumeration;
use super::set_sides;
use crate::design::{Buckets, Design};
use crate::random::{Key, Purpose, Stream, Streams, Uniform};
use crate::sample::pick;
use crate::tile::Line;
use crate::{Isa, LANES, Lanes};
use bytemuck::cast;
use fearless_simd::{dispatch, prelude::*};
use std::collections::HashMap;
use std::ops::Range;

pub struct Shuffle {
    kind_of_unit: Vec<u32>,
    /// By unit, block and kind.
    rows: Vec<u32>,
    /// Where each unit's are among `rows`.
    places: Vec<Range<usize>>,
    /// The same for each block of a cluster in which the order matters.
    runs: Vec<Range<usize>>,
    /// The orders of the units and of their rows, if they are few enough to try them all.
    enumerated: Option<[Enumeration; 2]>,
    /// A row of each kind, if the shuffle is a reweighting.
    pub examples: Option<[u32; 2]>,
}

impl Shuffle {
    pub fn new(design: &Design, kind: &[u32], block: Option<&[u32]>, n_resamples: usize) -> Self {
        let block_of = |row: &u32| block.map(|block| block[*row as usize]);
        let (mut rows, mut places, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for own in Buckets::new(&design.unit).iter() {
            let mut start = rows.len();
            rows.extend(own);
            places.push(start..rows.len());
            rows[start..].sort_by_key(|row| (block_of(row), kind[*row as usize]));
            for run in rows[start..].chunk_by(|a, b| block_of(a) == block_of(b)) {
                if kind[run[0] as usize] != kind[run[run.len() - 1] as usize] {
                    runs.push(start..start + run.len());
                }
                start += run.len();
            }
        }
        let are_rows = places.len() == kind.len();
        let kind_of_unit = if are_rows {
            rows.iter().map(|&row| kind[row as usize] - kind[0]).collect()
        } else {
            numbered(places.iter().map(|places| pick(kind, &rows[places.clone()])))
        };
        let units = Vec::from_iter(0..places.len() as u32);
        let enumerated = Enumeration::new(&units, &design.strata, &kind_of_unit, n_resamples)
            .and_then(|of_units| {
                let of_rows = Enumeration::new(&rows, &runs, kind, n_resamples / of_units.count)?;
                Some([of_units, of_rows])
            });
        let reweighting =
            enumerated.is_none() && are_rows && kind_of_unit.iter().all(|&kind| kind < 2);
        let second = kind.iter().position(|&code| code != kind[0]).filter(|_| reweighting);
        let examples = second.map(|row| [0, row as u32]);
        Self { kind_of_unit, rows, places, runs, enumerated, examples }
    }

    pub fn n_arrangements(&self) -> Option<usize> {
        self.enumerated.as_ref().map(|[of_units, of_rows]| of_units.count * of_rows.count)
    }

    pub fn observe(&self, sides: &mut [[Line; 2]]) {
        for (sides, &kind) in sides.iter_mut().zip(&self.kind_of_unit) {
            *sides = set_sides(Line::splat(kind as u8));
        }
    }

    pub fn fill(
        &self,
        isa: Isa,
        design: &Design,
        seed: u64,
        number: usize,
        sides: &mut [[Line; 2]],
    ) {
        let mut key = Key::new(seed, Purpose::Shuffle, number);
        dispatch!(isa.0, simd => self.deal(simd, design, &mut key, sides));
    }

    /// Tosses a coin for each cell, a little short of the rarer kind's share, then flips random
    /// cells until the total is right. Every step treats the units alike, so all sets are as likely.
    #[inline(always)]
    fn deal<S: Simd>(&self, simd: S, design: &Design, key: &mut Key, sides: &mut [[Line; 2]]) {
        let (mut streams, mut spare) = (Streams::new(simd, key), Stream::new(key));
        for stratum in &design.strata {
            let (units, n) = (&mut sides[stratum.clone()], stratum.len() as u32);
            let second: u32 = self.kind_of_unit[stratum.clone()].iter().sum();
            let (rare, wanted) = if 2 * second <= n { (1, second) } else { (0, n - second) };
            let shortfall = (f64::from(wanted) * f64::from(n - 2 * wanted) / f64::from(n)).sqrt();
            let cut = ((256.0 * (f64::from(wanted) - shortfall) / f64::from(n)) as i32 - 128) as i8;

            let mut totals = Lanes::<u32>::zero();
            for block in units.chunks_mut(255) {
                let mut block_total = Line::zero();
                for unit in block {
                    let heads: Line =
                        cast((streams.bytes().simd_lt(cut).to_vector() & 1).to_array());
                    block_total.add(|l| heads[l]);
                    [unit[1 - rare], unit[rare]] = set_sides(heads);
                }
                totals.add(|l| block_total[l].into());
            }
            for lane in 0..LANES {
                let to = if totals[lane] < wanted { rare } else { 1 - rare };
                let mut flips = totals[lane].abs_diff(wanted);
                while flips > 0 {
                    let unit = &mut units[spare.below(Uniform(n))];
                    flips -= u32::from(unit[1 - to][lane]);
                    (unit[to][lane], unit[1 - to][lane]) = (1, 0);
                }
            }
        }
    }

    /// Donors that give each unit the kind that it was dealt in a tile.
    pub fn donors_for(&self, design: &Design, dealt: impl Fn(usize) -> u8) -> Vec<u32> {
        let examples = self.examples.unwrap_or_default();
        design.unit.iter().map(|&unit| examples[usize::from(dealt(unit as usize))]).collect()
    }

    /// The row whose outcome each row takes in arrangement `number`.
    pub fn donors(&self, design: &Design, seed: u64, number: usize) -> Vec<u32> {
        let mut units: Vec<u32> = (0..design.n_units() as u32).collect();
        let mut given = if self.runs.is_empty() { Vec::new() } else { self.rows.clone() };
        if let Some([of_units, of_rows]) = &self.enumerated {
            of_units.arrange(number % of_units.count, &mut units);
            of_rows.arrange(number / of_units.count, &mut given);
        } else {
            let mut stream = Stream::new(&mut Key::new(seed, Purpose::Shuffle, number));
            design.strata.iter().for_each(|stratum| stream.shuffle(&mut units[stratum.clone()]));
            self.runs.iter().for_each(|run| stream.shuffle(&mut given[run.clone()]));
        }
        if design.strata.len() == 1 && units.len() == design.unit.len() {
            return units;
        }
        let given = if self.runs.is_empty() { &self.rows } else { &given };
        let mut donors = vec![0; design.unit.len()];
        for (places, &donor) in self.places.iter().zip(&units) {
            let from = &given[self.places[donor as usize].clone()];
            for (&row, &from) in self.rows[places.clone()].iter().zip(from) {
                donors[row as usize] = from;
            }
        }
        donors
    }
}

/// Numbers the distinct lists in order of first appearance.
fn numbered(lists: impl Iterator<Item = Vec<u32>>) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let number = |list| {
        let next = numbers.len() as u32;
        *numbers.entry(list).or_insert(next)
    };
    lists.map(number).collect()
}
