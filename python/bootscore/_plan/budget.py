"""What a call will need, so that one too large is refused before Rust could run out of memory."""

from dataclasses import replace

from .. import _core
from .._base.limits import MAX_REPORT_ROWS, TILE_BUDGET, check_limit, check_memory, fits
from .._inputs.options import Options
from .._parallel.batches import BATCH_BYTES
from .._parallel.workers import Workers
from .job import Job
from .plan import Plan

_FLOAT = 8
#: Below these anything fits, and a call is so quick that the sums would show.
_FEW_VALUES, _FEW_REPLICATES = 1000, 100_000
#: Rough sizes in bytes, on the high side.
_SORT_PER_ROW, _PER_COLUMN_OR_PASS, _PER_FOLD_AND_TASK, _PER_REPORT_ROW = 48, 12, 2000, 400


def reserve(plan: Plan, options: Options) -> Workers:
    """The workers that have room for a tile each."""
    workers, design = Workers.of(options.n_jobs), plan.design
    n_rows = design.n_groups * plan.n_results
    check_limit(n_rows, MAX_REPORT_ROWS, "rows in a report", "score fewer groups or models at once")
    if (
        design.n_rows * plan.n_values < _FEW_VALUES
        and n_rows * plan.scheme.n_resamples < _FEW_REPLICATES
    ):
        return workers
    # A permutation stacks the rows twice.
    largest = int(design.sizes.max()) * (1 + plan.scheme.is_permutation)
    for_data = max(_for_data(job, largest) for job in plan.jobs.values())
    shared = for_data + _for_results(plan, options.keep_replicates) + _for_sweeps(plan, largest)
    per_thread = largest * (_tile_per_row(plan) + _scratch_per_row(plan))
    remedy = "lower n_resamples, or score fewer rows or models at once"
    check_memory(
        shared + per_thread, "pass keep_replicates=False, " * options.keep_replicates + remedy
    )
    threads = min(workers.count, max(2, TILE_BUDGET // per_thread))
    # A second thread prepares the probes' copy of the data while the first prepares the data.
    shared += for_data * (plan.probing is not None)
    while threads > 1 and not fits(shared + threads * per_thread):
        threads -= 1
    return workers if threads == workers.count else replace(workers, count=threads)


def _tile_per_row(plan: Plan) -> int:
    if plan.design.frequency is not None and plan.design.cluster is None:
        return _FLOAT * _core.LANES
    return plan.scheme.tile_bytes


def _scratch_per_row(plan: Plan) -> int:
    scratch = max(score.metric.scratch_bytes for score in plan.layout.scores)
    if (follow_up := next(iter(plan.jobs.values())).follow_up) is None:
        return scratch
    # A model's weights are copied on their way in.
    by_horizon = 4 if follow_up.model is not None else int(follow_up.cox_terms is not None)
    tables = 1 + by_horizon * len(follow_up.horizons)
    return scratch + tables * _FLOAT * _core.LANES


def _for_data(job: Job, largest: int) -> int:
    design, columns = job.design, len(job.outcomes) + len(job.predictions)
    passes = sum(len(task.predictions) + 1 for task in job.tasks)
    needed = _FLOAT * columns * design.n_rows + job.scheme.n_bytes
    needed += largest * (_SORT_PER_ROW + _PER_COLUMN_OR_PASS * (columns + passes))
    if job.probing is not None:
        needed += _FLOAT * columns * largest
    if design.fold is not None:
        needed += _PER_FOLD_AND_TASK * len(job.tasks) * min(largest, int(design.fold.max()) + 1)
    return needed


def _for_sweeps(plan: Plan, largest: int) -> int:
    """Pairs with censoring weights take a sweep of the cases for each censoring curve."""
    follow_up = next(iter(plan.jobs.values())).follow_up
    if follow_up is None or follow_up.stratum is None:
        return 0
    curves = int(follow_up.stratum.max()) // plan.design.n_groups + 1
    sweeps = sum(score.metric.censoring_weights == "pairs" for score in plan.layout.scores)
    return _SORT_PER_ROW * largest * curves * sweeps


def _for_results(plan: Plan, keep_replicates: bool) -> int:
    design, row = plan.design, _FLOAT * plan.scheme.n_resamples
    # The engine's values, the scores made from them, and their sorted copy.
    one_group = 6 * row * design.n_parts * plan.n_values
    n_rows = design.n_groups * plan.n_results
    per_row = _PER_REPORT_ROW + row * keep_replicates
    return one_group + min(4 * BATCH_BYTES, 4 * row * n_rows) + n_rows * per_row
