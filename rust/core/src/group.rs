//! One group's analysis: its draws, its folds, and their values tile by tile.

use crate::draw::{Draw, Extent, PoissonTables, Source};
use crate::order::Column;
use crate::sample::pick;
use crate::scorer::{Scorer, Scratch};
use crate::tile::{Buffer, Line};
use crate::{DrawnMean, Error, Group, Job, LANES, Lanes};
use std::ops::Range;

/// A thread's memory, kept from tile to tile and from group to group.
#[derive(Default)]
pub struct Workspace {
    tile: Buffer,
    scratch: Scratch,
}

pub struct Analysis {
    draw: Draw,
    first_row: u32,
    /// The replicates that the job wants and the scheme has.
    pub replicates: Range<usize>,
    folds: Vec<Fold>,
}

/// The rows of one part and fold.
struct Fold {
    part: usize,
    /// The line that says how often the fold counts, if it is drawn whole. One drawn twice is two
    /// folds, so its own rows count once.
    line: Option<usize>,
    scorer: Scorer,
    /// The job's rows and their sorted predictions, kept while only outcomes are to move.
    kept: Option<(Vec<u32>, Vec<Column>)>,
}

impl Analysis {
    pub fn new(job: &Job, group: &Group) -> Self {
        let draw = Draw::new(job, group);
        let first_row = group.rows.start as u32;
        let fold = |rows: Vec<u32>| {
            let mut line: Vec<u32> =
                rows.iter().map(|row| draw.design.unit[(row - first_row) as usize]).collect();
            let mut predictions: Vec<_> =
                job.table.predictions.iter().map(|column| pick(column, &rows)).collect();
            let mut outcome_rows = rows.clone();
            if draw.is_two_sided() {
                line = [0, 1]
                    .iter()
                    .flat_map(|side| line.iter().map(move |unit| 2 * unit + side))
                    .collect();
                let (examples, offset) = match &draw.source {
                    Source::Shuffle(shuffle) => (shuffle.examples, 0),
                    _ => (None, predictions.len() / 2),
                };
                outcome_rows = match examples {
                    Some(examples) => {
                        examples.map(|row| vec![first_row + row; rows.len()]).concat()
                    }
                    None => rows.repeat(2),
                };
                let other = predictions.iter().cycle().skip(offset);
                predictions = predictions
                    .iter()
                    .zip(other)
                    .map(|(own, other)| [&own[..], other].concat())
                    .collect();
            }
            let predictions: Vec<_> = predictions.into_iter().map(Column::new).collect();
            let moves_outcomes = matches!(draw.source, Source::Shuffle(_)) && !draw.is_two_sided();
            // A permutation moves things about within the folds, and draws none.
            let is_drawn = job.table.folds_are_drawn && !draw.is_two_sided();
            let drawn_line = is_drawn.then(|| line[0] as usize);
            if is_drawn {
                line.fill(0);
            }
            Fold {
                part: part_of(job, rows[0]),
                line: drawn_line,
                scorer: Scorer::new(job, &rows, &outcome_rows, &predictions, &line),
                kept: moves_outcomes.then_some((rows, predictions)),
            }
        };
        let folds = split(job, (first_row..group.rows.end as u32).collect())
            .into_iter()
            .map(fold)
            .collect();
        let end = job.replicates.end.min(draw.extent().exhaustive.unwrap_or(usize::MAX));
        Self { draw, first_row, replicates: job.replicates.start..end, folds }
    }

    /// The values of every part and task in tile `number`, or on the data as they are.
    pub fn score(
        &self,
        job: &Job,
        tables: &PoissonTables,
        number: Option<usize>,
        workspace: &mut Workspace,
    ) -> Result<Vec<Lanes>, Error> {
        let Workspace { tile, scratch } = workspace;
        let tile = tile.take(self.draw.n_lines())?;
        match number {
            None => self.draw.observe(tile),
            Some(number) if self.draw.fill(job, tables, number, tile) => {}
            Some(number) => return self.score_one_by_one(job, number, scratch),
        }
        average(job, &self.folds, tile, number, scratch)
    }

