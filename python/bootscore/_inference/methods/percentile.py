"""The replicates' quantiles."""

from ..._types import Floats
from .base import FromReplicates


class Percentile(FromReplicates):
    def limits(self) -> Floats:
        return self.replicates.quantile(self.shares)

    def smaller_tail(self, null: float) -> Floats:
        return self.tails(null).min(axis=0)
