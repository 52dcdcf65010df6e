"""How a model's *members*, its one fit or its runs or refits, make up its score.

Their values have the member as the first axis, then the group, and the replicate as the last.
"""

import numpy as np

from .. import _core
from .._design import Design, derive_seed
from .._inputs.predictions import Kind
from .._schemes.bootstrap import Bootstrap
from .._types import Floats
from .job import ALWAYS, Schedule


class Fixed:
    def schedule(self, member: int, n_members: int) -> Schedule:
        return ALWAYS

    def held(self, members: Floats) -> Floats:
        """The score with the fits as they are."""
        return members[0]

    def drawn(self, members: Floats, design: Design) -> Floats:
        """The score in resamples in which the fits vary too."""
        return self.held(members)


class Repeated(Fixed):
    def held(self, members: Floats) -> Floats:
        return members.mean(axis=0)


class Runs(Repeated):
    def drawn(self, members: Floats, design: Design) -> Floats:
        n_runs, n_resamples = len(members), members.shape[-1]
        times = np.empty(members.shape)
        for group, seed in enumerate(design.seeds.tolist()):
            runs = Design(np.array([0, n_runs]), np.array([derive_seed(seed, "runs")], np.uint64))
            counts = Bootstrap(n_resamples).arrangements(runs, range(n_resamples))
            times[:, group] = counts.T[:, None, None]
        return drawn_mean(members, times)


class Refits(Fixed):
    """Member 0 is the full fit. Replicate b uses refit b mod their number."""

    def schedule(self, member: int, n_members: int) -> Schedule:
        return (
            Schedule(n_members - 1, member - 1, counts_when_held=False) if member else Schedule(0)
        )

    def drawn(self, members: Floats, design: Design) -> Floats:
        turn = 1 + np.arange(members.shape[-1]) % (len(members) - 1)
        return np.take_along_axis(members, turn.reshape(1, 1, 1, 1, -1), axis=0)[0]


FITS: dict[Kind, Fixed] = {
    "fixed": Fixed(),
    "repeats": Repeated(),
    "runs": Runs(),
    "refits": Refits(),
}


def drawn_mean(values: Floats, times: Floats) -> Floats:
    """The mean over the first axis, with each value as often as it was drawn."""
    flat = (np.ascontiguousarray(one, np.float64).reshape(len(one), -1) for one in (values, times))
    return _core.drawn_mean(*flat).reshape(values.shape[1:])