    fn score_one_by_one(
        &self,
        job: &Job,
        number: usize,
        scratch: &mut Scratch,
    ) -> Result<Vec<Lanes>, Error> {
        let mut values = vec![Lanes::ZERO; job.table.n_parts * job.width()];
        for (lane, replicate) in (0..LANES).zip(number * LANES..self.replicates.end) {
            let drawn = self.draw.rows(job, replicate);
            let alone = |rows: &[u32], outcome_rows: &[u32], predictions: &[Column]| {
                let scorer =
                    Scorer::new(job, rows, outcome_rows, predictions, &vec![0; rows.len()]);
                Fold { part: part_of(job, rows[0]), line: None, scorer, kept: None }
            };
            let folds: Vec<_> = if let Source::Shuffle(_) = self.draw.source {
                let donor = |row: &u32| self.first_row + drawn[(row - self.first_row) as usize];
                let kept = self.folds.iter().flat_map(|fold| &fold.kept);
                kept.map(|(rows, predictions)| {
                    alone(rows, &Vec::from_iter(rows.iter().map(donor)), predictions)
                })
                .collect()
            } else {
                let columns = |rows: &[u32]| {
                    Vec::from_iter(job.table.predictions.iter().map(|x| Column::new(pick(x, rows))))
                };
                split(job, drawn).iter().map(|rows| alone(rows, rows, &columns(rows))).collect()
            };
            let complete = |part: usize| {
                [&folds, &self.folds].map(|all| all.iter().filter(|fold| fold.part == part).count())
            };
            let scores = average(job, &folds, &[Line::splat(1)], Some(number), scratch)?;
            for (at, (value, score)) in values.iter_mut().zip(scores).enumerate() {
                let [present, all] = complete(at / job.width());
                value[lane] = if present == all { score[0] } else { f64::NAN };
            }
        }
        Ok(values)
    }
}

fn part_of(job: &Job, row: u32) -> usize {
    job.table.part.as_ref().map_or(0, |part| part[row as usize] as usize)
}

/// Rows by part and fold.
fn split(job: &Job, mut rows: Vec<u32>) -> Vec<Vec<u32>> {
    if job.table.part.is_none() && job.table.fold.is_none() && !rows.is_empty() {
        return vec![rows];
    }
    let key =
        |row: &u32| (part_of(job, *row), job.table.fold.as_ref().map(|fold| fold[*row as usize]));
    rows.sort_by_key(key);
    rows.chunk_by(|a, b| key(a) == key(b)).map(Vec::from).collect()
}

/// Each part's mean over its folds; NaN for a part without rows.
fn average(
    job: &Job,
    folds: &[Fold],
    tile: &[Line],
    number: Option<usize>,
    scratch: &mut Scratch,
) -> Result<Vec<Lanes>, Error> {
    let width = job.width();
    let mut means = vec![Lanes::splat(f64::NAN); job.table.n_parts * width];
    for folds in folds.chunk_by(|a, b| a.part == b.part) {
        let means = &mut means[folds[0].part * width..][..width];
        if let [only @ Fold { line: None, .. }] = folds {
            only.scorer.score(job, tile, number, scratch, means)?;
            continue;
        }
        let mut values = vec![Lanes::ZERO; width];
        let mut drawn = Vec::from_iter(values.iter().map(|_| DrawnMean::new(LANES)));
        for fold in folds {
            let rows = if fold.line.is_some() { &[Line::splat(1)] } else { tile };
            fold.scorer.score(job, rows, number, scratch, &mut values)?;
            let times = fold.line.map_or(Line::splat(1), |line| tile[line]).map(f64::from);
            drawn.iter_mut().zip(&values).for_each(|(mean, value)| mean.add(&value[..], &times));
        }
        for (lanes, mean) in means.iter_mut().zip(&drawn) {
            lanes.iter_mut().zip(mean.means()).for_each(|(lane, mean)| *lane = mean);
        }
    }
    Ok(means)
}

pub fn extents(job: &Job) -> Vec<Extent> {
    job.groups.iter().map(|group| Draw::new(job, group).extent()).collect()
}

/// The job's replicates of its first group, a value for each row, for scoring elsewhere: how often
/// the row is drawn, whether it is swapped, or which row donates its outcome.
pub fn arrangements(job: &Job) -> Result<Vec<u32>, Error> {
    let draw = Draw::new(job, &job.groups[0]);
    let (tables, mut buffer, mut out) = (PoissonTables::default(), Buffer::default(), Vec::new());
    let tile = buffer.take::<Line>(draw.n_lines())?;
    let mut in_tile = false;
    for replicate in job.replicates.clone() {
        let lane = replicate % LANES;
        if lane == 0 || replicate == job.replicates.start {
            in_tile = draw.fill(job, &tables, replicate / LANES, tile);
        }
        let units = draw.design.unit.iter().map(|&unit| unit as usize);
        match &draw.source {
            _ if !in_tile => out.extend(draw.rows(job, replicate)),
            Source::Shuffle(shuffle) => {
                out.extend(shuffle.donors_for(&draw.design, |unit| tile[2 * unit + 1][lane]));
            }
            Source::Swap(_) => out.extend(units.map(|unit| u32::from(tile[2 * unit + 1][lane]))),
            _ => out.extend(units.map(|unit| u32::from(tile[unit][lane]))),
        }
    }
    Ok(out)
}
