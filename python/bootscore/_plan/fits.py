"""How a model's *members*, its one fit or its runs or refits, make up its score.

Their values have the member as the first axis, then the group, and the replicate as the last.
"""

import numpy as np

from .. import _core
from .._design import Design, derive_seed
from .._inputs.predictions import Kind
from .._schemes.bootstrap import Bootstrap
from .._study import Study
from .._types import Array, Floats
from .job import ALWAYS, ON_THE_DATA, Schedule


class Fixed:
    def schedule(self, member: int, n_members: int) -> Schedule:
        return ALWAYS

    def n_drawn(self, n_members: int) -> int:
        """How many fits there are to draw from."""
        return n_members

    def held(self, members: Floats) -> Floats:
        """The score with the fits as they are."""
        return members[0]

    def drawn(self, members: Floats, on_the_data: Floats, design: Design) -> Floats:
        """The score in resamples in which the fits vary too."""
        return self.held(members)


class Repeats(Fixed):
    """A change in loss depends on the row that gave a shuffled value, as on the row that took it.

    The members are the shuffles, the intact prediction, and then for each shuffle both of those
    with each row drawn as often as its donor is.
    """

    def schedule(self, member: int, n_members: int) -> Schedule:
        return ALWAYS if member < n_members - 1 else ON_THE_DATA

    def held(self, members: Floats) -> Floats:
        return members[: len(members) // 3].mean(axis=0)

    def drawn(self, members: Floats, on_the_data: Floats, design: Design) -> Floats:
        by_donor = (members - on_the_data)[len(members) // 3 + 1 :]
        return self.held(members) + (by_donor[::2] - by_donor[1::2]).mean(axis=0)


class Runs(Fixed):
    def held(self, members: Floats) -> Floats:
        return members.mean(axis=0)

    def drawn(self, members: Floats, on_the_data: Floats, design: Design) -> Floats:
        n_runs, n_resamples = len(members), members.shape[-1]
        means = np.empty(members.shape[1:])
        for group, seed in enumerate(design.seeds.tolist()):
            runs = Design(np.array([0, n_runs]), np.array([derive_seed(seed, "runs")], np.uint64))
            counts = Bootstrap(n_resamples).arrangements(runs, range(n_resamples))
            times = counts.T[:, None, None]
            # A run that is not drawn may be undefined.
            means[group] = (times * np.where(times, members[:, group], 0)).sum(axis=0) / n_runs
        return means


class Refits(Fixed):
    """Member 0 is the full fit. Replicate b uses refit b mod their number."""

    def schedule(self, member: int, n_members: int) -> Schedule:
        return (
            Schedule(n_members - 1, member - 1, counts_when_held=False) if member else Schedule(0)
        )

    def n_drawn(self, n_members: int) -> int:
        return n_members - 1

    def drawn(self, members: Floats, on_the_data: Floats, design: Design) -> Floats:
        return _in_turn(members, 1 + np.arange(members.shape[-1]) % (len(members) - 1))


class Imputed(Fixed):
    """Each imputation in turn serves a run of replicates."""

    #: Runs of a whole tile spare the other members' passes, if each then gets this many.
    _FEWEST_TILES = 4

    def __init__(self, run: int) -> None:
        self._run = run

    @classmethod
    def of(cls, study: Study) -> Imputed:
        most = max(len(one) for model in study.models for one in model.members.values())
        has_room = study.options.n_resamples >= cls._FEWEST_TILES * _core.LANES * most
        return cls(_core.LANES if has_room and study.given is None else 1)

    def schedule(self, member: int, n_members: int) -> Schedule:
        return Schedule(n_members, member, run=self._run)

    def held(self, members: Floats) -> Floats:
        return members.mean(axis=0)

    def drawn(self, members: Floats, on_the_data: Floats, design: Design) -> Floats:
        return _in_turn(members, np.arange(members.shape[-1]) // self._run % len(members))


class CrossFitted(Fixed):
    """The members are the repeats of a cross-validation."""

    def __init__(self, n_folds: int) -> None:
        self.n_folds = n_folds

    def held(self, members: Floats) -> Floats:
        return members.mean(axis=0)

    def one_repeat(self, members: Floats, on_the_data: Floats) -> Floats:
        """The error of each replicate in one repeat, in turn, beyond its mean error in all."""
        errors = members - on_the_data
        return _in_turn(errors, np.arange(members.shape[-1]) % len(members)) - errors.mean(axis=0)


def _in_turn(members: Floats, turn: Array) -> Floats:
    return np.take_along_axis(members, turn.reshape(1, 1, 1, 1, -1), axis=0)[0]


FITS: dict[Kind, Fixed] = {
    "fixed": Fixed(),
    "repeats": Repeats(),
    "runs": Runs(),
    "refits": Refits(),
}
