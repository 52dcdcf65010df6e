"""The size of a study, from a pilot's interval."""

import math
from statistics import NormalDist
from typing import Protocol

from .._base.limits import MAX_COPIES, check_limit
from .._base.special import special


class Pilot(Protocol):
    """Its limits are calibrated, so a study's size is too."""

    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...
    @property
    def confidence_level(self) -> float: ...
    @property
    def n_units(self) -> int: ...


def units_needed(pilot: Pilot, error: float, freedom: float, distance: float, power: float) -> int:
    """For the interval to stop short of a value at that distance from the truth, with that chance.

    The standard error falls with the root of the units. What the interval adds to it, for few
    units and unseen failures, falls with the units themselves. An `error` that is known with so
    many degrees of freedom may be too small, so the power is the mean over what it may be
    (Julious and Owen 2006).
    """
    if not 0 < (reach := (pilot.high - pilot.low) / 2) < math.inf:
        raise ValueError("sample_size needs a pilot whose interval has a finite width; add rows")
    z = NormalDist().inv_cdf((1 + pilot.confidence_level) / 2)
    for_power = NormalDist().inv_cdf(power)
    if freedom < math.inf:
        for_power = float(special().nctdtrit(freedom, z, power)) - z
    normal = min(z * error, reach)
    by_root, by_units = normal + for_power * error, reach - normal
    # by_root / r + by_units / r² = distance, where r² is the multiple of the pilot's units.
    root = (by_root + math.sqrt(by_root**2 + 4 * by_units * distance)) / (2 * distance)
    check_limit(
        int(min(pilot.n_units * root * root, 1e18)), MAX_COPIES, "units", "ask for less precision"
    )
    return max(2, math.ceil(round(pilot.n_units * root**2, 6)))
