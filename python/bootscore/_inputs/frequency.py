"""How many rows each row stands for."""

import numpy as np

from .._base.limits import MAX_COPIES, check_limit
from .._base.types import Floats
from .column import Column


def read_frequency(column: Column) -> Floats:
    """A row whose frequency is missing counts as one."""
    if column.missing is None:
        copies = column.finite()
    else:
        copies = np.ones(len(column.values))
        copies[~column.missing] = column.copy(~column.missing).finite()
    if (is_wrong := (copies < 0) | (copies % 1 != 0)).any():
        raise ValueError(
            f"{column.title} must hold whole numbers from 0, but holds {copies[is_wrong][0]:g}; "
            "pass weights that are not counts of rows as sample_weight"
        )
    check_limit(int(copies.sum()), MAX_COPIES, f"rows in {column.title}", "score a sample of them")
    return copies
