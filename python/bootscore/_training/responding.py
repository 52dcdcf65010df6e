"""Asks a fitted estimator for its labels and for whatever scores it has by class."""

from collections.abc import Collection
from typing import Any

import numpy as np

from .._base.types import Array, Floats
from .._inputs.responses import Responses, Risks
from ..metrics._metric import Response
from .rows import n_rows, take

EVERYTHING: tuple[Response, ...] = ("labels", "probabilities", "margins")


def respond(
    fitted: Any,
    X: Any,
    wanted: Collection[Response | None],
    y: Any = None,
    times: tuple[Floats, bool] | None = None,
) -> Responses:
    """With the training outcome `y`, a class that this fit never saw has probability 0. A survival
    estimator gives its risks at the `times`."""
    is_plain = np.ndim(getattr(fitted, "classes_", [[]])[0]) == 0 and np.ndim(y) == 1
    # Scores of one outcome's classes need no labels beside them.
    needs_labels = not is_plain or not set(wanted) <= {"probabilities", "scores", "margins"}
    labels = _dense(fitted.predict(X)) if needs_labels else np.zeros(n_rows(X))
    known = _known_classes(fitted, labels, y)
    if known is None:
        risks = None if times is None or set(wanted) == {"risks"} else _risks(fitted, X, *times)
        return Responses(labels, margins=-labels if _predicts_times(fitted) else None, risks=risks)
    has_probabilities = hasattr(fitted, "predict_proba")
    probabilities = margins = None
    if has_probabilities and {"probabilities", "scores"} & set(wanted):
        probabilities = fitted.predict_proba(X)
    wants_margins = "margins" in wanted or ("scores" in wanted and not has_probabilities)
    if wants_margins and hasattr(fitted, "decision_function") and not _is_pairwise(fitted, known):
        margins = fitted.decision_function(X)
    if labels.ndim > 1:
        probabilities, margins = (_by_label(one, labels, known) for one in (probabilities, margins))
        return Responses(labels, probabilities, margins, np.arange(labels.shape[1]))
    classes = np.unique(known)
    if y is not None and np.ndim(y) == 1 and hasattr(fitted, "classes_"):
        classes = np.union1d(np.asarray(y), known)
    return Responses(
        labels,
        _by_class(probabilities, known, classes, absent=0.0),
        _by_class(margins, known, classes, absent=-np.inf),
        classes,
    )


def _risks(fitted: Any, X: Any, times: Floats, is_whole: bool) -> Risks | None:
    if (steps := survival_times(fitted, X)) is None:
        return None
    fitted, X = _last_step(fitted, X)
    survival = fitted.predict_survival_function(X, return_array=True)
    return Risks(Risks(1 - survival, steps, True).by(times.tolist()), times, is_whole)


def survival_times(fitted: Any, X: Any) -> Floats | None:
    """Those of its survival curves; None if it has none, or was not asked to fit them."""
    # From one row, since a curve object for each is slow.
    fitted, row = _last_step(fitted, take(X, np.arange(1)))
    try:
        return fitted.predict_survival_function(row)[0].x
    except AttributeError, ValueError:
        return None


def _last_step(fitted: Any, X: Any) -> tuple[Any, Any]:
    """With what it is given. A search does not pass on its estimator's survival curves, and
    scikit-survival's scorers do so only as objects."""
    if hasattr(fitted, "steps"):
        return _last_step(fitted[-1], fitted[:-1].transform(X) if len(fitted) > 1 else X)
    if hasattr(fitted, "best_estimator_"):
        return _last_step(fitted.best_estimator_, X)
    return _last_step(fitted.estimator_, X) if hasattr(fitted, "_predict_func") else (fitted, X)


def _known_classes(fitted: Any, labels: Array, y: Any) -> Any:
    """In the order of the estimator's own columns; None if it is no classifier."""
    from sklearn.base import is_outlier_detector

    if hasattr(fitted, "classes_"):
        return fitted.classes_ if labels.ndim > 1 else np.asarray(fitted.classes_)
    if hasattr(fitted, "__sklearn_tags__") and is_outlier_detector(fitted):
        return np.array([-1, 1])
    return np.unique(y) if hasattr(fitted, "predict_proba") and y is not None else None


def _is_pairwise(fitted: Any, classes: Any) -> bool:
    """Whether its decision function has a column for each pair of classes."""
    return _setting(fitted, "decision_function_shape") == "ovo" and len(classes) > 2


def _predicts_times(fitted: Any) -> bool:
    """As some of scikit-survival's estimators do, in place of risks."""
    return _setting(fitted, "_predict_risk_score") is False


def _setting(fitted: Any, name: str) -> Any:
    """That of the estimator that answers for this one; None if it has none."""
    while True:
        if hasattr(fitted, "steps"):
            fitted = fitted.steps[-1][1]
        elif hasattr(fitted, name):
            return getattr(fitted, name)
        elif inner := [getattr(fitted, one) for one in _WRAPPED if hasattr(fitted, one)]:
            fitted = inner[0]
        else:
            return None


#: Where searches, stacks and selectors keep the estimator that answers for them.
_WRAPPED = ("best_estimator_", "final_estimator_", "estimator_")


def _by_class(scores: Any, known: Array, classes: Array, absent: float) -> Array | None:
    if scores is None:
        return None
    scores = np.asarray(scores)
    if scores.ndim == 1:
        scores = np.column_stack([-scores if absent else 1 - scores, scores])
    if scores.shape[1] != len(known):
        return None
    if np.array_equal(known, classes):
        return scores
    spread = np.full((len(scores), len(classes)), absent, np.result_type(scores, np.float16))
    spread[:, np.searchsorted(classes, known)] = scores
    return spread


def _by_label(scores: Any, labels: Array, known: Any) -> Array | None:
    """Some estimators give a matrix, and others a list with each label's two columns."""
    if isinstance(scores, list):
        if any(set(classes) - {0, 1} for classes in known):
            return None
        scores = np.column_stack(
            [one @ np.equal(classes, 1) for one, classes in zip(scores, known)]
        )
    return None if scores is None or np.shape(scores) != labels.shape else _dense(scores)


def _dense(values: Any) -> Array:
    return values.toarray() if hasattr(values, "toarray") else np.asarray(values)
