"""Keys keep every digit, rows stay with their labels, and any table will do."""

import datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import cohen_kappa_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB

import bootscore as bs
from support import quiet

pytestmark = quiet

FEW = {"n_resamples": 64, "seed": 0}
IDS = [10**18 + row // 4 for row in range(400)]
LONG_IDS = {
    "decimals": [Decimal(key) for key in IDS],
    "fractions": [Decimal(key).scaleb(-19) for key in IDS],
    "past 64 bits": [key * 10**3 + 1 for key in IDS],
    "of both signs": [key + 2**63 if key % 2 else -key for key in IDS],
    "beside a float": [0.5] * 4 + IDS[4:],
    "objects beside a float": pd.Series([0.5] * 4 + IDS[4:], dtype=object),
    "text": [str(key) for key in IDS],
    "polars Int128": pl.Series([key * 10**3 + 1 for key in IDS], dtype=pl.Int128),
    "polars decimal": pl.Series(IDS).cast(pl.Decimal(38, 0)),
    "arrow decimal": pa.array(IDS).cast(pa.decimal128(38, 0)),
    "arrow-backed decimal": pd.Series(IDS, dtype="int64[pyarrow]").astype(
        pd.ArrowDtype(pa.decimal128(38, 0))
    ),
    "categorical": pd.Categorical(IDS),
    "nanoseconds": pd.to_datetime(IDS),
}


@pytest.mark.parametrize("ids", LONG_IDS.values(), ids=list(LONG_IDS))
def test_long_ids_stay_apart(ids):
    values = np.arange(400.0)
    assert bs.ci(None, values, "mean", cluster=ids, **FEW).n_units == 100
    assert len({row.seed for row in bs.ci(None, values, "mean", by=ids, **FEW)}) == 100
    backwards = ids.array[::-1] if isinstance(ids, pd.Series) else ids[::-1]
    assert bs.ci(ids, backwards, "accuracy", **FEW).estimate == 0


def test_long_ids_beside_a_missing_one():
    ids = [np.nan, *IDS[1:]]
    assert bs.ci(None, np.ones(400), "mean", cluster=ids, nan_policy="omit", **FEW).n_units == 100


def test_long_numbers_are_one_label_as_text_and_keep_their_order_as_scores():
    assert bs.ci(IDS, LONG_IDS["text"], "accuracy", **FEW).estimate == 1
    for scores in (LONG_IDS["decimals"], LONG_IDS["text"], LONG_IDS["fractions"]):
        assert bs.auc_ci(np.arange(400) >= 40, scores, **FEW).estimate == 1


@pytest.mark.parametrize("ids", [np.float64(IDS), np.float32(10**8 + np.arange(400))])
def test_ids_that_floats_have_run_together_are_refused(ids):
    with pytest.raises(ValueError, match=r"as floats.*integers or text"):
        bs.ci(None, np.ones(400), "mean", cluster=ids)
    assert len(bs.ci(None, np.ones(400), "mean", by=np.repeat([1e18, 1e21], 200), **FEW)) == 2


def test_a_key_of_several_columns(df):
    df["number"] = df.patient // 3
    df["late"] = df.fold > 0
    df["pair"] = df.site + df.late.astype(str)
    for option, columns, single in [
        ("cluster", ["site", "number"], "patient"),
        ("cluster", [df.site, df.number.to_numpy()], "patient"),
        ("average_over", ["site", "late"], "pair"),
    ]:
        several, one = (
            df.resample.auc_ci("y", "a", **{option: k}, **FEW) for k in (columns, single)
        )
        assert_array_equal(several.replicates, one.replicates)
    gaps, expected = (
        df.resample.compare("y", "a", between=key, **FEW) for key in (["site", "late"], "pair")
    )
    assert gaps[0].names == (("east", False), ("east", True))
    assert gaps.to_frame().low.equals(expected.to_frame().low)
    assert len(gaps.ranking()) == 6


@pytest.mark.parametrize(
    "rising",
    [
        pd.to_timedelta([-1, 2, 10], "D"),
        [datetime.timedelta(days) for days in (-1, 2, 10)],
        pl.Series([datetime.timedelta(days) for days in (-1, 2, 10)]),
        pd.to_datetime(
            ["2021-10-31 00:30", "2021-10-31 00:50", "2021-10-31 01:10"], utc=True
        ).tz_convert("Europe/Paris"),
        [Decimal(text) for text in ("2.00000000000000000001", "9", "10")],
        pd.Series([("a", 2), ("a", 10), ("b", 1)]),
        pd.IntervalIndex.from_tuples([(0, 2), (0, 10), (5, 6)]),
        ["2", "10", "x"],
    ],
)
def test_keys_sort_by_their_type(rising):
    rows = [2, 0, 1] * 4
    keys = [rising[row] for row in rows] if isinstance(rising, list) else rising[rows]
    keys = keys.reset_index(drop=True) if isinstance(keys, pd.Series) else keys
    assert [row.estimate for row in bs.ci(None, rows, "mean", by=keys, **FEW)] == [0, 1, 2]


def test_ids_that_differ_in_case_get_both_remedies():
    with pytest.raises(ValueError, match=r"the same.*str.lower.*distinct.*factorize"):
        bs.ci(None, [1, 2, 3], "mean", cluster=["aB", "Ab", "c"])


Y = pd.Series(np.arange(400) % 2)
SCORE = Y + np.linspace(0, 0.5, 400)
SHUFFLED = SCORE.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("y", "score", "options"),
    [
        (Y.drop(0), SHUFFLED.drop(1), {}),
        (Y.drop(0), SCORE.drop(300), {}),
        (Y[1:].reset_index(drop=True), SCORE.drop(0), {"cluster": SHUFFLED.drop(1)}),
        ("y", "s", {"data": {"y": Y, "s": SHUFFLED}}),
    ],
)
def test_indexes_that_mostly_agree_in_another_order(y, score, options):
    with pytest.raises(ValueError, match="different orders"):
        bs.auc_ci(y, score, **options)


