//! Row weights as a pass sees them, and the sums that most metrics are made of.
//!
//! A row's weight in a lane is its unit's count, times its sample weight, times its censoring
//! weight. Each pass is compiled for the three cases, and for wide counts; plain counts add up
//! as narrow integers.

use crate::lanes::Number;
use crate::simd::{AHEAD, WIDE_AHEAD, prefetch};
use crate::tile::{Line, Tile};
use crate::{Isa, LANES, Lanes};
use std::ops::Range;

/// Rows whose counts surely sum within 15 bits.
pub const SHORT_RUN: usize = 128;

/// Rows in the order in which a pass reads them.
#[derive(Default)]
pub struct Rows {
    /// Padded, so that looking ahead stays in bounds.
    line: Vec<u32>,
    scale: Vec<f64>,
    slot: Vec<u32>,
}

impl Rows {
    /// `scale` and `slot` may be empty if the weights do not use them.
    pub fn new(mut line: Vec<u32>, scale: Vec<f64>, slot: Vec<u32>) -> Self {
        line.extend([0; AHEAD]);
        Self { line, scale, slot }
    }

    /// Whether these rows read each of the first lines of a tile exactly once.
    pub fn is_permutation(&self) -> bool {
        let mut seen = vec![false; self.all().end];
        let first_time = |&line: &u32| {
            seen.get_mut(line as usize).is_some_and(|seen| !std::mem::replace(seen, true))
        };
        self.line[self.all()].iter().all(first_time)
    }

    #[inline(always)]
    pub fn all(&self) -> Range<usize> {
        0..self.line.len().saturating_sub(AHEAD)
    }
}

/// The resamples of one tile.
#[derive(Clone, Copy)]
pub struct Resamples<'a> {
    pub tile: &'a [Line],
    /// These take its place, if there are any.
    pub wide: &'a [Lanes],
    pub donors: &'a [u32],
    /// Whether the counts of every lane sum to the number of lines.
    pub is_full: bool,
    /// Whether every lane holds the same counts, so that one can stand for all.
    pub lanes_are_alike: bool,
    /// Inverse probabilities of censoring; a row names its slot.
    pub inverse: &'a [Lanes],
    pub isa: Isa,
}

impl<'a> Resamples<'a> {
    pub fn of(tile: Tile<'a>, isa: Isa) -> Self {
        let none = Self {
            tile: &[],
            wide: &[],
            donors: &[],
            is_full: false,
            lanes_are_alike: false,
            inverse: &[],
            isa,
        };
        match tile {
            Tile::Counts(tile) => Self { tile, ..none },
            Tile::Wide(wide) => Self { wide, ..none },
            Tile::Donors(donors) => Self { donors, ..none },
        }
    }

    #[inline(always)]
    fn line(self, rows: &Rows, at: usize) -> &'a Line {
        prefetch(self.tile, rows.line[at + AHEAD] as usize);
        &self.tile[rows.line[at] as usize]
    }
}

pub trait Weights: Copy {
    /// Holds twice the weight of `SHORT_RUN` rows.
    type Short: Number;
    /// Holds the weight of all rows.
    type Long: Number + From<Self::Short>;

    fn resamples(&self) -> Resamples<'_>;

    /// The weight of row `at` in each lane.
    fn row(&self, rows: &Rows, at: usize) -> impl Fn(usize) -> Self::Short;

    #[inline(always)]
    fn sum(&self, rows: &Rows, range: Range<usize>) -> Lanes {
        let mut total = Lanes::ZERO;
        for start in range.clone().step_by(SHORT_RUN) {
            let mut run = Lanes::<Self::Short>::zero();
            for at in start..range.end.min(start + SHORT_RUN) {
                run.add(self.row(rows, at));
            }
            total.add(|l| run[l].float());
        }
        total
    }

    #[inline(always)]
    fn total(&self, rows: &Rows) -> Lanes {
        self.sum(rows, rows.all())
    }

    /// The weighted sum of each of `K` terms per row.
    #[inline(always)]
    fn dot<const K: usize>(&self, rows: &Rows, terms: &[[f64; K]]) -> [Lanes; K] {
        if self.resamples().lanes_are_alike {
            return dot_in::<K, 1>(self, rows, terms).map(|sum| Lanes::splat(sum[0]));
        }
        dot_in::<K, LANES>(self, rows, terms)
    }
}

/// Fills the first `N` lanes.
#[inline(always)]
fn dot_in<const K: usize, const N: usize>(
    weights: &impl Weights,
    rows: &Rows,
    terms: &[[f64; K]],
) -> [Lanes; K] {
    let mut sums = [Lanes::ZERO; K];
    // Four rows to one update of the sums, which are too many for the registers.
    let (quartets, rest) = terms.as_chunks::<4>();
    for (at, x) in (0..).step_by(4).zip(quartets) {
        let (a, b) = (weights.row(rows, at), weights.row(rows, at + 1));
        let (c, d) = (weights.row(rows, at + 2), weights.row(rows, at + 3));
        for l in 0..N {
            let w = [a(l).float(), b(l).float(), c(l).float(), d(l).float()];
            for k in 0..K {
                sums[k][l] += (w[0] * x[0][k] + w[1] * x[1][k]) + (w[2] * x[2][k] + w[3] * x[3][k]);
            }
        }
    }
    for (at, x) in (terms.len() - rest.len()..).zip(rest) {
        let w = weights.row(rows, at);
        for k in 0..K {
            sums[k].add(|l| w(l).float() * x[k]);
        }
    }
    sums
}

