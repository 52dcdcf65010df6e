//! Where tiles come from. A draw depends only on the seed, its number and the design.

mod binomial;
mod blocks;
mod bootstrap;
mod crossed;
mod enumeration;
mod given;
mod jackknife;
mod one_more;
mod poisson;
mod repeated;
mod shuffle;
pub mod stretches;
mod survey;
mod swap;
mod tabled;
mod two_kinds;

pub use poisson::PoissonTables;
pub use repeated::FEW_COPIES;

use crate::design::Design;
use crate::tile::{Buffer, Line, Tile};
use crate::{Error, Group, Isa, Job, LANES, Lanes, Scheme};
use crossed::Crossing;
use jackknife::{Jackknife, OfCopies};
use repeated::Repeated;
use shuffle::Shuffle;
use std::ops::Range;
use survey::{LeaveOneOut, RaoWu, Strata, TwoPhase};
use swap::Swap;
use two_kinds::TwoKinds;

pub struct Draw {
    seed: u64,
    pub design: Design,
    pub source: Source,
    /// By line, if the lines count the copies of their rows.
    frequency: Option<Vec<f64>>,
}

pub enum Source {
    Bootstrap,
    Blocks { length: usize },
    Crossed(Crossing),
    Stretches(Vec<Range<usize>>),
    Repeated(Repeated),
    RaoWu(RaoWu),
    TwoPhase(TwoPhase),
    LeaveOneOut(LeaveOneOut),
    Jackknife(Jackknife),
    JackknifeOfCopies(OfCopies),
    OneMore { trial: Vec<u32>, copies: Vec<u8> },
    Given,
    Counted(Vec<u8>),
    Swap(Swap),
    TwoKinds(TwoKinds),
    Shuffle(Shuffle),
}

impl Source {
    /// Whether its lines hold floats.
    fn is_wide(&self) -> bool {
        use Source::*;
        matches!(self, Repeated(_) | JackknifeOfCopies(_) | TwoPhase(_) | LeaveOneOut(_))
    }
}

