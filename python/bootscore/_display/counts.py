"""The counts that views show. Each side of a gap has its own."""

from typing import Any

from .._results.estimate import Comparison
from .._results.validation import Validation


def is_gap(result: Any) -> bool:
    return isinstance(result, Comparison) and result.provenance.between is not None


def counted(result: Any) -> tuple[Any, ...]:
    """The results whose counts stand for this one's."""
    return (result.a, result.b) if is_gap(result) else (result,)


def sizes(result: Any) -> dict[str, int]:
    """By what is counted."""
    if isinstance(result, Validation):
        return {"Rows": result.n_rows}
    provenance, counts = result.provenance, {"Rows": result.n_rows, "Events": result.n_events}
    if provenance.cluster is not None:
        units = "Clusters" if provenance.scheme.unit_noun == "clusters" else "Times"
        counts = {units: result.n_units} | counts
    return {noun: count for noun, count in counts.items() if count is not None}


def counts_of(result: Any) -> dict[str, str]:
    """By heading, in a view whose sides are A and B."""
    suffixes = (" of A", " of B") if is_gap(result) else ("",)
    return {
        noun + suffix: f"{count:,}"
        for suffix, one in zip(suffixes, counted(result))
        for noun, count in sizes(one).items()
    }


def each_side(result: Any, field: str) -> str:
    return " and ".join(f"{getattr(one, field):,}" for one in counted(result))
