"""`df.resample.VERB(...)`, with `df.resample(...)` left as pandas' own.

pandas' accessor registry would warn, hide the signature and break `DataFrame.resample(df, ...)`.
This descriptor gives pandas' function on the class. On a frame it gives a bound method around a
`functools.partial`, which adds no Python frame, so pandas' warnings still point at the caller.
"""

import functools
import inspect
import types
from collections.abc import Callable
from typing import Any

import pandas as pd

Verb = Callable[..., Any]


class _Forward(functools.partial[Any]):
    """pandas' function, with the verbs as attributes. Its copies are equal, as methods' are."""

    def __eq__(self, other: object) -> bool:
        return self.func == getattr(other, "func", other)

    def __hash__(self) -> int:
        return hash(self.func)


class _Resample:
    def __init__(self, original: Verb, verbs: list[Verb]) -> None:
        self.original = original
        self.methods = {verb.__name__: _as_method(verb) for verb in verbs}

    def __get__(self, frame: pd.DataFrame | None, owner: type | None = None) -> Verb:
        if frame is None:
            return self.original
        forward = functools.update_wrapper(_Forward(self.original), self.original)
        for name, method in self.methods.items():
            setattr(forward, name, types.MethodType(method, frame))
        return types.MethodType(forward, frame)


def _as_method(verb: Verb) -> Verb:
    @functools.wraps(verb)
    def method(frame: pd.DataFrame, /, *args: Any, **options: Any) -> Any:
        return verb(*args, data=frame, **options)

    signature = inspect.signature(verb)
    first = inspect.Parameter("frame", inspect.Parameter.POSITIONAL_ONLY)
    rest = [parameter for name, parameter in signature.parameters.items() if name != "data"]
    method.__dict__["__signature__"] = signature.replace(parameters=[first, *rest])
    return method


def install(*verbs: Verb) -> None:
    # On the class an earlier copy gives pandas' function too, so installing twice does not nest.
    pd.DataFrame.resample = _Resample(pd.DataFrame.resample, list(verbs))
