"""The replicates' quantiles."""

from ..._base.types import Floats
from ..sampling import Alpha, FromQuantiles


class Percentile(FromQuantiles):
    def _limits(self, alpha: Alpha) -> Floats:
        return self.replicates.quantile(self.shares(alpha))

    def smaller_tail(self, null: float) -> Floats:
        return self.tails(null).min(axis=0)
