"""BLEU as a function of totals. sacrebleu tokenises and counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.types import Floats
from ._libraries import check_options, sacrebleu


@dataclass(frozen=True)
class Bleu:
    """sacrebleu's `BLEU` with some options."""

    options: tuple[tuple[str, Any], ...]

    def __post_init__(self) -> None:
        check_options("bleu", sacrebleu("BLEU"), self.options)
        try:
            self._scorer()
        except (AssertionError, KeyError) as error:
            raise ValueError(f"bleu: sacrebleu refuses {dict(self.options)}: {error}") from None

    def statistics(self, texts: list[str], references: list[list[str]]) -> tuple[list[Floats], str]:
        """Columns of both lengths, the matched n-grams and all n-grams; and the signature."""
        # Without smoothing the counts stay raw. The order only silences advice on sentences.
        counter, scorer = self._scorer(effective_order=True, smooth_method="none"), self._scorer()
        scores = [counter.sentence_score(text, others) for text, others in zip(texts, references)]
        rows = [(score.sys_len, score.ref_len, *score.counts, *score.totals) for score in scores]
        sizes = set(map(len, references))
        scorer.num_refs = sizes.pop() if len(sizes) == 1 else -1
        return list(np.array(rows, np.float64).T.copy()), f"sacrebleu: {scorer.get_signature()}"

    def __call__(self, totals: Floats) -> Floats:
        options = dict(self.options)
        method, value = options.get("smooth_method", "exp"), options.get("smooth_value")
        value = sacrebleu("BLEU").SMOOTH_DEFAULTS[method] if value is None else value
        length, reference_length = totals[:, 0], totals[:, 1]
        matched, possible = np.hsplit(totals[:, 2:].copy(), 2)
        has_match = (matched > 0).any(axis=1)
        if method == "add-k":
            matched[:, 1:] += value
            possible[:, 1:] += value
        elif method == "floor":
            matched[matched == 0] = value
        elif method == "exp":
            # The k-th order without a match counts as 2⁻ᵏ of one.
            matched = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=1))
        logs = np.where(possible > 0, np.log(matched / possible), -np.inf)
        counted = (possible > 0) | (not options.get("effective_order"))
        precision = np.exp(np.where(counted, logs, 0).sum(axis=1) / counted.sum(axis=1))
        brevity = np.exp(np.minimum(0, 1 - reference_length / length))
        return np.where(has_match, 100 * brevity * precision, 0.0)

    def _scorer(self, **overrides: Any) -> Any:
        return sacrebleu("BLEU")(**dict(self.options) | overrides)
