"""Summaries of per-row values."""

from dataclasses import replace
from functools import partial

import numpy as np

from .._base.types import Array
from .._inputs.options import check_count, check_share
from ._catalogue import Range, alias, entry, labelled, stated_scale
from ._kernel import Kernel
from ._metric import Metric


@entry
def mean(*, higher_is_better: bool | None = None, range: Range = None) -> Metric:
    """The mean of per-row values. It has no direction until `higher_is_better` states one.

    `range` is the lowest and the highest value that a row can have. The interval then allows for a
    row at either, even if the data hold none. Values that are all 0 or 1 imply (0, 1).
    """
    scale = stated_scale(higher_is_better, range)
    return Metric("mean", "values", scale, Kernel.of("mean"), is_mean_of_values=True)


@entry
def mean_score(*, range: Range = None) -> Metric:
    """The `mean` of per-row values for which higher is better."""
    return alias("mean_score", mean(higher_is_better=True, range=range))


@entry
def mean_loss(*, range: Range = None) -> Metric:
    """The `mean` of per-row values for which lower is better."""
    return alias("mean_loss", mean(higher_is_better=False, range=range))


@entry
def median(*, higher_is_better: bool | None = None, range: Range = None) -> Metric:
    """The median of per-row values."""
    return replace(quantile(0.5, higher_is_better=higher_is_better, range=range), label="median")


@entry
def quantile(q: float, *, higher_is_better: bool | None = None, range: Range = None) -> Metric:
    """A quantile of per-row values, as NumPy's. Whole weights act as repeated rows."""
    share = check_share("q", q)
    kernel = Kernel.of("quantile", share=share)
    return Metric(
        labelled("quantile", q=q),
        "values",
        stated_scale(higher_is_better, range),
        kernel,
    )


@entry
def pass_at(k: int) -> Metric:
    """The chance that one of `k` samples is right, from each item's 0/1 samples in a `Long`."""
    check_count("k", k)
    label = labelled("pass_at", k=k)
    return replace(mean_score(range=(0, 1)), label=label, of_samples=partial(_chance_of_a_pass, k))


def no_direction(asker: str) -> ValueError:
    return ValueError(
        f"{asker} needs a direction: a metric for which higher or lower is better. For a mean pass "
        "'mean_score' or 'mean_loss', and give a quantile or a function its higher_is_better=, as "
        "in bootscore.metrics.custom(f, higher_is_better=True)"
    )


def _chance_of_a_pass(k: int, n_samples: Array, n_right: Array) -> Array:
    if n_samples.min() < k:
        raise ValueError(
            f"pass_at(k={k}) needs {k} samples of each item, but some have {n_samples.min()}; pass "
            "a Long with a row for each sample, or lower k"
        )
    all_wrong = np.ones(len(n_samples))
    for taken in range(k):
        all_wrong *= np.maximum(n_samples - n_right - taken, 0) / (n_samples - taken)
    return 1 - all_wrong
