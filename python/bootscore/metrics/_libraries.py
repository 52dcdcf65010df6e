"""The optional libraries that count for the metrics of texts."""

import importlib
import inspect
from collections.abc import Callable, Iterable
from typing import Any


def library(name: str, extra: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise ImportError(f"this metric needs {name}: install bootscore[{extra}]") from None


def sacrebleu(scorer: str) -> Any:
    return getattr(library("sacrebleu", extra="bleu"), scorer)


def check_options(
    metric: str, taker: Callable[..., Any], options: Iterable[tuple[str, Any]]
) -> None:
    known = set(inspect.signature(taker).parameters) - {"references", "reference", "hypothesis"}
    if unknown := [name for name, _ in options if name not in known]:
        raise TypeError(f"{metric} has no option {unknown[0]!r}; it has {', '.join(sorted(known))}")
