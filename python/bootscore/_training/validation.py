"""`bootstrap_validate`."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, overload

import numpy as np

from .._base.types import Array, ColumnLike, Floats, Seed
from .._base.warnings import ResamplingWarning, UndefinedWarning, warn
from .._infer.intervals import Inference
from .._inputs.options import Options, check_count, check_share, to_seed
from .._inputs.responses import ByClass, Responses, joined
from .._parallel.progress import progress_bar
from .._parallel.workers import Workers
from .._pipeline import answer
from .._questions.estimates import Estimation
from .._questions.point import Scores, scores_of
from .._results.report import Report, report_of_validations
from .._results.validation import Validation
from .._schemes.bootstrap import Bootstrap
from .._study import Call
from .._verbs.signatures import OneMetric, OneOutcome
from ..metrics._lookup import to_metrics
from ..metrics._metric import Metric
from .fitting import Training, attempt, on_resample, report_failures
from .optimism import FitScores, limits_by_fits, point632plus, smoothness
from .outcome import Outcome
from .rows import training_design

#: The no-information score pairs every outcome with every prediction, up to this many pairs.
_MOST_PAIRS = 100_000
#: So many refits leave out all but one row in 10,000.
_KEPT_FITS = 20
#: Refits are scored together, so many rows of them at a time.
_ROWS_AT_ONCE = 1_000_000
_FEWEST_AT_ONCE = 32


@overload
def bootstrap_validate(
    estimator: Any, X: Any, y: OneOutcome, metric: OneMetric = ..., **options: Any
) -> Validation: ...
@overload
def bootstrap_validate(
    estimator: Any, X: Any, y: Any, metric: Any = ..., **options: Any
) -> Report[Validation]: ...
def bootstrap_validate(  # type: ignore[misc]
    estimator: Any,
    X: Any,
    y: Any,
    metric: Any = "auc",
    *,
    n_resamples: int = 200,
    confidence_level: float = 0.95,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    sample_weight: ColumnLike = None,
    pos_label: Any = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Validation | Report[Validation]:
    """Estimate, without a test set, how the estimator fitted on all rows will score on new ones.

    Its `estimate` and limits hold for an estimator that memorises its rows too. It also gives
    Efron and Harrell's correction, the out-of-bag score and .632+. Refits are as in `refit`.
    `sample_weight` weights every fit and every score.

    Returns:
        A `Validation`; or for several metrics or horizons a `Report` of them, from one set of fits.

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
    level, seed = check_share("confidence_level", confidence_level), to_seed(seed)
    (metrics, are_several), outcome, workers = to_metrics(metric), Outcome.of(y), Workers.of(n_jobs)
    if biased := [one.label for one in metrics if one.deviations is not None]:
        raise ValueError(
            f"{biased[0]} is far too high on the few rows that a refit misses; use cross_fit"
        )
    if places := [one.label for one in metrics if one.is_threshold]:
        raise ValueError(
            f"{places[0]} is no measure of skill, so it has no optimism; use cross_fit"
        )
    design = training_design(X, outcome.for_fit, cluster, strata, seed, sample_weight)
    wanted = tuple(part.response for one in metrics for part in one.leaves)
    times = outcome.times_to_keep(design.n_rows) if np.isfinite(outcome.horizons).all() else None
    training = Training(estimator, X, outcome, design, wanted, times)
    step = max(_FEWEST_AT_ONCE, _ROWS_AT_ONCE // design.n_rows)
    rounds = [range(at, min(at + step, n_resamples)) for at in range(0, n_resamples, step)]
    with progress_bar(progress) as bar:
        full, failures = training.on_all_rows(X), list[str | None]()
        if isinstance(failure := attempt(lambda: full), str):
            raise ValueError(f"the fit on all rows failed with {failure}; mend the estimator or X")
        tallies = [_Tally(training, one, pos_label, full) for one in metrics]
        for numbers, share in zip(rounds, bar.split([len(one) for one in rounds])):
            fits = workers.spread(on_resample, (training, X), numbers, share)
            failures += [one if isinstance(one, str) else None for one in fits]
            if kept := [one for one in fits if isinstance(one, Responses)]:
                counts = Bootstrap(n_resamples).arrangements(design, numbers)
                for tally in tallies:
                    tally.add(kept, counts[[isinstance(one, Responses) for one in fits]])
    shared = {"n_resamples": n_resamples, "n_failed": report_failures(failures), "seed": seed}
    results = [one for tally in tallies for one in tally.results(level, shared)]
    return report_of_validations(results) if are_several or len(results) > 1 else results[0]


class _Tally:
    """One metric's scores, with a column for each horizon or class."""

    def __init__(self, training: Training, metric: Metric, pos_label: Any, full: Responses) -> None:
        self._training, self._metric, self._options = training, metric, Options(pos_label=pos_label)
        self._everyone, self._full = np.arange(training.design.n_rows), self._response(full)
        self._apparent, self._layout = self._score(self._everyone, self._full)
        if np.isnan(self._apparent).all():
            raise ValueError(
                f"{metric.label} is undefined on the rows that were fitted: {metric.undefined}. "
                "If the estimator's memory of them causes that, use cross_fit"
            )
        self._scores: list[Floats] = []
        #: For the first refits: the rows that each never drew, and its prediction for them.
        self._missed: list[tuple[Array, Array | ByClass]] = []

    def add(self, fits: list[Responses], counts: Array) -> None:
        """`counts` are by refit and row."""
        responses, drawn = [self._response(fit) for fit in fits], counts.ravel()
        weightings = np.column_stack([drawn, drawn == 0, drawn == 1, drawn > 1])
        refit, rows = np.indices(counts.shape).reshape(2, -1)
        self._scores.append(self._score(rows, joined(responses), weightings, by=refit).values)
        for response, own in zip(responses[: _KEPT_FITS - len(self._missed)], counts):
            self._missed.append((missed := np.flatnonzero(own == 0), response[missed]))

    def results(self, level: float, shared: dict[str, int]) -> Iterator[Validation]:
        by_column = np.concatenate(self._scores).transpose(1, 2, 0)
        # A mean cannot take them, so they count as undefined.
        by_column[np.isinf(by_column)] = np.nan
        chance, reaches = (
            self._no_information(shared["seed"]),
            self._reach_over_rows(level, shared["seed"]),
        )
        layout, horizons = self._layout, self._training.outcome.horizons
        for column, own in enumerate(by_column):
            score, scores = layout.scores[layout.score[column]], FitScores(*own)
            metric, apparent = score.metric, float(self._apparent[0, column, 0])
            n_undefined = _n_undefined(metric, scores)
            optimism = float(np.nanmean(scores.on_resample - scores.on_all))
            out_of_bag = float(np.nanmean(scores.missed))
            blend = point632plus(apparent, out_of_bag, float(chance[column]), metric)
            share = smoothness(scores.missed, scores.single, scores.repeated)
            estimate = out_of_bag + share * (blend - out_of_bag)
            by_fits = limits_by_fits((estimate, blend), scores.missed, metric.scale, 1 - level)
            by_rows = np.sort([estimate, blend]) + reaches[column]
            ends = np.fmin(by_fits[0], by_rows[0]), np.fmax(by_fits[1], by_rows[1])
            low, high = np.clip(ends, *metric.range).tolist()
            horizon = np.inf if score.horizon is None else horizons[score.horizon]
            yield Validation(
                metric=metric.label,
                horizon=horizon if horizon < np.inf else None,
                label=None if layout.labels is None else layout.labels[column],
                estimate=estimate,
                low=low,
                high=high,
                confidence_level=level,
                apparent=apparent,
                optimism=optimism,
                corrected=apparent - optimism,
                out_of_bag=out_of_bag,
                point632plus=blend,
                no_information=float(chance[column]),
                n_undefined=n_undefined,
                n_rows=len(self._everyone),
                _scale=metric.scale,
                **shared,
            )

    def _response(self, fit: Responses) -> Array | ByClass:
        return fit.for_metric(self._metric, self._training.outcome.horizons)

    def _score(
        self, rows: Array, prediction: Any, counts: Array | None = None, **options: Any
    ) -> Scores:
        """Against the outcomes of these rows, and by default with their weights."""
        options = {"sample_weight": self._training.weights(rows)} | options
        y = self._training.outcome.to_score(rows)
        return scores_of(y, prediction, self._metric, replace(self._options, **options), counts)

    def _no_information(self, seed: int) -> Floats:
        rows, classes = self._everyone, self._training.outcome.classes()
        is_native = self._metric.function is None and self._training.outcome.survival is None
        weight = self._training.design.weight

        def of_pairs(outcomes: Array, others: Array, **options: Any) -> Floats:
            """A pair weighs the product of its rows' weights."""
            if weight is not None and (theirs := self._training.weights(others)) is not None:
                options["sample_weight"] = weight[outcomes] * (theirs / theirs.max())
            return self._score(outcomes, self._full[others], **options).values[0, :, 0]

        if classes is not None and is_native and classes.max() * len(rows) <= 10 * _MOST_PAIRS:
            # Each class stands for all of its rows.
            _, first, sizes = np.unique(classes, return_index=True, return_counts=True)
            if weight is not None:
                weight = (np.bincount(classes, weight) / sizes)[classes]
            copies = sizes.repeat(len(rows))
            return of_pairs(first.repeat(len(rows)), np.tile(rows, len(first)), frequency=copies)
        order = np.random.default_rng(seed).permutation(rows)
        shifts = (
            rows
            if len(rows) ** 2 <= _MOST_PAIRS
            else 1 + np.arange(max(1, _MOST_PAIRS // len(rows)))
        )
        others = order[(rows + shifts[:, None]).ravel() % len(rows)]
        return of_pairs(np.tile(order, len(shifts)), others)

    def _reach_over_rows(self, level: float, seed: int) -> Floats:
        """By column, how far the default interval reaches for each row's first prediction out of
        bag. The refits' scores cannot show the failure that these rows happen not to hold."""
        missed, responses = zip(*self._missed)
        rows, first = np.unique(np.concatenate(missed), return_index=True)
        cluster = self._training.design.cluster
        options = replace(
            self._options,
            confidence_level=level,
            n_resamples=999,
            seed=seed,
            n_jobs=1,
            cluster=None if cluster is None else cluster[rows],
            sample_weight=self._training.weights(rows),
        )
        prediction = {"the prediction": joined(list(responses))[first]}
        call = Call(self._training.outcome.to_score(rows), prediction, [self._metric], options)
        with warnings.catch_warnings(action="ignore", category=ResamplingWarning):
            try:
                report = answer(Estimation(Inference.of(options)), call)
            except ValueError:
                return np.tile([-np.inf, np.inf], (len(self._layout), 1))
        return np.array([(row.low - row.estimate, row.high - row.estimate) for row in report])


def _n_undefined(metric: Metric, scores: FitScores) -> int:
    optimism = scores.on_resample - scores.on_all
    if np.isnan(optimism).all() or np.isnan(scores.missed).all():
        raise ValueError(
            f"{metric.label} is undefined on every resample or on the rows it missed: "
            f"{metric.undefined}. Add rows, or use cross_fit"
        )
    if count := int(np.isnan(optimism + scores.missed).sum()):
        warn(
            f"{metric.label} is undefined on {count:,} resamples or on the rows they missed, "
            f"which are left out: {metric.undefined}. cross_fit scores all rows together.",
            UndefinedWarning,
        )
    return count
