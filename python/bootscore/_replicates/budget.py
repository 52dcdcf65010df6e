"""What a call will need, so that one too large is refused before Rust could run out of memory."""

from collections.abc import Sequence
from dataclasses import replace

from .. import _core
from .._limits import MAX_REPORT_ROWS, TILE_BUDGET, check_limit, check_memory, fits
from .batches import BATCH_BYTES
from .plan import Plan
from .study import Study
from .workers import Workers

_FLOAT = 8
#: Rough sizes in bytes, on the high side.
_SORT_PER_ROW, _PER_COLUMN_OR_PASS, _PER_FOLD_AND_TASK, _PER_REPORT_ROW = 48, 12, 2000, 400


def reserve(study: Study, plans: Sequence[Plan], rows_per_group: int, sides: int = 1) -> Workers:
    """The workers that have room for a tile each. `sides` is 2 where rows are stacked twice."""
    n_rows = study.design.n_groups * rows_per_group
    check_limit(n_rows, MAX_REPORT_ROWS, "rows in a report", "score fewer groups or models at once")
    largest = sides * int(study.design.sizes.max())
    shared = _for_data(study, plans, largest) + _for_results(study, plans, rows_per_group)
    per_thread = largest * (_core.LANES + _scratch_per_row(study))
    remedy = "lower n_resamples, or score fewer rows or models at once"
    check_memory(
        shared + per_thread, "pass keep_replicates=False, " * study.options.keep_replicates + remedy
    )
    threads = min(study.workers.count, max(2, TILE_BUDGET // per_thread))
    while threads > 1 and not fits(shared + threads * per_thread):
        threads -= 1
    return (
        study.workers if threads == study.workers.count else replace(study.workers, count=threads)
    )


def _scratch_per_row(study: Study) -> int:
    scratch, follow_up = max(metric.scratch_bytes for metric in study.metrics), study.follow_up
    if follow_up is None:
        return scratch
    # A model's weights are copied on their way in.
    tables = 1 if follow_up.model is None else 4 * len(follow_up.horizons)
    return scratch + tables * _FLOAT * _core.LANES


def _for_data(study: Study, plans: Sequence[Plan], largest: int) -> int:
    design, follow_up = study.design, study.follow_up
    tasks = max((plan.tasks for plan in plans), key=len)
    columns = max(len(plan.outcomes) + len(plan.predictions) for plan in plans)
    passes = sum(len(task.predictions) + 1 for task in tasks)
    needed = _FLOAT * columns * design.n_rows + (0 if study.given is None else study.given.nbytes)
    needed += largest * (_SORT_PER_ROW + _PER_COLUMN_OR_PASS * (columns + passes))
    if design.fold is not None:
        needed += _PER_FOLD_AND_TASK * len(tasks) * min(largest, int(design.fold.max()) + 1)
    if follow_up is not None and follow_up.stratum is not None:
        # Uno's C sweeps the cases once for each censoring curve.
        curves = int(follow_up.stratum.max()) // design.n_groups + 1
        needed += _SORT_PER_ROW * largest * curves * sum(task.kernel == "uno_c" for task in tasks)
    return needed


def _for_results(study: Study, plans: Sequence[Plan], rows_per_group: int) -> int:
    design, row = study.design, _FLOAT * study.n_resamples
    # The engine's values, the scores made from them, and their sorted copy.
    one_group = 6 * row * design.n_parts * sum(plan.width for plan in plans)
    # Kept replicates are copied once, as the batches are joined.
    per_row = _PER_REPORT_ROW + row * study.options.keep_replicates * (1 + (design.n_groups == 1))
    n_rows = design.n_groups * rows_per_group
    return one_group + min(4 * BATCH_BYTES, 4 * row * n_rows) + n_rows * per_row
