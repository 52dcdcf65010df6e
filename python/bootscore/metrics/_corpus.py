"""Metrics that are a function of the totals of per-row statistics."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.types import Floats
from ._bleu import Bleu
from ._catalogue import LOSS, Range, entry, labelled
from ._chrf import Chrf
from ._functions import custom
from ._kernel import Kernel
from ._metric import Metric, Scale
from ._wer import Wer

_TOTALS = Kernel.of("totals")


def from_totals(
    function: Callable[[Floats], Any],
    higher_is_better: bool | None = None,
    *,
    name: str | None = None,
    range: Range = None,
) -> Metric:
    """A corpus metric: the prediction holds per-row statistics, and `function` maps their totals.

    `function` gets an array of replicates × columns, and returns a value for each replicate.
    `range` is the lowest and the highest value that it can give.

    Example:
        >>> import bootscore as bs
        >>> error_rate = bs.metrics.from_totals(lambda t: t[:, 0] / t[:, 1], higher_is_better=False)
        >>> bs.ci(y_pred=[[1, 10], [9, 30]] * 20, metric=error_rate, seed=0).estimate
        0.25
    """
    metric = custom(function, higher_is_better, name=name, range=range)
    return replace(metric, takes="totals", kernel=_TOTALS, function=None, of_totals=function)


@entry
def bleu(**options: Any) -> Metric:
    """Corpus BLEU from 0 to 100, with sacrebleu's options. `y_true` holds the references."""
    return _of_texts(labelled("bleu", **options), Bleu(tuple(options.items())), Scale(0, 100, True))


@entry
def chrf(**options: Any) -> Metric:
    """Corpus chrF from 0 to 100, with sacrebleu's options; `word_order=2` is chrF++."""
    return _of_texts(labelled("chrf", **options), Chrf(tuple(options.items())), Scale(0, 100, True))


@entry
def wer(**options: Any) -> Metric:
    """The corpus word error rate, with jiwer's options. `y_true` holds the references."""
    metric = _of_texts("wer", Wer(tuple(options.items())), LOSS)
    return replace(metric, undefined="the references hold no words")


def _of_texts(label: str, scorer: Bleu | Chrf | Wer, scale: Scale) -> Metric:
    return Metric(label, "texts", scale, _TOTALS, of_totals=scorer, statistics=scorer.statistics)


def finish_totals(function: Callable[..., Any], totals: Floats) -> Floats:
    """A value for each row of totals; NaN where those are undefined."""
    values, defined = np.full(len(totals), np.nan), ~np.isnan(totals[:, 0])
    if not (n := np.count_nonzero(defined)):
        return values
    with np.errstate(all="ignore"):
        result = np.asarray(function(totals[defined]), np.float64)
    if result.shape not in ((n,), (n, 1)):
        raise ValueError(
            f"from_totals: the function must return one value for each of {n} rows of totals, "
            f"not shape {result.shape}"
        )
    values[defined] = result.ravel()
    return values


def finish_columns(function: Callable[..., Any], columns: Floats) -> Floats:
    return finish_totals(function, columns.T)