#[derive(Clone, Copy, PartialEq)]
pub enum Weighting {
    Counts,
    Scaled,
    Censored,
}

#[derive(Clone, Copy)]
pub struct Counts<'a>(pub Resamples<'a>);

#[derive(Clone, Copy)]
pub struct Scaled<'a>(pub Resamples<'a>);

#[derive(Clone, Copy)]
pub struct Censored<'a>(pub Resamples<'a>);

impl Weights for Counts<'_> {
    type Short = u16;
    type Long = u32;

    #[inline(always)]
    fn resamples(&self) -> Resamples<'_> {
        self.0
    }

    #[inline(always)]
    fn row(&self, rows: &Rows, at: usize) -> impl Fn(usize) -> u16 {
        let line = self.0.line(rows, at);
        move |l| line[l].into()
    }
}

impl Weights for Scaled<'_> {
    type Short = f64;
    type Long = f64;

    #[inline(always)]
    fn resamples(&self) -> Resamples<'_> {
        self.0
    }

    #[inline(always)]
    fn row(&self, rows: &Rows, at: usize) -> impl Fn(usize) -> f64 {
        let (line, scale) = (self.0.line(rows, at), rows.scale[at]);
        move |l| f64::from(line[l]) * scale
    }
}

impl Weights for Censored<'_> {
    type Short = f64;
    type Long = f64;

    #[inline(always)]
    fn resamples(&self) -> Resamples<'_> {
        self.0
    }

    #[inline(always)]
    fn row(&self, rows: &Rows, at: usize) -> impl Fn(usize) -> f64 {
        let (line, scale) = (self.0.line(rows, at), rows.scale[at]);
        if let Some(&later) = rows.slot.get(at + WIDE_AHEAD) {
            prefetch(self.0.inverse, later as usize);
        }
        let inverse = &self.0.inverse[rows.slot[at] as usize];
        move |l| f64::from(line[l]) * scale * inverse[l]
    }
}

/// Counts of copies, with any of the weightings.
#[derive(Clone, Copy)]
pub struct Wide<'a>(pub Resamples<'a>, pub Weighting);

impl Weights for Wide<'_> {
    type Short = f64;
    type Long = f64;

    #[inline(always)]
    fn resamples(&self) -> Resamples<'_> {
        self.0
    }

    #[inline(always)]
    fn row(&self, rows: &Rows, at: usize) -> impl Fn(usize) -> f64 {
        const ONES: &Lanes = &Lanes([1.0; LANES]);
        prefetch(self.0.wide, rows.line[at + WIDE_AHEAD] as usize);
        let line = &self.0.wide[rows.line[at] as usize];
        let scale = rows.scale.get(at).copied().unwrap_or(1.0);
        let is_censored = self.1 == Weighting::Censored;
        let inverse = if is_censored { &self.0.inverse[rows.slot[at] as usize] } else { ONES };
        move |l| line[l] * scale * inverse[l]
    }
}

/// Any weights as floats, for sums that would overflow a `Short`.
#[derive(Clone, Copy)]
pub struct Floats<W>(pub W);

impl<W: Weights> Weights for Floats<W> {
    type Short = f64;
    type Long = f64;

    #[inline(always)]
    fn resamples(&self) -> Resamples<'_> {
        self.0.resamples()
    }

    #[inline(always)]
    fn row(&self, rows: &Rows, at: usize) -> impl Fn(usize) -> f64 {
        let weight = self.0.row(rows, at);
        move |l| weight(l).float()
    }
}

/// Runs `$body` with `$weights` of the right type, compiled for the tile's instruction set.
macro_rules! with_weights {
    ($weighting:expr, $resamples:expr, $weights:ident => $body:expr) => {
        match $weighting {
            any if !$resamples.wide.is_empty() => {
                let $weights = $crate::weights::Wide($resamples, any);
                $resamples.isa.vectorize(#[inline(always)] || $body)
            }
            Weighting::Counts => with_weights!(@Counts, $resamples, $weights => $body),
            Weighting::Scaled => with_weights!(@Scaled, $resamples, $weights => $body),
            Weighting::Censored => with_weights!(@Censored, $resamples, $weights => $body),
        }
    };
    (@$kind:ident, $resamples:expr, $weights:ident => $body:expr) => {{
        let $weights = $crate::weights::$kind($resamples);
        $resamples.isa.vectorize(#[inline(always)] || $body)
    }};
}
pub(crate) use with_weights;
