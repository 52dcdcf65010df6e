"""From a user's event codes to censored, case or competing event."""

from typing import Any

import numpy as np

from .._types import Array
from .column import Column
from .labels import Labels, listed, to_label

CENSORED, CASE, COMPETING = 0, 1, 2


def read_status(event: Column, censored: Any, cause: Any) -> Array:
    labels = Labels.of(event)
    censorings = _default_censoring(labels) if censored is None else _censorings(labels, censored)
    causes = [code for code in labels.classes if code not in censorings]
    if cause is not None:
        case = _find(cause, causes)
        if case is None:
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
        case = causes[0] if causes else None
    status = [
        CENSORED if code in censorings else CASE if code == case else COMPETING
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
    if labels.classes == [1, 2]:
        raise ValueError(
            f"{labels.title} holds only the codes 1 and 2; pass censored=1 if they mean censored "
            "and dead, as in R, or censored=0 and cause= for two causes without censoring"
        )
    return [0]


def _censorings(labels: Labels, censored: Any) -> list[Any]:
    given = list(censored) if isinstance(censored, list | tuple | set) else [censored]
    found = [code for one in given if (code := _find(one, labels.classes)) is not None]
    if not found and given != [0]:
        raise ValueError(
            f"censored={censored!r} is not among the codes of {labels.title}: "
            f"{listed(labels.classes)}; if no row is censored, pass censored=0"
        )
    return found or [0]


def _find(value: Any, codes: list[Any]) -> Any:
    """The code that `value` stands for. No two differ only in case or spaces."""

    def plain(code: Any) -> Any:
        return code.strip().casefold() if isinstance(code, str) else code

    wanted = plain(to_label(value))
    return next((code for code in codes if not np.ndim(wanted) and plain(code) == wanted), None)