def test_indexes_that_say_nothing_against_the_positions():
    for y, score in [
        (Y.drop(7), SCORE.drop(7).reset_index(drop=True)),
        (Y.rename({0: -1}), SCORE.rename({0: -2})),
        (Y.set_axis(Y.index + 500), SCORE.set_axis(Y.index + 600)),
    ]:
        assert bs.auc_ci(y, score, **FEW).estimate == 1


def test_refits_remember_their_rows():
    X = SCORE.to_frame()
    refits = bs.refit(GaussianNB(), X[:200], Y[:200], X[:199:-1], n_refits=2, seed=0)
    assert bs.auc_ci(Y[:199:-1], refits, **FEW).estimate == 1
    with pytest.raises(ValueError, match=r"rows that y_score predicts.*different orders"):
        bs.auc_ci(Y[200:], refits)


@pytest.mark.parametrize(
    "convert",
    [
        lambda df: df.to_dict("list"),
        lambda df: df.to_dict("series"),
        lambda df: df.to_records(),
        lambda df: df.set_index(["site", "patient"]),
        lambda df: pl.from_pandas(df).lazy(),
        lambda df: pa.RecordBatch.from_pandas(df),
        lambda df: duckdb.from_df(df),
    ],
)
def test_other_tables(df, convert):
    def analyse(data):
        models = {"one": "a", "runs": bs.Runs(["a", "b"])}
        return bs.ci("y", models, data=data, by=["site"], cluster="patient", **FEW)

    assert analyse(convert(df)) == analyse(df)
    with pytest.raises(ValueError, match="no column 'sit'; it has 'site'"):
        bs.auc_ci("y", "a", data=convert(df), by="sit")


def test_a_lazy_table_is_read_once_and_only_where_needed(df):
    reads = []

    def noted(series):
        reads.append(series.name)
        return series

    lazy = (
        pl.from_pandas(df)
        .lazy()
        .with_columns(pl.col(name).map_batches(noted, pl.Float64) for name in ("a", "b"))
    )
    assert len(bs.ci("y", "a", ["auc", "brier"], data=lazy, **FEW)) == 2
    assert reads == ["a"]


def test_a_dict_may_hold_a_matrix():
    data = {"y": [0, 1, 2] * 5, "risks": np.tile(np.eye(3), (5, 1))}
    assert bs.ci("y", "risks", "accuracy", data=data, **FEW).estimate == 1
    with pytest.raises(ValueError, match="lengths must be equal"):
        bs.ci("y", "short", "accuracy", data=data | {"short": [0, 1]})


