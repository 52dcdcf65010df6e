"""Summaries of per-row scores."""

from dataclasses import replace

from .._inputs.options import check_share
from ._catalogue import directed, entry, labelled
from ._kernel import Kernel
from ._metric import Metric


@entry
def mean(*, higher_is_better: bool = True) -> Metric:
    """The mean of per-row scores. For losses, pass `higher_is_better=False`."""
    scale = directed(higher_is_better)
    return Metric("mean", "values", scale, Kernel.of("mean"), is_mean_of_values=True, mean_power=1)


@entry
def median(*, higher_is_better: bool = True) -> Metric:
    """The median of per-row scores."""
    return replace(quantile(0.5, higher_is_better=higher_is_better), label="median")


@entry
def quantile(q: float, *, higher_is_better: bool = True) -> Metric:
    """A quantile of per-row scores, as NumPy's. Whole weights act as repeated rows."""
    share = check_share("q", q)
    kernel = Kernel.of("quantile", share=share)
    return Metric(
        labelled("quantile", q=q),
        "values",
        directed(higher_is_better),
        kernel,
        tail_share=min(share, 1 - share),
    )
