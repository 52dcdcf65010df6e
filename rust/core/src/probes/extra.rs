//! One group's extra rows, and the job that has them after its own.

use super::cell::{Cell, Kind, copies, label};
use super::likeness::likeness;
use super::{Probe, Probing};
use crate::censoring::{CASE, CENSORED};
use crate::sample::pick;
use crate::{FollowUp, Group, Job, Kernel, Schedule, Scheme, Table, Task};
use std::iter::repeat_n;
use std::ops::Range;

/// A unit's effect is half that of two, which evens out scores that jump, or that level off.
pub const COPIES: u8 = 2;

/// Each field but the last two has a value for each extra row.
#[derive(Default)]
pub struct ExtraRows {
    pub trial: Vec<u32>,
    pub copies: Vec<u8>,
    /// The row whose part, fold and censoring curve it shares.
    pub host: Vec<u32>,
    pub weight: Vec<f64>,
    pub outcomes: Vec<Vec<f64>>,
    /// By task and column. Tasks that have nothing to try have no columns.
    pub predictions: Vec<Vec<Vec<f64>>>,
    /// By part, task and mark.
    pub marks: Vec<f64>,
}

/// Where an extra row's predictions come from. An end is 0 for the lowest and 1 for the highest.
#[derive(Clone, Copy)]
enum Source {
    Corner { kind: usize, end: usize },
    Edge { end: usize },
    Row(u32),
}

impl ExtraRows {
    pub fn new(job: &Job, probing: &Probing, number: usize) -> Self {
        let group = &job.groups[number];
        let (table, n_marks) = (&job.table, probing.n_marks());
        let columns = |(task, probe): (&Task, &Option<Probe>)| {
            vec![Vec::new(); probe.map_or(0, |_| task.predictions.len())]
        };
        let mut extra = Self {
            outcomes: vec![Vec::new(); table.outcomes.len()],
            predictions: job.tasks.iter().zip(&probing.probes).map(columns).collect(),
            marks: vec![f64::NAN; table.n_parts * job.tasks.len() * n_marks],
            ..Self::default()
        };
        let part_of =
            |row: &u32| table.part.as_ref().map_or(0, |part| part[*row as usize] as usize);
        let mut rows = Vec::from_iter(group.rows.start as u32..group.rows.end as u32);
        rows.sort_by_key(part_of);
        for rows in rows.chunk_by(|a, b| part_of(a) == part_of(b)) {
            let cell = Cell::new(table, probing, rows.to_vec(), probing.n_relabelled[number]);
            let sources = extra.add_rows(probing, &cell);
            let marks = extra.marks.chunks_mut(n_marks).skip(part_of(&rows[0]) * job.tasks.len());
            let tasks = job.tasks.iter().zip(&probing.probes).zip(&mut extra.predictions);
            for (((task, probe), columns), marks) in tasks.zip(marks) {
                let Some(probe) = probe.filter(|_| task.derived.is_none()) else { continue };
                let ends =
                    Ends { table, cell: &cell, task, probe, has_edges: probing.n_copies > 0 };
                ends.extend(&sources, columns, marks);
            }
        }
        extra
    }

    fn add_rows(&mut self, probing: &Probing, cell: &Cell) -> Vec<Source> {
        let mut sources = Vec::new();
        let mut add = |trial: usize, copies: u8, kind: &Kind, source: Source| {
            self.trial.push(trial as u32);
            self.copies.push(copies);
            self.host.push(kind.host);
            self.weight.push(kind.weight);
            for (extra, &label) in self.outcomes.iter_mut().zip(&kind.labels) {
                extra.push(label);
            }
            sources.push(source);
        };
        let (kinds, has_edges) = (&cell.kinds, probing.n_copies > 0);
        for trial in 0..2 * kinds.len() {
            add(
                trial,
                COPIES,
                &kinds[trial / 2],
                Source::Corner { kind: trial / 2, end: trial % 2 },
            );
        }
        for end in (0..2).filter(|_| has_edges) {
            add(2 * probing.n_kinds + end, probing.n_copies, &kinds[0], Source::Edge { end });
        }
        let first = 2 * (probing.n_kinds + usize::from(has_edges));
        for number in 0..2 * cell.relabelled.len() {
            let source = Source::Row(cell.relabelled[number / 2]);
            add(first + number, COPIES, &kinds[number % kinds.len()], source);
        }
        sources
    }

    pub(super) fn n_trials(&self) -> usize {
        self.trial.iter().max().map_or(0, |&last| last as usize + 1)
    }

