"""Replicates, sorted once along their last axis. Undefined ones are left out, and counted."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from .. import _core
from .types import ROUNDING, Floats

#: Fewer values than this are sorted faster than threads start.
_WORTH_THREADS = 200_000


class Distribution:
    def __init__(self, replicates: Floats, threads: int = 1) -> None:
        self._shape, rows = replicates.shape[:-1], replicates.reshape(-1, replicates.shape[-1])
        self._sorted, moments = np.empty(rows.shape), np.empty((len(rows), 4))

        def describe(some: slice) -> None:
            self._sorted[some] = rows[some]
            self._sorted[some].sort()
            moments[some] = _core.moments(self._sorted[some]).reshape(-1, 4)

        if threads > 1 and rows.size > _WORTH_THREADS:
            step = max(1, _WORTH_THREADS // 4 // rows.shape[1])
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(describe, (slice(at, at + step) for at in range(0, len(rows), step))))
        else:
            describe(slice(None))
        self.count, self.mean, self.sd, self.skewness = moments.T.reshape(4, *self._shape)

    def quantile(self, shares: Floats) -> Floats:
        """`numpy.quantile`, to the bit. `shares` may have one more axis, as its first."""
        return _core.quantiles(self._sorted, shares.ravel()).reshape(shares.shape)

    def shape(self, shares: Floats, lowest: Floats, highest: Floats) -> Floats:
        """Both quantiles' Monte Carlo errors, the share at a bound, and how many are far out."""
        settings = np.array([*shares, lowest, highest]).reshape(4, -1)
        return _core.shapes(self._sorted, settings).reshape(-1, 4).T.reshape(4, *self._shape)

    def tail_limits(self, steps: Floats, share: Floats | float) -> Floats:
        """The values with that share below, and above, once the replicates are pushed outwards by
        steps of these mean sizes (`rust/core/src/tail.rs`)."""
        shares = np.full(steps.shape, share).ravel()
        return _core.tail_limits(self._sorted, steps.ravel(), shares).reshape(steps.shape)

    def tail_shares(self, steps: Floats, values: Floats) -> Floats:
        """The reverse of `tail_limits`."""
        return _core.tail_shares(self._sorted, steps.ravel(), values.ravel()).reshape(steps.shape)

    def depths(self, replicates: Floats, most: float) -> Floats:
        """By group and replicate, its least share beyond it in any column, up to `most`."""
        flat = _core.depths(np.ascontiguousarray(replicates), self._sorted, most)
        return flat.reshape(len(replicates), -1)

    def outside(self, low: Floats, high: Floats) -> Floats:
        """How many replicates lie below `low`, and how many above `high`."""
        counts = _core.outside(self._sorted, low.ravel(), high.ravel())
        return counts.reshape(-1, 2).T.reshape(2, *self._shape)

    def beside(self, value: Floats | float) -> Floats:
        """How many replicates lie below `value` and above it, by more than rounding."""
        value = np.full(self._shape, value) if isinstance(value, float) else value
        slack = ROUNDING * np.abs(value)
        return self.outside(value - slack, value + slack)