/// Which tile to draw.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub isa: Isa,
    pub tables: &'a PoissonTables,
    pub seed: u64,
    pub number: usize,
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
        let (rows, table, seed) = (group.rows.clone(), &job.table, group.seed);
        let mut design = Design::new(table, rows.clone());
        let by_row = table.frequency.as_ref().filter(|_| table.cluster.is_none());
        let mut frequency = by_row.map(|by_row| design.by_unit(&by_row[rows.clone()]));
        // Rows of one copy each are drawn as if they had no frequency.
        let repeated = frequency.as_deref().filter(|all| all.iter().any(|&copies| copies != 1.0));
        let strata = |design| Strata::new(design, table, group.rows.start, frequency.as_deref());
        let source = match (&job.scheme, repeated) {
            (Scheme::Bootstrap, Some(frequency)) => {
                Source::Repeated(Repeated::bootstrap(&design, frequency))
            }
            (Scheme::Bootstrap, None) => stretches::within(&table.stretch_ends, &rows)
                .map_or(Source::Bootstrap, Source::Stretches),
            (Scheme::Blocks, _) => Source::Blocks { length: group.block_length },
            (&Scheme::Crossed { draws_clusters, are_folds }, _) => Source::Crossed(Crossing::new(
                &mut design,
                &table.level[rows],
                draws_clusters,
                are_folds,
                group.block_length,
            )),
            (Scheme::RaoWu { cohort: None }, _) => Source::RaoWu(RaoWu::new(strata(&design))),
            (&Scheme::RaoWu { cohort: Some(cohort) }, _) => {
                Source::TwoPhase(TwoPhase::new(strata(&design), cohort))
            }
            (Scheme::LeaveOneOut, _) => Source::LeaveOneOut(LeaveOneOut::new(strata(&design))),
            (Scheme::Jackknife, Some(frequency)) => {
                Source::JackknifeOfCopies(OfCopies::new(&design, frequency, seed, job.n_resamples))
            }
            (Scheme::Jackknife, None) => {
                Source::Jackknife(Jackknife::new(&design, seed, job.n_resamples))
            }
            (Scheme::OneMore { trial, copies }, _) => {
                Source::OneMore { trial: trial.clone(), copies: copies.clone() }
            }
            (Scheme::Given(_), _) => Source::Given,
            (Scheme::Counted(counts), _) => Source::Counted(
                counts[rows.start * job.n_resamples..rows.end * job.n_resamples].to_vec(),
            ),
            (Scheme::Swap { differs }, _) => {
                Source::Swap(Swap::new(&design, &differs[rows], job.n_resamples))
            }
            (Scheme::Shuffle { kind, block }, _) => {
                let (kind, block) = (&kind[rows.clone()], block.as_ref().map(|block| &block[rows]));
                let shuffle = Shuffle::new(&design, kind, block, job.n_resamples);
                let is_random = shuffle.n_arrangements().is_none();
                match is_random.then(|| TwoKinds::new(&mut design, kind, block)).flatten() {
                    Some(two_kinds) => Source::TwoKinds(two_kinds),
                    None => Source::Shuffle(shuffle),
                }
            }
            (Scheme::SwapOfCopies, _) => Source::Repeated(Repeated::Swap),
            (Scheme::ShuffleOfCopies { n_outcomes }, _) => {
                Source::Repeated(Repeated::shuffle(&design, &n_outcomes[rows]))
            }
        };
        frequency.take_if(|_| !source.is_wide());
        Self { seed, design, source, frequency }
    }

    pub fn extent(&self) -> Extent {
        let (exhaustive, strata) = match &self.source {
            Source::Jackknife(Jackknife { stratum_of_set, .. })
            | Source::JackknifeOfCopies(OfCopies { stratum_of_set, .. }) => {
                (Some(stratum_of_set.len()), stratum_of_set.clone())
            }
            Source::LeaveOneOut(units) => {
                let strata = units.stratum_of_each();
                (Some(strata.len()), strata)
            }
            Source::OneMore { trial, .. } => {
                (Some(trial.iter().max().map_or(0, |&last| last as usize + 1)), Vec::new())
            }
            Source::Swap(swap) => (swap.n_arrangements(), Vec::new()),
            Source::Shuffle(shuffle) => (shuffle.n_arrangements(), Vec::new()),
            _ => (None, Vec::new()),
        };
        Extent { exhaustive, strata }
    }

    /// Whether each unit has two lines, one for each of the two things it can be.
    pub fn is_two_sided(&self) -> bool {
        matches!(self.source, Source::Swap(_) | Source::TwoKinds(_))
    }

    /// Otherwise a row's frequency is a factor of its weight.
    pub fn counts_copies(&self) -> bool {
        self.frequency.is_some()
    }

    /// By line, what each of its counts weighs in a replicate, if not 1.
    pub fn factor(&self) -> Option<&[f64]> {
        if let Source::RaoWu(survey) = &self.source { Some(&survey.factor) } else { None }
    }

    pub fn context<'a>(&self, job: &Job, tables: &'a PoissonTables, number: usize) -> Context<'a> {
        Context { isa: job.isa, tables, seed: self.seed, number }
    }

    pub fn n_lines(&self) -> usize {
        self.design.n_units() << usize::from(self.is_two_sided())
    }

    /// The tile of the data as they are.
    pub fn observe<'a>(&self, buffer: &'a mut Buffer) -> Result<Tile<'a>, Error> {
        if let Some(frequency) = &self.frequency {
            let tile = buffer.take(frequency.len())?;
            tile.iter_mut().zip(frequency).for_each(|(line, &copies)| *line = Lanes::splat(copies));
            return Ok(Tile::Wide(tile));
        }
        let tile = buffer.take(self.n_lines())?;
        match &self.source {
            Source::TwoKinds(kinds) => kinds.observe(tile.as_chunks_mut().0),
            Source::Swap(_) => tile.as_chunks_mut().0.fill(set_sides(Line::zero())),
            _ => tile.fill(Line::splat(1)),
        }
        Ok(Tile::Counts(tile))
    }

    /// None if bytes cannot hold given resamples, so that each must be scored on its own rows.
    pub fn tile<'a>(
        &self,
        job: &Job,
        context: Context,
        buffer: &'a mut Buffer,
    ) -> Result<Option<Tile<'a>>, Error> {
        let (design, n_lines) = (&self.design, self.n_lines());
        if let Source::Shuffle(shuffle) = &self.source {
            let donors = buffer.take(LANES * design.unit.len())?;
            shuffle.fill(design, context, donors);
            return Ok(Some(Tile::Donors(donors)));
        }
        if self.source.is_wide() {
            let (tile, frequency) = (buffer.take(n_lines)?, self.frequency.as_deref());
            let frequency = frequency.unwrap_or_default();
            match &self.source {
                Source::Repeated(repeated) => repeated.fill(context, design, frequency, tile),
                Source::JackknifeOfCopies(sets) => sets.fill(context, frequency, tile),
                Source::TwoPhase(sample) => sample.fill(context, design, tile),
                Source::LeaveOneOut(units) => units.fill(context.number, tile),
                _ => unreachable!("no other source has floats"),
            }
            return Ok(Some(Tile::Wide(tile)));
        }
        let tile = buffer.take(n_lines)?;
        match &self.source {
            Source::Bootstrap => bootstrap::fill(context, &design.strata, tile),
            &Source::Blocks { length } => blocks::fill(context, &design.strata, length, tile),
            Source::RaoWu(survey) => survey.fill(context, tile),
            Source::Crossed(crossing) => crossing.fill(context, tile),
            Source::Stretches(stretches) => stretches::fill(context, stretches, tile),
            Source::Jackknife(jackknife) => jackknife.fill(context.number, tile),
            Source::OneMore { trial, copies } => {
                one_more::fill(trial, copies, context.number, tile)
            }
            Source::Given if given::fill(job, context.number, tile) => {}
            Source::Given => return Ok(None),
            Source::Counted(counts) => {
                for (line, own) in tile.iter_mut().zip(counts.chunks(job.n_resamples)) {
                    *line = Line::splat(1);
                    line[..own.len()].copy_from_slice(own);
                }
            }
            Source::Swap(swap) => swap.fill(context, tile.as_chunks_mut().0),
            Source::TwoKinds(kinds) => kinds.fill(context, tile.as_chunks_mut().0),
            _ => unreachable!("the other sources have no bytes"),
        }
        Ok(Some(Tile::Counts(tile)))
    }

    /// A given resample's rows.
    pub fn given_rows<'a>(&self, job: &'a Job, replicate: usize) -> &'a [u32] {
        given::resamples(job).nth(replicate - job.replicates.start).unwrap_or_default()
    }
}

/// The two lines of a unit whose second side is taken where `second` is 1.
#[inline(always)]
fn set_sides(second: Line) -> [Line; 2] {
    [Line::from_fn(|l| second[l] ^ 1), second]
}