def test_long_ids_never_pass_through_floats():
    ids = 2**60 + np.arange(40) // 20 * 2**30 + np.arange(40) % 20
    with pytest.raises(ValueError, match="as floats"):
        bs.ci(None, np.arange(40), "mean", cluster=ids.astype(float))
    frame = pd.DataFrame({"id": ids, "score": 0.5})
    assert bs.ci(None, frame, lambda rows: len(set(rows[:, 0])), n_resamples=2).estimate == 40


def test_instants_keep_their_nanoseconds():
    instants = pl.Series(np.arange(40) // 2).cast(pl.Datetime("ns", "Europe/Oslo"))
    assert bs.ci(None, np.arange(40), "mean", cluster=instants, n_resamples=2).n_units == 20


GRADES = ["low", "mid", "unused", "high"]


def with_enums(df):
    return pl.from_pandas(df).with_columns(pl.col("a", "b").cast(str).cast(pl.Enum(GRADES)))


def in_chunks(df):
    """The first has a shorter dictionary."""
    first = df[:1].assign(a=df.a[:1].cat.remove_unused_categories())
    return pa.concat_tables(pa.Table.from_pandas(one) for one in (first, df[1:]))


@pytest.mark.parametrize(
    "convert",
    [
        lambda df: df.to_dict("series"),
        lambda df: df.set_index("a"),
        lambda df: pa.Table.from_pandas(df).to_pandas(types_mapper=pd.ArrowDtype),
        lambda df: {name: pa.array(df[name]) for name in df},
        lambda df: with_enums(df).lazy(),
        pa.Table.from_pandas,
        pa.RecordBatch.from_pandas,
        duckdb.from_df,
        with_enums,
        in_chunks,
    ],
)
def test_categories_keep_their_order(convert):
    a, b = np.random.default_rng(0).choice([0, 1, 3], (2, 90))
    grades = {
        name: pd.Categorical.from_codes(codes, GRADES, ordered=True)
        for name, codes in {"a": a, "b": b}.items()
    }
    options = {"data": convert(pd.DataFrame(grades | {"code": a, "y": b > 0})), **FEW}
    assert [row.estimate for row in bs.ci(None, "code", "mean", by="a", **options)] == [0, 1, 3]
    assert bs.compare(None, "code", metric="mean", between="a", **options)[0].estimate == -1
    assert bs.auc_ci("y", "a", **options).estimate == pytest.approx(roc_auc_score(b > 0, a))
    kappa = bs.ci("a", "b", bs.metrics.kappa(weights="quadratic"), **options).estimate
    assert kappa == pytest.approx(cohen_kappa_score(a, b, labels=range(4), weights="quadratic"))


def test_arrow_dictionaries_with_gaps_intervals_or_no_one_order():
    bins = pa.array(pd.cut([30, np.nan, 5, 30], [0, 9, 99]))
    report = bs.ci(None, [1, 7, 0, 1], "mean", by=bins, **FEW)
    assert [row.estimate for row in report] == [0, 1, 7]
    chunks = [pd.Categorical(one, one, ordered=True) for one in (["b", "a"], ["a", "b"])]
    with pytest.raises(ValueError, match="must hold numbers"):
        bs.auc_ci([0, 1, 0, 1], pa.chunked_array(map(pa.array, chunks)))


def test_a_list_that_may_be_names_or_values():
    square = pd.DataFrame(np.arange(9.0).reshape(3, 3))
    with pytest.raises(ValueError, match="names of columns, or a value for each row"):
        bs.ci(None, [2, 0, 1], "mean", data=square)
    assert bs.ci(None, np.array([2, 0, 1]), "mean", data=square, **FEW).estimate == 1
    named = square.add_prefix("model_")
    report = bs.ci(None, named.columns, "mean", data=named, **FEW)
    assert [row.estimate for row in report] == [3, 4, 5]
    with pytest.raises(ValueError, match="rows or columns"):
        bs.ci(None, "model_0", "mean", data=named, by=[[0, 0, 1]] * 3)
