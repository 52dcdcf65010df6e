"""Data as people have it gives the clean result, or an error that names the cause."""

import io
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import get_scorer, roc_auc_score

import bootscore as bs
from support import quiet

pytestmark = quiet

Y, S = [True, False, True, False], [0.8, 0.4, 0.3, 0.1]
FEW = {"n_resamples": 64, "seed": 0}


def unaligned(values):
    packed = np.zeros(len(values), [("pad", "u1"), ("value", "f8")])
    packed["value"] = values
    return packed["value"]


FORMS = {
    "list": list,
    "tuple": tuple,
    "float16": lambda v: np.array(v, np.float16),
    "longdouble": lambda v: np.array(v, np.longdouble),
    "big-endian": lambda v: np.array(v, ">f8"),
    "big-endian series": lambda v: pd.Series(np.array(v, ">f8")),
    "strided": lambda v: np.repeat(np.array(v, float)[::-1], 3)[::-3],
    "unaligned": unaligned,
    "read-only": lambda v: np.frombuffer(np.array(v, float).tobytes()),
    "one column": lambda v: np.array(v)[:, None],
    "objects": lambda v: np.array(v, object),
    "decimals": lambda v: [Decimal(str(float(x))) for x in v],
    "text": lambda v: [f" {x} " for x in v],
    "numpy text": lambda v: np.array(v).astype(str),
    "masked": np.ma.array,
    "index": pd.Index,
    "nullable": pd.array,
    "sparse": lambda v: pd.Series(pd.arrays.SparseArray(v)),
    "categorical": lambda v: pd.Series(pd.Categorical(v, sorted(set(v))[::-1])),
    "arrow-backed": lambda v: pd.Series(v).convert_dtypes(dtype_backend="pyarrow"),
    "arrow text": lambda v: pd.Series([str(x) for x in v], dtype="string[pyarrow]"),
    "frame": pd.DataFrame,
    "polars": pl.Series,
    "polars categorical": lambda v: pl.Series([str(x) for x in v], dtype=pl.Categorical),
    "arrow": pa.array,
    "arrow chunks": lambda v: pa.chunked_array([v[:1], v[1:]]),
    "arrow dictionary": lambda v: pa.chunked_array([pa.array(v).dictionary_encode()]),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=list(FORMS))
def test_every_form_of_column(form):
    keys = [1, 1, 2, 3]
    result = bs.auc_ci(form(Y), form(S), cluster=form(keys), sample_weight=form([1] * 4), **FEW)
    assert result.estimate == 0.75
    assert_array_equal(result.replicates, bs.auc_ci(Y, S, cluster=keys, **FEW).replicates)


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        pa.Table.from_pandas,
        pd.DataFrame.convert_dtypes,
        lambda df: df.astype(str),
        lambda df: df.astype("category"),
    ],
)
def test_every_kind_of_table(df, convert):
    def analyse(data):
        return bs.compare(
            "y",
            "a",
            "b",
            ["auc", "brier"],
            data=data,
            by="site",
            cluster="patient",
            sample_weight="w",
            **FEW,
        )

    assert analyse(convert(df)) == analyse(df)


@pytest.mark.parametrize(
    "gappy",
    [
        [0.8, np.nan, 0.3, 0.1],
        [0.8, None, 0.3, 0.1],
        [0.8, pd.NA, 0.3, 0.1],
        ["0.8", " ", "0.3", "0.1"],
        ["0.8", np.nan, "0.3", "0.1"],
        np.ma.array(S, mask=[0, 1, 0, 0]),
        pd.array([8, None, 3, 1]),
        pd.Categorical([8, None, 3, 1]),
        pl.Series([0.8, None, 0.3, 0.1]),
        pl.Series([0.8, np.nan, 0.3, 0.1]),
        pa.array([2**62 + 8, None, 2**62 + 3, 2**62 + 1]),
        pa.chunked_array([pa.array([8, None, 3, 1]).dictionary_encode()]),
        pd.Series(pd.arrays.ArrowExtensionArray(pa.array([0.8, np.nan, 0.3, 0.1]))),
    ],
)
def test_missing_values(gappy):
    with pytest.raises(ValueError, match=r"y_score.* 1 missing value;.*nan_policy='omit'"):
        bs.auc_ci(Y, gappy)
    result = bs.auc_ci(Y, gappy, nan_policy="omit", **FEW)
    assert (result.estimate, result.n_rows, result.n_omitted) == (1, 3, 1)


