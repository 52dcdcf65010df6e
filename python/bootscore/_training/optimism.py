"""From the scores of fits on resamples to an estimate for new rows, with its limits."""

from typing import NamedTuple

import numpy as np

from .._base.special import special
from .._base.types import Floats
from ..metrics._metric import Metric, Scale


class FitScores(NamedTuple):
    """By refit, its score on all rows, on its resample, and on the rows that it drew never, once
    and more often."""

    on_all: Floats
    on_resample: Floats
    missed: Floats
    single: Floats
    repeated: Floats


def point632plus(
    apparent: float, out_of_bag: float, no_information: float, metric: Metric
) -> float:
    """Efron and Tibshirani (1997): the more overfitted, the more the out-of-bag score counts."""
    room, lost = no_information - apparent, out_of_bag - apparent
    learned = not metric.scale.merit(apparent) <= metric.scale.merit(no_information)
    overfitting = lost / room if learned and room and not np.isnan(room) else 0.0
    if overfitting > 1:
        return no_information
    return apparent + lost * 0.632 / (1 - 0.368 * max(overfitting, 0.0))


def smoothness(missed: Floats, single: Floats, repeated: Floats) -> float:
    """What a row's further copies add to its score, over what the first adds. An estimator that
    memorises gains nothing from them, and its score on its own rows then says nothing."""
    defined = np.isfinite(missed + single + repeated)
    first, further = (single - missed)[defined].sum(), (repeated - single)[defined].sum()
    return float(np.clip(further / first, 0, 1)) if first else 0.0


def limits_by_fits(
    estimates: tuple[float, float], out_of_bag: Floats, scale: Scale, alpha: float
) -> tuple[float, float]:
    """Beyond both estimates by Nadeau and Bengio's corrected t, in log odds if there are bounds."""
    scores = out_of_bag[np.isfinite(out_of_bag)]
    if len(scores) < 2:
        return scale.low, scale.high
    error = np.sqrt((1 / len(scores) + 0.368 / 0.632) * scores.var(ddof=1))
    reach = np.array([-1, 1]) * special().stdtrit(len(scores) - 1, 1 - alpha / 2) * error
    limits, span = np.sort(estimates) + reach, scale.high - scale.low
    if span < np.inf and 0 < (share := (scores.mean() - scale.low) / span) < 1:
        odds = special().logit((np.sort(estimates) - scale.low) / span)
        limits = scale.low + span * special().expit(odds + reach / span / (share * (1 - share)))
    low, high = np.clip(limits, scale.low, scale.high).tolist()
    return low, high
