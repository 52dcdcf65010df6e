"""A statistic of two columns that `compare` can give, with its words."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .._base.storage import stored_as
from .._draw.draws import Draws
from .._inputs.options import check_choice
from .._plan.plan import Plan
from ..metrics._metric import Metric
from .statistic import Derived, Statistic

_CONTRASTS: dict[str, type[Contrast]] = {}


@dataclass(frozen=True)
class Contrast(Statistic):
    """A function of a and b that rises with a, and falls with b."""

    #: Its value of `compare(contrast=)`, and its name in summaries and stored results.
    name: ClassVar[str]
    #: Its value when a equals b, and that in a word.
    null: ClassVar[float]
    null_in_words: ClassVar[str]
    #: What stands between a and b, as a sign and in a word.
    sign: ClassVar[str]
    sign_in_words: ClassVar[str]
    #: What comes before a metric's name on an axis.
    title: ClassVar[str]
    undefined: ClassVar[str] = "the contrast is undefined"

    def __init_subclass__(cls) -> None:
        _CONTRASTS[cls.name] = stored_as(cls.name)(cls)

    @staticmethod
    def named(name: str) -> Contrast:
        check_choice("contrast", name, tuple(_CONTRASTS))
        return _CONTRASTS[name]()

    def of(self, draws: Draws, plan: Plan) -> Derived:
        """Of the plan's pairs."""
        assert plan.pairs is not None
        return Derived(draws, self, np.array([plan.pairs.a, plan.pairs.b]))

    def check(self, metric: Metric) -> None:
        """Raise a ValueError if it makes no sense for this metric."""

    def as_seen_from(self, estimate: float, difference: float) -> float:
        """A distance from the null, on the scale of the errors of this estimate."""
        return difference
