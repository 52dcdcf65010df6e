"""`cross_fit`."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.limits import check_memory
from .._base.types import Array, ColumnLike, Seed
from .._design.design import Design, derive_seed
from .._inputs.fitted import CrossFit
from .._inputs.options import check_count, to_seed
from .._inputs.responses import Responses
from .._parallel.progress import progress_bar
from .._parallel.workers import Workers
from .fitting import Training, attempt, report_failures
from .outcome import Outcome
from .rows import take, training_design

_BYTES_PER_ROW = 64


def cross_fit(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    n_folds: int = 5,
    n_repeats: int = 5,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    sample_weight: ColumnLike = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> CrossFit:
    """A cross-validated prediction of `y`, to pass with `y` to `ci`, `compare` or `curve`.

    Their estimate is the mean over the repeats of the score of all folds together. Their interval
    is for the score, on new rows, of the estimator fitted on all of `X`. The whole estimator is
    fitted again in each fold, searches included. Metrics that only rank rows get each score's rank
    within its fold, unless most folds hold one cluster or under five rows.

    Args:
        y: The outcome. For a survival estimator, a `Survival` or scikit-survival's record array.
        n_folds: The folds share out the classes, or the events, evenly.
        n_repeats: How often the folds are dealt. With only one the interval must assume the worst.
        cluster: Rows with one value stay on one side of every split, the estimator's own included.
            They are then drawn together too, unless the later call has a `cluster` of its own.
        strata: Further values that the folds share out evenly.
        sample_weight: The rows' weights in every fit. They weight the scores too, unless the later
            call has a `sample_weight` of its own.
        seed: One seed gives two methods the same folds. It sets any `random_state` that is None.

    Example:
        >>> import bootscore as bs
        >>> from sklearn.datasets import make_classification
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = make_classification(400, random_state=0)
        >>> bs.auc_ci(y, bs.cross_fit(GaussianNB(), X, y, seed=0), seed=0).at_least(0.8)
        True
    """
    check_count("n_folds", n_folds)
    check_count("n_repeats", n_repeats)
    seed, workers, outcome = to_seed(seed), Workers.of(n_jobs), Outcome.of(y)
    design = training_design(X, outcome.for_fit, cluster, strata, seed, sample_weight)
    check_memory(_BYTES_PER_ROW * n_repeats * design.n_rows, "lower n_repeats")
    folds = _dealt(design, outcome.classes(), n_folds, n_repeats)
    training = Training(estimator, X, outcome, design, times=outcome.times_to_keep(folds.size))
    pieces = list(itertools.product(range(n_repeats), range(n_folds)))
    with progress_bar(progress) as bar:
        fits = workers.spread(_held_out, (training, folds), pieces, bar)
    by_repeat = [fits[at : at + n_folds] for at in range(0, len(fits), n_folds)]
    whole = [[one for one in own if isinstance(one, Responses)] for own in by_repeat]
    is_kept = np.array([len(own) == n_folds for own in whole])
    if not is_kept.any():
        failure = next(one for one in fits if isinstance(one, str))
        raise ValueError(f"a fit failed in every repeat; the first with {failure}")
    n_failed = report_failures(fits, "So are the other fits of their repeats")
    pooled = [_pooled(whole[repeat], folds[repeat]) for repeat in np.flatnonzero(is_kept)]
    return CrossFit.of(
        pooled,
        seed,
        X,
        folds=folds[is_kept],
        outcome=outcome.as_array(),
        cluster=design.cluster,
        n_failed=n_failed,
        sample_weight=training.weights(np.arange(design.n_rows)),
    )


def _dealt(design: Design, classes: Array | None, n_folds: int, n_repeats: int) -> Array:
    """By repeat and row. The units of each kind go to the folds in turn, in a random order."""
    unit = np.arange(design.n_rows) if design.cluster is None else design.cluster
    n_units = int(unit.max()) + 1
    if not 2 <= n_folds <= n_units:
        units = "rows" if design.cluster is None else "clusters"
        raise ValueError(f"n_folds must be from 2 to the {n_units:,} {units}, not {n_folds}")
    kinds = np.zeros((2, n_units), np.intp)
    if classes is not None:
        # A cluster counts as the rarest class that it holds.
        rarity = np.argsort(np.argsort(-np.bincount(classes), kind="stable"))
        np.maximum.at(kinds[0], unit, rarity[classes])
    if design.stratum is not None:
        kinds[1, unit] = design.stratum
    rng, folds = np.random.default_rng(derive_seed(int(design.seeds[0]), "folds")), []
    for _ in range(n_repeats):
        turn = np.argsort(np.lexsort([rng.random(n_units), *kinds[::-1]]))
        folds.append(turn[unit] % n_folds)
    return np.array(folds)


def _held_out(shared: tuple[Training, Array], piece: tuple[int, int]) -> Responses | str:
    (training, folds), (repeat, fold) = shared, piece
    rows, cluster = np.flatnonzero(folds[repeat] != fold), training.design.cluster

    def fit() -> Responses:
        fitted = training.fitted(rows, None if cluster is None else cluster[rows], piece)
        found = training.responses(
            fitted, rows, take(training.X, np.flatnonzero(folds[repeat] == fold))
        )
        if training.outcome.survival is None:
            return found
        # A survival score has no natural zero or unit, so each fit's are set by its own rows.
        own = replace(training, times=None).responses(fitted, rows, take(training.X, rows))
        ranks, of_own = (
            one.predictions if one.margins is None else one.margins for one in (found, own)
        )
        weight = training.weights(rows)
        mean = np.average(of_own, weights=weight)
        deviation = np.sqrt(np.average(np.square(of_own - mean), weights=weight))
        return replace(found, margins=(ranks - mean) / (deviation or 1))

    return attempt(fit)


def _pooled(fits: list[Responses], fold: Array) -> Responses:
    order = np.argsort(np.argsort(fold, kind="stable"))

    def joined(parts: list[Array | None]) -> Array | None:
        return None if any(one is None for one in parts) else np.concatenate(parts)[order]  # type: ignore[arg-type]

    risks = joined([None if fit.risks is None else fit.risks.values for fit in fits])
    return Responses(
        np.concatenate([fit.predictions for fit in fits])[order],
        joined([fit.probabilities for fit in fits]),
        joined([fit.margins for fit in fits]),
        fits[0].classes,
        None if risks is None or fits[0].risks is None else replace(fits[0].risks, values=risks),
    )
