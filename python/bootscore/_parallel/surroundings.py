"""The settings of this process that work in another must run under."""

import os
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class _Filter:
    action: Any
    message: str
    #: Its module and name, since a worker need not have that library; a script's own as it is.
    category: tuple[str, str] | type[Warning]
    module: str
    line: int

    def install(self) -> None:
        category = self.category
        if isinstance(category, tuple):
            category = getattr(sys.modules.get(category[0]), category[1], None)  # type: ignore[assignment]
        if isinstance(category, type):
            warnings.filterwarnings(
                self.action, self.message, category, self.module, self.line, append=True
            )


class AsHere[Done]:
    """A function that takes along the warning filters and scikit-learn's configuration."""

    def __init__(self, function: Callable[..., Done]) -> None:
        self._function, self._process = function, os.getpid()
        self._settings = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else {}
        self._filters = [
            _Filter(action, _pattern(message), _portable(category), _pattern(module), line)
            for action, message, categories, module, line in warnings.filters
            for category in (categories if isinstance(categories, tuple) else [categories])
        ]

    def __call__(self, *arguments: Any) -> Done:
        with ExitStack() as stack:
            # Work that uses scikit-learn has imported it by now, perhaps in another version.
            if self._settings and (sklearn := sys.modules.get("sklearn")):
                known = self._settings.keys() & sklearn.get_config().keys()
                stack.enter_context(
                    sklearn.config_context(**{name: self._settings[name] for name in known})
                )
            if os.getpid() != self._process:
                stack.enter_context(warnings.catch_warnings())
                warnings.resetwarnings()
                for one in self._filters:
                    one.install()
            return self._function(*arguments)


def _pattern(matcher: Any) -> str:
    """Python's own filters hold plain text, which must match whole."""
    return (
        rf"{re.escape(matcher)}\Z" if isinstance(matcher, str) else getattr(matcher, "pattern", "")
    )


def _portable(category: type[Warning]) -> tuple[str, str] | type[Warning]:
    return (
        category if category.__module__ == "__main__" else (category.__module__, category.__name__)
    )
