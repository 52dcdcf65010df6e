"""The references of texts, in each shape that people hold them."""

import pandas as pd
import polars as pl
import pytest
import sacrebleu

import bootscore as bs
from support import quiet

TEXTS = ["the cat sat on a mat", "a dog ran in the park", "we like green tea a lot"] * 8
ROWS = [
    ["the cat sat on the mat", "a cat sat on a mat"],
    ["the dog ran in the park"],
    ["we like tea a lot", "we do like green tea", "they like green tea a lot"],
] * 8


@quiet
@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, None])
@pytest.mark.parametrize("row", [list, tuple])
def test_a_list_in_each_row(kind, row):
    rows = list(map(row, ROWS))
    sets = [[(own + [None] * 2)[at] for own in ROWS] for at in range(3)]
    if kind is None:
        found = bs.ci(rows, TEXTS, "bleu", seed=0)
    else:
        table = kind({"y": ROWS if kind is pl.DataFrame else rows, "text": TEXTS})
        found = bs.ci("y", "text", "bleu", data=table, seed=0)
    assert found.estimate == pytest.approx(sacrebleu.corpus_bleu(TEXTS, sets).score)
    assert found.low == bs.ci(sets, TEXTS, "bleu", seed=0).low


def test_rows_without_any_and_squares_are_refused():
    with pytest.raises(ValueError, match="1 missing value"):
        bs.ci([[], *ROWS[1:]], TEXTS, "chrf")
    with pytest.raises(ValueError, match="rows or sets"):
        bs.ci([["a b", "a c"], ["d e", "d f"]], ["a b", "d e"], "chrf")
