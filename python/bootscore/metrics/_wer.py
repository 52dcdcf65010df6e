"""The word error rate as a function of totals. jiwer aligns the words."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._base.types import Floats
from ._libraries import check_options, library


@dataclass(frozen=True)
class Wer:
    """jiwer's `process_words` with some options."""

    options: tuple[tuple[str, Any], ...]

    def __post_init__(self) -> None:
        check_options("wer", library("jiwer", extra="wer").process_words, self.options)
        check_keeps_sentences_apart("wer", dict(self.options))

    def statistics(
        self, texts: list[str], references: list[list[str]]
    ) -> tuple[list[Floats], None]:
        """Columns of the errors and of the reference's words."""
        if any(len(own) > 1 for own in references):
            raise ValueError("wer takes one reference for each row; pass one column as y_true")
        align = partial(library("jiwer", extra="wer").process_words, **dict(self.options))
        found = (align(reference, text) for text, (reference,) in zip(texts, references))
        counts = [(one.hits, one.substitutions + one.deletions, one.insertions) for one in found]
        hits, misses, insertions = np.array(counts, np.float64).T
        return [misses + insertions, hits + misses], None

    def __call__(self, totals: Floats) -> Floats:
        return totals[:, 0] / totals[:, 1]


def check_keeps_sentences_apart(metric: str, options: dict[str, Any]) -> None:
    """Rows that are aligned as one text are no units to draw."""
    first, second = "one short sentence", "and then another"
    for name in ("reference_transform", "hypothesis_transform"):
        transform = options.get(name)
        if transform and transform([first, second]) != [*transform([first]), *transform([second])]:
            raise ValueError(
                f"the {name} of {metric} joins the rows into one text, so they cannot be "
                "resampled; join the sentences of each recording into one row, and use a "
                "transform without ReduceToSingleSentence"
            )
