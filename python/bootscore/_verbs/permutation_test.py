"""`permutation_test`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack, get_args, overload

from .._base.types import ColumnLike, Seed
from .._derive.difference import Difference
from .._inputs.options import (
    N_RESAMPLES,
    Adjust,
    Alternative,
    Draw,
    NanPolicy,
    Options,
    Side,
    check_choice,
)
from .._pipeline import answer
from .._questions.permutations import PermutationTesting
from .._results.permutation import PermutationResult
from .._results.report import Report
from .._study import Call
from .signatures import (
    OneMetric,
    OneModel,
    OneOutcome,
    PermutationOptions,
)


@overload
def permutation_test(
    y_true: OneOutcome = ...,
    a: OneModel = ...,
    b: OneModel | None = ...,
    metric: OneMetric = ...,
    *,
    data: Any = ...,
    by: None = ...,
    **options: Unpack[PermutationOptions],
) -> PermutationResult: ...
@overload
def permutation_test(
    y_true: OneOutcome,
    a: Sequence[str],
    b: Sequence[str] | None = ...,
    metric: OneMetric = ...,
    *,
    data: None = ...,
    by: None = ...,
    **options: Unpack[PermutationOptions],
) -> PermutationResult: ...
@overload
def permutation_test(
    y_true: ColumnLike = ...,
    a: ColumnLike = ...,
    b: ColumnLike = ...,
    metric: Any = ...,
    *,
    data: Any = ...,
    by: ColumnLike = ...,
    **options: Unpack[PermutationOptions],
) -> Report[PermutationResult]: ...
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
    weights_follow: Side | None = None,
    frequency: ColumnLike = None,
    by: ColumnLike = None,
    average_over: ColumnLike = None,
    pos_label: Any = None,
    nan_policy: NanPolicy = "raise",
    draw: Draw = "auto",
    keep_replicates: bool = True,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> PermutationResult | Report[PermutationResult]:
    """Test whether a prediction is linked to the outcome, or whether two predictions differ.

    With `a` alone the outcome is shuffled within `strata` and `censor_by`.
    With `b` the two predictions are swapped within each unit; rank metrics swap
    ranks. Whole clusters swap, or trade outcomes with clusters of their size. If the distinct
    arrangements number at most `n_resamples`, all are taken. The other arguments are as in `ci`
    and `compare`.

    Args:
        alternative: "two-sided" (twice the smaller tail; the default with `b`), "greater", "less",
            or "better" (the metric's direction; the default without `b`).
        weights_follow: In a shuffle, the side with which `sample_weight` goes: "outcome", as for
            class-balancing weights, or "prediction", as when rows were sampled by their score. It
            must be stated, unless the weights are equal within each stratum.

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
    check_choice("alternative", alternative, (*get_args(Alternative.__value__), None))
    if b is None:
        question = PermutationTesting(None, alternative or "better", adjust, keep_replicates)
        return answer(question, Call(y_true, {"a": a}, metric, replace(options, is_shuffle=True)))
    if weights_follow is not None:
        raise ValueError("weights_follow is for a shuffle; in a swap, weights stay with their rows")
    question = PermutationTesting(Difference(), alternative or "two-sided", adjust, keep_replicates)
    return answer(question, Call(y_true, {"a": a, "b": b}, metric, options))
