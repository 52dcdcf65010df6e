"""Runs and judgements as trec_eval reads them, so that an outer join of the two needs no policy."""

from collections.abc import Callable

import numpy as np

from .._base.types import Array, Floats
from ..metrics._metric import Metric
from .column import Column
from .missing import fits_of
from .predictions import Model


def complete_rankings(outcome: list[Column], models: list[Model], metrics: list[Metric]) -> None:
    """A missing score becomes -inf, which is not returned, and a missing relevance 0."""
    scores = [column for model in models for fit in fits_of(model) for column in fit]
    if other := next((one for one in metrics if one.takes != "relevance"), None):
        if gappy := next((one for one in (*outcome, *scores) if one.missing is not None), None):
            raise ValueError(
                f"{gappy.title} has missing values, which metrics of queries keep in place, but "
                f"{other.label} cannot; score it in a call of its own"
            )
        return
    for column in outcome:
        if column.missing is not None:
            _fill(column, 0.0, Column.finite)
    for column in scores:
        if column.missing is not None:
            _fill(column, -np.inf, Column.scores if len(outcome) == 1 else Column.floats)


def _fill(column: Column, blank: float, read: Callable[[Column], Floats]) -> None:
    assert column.missing is not None
    values, present = np.full(len(column.values), blank), ~column.missing
    if present.any():
        values[present] = read(column.copy(present))
    column.become(values)
    column.order = None


def describe_rankings(outcome: list[Column], models: list[Model]) -> list[str]:
    """Before they are completed."""

    def count(columns: list[Column], is_out: Callable[[Floats], Array]) -> int:
        total = 0
        for one in columns:
            present = one if one.missing is None else one.copy(~one.missing)
            total += len(one.values) - len(present.values)
            if len(present.values) and present.order is None:
                total += int(np.count_nonzero(is_out(present.floats())))
        return total

    notes = []
    by_model = {
        model.name: sum(count(fit, np.isneginf) for fit in fits_of(model)) for model in models
    }
    if counts := [
        f"{n:,}" + f" by {name}" * (len(models) > 1) for name, n in by_model.items() if n
    ]:
        notes.append(f"Rows that were not returned: {', '.join(counts)}.")
    if n := count(outcome, lambda relevance: relevance < 0):
        notes.append(f"{n:,} rows are unjudged or below 0; they keep their ranks, as not relevant.")
    return notes
