"""What every source of variation says about itself."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from .._base.records import Arrays, Named
from .._base.storage import stored_as
from .._base.types import Array, Floats
from .._draw.draw import Drawer
from .._draw.draws import Draws
from .._plan.plan import Needs, Plan
from .._study import Study

_SOURCES: dict[str, type[Source]] = {}


@dataclass(frozen=True, eq=False)
class Spread:
    """The estimate's variance, and how well it is known; by group and column."""

    variance: Floats
    freedom: Floats
    #: The replicates' own variance, and the part of it that comes from drawing the units.
    drawn: Floats
    of_units: Floats
    #: Whether the replicates' bias is not the estimate's, so that they are to be centred on it.
    is_centred: Array | bool = False

    @property
    def inflation(self) -> Floats:
        """The standard error over the replicates' standard deviation."""
        return np.sqrt(np.where(self.drawn > 0, self.variance / self.drawn, 1))

    def times(self, factor: Floats) -> Spread:
        return replace(self, variance=self.variance * factor)

    def plus(self, variance: Floats, freedom: Floats | float) -> Spread:
        """With an independent term, and Satterthwaite's degrees of freedom."""
        total = self.variance + variance
        joint = total**2 / (self.variance**2 / self.freedom + variance**2 / freedom)
        return replace(self, variance=total, freedom=np.where(total > 0, joint, self.freedom))


@dataclass(frozen=True, eq=False)
class Source(Arrays, ABC):
    """One reason for which an estimate varies. Its fields are arrays by group and column."""

    #: In stored results and in `to_dict`.
    name: ClassVar[str]
    #: Sources calibrate in rising order of this: first those that scale a variance, then the rest.
    order: ClassVar[int] = 100
    #: For a summary: that it varies, and what then stays fixed in place of the predictions.
    sentence: ClassVar[str] = ""
    leaves_fixed: ClassVar[str | None] = None
    #: Whether more units would shrink it, as `sample_size` takes for granted.
    shrinks_with_units: ClassVar[bool] = False
    #: Whether the degrees of freedom that it leaves tell how many units stand behind a score.
    freedom_is_of_units: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        _SOURCES[cls.name] = stored_as(f"source: {cls.name}")(cls)

    @staticmethod
    def named(name: str) -> type[Source]:
        return _SOURCES[name]

    @staticmethod
    def names() -> list[str]:
        return list(_SOURCES)

    @staticmethod
    def all_in(plan: Plan) -> list[type[Source]]:
        return sorted(
            (one for one in _SOURCES.values() if one.is_in(plan)), key=lambda one: one.order
        )

    @classmethod
    @abstractmethod
    def is_in(cls, plan: Plan) -> bool: ...

    @classmethod
    @abstractmethod
    def of(cls, plan: Plan) -> Self:
        """For a plan that it is in, which may be a batch of the groups."""

    @classmethod
    def needs(cls, needs: Needs) -> Needs:
        """Add to what is drawn with the replicates."""
        return needs

    @classmethod
    def notes(cls, study: Study, plan: Plan) -> Iterable[str]:
        """For a summary, what it is in this very call."""
        return ()

    def draw(self, drawer: Drawer) -> dict[str, Floats]:
        """Further values of each column, which `calibrate` finds in `Draws.beside`. Those of a
        derived column are derived from them."""
        return {}

    @classmethod
    def of_inputs(cls, inputs: Sequence[Self]) -> Self:
        """For a statistic of several columns. By default each field is their smallest."""
        fields = zip(*(vars(one).values() for one in inputs))
        return cls(*(functools.reduce(np.minimum, values) for values in fields))

    @abstractmethod
    def calibrate(self, spread: Spread, draws: Draws) -> Spread:
        """The spread that the earlier sources left, with this one."""

    def changes_standard_error(self) -> Array | bool:
        """Where the replicates' standard deviation will not do, however many the units are."""
        return True

    def obstacles(self) -> dict[str, Array]:
        """Reasons for which a column has no interval, each with where it holds."""
        return {}


def with_sources(draws: Draws, drawer: Drawer) -> Draws:
    sources = {kind.name: kind.of(drawer.plan) for kind in Source.all_in(drawer.plan)}
    beside = dict(draws.beside.items())
    for source in sources.values():
        beside |= source.draw(drawer)
    return replace(draws, sources=Named(**sources), beside=Named(**beside))
