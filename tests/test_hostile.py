"""Whatever the input, a verb gives a sane answer or a clear error, and leaves the input alone."""

import pickle
import traceback

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score

import bootscore as bs
import oracles
from support import quiet

pytestmark = quiet

EXTREMES = [
    0.0,
    -0.0,
    1.0,
    0.5,
    -1.0,
    2.0,
    5e-324,
    1e-300,
    1e-30,
    1e30,
    1e99,
    1e308,
    -1e308,
    np.inf,
    -np.inf,
    np.nan,
]
METRICS = [
    metric for metric, _ in oracles.BINARY + oracles.REGRESSION + oracles.MULTICLASS_LABELS[-3:]
]
METRICS += [
    "mean",
    "median",
    "accuracy",
    "f1",
    "harrell_c",
    "uno_c",
    ["auc", "brier"],
    bs.metrics.custom(lambda *rows, **_: len(rows), True),
]
WRONG = st.sampled_from([None, -1, 0, 1.5, "x", True, [], [1], {}, np.nan, np.inf, 10**30, object])


def columns(n):
    def of(values, dtypes):
        return st.builds(
            np.array, st.lists(values, min_size=n, max_size=n), st.sampled_from(dtypes)
        )

    labels = of(st.integers(0, 1), ["?", "u1", "i2", ">i8", "f2", "f8", "O", "U"])
    risks = of(st.floats(0, 1), ["f4", "f8", "O"])
    anything = st.one_of(
        of(st.integers(0, 3), ["i1", "u8"]),
        of(st.sampled_from(EXTREMES), ["f8", "g"]),
        of(st.sampled_from([1, "a", None, "", 0.5, b"z"]), ["O"]),
    )
    return labels, risks, anything


@st.composite
def calls(draw):
    n = draw(st.sampled_from([0, 1, 2, 3, 5, 8, 12, 12, 40]))
    labels, risks, anything = columns(n)

    def usually(kind):
        return draw(anything if draw(st.integers(0, 5)) == 0 else kind)

    keys = st.lists(st.integers(0, 3), min_size=n, max_size=n)
    y, a, b = usually(labels), usually(risks), usually(risks)
    if draw(st.integers(0, 3)) == 0:
        y = bs.Survival(
            usually(keys),
            y,
            horizon=draw(st.sampled_from([None, 1, 2.5, [1]])),
            censor_by=draw(st.none() | keys),
            landmark=draw(st.sampled_from([None, None, 0.5])),
        )
    verb = draw(st.sampled_from([bs.ci, bs.compare, bs.permutation_test, bs.curve]))
    options = {
        "n_resamples": draw(st.sampled_from([1, 2, 70])),
        "seed": 0,
        "nan_policy": draw(st.sampled_from(["raise", "omit"])),
    }
    for name in draw(
        st.sets(
            st.sampled_from(["cluster", "strata", "by", "average_over", "sample_weight"]),
            max_size=2,
        )
    ):
        options[name] = usually(keys)
    if verb is not bs.permutation_test:
        options["method"] = draw(
            st.sampled_from(
                ["expanded", "expanded", "percentile", "basic", "bca", "normal", "delong", "wilson"]
            )
        )
    if verb is bs.curve:
        options["kind"] = draw(
            st.sampled_from(["roc", "precision_recall", "calibration", "net_benefit"])
        )
    else:
        options["metric"] = draw(st.sampled_from(METRICS))
        y = None if options["metric"] in ("mean", "median") else y
    if verb in (bs.compare, bs.permutation_test):
        options["adjust"] = draw(st.sampled_from(["holm", "max_t", "fdr_bh"]))
        options |= (
            {"b": b}
            if draw(st.booleans())
            else {"between": usually(keys)}
            if verb is bs.compare
            else {}
        )
    if draw(st.integers(0, 7)) == 0:
        options[
            draw(
                st.sampled_from(
                    [*options, "pos_label", "n_jobs", "keep_replicates", "cluster", "data"]
                )
            )
        ] = draw(WRONG)
    return verb, (y, a), options


def attempt(verb, arguments, options):
    """The result, or None after an error that bootscore itself worded."""
    before = pickle.dumps(
        [arguments, [value for value in options.values() if isinstance(value, np.ndarray)]]
    )
    try:
        result = verb(*arguments, **options)
    except (ValueError, TypeError) as error:
        origin = traceback.extract_tb(error.__traceback__)[-1]
        if "bootscore" not in origin.filename or not origin.line.startswith("raise"):
            raise
        result = None
    assert (
        pickle.dumps(
            [arguments, [value for value in options.values() if isinstance(value, np.ndarray)]]
        )
        == before
    )
    return result


@settings(max_examples=15 * settings().max_examples)
@given(calls())
def test_verbs(call):
    if (result := attempt(*call)) is None:
        return
    frame = result.to_frame()
    assert str(result)
    assert result._repr_html_()
    assert pickle.loads(pickle.dumps(result)) == result
    if "x" not in frame:
        values = frame.filter(["estimate", "low", "high", "statistic", "p_value", "p_adjusted"])
        assert not np.isinf(values).any(axis=None)
        assert (frame.warning[values.isna().any(axis=1)] != "").all()
    if "low" in frame:
        assert not (frame.low > frame.high).any()
    if "p_value" in frame:
        assert not (
            (frame.p_value <= 0) | (frame.p_adjusted < frame.p_value) | (frame.p_adjusted > 1)
        ).any()


@settings(max_examples=3 * settings().max_examples)
@given(st.integers(0, 9).flatmap(lambda n: st.tuples(st.one_of(columns(n)), st.one_of(columns(n)))))
def test_an_answer_is_the_right_one(pair):
    y, s = pair
    if (result := attempt(bs.auc_ci, (y, s), {"n_resamples": 99, "seed": 0})) is not None:
        positive = np.array([str(label) in ("1", "1.0", "True") for label in y])
        score = np.array([{"True": 1, "False": 0}.get(str(x), x) for x in s], float)
        assert result.estimate == np.mean(
            [(a > b) + (a == b) / 2 for a in score[positive] for b in score[~positive]]
        )
    if len(y) and (
        result := attempt(
            bs.bootstrap, ((y, s), roc_auc_score), {"paired": True, "n_resamples": 99, "rng": 0}
        )
    ):
        assert not result.confidence_interval.low > result.confidence_interval.high


@given(st.sampled_from(["n_refits", "cluster", "strata", "seed", "n_jobs"]), WRONG)
def test_wrong_options_of_refit(name, value):
    X, y = pd.DataFrame({"x": range(6)}), [0, 1] * 3
    refits = attempt(
        bs.refit,
        (DummyClassifier(), X, y, X),
        {"n_refits": 2, "n_jobs": 1}
        | {name: 1 if value in (-1, 10**30) and name == "n_jobs" else value},
    )
    assert refits is None or refits.n_failed == 0
