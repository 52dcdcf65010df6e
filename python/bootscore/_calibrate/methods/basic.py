"""The replicates' quantiles, reflected about the estimate."""

import numpy as np

from ..._base.types import Floats
from ..sampling import Alpha, FromQuantiles


class Basic(FromQuantiles):
    def _limits(self, alpha: Alpha) -> Floats:
        limits = 2 * self.estimate - self.replicates.quantile(self.shares(alpha))[::-1]
        # Rounding must not move a limit off the null.
        null = self.draws.null or 0.0
        return np.where(np.abs(limits - null) < 1e-12 * self.standard_error, null, limits)

    def smaller_tail(self, null: float) -> Floats:
        return self.tails(2 * self.estimate - null).min(axis=0)
