"""Permutations of rows that have copies. They count how many copies land in each row of a table
of all that a copy can become."""

from dataclasses import dataclass

from .._base.types import Array
from .base import Scheme


@dataclass(frozen=True, eq=False)
class SwapOfCopies(Scheme):
    """Each row is followed by itself with the predictions swapped, and no copies."""

    kind = "swap of copies"
    is_permutation = True
    varies_fits = False


@dataclass(frozen=True, eq=False)
class ShuffleOfCopies(Scheme):
    """A stratum's rows are each of its predictions with each of its outcomes."""

    kind = "shuffle of copies"
    is_permutation = True
    varies_fits = False

    #: By row, those of its stratum.
    n_outcomes: Array
