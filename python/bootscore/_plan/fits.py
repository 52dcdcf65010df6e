"""How a model's *members*, its one fit or its runs or refits, make up its score.

Their values have the member as the first axis, then the group, and the replicate as the last.
"""

from typing import ClassVar, Self

import numpy as np

from .._base.types import Array, Floats
from .._design.design import Design
from .._inputs.predictions import Kind, Model
from .._study import Study
from .job import ALWAYS, ON_THE_DATA, Schedule

_BY_KIND: dict[Kind, type[Fits]] = {}


class Fits:
    """By default there is one. Kinds that vary are in `_sources/`, each beside its variance."""

    kind: ClassVar[Kind] = "fixed"

    def __init_subclass__(cls) -> None:
        _BY_KIND[cls.kind] = cls

    @staticmethod
    def for_model(study: Study, model: Model) -> Fits:
        return _BY_KIND.get(model.kind, Fits).of(study, model)

    @classmethod
    def of(cls, study: Study, model: Model) -> Self:
        return cls()

    def schedule(self, member: int, n_members: int) -> Schedule:
        return ALWAYS

    def held(self, members: Floats) -> Floats:
        """The score with the fits as they are."""
        return members[0]

    def drawn(self, members: Floats, on_the_data: Floats, design: Design) -> Floats:
        """The score in resamples in which the fits vary too."""
        return self.held(members)


class Repeats(Fits):
    """A change in loss depends on the row that gave a shuffled value, as on the row that took it.

    The members are the shuffles, the intact prediction, and then for each shuffle both of those
    with each row drawn as often as its donor is.
    """

    kind = "repeats"

    def schedule(self, member: int, n_members: int) -> Schedule:
        return ALWAYS if member < n_members - 1 else ON_THE_DATA

    def held(self, members: Floats) -> Floats:
        return members[: len(members) // 3].mean(axis=0)

    def drawn(self, members: Floats, on_the_data: Floats, design: Design) -> Floats:
        by_donor = (members - on_the_data)[len(members) // 3 + 1 :]
        return self.held(members) + (by_donor[::2] - by_donor[1::2]).mean(axis=0)


def in_turn(members: Floats, turn: Array) -> Floats:
    """For each replicate, the value of the member whose turn it is."""
    return np.take_along_axis(members, turn.reshape(1, 1, 1, 1, -1), axis=0)[0]
