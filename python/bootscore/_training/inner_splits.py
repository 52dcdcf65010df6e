"""Keeps the copies of a row, and a cluster's rows, on one side of an estimator's own splits."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import get_config
from sklearn.base import clone, is_classifier
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.metrics import get_scorer
from sklearn.model_selection import (
    KFold,
    PredefinedSplit,
    StratifiedKFold,
    StratifiedShuffleSplit,
    check_cv,
)
from sklearn.preprocessing import TargetEncoder

from .._base.seeding import parts_of, seed_part
from .._base.types import Array
from .rows import n_rows, take

_MOST_ORDERS = 20


class Template:
    """An estimator from which fresh ones are made, with its parts looked up once."""

    def __init__(self, estimator: Any) -> None:
        self._estimator = clone(estimator)
        self._parts = list(parts_of(self._estimator))

    def copy(self) -> tuple[Any, list[tuple[Any, Mapping[str, Any]]]]:
        """With each of its parts and their settings. Frozen ones are shared, as `clone` does."""
        copies = {id(part): part for part, _ in self._parts if isinstance(part, FrozenEstimator)}
        estimator = copy.deepcopy(self._estimator, copies)
        return estimator, [
            (copies[id(part)], own) for part, own in self._parts if id(part) in copies
        ]


def prepared(
    template: Template, rows: Array, units: Array | None, are_clusters: bool, seed: int
) -> Any:
    """An estimator to fit on `rows`. Rows with one value of `units` stay together in its splits
    (None leaves them as they are), and its unset random states come from `seed`."""
    (estimator, parts), rng = template.copy(), np.random.default_rng(seed)
    known = _KnownRows(sum("cv" in own for _, own in parts) > 1) if are_clusters else None
    for part, settings in parts:
        seed_part(part, settings, rng)
        if are_clusters:
            _check_reachable(part, settings)
        if "cv" not in settings or isinstance(settings["cv"], str) or not _takes_splitters(part):
            continue
        cv = _explicit_cv(part, copy.deepcopy(settings["cv"]), units is not None)
        if getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
            cv.random_state = int(rng.integers(2**31))
        if _wants_groups(cv) and not are_clusters:
            raise ValueError(
                f"the estimator splits by {type(cv).__name__}, so pass its groups as cluster="
            )
        if units is not None or _names_rows(cv):
            stratify = is_classifier(part) or is_classifier(_inner(part))
            cv = TogetherSplit(cv, rows, rows if units is None else units, stratify, known)
        part.set_params(cv=cv)
    return estimator


def grids_of(settings: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Those of a search; none for any other estimator."""
    grid = settings.get("param_grid") or settings.get("param_distributions") or []
    return [grid] if isinstance(grid, Mapping) else list(grid)


def _check_reachable(part: Any, settings: Mapping[str, Any]) -> None:
    """Refuse the splits in which clusters could not be kept together."""
    names = [name for grid in grids_of(settings) for name in grid]
    if any(name.rpartition("__")[2] == "cv" for name in names):
        raise ValueError("a cv in a search's grid would split clusters; set it on the estimator")
    is_bagged = isinstance(part, BaggingClassifier | BaggingRegressor)
    if is_bagged and any("cv" in own for _, own in parts_of(part.estimator)):
        raise ValueError("splits inside bagging would split clusters; put the search outside it")


def _inner(part: Any) -> Any:
    inner = getattr(part, "estimator", None)
    return part if inner is None else inner


def _explicit_cv(part: Any, cv: Any, has_copies: bool) -> Any:
    if isinstance(part, TargetEncoder) and isinstance(cv, int):
        # Its own shuffle takes no seed but through a deprecated setting.
        shuffles = part.shuffle is not False
        if has_copies or (shuffles and part.random_state == "deprecated"):
            return KFold(cv, shuffle=shuffles)
    if not has_copies:
        return cv
    if isinstance(cv, float):
        return StratifiedShuffleSplit(1, test_size=cv)
    if cv is None and isinstance(part, RidgeCV | RidgeClassifierCV):
        # Their closed-form leave-one-out would train on the other copies of the row left out.
        part.set_params(store_cv_results=False)
        if isinstance(part, RidgeCV) and part.scoring is None:
            scorer = get_scorer("neg_mean_squared_error")
            if get_config()["enable_metadata_routing"]:
                # Its leave-one-out would have used any weights.
                scorer.set_score_request(sample_weight=True)
            part.set_params(scoring=scorer)
        return (KFold if isinstance(part, RidgeCV) else StratifiedKFold)(10, shuffle=True)
    return cv


def _takes_splitters(part: Any) -> bool:
    # Until scikit-learn 1.9 a TargetEncoder took only a number of folds.
    return not isinstance(part, TargetEncoder) or "cv_object" in part._parameter_constraints["cv"]


def _wants_groups(cv: Any) -> bool:
    return "Group" in type(cv).__name__


def _names_rows(cv: Any) -> bool:
    """Whether its splits are those of the original data."""
    return isinstance(cv, Iterable | PredefinedSplit)


