"""Refuses a cross fit's own outcome in another order of rows.

Any other outcome passes, such as a later endpoint or a better reference standard. A rearranged one
shows itself by holding the same values, or classes of the same sizes, in other rows.
"""

import copy
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._base.types import Array, Floats
from .column import Column
from .fitted import CrossFit
from .status import CASE
from .survival import SurvivalColumns


def check_row_order(
    fit: CrossFit, outcome: Sequence[Column], survival: SurvivalColumns | None
) -> None:
    """The columns are in the order that they came."""
    columns = outcome if survival is None else [survival.time, survival.event]
    if any(one.is_nested or (one.missing is not None and one.missing.any()) for one in columns):
        return
    fitted = fit.outcome.reshape(len(fit.outcome), -1).T
    if survival is not None:
        found = {_is_rearranged(fitted[0], one) for one in _as_fitted(survival)}
        is_wrong = True in found and False not in found
    else:
        is_wrong = len(fitted) == len(outcome) and any(
            _is_rearranged(own, column.raw()) for own, column in zip(fitted, outcome)
        )
    if is_wrong:
        raise ValueError(
            "y_true holds the outcome of the cross fit in another order; put it, and any other "
            "columns, in the order of the rows of X. If it is truly another outcome, pass "
            "dataclasses.replace(fit, outcome=numpy.asarray(y_true))"
        )


def log_rank_scores(time: Floats, has_event: Array) -> Floats:
    """Higher for earlier events, and the same in any unit of time."""
    _, step, leaving = np.unique(time, return_inverse=True, return_counts=True)
    hazards = np.bincount(step, has_event) / leaving[::-1].cumsum()[::-1]
    return has_event - hazards.cumsum()[step]


def _as_fitted(survival: SurvivalColumns) -> list[Array]:
    """What a survival estimator keeps of it, and what a classifier may have been given."""
    # A copy, since it would remember the status after the rows are sorted.
    time, has_event = survival.times(), copy.copy(survival).status == CASE
    by_horizon = [has_event & (time <= one) for one in (*survival.horizons, np.inf)]
    return [log_rank_scores(time, has_event), *by_horizon]


def _is_rearranged(fitted: Array, given: Array) -> bool | None:
    """None if they are different outcomes."""
    if fitted.dtype.kind in "biuf" and given.dtype.kind in "biuf":
        with np.errstate(over="ignore"):
            ours, theirs = fitted.astype(np.float32), given.astype(np.float32)
        if np.array_equal(np.sort(ours), np.sort(theirs)):
            return not np.array_equal(ours, theirs)
    ours, theirs = pd.factorize(fitted)[0], pd.factorize(given)[0]
    sizes = [np.sort(np.bincount(one)) for one in (ours, theirs)]
    if 2 * len(sizes[0]) > len(ours) or not np.array_equal(sizes[0], sizes[1]):
        return None
    # Codes count from the first row on, so any coding of the same classes gives the same ones.
    return not np.array_equal(ours, theirs)
