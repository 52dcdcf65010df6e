"""Rows and columns of a feature table of any kind, and resamples of its rows."""

from collections.abc import Hashable, Mapping, Sized
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Array
from .._design.building import build_design
from .._design.design import Design, derive_seed
from .._inputs.column import incomplete
from .._inputs.dataset import Dataset
from .._inputs.dependence import Blocks, Crossed, TwoPhase
from .._inputs.options import Options
from .._schemes.bootstrap import Bootstrap


def n_rows(X: Any) -> int:
    if hasattr(X, "shape"):
        return int(X.shape[0])
    if isinstance(X, Mapping) or not isinstance(X, Sized):
        raise TypeError(
            f"X and y must be arrays, lists or frames in memory, not a {type(X).__name__}; convert "
            "or collect it first"
        )
    return len(X)


def unfit_for_training(name: Hashable, n_missing: int) -> ValueError:
    return incomplete(repr(name), n_missing, "drop those rows from both X and y")


def take(X: Any, rows: Array, columns: Array | None = None) -> Any:
    """Some rows; of a precomputed kernel, also the `columns` of the training rows."""
    if isinstance(X, np.ndarray) and columns is None:
        return X[rows]
    if isinstance(X, pd.DataFrame | pd.Series) and columns is None:
        return X.take(rows)
    from sklearn.utils import _safe_indexing

    X = _safe_indexing(X.tocsr() if hasattr(X, "tocsr") else X, rows)
    return X if columns is None else _safe_indexing(X, columns, axis=1)


def is_pairwise(estimator: Any) -> bool:
    from sklearn.utils import get_tags

    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise


def column_names(X: Any) -> list[Any]:
    if len(getattr(X, "shape", ())) != 2:
        raise ValueError(
            "X must be a two-dimensional array, a sparse matrix or a frame to have its columns "
            "shuffled"
        )
    return list(getattr(X, "column_names", getattr(X, "columns", range(X.shape[1]))))


def with_shuffled(X: Any, orders: dict[int, Array]) -> Any:
    """A copy in which each of some columns, given by number, is read in an order of its own."""
    from scipy import sparse

    if isinstance(X, pd.DataFrame):
        X = X.copy()
        for column, order in orders.items():
            X.isetitem(column, X.iloc[order, column].set_axis(X.index))
    elif sparse.issparse(X):
        layout, X = X.format, X.tocsc(copy=True)
        for column, order in orders.items():
            stored = X.indices[X.indptr[column] : X.indptr[column + 1]]
            stored[:] = np.argsort(order)[stored]
        X.has_sorted_indices = False
        X = X.sorted_indices().asformat(layout)
    elif isinstance(X, np.ndarray):
        X = X.copy("K")
        for column, order in orders.items():
            X[:, column] = X[order, column]
    else:
        import narwhals as nw

        frame = nw.from_native(X, eager_only=True)
        X = frame.with_columns(
            frame[frame.columns[column]][order] for column, order in orders.items()
        ).to_native()
    return X


def check_columns(X: Any) -> None:
    if isinstance(X, pd.DataFrame) and X.columns.has_duplicates:
        name = X.columns[X.columns.duplicated()][0]
        raise ValueError(f"X has several columns named {name!r}; rename them, or pass X.to_numpy()")


def training_design(
    X: Any, y: Any, cluster: Any, strata: Any, seed: int, sample_weight: Any = None
) -> Design:
    """With a frame, `cluster`, `strata` and `sample_weight` may name its columns."""
    if n_rows(X) != n_rows(y):
        raise ValueError(
            f"X has {n_rows(X):,} rows but y has {n_rows(y):,}; their lengths must be equal"
        )
    check_columns(X)
    if isinstance(cluster, Blocks | Crossed):
        raise ValueError(
            f"an estimator cannot be fitted on resamples of {type(cluster).__name__}; pass "
            "cluster= a column of long periods, or of the factor whose new values matter"
        )
    if isinstance(strata, TwoPhase):
        raise ValueError(
            "a fit cannot allow for TwoPhase; pass its column as strata= and its sample_weight= "
            "here, and TwoPhase to the call that scores a cross fit"
        )
    options = Options(
        data=X if hasattr(X, "columns") else None,
        cluster=cluster,
        strata=strata,
        sample_weight=sample_weight,
        nan_policy="omit",
    )
    # A structured outcome, such as scikit-survival's, is the estimator's to check.
    outcome = np.zeros(n_rows(y)) if getattr(getattr(y, "dtype", None), "names", None) else y
    dataset = Dataset(None, {"y": outcome}, [], options)
    if omitted := dataset.omitted_by_column:
        raise unfit_for_training(*next(iter(omitted.items())))
    # Not the seed itself, which may also draw the test rows.
    return build_design(dataset, derive_seed(seed, "training"))


def resample(design: Design, number: int) -> Array:
    """The rows of one resample, in order, so that a row's copies are adjacent."""
    return next(Bootstrap(number + 1).resamples(design, range(number, number + 1))).rows