class _KnownRows:
    """The clusters of the rows that splits have handed on, for the splits within those.

    Transforms may change `X` on the way, so a training set is known by the pattern of its outcome.
    Failing that, as when a halving search takes only some of it, each row is known by its values.
    """

    def __init__(self, may_nest: bool) -> None:
        self._may_nest = may_nest
        #: None if two training sets have the pattern.
        self._by_pattern: dict[bytes, Array | None] = {}
        self._by_row: list[pd.Series] = []

    def __deepcopy__(self, memo: Any) -> _KnownRows:
        # All clones share it.
        return self

    def note_rows(self, X: Any, y: Any, units: Array) -> None:
        if self._may_nest:
            pairs = pd.DataFrame({"row": _hashes(X, y), "unit": units}).drop_duplicates()
            # Like rows of two clusters tell nothing.
            self._by_row.append(pairs.drop_duplicates("row", keep=False).set_index("row")["unit"])

    def noted(self, train: Array, y: Any, units: Array) -> Array:
        """The training rows, in another order if their pattern is taken, as when `y` is sorted."""
        if y is None or not self._may_nest:
            return train
        rng, rows = np.random.default_rng(0), train
        for _ in range(_MOST_ORDERS):
            own = units[rows]
            held = self._by_pattern.setdefault(_pattern(take(y, rows)), own)
            if held is not None and np.array_equal(held, own):
                return rows
            rows = rng.permutation(train)
        self._by_pattern[_pattern(take(y, train))] = None
        return train

    def units(self, X: Any, y: Any) -> Array:
        if y is not None and (units := self._by_pattern.get(_pattern(y))) is not None:
            return units
        hashes = _hashes(X, y)
        for by_row in self._by_row:
            if ((places := by_row.index.get_indexer(hashes)) >= 0).all():
                return by_row.to_numpy()[places]
        raise ValueError(
            "a split within a split gets rows whose clusters cannot be told; in place of a "
            "halving search use GridSearchCV or RandomizedSearchCV, and put any wrapper that "
            "drops rows or recodes y inside the innermost search"
        )


class TogetherSplit:
    """Applies a splitter to one row of each unit, and lets the unit's other rows follow it."""

    def __init__(
        self, cv: Any, rows: Array, units: Array, stratify: bool, known: _KnownRows | None
    ) -> None:
        self.cv, self.rows, self.units, self.stratify = cv, rows, units, stratify
        self.known = known

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return check_cv(self.cv).get_n_splits() if X is None else sum(1 for _ in self.split(X, y))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        is_whole = n_rows(X) == len(self.units)
        if is_whole and self.known is not None:
            self.known.note_rows(X, y, self.units)
        find = _runs_of_copies if self.known is None else self.known.units
        units = self.units if is_whole else find(X, y)
        _, first, unit = np.unique(units, True, True)
        if is_whole and _names_rows(self.cv):
            unit, splits = self.rows[first][unit], check_cv(self.cv).split()
        else:
            labels = None if y is None else take(y, first)
            splitter = _possible(check_cv(self.cv, labels, classifier=self.stratify), first, labels)
            groups = np.arange(len(first)) if _wants_groups(splitter) else None
            splits = splitter.split(first, labels, groups)
        sides = [[np.flatnonzero(np.isin(unit, side)) for side in split] for split in splits]
        # All are noted before any is handed to another process.
        yield from [
            (train if self.known is None else self.known.noted(train, y, units), test)
            for train, test in sides
        ]


def _possible(splitter: Any, units: Array, labels: Any) -> Any:
    """With fewer clusters than folds, each is a fold; with too few of each class, no strata."""
    if not isinstance(splitter, KFold | StratifiedKFold) or len(units) < 2:
        return splitter
    is_stratified = isinstance(splitter, StratifiedKFold)
    if (
        np.unique_counts(labels).counts.max() if is_stratified else len(units)
    ) >= splitter.n_splits:
        return splitter
    n_splits = min(splitter.n_splits, len(units))
    return KFold(n_splits, shuffle=splitter.shuffle, random_state=splitter.random_state)


def _columns(X: Any, y: Any) -> Iterator[pd.Series]:
    for table in (X, y) if y is not None else (X,):
        if sparse.issparse(table):
            table = sparse.csr_array(table) @ np.random.default_rng(0).random(table.shape[1])
        values = np.asarray(table)
        frame = pd.DataFrame(values if values.dtype.names else values.reshape(len(values), -1))
        yield from (column for _, column in frame.items())


def _pattern(y: Any) -> bytes:
    """The same after labels are numbered, or numbers are scaled or their logarithm is taken."""
    return b"".join(pd.factorize(one, sort=True)[0].tobytes() for one in _columns(y, None))


def _hashes(X: Any, y: Any) -> Array:
    return pd.util.hash_pandas_object(
        pd.concat(_columns(X, y), axis=1, ignore_index=True), index=False
    ).to_numpy()


def _runs_of_copies(X: Any, y: Any) -> Array:
    """A split within a split sees only some rows, but copies are still adjacent and alike."""
    differs = np.zeros(n_rows(X) - 1, bool)
    for column in _columns(X, y):
        values = column.to_numpy() if column.dtype.kind == "f" else pd.factorize(column)[0]
        # A matrix product upstream may round two copies differently.
        differs |= ~np.isclose(values[1:], values[:-1], rtol=1e-9, atol=1e-12, equal_nan=True)
    return np.concatenate([[0], np.cumsum(differs)])
