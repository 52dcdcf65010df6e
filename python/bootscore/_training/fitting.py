"""Fits on resamples, and what a fitted estimator predicts."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._design import Design, derive_seed
from .._types import Array
from .._warnings import UndefinedWarning, warn
from ..metrics._metric import Metric
from .rows import is_pairwise, resample, take


class Prediction(NamedTuple):
    labels: Array
    #: A column for each class; None for a regressor.
    scores: Array | None
    classes: Array | None

    def for_metric(self, metric: Metric) -> Any:
        if self.scores is None or metric.takes_labels:
            return self.labels
        if metric.wants_scores:
            return self.scores[:, 1] if self.scores.shape[1] == 2 else self.scores
        # The columns' names say which class each is for.
        return pd.DataFrame(self.scores, columns=self.classes)


def predict(fitted: Any, X: Any, classes: Array | None = None) -> Prediction:
    """With `classes`, a class that the fit never saw has probability 0."""
    labels, known = np.asarray(fitted.predict(X)), getattr(fitted, "classes_", None)
    if known is None or labels.ndim > 1:
        return Prediction(labels, None, None)
    if hasattr(fitted, "predict_proba"):
        scores, absent = np.asarray(fitted.predict_proba(X)), 0.0
    elif hasattr(fitted, "decision_function"):
        scores, absent = np.asarray(fitted.decision_function(X)), -np.inf
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    else:
        return Prediction(labels, None, known)
    if classes is not None and len(known) < len(classes):
        scores, some = np.full((len(scores), len(classes)), absent), scores
        scores[:, np.searchsorted(classes, known)] = some
    return Prediction(labels, scores, known if classes is None else classes)


@dataclass(frozen=True)
class Training:
    estimator: Any
    X: Any
    y: Any
    X_test: Any
    design: Design

    def on_all_rows(self) -> Prediction:
        return self._fit(np.arange(self.design.n_rows), self.design.cluster, "all")

    def on_resample(self, number: int) -> Prediction | str:
        """The prediction of refit `number`, or what went wrong."""
        rows = resample(self.design, number)
        try:
            prediction = self._fit(
                rows, rows if self.design.cluster is None else self.design.cluster[rows], number
            )
        except Exception as error:  # An estimator may raise anything; each failure is reported.
            return f"{type(error).__name__}: {error}"
        if any(
            one is not None and one.dtype.kind == "f" and np.isnan(one).any()
            for one in prediction[:2]
        ):
            return "the prediction holds NaN"
        return prediction

    def _fit(self, rows: Array, units: Array | None, name: int | str) -> Prediction:
        from .inner_splits import prepared

        estimator = prepared(
            self.estimator, rows, units, derive_seed(int(self.design.seeds[0]), name)
        )
        columns = rows if is_pairwise(estimator) else None
        estimator.fit(take(self.X, rows, columns), take(self.y, rows))
        X_test = (
            self.X_test
            if columns is None
            else take(self.X_test, np.arange(self.X_test.shape[0]), columns)
        )
        return predict(
            estimator, X_test, np.unique(self.y) if hasattr(estimator, "classes_") else None
        )


def report_failures(outcomes: list[Any]) -> int:
    failures = [one for one in outcomes if isinstance(one, str)]
    if len(failures) == len(outcomes):
        raise ValueError(f"all {len(outcomes):,} refits failed; the first with {failures[0]}")
    if failures:
        warn(
            f"{len(failures):,} of {len(outcomes):,} refits failed and are left out; the first "
            "with "
            f"{failures[0]}. If resamples lack a class, pass strata=y.",
            UndefinedWarning,
        )
    return len(failures)
