"""The best of several models, whose score flatters it, since luck helped to make it the best."""

from typing import NamedTuple

import numpy as np

from .._base.types import Floats
from .._calibrate.methods.expanded import Expanded
from .._derive.difference import Difference
from .._derive.statistic import Derived
from .._draw.draws import Draws
from .ranking import adjusted_p_values, merits
from .simultaneous import pointwise_alpha


class Pick(NamedTuple):
    column: int
    #: How far luck raised it, and how much further out its worse limit lies for its rivals.
    luck: float
    extra_reach: float


@np.errstate(all="ignore")
def pick_best(draws: Draws, alpha: float) -> Pick:
    """Among the columns of one group, which are all defined."""
    merit = merits(draws, "best")
    winner = int(merit.estimate[0].argmax())
    others = np.delete(np.arange(merit.estimate.shape[1]), winner)
    if not len(others):
        return Pick(winner, 0.0, 0.0)
    deficits = Derived(merit, Difference(), np.array([others, np.full_like(others, winner)]))
    # The rivals are those that one-sided tests against the winner cannot rule out.
    rivals = np.append(winner, others[~(adjusted_p_values(deficits)[0] < 2 * alpha)])
    sampling = Expanded.of(merit.columns(rivals))
    usual, joint = (
        sampling.limits(one)[0, 0, 0] for one in (alpha, pointwise_alpha([sampling], alpha))
    )
    extra_reach = usual - joint if len(rivals) > 1 and usual > joint else 0.0
    return Pick(winner, _luck(Expanded(deficits.draws(), threads=1)), float(extra_reach))


def _luck(deficits: Expanded) -> float:
    """The mean error of each replicate's own winner, beyond that of the data's winner. A bias that
    a model has whether or not it wins is no luck, so the errors are centred."""
    errors: Floats = deficits.errors()[0]
    errors = errors[:, np.isfinite(errors).all(axis=0)]
    if errors.shape[1] < 2:
        raise ValueError("best needs resamples in which all models are defined; add rows")
    drawn = deficits.estimate[0, :, None] + errors
    of_leader = np.take_along_axis(errors, drawn.argmax(axis=0)[None], 0)[0]
    return max(float(np.where(drawn.max(axis=0) > 0, of_leader, 0).mean()), 0.0)
