"""Makes an estimator's fit depend on a seed of ours."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np


def seed_part(part: Any, settings: Mapping[str, Any], rng: np.random.Generator) -> None:
    """Set its own `random_state`, unless the user has."""
    from sklearn.base import BaseEstimator

    if settings.get("random_state", 0) is not None:
        return
    if type(part).set_params is BaseEstimator.set_params:
        # That does no more, but first reads the signature, at a twentieth of a small fit's time.
        part.random_state = int(rng.integers(2**31))
    else:
        part.set_params(random_state=int(rng.integers(2**31)))


def parts_of(thing: Any) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    """Every estimator within, candidates of a search included, with its own settings."""
    if thing is None or isinstance(thing, str | float | int):
        return
    from sklearn.frozen import FrozenEstimator

    if isinstance(thing, FrozenEstimator):
        yield thing, {}
    elif hasattr(thing, "get_params") and not isinstance(thing, type):
        part, thing = thing, thing.get_params(deep=False)
        yield part, thing
    if isinstance(thing, Mapping | list | tuple):
        for inner in thing.values() if isinstance(thing, Mapping) else thing:
            yield from parts_of(inner)
