"""P-values adjusted over all rows of a report. Rows without a p-value keep NaN and do not count."""

from collections.abc import Callable

import numpy as np

from .._base.types import Array, Floats

#: Gives a new array of the null statistics of some rows, which need not all be held at once.
type Null = Callable[[Array], Floats]
_BLOCK = 64
#: The degrees of freedom with which replicates show how results depend on each other.
TOO_FEW, ENOUGH = 8, 20


def adjusted(p_values: Floats, adjust: str | None) -> Floats:
    """Holm's or Benjamini and Hochberg's."""
    out = p_values.copy()
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    rising, rank = p_values[order], np.arange(1, len(order) + 1)
    if adjust == "holm":
        out[order] = np.maximum.accumulate(rising * rank[::-1])
    elif adjust == "fdr_bh":
        out[order] = np.minimum.accumulate((rising * len(order) / rank)[::-1])[::-1]
    return np.minimum(np.maximum(out, p_values), 1)


def tempered(by_replicates: Floats, for_any_dependence: Floats | float, freedom: Floats) -> Floats:
    """A level or p-value between the two. Results from a few units look more alike than they are,
    so their replicates understate how many chances of an error there were."""
    weight = np.fmax(np.minimum((ENOUGH - freedom) / (ENOUGH - TOO_FEW), 1), 0)
    return by_replicates ** (1 - weight) * for_any_dependence**weight


def step_down(p_values: Floats, observed: Floats, null: Null, added: int) -> Floats:
    """Test each statistic against the largest null statistic among itself and the weaker rows."""
    out = np.full(len(p_values), np.nan)
    defined = np.flatnonzero(~np.isnan(p_values))
    order = defined[np.argsort(np.nan_to_num(observed[defined], nan=-np.inf), kind="stable")]
    so_far: Floats | float = np.nan
    for start in range(0, len(order), _BLOCK):
        rows = order[start : start + _BLOCK]
        largest = null(rows)
        # Row by row is several times as fast as `accumulate` along the first axis.
        for own in largest:
            so_far = np.fmax(own, so_far, out=own)
        extreme = (largest >= observed[rows, None] - 1e-9).sum(axis=1)
        out[rows] = (extreme + added) / ((~np.isnan(largest)).sum(axis=1) + added)
    out[order] = np.maximum.accumulate(np.fmax(out, p_values)[order][::-1])[::-1]
    return out
