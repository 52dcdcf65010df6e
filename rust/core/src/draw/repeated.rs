//! Draws for rows that each stand for many copies. A row's line then holds floats.

use super::Context;
use super::binomial::Counter;
use super::bootstrap::Filler;
use super::tabled::{Dealer, MOST_COPIES, Tabled};
use crate::Lanes;
use crate::design::Design;
use crate::random::{Key, Purpose};
use crate::tile::Line;
use fearless_simd::{Simd, dispatch};
use std::ops::Range;

/// Up to so many copies are quicker to draw as units of their own than as one count.
pub const FEW_COPIES: f64 = 96.0;
/// Such units are drawn in pools of about this many, which stay in a near cache.
pub const POOL: usize = 1 << 14;
/// The same for the copies of lines whose counts come from tables.
const TABLED_POOL: usize = 1 << 22;

pub enum Repeated {
    /// For each stratum, its draws and its pools.
    Bootstrap(Vec<(Split, Vec<Pool>)>),
    /// Each copy is one of two adjacent lines, by a toss.
    Swap,
    /// A stratum's lines are a table of predictions by outcomes, with these many outcomes. Its
    /// margins are kept.
    Shuffle(Vec<usize>),
}

/// Lines that share one binomial count.
pub struct Pool {
    lines: Vec<u32>,
    n_copies: f64,
    sharing: Sharing,
}

enum Sharing {
    AsUnits,
    ByTables(Tabled),
    /// There is one line.
    None,
}

impl Repeated {
    pub fn bootstrap(design: &Design, frequency: &[f64]) -> Self {
        let split = |lines: &Range<usize>| {
            let n_copies = frequency[lines.clone()].iter().sum();
            (lines.clone(), Split::new(n_copies, n_copies))
        };
        Self::of_splits(design.strata.iter().map(split), frequency)
    }

    /// Each stratum's lines, and the draws of which they get their share.
    pub fn of_splits(all: impl Iterator<Item = (Range<usize>, Split)>, frequency: &[f64]) -> Self {
        Self::Bootstrap(all.map(|(lines, split)| (split, pools(frequency, lines))).collect())
    }

    /// The rows are in order of stratum, and `n_outcomes` is by row.
    pub fn shuffle(design: &Design, n_outcomes: &[u32]) -> Self {
        Self::Shuffle(design.strata.iter().map(|lines| n_outcomes[lines.start] as usize).collect())
    }

    pub fn fill(&self, context: Context, design: &Design, frequency: &[f64], tile: &mut [Lanes]) {
        dispatch!(context.isa.0, simd => self.fill_with(simd, context, design, frequency, tile));
    }

    #[inline(always)]
    fn fill_with<S: Simd>(
        &self,
        simd: S,
        context: Context,
        design: &Design,
        frequency: &[f64],
        tile: &mut [Lanes],
    ) {
        let mut key = Key::new(context.seed, Purpose::Repeated, context.number);
        let mut counter = Counter::new(simd, &mut key);
        match self {
            Self::Bootstrap(strata) => {
                let (mut filler, mut units) = (Filler::new(simd, context.tables, &mut key), vec![]);
                let mut dealer = Dealer::new(simd, &mut key);
                for (split, pools) in strata {
                    let mut split = split.clone();
                    for pool in pools {
                        let drawn = split.next(&mut counter, pool.n_copies);
                        match &pool.sharing {
                            Sharing::AsUnits => {
                                units.resize(pool.n_copies as usize, Line::zero());
                                filler.fill_to(&mut units, &drawn);
                                pool.add_up(frequency, &units, tile);
                            }
                            Sharing::ByTables(all) => {
                                for (&line, counts) in
                                    pool.lines.iter().zip(dealer.counts(all, &drawn))
                                {
                                    tile[line as usize] = Lanes::from_fn(|l| counts[l].into());
                                }
                            }
                            Sharing::None => tile[pool.lines[0] as usize] = drawn,
                        }
                    }
                }
            }
            Self::Swap => {
                for (sides, copies) in tile.as_chunks_mut().0.iter_mut().zip(frequency.chunks(2)) {
                    let swapped = counter.binomial(&Lanes::splat(copies[0]), &Lanes::splat(0.5));
                    *sides = [Lanes::from_fn(|l| copies[0] - swapped[l]), swapped];
                }
            }
            Self::Shuffle(widths) => {
                for (lines, &width) in design.strata.iter().zip(widths) {
                    deal(&mut counter, &frequency[lines.clone()], width, &mut tile[lines.clone()]);
                }
            }
        }
    }
}

