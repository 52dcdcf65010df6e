"""chrF as a function of totals. sacrebleu counts the n-grams."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.types import Floats
from ._libraries import check_options, sacrebleu


@dataclass(frozen=True)
class Chrf:
    """sacrebleu's `CHRF` with some options."""

    options: tuple[tuple[str, Any], ...]

    def __post_init__(self) -> None:
        check_options("chrf", sacrebleu("CHRF"), self.options)

    def statistics(self, texts: list[str], references: list[list[str]]) -> tuple[list[Floats], str]:
        """For each order: the n-grams of the text, of its best reference, and of both."""
        scorer = sacrebleu("CHRF")(**dict(self.options))
        # Its scores keep no counts. This is how its own significance tests get them.
        rows = scorer._extract_corpus_statistics(texts, list(itertools.zip_longest(*references)))
        return list(np.array(rows, np.float64).T.copy()), f"sacrebleu: {scorer.get_signature()}"

    def __call__(self, totals: Floats) -> Floats:
        options = dict(self.options)
        factor = options.get("beta", sacrebleu("CHRF").BETA) ** 2
        own, wanted, shared = totals.reshape(len(totals), -1, 3).transpose(2, 0, 1)
        precision, recall = np.nan_to_num(shared / own), np.nan_to_num(shared / wanted)
        if not options.get("eps_smoothing"):
            n_orders = np.maximum(((own > 0) & (wanted > 0)).sum(axis=1, keepdims=True), 1)
            precision, recall = (
                one.sum(axis=1, keepdims=True) / n_orders for one in (precision, recall)
            )
        f_scores = (1 + factor) * precision * recall / (factor * precision + recall)
        return 100 * np.nan_to_num(f_scores).mean(axis=1)
