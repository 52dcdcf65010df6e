//! Replicate weights: factors by unit, under which each stratum keeps its total.
//!
//! A group may be a *domain*, which holds only some of a stratum's units. The others are drawn, or
//! left out, all the same.

use super::Context;
use super::binomial::Counter;
use super::bootstrap::Filler;
use super::repeated::{POOL, Repeated, Split};
use crate::design::Design;
use crate::random::{Key, Purpose};
use crate::tile::Line;
use crate::{LANES, Lanes, Table};
use fearless_simd::{Simd, dispatch};
use std::iter::repeat_n;
use std::ops::Range;

/// Gives the cohort a stream of its own.
const OF_THE_COHORT: u64 = 0x636f_686f_7274_0000;

pub struct Strata {
    /// By line, the units that it stands for.
    copies: Vec<f64>,
    each: Vec<Stratum>,
}

struct Stratum {
    lines: Range<usize>,
    /// Its units in the whole sample, and in a cohort from which they were sampled.
    size: f64,
    in_cohort: f64,
}

impl Stratum {
    /// All but one of its units; a lone one stays.
    fn n_kept(&self) -> f64 {
        (self.size - 1.0).max(1.0)
    }

    /// By which those make up for the one.
    fn factor(&self) -> f64 {
        self.size / self.n_kept()
    }

    fn split(&self) -> Split {
        Split::new(self.size, self.n_kept())
    }
}

impl Strata {
    pub fn new(design: &Design, table: &Table, first_row: usize, copies: Option<&[f64]>) -> Self {
        let copies = copies.map_or_else(|| vec![1.0; design.n_units()], Vec::from);
        let mut row_of = vec![0; design.n_units()];
        design.unit.iter().zip(first_row..).for_each(|(&unit, row)| row_of[unit as usize] = row);
        let stratum = |lines: &Range<usize>| {
            let own = |by_row: &Option<Vec<f64>>| by_row.as_ref().map(|x| x[row_of[lines.start]]);
            let size = own(&table.stratum_size).unwrap_or(copies[lines.clone()].iter().sum());
            Stratum { lines: lines.clone(), size, in_cohort: own(&table.in_cohort).unwrap_or(size) }
        };
        let each = design.strata.iter().map(stratum).collect();
        Self { copies, each }
    }
}

/// Rao and Wu's bootstrap, of one unit fewer than each stratum has. Its tiles hold the counts, which
/// are quicker to read than floats; a row's weight takes its line's factor.
pub struct RaoWu {
    strata: Strata,
    pub factor: Vec<f64>,
}

impl RaoWu {
    pub fn new(strata: Strata) -> Self {
        let of_lines = |one: &Stratum| repeat_n(one.factor(), one.lines.len());
        Self { factor: strata.each.iter().flat_map(of_lines).collect(), strata }
    }

    pub fn fill(&self, context: Context, tile: &mut [Line]) {
        dispatch!(context.isa.0, simd => self.fill_with(simd, context, tile));
    }

    #[inline(always)]
    fn fill_with<S: Simd>(&self, simd: S, context: Context, tile: &mut [Line]) {
        let mut key = Key::new(context.seed, Purpose::Repeated, context.number);
        let mut counter = Counter::new(simd, &mut key);
        let mut filler = Filler::new(simd, context.tables, &mut key);
        for stratum in &self.strata.each {
            let mut split = stratum.split();
            for lines in tile[stratum.lines.clone()].chunks_mut(POOL) {
                filler.fill_to(lines, &split.next(&mut counter, lines.len() as f64));
            }
        }
    }
}

/// The same, with the strata's counts in a cohort drawn too, so that each lane has its own factors.
pub struct TwoPhase {
    strata: Strata,
    draws: Repeated,
    cohort: f64,
}

impl TwoPhase {
    pub fn new(strata: Strata, cohort: f64) -> Self {
        let splits = strata.each.iter().map(|one| (one.lines.clone(), one.split()));
        Self { draws: Repeated::of_splits(splits, &strata.copies), strata, cohort }
    }

    pub fn fill(&self, context: Context, design: &Design, tile: &mut [Lanes]) {
        self.draws.fill(context, design, &self.strata.copies, tile);
        dispatch!(context.isa.0, simd => self.rescale(simd, context, tile));
    }

    #[inline(always)]
    fn rescale<S: Simd>(&self, simd: S, context: Context, tile: &mut [Lanes]) {
        let mut key = Key::new(context.seed ^ OF_THE_COHORT, Purpose::Repeated, context.number);
        let mut counter = Counter::new(simd, &mut key);
        let mut cohort = Split::new(self.cohort, self.cohort);
        for stratum in &self.strata.each {
            let drawn = cohort.next(&mut counter, stratum.in_cohort);
            let factor = Lanes::from_fn(|l| stratum.factor() * (drawn[l] / stratum.in_cohort));
            for line in &mut tile[stratum.lines.clone()] {
                *line = Lanes::from_fn(|l| line[l] * factor[l]);
            }
        }
    }
}

/// The jackknife that surveys call JKn: each unit is left out in turn, and the rest of its stratum
/// make up for it.
pub struct LeaveOneOut {
    strata: Strata,
    /// By replicate: the unit's stratum, and its line if the group holds it.
    left_out: Vec<(u32, Option<usize>)>,
}

impl LeaveOneOut {
    pub fn new(strata: Strata) -> Self {
        let mut left_out = Vec::new();
        for (stratum, number) in strata.each.iter().zip(0..).filter(|(one, _)| one.size > 1.0) {
            let copies = |line| repeat_n(Some(line), strata.copies[line] as usize);
            let units = stratum.lines.clone().flat_map(copies).chain(std::iter::repeat(None));
            left_out.extend(units.take(stratum.size as usize).map(|line| (number, line)));
        }
        Self { strata, left_out }
    }

    pub fn stratum_of_each(&self) -> Vec<u32> {
        self.left_out.iter().map(|&(stratum, _)| stratum).collect()
    }

    pub fn fill(&self, number: usize, tile: &mut [Lanes]) {
        tile.iter_mut().zip(&self.strata.copies).for_each(|(line, &x)| *line = Lanes::splat(x));
        let own = self.left_out.chunks(LANES).nth(number).unwrap_or_default();
        let mut first = 0;
        for run in own.chunk_by(|a, b| a.0 == b.0) {
            for (lane, line) in (first..).zip(run).filter_map(|(l, one)| Some((l, one.1?))) {
                tile[line][lane] -= 1.0;
            }
            let (stratum, lanes) = (&self.strata.each[run[0].0 as usize], first..first + run.len());
            let makes_up = stratum.factor();
            let factor = Lanes::from_fn(|l| if lanes.contains(&l) { makes_up } else { 1.0 });
            for line in &mut tile[stratum.lines.clone()] {
                *line = Lanes::from_fn(|l| line[l] * factor[l]);
            }
            first = lanes.end;
        }
    }
}
