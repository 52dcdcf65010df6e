"""The models of a `Long`."""

from collections.abc import Hashable, Mapping
from typing import Any

from ..metrics._metric import Metric
from .column import Column
from .keys import find_key
from .predictions import Model


def models_of_long(
    wide: dict[Hashable, list[Column]], predictions: Mapping[str, Any], metrics: list[Metric]
) -> dict[str, list[Model]]:
    """By argument. Any but the first names one of the models."""
    first, *others = predictions
    models = [Model.of(name, "fixed", [wide[name]], metrics) for name in wide]
    named = {
        role: [models.pop(find_key(predictions[role], list(wide), role, "the models"))]
        for role in others
    }
    if not models:
        raise ValueError(f"{first} holds no model but {next(iter(wide))!r}, so none to compare")
    return {first: models} | named
