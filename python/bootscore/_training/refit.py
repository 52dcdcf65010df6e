"""`refit` and `bootstrap_validate`."""

from typing import Any

import numpy as np
import pandas as pd

from .._inputs.options import check_count, to_seed
from .._inputs.predictions import Refits
from .._limits import check_memory
from .._parallel.progress import progress_bar
from .._parallel.workers import Workers
from .._questions.point import point_scores
from .._results.validation import Validation
from .._types import Array, ColumnLike, Floats, Seed
from .._warnings import UndefinedWarning, warn
from ..metrics._lookup import to_metric
from ..metrics._metric import Metric
from .fitting import Training, report_failures
from .rows import resample, training_design

#: The no-information score pairs every outcome with every prediction, up to this many pairs.
_MOST_PAIRS = 1_000_000


def refit(
    estimator: Any,
    X: Any,
    y: Any,
    X_test: Any,
    *,
    n_refits: int = 200,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Refits:
    """A prediction for `X_test` whose interval includes the variation from training.

    Pass the result to `ci` or `compare`. Their estimate uses the fit on all of `X`, and replicate b
    uses refit b mod `n_refits`. The whole estimator is fitted again, searches included, and a row's
    copies stay on one side of its inner splits. One `seed` pairs two methods' refits, and sets any
    `random_state` that is None. `cluster` and `strata` are for the training rows.

    Example:
        >>> import bootscore as bs
        >>> from sklearn.datasets import make_classification
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = make_classification(400, random_state=0)
        >>> refits = bs.refit(GaussianNB(), X[:200], y[:200], X[200:], n_refits=20, seed=0)
        >>> bs.ci(y[200:], refits, seed=0).low > 0.5
        True
    """
    check_count("n_refits", n_refits)
    seed, workers = to_seed(seed), Workers.of(n_jobs)
    training = Training(estimator, X, y, X_test, training_design(X, y, cluster, strata, seed))
    with progress_bar(progress) as bar:
        full = training.on_all_rows()
        kept = (full.predictions, full.probabilities, full.margins)
        check_memory(
            n_refits * sum(one.nbytes for one in kept if one is not None), "lower n_refits"
        )
        outcomes = workers.spread(Training.on_resample, training, range(n_refits), bar)
    report_failures(outcomes)
    index = X_test.index if isinstance(X_test, pd.DataFrame | pd.Series) else None
    return Refits.of(
        [full, *(None if isinstance(one, str) else one for one in outcomes)], seed, index
    )


def bootstrap_validate(
    estimator: Any,
    X: Any,
    y: Any,
    metric: Any = "auc",
    *,
    n_resamples: int = 200,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    pos_label: Any = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Validation:
    """Estimate, without a test set, how the estimator fitted on all rows will score on new ones.

    Gives Efron and Harrell's optimism correction, the out-of-bag score and .632+. Refits are as in
    `refit`.

    Example:
        >>> import bootscore as bs
        >>> from sklearn.datasets import make_classification
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = make_classification(200, random_state=0)
        >>> result = bs.bootstrap_validate(GaussianNB(), X, y, n_resamples=20, seed=0)
        >>> result.corrected < result.apparent
        True
    """
    check_count("n_resamples", n_resamples)
    metric, seed, workers = to_metric(metric), to_seed(seed), Workers.of(n_jobs)
    training = Training(
        estimator, X, y, X, training_design(X, y, cluster, strata, seed), (metric.response,)
    )
    scorer = _Scorer(training, metric, pos_label)
    everyone = np.arange(training.design.n_rows)
    with progress_bar(progress) as bar:
        full = training.on_all_rows().for_metric(metric)
        apparent, no_information = scorer.score(
            full, [(everyone, everyone), _unlinked(everyone, seed)]
        ).tolist()
        if np.isnan(apparent):
            raise ValueError(f"{metric.label} is undefined: {metric.undefined}")
        outcomes = workers.spread(_Scorer.on_resample, scorer, range(n_resamples), bar)
    n_failed = report_failures(outcomes)
    scores = np.array([one for one in outcomes if not isinstance(one, str)])
    optimism, out_of_bag = scores[:, 0] - scores[:, 1], scores[:, 2]
    if np.isnan(optimism).all() or np.isnan(out_of_bag).all():
        raise ValueError(
            f"{metric.label} is undefined on every resample or on the rows it missed; more rows "
            "are needed"
        )
    if n_undefined := int(np.isnan(scores).any(axis=1).sum()):
        warn(
            f"{metric.label} is undefined on {n_undefined:,} resamples or on the rows they missed, "
            "which are left out; more rows of the rarer class help.",
            UndefinedWarning,
        )
    mean_optimism, mean_out_of_bag = float(np.nanmean(optimism)), float(np.nanmean(out_of_bag))
    return Validation(
        metric=metric.label,
        apparent=apparent,
        optimism=mean_optimism,
        corrected=apparent - mean_optimism,
        out_of_bag=mean_out_of_bag,
        point632plus=_point632plus(apparent, mean_out_of_bag, no_information, metric),
        no_information=no_information,
        n_resamples=n_resamples,
        n_failed=n_failed,
        n_undefined=n_undefined,
        n_rows=len(everyone),
        seed=seed,
    )


class _Scorer:
    def __init__(self, training: Training, metric: Metric, pos_label: Any) -> None:
        self._training, self._metric, self._pos_label = training, metric, pos_label

    def score(self, prediction: Any, samples: list[tuple[Array, Array]]) -> Floats:
        """The metric on each sample, given as the rows of its outcomes and of its predictions."""
        outcome_rows, prediction_rows = map(np.concatenate, zip(*samples))
        sizes = np.array([len(rows) for rows, _ in samples])
        y = np.asarray(self._training.y)[outcome_rows]
        return point_scores(y, prediction[prediction_rows], self._metric, sizes, self._pos_label)

    def on_resample(self, number: int) -> Floats | str:
        """A refit's score on its resample, on all rows, and on the rows that it missed."""
        prediction = self._training.on_resample(number)
        if isinstance(prediction, str):
            return prediction
        design = self._training.design
        drawn, everyone = resample(design, number), np.arange(design.n_rows)
        samples = [(rows, rows) for rows in (drawn, everyone, np.setdiff1d(everyone, drawn))]
        return self.score(prediction.for_metric(self._metric), samples)


def _unlinked(rows: Array, seed: int) -> tuple[Array, Array]:
    """Pairs of rows: all of them, or as many as `_MOST_PAIRS` at random."""
    order = np.random.default_rng(seed).permutation(rows)
    shifts = (
        np.arange(len(rows))
        if len(rows) ** 2 <= _MOST_PAIRS
        else 1 + np.arange(max(1, _MOST_PAIRS // len(rows)))
    )
    return np.tile(order, len(shifts)), order[(rows + shifts[:, None]).ravel() % len(rows)]


def _point632plus(
    apparent: float, out_of_bag: float, no_information: float, metric: Metric
) -> float:
    """Efron and Tibshirani (1997): the more overfitted, the more the out-of-bag score counts."""
    room, lost = no_information - apparent, out_of_bag - apparent
    learned = not metric.scale.merit(apparent) <= metric.scale.merit(no_information)
    overfitting = lost / room if learned and room and not np.isnan(room) else 0.0
    if overfitting > 1:
        return no_information
    return apparent + lost * 0.632 / (1 - 0.368 * max(overfitting, 0.0))
