"""A long table gives the wide table's result."""

from functools import partial
from math import comb

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import bootscore as bs
from support import in_a_test, quiet

pytestmark = quiet
SCORES, FEW = bs.Long("value", model="model", item="row"), {"n_resamples": 200, "seed": 0}
SAMPLES = bs.Long("value", model="model", item="row", samples=True)


@pytest.fixture
def wide(df):
    return df.reset_index(drop=True).assign(row=np.arange(600)[::-1], c=lambda df: df.a * df.b)


def melted(wide):
    kept = wide.columns.drop(["a", "b", "c"])
    return wide.melt(kept, var_name="model")


@pytest.mark.parametrize("design", [{}, {"cluster": "patient", "by": "site", "sample_weight": "w"}])
@pytest.mark.parametrize("verb", [bs.ci, bs.compare, bs.permutation_test, bs.curve])
def test_every_verb(wide, verb, design):
    design = in_a_test(design, None) if verb is bs.permutation_test else design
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
    found = bs.ci(None, SAMPLES, "mean", data=long, **FEW).to_frame()
    expected = bs.ci(None, list("abc"), "mean", data=means, **FEW).to_frame()
    assert found.pop("warning").str.contains("missing for 'a'").all()
    pd.testing.assert_frame_equal(found, expected.drop(columns="warning"))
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
        None, SAMPLES, ["mean", bs.metrics.mean(range=(0, 1))], data=table, **FEW
    )
    (alone,) = bs.ci(None, SAMPLES, "mean", data=table, **FEW)
    assert (alone.low, alone.high) == (implied.low, implied.high) == (stated.low, stated.high)
    assert alone.high <= 1


@pytest.mark.parametrize("kind", [pd.DataFrame, dict, lambda table: pl.DataFrame(table).lazy()])
def test_rows_are_never_merged_unasked(kind):
    row = np.arange(200)
    table = {"model": ["m"] * 200, "row": row % 100, "task": row // 100, "same": row % 2}
    table = kind(table | {"value": row % 3})
    with pytest.raises(ValueError, match=r"differ in 'task'\..*item=.*samples=True.*run="):
        bs.ci(None, SCORES, "mean", data=table)
    for remedy, n_items in [
        ({"item": ["task", "row"]}, 200),
        ({"item": "row", "samples": True}, 100),
        ({"item": "row", "run": "task"}, 100),
    ]:
        result = bs.ci(None, bs.Long("value", **remedy), "mean", data=table, **FEW)
        assert (result.estimate, result.n_rows) == (pytest.approx(0.995), n_items)


def test_runs_in_any_order_and_of_any_number(wide):
    names = {"a": ("new", 1), "b": ("new", 0), "c": ("old", 0)}
    long = melted(wide).assign(seed=lambda df: [names[one][1] for one in df.model])
    long["model"] = [names[one][0] for one in long.model]
    runs = bs.Long("value", model="model", item="row", run="seed")
    expected = bs.compare("y", {"new": bs.Runs(["b", "a"])}, {"old": "c"}, data=wide, **FEW)
    assert bs.compare("y", runs, "old", data=long, **FEW) == expected
    with pytest.raises(ValueError, match="'new' has no value for 1 of 600 items in some run"):
        bs.ci("y", runs, data=long[1:])


def test_frequency_counts_samples():
    right = [2, 5, 8, 0] * 10
    counts = np.ravel([[count, 10 - count] for count in right])
    table = {"task": np.arange(80) // 2, "passed": [1, 0] * 40, "n": counts}
    result = bs.ci(None, bs.Long("passed", item="task"), "pass@2", data=table, frequency="n")
    assert result.estimate == pytest.approx(np.mean([1 - comb(10 - n, 2) / 45 for n in right]))
    assert result.n_units == 40


def test_the_policy_applies_to_each_sample():
    table = pd.DataFrame({"model": np.repeat(["new", "old"], 160), "row": np.arange(320) // 4 % 40})
    table["value"] = [1, 1, np.nan, np.nan] * 40 + [1, 1, 1, 0] * 40
    call = partial(bs.compare, None, SAMPLES, "old", ["mean_score", "pass@2"], data=table, **FEW)
    with pytest.raises(ValueError, match=r"'new' lacks some of its samples.*'worst'"):
        call()
    assert [row.a.estimate for row in call(nan_policy="worst")] == pytest.approx([1 / 2, 5 / 6])
    assert [row.a.estimate for row in call(nan_policy="omit")] == [1, 1]
    with pytest.raises(ValueError, match="worst"):
        call(nan_policy="omit").no_worse(0.1)
    without_one = call(nan_policy="worst", data=table[4:])
    assert [row.a.estimate for row in without_one] == pytest.approx([39 / 80, 39 / 48])


@pytest.mark.parametrize("policy", ["raise", "omit", "worst"])
@pytest.mark.parametrize("verb", [bs.ci, bs.compare, bs.permutation_test, bs.curve])
def test_a_model_that_lacks_a_group_spoils_no_other(wide, verb, policy):
    long, options = melted(wide), {"by": "site", "nan_policy": policy, **FEW}
    whole = verb("y", SCORES, data=long, **options).to_frame()
    found = verb(
        "y", SCORES, data=long.query("model != 'c' or site != 'east'"), **options
    ).to_frame()
    is_lost = (found.site == "east") & found.model.str.endswith("c")
    assert set(found.warning[is_lost]) == {"the model 'c' has no rows in this group"}
    figures = found.columns.intersection(["estimate", "low", "high", "p_value"])
    assert found.loc[is_lost, figures].isna().all(axis=None)
    pd.testing.assert_frame_equal(found.loc[~is_lost, figures], whole.loc[~is_lost, figures])
