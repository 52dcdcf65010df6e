"""From a user's event codes to censored, case or competing event."""

import difflib
from typing import Any

import numpy as np
import pandas as pd

from .._base.types import Array
from .column import Column
from .labels import Labels, listed, to_label

CENSORED, CASE, COMPETING = 0, 1, 2


def read_status(event: Column, censored: Any, cause: Any) -> Array:
    labels = Labels.of(event)
    censorings = _default_censoring(labels) if censored is None else _censorings(labels, censored)
    causes = [code for code in labels.classes if code not in censorings]
    if cause is not None:
        cases = [_find(one, causes) for one in _several(cause)]
        if None in cases or not cases:
            raise ValueError(
                f"cause={cause!r} is not among the causes in {event.title}: {listed(causes)}"
            )
    # Beside a 0, a lone 2 may be a competing event in data that happen to lack a 1.
    elif len(causes) > 1 or (censored is None and causes not in ([], [1])):
        raise ValueError(
            f"{event.title} holds the event codes {listed(causes)} (censored: "
            f"{listed(censorings)}); name the one of interest with cause="
        )
    else:
        cases = causes
    status = [
        CENSORED if code in censorings else CASE if code in cases else COMPETING
        for code in labels.classes
    ]
    return np.array(status, np.uint32)[labels.codes]


def _default_censoring(labels: Labels) -> list[Any]:
    for code in labels.classes:
        if not isinstance(code, int | float) or code < 0 or code % 1 != 0:
            raise ValueError(
                f"{labels.title} holds the unknown event code {code!r}; say which of "
                f"{listed(labels.classes)} means censored with censored="
            )
    if len(labels.classes) > 1 and 0 not in labels.classes:
        raise ValueError(
            f"{labels.title} holds the codes {listed(labels.classes)} and no 0; name the one for "
            "censoring, as with censored=1 for R's coding, or pass censored=0 if no row is censored"
        )
    return [0]


def _censorings(labels: Labels, censored: Any) -> list[Any]:
    given = _several(censored)
    found = [code for one in given if (code := _find(one, labels.classes)) is not None]
    # Other data may hold a listed code that these lack, but not one so like another.
    others = [code for code in labels.classes if isinstance(code, str) and code not in found]
    absent = [one for one in given if _find(one, labels.classes) is None]
    is_misspelt = any(difflib.get_close_matches(str(one), others, cutoff=0.75) for one in absent)
    if is_misspelt or (not found and given != [0]):
        raise ValueError(
            f"censored= has {listed(absent)}, which is not among the codes of {labels.title}: "
            f"{listed(labels.classes)}; if no row is censored, pass censored=0"
        )
    return found or [0]


def _several(codes: Any) -> list[Any]:
    return list(codes) if pd.api.types.is_list_like(codes) else [codes]


def _find(value: Any, codes: list[Any]) -> Any:
    """The code that `value` stands for. No two differ only in case or spaces."""

    def plain(code: Any) -> Any:
        return code.strip().casefold() if isinstance(code, str) else code

    wanted = plain(to_label(value))
    return next((code for code in codes if not np.ndim(wanted) and plain(code) == wanted), None)