def test_omitted_rows_go_for_all_models_and_are_counted_by_column(df):
    df.iloc[:3, 1], df.iloc[2:4, 2] = np.nan, np.nan
    before = df.copy()
    result = df.resample.compare("y", "a", "b", nan_policy="omit", **FEW)
    assert result.b.low == df.iloc[4:].resample.auc_ci("y", "b", **FEW).low
    assert "4 rows omitted for missing values (a: 3, b: 2)" in str(result)
    pd.testing.assert_frame_equal(df, before)


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        ((-1, 1), None),
        (("FALSE", "true"), None),
        ((1, 2), 2),
        ((1.0, 2.0), "2"),
        (("control", "case"), "case"),
        ((1, 0), 0),
        (("0", 1), None),
    ],
)
def test_labels(labels, positive):
    y = [labels[value] for value in Y]
    assert bs.auc_ci(y, S, pos_label=positive, **FEW).estimate == 0.75
    assert bs.ci(y, [y[0]] * 3 + [y[1]], "precision", pos_label=positive, **FEW).estimate == 2 / 3


@pytest.mark.parametrize("positive", ["case", "control"])
def test_predict_proba_as_it_comes(df, positive):
    y, proba = np.where(df.y, "case", "control"), np.column_stack([df.a, 1 - df.a])
    auc, f1 = bs.ci(y, proba, ["auc", bs.metrics.f1(threshold=0.5)], pos_label=positive, **FEW)
    assert auc.estimate == pytest.approx(roc_auc_score(df.y, df.a))
    assert (
        f1.estimate
        == bs.ci(
            y, np.where(df.a >= 0.5, "case", "control"), "f1", pos_label=positive, **FEW
        ).estimate
    )


def test_multiclass_columns_follow_sorted_labels_or_the_given_ones():
    y, p = (
        ["b", "c", "a", "a"],
        np.array([[0.2, 0.7, 0.1], [0.1, 0.1, 0.8], [0.5, 0.3, 0.2], [0.1, 0.6, 0.3]]),
    )
    expected = -np.log([0.7, 0.8, 0.5, 0.1]).mean()
    assert bs.ci(y, p, "log_loss").estimate == pytest.approx(expected)
    assert bs.ci(
        y, p[:, ::-1], bs.metrics.log_loss(labels=["c", "b", "a"])
    ).estimate == pytest.approx(expected)
    assert bs.ci(y, p, "accuracy").estimate == 0.75
    with pytest.raises(ValueError, match="labels="):
        bs.ci(["2", "10", "1", "1"], p, "log_loss")


def test_rows_match_by_position_unless_an_index_is_reordered():
    y, s = pd.Series(Y), pd.Series(S)
    assert bs.auc_ci(y, s.set_axis([7, 8, 9, 0]), **FEW).estimate == 0.75
    with pytest.raises(ValueError, match="different orders"):
        bs.auc_ci(y, s[::-1])
    with pytest.raises(ValueError, match="different orders"):
        y.to_frame("y").resample.auc_ci("y", s[::-1])


def test_unusual_column_names():
    for names in ([0, 1, 2], [("t", "y"), ("m", "a"), ("m", "b")], ["model", "", "seed"]):
        df = pd.DataFrame([Y, S, S[::-1]]).T.set_axis(pd.Index(names), axis=1)
        df.index = pd.MultiIndex.from_product([["u", "v"], [1, 1]])
        frame = df.resample.auc_ci(names[0], names[1:], **FEW).to_frame()
        assert (frame.estimate.tolist(), frame.model.tolist()) == ([0.75, 0.25], names[1:])
        assert (
            df.resample.ci(None, names[1], "mean", by=names[0], **FEW).to_frame().columns.is_unique
        )
    twins = pd.DataFrame({"y": Y, "s": S, "x": 0, "z": 0}).rename(columns={"z": "x"})
    for table in (twins, pa.table([Y, S, Y, Y], names=list(twins))):
        assert bs.auc_ci("y", "s", data=table, **FEW).estimate == 0.75
        with pytest.raises(ValueError, match="2 columns named 'x'"):
            bs.auc_ci("y", "x", data=table)


def test_tables_from_files(tmp_path):
    text = "y,s,site\nTRUE, 0.8,1\nFALSE,0.4 ,1\n,,\n\ntrue,.3,1\nFalse,1e-1,1\n"
    from_csv = pd.read_csv(io.StringIO(text), skip_blank_lines=False)
    pd.DataFrame(
        [[1, "0.8", 1], ["0", 0.4, "1"], [None] * 3, [True, 0.3, 1], [0, 0.1, 1]],
        columns=["y", "s", "site"],
    ).to_excel(tmp_path / "t.xlsx")
    for table in (from_csv, pd.read_excel(tmp_path / "t.xlsx", dtype=object)):
        with pytest.raises(ValueError, match=r"'y'.*missing"):
            table.resample.auc_ci("y", "s")
        assert (
            table.resample.auc_ci("y", "s", by="site", nan_policy="omit", **FEW)[0].estimate == 0.75
        )


