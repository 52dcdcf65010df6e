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


class _OnFrame:
    """A verb with its `data`. A bound method would be copied as the frame's own of that name."""

    def __init__(self, verb: Verb, frame: pd.DataFrame) -> None:
        self._verb, self._frame = verb, frame
        self.__name__, self.__doc__ = verb.__name__, verb.__doc__

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self._verb(*args, data=self._frame, **options)

    @property
    def __signature__(self) -> inspect.Signature:
        signature = inspect.signature(self._verb)
        rest = [parameter for name, parameter in signature.parameters.items() if name != "data"]
        return signature.replace(parameters=rest)


class _Resample:
    def __init__(self, original: Verb, verbs: list[Verb]) -> None:
        self.original, self.verbs = original, verbs

    def __get__(self, frame: pd.DataFrame | None, owner: type | None = None) -> Verb:
        if frame is None:
            return self.original
        forward = functools.update_wrapper(_Forward(self.original), self.original)
        for verb in self.verbs:
            setattr(forward, verb.__name__, _OnFrame(verb, frame))
        return types.MethodType(forward, frame)


def install(*verbs: Verb) -> None:
    # On the class an earlier copy gives pandas' function too, so installing twice does not nest.
    pd.DataFrame.resample = _Resample(pd.DataFrame.resample, list(verbs))
