"""What a Python function gets of a censored outcome."""

from dataclasses import replace

import numpy as np

from .._base.types import Array, Floats
from .._design.design import Design
from .._inputs.encoded import Encoded
from .._inputs.keys import combine
from .._parallel.progress import Progress
from .._parallel.workers import Workers
from .._plan.job import Job, JobBuilder, Task
from .._schemes.bootstrap import Bootstrap
from ..metrics._kernel import Kernel
from . import engine

_ROW_WEIGHTS = Kernel.of("row_weights")


def censoring_weights(
    job: Job, task: Task, rows: Array, weight: Floats | None, copies: Floats | None
) -> Floats:
    """From these rows alone, times their own weights and copies; 0 where the outcome is unknown."""
    assert job.follow_up is not None
    assert task.horizon is not None
    follow_up, builder = job.follow_up.take(rows), JobBuilder()
    if follow_up.stratum is not None:
        follow_up = replace(follow_up, stratum=combine(follow_up.stratum))
    builder.add(
        Encoded(_ROW_WEIGHTS, follow_up.outcomes[task.horizon], [], width=len(rows)), task.horizon
    )
    design = Design(np.array([0, len(rows)]), job.design.seeds, weight, frequency=copies)
    weights = engine.run(
        builder.build(design, Bootstrap(0), follow_up), Workers(), Progress()
    ).estimates.ravel()
    if np.isnan(weights).any():
        raise ValueError("follow-up does not reach the horizon")
    return weights
