"""DeLong's variance of the AUC, from midranks."""

import numpy as np

from .. import _core
from .._design import Design
from .._inputs.encoding import Encoded
from .._limits import check_memory
from .._types import Array, Floats

_BYTES_PER_ROW = 96


def midranks(values: Floats, marked: Array, cell: Array) -> tuple[Floats, Floats]:
    """Within each cell, the rows below each row plus half of its ties: all, and the marked alone."""
    check_memory(_BYTES_PER_ROW * len(values), "score fewer rows in a call")
    ends = np.cumsum(np.bincount(cell)).tolist()
    if (cell[1:] >= cell[:-1]).all():
        return _core.midranks(values, marked, ends)
    order, ranks = np.argsort(cell, kind="stable"), np.empty((2, len(values)))
    ranks[:, order] = _core.midranks(values[order], marked[order], ends)
    return ranks[0], ranks[1]


def influence(design: Design, encoded: Encoded) -> Floats:
    """Terms whose squares sum, within a cell, to the AUC's variance. So do a difference's."""
    positive, cell = encoded.outcome == 1, design.cell()
    below, positives_below = midranks(encoded.predictions[0], positive, cell)
    kind = 2 * cell + positive
    sizes = np.bincount(kind, minlength=2 * design.n_groups * design.n_parts)
    rivals = sizes.reshape(-1, 2)[:, ::-1].ravel()
    placement = np.where(positive, below - positives_below, -positives_below)
    means = np.bincount(kind, placement, len(sizes)) / sizes
    return (placement - means[kind]) / (rivals * np.sqrt(sizes * (sizes - 1.0)))[kind]


def standard_error(design: Design, terms: Floats) -> Floats:
    """By group and part."""
    squares = np.bincount(design.cell(), terms * terms, design.n_groups * design.n_parts)
    return np.sqrt(squares).reshape(design.n_groups, design.n_parts)
