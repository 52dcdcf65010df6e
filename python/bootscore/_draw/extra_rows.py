"""A job of Python functions, with the extra rows that Rust makes up for its stand-in."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._base.types import Array
from .._design.design import Design
from .._plan.job import ALWAYS, ON_THE_DATA, Job, Probing
from .._schemes.one_more import OneMore


def with_extra_rows(job: Job, probing: Probing) -> tuple[Job, list[float]]:
    """For one group. Also gives the marks."""
    stand_in, design = probing.stand_in, job.design
    assert stand_in is not None
    extra = _core.extra_rows(replace(stand_in.job, probing=probing), job.scheme.request(range(0)))
    assert extra is not None

    def after(column: Array, values: Array | None = None) -> Array:
        return np.concatenate([column, column[extra.host] if values is None else values])

    predictions, tasks = list[Array](), []
    for task, columns in zip(job.tasks, extra.predictions):
        own = job.predictions[task.predictions[0]]
        schedule = ALWAYS if columns else ON_THE_DATA
        tasks.append(replace(task, predictions=(len(predictions),), schedule=schedule))
        values = stand_in.predicted(task.number, own, np.array(columns)) if columns else None
        predictions.append(after(own, values))
    labels = None if probing.classes is None else stand_in.labelled(np.array(extra.outcomes[0]))
    extended = Design(
        np.array([0, design.n_rows + len(extra.host)]),
        design.seeds,
        None if design.weight is None else after(design.weight, np.array(extra.weight)),
        part=None if design.part is None else after(design.part),
        n_parts=design.n_parts,
        fold=None if design.fold is None else after(design.fold),
        fold_weight=None if design.fold_weight is None else after(design.fold_weight),
        skips_undefined=design.skips_undefined,
        frequency=None
        if design.frequency is None
        else after(design.frequency, np.ones(len(extra.host))),
    )
    scheme = OneMore(1 + max(extra.trial), np.array(extra.trial), np.array(extra.copies))
    outcomes = [after(column, labels) for column in job.outcomes]
    follow_up = job.follow_up
    if follow_up is not None and extra.follow_up is not None:
        time, status = extra.follow_up
        follow_up = follow_up.take(after(np.arange(design.n_rows)))
        follow_up = replace(follow_up, time=np.array(time), status=np.array(status, np.uint32))
    return Job(
        extended, scheme, follow_up, outcomes, predictions, tasks, is_optional=True
    ), extra.marks
