//! A set of rows that is scored as one, with every task prepared on it.

use crate::censoring::Censoring;
use crate::metrics::Prepared;
use crate::order::Column;
use crate::sample::{Sample, Sources, pick};
use crate::tile::{Buffer, Line};
use crate::weights::Resamples;
use crate::{Error, Job, Lanes, Scheme, Task};

pub struct Scorer {
    censoring: Option<Censoring>,
    passes: Vec<Box<dyn Prepared>>,
}

/// A thread's memory for scoring.
#[derive(Default)]
pub struct Scratch {
    inverse: Buffer,
    pass: Buffer,
}

impl Scorer {
    /// Row `i` is the job's `rows[i]` with the outcome of `outcome_rows[i]`, and reads `line[i]`.
    pub fn new(
        job: &Job,
        rows: &[u32],
        outcome_rows: &[u32],
        predictions: &[Column],
        line: &[u32],
    ) -> Self {
        let table = &job.table;
        let outcomes: Vec<_> =
            table.outcomes.iter().map(|outcome| pick(outcome, outcome_rows)).collect();
        let mut scale = table.weight.as_ref().map(|weight| pick(weight, outcome_rows));
        if let Some((scale, staying)) = scale.as_mut().zip(table.staying_weight.as_ref()) {
            let own = rows.iter().cycle().map(|&row| staying[row as usize]);
            scale.iter_mut().zip(own).for_each(|(moving, staying)| *moving *= staying);
        }
        let sources = Sources { line, scale: scale.as_deref(), slot: None };
        let censoring = table
            .follow_up
            .as_ref()
            .map(|follow_up| Censoring::new(follow_up, outcome_rows, sources));
        let censored = table.follow_up.as_ref().zip(censoring.as_ref());
        let slots = censored.map_or_else(Vec::new, |(follow_up, censoring)| {
            (0..follow_up.horizons.len()).map(|number| censoring.slots(follow_up, number)).collect()
        });

        let n_observed = outcome_rows.partition_point(|&row| job.is_observed(row));
        let prepare = |task: &Task| {
            let predictions: Vec<_> =
                task.predictions.iter().map(|&column| &predictions[column]).collect();
            let outcome = task.outcome.map_or(&[][..], |column| &outcomes[column]);
            let borrowed = task.drawn_as.as_ref().map(|rows| pick(line, rows));
            let sources = Sources { line: borrowed.as_deref().unwrap_or(line), ..sources };
            let mut sample =
                Sample { sources, outcome, predictions: &predictions, n_observed, censoring: None };
            if let Some((number, (follow_up, censoring))) = task.horizon.zip(censored) {
                sample.sources.slot = Some(&slots[number]);
                sample.censoring = Some((censoring, follow_up.horizons[number]));
            }
            task.kernel.prepare(sample)
        };
        let passes = job.tasks.iter().map(prepare).collect();
        Self { censoring, passes }
    }

    /// Writes the values of the tasks that are due in tile `number`; without one, of all tasks.
    pub fn score(
        &self,
        job: &Job,
        tile: &[Line],
        number: Option<usize>,
        scratch: &mut Scratch,
        out: &mut [Lanes],
    ) -> Result<(), Error> {
        let is_full = matches!(job.scheme, Scheme::Bootstrap | Scheme::Given(_));
        // Such a shuffle is scored on one line of ones.
        let lanes_are_alike = tile.len() == 1 && matches!(job.scheme, Scheme::Shuffle { .. });
        let mut resamples =
            Resamples { tile, is_full, lanes_are_alike, inverse: &[], isa: job.isa };
        if let Some((censoring, follow_up)) =
            self.censoring.as_ref().zip(job.table.follow_up.as_ref())
        {
            let modelled = follow_up.modelled.as_deref().unwrap_or_default();
            let inverse = scratch.inverse.take(censoring.n_slots() + modelled.len())?;
            censoring.estimate(resamples, inverse);
            inverse[censoring.n_slots()..].copy_from_slice(modelled);
            resamples.inverse = inverse;
        }
        let mut start = 0;
        for (task, pass) in job.tasks.iter().zip(&self.passes) {
            let values = &mut out[start..start + task.width];
            start += task.width;
            if number.is_none_or(|number| task.schedule.includes(number)) {
                pass.evaluate(resamples, scratch.pass.take(pass.scratch())?, values);
            } else {
                values.fill(Lanes::splat(f64::NAN));
            }
        }
        Ok(())
    }
}
