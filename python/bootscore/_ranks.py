"""Midranks within cells."""

import numpy as np

from . import _core
from ._limits import check_memory
from ._types import Array, Floats

_BYTES_PER_ROW = 96


def midranks(values: Floats, cell: Array) -> Floats:
    """The rows of its cell below each row, plus half of its ties."""
    return midranks_with_marked(values, np.zeros(len(values), bool), cell)[0]


def midranks_with_marked(values: Floats, marked: Array, cell: Array) -> tuple[Floats, Floats]:
    """Those, and the same count over the marked rows alone."""
    check_memory(_BYTES_PER_ROW * len(values), "score fewer rows in a call")
    ends = np.cumsum(np.bincount(cell)).tolist()
    if (cell[1:] >= cell[:-1]).all():
        return _core.midranks(values, marked, ends)
    order, ranks = np.argsort(cell, kind="stable"), np.empty((2, len(values)))
    ranks[:, order] = _core.midranks(values[order], marked[order], ends)
    return ranks[0], ranks[1]