    /// The rows of these trials, which then count from 0.
    pub(super) fn of_trials(&self, trials: Range<usize>) -> Self {
        let is_wanted = |&row: &u32| trials.contains(&(self.trial[row as usize] as usize));
        let rows = Vec::from_iter((0..self.trial.len() as u32).filter(is_wanted));
        let of_each = |all: &Vec<Vec<f64>>| all.iter().map(|column| pick(column, &rows)).collect();
        Self {
            trial: pick(&self.trial, &rows).iter().map(|one| one - trials.start as u32).collect(),
            copies: pick(&self.copies, &rows),
            host: pick(&self.host, &rows),
            weight: pick(&self.weight, &rows),
            outcomes: of_each(&self.outcomes),
            predictions: self.predictions.iter().map(of_each).collect(),
            marks: Vec::new(),
        }
    }

    /// The group alone, with the tasks that have something to try. Nothing is drawn.
    pub(super) fn after(&self, job: &Job, probing: &Probing, group: &Group) -> Job {
        let (old, rows) = (&job.table, &group.rows);
        let joined = |column: &[f64], extra: &[f64]| [&column[rows.clone()], extra].concat();
        let mut table = Table {
            outcomes: old.outcomes.iter().zip(&self.outcomes).map(|(a, b)| joined(a, b)).collect(),
            weight: old.weight.as_ref().map(|weight| joined(weight, &self.weight)),
            frequency: old.frequency.as_ref().map(|all| joined(all, &vec![1.0; self.host.len()])),
            follow_up: old.follow_up.as_ref().map(|follow_up| self.follow_up(follow_up, rows)),
            part: old.part.as_ref().map(|part| self.as_hosts(part, rows)),
            n_parts: old.n_parts,
            // The group's own rows count once in every trial, so one line serves them all.
            cluster: Some(repeat_n(0, rows.len()).chain(1..=self.host.len() as u32).collect()),
            fold: old.fold.as_ref().map(|fold| self.as_hosts(fold, rows)),
            fold_weight: old.fold_weight.as_ref().map(|weight| self.as_hosts(weight, rows)),
            skips_undefined: old.skips_undefined,
            ..Table::default()
        };
        // Tasks share a column, and so its sort, where they share its extra values.
        let (mut tasks, mut known) = (Vec::new(), vec![Vec::new(); old.predictions.len()]);
        let tried = job.tasks.iter().zip(&self.predictions).zip(&probing.probes);
        for (task, extra) in tried.filter_map(|(task, probe)| probe.and(Some(task))) {
            let mut place = |(&column, extra): (&usize, &Vec<f64>)| {
                let is_same = |&&at: &&usize| table.predictions[at][rows.len()..] == extra[..];
                known[column].iter().find(is_same).copied().unwrap_or_else(|| {
                    known[column].push(table.predictions.len());
                    table.predictions.push(joined(&old.predictions[column], extra));
                    table.predictions.len() - 1
                })
            };
            let predictions = task.predictions.iter().zip(extra).map(&mut place).collect();
            tasks.push(Task { predictions, schedule: Schedule::ALWAYS, ..task.clone() });
        }
        Job {
            table,
            groups: vec![Group { rows: 0..rows.len() + self.host.len(), ..*group }],
            tasks,
            scheme: Scheme::OneMore { trial: self.trial.clone(), copies: self.copies.clone() },
            n_resamples: 0,
            replicates: 0..usize::MAX,
            probing: None,
            isa: job.isa,
        }
    }

    fn as_hosts<T: Copy>(&self, column: &[T], rows: &Range<usize>) -> Vec<T> {
        let hosts = self.host.iter().map(|&host| column[host as usize]);
        column[rows.clone()].iter().copied().chain(hosts).collect()
    }

    /// A case comes before any other, and a row of the other class outlasts all rows and horizons.
    pub fn follow_up(&self, old: &FollowUp, rows: &Range<usize>) -> FollowUp {
        let horizons = old.horizons.iter().copied().filter(|horizon| horizon.is_finite());
        let times = || old.time[rows.clone()].iter().copied();
        let first = times().chain(horizons.clone()).fold(f64::INFINITY, f64::min);
        let last = times().chain(horizons.map(f64::next_up)).fold(0.0, f64::max);
        let end = |&label: &f64| if label == 1.0 { (first, CASE) } else { (last, CENSORED) };
        let observed = times().zip(old.status[rows.clone()].iter().copied());
        let (time, status) = observed.chain(self.outcomes[0].iter().map(end)).unzip();
        FollowUp {
            time,
            status,
            stratum: old.stratum.as_ref().map(|stratum| self.as_hosts(stratum, rows)),
            horizons: old.horizons.clone(),
            covariates: old
                .covariates
                .as_ref()
                .map(|all| all.iter().map(|x| self.as_hosts(x, rows)).collect()),
            modelled: old.modelled.as_ref().map(|weights| {
                let by_horizon = weights.chunks(old.time.len());
                by_horizon.flat_map(|weights| self.as_hosts(weights, rows)).collect()
            }),
        }
    }
}

/// One task's predictions in one cell.
struct Ends<'a> {
    table: &'a Table,
    cell: &'a Cell,
    task: &'a Task,
    probe: Probe,
    has_edges: bool,
}

