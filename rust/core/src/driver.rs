//! Spreads a job over threads, which take (group, tiles) pieces from one queue.
//!
//! Threads are made for each job, so a forked child inherits no pool. They own the job, so an
//! interrupted call returns at once and leaves them to stop after their current tile.

use crate::draw::PoissonTables;
use crate::group::{Analysis, Workspace};
use crate::probes::try_one_more;
use crate::{Error, Job, LANES};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(50);
/// Lines to a piece: about 0.1 ms of the lightest work, enough to pay for a lock.
const PIECE: usize = 1 << 14;
/// Up to this many lines times tasks in a tile, the caller can work and still poll in time.
const BRIEF: usize = 1 << 16;

#[derive(Default)]
pub struct Output {
    /// By group, part and task value.
    pub estimates: Vec<f64>,
    /// By group, part, task value and replicate. NaN past the end of an exhaustive scheme.
    pub replicates: Vec<f64>,
    /// If the job probes: by group, part, task value and trial; and by group, part, task and mark.
    pub tried: Vec<f64>,
    pub marks: Vec<f64>,
}

/// A group's steps. Its probes come first, so that a second thread has work while one prepares.
const PROBES: usize = 0;
const FIRST_TILE: usize = 2;

struct Piece {
    group: usize,
    steps: Range<usize>,
    /// Prepared by the first thread that needs it, and freed by the last.
    analysis: Arc<OnceLock<Analysis>>,
}

struct Shared {
    job: Job,
    tables: PoissonTables,
    n_steps: usize,
    /// What is left of the current group.
    queue: Mutex<Piece>,
    output: Mutex<Output>,
    lines_done: AtomicUsize,
    failure: Mutex<Option<Error>>,
    stopped: AtomicBool,
}

/// Runs `job`. `proceed` is called on this thread about 20 times a second with the share that is
/// done; returning false interrupts the job.
pub fn run(
    job: Job,
    threads: usize,
    mut proceed: impl FnMut(f64) -> bool,
) -> Result<Output, Error> {
    let n_values = job.groups.len() * job.table.n_parts * job.width();
    let (n_trials, n_marks) =
        job.probing.as_ref().map_or((0, 0), |one| (one.n_trials(), one.n_marks()));
    let output = Output {
        tried: undefined(n_values * n_trials)?,
        marks: undefined(job.groups.len() * job.table.n_parts * job.tasks.len() * n_marks)?,
        estimates: undefined(n_values)?,
        replicates: undefined(n_values * job.replicates.len())?,
    };
    let n_steps = FIRST_TILE + job.replicates.len().div_ceil(LANES);
    let sizes = job.groups.iter().map(|group| group.rows.len());
    let all_lines = n_steps * sizes.clone().sum::<usize>();
    let caller_works = sizes.max().unwrap_or(0) * job.tasks.len() <= BRIEF;
    let threads = threads
        .min(all_lines * job.tasks.len() / (2 * PIECE))
        .min(n_steps * job.groups.len())
        .max(1);
    let shared = Arc::new(Shared {
        job,
        tables: PoissonTables::default(),
        n_steps,
        queue: Mutex::new(Piece { group: 0, steps: 0..n_steps, analysis: Arc::default() }),
        output: Mutex::new(output),
        lines_done: AtomicUsize::new(0),
        failure: Mutex::new(None),
        stopped: AtomicBool::new(false),
    });

    let (alive, ended) = mpsc::channel::<()>();
    let spawn = |_| {
        let (shared, alive) = (shared.clone(), alive.clone());
        let work = move || {
            shared.work(|| {});
            drop(alive);
        };
        // A thread that the system refuses leaves its share to the others.
        std::thread::Builder::new().spawn(work).ok()
    };
    let workers: Vec<_> = (usize::from(caller_works)..threads).filter_map(spawn).collect();
    drop(alive);

    let mut polled = Instant::now();
    let mut poll = || {
        if polled.elapsed() >= POLL && !shared.stopped.load(Relaxed) {
            polled = Instant::now();
            if !proceed(shared.lines_done.load(Relaxed) as f64 / all_lines as f64) {
                shared.fail(Error::Interrupted);
            }
        }
    };
    if caller_works || workers.is_empty() {
        shared.work(&mut poll);
    }
    while !shared.stopped.load(Relaxed)
        && ended.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Timeout)
    {
        poll();
    }
    if let Some(error) = lock(&shared.failure).take() {
        return Err(error);
    }
    for worker in workers {
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
    Ok(std::mem::take(&mut lock(&shared.output)))
}

