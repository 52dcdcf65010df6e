"""Numbers as text."""

import math
import statistics
from collections.abc import Iterable, Sequence

from .._results.base import as_cell
from .._results.estimate import Comparison, Estimate
from .._results.permutation import PermutationResult
from .._results.validation import Validation
from .titles import metric_name
from .words import contrast_of

Scalar = Estimate | PermutationResult | Validation
_WORDS = ("undefined", "none")


def spec_for(results: Iterable[Scalar]) -> str:
    """One format for them all: three decimals, more if two digits of their usual precision need
    them, and fewer if it is coarse."""
    results = list(results)
    sizes = [size for one in results if math.isfinite(size := abs(float(one)))] or [0]
    errors = [error for one in results if 0 < (error := _precision(one)) < math.inf]
    precision = statistics.median_low(errors) if errors else max(sizes) / 10 or 0.01
    decimals = 1 - math.floor(math.log10(precision))
    if decimals > 9 or max(sizes) >= 1e9:
        return ".4g"
    return f"z.{max(decimals, 3 if precision < 0.5 else 0)}f"


def by_metric(results: Sequence[Scalar]) -> list[list[Scalar]]:
    """A metric's thresholds, classes and horizons stay together."""
    grouped: dict[str, list[Scalar]] = {}
    for result in results:
        grouped.setdefault(metric_name(result.metric), []).append(result)
    return list(grouped.values())


def specs_by_metric(results: Sequence[Scalar]) -> dict[str, str]:
    specs: dict[str, str] = {}
    for own in by_metric(results):
        specs |= dict.fromkeys((one.metric for one in own), spec_for(own))
    return specs


def specs_of_sides(results: Sequence[Scalar]) -> dict[str, str]:
    """A difference is on the scale of its sides, so they share its format. A ratio is not."""
    ratios = [
        one for one in results if isinstance(one, Comparison) and contrast_of(one).is_quotient
    ]
    return specs_by_metric([side for one in ratios for side in (one.a, one.b)] or results)


def _precision(result: Scalar) -> float:
    if isinstance(result, Validation):
        return (result.high - result.low) / 4
    return result.standard_error if isinstance(result, Estimate) else result.null_sd


def limits(result: Estimate | Validation, spec: str) -> str:
    if math.isnan(result.low) and math.isnan(result.high):
        return "none"
    return f"{result.low:{spec}} to {result.high:{spec}}"


def cell(value: float | Scalar, spec: str) -> str:
    return "undefined" if math.isnan(float(value)) else format(value, spec)


def p_text(p_value: float) -> str:
    if math.isnan(p_value):
        return ""
    return f"{p_value:.2g}" if p_value < 0.01 else f"{p_value:.3f}"


def level(confidence_level: float) -> str:
    return f"{100 * confidence_level:.6g}%"


@as_cell.register
def _(result: Estimate | Validation, spec: str) -> str:
    return f"{result.estimate:{spec}} ({limits(result, spec)})"


@as_cell.register
def _(result: PermutationResult, spec: str) -> str:
    return f"{result.statistic:{spec}} (p = {p_text(result.p_adjusted)})"


def aligned(cells: Sequence[str], mark: str) -> list[str]:
    """Padded so that the first `mark` of each, or else its end, stands in one place."""
    parts = [one.partition(mark) for one in cells if one not in _WORDS]
    before = max((len(head) for head, _, _ in parts), default=0)
    after = max((len(found + tail) for _, found, tail in parts), default=0)
    padded = (head.rjust(before) + (found + tail).ljust(after) for head, found, tail in parts)
    return [one if one in _WORDS else next(padded) for one in cells]
