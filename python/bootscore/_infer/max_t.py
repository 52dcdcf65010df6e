"""Romano and Wolf's step-down over derived columns, behind `max_t`, ranks and `best`."""

from dataclasses import dataclass

import numpy as np

from .._base.records import Arrays
from .._base.special import special
from .._base.types import Array, Floats
from .._calibrate.sampling import FromReplicates
from .._derive.statistic import Derived
from .multiplicity import adjusted, step_down, tempered


@dataclass(frozen=True, eq=False)
class Tested(Arrays):
    """By group and column. The p-value is calibrated. The replicates show no more than how the
    columns move together, so they are standardised by their own mean and spread."""

    p_value: Floats
    mean: Floats
    sd: Floats
    #: The fewer of the degrees of freedom, and of the units behind the score less one.
    freedom: Floats

    @classmethod
    def of(cls, sampling: FromReplicates, p_value: Floats) -> Tested:
        freedom = np.fmin(sampling.freedom, sampling.effective_units() - 1)
        return cls(p_value, sampling.replicates.mean, sampling.replicates.sd, freedom)


def max_t(tested: Tested, derived: Derived) -> Floats:
    """The p-values, adjusted within each group. None exceeds Holm's, which holds for any dependence
    and has no floor."""
    return np.array([_of_group(tested.take(at), derived, at) for at in range(len(tested.p_value))])


@np.errstate(all="ignore")
def _of_group(tested: Tested, derived: Derived, group: int) -> Floats:
    def null(columns: Array) -> Floats:
        deviations = derived.replicates(group, columns) - tested.mean[columns, None]
        return np.abs(deviations) / tested.sd[columns, None]

    p_value, holm = tested.p_value, adjusted(tested.p_value, "holm")
    if len(p_value) == 1:
        return holm
    found = step_down(p_value, -special().ndtri(p_value / 2), null, added=1)
    return np.fmin(tempered(np.fmin(found, holm), holm, np.fmin.reduce(tested.freedom)), holm)
