"""Koehn's paired bootstrap of two translation systems, on simulated text. Needs bootscore[bleu]."""

import numpy as np
import pandas as pd

import bootscore as bs

rng = np.random.default_rng(0)
vocabulary = np.array([f"word{number}" for number in range(500)])
sentences = [rng.choice(vocabulary, rng.integers(8, 30)) for _ in range(600)]
# A document's sentences share its difficulty, so documents are the units to resample.
document = np.arange(600) // 10
difficulty = rng.uniform(0.5, 1.5, 60)[document]


def translations(error_rate):
    return [
        " ".join(np.where(rng.random(len(words)) < error_rate * hard, "other", words))
        for words, hard in zip(sentences, difficulty)
    ]


df = pd.DataFrame(
    {
        "document": document,
        "reference": translations(0),
        "old": translations(0.30),
        "new": translations(0.28),
    }
)

comparison = bs.compare("reference", "new", "old", "bleu", data=df, cluster="document", seed=0)
print(comparison, end="\n\n")
print(df.resample.permutation_test("reference", "new", "old", "bleu", cluster="document", seed=0))
