"""A survey's whole sample. A group of `by`, or the rows that are left when others are omitted, are
only a domain of it."""

from typing import NamedTuple

import numpy as np

from .._base.limits import MAX_COPIES
from .._base.types import Array, Floats
from .column import Column
from .keys import combine, key_at, keys, title_of


class WholeSample(NamedTuple):
    #: By row, the units of its stratum; and those in the cohort of a two-phase sample.
    stratum_size: Floats
    in_cohort: Floats | None
    cohort: float | None

    @classmethod
    def of(
        cls,
        strata: list[Column],
        cluster: list[Column],
        weight: Column | None,
        copies: Floats | None,
    ) -> WholeSample:
        """With a `weight`, of two phases."""
        n_rows, columns = len(strata[0].values), [*strata, *cluster, *filter(None, [weight])]
        copies = np.ones(n_rows) if copies is None else copies
        blanks = [one.missing for one in columns if one.missing is not None]
        rows = np.flatnonzero(~np.any([copies == 0, *blanks], axis=0))
        strata, copies = [one.copy(rows) for one in strata], copies[rows]
        stratum = combine(*(keys(one)[0] for one in strata))
        size = n_copies = np.bincount(stratum, copies)
        if cluster:
            unit = combine(stratum, *(keys(one.copy(rows), are_ids=True)[0] for one in cluster))
            of_unit = np.zeros(int(unit.max()) + 1, np.intp)
            of_unit[unit] = stratum
            size = np.bincount(of_unit).astype(np.float64)
        of_row = np.zeros(n_rows, np.intp)
        of_row[rows] = stratum
        if weight is None:
            return cls(size[of_row], None, None)
        mean_weight = np.bincount(stratum, weight.copy(rows).finite() * copies) / n_copies
        in_cohort = np.rint(size * mean_weight)
        if (is_wrong := (in_cohort < size) | (in_cohort > MAX_COPIES)).any():
            row = int(is_wrong[stratum].argmax())
            raise ValueError(
                "with TwoPhase, sample_weight must sum to the cohort's counts, but its mean is "
                f"{mean_weight[stratum[row]]:.3g} where {title_of(strata)} is "
                f"{key_at(strata, row)}; pass one over the share sampled, not rescaled"
            )
        return cls(size[of_row], in_cohort[of_row], float(in_cohort.sum()))

    def at(self, rows: Array) -> WholeSample:
        in_cohort = None if self.in_cohort is None else self.in_cohort[rows]
        return self._replace(stratum_size=self.stratum_size[rows], in_cohort=in_cohort)
