//! Where tiles come from. A draw depends only on the seed, its number and the design.

mod bootstrap;
mod enumeration;
mod jackknife;
mod one_more;
mod poisson;
mod shuffle;
mod swap;

pub use poisson::PoissonTables;

use crate::design::Design;
use crate::tile::Line;
use crate::{Group, Job, LANES, Scheme};
use jackknife::Jackknife;
use shuffle::Shuffle;
use swap::Swap;

pub struct Draw {
    seed: u64,
    pub design: Design,
    pub source: Source,
}

pub enum Source {
    Bootstrap,
    Jackknife(Jackknife),
    OneMore { trial: Vec<u32>, copies: Vec<u8> },
    Given,
    Swap(Swap),
    Shuffle(Shuffle),
}

/// What a caller must know to read a group's replicates.
pub struct Extent {
    /// How many replicates there are, if the scheme runs through all that are possible.
    pub exhaustive: Option<usize>,
    /// For a jackknife, the stratum of each replicate.
    pub strata: Vec<u32>,
}

impl Draw {
    pub fn new(job: &Job, group: &Group) -> Self {
        let rows = group.rows.clone();
        let design = Design::new(&job.table, rows.clone());
        let source = match &job.scheme {
            Scheme::Bootstrap => Source::Bootstrap,
            Scheme::Jackknife => {
                Source::Jackknife(Jackknife::new(&design, group.seed, job.n_resamples))
            }
            Scheme::OneMore { trial, copies } => {
                Source::OneMore { trial: trial.clone(), copies: copies.clone() }
            }
            Scheme::Given(_) => Source::Given,
            Scheme::Swap { differs } => {
                Source::Swap(Swap::new(&design, &differs[rows], job.n_resamples))
            }
            Scheme::Shuffle { kind, block } => {
                let block = block.as_ref().map(|block| &block[rows.clone()]);
                Source::Shuffle(Shuffle::new(&design, &kind[rows], block, job.n_resamples))
            }
        };
        Self { seed: group.seed, design, source }
    }

    pub fn extent(&self) -> Extent {
        let (exhaustive, strata) = match &self.source {
            Source::Bootstrap | Source::Given => (None, Vec::new()),
            Source::Jackknife(sets) => {
                (Some(sets.stratum_of_set.len()), sets.stratum_of_set.clone())
            }
            Source::OneMore { trial, .. } => {
                (Some(trial.iter().max().map_or(0, |&last| last as usize + 1)), Vec::new())
            }
            Source::Swap(swap) => (swap.n_arrangements(), Vec::new()),
            Source::Shuffle(shuffle) => (shuffle.n_arrangements(), Vec::new()),
        };
        Extent { exhaustive, strata }
    }

    /// Whether each unit has two lines, one for each of the two things it can be.
    pub fn is_two_sided(&self) -> bool {
        matches!(&self.source, Source::Swap(_) | Source::Shuffle(Shuffle { examples: Some(_), .. }))
    }

    pub fn n_lines(&self) -> usize {
        self.design.n_units() << usize::from(self.is_two_sided())
    }

    /// The tile of the data as they are.
    pub fn observe(&self, tile: &mut [Line]) {
        match &self.source {
            Source::Shuffle(shuffle) if self.is_two_sided() => {
                shuffle.observe(tile.as_chunks_mut().0)
            }
            Source::Swap(_) => tile.as_chunks_mut().0.fill(set_sides(Line::zero())),
            _ => tile.fill(Line::splat(1)),
        }
    }

    /// Fills tile `number`. Returns false if bytes cannot express it, so that each of its
    /// replicates must be scored on its own rows.
    pub fn fill(
        &self,
        job: &Job,
        tables: &PoissonTables,
        number: usize,
        tile: &mut [Line],
    ) -> bool {
        let (isa, seed) = (job.isa, self.seed);
        match &self.source {
            Source::Bootstrap => {
                bootstrap::fill(isa, tables, &self.design.strata, seed, number, tile)
            }
            Source::Jackknife(jackknife) => jackknife.fill(number, tile),
            Source::OneMore { trial, copies } => one_more::fill(trial, copies, number, tile),
            Source::Given => return self.scatter(job, number, tile),
            Source::Swap(swap) => swap.fill(isa, seed, number, tile.as_chunks_mut().0),
            Source::Shuffle(_) if !self.is_two_sided() => return false,
            Source::Shuffle(shuffle) => {
                shuffle.fill(isa, &self.design, seed, number, tile.as_chunks_mut().0)
            }
        }
        true
    }

    /// A given resample's rows, or the rows that donate their outcomes in a shuffle.
    pub fn rows(&self, job: &Job, replicate: usize) -> Vec<u32> {
        match &self.source {
            Source::Shuffle(shuffle) => shuffle.donors(&self.design, self.seed, replicate),
            _ => self.given(job).nth(replicate - job.replicates.start).unwrap_or_default().to_vec(),
        }
    }

    fn given<'a>(&self, job: &'a Job) -> impl Iterator<Item = &'a [u32]> {
        let rows = if let Scheme::Given(rows) = &job.scheme { &rows[..] } else { &[] };
        rows.chunks(self.design.unit.len())
    }

    fn scatter(&self, job: &Job, number: usize, tile: &mut [Line]) -> bool {
        let mut counts = vec![0u32; tile.len()];
        let resamples = self.given(job).skip(number * LANES - job.replicates.start);
        tile.fill(Line::splat(1));
        for (lane, rows) in (0..LANES).zip(resamples) {
            rows.iter().for_each(|&row| counts[row as usize] += 1);
            for (line, count) in tile.iter_mut().zip(&mut counts) {
                let Ok(count) = u8::try_from(std::mem::take(count)) else { return false };
                line[lane] = count;
            }
        }
        true
    }
}

/// The two lines of a unit whose second side is taken where `second` is 1.
#[inline(always)]
fn set_sides(second: Line) -> [Line; 2] {
    [Line::from_fn(|l| second[l] ^ 1), second]
}
