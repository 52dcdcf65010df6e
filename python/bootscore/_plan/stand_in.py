"""A Python function's columns as numbers, so that Rust can make up extra rows for it too."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._base.types import Array, Floats
from .._design.design import Design
from ..metrics._kernel import Kernel
from .job import Job

#: Never run. A native task must name one.
_ANY_KERNEL = Kernel.of("mean")
_GLANCE = 32


@dataclass(frozen=True, eq=False)
class StandIn:
    job: Job
    #: The outcome's sorted labels, for which the numbers from 0 stand; None if it has none.
    labels: Array | None
    #: By task, whether its predictions are such labels.
    are_calls: list[bool]

    @classmethod
    def of(cls, job: Job) -> StandIn:
        labels, outcomes = None, [np.zeros(job.design.n_rows)] * len(job.outcomes)
        if job.follow_up is not None:
            labels, outcomes = np.array([0.0, 1.0]), job.outcomes
        elif job.outcomes and (labels := _labels(job.outcomes[0])) is not None:
            outcomes = [_numbered(job.outcomes[0], labels)] * len(job.outcomes)
        predictions, tasks, are_calls = list[Array](), [], []
        for task in job.tasks:
            prediction, n_classes = job.predictions[task.predictions[0]], 0
            calls = None if labels is None or task.outcome is None else _calls(prediction, labels)
            if labels is not None and task.outcome is not None:
                # Whole numbers are classes only if the model treats them so.
                has_columns = prediction.shape[1:] == labels.shape
                n_classes = len(labels) * (len(labels) == 2 or has_columns or calls is not None)
            columns = _numbers(prediction) if calls is None else [calls]
            places = tuple(range(len(predictions), len(predictions) + len(columns)))
            tasks.append(
                replace(
                    task, kernel=_ANY_KERNEL, function=None, predictions=places, n_classes=n_classes
                )
            )
            predictions += columns
            are_calls.append(calls is not None)
        numeric = replace(job, outcomes=outcomes, predictions=predictions, tasks=tasks)
        return cls(numeric, labels, are_calls)

    def at(self, rows: slice | Array, design: Design) -> StandIn:
        return replace(self, job=self.job.at(rows, design))

    def labelled(self, numbers: Floats) -> Array:
        assert self.labels is not None
        return self.labels[numbers.astype(np.intp)]

    def predicted(self, task: int, prediction: Array, columns: Floats) -> Array:
        """Extra rows like those of a task's own prediction, from their numbers."""
        if self.are_calls[task]:
            return self.labelled(columns[0]).astype(prediction.dtype)
        if not _is_numeric(prediction):
            numbers = self.job.predictions[self.job.tasks[task].predictions[0]]
            return prediction[np.searchsorted(numbers, columns[0])]
        return columns.T.reshape(-1, *prediction.shape[1:]).astype(prediction.dtype)


def _labels(outcome: Array) -> Array | None:
    if not _is_flat(outcome):
        return None
    labels = pd.factorize(outcome, sort=True)[1]
    if len(labels) == 1 and labels[0] in (0, 1):
        return np.array([0, 1], outcome.dtype)
    return labels if 1 < len(labels) <= max(2, len(outcome) // 2) else None


def _numbered(values: Array, labels: Array) -> Floats:
    """−1 for a value that is no label."""
    return pd.Index(labels, object).get_indexer(values.astype(object)).astype(np.float64)


def _calls(prediction: Array, labels: Array) -> Floats | None:
    if not _is_flat(prediction) or not set(prediction[:_GLANCE].tolist()) <= set(labels.tolist()):
        return None
    calls = _numbered(prediction, labels)
    return calls if calls.min() >= 0 else None


def _numbers(prediction: Array) -> list[Floats]:
    if not _is_numeric(prediction):
        # Row numbers, which start past 0 and 1 so as not to be taken for such values.
        return [np.arange(2.0, len(prediction) + 2)]
    return list(np.ascontiguousarray(prediction.reshape(len(prediction), -1).T, np.float64))


def _is_flat(column: Array) -> bool:
    is_hashable = column.dtype != np.float16 and all(map(np.isscalar, column[:_GLANCE]))
    return column.ndim == 1 and is_hashable


def _is_numeric(column: Array) -> bool:
    return column.dtype.kind in "biuf"
