//! Shuffles of the outcome within strata.
//!
//! With two kinds of outcome a shuffle is a reweighting: a row has a line for each kind, and in
//! each lane one of them is 1. Any other shuffle names the row that donates each row's outcome.

use super::set_sides;
use crate::design::{Buckets, Design};
use crate::random::{Key, Purpose, Stream, Streams, Uniform};
use crate::tile::Line;
use crate::{Isa, LANES, Lanes};
use bytemuck::cast;
use fearless_simd::{dispatch, prelude::*};

pub struct Shuffle {
    kind_of_unit: Vec<u32>,
    rows_of_unit: Buckets,
    /// For each stratum its units by kind, if the arrangements are few enough to try them all.
    enumerated: Option<Vec<Vec<Vec<u32>>>>,
    /// A row of each kind, if the shuffle is a reweighting.
    pub examples: Option<[u32; 2]>,
}

impl Shuffle {
    pub fn new(design: &Design, kind: &[u32], n_resamples: usize) -> Self {
        let mut kind_of_unit = vec![0; design.n_units()];
        for (&unit, &code) in design.unit.iter().zip(kind) {
            kind_of_unit[unit as usize] = code - kind[0];
        }
        let enumerated = enumerate(design, &kind_of_unit, n_resamples);
        let reweighting = enumerated.is_none()
            && design.n_units() == kind.len()
            && kind_of_unit.iter().all(|&kind| kind < 2);
        let second = kind.iter().position(|&code| code != kind[0]).filter(|_| reweighting);
        Self {
            kind_of_unit,
            rows_of_unit: Buckets::new(&design.unit),
            enumerated,
            examples: second.map(|row| [0, row as u32]),
        }
    }

    pub fn n_arrangements(&self) -> Option<usize> {
        self.enumerated.as_ref().map(|strata| {
            strata.iter().map(|kinds| orders(kinds.iter().map(Vec::len), usize::MAX)).product()
        })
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
        if let Some(strata) = &self.enumerated {
            let mut rest = number;
            for (stratum, kinds) in design.strata.iter().zip(strata) {
                let count = orders(kinds.iter().map(Vec::len), usize::MAX);
                unrank(kinds, count, rest % count, &mut units[stratum.clone()]);
                rest /= count;
            }
        } else {
            let mut stream = Stream::new(&mut Key::new(seed, Purpose::Shuffle, number));
            design.strata.iter().for_each(|stratum| stream.shuffle(&mut units[stratum.clone()]));
        }
        if design.strata.len() == 1 && units.len() == design.unit.len() {
            return units;
        }
        let mut donors = vec![0; design.unit.len()];
        for (rows, &donor) in self.rows_of_unit.iter().zip(&units) {
            for (&row, &from) in rows.iter().zip(self.rows_of_unit.get(donor as usize)) {
                donors[row as usize] = from;
            }
        }
        donors
    }
}

fn enumerate(design: &Design, kind_of_unit: &[u32], limit: usize) -> Option<Vec<Vec<Vec<u32>>>> {
    let mut total = 1usize;
    let mut strata = Vec::new();
    for stratum in &design.strata {
        let kind = |unit: &u32| kind_of_unit[*unit as usize];
        let mut units: Vec<u32> = (stratum.start as u32..stratum.end as u32).collect();
        units.sort_by_key(kind);
        let kinds = units.chunk_by(|a, b| kind(a) == kind(b));
        total = total.saturating_mul(orders(kinds.clone().map(<[u32]>::len), limit));
        if total > limit {
            return None;
        }
        strata.push(kinds.map(Vec::from).collect());
    }
    Some(strata)
}

/// The distinct orders of a multiset with these counts, or some number past `limit`.
fn orders(counts: impl Iterator<Item = usize>, limit: usize) -> usize {
    let (mut orders, mut placed) = (1, 0);
    for alike in counts.flat_map(|count| 1..=count) {
        placed += 1;
        orders = orders * placed / alike;
        if orders > limit {
            break;
        }
    }
    orders
}

/// Writes order number `rank` of the `count` distinct ones.
fn unrank(kinds: &[Vec<u32>], mut count: usize, mut rank: usize, out: &mut [u32]) {
    let mut left: Vec<usize> = kinds.iter().map(Vec::len).collect();
    for (place, places_left) in out.iter_mut().zip((1..=left.iter().sum()).rev()) {
        for (units, left) in kinds.iter().zip(&mut left) {
            let starting_so = count * *left / places_left;
            if rank < starting_so {
                *left -= 1;
                (*place, count) = (units[*left], starting_so);
                break;
            }
            rank -= starting_so;
        }
    }
}
