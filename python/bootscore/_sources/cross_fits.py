"""The training that a cross-validation does on the very rows that it tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from .._base.types import Array, Floats
from .._draw.draw import Drawer
from .._draw.draws import Draws, variance
from .._inputs.fold_ranks import can_be_ranked
from .._inputs.predictions import Model
from .._plan.fits import Fits, in_turn
from .._plan.plan import Plan
from .._study import Study
from .base import Source, Spread


class CrossFitted(Fits):
    """The members are the repeats of a cross-validation."""

    kind = "cross fits"

    def __init__(self, n_folds: int) -> None:
        self.n_folds = n_folds

    @classmethod
    def of(cls, study: Study, model: Model) -> Self:
        assert model.cross_fit is not None
        return cls(model.cross_fit.n_folds)

    def held(self, members: Floats) -> Floats:
        return members.mean(axis=0)


@dataclass(frozen=True, eq=False)
class CrossFits(Source):
    """Each row also trains the others' fits. How far the repeats disagree on it shows what that
    adds, which is at most what the row adds as a test row."""

    name, order, leaves_fixed = "cross_fits", 40, "the training method"
    sentence = "The interval is for the fit on all rows, scored on new ones."

    #: Both are 0 for a model that is not cross-validated.
    n_folds: Floats
    n_repeats: Floats

    @classmethod
    def is_in(cls, plan: Plan) -> bool:
        return plan.has_fits(CrossFitted)

    @classmethod
    def of(cls, plan: Plan) -> Self:
        n_folds = plan.by_score(
            lambda one: one.fits.n_folds if isinstance(one.fits, CrossFitted) else 0
        )
        return cls(n_folds, (n_folds > 0) * plan.by_score(lambda one: len(one.members)))

    @classmethod
    def notes(cls, study: Study, plan: Plan) -> Iterator[str]:
        for fit in dict.fromkeys(filter(None, (model.cross_fit for model in study.models))):
            failed = f", without those in which {fit.n_failed:,} fits failed" * bool(fit.n_failed)
            repeats = f"{fit.n_repeats} repeat{'s' * (fit.n_repeats > 1)}"
            yield f"Cross-validated in {repeats} of {fit.n_folds:,} folds{failed}."
            if not can_be_ranked(fit.folds, fit.cluster):
                yield "Those are too small to rank, so the fits' scores are compared as given."
        if any(model.is_ranked_by_fold for model in study.models):
            yield "Ranking metrics take a score's rank within its fold."

    def draw(self, drawer: Drawer) -> dict[str, Floats]:
        def in_one_repeat(fits: Fits, drawn: Floats, on_the_data: Floats) -> Floats:
            """Each replicate with its error in one repeat, in turn, in place of its mean error."""
            replicates = fits.drawn(drawn, on_the_data, drawer.plan.design)
            if not isinstance(fits, CrossFitted):
                return replicates
            errors, turn = drawn - on_the_data, np.arange(drawn.shape[-1]) % len(drawn)
            return replicates + in_turn(errors, turn) - errors.mean(axis=0)

        return {"in_one_repeat": drawer.read(in_one_repeat)}

    @classmethod
    def of_inputs(cls, inputs: Sequence[Self]) -> Self:
        return cls(*np.max([(one.n_folds, one.n_repeats) for one in inputs], axis=0))

    def calibrate(self, spread: Spread, draws: Draws) -> Spread:
        discord = variance(draws.beside["in_one_repeat"] - draws.replicates)
        most, n_repeats = spread.drawn + discord, self.n_repeats
        added = np.minimum(self.n_folds * discord * n_repeats / (n_repeats - 1), most)
        # With one repeat, or one unit in each fold, nothing can disagree.
        added = np.where(
            (n_repeats == 1) | (self.n_folds >= draws.sources["units"].count), most, added
        )
        return spread.times(
            1 + np.where((self.n_folds > 0) & (spread.drawn > 0), added / spread.drawn, 0)
        )

    def changes_standard_error(self) -> Array:
        return self.n_folds > 0
