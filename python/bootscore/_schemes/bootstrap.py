"""The textbook bootstrap: within each stratum, as many units as it has, with replacement."""

from dataclasses import dataclass

from .base import Scheme


@dataclass(frozen=True, eq=False)
class Bootstrap(Scheme):
    kind = "bootstrap"
