"""Metrics that only a censored outcome has."""

from dataclasses import replace

from ._catalogue import LANES_BYTES, SHARE, entry
from ._kernel import Kernel
from ._metric import Metric
from ._probability import brier


@entry
def integrated_brier() -> Metric:
    """The Brier score averaged over time, by the trapezoid rule across a `Survival`'s horizons."""
    return replace(brier(), label="integrated_brier", integrates=True)


@entry
def harrell_c() -> Metric:
    """The share of comparable pairs in which the earlier event has the higher risk."""
    return Metric(
        "harrell_c",
        "risks",
        SHARE,
        Kernel.of("concordance", corrected=False),
        "no event by the horizon can be compared with another row",
        reversed_below=0.5,
        censoring_weights=None,
        scratch_bytes=LANES_BYTES,
    )


@entry
def uno_c() -> Metric:
    """Concordance with each pair weighted by its inverse chance of escaping censoring."""
    kernel = Kernel.of("concordance", corrected=True)
    return replace(harrell_c(), label="uno_c", kernel=kernel, censoring_weights="pairs")
