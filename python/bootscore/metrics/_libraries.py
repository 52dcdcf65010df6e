"""The optional libraries whose functions are metrics, or count for them."""

import functools
import importlib
import inspect
import sys
from collections.abc import Callable, Iterable
from typing import Any


def library(name: str, extra: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise ImportError(f"this metric needs {name}: install bootscore[{extra}]") from None


def unbound(function: Callable[..., Any]) -> tuple[Callable[..., Any], dict[str, Any]]:
    """The function inside a partial of keywords, and those; any other as it is."""
    if type(function) is functools.partial and not function.args:
        return function.func, function.keywords
    return function, {}


def name_in(module: str, function: Callable[..., Any]) -> str | None:
    """Its name, if it is that module's own. Whoever holds such a function has imported it."""
    name = getattr(function, "__name__", "")
    return name if getattr(sys.modules.get(module), name, None) is function else None


def sacrebleu(scorer: str) -> Any:
    return getattr(library("sacrebleu", extra="bleu"), scorer)


def check_options(
    metric: str, taker: Callable[..., Any], options: Iterable[tuple[str, Any]]
) -> None:
    known = set(inspect.signature(taker).parameters) - {"references", "reference", "hypothesis"}
    if unknown := [name for name, _ in options if name not in known]:
        raise TypeError(f"{metric} has no option {unknown[0]!r}; it has {', '.join(sorted(known))}")
