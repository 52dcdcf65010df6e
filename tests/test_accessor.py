"""`df.resample` gains the verbs and stays pandas' own."""

import copy
import inspect
import pickle
import warnings

import pandas as pd
import pytest

import bootscore as bs
from support import python


@pytest.fixture
def timed():
    return pd.DataFrame({"x": range(48)}, pd.date_range("2020", periods=48, freq="h"))


def test_the_verbs_are_the_functions(df):
    for name in ("auc_ci", "ci", "permutation_test", "curve"):
        assert getattr(df.resample, name)("y", "a", seed=0) == getattr(bs, name)(
            "y", "a", data=df, seed=0
        )
    assert df.rename(columns={"y": "y_true", "a": "y_score"}).resample.auc_ci().model == "y_score"
    assert "compare" in dir(df.resample)
    assert list(inspect.signature(df.resample.compare).parameters)[:5] == [
        "y_true",
        "a",
        "b",
        "metric",
        "between",
    ]
    with pytest.warns(bs.ReversedScoreWarning) as caught:
        df.resample.auc_ci("y", -df.a)
    assert caught[0].filename == __file__


def test_pandas_own_resample_is_unchanged(timed):
    original = pd.core.generic.NDFrame.resample
    assert pd.DataFrame.resample is original
    assert (
        timed.resample("D").sum().x.tolist()
        == pd.DataFrame.resample(timed, "D").sum().x.tolist()
        == [276, 852]
    )
    assert timed.resample == timed.resample != timed.copy().resample
    assert inspect.ismethod(timed.resample)
    assert timed.resample.__doc__ == original.__doc__
    assert inspect.signature(timed.resample) == inspect.signature(original.__get__(timed))
    assert pickle.loads(pickle.dumps(timed.resample))("D").sum().x.tolist() == [276, 852]
    assert "resample" not in vars(timed)


def test_pandas_warnings_point_at_the_caller(timed):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        timed.resample("d" if pd.__version__ >= "3" else "H")
    assert [one.filename for one in caught] == [__file__]


def test_import_is_silent_light_and_repeatable():
    code = """
import importlib, sys, warnings
import pandas as pd
warnings.simplefilter("error")
import bootscore
importlib.reload(bootscore)
assert pd.DataFrame.resample is pd.core.generic.NDFrame.resample
print(sorted({"scipy", "sklearn", "matplotlib", "joblib", "narwhals", "tqdm"} & set(sys.modules)))
pd.DataFrame({"y": [0, 1] * 50, "s": range(100)}).resample.auc_ci("y", "s", seed=0)
print(sorted({"scipy.stats", "sklearn"} & set(sys.modules)))
"""
    assert python(code).split() == ["[]", "[]"]


def test_pandas_own_tests_of_the_resample_api_pass(tmp_path):
    pytest.importorskip("pandas.tests.resample")
    arguments = [
        "-q",
        "-p",
        "bootscore",
        "-p",
        "no:cacheprovider",
        "--pyargs",
        "pandas.tests.resample.test_resample_api",
    ]
    assert " passed" in python(
        f"import pytest; raise SystemExit(pytest.main({arguments}))", cwd=tmp_path
    )


@pytest.mark.parametrize(
    "again", [copy.copy, copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))]
)
def test_the_methods_can_be_copied(df, again):
    assert again(df.resample.compare)("y", "a", "b", seed=0) == df.resample.compare(
        "y", "a", "b", seed=0
    )
