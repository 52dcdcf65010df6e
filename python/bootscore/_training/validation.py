"""`bootstrap_validate`."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from .._inputs.options import check_count, check_share, to_seed
from .._inputs.responses import ByClass, joined
from .._parallel.progress import progress_bar
from .._parallel.workers import Workers
from .._questions.point import point_scores
from .._results.validation import Validation
from .._special import special
from .._types import Array, ColumnLike, Floats, Seed
from .._verbs.ci import ci
from .._warnings import ResamplingWarning, UndefinedWarning, warn
from ..metrics._lookup import to_metric
from ..metrics._metric import Metric, Scale
from .fitting import Training, report_failures
from .rows import resample, training_design

#: The no-information score pairs every outcome with every prediction, up to this many pairs.
_MOST_PAIRS = 1_000_000
#: So many refits leave out all but one row in 10,000.
_KEPT_FITS = 20


def bootstrap_validate(
    estimator: Any,
    X: Any,
    y: Any,
    metric: Any = "auc",
    *,
    n_resamples: int = 200,
    confidence_level: float = 0.95,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    pos_label: Any = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Validation:
    """Estimate, without a test set, how the estimator fitted on all rows will score on new ones.

    Its `estimate` and limits hold for an estimator that memorises its rows too. It also gives
    Efron and Harrell's correction, the out-of-bag score and .632+. Refits are as in `refit`.

    Example:
        >>> import bootscore as bs
        >>> from sklearn.datasets import make_classification
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = make_classification(200, random_state=0)
        >>> result = bs.bootstrap_validate(GaussianNB(), X, y, n_resamples=20, seed=0)
        >>> result.low < result.estimate < result.apparent
        True
    """
    check_count("n_resamples", n_resamples)
    level = check_share("confidence_level", confidence_level)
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
    fits = [one for one in outcomes if not isinstance(one, str)]
    scores = np.array([fit.scores for fit in fits])
    on_resample, on_all, out_of_bag, on_single, on_repeated = scores.T
    optimism = on_resample - on_all
    if np.isnan(optimism).all() or np.isnan(out_of_bag).all():
        raise ValueError(
            f"{metric.label} is undefined on every resample or on the rows it missed; more rows "
            "are needed"
        )
    if n_undefined := int(np.isnan(optimism + out_of_bag).sum()):
        warn(
            f"{metric.label} is undefined on {n_undefined:,} resamples or on the rows they missed, "
            "which are left out; more rows of the rarer class help.",
            UndefinedWarning,
        )
    mean_optimism, mean_out_of_bag = float(np.nanmean(optimism)), float(np.nanmean(out_of_bag))
    blend = _point632plus(apparent, mean_out_of_bag, no_information, metric)
    smoothness = _smoothness(out_of_bag, on_single, on_repeated)
    estimate = mean_out_of_bag + smoothness * (blend - mean_out_of_bag)
    by_fits = _limits((estimate, blend), out_of_bag, metric.scale, 1 - level)
    by_rows = np.sort([estimate, blend]) + scorer.reach_over_rows(fits, level, seed)
    ends = np.fmin(by_fits[0], by_rows[0]), np.fmax(by_fits[1], by_rows[1])
    low, high = np.clip(ends, *metric.range).tolist()
    return Validation(
        metric=metric.label,
        estimate=estimate,
        low=low,
        high=high,
        confidence_level=level,
        apparent=apparent,
        optimism=mean_optimism,
        corrected=apparent - mean_optimism,
        out_of_bag=mean_out_of_bag,
        point632plus=blend,
        no_information=no_information,
        n_resamples=n_resamples,
        n_failed=n_failed,
        n_undefined=n_undefined,
        n_rows=len(everyone),
        seed=seed,
    )


class _Fit(NamedTuple):
    scores: Floats
    #: Rows that it never drew, and its prediction for them.
    missed: Array
    response: Array | ByClass


class _Scorer:
    def __init__(self, training: Training, metric: Metric, pos_label: Any) -> None:
        self._training, self._metric, self._pos_label = training, metric, pos_label

    def score(self, prediction: Any, samples: list[tuple[Array, Array]]) -> Floats:
        """The metric on each sample, given as the rows of its outcomes and of its predictions."""
        outcome_rows, prediction_rows = map(np.concatenate, zip(*samples))
        sizes = np.array([len(rows) for rows, _ in samples])
        y = np.asarray(self._training.y)[outcome_rows]
        return point_scores(y, prediction[prediction_rows], self._metric, sizes, self._pos_label)

    def on_resample(self, number: int) -> _Fit | str:
        """A refit's score on its resample, on all rows, and on those drawn 0, 1 and more times."""
        prediction = self._training.on_resample(number)
        if isinstance(prediction, str):
            return prediction
        design = self._training.design
        drawn, everyone = resample(design, number), np.arange(design.n_rows)
        times = np.minimum(np.bincount(drawn, minlength=design.n_rows), 2)
        by_times = [np.flatnonzero(times == count) for count in range(3)]
        samples = [(rows, rows) for rows in (drawn, everyone, *by_times)]
        response, missed = (
            prediction.for_metric(self._metric),
            by_times[0][: len(times) * (number < _KEPT_FITS)],
        )
        return _Fit(self.score(response, samples), missed, response[missed])

    def reach_over_rows(self, fits: list[_Fit], level: float, seed: int) -> Floats:
        """How far the default interval reaches for each row's first prediction out of bag. The
        refits' scores cannot show the failure that these rows happen not to hold."""
        rows, first = np.unique(np.concatenate([fit.missed for fit in fits]), return_index=True)
        cluster, y = self._training.design.cluster, np.asarray(self._training.y)[rows]
        options = {"confidence_level": level, "n_resamples": 999, "seed": seed, "n_jobs": 1}
        with warnings.catch_warnings(action="ignore", category=ResamplingWarning):
            try:
                found: Any = ci(
                    y,
                    joined([fit.response for fit in fits])[first],
                    self._metric,
                    cluster=None if cluster is None else cluster[rows],
                    pos_label=self._pos_label,
                    **options,  # type: ignore[call-overload]
                )
            except ValueError:
                return np.array([-np.inf, np.inf])
        return np.array([found.low, found.high]) - found.estimate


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


def _smoothness(missed: Floats, single: Floats, repeated: Floats) -> float:
    """What a row's further copies add to its score, over what the first adds. An estimator that
    memorises gains nothing from them, and its score on its own rows then says nothing."""
    defined = np.isfinite(missed + single + repeated)
    first, further = (single - missed)[defined].sum(), (repeated - single)[defined].sum()
    return float(np.clip(further / first, 0, 1)) if first else 0.0


def _limits(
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
