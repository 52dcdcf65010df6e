"""Runs a permutation. A large group whose rows repeat is permuted as a table of their counts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .._base.limits import MAX_ROWS, check_limit, check_memory
from .._base.types import Array
from .._design.design import Design
from .._inputs.keys import combine
from .._parallel.progress import Progress
from .._parallel.workers import Workers
from .._plan.census import first_rows
from .._plan.job import Job
from .._plan.merging import FEWEST_ROWS, find_cells
from .._schemes.of_copies import ShuffleOfCopies, SwapOfCopies
from .._schemes.shuffle import Shuffle
from .._schemes.swap import Swap
from . import engine
from .output import Output

#: A row of a table takes about as long as this many copies that are permuted one by one.
_COPIES_PER_ROW = 50
#: With so few rows to swap, the test may be exact.
_FEW_TO_SWAP = 24
_BYTES_PER_ROW = 1500
_TOO_MANY = "round the predictions so that more rows are alike, or test a sample"


def run(job: Job, workers: Workers, progress: Progress) -> Output:
    pieces = list(_pieces(job))
    bars = progress.split([one.design.n_rows for one in pieces])
    outputs = (
        replace(engine.run(one, workers, bar), n_exhaustive=one.scheme.n_exhaustive(one.design))
        for one, bar in zip(pieces, bars)
    )
    return Output.join(outputs, job.design.n_groups)


def _pieces(job: Job) -> Iterator[Job]:
    """Each group is judged alone, so that its seed reproduces it."""
    design, done = job.design, 0
    may_count = design.cluster is None and (job.may_rearrange or design.frequency is not None)
    for group in np.flatnonzero(design.n_copies >= FEWEST_ROWS).tolist() if may_count else ():
        if (table := _as_table(job.take(range(group, group + 1)))) is not None:
            check_memory(_BYTES_PER_ROW * table.design.n_rows, _TOO_MANY)
            if done < group:
                yield _repeated(job.take(range(done, group)))
            yield table
            done = group + 1
    if done < design.n_groups:
        yield _repeated(job.take(range(done, design.n_groups)))


def _repeated(job: Job) -> Job:
    """With a row for each copy. A swap of clusters needs none, since their copies move together."""
    design = job.design
    if design.frequency is None or (design.cluster is not None and isinstance(job.scheme, Swap)):
        return job
    offsets = np.concatenate([[0], design.n_copies.cumsum()])
    check_limit(int(offsets[-1]), MAX_ROWS, "rows to permute one by one", _TOO_MANY)
    check_memory(_BYTES_PER_ROW * int(offsets[-1]), _TOO_MANY)
    rows = np.arange(design.n_rows).repeat(design.frequency.astype(np.intp))
    return job.at(rows, design.at(rows, offsets, frequency=None))


def _as_table(job: Job) -> Job | None:
    """For one group; None if that would be slower."""
    most = int(job.design.n_copies[0]) // _COPIES_PER_ROW
    if job.may_rearrange and job.design.n_rows >= FEWEST_ROWS and not _may_be_exact(job):
        cells = find_cells(job, min(most, job.design.n_rows))
        job = job if cells is None else cells.merged(job)
    if job.design.frequency is None or job.design.n_rows > most:
        return None
    return (
        _shuffle_table(job, job.scheme, most)
        if isinstance(job.scheme, Shuffle)
        else _swap_table(job)
    )


def _may_be_exact(job: Job) -> bool:
    return isinstance(job.scheme, Swap) and int(job.scheme.differs.sum()) < _FEW_TO_SWAP


def _swap_table(job: Job) -> Job:
    design, half = job.design, len(job.predictions) // 2
    assert design.frequency is not None
    rows, is_own = np.arange(design.n_rows).repeat(2), np.tile([1, 0], design.n_rows)
    frequency = design.frequency[rows] * is_own
    table = job.at(rows, design.at(rows, 2 * design.offsets, frequency=frequency, stratum=None))
    partners = zip(job.predictions, job.predictions[half:] + job.predictions[:half])
    predictions = [np.stack(pair, axis=1).reshape(-1, *pair[0].shape[1:]) for pair in partners]
    return replace(table, scheme=SwapOfCopies(job.scheme.n_resamples), predictions=predictions)


def _shuffle_table(job: Job, shuffle: Shuffle, most: int) -> Job | None:
    design = job.design
    stratum = np.zeros(design.n_rows, np.uint32) if design.stratum is None else design.stratum
    # A function's predictions may be anything, so there each row is a kind of its own.
    staying = (
        [design.staying_weight, design.fold, design.fold_weight, *job.predictions]
        if job.is_native
        else [np.arange(design.n_rows)]
    )
    of_prediction, predictions = _kinds(stratum, *(one for one in staying if one is not None))
    of_outcome, outcomes = _kinds(stratum, shuffle.outcome_kinds)
    n_outcomes = np.bincount(stratum[outcomes])
    widths = n_outcomes[stratum[predictions]]
    if (n_rows := int(widths.sum())) > most:
        return None
    # Prediction p with outcome o is row start[p] + o.
    start = widths.cumsum() - n_outcomes.cumsum()[stratum[predictions]]
    own, donors = predictions.repeat(widths), outcomes[np.arange(n_rows) - start.repeat(widths)]
    weight = None
    if design.weight is not None and design.staying_weight is not None:
        weight = design.weight[donors] * design.staying_weight[own]
    table = Design(
        np.array([0, n_rows]),
        design.seeds,
        weight,
        stratum=stratum[own],
        fold=None if design.fold is None else design.fold[own],
        fold_weight=None if design.fold_weight is None else design.fold_weight[own],
        skips_undefined=design.skips_undefined,
        frequency=np.bincount(start[of_prediction] + of_outcome, design.frequency, n_rows).astype(
            np.float64
        ),
    )
    return replace(
        job.at(donors, table),
        scheme=ShuffleOfCopies(shuffle.n_resamples, widths.repeat(widths).astype(np.uint32)),
        predictions=[column[own] for column in job.predictions],
    )


def _kinds(stratum: Array, *codes: Array) -> tuple[Array, Array]:
    """Each row's kind and each kind's first row, with the kinds in order of stratum."""
    kind = combine(stratum, *codes)
    first = first_rows(kind)
    order = np.argsort(stratum[first], kind="stable")
    return np.argsort(order)[kind], first[order]
