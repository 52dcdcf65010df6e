"""BLEU as a function of totals. sacrebleu tokenises and counts."""

import numpy as np

from .._types import Floats

_ORDERS = 4


def sentence_statistics(texts: list[str], references: list[list[str]]) -> tuple[list[Floats], str]:
    """Columns of both lengths, the matched n-grams and all n-grams; and sacrebleu's signature."""
    try:
        from sacrebleu.metrics import BLEU
    except ImportError:
        raise ImportError("the bleu metric needs sacrebleu: install bootscore[bleu]") from None
    # The order changes no count; it only silences sacrebleu's advice on scoring sentences.
    counter, corpus = BLEU(effective_order=True), BLEU()
    scores = [counter.sentence_score(text, others) for text, *others in zip(texts, *references)]
    rows = [(score.sys_len, score.ref_len, *score.counts, *score.totals) for score in scores]
    corpus.corpus_score(texts[:1], [reference[:1] for reference in references])
    return list(np.array(rows, np.float64).T.copy()), str(corpus.get_signature())


def bleu_from_totals(totals: Floats) -> Floats:
    length, reference_length = totals[:, 0], totals[:, 1]
    matched, possible = totals[:, 2 : 2 + _ORDERS], totals[:, 2 + _ORDERS :]
    # Exponential smoothing: the k-th order without a match counts as 2⁻ᵏ of one.
    smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=1))
    brevity = np.exp(np.minimum(0, 1 - reference_length / length))
    score = 100 * brevity * np.exp(np.log(smoothed / possible).mean(axis=1))
    return np.where((matched == 0).all(axis=1) | (possible == 0).any(axis=1), 0.0, score)
