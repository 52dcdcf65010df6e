"""The functions of jiwer and sacrebleu: their native twins, and how to call the others."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._base.types import Array
from ._libraries import library, name_in, unbound
from ._wer import check_keeps_sentences_apart


@dataclass(frozen=True)
class OnLists:
    """Calls such a function, which takes no arrays, as `f(y_true, y_pred)`."""

    function: Callable[..., Any]

    def __call__(self, references: Array, texts: Array) -> Any:
        streams = [_as_list(one) for one in references.reshape(len(references), -1).T]
        if _origin(self.function)[0] == "sacrebleu":
            return self.function(_as_list(texts), streams).score
        if len(streams) > 1:
            raise TypeError("jiwer takes one reference for each row; pass one column as y_true")
        return self.function(streams[0], _as_list(texts))


def _as_list(texts: Array) -> list[str]:
    return [str(text) for text in texts.tolist()]


def _origin(function: Callable[..., Any]) -> tuple[str | None, str, dict[str, Any]]:
    """Which of the two libraries it is from, its name there, and a partial's settings."""
    function, settings = unbound(function)
    for package in ("jiwer", "sacrebleu"):
        if name := name_in(package, function):
            return package, name, settings
    scorer = type(getattr(function, "__self__", None))
    if name := name_in("sacrebleu", scorer):
        # The method `corpus_score` of a `TER` is as `corpus_ter`.
        return "sacrebleu", function.__name__.replace("score", name.lower()), settings
    return None, "", settings


def on_lists(function: Callable[..., Any]) -> Callable[..., Any]:
    """Any other library's function stays as it is."""
    package, name, settings = _origin(function)
    if package == "jiwer":
        check_keeps_sentences_apart(name, settings)
    elif package != "sacrebleu":
        return function
    elif name.startswith("sentence_"):
        raise TypeError(
            f"{name} scores one sentence; pass {name.replace('sentence', 'corpus')}, or for a mean "
            "over sentences pass their scores with metric='mean'"
        )
    return OnLists(function)


def direction(function: Callable[..., Any]) -> bool | None:
    """Whether higher is better, if it is a function of either library."""
    package, name, _ = _origin(function)
    return None if package is None else name == "wip" or name.endswith(("bleu", "chrf"))


def native_twin(function: Callable[..., Any]) -> tuple[str, str, dict[str, Any]] | None:
    """The label, name and options of the built-in metric that gives the function's value."""
    if inspect.ismethod(unbound(function)[0]):
        # Its scorer has settings of its own.
        return None
    package, name, settings = _origin(function)
    options = dict(settings)
    match package, name:
        case "jiwer", "wer":
            return "wer", "wer", options
        case "jiwer", "cer":
            letters = library("jiwer", "wer").cer_default
            defaults = {"reference_transform": letters, "hypothesis_transform": letters}
            return "cer", "wer", defaults | options
        case "sacrebleu", "corpus_bleu":
            options["effective_order"] = options.pop("use_effective_order", False)
            return name, "bleu", options
        case "sacrebleu", "corpus_chrf":
            options["whitespace"] = not options.pop("remove_whitespace", True)
            return name, "chrf", options
    return None
