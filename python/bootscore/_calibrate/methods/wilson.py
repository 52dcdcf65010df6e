"""Wilson's score interval for one proportion."""

import numpy as np

from ..._base.special import special
from ..._base.types import Floats
from ..._core import COPIES
from ..._draw.draws import Draws
from ..._plan.plan import Needs, Plan
from ..._study import Study
from ..diagnostics import SIDES
from ..sampling import Alpha, Formula


class Wilson(Formula):
    needs = Needs(replicates=False, one_more=True, sources=True)
    formula = "Wilson"

    def __init__(self, draws: Draws, threads: int) -> None:
        super().__init__(draws, threads)
        # One more success and one more failure are 1/(trials + COPIES) apart.
        self.trials = np.round(1 / self.effects.sum(axis=0) - COPIES)
        self.standard_error = np.sqrt(self.estimate * (1 - self.estimate) / self.trials)

    @classmethod
    def check(cls, study: Study, plan: Plan) -> None:
        super().check(study, plan)
        is_comparison = plan.pairs is not None
        for number, score in enumerate(plan.layout.scores):
            metric = score.metric
            is_binary_mean = (
                metric.is_mean_of_values
                and (plan.bounds.high[:, plan.layout.score == number] == 1).all()
                and metric.of_samples is None
            )
            if is_comparison or study.follow_up or not (metric.is_proportion or is_binary_mean):
                raise ValueError(
                    "method='wilson' is for one uncensored proportion, such as recall, not "
                    f"{'a comparison' if is_comparison else metric.label}; use the default"
                )

    def _limits(self, alpha: Alpha) -> Floats:
        return wilson_limits(self.estimate, self.trials, alpha)

    def p_value(self, null: float) -> Floats:
        raise NotImplementedError("it refuses comparisons")


def wilson_limits(share: Floats, trials: Floats, alpha: Alpha) -> Floats:
    prior = special().ndtri(1 - alpha / 2) ** 2 / trials
    half_width = np.sqrt(prior * share * (1 - share) + prior**2 / 4)
    low, high = (share + prior / 2 + SIDES * half_width) / (1 + prior)
    # Rounding must not move a limit off an estimate of 0 or 1.
    return np.array([np.fmin(low, share), np.fmax(high, share)])
