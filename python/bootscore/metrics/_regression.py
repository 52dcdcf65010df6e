"""Metrics of predicted numbers."""

from dataclasses import replace

from .._inputs.options import check_share
from ._catalogue import CORRELATION, LANES_BYTES, LOSS, SKILL, entry, labelled
from ._kernel import Kernel
from ._metric import Metric


@entry
def mse() -> Metric:
    """The mean squared error."""
    return Metric("mse", "numbers", LOSS, Kernel.of("mean_squared_error", root=False))


@entry
def rmse() -> Metric:
    """The root of the mean squared error."""
    return Metric("rmse", "numbers", LOSS, Kernel.of("mean_squared_error", root=True))


@entry
def mae() -> Metric:
    """The mean absolute error."""
    return Metric("mae", "numbers", LOSS, Kernel.of("mean_absolute_error"))


@entry
def mape() -> Metric:
    """The mean absolute error as a share of the outcome: 0.1 is 10%. No outcome may be 0."""
    kernel = Kernel.of("mean_relative_error")
    return Metric("mape", "numbers", LOSS, kernel, divides_by_outcome=True)


@entry
def pinball(q: float) -> Metric:
    """The mean loss of a predicted quantile."""
    kernel = Kernel.of("pinball", share=check_share("q", q, zero=True, one=True))
    return Metric(labelled("pinball", q=q), "numbers", LOSS, kernel)


@entry
def r2() -> Metric:
    """The share of the outcome's variance that the prediction explains."""
    return Metric("r2", "numbers", SKILL, Kernel.of("r2"), "the outcome is constant")


@entry
def pearson() -> Metric:
    """Pearson's correlation."""
    undefined = "the outcome or the prediction is constant"
    return Metric(
        "pearson", "numbers", CORRELATION, Kernel.of("pearson"), undefined, is_correlation=True
    )


@entry
def spearman() -> Metric:
    """Spearman's correlation, with ranks taken again in each resample."""
    kernel = Kernel.of("spearman")
    return replace(
        pearson(), label="spearman", takes="ranks", kernel=kernel, scratch_bytes=LANES_BYTES
    )
