//! One group's analysis: its draws, its folds, and their values tile by tile.

use crate::draw::{Draw, PoissonTables, Source, stretches};
use crate::folds::{Fold, average, split};
use crate::metrics::AucInStretches;
use crate::order::Column;
use crate::sample::pick;
use crate::scorer::{Scorer, Scratch, Seating};
use crate::tile::{Buffer, Line, Tile};
use crate::{Error, Group, Job, Kernel, LANES, Lanes, Task};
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
    /// Those for the estimate, if the replicates weigh the rows otherwise.
    on_the_data: Option<Vec<Fold>>,
    /// For a shuffle, if every task can read donors.
    moved: Option<Fold>,
    /// Takes the place of the folds.
    in_stretches: Option<AucInStretches>,
}

impl Analysis {
    pub fn new(job: &Job, group: &Group) -> Self {
        let (draw, rows) = (Draw::new(job, group), group.rows.clone());
        let end = job.replicates.end.min(draw.extent().exhaustive.unwrap_or(usize::MAX));
        let mut analysis = Self {
            draw,
            first_row: rows.start as u32,
            replicates: job.replicates.start..end,
            folds: Vec::new(),
            on_the_data: None,
            moved: None,
            in_stretches: None,
        };
        if let (Source::Stretches(stretches), true) = (&analysis.draw.source, is_plain_auc(job)) {
            let (outcome, scores) = (&job.table.outcomes[0], &job.table.predictions[0]);
            analysis.in_stretches =
                Some(AucInStretches::new(&outcome[rows.clone()], &scores[rows], stretches));
            return analysis;
        }
        let folds = split(job, (rows.start as u32..rows.end as u32).collect());
        let prepared = |folds: Vec<Vec<u32>>, factor| {
            folds.into_iter().map(|rows| analysis.fold(job, rows, factor)).collect()
        };
        let factor = analysis.draw.factor();
        let on_the_data = factor.map(|_| prepared(folds.clone(), None));
        (analysis.folds, analysis.on_the_data) = (prepared(folds, factor), on_the_data);
        if let [Fold { kept: Some((rows, predictions)), .. }] = &analysis.folds[..] {
            let moved = alone(rows, rows, predictions, |seating| Scorer::moved(job, seating));
            analysis.moved = moved.map(Fold::whole);
        }
        analysis
    }

    fn fold(&self, job: &Job, rows: Vec<u32>, factor: Option<&[f64]>) -> Fold {
        let (draw, first_row) = (&self.draw, self.first_row);
        let mut line =
            Vec::from_iter(rows.iter().map(|row| draw.design.unit[(row - first_row) as usize]));
        let mut predictions = Vec::from_iter(job.table.predictions.iter().map(|x| pick(x, &rows)));
        let mut stacked = None;
        if draw.is_two_sided() {
            line = [0, 1]
                .iter()
                .flat_map(|side| line.iter().map(move |unit| 2 * unit + side))
                .collect();
            let offset;
            (stacked, offset) = match &draw.source {
                Source::TwoKinds(kinds) => {
                    (Some(kinds.examples.map(|row| vec![first_row + row; rows.len()]).concat()), 0)
                }
                _ => (Some(rows.repeat(2)), predictions.len() / 2),
            };
            let other = predictions.iter().cycle().skip(offset);
            predictions = predictions
                .iter()
                .zip(other)
                .map(|(own, other)| [&own[..], other].concat())
                .collect();
        }
        let predictions = Vec::from_iter(predictions.into_iter().map(Column::new));
        let seating = Seating {
            rows: &rows,
            outcome_rows: stacked.as_ref().unwrap_or(&rows),
            predictions: &predictions,
            line: &line,
            n_lines: draw.n_lines(),
            counts_copies: draw.counts_copies(),
            factor,
        };
        let mut fold = Fold::new(job, seating);
        match &draw.source {
            Source::Shuffle(_) => fold.kept = Some((rows, predictions)),
            Source::Crossed(crossing) => {
                fold.times = crossing.line_of_fold((rows[0] - first_row) as usize)
            }
            _ => {}
        }
        fold
    }

