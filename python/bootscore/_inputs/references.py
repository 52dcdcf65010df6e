"""The references of texts: a column for each, a list in each row, or one set after another."""

from itertools import zip_longest
from typing import Any

import numpy as np

from .._base.records import objects
from .column import Column
from .reader import Reader


def read_references(reader: Reader, y_true: Any) -> list[Column]:
    """After the texts, since only their number can tell sets from rows."""
    if _are_whole_sets(y_true, reader.n_rows):
        return [reader.column(one, "y_true") for one in y_true]
    return [own for one in reader.matrix(y_true, "y_true") for own in _spread(reader, one)]


def _are_whole_sets(y_true: Any, n_rows: int | None) -> bool:
    if not isinstance(y_true, list | tuple) or not y_true:
        return False
    are_sets = all(np.ndim(one) == 1 and len(one) == n_rows for one in y_true)
    if are_sets and len(y_true) == n_rows != 1:
        raise ValueError(
            f"y_true holds {n_rows} lists of {n_rows} texts, which may be rows or sets of "
            "references; pass a frame or an array with a row for each text"
        )
    return are_sets


def _spread(reader: Reader, column: Column) -> list[Column]:
    """A column for each place in its rows' lists."""
    several = (list, tuple, np.ndarray)
    if column.levels is None or not any(isinstance(one, several) for one in column.levels):
        return [column]
    reader.columns.remove(column)
    rows = [list(one) or [None] if isinstance(one, several) else [one] for one in column.raw()]
    return [reader.column(objects(texts), "y_true") for texts in zip_longest(*rows)]
