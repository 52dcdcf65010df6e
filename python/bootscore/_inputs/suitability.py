"""Which metrics and options suit which kind of outcome."""

import inspect
from typing import Any

import numpy as np

from .._base.types import Floats
from ..metrics._metric import Metric
from ..metrics._sklearn import takes_pos_label
from .column import Column
from .options import Options
from .survival import Survival


def check_suitable(y_true: Any, metrics: list[Metric], options: Options) -> None:
    survival = y_true if isinstance(y_true, Survival) else None
    for metric in metrics:
        if survival is None:
            if metric.takes == "risks" or metric.integrates:
                raise ValueError(
                    f"{metric.label} needs a censored outcome: pass Survival(time, event) as y_true"
                )
            if y_true is None and metric.needs_outcome:
                raise ValueError(f"{metric.label} needs the outcome, y_true")
        elif (
            metric.takes == "class_scores"
            or not (metric.takes_classes or metric.takes in ("risks", "anything"))
            or metric.average
            or metric.labels
        ):
            raise ValueError(
                f"{metric.label} cannot score a Survival outcome; use a metric of two classes, a "
                "concordance or a function"
            )
        elif survival.horizon is None and metric.takes != "risks":
            raise ValueError(f"{metric.label} needs a horizon: pass Survival(..., horizon=...)")
        elif metric.integrates and np.size(survival.horizon) < 2:  # type: ignore[arg-type]
            raise ValueError(f"{metric.label} needs a list of two or more horizons")
        elif metric.censoring_weights == "pairs" and survival.censoring_model is not None:
            raise ValueError(
                f"{metric.label} cannot take a censoring_model; use censor_by alone, or harrell_c"
            )
    if y_true is not None and all(metric.takes in ("values", "totals") for metric in metrics):
        raise ValueError(
            f"{metrics[0].label} takes per-row values and no outcome; leave y_true out"
        )
    if options.pos_label is not None and (
        y_true is None or survival is not None or not any(map(takes_pos_label, metrics))
    ):
        raise ValueError(
            "pos_label has no meaning here: it is for built-in metrics of class labels, and a "
            "function gets the data as they are (for "
            "Survival, use cause=)"
        )


def numeric_outcome(metric: Metric, column: Column) -> Floats:
    values = column.finite()
    # The pass divides by no less than this, as scikit-learn does.
    least = np.finfo(np.float64).eps
    if metric.divides_by_outcome and (n_zeros := np.count_nonzero(np.abs(values) < least)):
        raise ValueError(
            f"{metric.label} divides by the outcome, but {column.title} is zero (within "
            f"{least:.0e}) in {n_zeros:,} of its rows; use 'mae', or leave those rows out if "
            "they are of no interest"
        )
    return values


def check_takes_weights(metric: Metric, cause: str) -> None:
    if metric.function is None:
        return
    try:
        inspect.signature(metric.function).bind_partial(sample_weight=None)
    except ValueError:
        # It is built in, and has no signature to read.
        return
    except TypeError:
        raise TypeError(
            f"with {cause}, a function gets the rows' weights as sample_weight=, which "
            f"{metric.label} does not take; give it that argument, or use a built-in metric"
        ) from None