/// The rows that a kind's two corners copy, but for any free values of one column.
struct Corners {
    rows: [u32; 2],
    column: usize,
    free: Option<[f64; 2]>,
}

impl Ends<'_> {
    fn extend(&self, sources: &[Source], columns: &mut [Vec<f64>], marks: &mut [f64]) {
        let (marks, last) = marks.split_at_mut(marks.len() - 1);
        last[0] = self.table.cluster.as_ref().map_or(f64::NAN, |cluster| self.likeness(cluster));
        let mut corners: Vec<Corners> = Vec::new();
        for kind in 0..self.cell.kinds.len() {
            corners.push(self.corners(kind, corners.last()));
            marks[kind] = f64::from(corners[kind].free.is_some());
        }
        let is_each_own = matches!(self.task.kernel, Kernel::Mean);
        let mut edge_rows = [0; 2];
        if self.has_edges {
            edge_rows = self.cell.extreme_rows(self.column(0)).map(|[row]| row);
        }
        for (number, extra) in columns.iter_mut().enumerate() {
            let observed = |row: u32| self.column(number)[row as usize];
            extra.extend(sources.iter().map(|&source| match source {
                Source::Corner { kind, end } => match corners[kind] {
                    Corners { column, free: Some(ends), .. } if column == number || is_each_own => {
                        ends[end]
                    }
                    Corners { rows, .. } => observed(rows[end]),
                },
                Source::Edge { end } => observed(edge_rows[end]),
                Source::Row(row) => observed(row),
            }));
        }
        if let (Some(edges), [_], true) = (marks.last_chunk_mut(), &*columns, self.has_edges) {
            *edges = self.edges(edge_rows);
        }
    }

    fn column(&self, number: usize) -> &[f64] {
        &self.table.predictions[self.task.predictions[number]]
    }

    fn likeness(&self, cluster: &[u32]) -> f64 {
        let (table, cell) = (self.table, self.cell);
        let Some(outcome) = self.task.outcome.filter(|_| !cell.classes.is_empty()) else {
            return likeness(table, cluster, [(&cell.rows[..], self.column(0))].into_iter());
        };
        let classes = cell.classes.iter().map(|rows| {
            let class = label(table, &table.outcomes[outcome], rows[0]) as usize;
            (&rows[..], self.column(class % self.task.predictions.len()))
        });
        likeness(table, cluster, classes)
    }

    fn label(&self, kind: usize) -> Option<f64> {
        Some(self.cell.kinds[kind].labels[self.task.outcome?])
    }

    fn corners(&self, kind: usize, previous: Option<&Corners>) -> Corners {
        let Probe::Numbers { stated, passed, by } = self.probe else {
            // The wrong label is the rarest other, whose own score suffers most.
            // If each class has a value, each takes its turn.
            let other = if self.task.width > 1 {
                (kind + 1) % self.cell.kinds.len()
            } else {
                usize::from(kind == 0)
            };
            let [right, other] =
                [kind, other.min(self.cell.kinds.len() - 1)].map(|kind| self.label(kind));
            let wrong = other.filter(|_| other != right).unwrap_or(f64::from(right == Some(0.0)));
            // In rising order, as the ends of scores are, for a metric that is made of both.
            let free = right.map(|right| [wrong.min(right), wrong.max(right)]);
            return Corners { rows: [self.cell.rows[0]; 2], column: 0, free };
        };
        let class = by.map(|by| self.cell.kinds[kind].labels[by]).or(self.label(kind));
        let column = class.map_or(kind, |class| class as usize) % self.task.predictions.len();
        if let Some(same) = previous.filter(|previous| previous.column == column) {
            return Corners { ..*same };
        }
        let is_binary = self.cell.values(self.column(column)).all(|x| x == 0.0 || x == 1.0);
        let free = stated.or(is_binary.then_some([0.0, 1.0]));
        let passed = (self.cell.size / 10.0).floor().min(passed as f64);
        let rows = self.cell.extreme_rows::<3>(self.column(column)).map(|rows| {
            let mut so_far = 0.0;
            let is_past = |&row: &u32| {
                so_far += copies(self.table, row);
                so_far > passed
            };
            rows.into_iter().find(is_past).unwrap_or(rows[2])
        });
        Corners { rows, column, free }
    }

    fn edges(&self, rows: [u32; 2]) -> [f64; 2] {
        let [low, high] = rows.map(|row| self.column(0)[row as usize]);
        [low, high].map(|edge| {
            let n_sharing =
                self.cell.rows.iter().filter(|&&row| self.column(0)[row as usize] == edge);
            let n_sharing: f64 = n_sharing.map(|&row| copies(self.table, row)).sum();
            if low < high && n_sharing <= 2.0 { edge } else { f64::NAN }
        })
    }
}
