"""`permutation_test`."""

from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from .. import _core
from .._design import Design
from .._inference import cautions
from .._inference.multiplicity import adjusted
from .._inference.permutation import max_t, p_values
from .._inference.summary import difference
from .._inference.units import Units
from .._inputs.options import N_RESAMPLES, Adjust, Alternative, NanPolicy, Options, check_choice
from .._replicates.batches import in_batches
from .._replicates.budget import reserve
from .._replicates.engine import evaluate
from .._replicates.plan import Plan
from .._replicates.progress import Progress, progress_bar
from .._replicates.study import Study
from .._replicates.workers import Workers
from .._results.permutation import PermutationResult
from .._results.report import Report
from .._types import Array, ColumnLike, Fields, Seed
from ..metrics._lookup import to_metrics
from ..metrics._metric import Metric
from .labelling import (
    explain_undefined,
    flatten,
    group_fields,
    objects,
    pair_fields,
    refuse_undefined,
    score_fields,
    setting_of,
    wants_report,
)
from .shuffled_weights import FOLLOW_BOTH
from .trials import Trial, shuffles, swaps

#: The level against which too few arrangements are judged.
_ALPHA = 0.05


def permutation_test(
    y_true: ColumnLike = None,
    a: ColumnLike = None,
    b: ColumnLike = None,
    metric: Any = "auc",
    *,
    data: Any = None,
    alternative: Alternative | None = None,
    adjust: Adjust = "holm",
    n_resamples: int = N_RESAMPLES,
    seed: Seed = None,
    cluster: ColumnLike = None,
    strata: ColumnLike = None,
    sample_weight: ColumnLike = None,
    by: ColumnLike = None,
    average_over: ColumnLike = None,
    pos_label: Any = None,
    nan_policy: NanPolicy = "raise",
    keep_replicates: bool = True,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Any:
    """Test whether a prediction is linked to the outcome, or whether two predictions differ.

    With `a` alone the outcome is shuffled within `strata` and `censor_by`; weights go with the side
    that they follow. With `b` the two predictions are swapped within each unit; rank metrics swap
    ranks. Whole clusters swap, or trade outcomes with clusters of their size. If the distinct
    arrangements number at most `n_resamples`, all are taken. The other arguments are as in `ci`
    and `compare`.

    Args:
        alternative: "two-sided" (twice the smaller tail; the default with `b`), "greater", "less",
            or "better" (the metric's direction; the default without `b`).

    Returns:
        A `PermutationResult`; or a `Report` for several models, metrics or horizons, or `by`.

    Example:
        >>> import bootscore as bs
        >>> result = bs.permutation_test([0, 0, 0, 1, 1, 1], [0.1, 0.2, 0.3, 0.7, 0.8, 0.9])
        >>> result.p_value, result.exact
        (0.05, True)
    """
    options = Options.among(locals())
    if a is None:
        raise TypeError("permutation_test needs the prediction a")
    check_choice("alternative", alternative, (*get_args(Alternative), None))
    alternative = alternative or ("better" if b is None else "two-sided")
    metrics, several_metrics = to_metrics(metric)
    study = Study(y_true, {"a": a} if b is None else {"a": a, "b": b}, metrics, options)
    trials, follow_both = shuffles(study) if b is None else (swaps(study), np.False_)
    tests = [test for trial in trials for test in trial.tests]
    # Trials hold native metrics and functions apart; reports go by model and metric.
    order = np.argsort([test.place for test in tests], kind="stable")
    scores = [tests[at].a for at in order]
    tails = objects(_tail(alternative, score.metric) for score in scores)

    workers = reserve(study, [trial.plan for trial in trials], len(tests), sides=2)
    recipe = _Recipe(order, tails, keep_replicates, adjust == "max_t")
    with progress_bar(progress) as bar:
        fields = in_batches(
            _analyse, recipe, _Batch(trials), 2 * len(tests) * study.n_resamples, workers, bar
        )

    reasons = explain_undefined(study, scores, fields["statistic"])
    if follow_both.any():
        reasons = np.full(fields["statistic"].shape, "", object) if reasons is None else reasons
        reasons[follow_both], fields["p_value"][follow_both] = FOLLOW_BOTH, np.nan
    reasons = None if reasons is None else reasons.ravel()
    is_report = wants_report(study, several_metrics)
    refuse_undefined(study, reasons, is_report)
    units = Units(study.design, None)
    fields |= (
        score_fields(study, scores) | group_fields(study) | {"alternative": objects([alternative])}
    )
    fields |= {
        "n_rows": units.n_rows.astype(np.int64)[:, None],
        "n_units": units.n_units.astype(np.int64)[:, None],
    }
    if b is not None:
        fields |= pair_fields(
            fields["model"], objects([study.dataset.models["b"][0].name] * len(tests))
        )
    fields = flatten(fields, study.design.n_groups, len(tests))
    if "p_adjusted" not in fields:
        fields["p_adjusted"] = adjusted(fields["p_value"], adjust)

    smallest_p = (1 + (alternative == "two-sided")) / (study.n_resamples + 1)
    found = {
        cautions.UNDEFINED: fields["n_undefined"] > 0,
        cautions.UNRESOLVED: cautions.unresolved(
            np.array([smallest_p]), fields["p_value"], adjust, _ALPHA
        )
        & ~fields["exact"],
        cautions.FEW_ARRANGEMENTS: (
            (fields["exact"] & (fields["n_resamples"] * _ALPHA < 1))
            | (fields["null_sd"] <= 1e-12 * np.abs(fields["statistic"]))
        )
        & (b is None),
    }
    fields["warning"] = cautions.annotate(found, reasons)
    cautions.announce(found, reasons, fields)
    setting = setting_of(study, [test.encoded for test in tests], adjust=adjust)
    report = Report(
        PermutationResult, setting, fields, study.dataset.keys, study.design.for_drawing()
    )
    return report if is_report else report[0]


def _tail(alternative: str, metric: Metric) -> str:
    if alternative != "better":
        return alternative
    if metric.higher_is_better is None:
        raise ValueError(
            f"alternative='better' needs a direction, which {metric.label} lacks; pass 'greater', "
            "'less' or 'two-sided', or use bootscore.metrics.custom(f, higher_is_better=...)"
        )
    return "greater" if metric.higher_is_better else "less"


@dataclass(frozen=True)
class _Recipe:
    order: Array
    tails: Array
    keep_replicates: bool
    max_t: bool


@dataclass(frozen=True)
class _Batch:
    trials: list[Trial]

    @property
    def design(self) -> Design:
        return self.trials[0].plan.design

    def take(self, groups: range) -> "_Batch":
        return _Batch([trial.take(groups) for trial in self.trials])


def _analyse(recipe: _Recipe, batch: _Batch, workers: Workers, progress: Progress) -> Fields:
    columns, trials = [], batch.trials
    for trial, stretch in zip(trials, progress.split([1] * len(trials))):
        design, request = trial.plan.design, trial.request
        exhaustive = _core.layouts(Plan(design), request)[0].astype(np.int64)
        values = evaluate(trial.plan, request, workers, stretch)
        for test in trial.tests:
            sides = [score for score in (test.a, test.b) if score is not None]
            observed = [score.estimate(values.estimates)[:, 0, 0] for score in sides]
            null = [
                score.replicates(values.replicates, design, request)[:, 0, 0] for score in sides
            ]
            size = np.abs(observed).max(axis=0)
            if test.b is not None:
                observed, null = (
                    [difference(observed[0], observed[1], size)],
                    [difference(null[0], null[1], size[:, None])],
                )
            columns.append((observed[0], null[0], size, exhaustive))

    statistic, nulls, sizes, counts = (
        np.stack([columns[at][k] for at in recipe.order], axis=1) for k in range(4)
    )
    rows, tails = nulls.reshape(-1, nulls.shape[-1]), np.tile(recipe.tails, len(statistic))
    with np.errstate(all="ignore"):
        fields = p_values(
            statistic.ravel(), rows, sizes.ravel(), counts.ravel(), tails, workers.count
        )
        if recipe.max_t:
            fields["p_adjusted"] = max_t(fields, rows, tails)
    fields = {name: column.reshape(statistic.shape) for name, column in fields.items()}
    return fields | ({"replicates": nulls} if recipe.keep_replicates else {})