impl Shared {
    fn work(&self, mut between_tiles: impl FnMut()) {
        let mut workspace = Workspace::default();
        while let Some(piece) = self.next_piece() {
            let group = &self.job.groups[piece.group];
            for step in piece.steps.clone().take_while(|_| !self.stopped.load(Relaxed)) {
                let taken = if step == PROBES {
                    self.probe(piece.group, &mut workspace)
                } else {
                    let analysis = piece.analysis.get_or_init(|| Analysis::new(&self.job, group));
                    self.take_step(piece.group, analysis, step, &mut workspace)
                };
                if let Err(error) = taken {
                    self.fail(error);
                }
                between_tiles();
            }
            self.lines_done.fetch_add(piece.steps.len() * group.rows.len(), Relaxed);
        }
    }

    fn probe(&self, group: usize, workspace: &mut Workspace) -> Result<(), Error> {
        let job = &self.job;
        if let Some(probing) = job.probing.as_ref().filter(|_| job.replicates.start == 0) {
            let found = try_one_more(job, probing, group, workspace)?;
            let Output { tried, marks, .. } = &mut *lock(&self.output);
            for (all, own) in [(tried, found.values), (marks, found.marks)] {
                all[group * own.len()..][..own.len()].copy_from_slice(&own);
            }
        }
        Ok(())
    }

    fn take_step(
        &self,
        group: usize,
        analysis: &Analysis,
        step: usize,
        workspace: &mut Workspace,
    ) -> Result<(), Error> {
        let wanted = &self.job.replicates;
        let first = step.checked_sub(FIRST_TILE).map(|tile| wanted.start + tile * LANES);
        if first.is_some_and(|first| first >= analysis.replicates.end) {
            return Ok(());
        }
        let values =
            analysis.score(&self.job, &self.tables, first.map(|first| first / LANES), workspace)?;
        let mut output = lock(&self.output);
        for (row, lanes) in (group * values.len()..).zip(&values) {
            let Some(first) = first else {
                output.estimates[row] = lanes[0];
                continue;
            };
            let len = LANES.min(analysis.replicates.end - first);
            output.replicates[row * wanted.len() + first - wanted.start..][..len]
                .copy_from_slice(&lanes[..len]);
        }
        Ok(())
    }

    fn next_piece(&self) -> Option<Piece> {
        let mut rest = lock(&self.queue);
        if rest.steps.is_empty() {
            *rest =
                Piece { group: rest.group + 1, steps: 0..self.n_steps, analysis: Arc::default() };
        }
        let group = self.job.groups.get(rest.group).filter(|_| !self.stopped.load(Relaxed))?;
        // Among many groups a thread keeps a small one to itself, and so never waits for another's.
        let piece = if rest.group + 8 < self.job.groups.len() { 64 * PIECE } else { PIECE };
        let start = rest.steps.start;
        rest.steps.start = rest.steps.end.min(start + piece.div_ceil(group.rows.len().max(1)));
        Some(Piece {
            group: rest.group,
            steps: start..rest.steps.start,
            analysis: rest.analysis.clone(),
        })
    }

    fn fail(&self, error: Error) {
        lock(&self.failure).get_or_insert(error);
        self.stopped.store(true, Relaxed);
    }
}

/// A panic is passed on when its thread is joined, so a poisoned lock adds nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn undefined(len: usize) -> Result<Vec<f64>, Error> {
    let mut values = Vec::new();
    values
        .try_reserve_exact(len)
        .map_err(|_| Error::OutOfMemory { bytes: len.saturating_mul(8) })?;
    values.resize(len, f64::NAN);
    Ok(values)
}
