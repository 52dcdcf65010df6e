"""The predictions of many fits of one estimator, which users may store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from .._base.storage import Storable
from .._base.types import Array, Floats
from ..metrics._metric import Metric
from .responses import ByClass, Responses, Risks, check_horizons


@dataclass(frozen=True, eq=False)
class Fitted(Storable):
    """`Refits` describes the fields."""

    predictions: tuple[Array | None, ...] = field(repr=False)
    scores: tuple[Array | None, ...] | None = field(repr=False)
    classes: Array | None
    seed: int
    index: Array | None = field(default=None, repr=False)
    margins: tuple[Array | None, ...] | None = field(default=None, repr=False)
    has_probabilities: bool = field(default=True, repr=False)
    risks: tuple[Array | None, ...] | None = field(default=None, repr=False)
    times: Floats | None = field(default=None, repr=False)
    has_all_times: bool = field(default=False, repr=False)

    @classmethod
    def of(cls, fits: Sequence[Responses | None], seed: int, rows: Any, **more: Any) -> Self:
        """`rows` are those that were predicted."""
        first = fits[0]
        assert first is not None

        def each(answer: Callable[[Responses], Array | None]) -> tuple[Array | None, ...] | None:
            own = tuple(None if fit is None else answer(fit) for fit in fits)
            return None if own[0] is None else own

        probabilities, margins = each(lambda fit: fit.probabilities), each(lambda fit: fit.margins)
        return cls(
            tuple(None if fit is None else fit.predictions for fit in fits),
            probabilities or (None if first.classes is None else margins),
            first.classes,
            seed,
            rows.index.to_numpy() if isinstance(rows, pd.DataFrame | pd.Series) else None,
            margins,
            probabilities is not None,
            each(lambda fit: None if fit.risks is None else fit.risks.values),
            None if first.risks is None else first.risks.times,
            first.risks is not None and first.risks.is_whole,
            **more,
        )

    def _for_metric(
        self, metric: Metric, horizons: Sequence[float]
    ) -> list[Array | ByClass | None]:
        if self.times is not None and self.has_all_times:
            check_horizons(metric, horizons, self.times)
        nothing = (None,) * len(self.predictions)
        probabilities = (self.has_probabilities and self.scores) or nothing
        risks = [
            None
            if one is None or self.times is None
            else Risks(one, self.times, self.has_all_times)
            for one in self.risks or nothing
        ]
        answers = zip(self.predictions, probabilities, self.margins or nothing, risks)
        return [
            None
            if labels is None
            else Responses(labels, own, margins, self.classes, by_time).for_metric(metric, horizons)
            for labels, own, margins, by_time in answers
        ]


@dataclass(frozen=True, eq=False)
class Refits(Fitted):
    """Predictions of the fit on all training rows and of refits on resamples; made by `refit`.

    Attributes:
        predictions: What `predict` gave: first for the full fit, then for each refit, with None for
            a failed one.
        scores: The same from `predict_proba`, or failing that `decision_function`, a column for
            each of the sorted classes or for each label; None for a regressor.
        classes: Those classes.
        seed: The seed of the training resamples.
        index: The index labels of `X_test`, if it had one. They are checked against the outcome's.
        margins: The same from `decision_function`, if the estimator has one.
        has_probabilities: Whether `scores` are from `predict_proba`.
        risks: For a survival estimator, each fit's chances of the event by row and time.
        times: Those times: the horizons of the `Survival`, or without any those of all events and
            the end of follow-up.
    """

    @property
    def n_refits(self) -> int:
        return len(self.predictions) - 1

    @property
    def n_failed(self) -> int:
        """How many refits failed. Their replicates are undefined."""
        return sum(prediction is None for prediction in self.predictions)

    @property
    def bagged(self) -> Array:
        """The refits' average prediction; for two classes, the later one's probability. A
        classifier that gives only labels votes."""
        members = np.array(
            [one for one in (self.scores or self.predictions)[1:] if one is not None]
        )
        if self.scores is None and self.classes is not None:
            votes = pd.DataFrame(members.reshape(len(members), -1)).mode().iloc[0]
            return votes.to_numpy().reshape(members.shape[1:])
        mean = members.mean(axis=0)
        is_binary = (
            self.scores is not None
            and np.asarray(self.predictions[0]).ndim == 1
            and mean.shape[1] == 2
        )
        return mean[:, 1] if is_binary else mean


@dataclass(frozen=True, eq=False, kw_only=True)
class CrossFit(Fitted):
    """Each row's predictions by fits that did not see it; made by `cross_fit`.

    The attributes of `Refits` are here by repeat, and for the rows of `X`.

    Attributes:
        folds: By repeat and row, the fold that held it out.
        outcome: `y` as an array; if it is censored, each row's log-rank score. The same
            outcome in another order of rows is refused.
        cluster: Each row's cluster as a number, if there were any.
        n_failed: The fits that failed. A repeat with one is left out.
        sample_weight: Each row's weight in the fits, if there were any.
    """

    folds: Array = field(repr=False)
    outcome: Array = field(repr=False)
    cluster: Array | None = field(repr=False)
    n_failed: int
    # The default also serves the fits that were stored without this field.
    sample_weight: Floats | None = field(default=None, repr=False)

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1

    @property
    def n_repeats(self) -> int:
        return len(self.predictions)
