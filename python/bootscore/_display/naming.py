"""Results with texts for names, so that whatever shows them together tells them apart."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from .._results.estimate import Comparison
from .._results.texts import distinct
from .._results.validation import Validation
from .titles import bare_title
from .words import model_name


def named(results: Sequence[Any]) -> list[Any]:
    """The results of one report."""
    first, metrics = results[0], [one.metric for one in results]
    labels = distinct((one.label for one in results), str)
    fields: dict[str, Sequence[Any]] = {
        "metric": [
            metric if title == bare_title(metric) else title
            for metric, title in zip(metrics, distinct(metrics, bare_title))
        ],
        "label": [None if one.label is None else text for one, text in zip(results, labels)],
    }
    if not isinstance(first, Validation):
        models = distinct((one.model for one in results), str)
        # Beside others, a model goes by its name, even if that is an argument's.
        fields["model"] = models if len(set(models)) > 1 else list(map(model_name, models))
        if first.group:
            fields["group"] = _groups(results)
    if getattr(first, "names", None) is not None:
        sides = distinct(name for one in results for name in one.names)
        fields["names"] = list(zip(sides[::2], sides[1::2]))
    if isinstance(first, Comparison):
        for side in "ab":
            own = zip((getattr(one, side) for one in results), fields["metric"])
            fields[side] = [replace(one, metric=metric) for one, metric in own]
    rows = zip(results, *fields.values())
    return [replace(one, **dict(zip(fields, values))) for one, *values in rows]


def _groups(results: Sequence[Any]) -> list[tuple[tuple[Hashable, str], ...]]:
    columns = distinct((name for name, _ in results[0].group), str)
    keys = [distinct(key for _, key in own) for own in zip(*(one.group for one in results))]
    shown = [
        name if text == str(name) else text for (name, _), text in zip(results[0].group, columns)
    ]
    return [tuple(zip(shown, own)) for own in zip(*keys)]
