"""Results as plain JSON values, for experiment trackers."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._core import VERSION
from .._results.base import Row, as_dict
from .._results.report import Report
from .._results.texts import distinct
from .._results.validation import Validation
from .._sources.base import Source
from .words import method_notes, validation_notes

_OF_THE_DESIGN = (
    "cluster", "crossed", "strata", "sample_weight", "average_over", "between", "censoring",
    "simultaneous",
)  # fmt: skip


@as_dict.register
def _(result: Row) -> dict[str, Any]:
    provenance = result.provenance
    resampled = {
        "description": " ".join(method_notes(result)),
        "scheme": None if provenance.formula else provenance.scheme.noun,
        **{name: getattr(provenance, name) for name in _OF_THE_DESIGN},
        **{name: name in provenance.sources for name in Source.names()},
    }
    of_pair = {"contrast": provenance.contrast.name} if provenance.contrast else {}
    return _plain(result._entries() | of_pair | {"resampled": resampled, "version": VERSION})


@as_dict.register
def _(result: Validation) -> dict[str, Any]:
    resampled = {"description": " ".join(validation_notes(result))}
    return _plain(result._entries() | {"resampled": resampled, "version": VERSION})


@as_dict.register(Report)
def _(report: Report[Any]) -> dict[str, Any]:
    provenance = report.provenance
    shared = {"adjust": provenance.adjust, "seed": report.seed, "version": VERSION}
    return {"rows": [row.to_dict() for row in report]} | _plain(shared)


def _plain(entries: Mapping[Any, Any]) -> dict[str, Any]:
    return dict(zip(distinct(entries, str), map(_value, entries.values())))


def _value(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.number | np.bool_):
        value = value.tolist()
    match value:
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        case None | str() | int() | float():
            return value
        case Mapping():
            return _plain(value)
        case list() | tuple():
            return [_value(one) for one in value]
        case _:
            return None if pd.isna(value) else str(value)
