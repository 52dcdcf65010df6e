//! A set of rows that is scored as one, with every task prepared on it.

use crate::censoring::Censoring;
use crate::metrics::{Carried, Means, Pass, Prepared, Terms};
use crate::order::Column;
use crate::sample::{Sample, Sources, pick};
use crate::tile::{Buffer, Line, Tile};
use crate::weights::Resamples;
use crate::{Derived, Error, Job, Lanes, Schedule, Scheme, Task};

pub struct Scorer {
    censoring: Option<Censoring>,
    passes: Vec<Step>,
}

/// The pass of one task, or of several means in a row.
struct Step {
    work: Work,
    width: usize,
    schedule: Schedule,
}

enum Work {
    Pass(Box<dyn Prepared>),
    Derived(Derived),
}

/// A thread's memory for scoring.
#[derive(Default)]
pub struct Scratch {
    inverse: Buffer,
    pass: Buffer,
}

/// Row `i` is the job's `rows[i]` with the outcome of `outcome_rows[i]`, and reads `line[i]`.
#[derive(Clone, Copy)]
pub struct Seating<'a> {
    pub rows: &'a [u32],
    pub outcome_rows: &'a [u32],
    pub predictions: &'a [Column],
    pub line: &'a [u32],
    pub n_lines: usize,
    /// Whether the lines count the rows' copies.
    pub counts_copies: bool,
    /// By line, what each count weighs, if not 1.
    pub factor: Option<&'a [f64]>,
}

impl Seating<'_> {
    /// Each row's weight, with that factor.
    pub fn weighted(&self, weight: Option<Vec<f64>>) -> Option<Vec<f64>> {
        let Some(factor) = self.factor else { return weight };
        let mut all = pick(factor, self.line);
        all.iter_mut().zip(weight.iter().flatten()).for_each(|(x, weight)| *x *= weight);
        Some(all)
    }
}

/// The seated rows' own columns.
struct Gathered<'a> {
    job: &'a Job,
    seating: Seating<'a>,
    outcomes: Vec<Vec<f64>>,
    frequency: Option<Vec<f64>>,
    weight: Option<Vec<f64>>,
    /// The weight times any copies that the lines do not count and any factor, if there are such.
    scale: Option<Vec<f64>>,
    censoring: Option<Censoring>,
    /// By horizon.
    slots: Vec<Vec<u32>>,
}

impl Scorer {
    pub fn new(job: &Job, seating: Seating) -> Self {
        let (gathered, mut passes) = (Gathered::new(job, seating), Vec::new());
        let is_plain = |task: &Task| {
            task.horizon.is_none() && task.drawn_as.is_none() && task.schedule == Schedule::ALWAYS
        };
        let mut means: Vec<Terms> = Vec::new();
        for task in job.tasks.iter().map(Some).chain([None]) {
            let plain = task.filter(|task| is_plain(task));
            let terms = plain.map(|task| gathered.with(task, |sample| task.kernel.terms(sample)));
            if let Some(terms) = terms.filter(|terms| !terms.is_empty()) {
                means.extend(terms);
                continue;
            }
            if !means.is_empty() {
                let sample = Sample::plain(gathered.sources(), &[], &[]);
                let pass = Means::new(sample, &means).on(sample);
                passes.push(Step {
                    work: Work::Pass(pass),
                    width: means.drain(..).len(),
                    schedule: Schedule::ALWAYS,
                });
            }
            let prepare =
                |task: &Task| Some(gathered.with(task, |sample| task.kernel.prepare(sample)));
            passes.extend(task.and_then(|task| Step::of(task, || prepare(task))));
        }
        Self { censoring: gathered.censoring, passes }
    }

    /// For tiles of donors among all of a group's rows; None unless every task has such a pass.
    pub fn moved(job: &Job, seating: Seating) -> Option<Self> {
        let (gathered, table) = (Gathered::new(job, seating), &job.table);
        let own = |weight: &Option<Vec<f64>>| weight.as_ref().map(|x| pick(x, seating.rows));
        let ones = vec![1.0; seating.rows.len()];
        let staying = own(&table.staying_weight).unwrap_or(ones.clone());
        let mut inverse = Vec::new();
        if let Some(censoring) = &gathered.censoring {
            // Otherwise the censoring weights depend on who has which outcome.
            if censoring.is_modelled() || staying != ones {
                return None;
            }
            inverse.resize(censoring.n_slots(), Lanes::ZERO);
            let tile = vec![Line::splat(1); seating.n_lines];
            censoring.estimate(Resamples::of(Tile::Counts(&tile), job.isa), &mut inverse);
        }
        let step = |task: &Task| {
            let mut moving = own(&table.weight);
            for (row, &slot) in task.horizon.iter().flat_map(|&at| &gathered.slots[at]).enumerate()
            {
                moving.get_or_insert_with(|| ones.clone())[row] *= inverse[slot as usize][0];
            }
            let carried = moving.map(|moving| Carried { moving, staying: staying.clone() });
            let moved = |sample: Sample| task.kernel.moved(sample, carried.unwrap_or_default());
            Step::of(task, || gathered.with(task, moved))
        };
        Some(Self { censoring: None, passes: job.tasks.iter().map(step).collect::<Option<_>>()? })
    }

