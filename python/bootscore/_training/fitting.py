"""Fits on resamples."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Array, Floats
from .._base.warnings import UndefinedWarning, warn
from .._design.design import Design, derive_seed
from .._inputs.responses import Responses
from ..metrics._metric import Response
from .outcome import Outcome
from .responding import EVERYTHING, respond
from .rows import is_pairwise, resample, take


@dataclass(frozen=True)
class Training:
    estimator: Any
    X: Any
    outcome: Outcome
    design: Design
    wanted: tuple[Response | None, ...] = EVERYTHING
    #: As `Outcome.times_to_keep` gives them.
    times: tuple[Floats, bool] | None = None

    def __post_init__(self) -> None:
        from sklearn.base import is_classifier
        from sklearn.frozen import FrozenEstimator

        if isinstance(self.estimator, FrozenEstimator):
            raise TypeError(
                "a FrozenEstimator is never fitted again; pass the estimator inside it, or score "
                "its predictions on a test set with ci"
            )
        is_tagged = hasattr(self.estimator, "__sklearn_tags__")
        if self.outcome.survival is not None and is_tagged and is_classifier(self.estimator):
            raise TypeError("y is censored, so it needs a survival estimator, not a classifier")
        if self.design.weight is not None:
            # A refusal of the weights must come now, and not count as a failed fit.
            _ = self._template

    def on_all_rows(self, X_test: Any) -> Responses:
        rows = np.arange(self.design.n_rows)
        return self.responses(self.fitted(rows, self.design.cluster, "all"), rows, X_test)

    def on_resample(self, X_test: Any, number: int) -> Responses | str:
        """The prediction of refit `number`, or what went wrong."""
        rows, cluster = resample(self.design, number), self.design.cluster
        units = rows if cluster is None else cluster[rows]
        from sklearn import config_context

        # The fit on all rows has checked them.
        with config_context(skip_parameter_validation=True):
            return attempt(lambda: self.responses(self.fitted(rows, units, number), rows, X_test))

    def fitted(self, rows: Array, units: Array | None, name: Hashable) -> Any:
        """Rows with one value of `units` stay together in the estimator's own splits."""
        from .inner_splits import prepared

        seed, has_clusters = (
            derive_seed(int(self.design.seeds[0]), name),
            self.design.cluster is not None,
        )
        estimator = prepared(self._template, rows, units, has_clusters, seed)
        weight = self.weights(rows)
        estimator.fit(
            take(self.X, rows, rows if self._is_pairwise else None),
            take(self.outcome.for_fit, rows),
            **({} if weight is None else {"sample_weight": weight}),
        )
        return estimator

    def weights(self, rows: Array) -> Floats | None:
        return None if self.design.weight is None else self.design.weight[rows]

    def responses(self, fitted: Any, trained_on: Array, X_test: Any) -> Responses:
        if self._is_pairwise:
            X_test = take(X_test, np.arange(X_test.shape[0]), trained_on)
        return respond(fitted, X_test, self.wanted, self._labels, self.times)

    @cached_property
    def _template(self) -> Any:
        from .inner_splits import Template
        from .weights import for_weights

        is_weighted = self.design.weight is not None
        return Template(for_weights(self.estimator) if is_weighted else self.estimator)

    @cached_property
    def _is_pairwise(self) -> bool:
        return is_pairwise(self.estimator)

    @cached_property
    def _labels(self) -> Any:
        """The outcome; or if it is one column, no more than its distinct values."""
        y = self.outcome.for_fit
        return pd.unique(np.asarray(y)) if self.outcome.survival is None and np.ndim(y) == 1 else y


def attempt(fit: Callable[[], Responses]) -> Responses | str:
    """A fit's prediction, or what went wrong."""
    try:
        found = fit()
    except Exception as error:  # An estimator may raise anything; each failure is reported.
        return f"{type(error).__name__}: {error}"
    answers = (found.predictions, found.probabilities, found.margins)
    if any(one is not None and one.dtype.kind == "f" and np.isnan(one).any() for one in answers):
        return "NaN in its prediction"
    return found


def report_failures(
    outcomes: Sequence[Any], remedy: str = "If resamples lack a class, pass strata=y"
) -> int:
    failures = [one for one in outcomes if isinstance(one, str)]
    if len(failures) == len(outcomes):
        raise ValueError(f"all {len(outcomes):,} refits failed; the first with {failures[0]}")
    if failures:
        warn(
            f"{len(failures):,} of {len(outcomes):,} refits failed and are left out; the first "
            f"with {failures[0]}. {remedy}.",
            UndefinedWarning,
        )
    return len(failures)


def on_resample(shared: tuple[Training, Any], number: int) -> Responses | str:
    training, X_test = shared
    return training.on_resample(X_test, number)
