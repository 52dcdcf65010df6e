"""Rows of replicates, sorted once. Undefined ones are left out, and counted."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from .. import _core
from .._types import Floats

#: Fewer values than this are sorted faster than threads start.
_WORTH_THREADS = 200_000
#: Values this close, relative to their size, differ by rounding alone.
ROUNDING = 64 * np.finfo(np.float64).eps


class Distribution:
    def __init__(self, replicates: Floats, threads: int = 1) -> None:
        self._sorted = np.empty(replicates.shape)
        moments = np.empty((len(replicates), 4))

        def describe(rows: slice) -> None:
            self._sorted[rows] = replicates[rows]
            self._sorted[rows].sort()
            moments[rows] = _core.moments(self._sorted[rows]).reshape(-1, 4)

        if threads > 1 and replicates.size > _WORTH_THREADS:
            step = max(1, _WORTH_THREADS // 4 // replicates.shape[1])
            with ThreadPoolExecutor(threads) as pool:
                list(
                    pool.map(
                        describe, (slice(at, at + step) for at in range(0, len(replicates), step))
                    )
                )
        else:
            describe(slice(None))
        self.count, self.mean, self.sd, self.skewness = moments.T

    def quantile(self, shares: Floats) -> Floats:
        """`numpy.quantile`, to the bit. The last axis of `shares` is the row."""
        return _core.quantiles(self._sorted, shares.ravel()).reshape(shares.shape)

    def outside(self, low: Floats, high: Floats) -> Floats:
        """How many replicates lie below `low`, and how many above `high`: shape (2, rows)."""
        return _core.outside(self._sorted, low, high).reshape(-1, 2).T

    def beside(self, value: Floats) -> Floats:
        """How many replicates lie below `value` and above it, by more than rounding."""
        slack = ROUNDING * np.abs(value)
        return self.outside(value - slack, value + slack)
