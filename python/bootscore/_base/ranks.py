"""Midranks within cells."""

import numpy as np

from .. import _core
from .limits import check_memory
from .types import Array, Floats

_BYTES_PER_ROW = 96


def midranks(values: Floats, cell: Array, frequency: Floats | None = None) -> Floats:
    """The rows of its cell below each row, plus half of its ties."""
    (order, ends), ranks = by_cell(cell), np.empty(len(values))
    copies = None if frequency is None else frequency[order]
    ranks[order] = _core.midranks(values[order], copies, ends)
    return ranks


def by_cell(cell: Array, n_cells: int = 0) -> tuple[slice | Array, list[int]]:
    """The rows in order of cell, and where each cell ends among those, for Rust to sort."""
    check_memory(_BYTES_PER_ROW * len(cell), "score fewer rows in a call")
    if n_cells == 1:
        return slice(None), [len(cell)]
    order = slice(None) if (cell[1:] >= cell[:-1]).all() else np.argsort(cell, kind="stable")
    return order, np.cumsum(np.bincount(cell, minlength=n_cells)).tolist()
