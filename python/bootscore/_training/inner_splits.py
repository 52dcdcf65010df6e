"""Keeps the copies of a row, and a cluster's rows, on one side of an estimator's own splits."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.model_selection import (
    KFold,
    PredefinedSplit,
    StratifiedKFold,
    StratifiedShuffleSplit,
    check_cv,
)
from sklearn.preprocessing import TargetEncoder

from .._seeding import parts_of, seed_part
from .._types import Array
from .rows import n_rows, take


def prepared(estimator: Any, rows: Array, units: Array | None, seed: int) -> Any:
    """A clone to fit on `rows`. Rows with one value of `units` stay together in its splits (None
    leaves them as they are), and its unset random states come from `seed`."""
    estimator, rng = clone(estimator), np.random.default_rng(seed)
    for part in list(parts_of(estimator)):
        seed_part(part, rng)
        settings = part.get_params(deep=False)
        if "cv" not in settings or isinstance(settings["cv"], str) or not _takes_splitters(part):
            continue
        cv = _explicit_cv(part, settings["cv"], units is not None)
        if getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
            cv = copy.copy(cv)
            cv.random_state = int(rng.integers(2**31))
        if units is not None:
            cv = TogetherSplit(
                cv,
                rows,
                units,
                is_classifier(part) or is_classifier(_inner(part)),
            )
        part.set_params(cv=cv)
    return estimator


def _inner(part: Any) -> Any:
    inner = getattr(part, "estimator", None)
    return part if inner is None else inner


def _explicit_cv(part: Any, cv: Any, has_copies: bool) -> Any:
    if not has_copies:
        return cv
    if isinstance(cv, float):
        return StratifiedShuffleSplit(1, test_size=cv)
    if cv is None and isinstance(part, RidgeCV | RidgeClassifierCV):
        # Their closed-form leave-one-out would train on the other copies of the row left out.
        part.set_params(store_cv_results=False)
        if isinstance(part, RidgeCV) and part.scoring is None:
            part.set_params(scoring="neg_mean_squared_error")
        return (KFold if isinstance(part, RidgeCV) else StratifiedKFold)(10, shuffle=True)
    if isinstance(part, TargetEncoder) and isinstance(cv, int):
        return KFold(cv, shuffle=part.shuffle is not False)
    return cv


def _takes_splitters(part: Any) -> bool:
    # Until scikit-learn 1.9 a TargetEncoder took only a number of folds.
    return not isinstance(part, TargetEncoder) or "cv_object" in part._parameter_constraints["cv"]


class TogetherSplit:
    """Applies a splitter to one row of each unit, and lets the unit's other rows follow it."""

    def __init__(self, cv: Any, rows: Array, units: Array, stratify: bool) -> None:
        self.cv, self.rows, self.units, self.stratify = cv, rows, units, stratify

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return check_cv(self.cv).get_n_splits() if X is None else sum(1 for _ in self.split(X, y))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        is_whole = n_rows(X) == len(self.units)
        if is_whole and isinstance(self.cv, Iterable | PredefinedSplit):
            # These name rows of the original data.
            unit, splits = self.rows, check_cv(self.cv).split()
        else:
            _, first, unit = np.unique(
                self.units if is_whole else _runs_of_copies(X, y), True, True
            )
            labels = None if y is None else take(y, first)
            splitter = check_cv(self.cv, labels, classifier=self.stratify)
            wants_groups = "Group" in type(splitter).__name__
            splits = splitter.split(first, labels, np.arange(len(first)) if wants_groups else None)
        for train, test in splits:
            yield np.flatnonzero(np.isin(unit, train)), np.flatnonzero(np.isin(unit, test))


def _runs_of_copies(X: Any, y: Any) -> Array:
    """A split within a split sees only some rows, but copies are still adjacent and alike."""
    differs = np.zeros(n_rows(X) - 1, bool)
    for table in (X, y) if y is not None else (X,):
        if sparse.issparse(table):
            table = sparse.csr_array(table) @ np.random.default_rng(0).random(table.shape[1])
        for _, column in pd.DataFrame(np.asarray(table).reshape(n_rows(table), -1)).items():
            values = column.to_numpy() if column.dtype.kind == "f" else pd.factorize(column)[0]
            # A matrix product upstream may round two copies differently.
            differs |= ~np.isclose(values[1:], values[:-1], rtol=1e-9, atol=1e-12, equal_nan=True)
    return np.concatenate([[0], np.cumsum(differs)])
