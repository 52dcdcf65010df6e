"""Cross-validation on permuted data, without the checks that the data as given have passed."""

import copy
import functools
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context, get_config, metrics
from sklearn.base import ClassifierMixin, RegressorMixin, clone, is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping

from .._base.types import Array, Floats
from .._inputs.positive import positive_label
from .._questions.point import point_scores
from ..metrics._sklearn import recognise
from .rows import column_names, is_pairwise, n_rows, take, with_shuffled

_RANKS, _PROBABILITIES, _LABELS = (
    ("decision_function", "predict_proba"),
    ("predict_proba",),
    ("predict",),
)
#: For scorers with a native twin: scikit-learn's function, and the methods that may feed it.
_SCORERS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "roc_auc": (metrics.roc_auc_score, _RANKS),
    "average_precision": (metrics.average_precision_score, _RANKS),
    "neg_brier_score": (metrics.brier_score_loss, _PROBABILITIES),
    "neg_log_loss": (metrics.log_loss, _PROBABILITIES),
    "accuracy": (metrics.accuracy_score, _LABELS),
    "balanced_accuracy": (metrics.balanced_accuracy_score, _LABELS),
    "precision": (metrics.precision_score, _LABELS),
    "recall": (metrics.recall_score, _LABELS),
    "f1": (metrics.f1_score, _LABELS),
    "f1_macro": (functools.partial(metrics.f1_score, average="macro"), _LABELS),
    "matthews_corrcoef": (metrics.matthews_corrcoef, _LABELS),
    "r2": (metrics.r2_score, _LABELS),
    "neg_mean_squared_error": (metrics.mean_squared_error, _LABELS),
    "neg_root_mean_squared_error": (metrics.root_mean_squared_error, _LABELS),
    "neg_mean_absolute_error": (metrics.mean_absolute_error, _LABELS),
}
#: Native and scikit-learn's values agree to well within this.
_ROUNDING = 1e-11

Fold = tuple[Array, Array]


