"""Rao and Wu's bootstrap for surveys: of a stratum's n units, n − 1 are drawn, and each draw
weighs n/(n − 1)."""

from dataclasses import dataclass

from .base import Scheme


@dataclass(frozen=True, eq=False)
class RaoWu(Scheme):
    kind = "rao wu"
    gives_weights = True

    #: The units of a cohort, if the strata's counts in it are drawn too.
    cohort: float | None = None
