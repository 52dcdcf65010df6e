"""A second factor that is a sample too: the levels of a `Crossed`, or training runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._base.types import Array, Floats
from .._design.design import Design, derive_seed
from .._draw.draw import Drawer
from .._draw.draws import Draws, variance
from .._inputs.keys import combine, in_words, keys
from .._plan.census import Counter
from .._plan.fits import Fits
from .._plan.plan import Plan
from .._schemes.bootstrap import Bootstrap
from .._study import Study
from .base import Source, Spread

#: The replicates that give each factor's own variance.
_FOR_A_VARIANCE = 2048
#: A few levels may agree by chance, so in the degrees of freedom their variance counts more, by
#: this many parts in their own degrees of freedom.
LUCKY_AGREEMENT = 4


class RunFits(Fits):
    kind = "runs"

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


@dataclass(frozen=True, eq=False)
class Runs(Source):
    """Their variance is that of a `SecondFactor`."""

    name, sentence, leaves_fixed = "runs", "Training runs are resampled too.", "the training data"

    @classmethod
    def is_in(cls, plan: Plan) -> bool:
        return plan.has_fits(RunFits)

    @classmethod
    def of(cls, plan: Plan) -> Self:
        return cls()

    def calibrate(self, spread: Spread, draws: Draws) -> Spread:
        return spread

    def changes_standard_error(self) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class SecondFactor(Source):
    """Drawing both factors counts their interaction three times, and drawing either once."""

    name, order = "second_factor", 20

    #: Infinite for a model that has none.
    n_levels: Floats

    @classmethod
    def is_in(cls, plan: Plan) -> bool:
        return plan.design.level is not None or plan.has_fits(RunFits)

    @classmethod
    def of(cls, plan: Plan) -> Self:
        counts = plan.n_members(RunFits)
        if (level := plan.design.level) is not None:
            crossed = Counter(replace(plan.design, cluster=level)).effective_size()
            counts = np.minimum(counts, crossed[:, plan.layout.part])
        return cls(counts)

    @classmethod
    def notes(cls, study: Study, plan: Plan) -> Iterator[str]:
        if (dataset := study.dataset).crossed:
            first, second = (
                f"{combine(*(keys(one)[0] for one in factor)).max() + 1:,} values of "
                + in_words(factor, f"the {place} factor")
                for place, factor in [("one", dataset.cluster), ("other", dataset.crossed)]
            )
            where = " in all groups" * bool(dataset.keys)
            yield f"Both factors vary: {first}, and {second}{where}."

    def draw(self, drawer: Drawer) -> dict[str, Floats]:
        """The first replicates again, with only the units drawn, and with only this factor."""
        design, scheme = drawer.plan.design, drawer.plan.scheme

        def all_drawn(fits: Fits, drawn: Floats, on_the_data: Floats) -> Floats:
            return fits.drawn(drawn, on_the_data, design)

        def runs_held(fits: Fits, drawn: Floats, on_the_data: Floats) -> Floats:
            is_run = isinstance(fits, RunFits)
            return fits.held(drawn) if is_run else all_drawn(fits, drawn, on_the_data)

        first, second = scheme.apart(min(scheme.n_resamples, _FOR_A_VARIANCE)) or (None, None)
        return {
            "first_only": drawer.read(runs_held, first),
            "second_only": drawer.of_fits_alone(RunFits)
            if second is None
            else drawer.read(all_drawn, second),
        }

    def calibrate(self, spread: Spread, draws: Draws) -> Spread:
        first, second = draws.beside["first_only"], draws.beside["second_only"]
        freedoms = (spread.freedom, np.maximum(self.n_levels - 1, 1))
        factors = (spread.inflation**2, 1 + 1 / freedoms[1])
        of_first, of_second = variance(first) * factors[0], variance(second) * factors[1]
        both = draws.replicates[..., : first.shape[-1]]
        interaction = variance(both - first - second) * factors[0] * factors[1]
        total = np.maximum(of_first + of_second - interaction, np.maximum(of_first, of_second))
        # Satterthwaite's degrees of freedom.
        weighted = of_second * (1 + LUCKY_AGREEMENT / freedoms[1])
        squares = of_first**2 / freedoms[0] + weighted**2 / freedoms[1]
        squares += interaction**2 / (freedoms[0] * freedoms[1])
        freedom = np.fmax((total + weighted - of_second) ** 2 / squares, np.minimum(*freedoms))
        return replace(spread, variance=total, freedom=freedom, of_units=variance(first))

    def changes_standard_error(self) -> Array:
        return self.n_levels < np.inf

    def obstacles(self) -> dict[str, Array]:
        return {"each factor of Crossed needs two values or more": self.n_levels <= 1}
