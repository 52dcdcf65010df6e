"""What all results share. The display stage registers their views."""

# So that signatures can be read without importing matplotlib.
from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import singledispatch
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from .._base.storage import Storable
from .provenance import Provenance

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@singledispatch
def as_text(result: Any) -> str:
    raise NotImplementedError(type(result))


@singledispatch
def as_html(result: Any) -> str:
    raise NotImplementedError(type(result))


@singledispatch
def as_cell(result: Any, spec: str) -> str:
    raise TypeError(
        f"a {type(result).__name__} has many values, so it takes no format such as {spec!r}; "
        "use to_frame(), or for a report of scores table()"
    )


@singledispatch
def as_table(report: Any, digits: int | None) -> pd.DataFrame:
    raise NotImplementedError(type(report))


@singledispatch
def as_markdown(table: Any) -> str:
    raise NotImplementedError(type(table))


@singledispatch
def as_latex(table: Any) -> str:
    raise NotImplementedError(type(table))


@singledispatch
def write_excel(table: Any, path: Any) -> None:
    raise NotImplementedError(type(table))


@singledispatch
def as_dict(result: Any) -> dict[str, Any]:
    raise NotImplementedError(type(result))


@singledispatch
def draw(result: Any, ax: Axes | None, **options: Any) -> Axes:
    raise NotImplementedError(type(result))


class Result(Storable):
    """Immutable and picklable. Subclasses are frozen dataclasses."""

    #: The fields that `to_frame` shows, in order.
    COLUMNS: ClassVar[tuple[str, ...]] = ()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.to_frame().equals(other.to_frame())

    def __hash__(self) -> int:
        return hash(type(self))

    def __bool__(self) -> bool:
        raise TypeError(
            "a result is neither true nor false; ask at_least(x), at_most(x), no_worse(margin) or "
            "within(margin), or compare its p_value with your level"
        )

    def __repr__(self) -> str:
        return as_text(self)

    def __format__(self, spec: str) -> str:
        return as_cell(self, spec) if spec else str(self)

    def _repr_html_(self) -> str:
        return as_html(self)

    def to_frame(self) -> pd.DataFrame:
        """The result as a pandas frame with plain column types."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The figures, what was resampled, the seed and the version, as plain JSON values. NaN
        becomes None, and an infinity becomes text. A report has its results under "rows"."""
        return as_dict(self)

    def _entries(self) -> dict[str, Any]:
        """The figures that `to_dict` gives."""
        return dict(vars(self))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the result with matplotlib, on `ax` or a new figure, and return the axes. Several
        panels divide the space of `ax`; the first is returned, and its `figure` has them all."""
        return draw(self, ax)


#: What 0.1.0's pickles call a provenance. `_format1.py` reads its attributes.
Setting = SimpleNamespace


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Row(Result):
    """A result that can be a row of a report."""

    metric: str
    model: Hashable
    horizon: float | None
    #: The `by` columns and this result's value of each.
    group: tuple[tuple[Hashable, Any], ...]
    n_resamples: int
    n_undefined: int
    n_rows: int
    n_events: int | None = None
    n_units: int
    n_omitted: int
    #: With `average="each"`, the class.
    label: Any = None
    #: That of the metric, if a call has several.
    threshold: float | None = None
    #: With `Groups(skip_undefined=True)`, those in which the metric is undefined.
    n_skipped_groups: int | None = None
    #: None if the resamples were given.
    seed: int | None
    warning: str
    provenance: Provenance = field(repr=False)

    def _entries(self) -> dict[str, Any]:
        present = [name for name, value in vars(self).items() if value is not None]
        names = [name for name in with_optional(self.COLUMNS, present) if name in vars(self)]
        return {"group": dict(self.group)} | {name: vars(self)[name] for name in names}


def with_optional(usual: Iterable[str], present: Container[str]) -> list[str]:
    """The names of a frame's columns, with those that only some results have."""
    followers = {
        "metric": ("label", "threshold"),
        "n_rows": ("n_events",),
        "n_omitted": ("n_skipped_groups",),
    }
    return [
        one
        for name in usual
        for one in (name, *followers.get(name, ()))
        if one == name or one in present
    ]


def to_frame(keys: Mapping[Hashable, Any], columns: Mapping[str, Any]) -> pd.DataFrame:
    """The `by` columns, then the others. A `by` column gives way to a field of its name."""
    names = list(keys)
    for at, name in enumerate(keys):
        while name in columns or name in names[:at] + names[at + 1 :]:
            names[at] = name = f"by_{name}"
    series = [pd.Series(values) for values in (*keys.values(), *columns.values())]
    # Beside a missing key, integers would become floats, which cannot hold large ones.
    plain = [
        one if one.hasnans and at < len(keys) else one.infer_objects()
        for at, one in enumerate(series)
    ]
    frame = pd.DataFrame(dict(enumerate(plain)))
    frame.columns = pd.Index([*names, *columns], tupleize_cols=False)
    return frame
