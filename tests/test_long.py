"""A long table gives the wide table's result."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import bootscore as bs
from support import quiet

pytestmark = quiet
SCORES, FEW = bs.Long("value", model="model", item="row"), {"n_resamples": 200, "seed": 0}


@pytest.fixture
def wide(df):
    return df.reset_index(drop=True).assign(row=np.arange(600)[::-1], c=lambda df: df.a * df.b)


def melted(wide):
    kept = wide.columns.drop(["a", "b", "c"])
    return wide.melt(kept, var_name="model")


@pytest.mark.parametrize("design", [{}, {"cluster": "patient", "by": "site", "sample_weight": "w"}])
@pytest.mark.parametrize("verb", [bs.ci, bs.compare, bs.permutation_test, bs.curve])
def test_every_verb(wide, verb, design):
    expected = verb("y", ["a", "b", "c"], data=wide, **design, **FEW)
    assert verb("y", SCORES, data=melted(wide), **design, **FEW) == expected


def test_b_names_a_model_of_a_lazy_table(wide):
    expected = bs.compare("y", ["a", "c"], "b", data=wide, **FEW)
    found = bs.compare("y", SCORES, "b", data=pl.from_pandas(melted(wide)).lazy(), **FEW)
    assert found == expected
    assert_array_equal(found[0].counts(3), expected[0].counts(3))
    with pytest.raises(ValueError, match="b='d' is not among the models: 'a', 'b', 'c'"):
        bs.compare("y", SCORES, "d", data=melted(wide))


def test_an_item_that_a_model_lacks(wide):
    long = melted(wide).drop(index=range(600, 650))
    before = long.copy()
    with pytest.raises(ValueError, match="model 'b' has no value for 50 of 600 items, such as 599"):
        bs.ci("y", SCORES, data=long)
    found = bs.ci("y", SCORES, data=long, nan_policy="omit", **FEW)
    wide.loc[:49, "b"] = np.nan
    assert found == bs.ci("y", ["a", "b", "c"], data=wide, nan_policy="omit", **FEW)
    assert found[0].n_omitted == 50
    pd.testing.assert_frame_equal(long, before)


def test_an_items_rows_must_agree(wide):
    long = melted(wide)
    long.loc[700, "y"] = 1 - long.y[700]
    with pytest.raises(ValueError, match=r"column 'y'.* differs between the rows of the item 499"):
        bs.ci("y", SCORES, data=long)


def test_samples_of_an_item_count_once(wide):
    long = melted(wide)
    long = pd.concat([long, long[:100].assign(value=1.0), long[:10].assign(value=0.0)])
    means = long.groupby(["row", "model"], sort=False).value.mean().unstack().loc[wide.row]
    found = bs.ci(None, SCORES, "mean", data=long, **FEW).to_frame()
    pd.testing.assert_frame_equal(
        found, bs.ci(None, list("abc"), "mean", data=means, **FEW).to_frame()
    )
    with pytest.raises(ValueError, match="'a' has several rows for the item 599"):
        bs.ci("y", SCORES, data=long)


def test_an_item_of_several_columns(wide):
    long = melted(wide).assign(task=lambda df: df.row // 100, doc=lambda df: df.row % 100)
    scores = bs.Long("value", model="model", item=["task", "doc"])
    assert bs.ci("y", scores, data=long, **FEW) == bs.ci("y", SCORES, data=long, **FEW)


@pytest.mark.parametrize("n_wrong", [0, 1, 100])
def test_means_of_binary_samples_keep_their_range(n_wrong):
    table = {"value": np.arange(240) >= n_wrong, "model": ["a"] * 240, "row": np.arange(240) // 8}
    implied, stated = bs.ci(
        None, SCORES, ["mean", bs.metrics.mean(range=(0, 1))], data=table, **FEW
    )
    (alone,) = bs.ci(None, SCORES, "mean", data=table, **FEW)
    assert (alone.low, alone.high) == (implied.low, implied.high) == (stated.low, stated.high)
    assert alone.high <= 1