impl Pool {
    #[inline(always)]
    fn add_up(&self, frequency: &[f64], mut units: &[Line], tile: &mut [Lanes]) {
        for &line in &self.lines {
            let (own, rest) = units.split_at(frequency[line as usize] as usize);
            let mut sum = Lanes::<u16>::zero();
            for unit in own {
                sum.add(|l| unit[l].into());
            }
            (tile[line as usize], units) = (Lanes::from_fn(|l| sum[l].into()), rest);
        }
    }
}

/// Uniform draws of units, given out to their sets in turn.
#[derive(Clone)]
pub struct Split {
    units_left: f64,
    draws_left: Lanes,
}

impl Split {
    pub fn new(n_units: f64, n_draws: f64) -> Self {
        Self { units_left: n_units, draws_left: Lanes::splat(n_draws) }
    }

    /// The draws that fall on the next so many units.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, counter: &mut Counter<S>, n_units: f64) -> Lanes {
        if n_units == self.units_left {
            return self.draws_left;
        }
        let drawn = counter.binomial(&self.draws_left, &Lanes::splat(n_units / self.units_left));
        self.draws_left.add(|l| -drawn[l]);
        self.units_left -= n_units;
        drawn
    }
}

fn pools(frequency: &[f64], lines: Range<usize>) -> Vec<Pool> {
    let copies = |line: &u32| frequency[*line as usize];
    let pool = |lines: &[u32], sharing| Pool {
        lines: lines.to_vec(),
        n_copies: lines.iter().map(copies).sum(),
        sharing,
    };
    let (few, others): (Vec<_>, Vec<_>) =
        (lines.start as u32..lines.end as u32).partition(|line| copies(line) <= FEW_COPIES);
    let (mut middling, mut alone): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|line| copies(line) <= MOST_COPIES);
    let mut pools = Vec::from_iter(runs(&few, POOL, copies).map(|run| pool(run, Sharing::AsUnits)));
    // So that neighbours read one table.
    middling.sort_by_key(|line| copies(line) as u32);
    for run in runs(&middling, TABLED_POOL, copies) {
        match Tabled::new(run.iter().map(copies).collect()) {
            Some(tabled) => pools.push(pool(run, Sharing::ByTables(tabled))),
            None => alone.extend(run),
        }
    }
    alone.sort_unstable();
    pools.extend(alone.chunks(1).map(|line| pool(line, Sharing::None)));
    pools
}

/// Each run but the last ends once it has `enough` copies.
fn runs(
    lines: &[u32],
    enough: usize,
    copies: impl Fn(&u32) -> f64,
) -> impl Iterator<Item = &[u32]> {
    let mut held = 0.0;
    lines.split_inclusive(move |line| {
        held = copies(line) + if held < enough as f64 { held } else { 0.0 };
        held >= enough as f64
    })
}

/// Each prediction in turn takes its copies from the outcomes that are left.
#[inline(always)]
fn deal<S: Simd>(counter: &mut Counter<S>, observed: &[f64], width: usize, table: &mut [Lanes]) {
    let total = |outcome: usize| observed[outcome..].iter().step_by(width).sum::<f64>();
    let mut left = Vec::from_iter((0..width).map(|outcome| Lanes::splat(total(outcome))));
    let mut all_left: f64 = observed.iter().sum();
    for (lines, observed) in table.chunks_mut(width).zip(observed.chunks(width)) {
        let n_copies: f64 = observed.iter().sum();
        let (mut wanted, mut later) = (Lanes::splat(n_copies), Lanes::splat(all_left));
        for (outcome, (line, left)) in lines.iter_mut().zip(&mut left).enumerate() {
            later.add(|l| -left[l]);
            *line = if outcome + 1 == width {
                wanted
            } else {
                counter.hypergeometric(left, &later, &wanted)
            };
            wanted.add(|l| -line[l]);
            left.add(|l| -line[l]);
        }
        all_left -= n_copies;
    }
}