    /// The values of every part and task in tile `number`, or on the data as they are.
    pub fn score(
        &self,
        job: &Job,
        tables: &PoissonTables,
        number: Option<usize>,
        workspace: &mut Workspace,
    ) -> Result<Vec<Lanes>, Error> {
        let Workspace { tile: buffer, scratch } = workspace;
        let context = number.map(|number| self.draw.context(job, tables, number));
        if let (Some(auc), Source::Stretches(all)) = (&self.in_stretches, &self.draw.source) {
            let room = buffer.take(stretches::longest(all))?;
            return Ok(vec![
                auc.score(job.isa, |visit| stretches::each(context, all, room, visit)),
            ]);
        }
        let Some(context) = context.filter(|_| !self.folds.is_empty()) else {
            let folds = self.on_the_data.as_ref().unwrap_or(&self.folds);
            return average(job, folds, self.draw.observe(buffer)?, None, scratch);
        };
        match (self.draw.tile(job, context, buffer)?, &self.moved) {
            (Some(tile), Some(moved)) => {
                average(job, std::slice::from_ref(moved), tile, number, scratch)
            }
            (Some(Tile::Donors(donors)), None) => {
                self.one_by_one(job, context.number, donors, scratch)
            }
            (Some(tile), None) => average(job, &self.folds, tile, number, scratch),
            (None, _) => self.one_by_one(job, context.number, &[], scratch),
        }
    }

    /// Prepares each shuffle, or without `donors` each given resample, on its own.
    fn one_by_one(
        &self,
        job: &Job,
        number: usize,
        donors: &[u32],
        scratch: &mut Scratch,
    ) -> Result<Vec<Lanes>, Error> {
        let mut values = vec![Lanes::ZERO; job.table.n_parts * job.width()];
        let may_lack_folds = job.table.skips_undefined || job.table.fold_weight.is_some();
        let prepared = |rows: &[u32], outcome_rows: &[u32], predictions: &[Column]| {
            alone(rows, outcome_rows, predictions, |seating| Fold::new(job, seating))
        };
        for (lane, replicate) in (0..LANES).zip(number * LANES..self.replicates.end) {
            let folds: Vec<_> = if donors.is_empty() {
                let columns = |rows: &[u32]| {
                    Vec::from_iter(job.table.predictions.iter().map(|x| Column::new(pick(x, rows))))
                };
                let folds = split(job, self.draw.given_rows(job, replicate).to_vec());
                folds.iter().map(|rows| prepared(rows, rows, &columns(rows))).collect()
            } else {
                let own = &donors[lane * donors.len() / LANES..];
                let donor = |row: &u32| self.first_row + own[(row - self.first_row) as usize];
                let kept = self.folds.iter().flat_map(|fold| &fold.kept);
                kept.map(|(rows, x)| prepared(rows, &Vec::from_iter(rows.iter().map(donor)), x))
                    .collect()
            };
            let complete = |part: usize| {
                [&folds, &self.folds].map(|all| all.iter().filter(|fold| fold.part == part).count())
            };
            let scores =
                average(job, &folds, Tile::Counts(&[Line::splat(1)]), Some(number), scratch)?;
            for (at, (value, score)) in values.iter_mut().zip(scores).enumerate() {
                let [present, all] = complete(at / job.width());
                value[lane] = if present == all || may_lack_folds { score[0] } else { f64::NAN };
            }
        }
        Ok(values)
    }
}

fn is_plain_auc(job: &Job) -> bool {
    let table = &job.table;
    matches!(job.tasks[..], [Task { kernel: Kernel::Auc, .. }])
        && table.weight.is_none()
        && table.part.is_none()
        && table.follow_up.is_none()
}

/// Seats rows that all read one line.
fn alone<R>(
    rows: &[u32],
    outcome_rows: &[u32],
    predictions: &[Column],
    prepare: impl FnOnce(Seating) -> R,
) -> R {
    let line = &vec![0; rows.len()];
    prepare(Seating {
        rows,
        outcome_rows,
        predictions,
        line,
        n_lines: 1,
        counts_copies: false,
        factor: None,
    })
}