    /// Writes the values of the tasks that are due in tile `number`; without one, of all tasks.
    pub fn score(
        &self,
        job: &Job,
        tile: Tile,
        number: Option<usize>,
        scratch: &mut Scratch,
        out: &mut [Lanes],
    ) -> Result<(), Error> {
        let mut resamples = Resamples::of(tile, job.isa);
        let n_lines = resamples.tile.len();
        let is_bootstrap =
            matches!(job.scheme, Scheme::Bootstrap | Scheme::Blocks | Scheme::Given(_));
        resamples.is_full = is_bootstrap && n_lines > 0;
        // Such a shuffle is scored on one line of ones.
        let is_one_shuffle = n_lines == 1 && matches!(job.scheme, Scheme::Shuffle { .. });
        resamples.lanes_are_alike = is_one_shuffle || (is_bootstrap && number.is_none());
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
        for Step { work, width, schedule } in &self.passes {
            let (earlier, rest) = out.split_at_mut(start);
            let values = &mut rest[..*width];
            match work {
                _ if number.is_some_and(|number| !schedule.includes(number)) => {
                    values.fill(Lanes::splat(f64::NAN));
                }
                Work::Pass(pass) => {
                    pass.evaluate(resamples, scratch.pass.take(pass.scratch())?, values);
                }
                Work::Derived(Derived { inputs, function }) => {
                    let inputs = Vec::from_iter(inputs.iter().map(|back| earlier[start - back]));
                    values[0] = function(&inputs)?;
                }
            }
            start += width;
        }
        Ok(())
    }
}

impl Step {
    fn of(task: &Task, pass: impl FnOnce() -> Option<Box<dyn Prepared>>) -> Option<Self> {
        let work = task.derived.clone().map(Work::Derived).or_else(|| pass().map(Work::Pass))?;
        Some(Self { work, width: task.width, schedule: task.schedule })
    }
}

impl<'a> Gathered<'a> {
    fn new(job: &'a Job, seating: Seating<'a>) -> Self {
        let (table, Seating { rows, outcome_rows, .. }) = (&job.table, seating);
        let of_outcome = |column: &Vec<f64>| pick(column, outcome_rows);
        let mut weight = table.weight.as_ref().map(of_outcome);
        if let Some((weight, staying)) = weight.as_mut().zip(table.staying_weight.as_ref()) {
            let own = rows.iter().cycle().map(|&row| staying[row as usize]);
            weight.iter_mut().zip(own).for_each(|(moving, staying)| *moving *= staying);
        }
        let frequency = table.frequency.as_ref().map(of_outcome);
        let uncounted =
            frequency.clone().filter(|all| !seating.counts_copies && all.iter().any(|&x| x != 1.0));
        let scale = uncounted.map(|mut scale| {
            scale
                .iter_mut()
                .zip(weight.iter().flatten())
                .for_each(|(scale, weight)| *scale *= weight);
            scale
        });
        let scale = seating.weighted(scale.or_else(|| seating.factor.and(weight.clone())));
        let outcomes = table.outcomes.iter().map(of_outcome).collect();
        let mut own = Self {
            job,
            seating,
            outcomes,
            frequency,
            weight,
            scale,
            censoring: None,
            slots: Vec::new(),
        };
        if let Some(follow_up) = &table.follow_up {
            let censoring =
                Censoring::new(job, follow_up, outcome_rows, own.sources(), own.weight.as_deref());
            own.slots =
                (0..follow_up.horizons.len()).map(|at| censoring.slots(follow_up, at)).collect();
            own.censoring = Some(censoring);
        }
        own
    }

    fn sources(&self) -> Sources<'_> {
        let Seating { line, n_lines, .. } = self.seating;
        Sources {
            line,
            n_lines,
            scale: self.scale.as_deref().or(self.weight.as_deref()),
            slot: None,
        }
    }

    fn with<R>(&self, task: &Task, prepare: impl FnOnce(Sample) -> R) -> R {
        let Seating { outcome_rows, predictions, line, .. } = self.seating;
        let predictions = Vec::from_iter(task.predictions.iter().map(|&at| &predictions[at]));
        let borrowed = task.drawn_as.as_ref().map(|rows| pick(line, rows));
        let slot = task.horizon.and_then(|at| self.slots.get(at)).map(Vec::as_slice);
        let horizon =
            self.job.table.follow_up.as_ref().zip(task.horizon).map(|(all, at)| all.horizons[at]);
        prepare(Sample {
            sources: Sources { line: borrowed.as_deref().unwrap_or(line), slot, ..self.sources() },
            outcome: task.outcome.map_or(&[], |column| &self.outcomes[column]),
            predictions: &predictions,
            frequency: self.frequency.as_deref(),
            weight: self.weight.as_deref(),
            n_observed: outcome_rows.partition_point(|&row| self.job.is_observed(row)),
            censoring: self.censoring.as_ref().zip(horizon),
        })
    }
}
