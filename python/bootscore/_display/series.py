"""What tells the rows of a plot apart, and what they have in common."""

from collections.abc import Sequence

from .._results.base import Row
from .._results.estimate import Comparison
from .titles import detail
from .words import called, contrast_of, listing, sides


def names_and_common(rows: Sequence[Row], with_horizon: bool = True) -> tuple[list[str], str]:
    """Each row by what sets it apart, or else by its model; and the rest, for a heading."""
    models = [called(row.model) for row in rows]
    if len(set(models)) < len({str(row.model) for row in rows}):
        models = [str(row.model) for row in rows]
    parts = [
        [listing(row.group) for row in rows],
        models,
        [_gap(row) for row in rows],
        [detail(row, with_horizon) for row in rows],
    ]
    varying = [part for part in parts if len(set(part)) > 1] or [models]
    common = [part[0] for part in parts if not any(part is one for one in varying)]
    names = [", ".join(filter(None, pieces)) for pieces in zip(*varying)]
    return names, ", ".join(one for one in common if one and one != called("y_pred"))


def _gap(row: Row) -> str:
    if not isinstance(row, Comparison) or row.provenance.between is None:
        return ""
    return f"{sides(row)[0]} {contrast_of(row).sign_in_words} {row.names[1]}"