def test_dates_as_keys(df):
    days = pd.Series(pd.to_datetime("2020-01-01") + pd.to_timedelta(df.fold, "D"))
    for keys in (days, days.dt.tz_localize("UTC"), pd.cut(df.fold, 3)):
        frame = df.resample.auc_ci("y", "a", by=keys, **FEW).to_frame()
        assert frame.fold.tolist() == sorted(set(keys))


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([], []), {}, "no rows"),
        ((Y, S[:3]), {}, "3 rows but y_true has 4"),
        (([1] * 4, S), {}, "only one class"),
        (("y", "s"), {}, "data="),
        (
            ("y", "scor"),
            {"data": pd.DataFrame({"y": Y, "score": S})},
            "no column 'scor'; it has 'score'",
        ),
        (([1, 2, 1, 2], S), {}, "1, 2.*pos_label"),
        ((Y, S), {"pos_label": "yes"}, "'yes' is not among"),
        ((["Yes", "yes ", "No", "No"], S), {"pos_label": "Yes"}, "'No', 'Yes', 'yes '"),
        ((["Yes", "No"], ["yes", "no"], "accuracy"), {}, "case or spaces"),
        ((Y, S), {"by": ["A", "a ", "b", "b"]}, "case or spaces"),
        ((Y, ["0.2", "0,5", "0,7", "1"]), {}, "y_pred must hold numbers, but holds '0,5'"),
        ((Y, pd.date_range("2020", periods=4)), {}, "must hold numbers"),
        (([0, 1], [0.3, 0.8], "accuracy"), {}, "threshold="),
        (([0, 1, 1], [1, 2, 3], "accuracy"), {}, "threshold="),
        (([0, 1], [-2, 3], "brier"), {}, "probabilities.*logits"),
        (([0, 1], [0, 0.5], "calibration_slope"), {}, "clip"),
        (([0, 1], [0, np.inf], "mse"), {}, "finite"),
        ((Y, np.column_stack([S, S])), {}, "do not sum to 1"),
        (([0, 1, 2], np.eye(3)), {}, "average"),
        (([0, 1, 2], [0, 1, 2], "f1"), {}, "average"),
        ((Y, S, "acu"), {}, "unknown; try 'auc'"),
        ((Y, S, "fbeta"), {}, "needs a setting"),
        ((Y, S, "mean"), {}, "leave y_true out"),
        ((None, S), {}, "needs the outcome"),
        ((Y, S, "mse"), {"pos_label": 1}, "pos_label has no meaning"),
        ((Y, S), {"sample_weight": [1, -1, 1, 1]}, "negative weight"),
        ((Y, S), {"sample_weight": [0] * 4}, "must be positive"),
        ((Y, S), {"confidence_level": 95}, "confidence_level"),
        ((Y, S), {"n_resamples": 0}, "n_resamples"),
        ((Y, S), {"n_resamples": 10**9}, "limit"),
        ((Y, S), {"seed": -1}, "seed"),
        ((Y, S), {"n_jobs": 0}, "n_jobs"),
        ((Y, S), {"method": "student"}, "method must be one of"),
        ((Y, S, "brier"), {"method": "delong"}, "is for the AUC"),
        ((Y, S), {"method": "wilson"}, "proportion"),
        ((Y, S), {"method": "delong", "cluster": [1, 1, 2, 2]}, "cannot be combined"),
        ((Y, S), {"resamples": [[0, 1, 2, 4]]}, "0 to 3"),
        ((Y, S), {"resamples": [[0, 1, 2]]}, "4 row numbers"),
        ((Y, S), {"resamples": [[0, 1, 2, 3]], "strata": Y}, "cannot be combined"),
        ((Y, S), {"resamples": [[0, 1, 2, 3]], "seed": 1}, "cannot be combined"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        bs.ci(*arguments, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs b"),
        ({"b": ["a", "b"]}, "one model"),
        ({"b": "b", "between": "site"}, "one model"),
        ({"b": "b", "by": "site", "adjust": "max_t"}, "joint replicates"),
        ({"between": np.ones(600)}, "one value"),
    ],
)
def test_bad_comparisons(df, options, message):
    with pytest.raises(ValueError, match=message):
        df.resample.compare("y", "a", **options)


