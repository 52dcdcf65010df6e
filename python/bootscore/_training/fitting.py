"""Fits on resamples."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._design import Design, derive_seed
from .._inputs.responses import Responses
from .._types import Array
from .._warnings import UndefinedWarning, warn
from ..metrics._metric import Response
from .responding import EVERYTHING, respond
from .rows import is_pairwise, resample, take


@dataclass(frozen=True)
class Training:
    estimator: Any
    X: Any
    y: Any
    X_test: Any
    design: Design
    wanted: tuple[Response | None, ...] = EVERYTHING

    def on_all_rows(self) -> Responses:
        return self._fit(np.arange(self.design.n_rows), self.design.cluster, "all")

    def on_resample(self, number: int) -> Responses | str:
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
            for one in (prediction.predictions, prediction.probabilities, prediction.margins)
        ):
            return "the prediction holds NaN"
        return prediction

    def _fit(self, rows: Array, units: Array | None, name: int | str) -> Responses:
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
        return respond(estimator, X_test, self.wanted, self.y)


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
