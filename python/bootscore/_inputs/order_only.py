"""Finds out whether a Python function, like an AUC, sees only the order of the rows' scores."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Array
from .fold_ranks import fold_ranks
from .responses import ByClass

#: Of a larger outcome, about so many rows are tried.
_MOST_ROWS = 2000
#: Of uniform scores, so that a threshold near 0 or 1 parts some of them too.
_POWERS = (0.02, 0.3, 1, 3, 50)


def uses_only_order(function: Callable[..., Any], outcome: Array, like: Array | ByClass) -> bool:
    """Whether ranks give it the same value as scores. It is tried on the fit's scores and on
    made-up ones, all dealt at random, so how well the fit does has no say."""
    rng = np.random.default_rng(0)
    outcome = outcome[_some_rows(outcome, rng)]
    one_fold = np.zeros((1, len(outcome)), np.intp)
    pairs = [(one, fold_ranks([one], one_fold, None)[0]) for one in _dealt(like, len(outcome), rng)]
    for settings in ({}, {"sample_weight": np.ones(len(outcome))}):
        try:
            with warnings.catch_warnings(action="ignore"):
                values = [
                    [_value(function, outcome, one, settings) for one in two] for two in pairs
                ]
        except Exception:  # It may raise anything. If it does so on the data, the user sees that.
            continue
        # One that never moves may have a threshold that none of these scores reach.
        return bool(np.ptp(values) > 0) and all(math.isclose(*two, abs_tol=1e-12) for two in values)
    return False


def _some_rows(outcome: Array, rng: np.random.Generator) -> Array:
    """With rare classes among them."""
    rows = rng.permutation(len(outcome))
    if len(rows) <= _MOST_ROWS or outcome.ndim > 1:
        return rows
    kind = pd.Series(pd.factorize(outcome[rows])[0])
    return rows[np.argsort(kind.groupby(kind).cumcount().to_numpy(), kind="stable")[:_MOST_ROWS]]


def _dealt(
    like: Array | ByClass, n_rows: int, rng: np.random.Generator
) -> Iterator[Array | ByClass]:
    scores = like.scores if isinstance(like, ByClass) else like
    yield like[np.resize(rng.permutation(len(scores)), n_rows)]
    for power in _POWERS:
        made_up = rng.random((n_rows, *scores.shape[1:])) ** power
        if not isinstance(like, ByClass):
            yield made_up
            continue
        if len(like.classes) == 2:
            made_up[:, 0] = 1 - made_up[:, 1]
        yield replace(like, scores=made_up / made_up.sum(axis=1, keepdims=True))


def _value(
    function: Callable[..., Any], outcome: Array, given: Array | ByClass, settings: dict[str, Any]
) -> float:
    if isinstance(given, ByClass):
        given = given.scores[:, 1] if len(given.classes) == 2 else given.scores
    value = function(outcome.copy(), given, **settings)
    return float(np.asarray(getattr(value, "statistic", value)).item())