def test_columns_named_by_class_are_read_by_name(df):
    y, named = np.where(df.y, "case", "control"), pd.DataFrame({"control": 1 - df.a, "case": df.a})
    assert bs.ci(y, named, "brier", pos_label="case", **FEW).estimate == pytest.approx(
        np.mean((df.y - df.a) ** 2)
    )
    assert (
        bs.ci([0, 1, 2], pd.DataFrame(np.eye(3)[:, ::-1], columns=[2, 1, 0]), "accuracy").estimate
        == 1
    )
    with pytest.raises(ValueError, match="cannot be told apart"):
        bs.ci(["case"] * 3, [[0.9, 0.1]] * 3, "brier", pos_label="case")


def test_codes_that_look_like_numbers_stay_apart():
    assert (
        bs.ci(["250.1", "007", "428", "1.0"], ["250.10", "7", "428", "1"], "accuracy").estimate
        == 0.5
    )
    assert bs.ci(["a", "b", "a"], ["a", "b", "abstain"], "accuracy").estimate == 2 / 3


def test_a_single_precision_score_can_be_at_the_threshold():
    assert bs.ci([1, 1], np.float32([0.7, 0.9]), bs.metrics.recall(threshold=0.7)).estimate == 1


def test_functions_get_the_data_as_they_are():
    y = ["n", "y"] * 20
    assert [
        row.estimate
        for row in bs.ci(y, y, ["f1", lambda y, p: np.mean(y == p)], pos_label="y", **FEW)
    ] == [1, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bs.auc_ci(Y, pl.Series([[0.1]] * 4, dtype=pl.Array(pl.Float64, 1))), "nested"),
        (lambda: bs.ci(["a", "b"], pd.Series([("a", "b")] * 2), "bleu"), "one text"),
        (
            lambda: bs.auc_ci(bs.Survival(S, Y, horizon=np.timedelta64(1, "D")), S),
            "horizon must be a number",
        ),
        (lambda: bs.ci(Y, S, get_scorer("roc_auc")), "not a scorer"),
        (lambda: bs.ci(Y, S, partial(roc_auc_score, sample_weight=S)), "sample_weight="),
        (lambda: bs.curve(Y, S, strata=range(4)), "more units than strata"),
    ],
)
def test_other_refusals(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_messages_name_the_cause():
    time, status, age = np.arange(72, 272), np.arange(200) % 3 > 0, np.arange(200) % 90
    with pytest.raises(ValueError, match="the first event is at 73"):
        bs.auc_ci(bs.Survival(time, status, horizon=5), age)
    with pytest.raises(ValueError, match="pass censoring_model='cox'"):
        bs.auc_ci(bs.Survival(time, status, horizon=200, censor_by=age), age)
    with pytest.raises(ValueError, match="try 'harrell_c'"):
        bs.ci(status, age, "c-index")
    with pytest.raises(TypeError, match="not nested values; give each a column"):
        bs.ci(age % 4, pd.Series(list(np.eye(4)[age % 4])), "accuracy@2")


def test_ordered_categories_rank_and_booleans_call_the_positive_class(df):
    grade, words = pd.cut(df.a, 3, labels=["low", "mid", "high"]), df.y.map({1: "ill", 0: "well"})
    few = {"n_resamples": 50, "seed": 0}
    assert bs.auc_ci(df.y, grade, **few) == bs.auc_ci(df.y, grade.cat.codes.rename("a"), **few)
    with pytest.raises(ValueError, match="must hold numbers"):
        bs.auc_ci(df.y, grade.cat.as_unordered())
    # Numbers in text keep their own order, whatever else the categories hold.
    texts = pd.Categorical(np.take(["2", "9", "10"], grade.cat.codes), ["10", "2", "9", "?"], True)
    for same in (texts, pd.cut(df.a, 3)):
        assert bs.auc_ci(df.y, same, **few).estimate == bs.auc_ci(df.y, grade, **few).estimate
    for metric in ("recall", "accuracy"):
        found = bs.ci(words, df.a > 0.5, metric, pos_label="ill", **few)
        assert found.estimate == bs.ci(df.y, df.a > 0.5, metric, **few).estimate
    with pytest.raises(ValueError, match="say which is positive"):
        bs.ci(words, df.a > 0.5, "accuracy")


@pytest.mark.parametrize("reference", ["2024-01-02", np.datetime64("2024-01-02")])
def test_a_reference_date_may_be_written_in_any_way(df, reference):
    day = pd.date_range("2024-01-01", periods=3).repeat(200).to_numpy()
    report = bs.compare(df.y, df.a, between=day, reference=reference, n_resamples=20, seed=0)
    assert {row.names[1] for row in report} == {pd.Timestamp("2024-01-02")}