class CrossValidation:
    """Scores the data as scikit-learn does, and keeps each shortcut that reproduces that."""

    def __init__(
        self,
        estimator: Any,
        X: Any,
        y: Any,
        groups: Any,
        cv: Any,
        scoring: Any,
        params: dict[str, Any],
        permute: str,
    ) -> None:
        if groups is not None and get_config()["enable_metadata_routing"]:
            raise ValueError(
                "`groups` can only be passed if metadata routing is off; put it in `params`"
            )
        self._X, self._y, self._groups = indexable(X, y, groups)
        self._template, self._pairwise = clone(estimator), is_pairwise(estimator)
        self._cv = check_cv(cv, self._y, classifier=is_classifier(estimator))
        self._scorer = metrics.check_scoring(estimator, scoring=scoring)
        self._route(params)
        self._by_column = False
        self._n_columns = None if permute == "labels" else len(column_names(self._X))
        confines = [
            np.unique(one, return_inverse=True)[1]
            for one in (self._groups, self._y if self._n_columns else None)
            if one is not None
        ]
        block = functools.reduce(
            lambda a, b: a * (b.max() + 1) + b, confines, np.zeros(n_rows(self._y), np.intp)
        )
        self._blocks = [
            rows
            for rows in np.split(
                np.argsort(block, kind="stable"), np.cumsum(np.bincount(block))[:-1]
            )
            if len(rows)
        ]

        folds = list(self._cv.split(self._X, self._y, **self._split_params))
        fits = [self._fit(self._X, self._y, fold) for fold in folds]
        scores = [self._by_scorer(*fit, fold) for fit, fold in zip(fits, folds)]
        self.score = np.mean(scores)
        if np.isnan(self.score):
            raise ValueError(
                "the score is NaN on the data as given; use a stratified cv, or fewer folds"
            )
        self._name = None if self._score_params else scoring or _default_scoring(estimator)
        if not self._reproduces_natively(fits, scores):
            self._name = None
        self._drop_labels(fits[0], folds[0])

    def orders(self, rng: np.random.RandomState) -> list[Array]:
        """One shuffle of the rows, or one for each column; in scikit-learn's order of draws."""
        orders = [np.empty(n_rows(self._y), np.intp) for _ in range(self._n_columns or 1)]
        for order in orders:
            for rows in self._blocks:
                order[rows] = rng.permutation(rows)
        return orders

    def permuted_scores(self, piece: tuple[np.random.RandomState, int]) -> Floats:
        rng, count = copy.deepcopy(piece[0]), piece[1]
        permutations: list[list[Any]] = []
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for _ in range(count):
                X, y, orders = self._X, self._y, self.orders(rng)
                X, y = (
                    (with_shuffled(X, dict(enumerate(orders))), y)
                    if self._n_columns
                    else (X, take(y, orders[0]))
                )
                fits = (
                    (self._fit(X, y, fold), fold)
                    for fold in self._cv.split(X, y, **self._split_params)
                )
                permutations.append(
                    [
                        self._respond(*fit) if self._name else self._by_scorer(*fit, fold)
                        for fit, fold in fits
                    ]
                )
        if not self._name:
            return np.array([np.mean(scores) for scores in permutations])
        folds = np.split(
            self._natively([fold for one in permutations for fold in one]),
            np.cumsum([len(one) for one in permutations])[:-1],
        )
        means = np.array([scores.mean() for scores in folds])
        # scikit-learn decides ties with the data's score, and has conventions for undefined folds.
        for doubtful in np.flatnonzero(~(np.abs(means - self.score) > _ROUNDING * abs(self.score))):
            means[doubtful] = np.mean(
                [self._sign * _SCORERS[self._name][0](*fold) for fold in permutations[doubtful]]
            )
        return means

    def _route(self, params: dict[str, Any]) -> None:
        self._fit_params, self._split_params, self._score_params = (
            params,
            {"groups": self._groups},
            {},
        )
        if get_config()["enable_metadata_routing"]:
            callees = {
                "estimator": (self._template, "fit"),
                "splitter": (self._cv, "split"),
                "scorer": (self._scorer, "score"),
            }
            router = MetadataRouter(owner="permutation_test_score")
            for name, (callee, method) in callees.items():
                router.add(
                    **{name: callee},
                    method_mapping=MethodMapping().add(caller="fit", callee=method),
                )
            router.validate_metadata(method="fit", params=params)
            routed = router.route_params(caller="fit", params=params)
            self._fit_params, self._split_params, self._score_params = (
                dict(routed[name][method]) for name, (_, method) in callees.items()
            )

    def _of_rows(self, params: dict[str, Any], rows: Array) -> dict[str, Any]:
        def by_row(value: Any) -> bool:
            is_array = getattr(value, "shape", None) or isinstance(value, list | tuple)
            return bool(is_array) and n_rows(value) == n_rows(self._y)

        return {
            name: take(value, rows) if by_row(value) else value for name, value in params.items()
        }

    def _fit(self, X: Any, y: Any, fold: Fold) -> tuple[Any, Any, Any]:
        """The fitted estimator, and the test rows' features and outcomes."""
        (train, test), estimator = fold, copy.deepcopy(self._template)
        columns = train if self._pairwise else None
        X_train, X_test = (take(X, rows, columns) for rows in fold)
        if self._by_column:
            X_train, X_test = np.asfortranarray(X_train), np.asfortranarray(X_test)
        estimator.fit(X_train, take(y, train), **self._of_rows(self._fit_params, train))
        return estimator, X_test, take(y, test)

    def _by_scorer(self, fitted: Any, X: Any, y: Any, fold: Fold) -> float:
        return self._scorer(fitted, X, y, **self._of_rows(self._score_params, fold[1]))

    @property
    def _sign(self) -> int:
        return -1 if str(self._name).startswith("neg_") else 1

    def _respond(self, fitted: Any, X: Any, y: Any) -> tuple[Array, Array]:
        method = next(name for name in _SCORERS[str(self._name)][1] if hasattr(fitted, name))
        response = np.asarray(getattr(fitted, method)(X))
        return np.asarray(y), response[:, 1] if method == "predict_proba" and response.shape[
            1
        ] == 2 else response

    def _natively(self, folds: list[tuple[Array, Array]]) -> Floats:
        function, sizes = _SCORERS[str(self._name)][0], np.array([len(y) for y, _ in folds])
        metric = recognise(function)
        assert metric is not None
        try:
            y, response = map(np.concatenate, zip(*folds))
            return self._sign * point_scores(y, response, metric, sizes, positive_label(metric, y))
        except ValueError:
            return np.full(len(folds), np.nan)

    def _reproduces_natively(self, fits: list[tuple[Any, Any, Any]], scores: list[float]) -> bool:
        if not isinstance(self._name, str) or self._name not in _SCORERS:
            return False
        return bool(
            np.allclose(
                self._natively([self._respond(*fit) for fit in fits]),
                scores,
                rtol=_ROUNDING,
                atol=0,
            )
        )

    def _drop_labels(self, fit: tuple[Any, Any, Any], fold: Fold) -> None:
        """Go on with arrays, which are quicker to check than frames, if the fit is the same."""
        if not self._name or not (
            isinstance(self._X, pd.DataFrame) or isinstance(self._y, pd.Series)
        ):
            return
        X, y = self._X, np.asarray(self._y)
        if isinstance(X, pd.DataFrame) and all(
            isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in X.dtypes
        ):
            # Laid out as the frame's rows would be, so that sums round alike.
            self._by_column = np.asarray(take(X, fold[0])).flags.f_contiguous
            X = np.asarray(X)
        try:
            same = np.array_equal(self._respond(*self._fit(X, y, fold))[1], self._respond(*fit)[1])
        except Exception:  # A pipeline that picks columns by name may raise anything.
            same = False
        if same:
            self._X, self._y = X, y
        self._by_column &= same


def _default_scoring(estimator: Any) -> str | None:
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    return {ClassifierMixin.score: "accuracy", RegressorMixin.score: "r2"}.get(
        getattr(type(last), "score", None)
    )
