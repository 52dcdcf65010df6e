"""How far the replicates' spread understates the estimate's, and how well it is known."""

from dataclasses import dataclass

import numpy as np

from .._draw.draws import Draws, variance
from .._plan.census import CrossFits
from .._special import special
from .._types import Array, Floats
from .dependence import cut_dependence
from .distribution import Distribution


@dataclass(frozen=True, eq=False)
class Spread:
    standard_error: Floats
    #: That over the replicates' standard deviation.
    inflation: Floats
    degrees_of_freedom: Floats

    @classmethod
    def of(cls, draws: Draws, replicates: Distribution) -> Spread:
        census, disturbed = draws.census, draws.disturbed
        units, spare = np.maximum(census.n_even_units, 2), census.n_units - census.n_strata
        freedom = np.minimum(units - 1, spare)
        inflation = np.sqrt(np.maximum(units / (units - 1), census.n_units / spare))
        if census.n_refits is not None:
            freedom = np.minimum(freedom, np.maximum(census.n_refits - 1, 1))
        if census.times is not None:
            inflation = inflation * cut_dependence(draws)
        spread = cls(inflation * replicates.sd, inflation, freedom)
        first, second, imputed = disturbed.first_only, disturbed.second_only, disturbed.imputed
        if first is not None and second is not None and census.n_levels is not None:
            spread = spread._crossed(draws.replicates, first, second, census.n_levels)
        if imputed is not None and census.n_imputations is not None:
            spread = spread._by_rubin(variance(imputed), census.n_imputations, replicates.sd)
        if disturbed.in_one_repeat is not None and census.cross_fits is not None:
            discord = variance(disturbed.in_one_repeat - draws.replicates)
            spread = spread._with_training(
                discord, census.cross_fits, census.n_units, replicates.sd
            )
        return spread

    def stretch(self, tail: Floats | float) -> Floats:
        """The factor that takes a normal quantile of the replicates to Student's."""
        tail = np.minimum(tail, 0.499)
        student = special().stdtrit(self.degrees_of_freedom, tail)
        return self.inflation * student / special().ndtri(tail)

    def tail(self, distance: Floats) -> Floats:
        """Student's share beyond so many of the replicates' standard deviations."""
        return special().stdtr(self.degrees_of_freedom, -distance / self.inflation)

    def _crossed(self, both: Floats, first: Floats, second: Floats, n_levels: Floats) -> Spread:
        """Drawing both factors counts their interaction three times, and drawing either once."""
        freedoms = (self.degrees_of_freedom, np.maximum(n_levels - 1, 1))
        factors = (self.inflation**2, 1 + 1 / freedoms[1])
        of_first, of_second = variance(first) * factors[0], variance(second) * factors[1]
        interaction = (
            variance(both[..., : first.shape[-1]] - first - second) * factors[0] * factors[1]
        )
        total = np.maximum(of_first + of_second - interaction, np.maximum(of_first, of_second))
        # Satterthwaite's. A few levels that happen to agree would get too little weight in it.
        weighted = of_second * (1 + 4 / freedoms[1])
        doubt = of_first**2 / freedoms[0] + weighted**2 / freedoms[1]
        doubt += interaction**2 / (freedoms[0] * freedoms[1])
        freedom = np.fmax((total + weighted - of_second) ** 2 / doubt, np.minimum(*freedoms))
        inflation = np.where(total > 0, np.sqrt(total / variance(both)), 1)
        return Spread(np.sqrt(total), inflation, freedom)

    def _with_training(
        self, discord: Floats, shape: CrossFits, n_units: Array, sd: Floats
    ) -> Spread:
        """Each row also trains the others' fits. How far the repeats disagree on it shows what
        that adds, which is at most what the row adds as a test row."""
        most, n_repeats = sd**2 + discord, shape.n_repeats
        added = np.minimum(shape.n_folds * discord * n_repeats / (n_repeats - 1), most)
        # With one repeat, or one unit in each fold, nothing can disagree.
        added = np.where((n_repeats == 1) | (shape.n_folds >= n_units), most, added)
        factor = np.sqrt(1 + np.where((shape.n_folds > 0) & (sd > 0), added / sd**2, 0))
        return Spread(
            self.standard_error * factor, self.inflation * factor, self.degrees_of_freedom
        )

    def _by_rubin(self, scatter: Floats, n_imputations: Floats, sd: Floats) -> Spread:
        """The replicates hold the imputations' `scatter` once, with no allowance for their
        number."""
        within = np.maximum(self.standard_error**2 - scatter * self.inflation**2, 0)
        between = scatter * (1 + 2 / (n_imputations - 1))
        total, doubt = within + between, within**2 / self.degrees_of_freedom
        freedom = total**2 / (doubt + between**2 / (n_imputations - 1))
        return Spread(
            np.sqrt(total),
            np.where(total > 0, np.sqrt(total) / sd, 1),
            np.where(total > 0, freedom, self.degrees_of_freedom),
        )
