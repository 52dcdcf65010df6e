"""What the default interval is to do where the percentile interval fails."""

import dataclasses
from functools import partial

import numpy as np
import pytest
from scipy import stats

import bootscore as bs
from bootscore import metrics as m
from support import binary_sample, quiet

pytestmark = quiet
QUICK = {"n_resamples": 499, "seed": 0, "n_jobs": 1}


def covers(frame, truth):
    return ((frame.low <= truth) & (truth <= frame.high)).mean()


def of_sets(n_sets, *arguments, **options):
    sets = np.arange(n_sets).repeat(len(arguments[1]) // n_sets)
    return bs.ci(*arguments, by=sets, **QUICK | options).to_frame()


def test_copies_within_a_cluster_add_no_certainty():
    alone = bs.ci(None, np.zeros(30), "mean", seed=0)
    copied = bs.ci(None, np.zeros(480), "mean", cluster=np.arange(480) // 16, seed=0)
    assert copied.high == pytest.approx(alone.high) == pytest.approx(np.log(20) / 32)


def test_models_that_never_disagreed_still_may():
    y = np.arange(200) % 2
    gap = bs.compare(y, y, y.copy(), "accuracy", seed=0)
    assert (gap.p_value, gap.no_worse(0.005), gap.no_worse(0.025)) == (1, False, True)


def test_an_operating_point_beyond_the_data():
    y = np.arange(200 * 250) % 250 < 50
    score = 1.5 * y + np.random.default_rng(0).normal(size=len(y))
    frame = of_sets(200, y, score, m.specificity_at_sensitivity(0.99))
    assert covers(frame, stats.norm.cdf(1.5 - stats.norm.ppf(0.99))) >= 0.95
    assert (frame.low < 0.02).all()
    assert frame.warning[frame.estimate > 0.2].str.contains("few independent").all()


def test_limits_move_smoothly_as_a_model_improves():
    y, grid = (
        np.arange(330) < 30,
        stats.norm.ppf(np.r_[np.arange(30) / 30, np.arange(300) / 300] + 1e-3),
    )
    lows = [bs.auc_ci(y, grid + shift * y, seed=0).low for shift in np.arange(1.5, 7, 0.1)]
    assert -0.003 < np.diff(lows).min() <= np.diff(lows).max() < 0.03


@pytest.mark.parametrize(
    ("q", "n", "is_bounded"), [(0.99, 200, False), (0.99, 600, True), (0.95, 40, False)]
)
def test_a_quantile_that_the_data_cannot_bound(q, n, is_bounded):
    values = np.random.default_rng(0).lognormal(size=n)
    for metric in (m.quantile(q), partial(np.quantile, q=q)):
        result = bs.ci(None, values, metric, **QUICK)
        assert np.isfinite(result.high) == is_bounded == ("cannot bound" not in result.warning)
        assert result.low > np.quantile(values, q - 0.2)
    assert np.isfinite(bs.ci(None, -values, m.quantile(1 - q), **QUICK).low) == is_bounded
    assert is_bounded or bs.ci(None, values, m.quantile(q, range=(0, 99)), **QUICK).high == 99
    assert (
        np.isfinite(bs.compare(None, values, values / 2, m.quantile(q), **QUICK).low) == is_bounded
    )


def test_the_top_of_a_rating_scale_bounds_its_quantile():
    assert bs.ci(None, 1 + np.arange(50) % 5, m.quantile(0.99), seed=0).high < 6


@pytest.mark.parametrize(
    "design",
    [{}, {"cluster": "c"}, {"sample_weight": "w"}, {"between": "g"}, {"average_over": "g"}],
)
@pytest.mark.parametrize("kind", ["scores", "calls", "class scores", "class calls", "numbers"])
def test_a_function_gets_the_limits_of_its_built_in_twin(design, kind):
    y, a, b = binary_sample(80)
    rng, words = np.random.default_rng(0), np.array(["ant", "bee", "cat"])
    three, risks = words[rng.integers(3, size=80)], rng.dirichlet([1] * 3, 80)
    outcome, prediction, name, function = {
        "scores": (y, a, "brier", lambda y, p: (y - p) ** 2),
        "calls": (words[y], words[(a > 0.4) * 1], "accuracy", lambda y, p: y == p),
        "class scores": (
            three,
            risks,
            "brier",
            lambda y, p: ((p - (y[:, None] == words)) ** 2).sum(1),
        ),
        "class calls": (three, words[risks.argmax(1)], "accuracy", lambda y, p: y == p),
        "numbers": (b, a, "mae", lambda y, p: abs(y - p)),
    }[kind]
    twin = m.custom(
        lambda y, p, sample_weight=None: np.average(function(y, p), weights=sample_weight),
        range=(0, 2) if kind == "class scores" else getattr(m, name)().range,
    )
    data = {"c": np.arange(80) // 2, "w": 1 + b, "g": np.arange(80) % 2}
    verb = partial(bs.compare, b=None) if "between" in design else bs.ci
    frame = verb(outcome, prediction, metric=[name, twin], data=data, **design, **QUICK).to_frame()
    np.testing.assert_allclose(*frame[["low", "high"]].to_numpy(), atol=1e-9)


def test_a_result_does_not_depend_on_the_rest_of_the_call(df):
    metrics = ["auc", "log_loss", m.net_benefit(0.9), m.f1(threshold=0.5), "mse"]
    report = df.resample.compare("y", ["a", "b"], metric=metrics, by="site", seed=0)
    for metric, row in zip(metrics, report):
        alone = df[df.site == "east"].resample.compare("y", "a", "b", metric, seed=row.seed)
        side = df[df.site == "east"].resample.ci("y", "a", metric, seed=row.seed)
        assert (alone.low, alone.p_value, side.high) == (row.low, row.p_value, row.a.high)


def test_a_function_that_refuses_extra_rows_still_gets_an_interval():
    y, a, _ = binary_sample(50)
    result = bs.ci(
        y, a, lambda y, p: np.mean([p[row] for row in np.arange(50 + (len(p) > 50) * 9)]), **QUICK
    )
    assert result.low < a.mean() < result.high


def test_infinite_replicates_are_extreme_and_not_undefined():
    y, called = np.arange(300) < 100, np.r_[np.arange(100) < 30, np.arange(200) < 2]
    columns = np.c_[y & called, ~y & called]
    ratio = m.from_totals(lambda totals: totals[:, 0] / totals[:, 1])
    for method in ("expanded", "percentile", "bca"):
        result = bs.ci(None, columns, ratio, method=method, seed=0)
        finite = result.replicates[np.isfinite(result.replicates)]
        assert (result.n_undefined, result.high, len(finite) < 9000) == (0, np.inf, True)
        assert 0 < result.low < 15
        assert result.standard_error == pytest.approx(finite.std(ddof=1))
    assert bs.ci(None, {"x": columns}, ratio, seed=0).plot().get_xlim()[1] < np.inf
    assert result.plot().get_xlim()[1] < np.inf


@pytest.mark.parametrize("method", ["expanded", "percentile"])
def test_an_interval_needs_half_of_its_replicates(method):
    def mean_above(floor):
        return lambda values: values.mean() if values.mean() >= floor else np.nan

    values = np.arange(50.0)
    assert bs.ci(None, values, mean_above(24), method=method, **QUICK).n_undefined > 150
    with pytest.raises(ValueError, match="undefined in most resamples"):
        bs.ci(None, values, lambda x: 1 if len(set(x)) > 32 else np.nan, method=method, **QUICK)


def test_range():
    ratings = np.full(20, 4.0)
    result = bs.ci(None, ratings, m.mean(range=(1, 5)), seed=0)
    assert (result.low, result.high) == pytest.approx(4 + np.log(20) / 22 * np.array([-3, 1]))
    assert bs.ci(None, [0.01] * 9 + [9], m.mean(range=(0, None)), seed=0).low == 0
    with pytest.raises(ValueError, match="beyond the metric's range"):
        bs.ci(None, ratings, m.mean(range=(0, 1)))
    with pytest.raises(ValueError, match="beyond the metric's range"):
        bs.ci(None, ratings, m.custom(np.mean, range=(0, 1)), **QUICK)
    for ends in [(1, 0), 5, ("a", "b"), (0, np.nan)]:
        with pytest.raises(ValueError, match="range must be"):
            m.mean(range=ends)


def test_biased_averages_are_covered():
    rng = np.random.default_rng(0)
    y = rng.integers(300, size=40 * 6000)
    called = np.where(rng.random(len(y)) < 0.6, y, (y + rng.integers(1, 300, len(y))) % 300)
    assert covers(of_sets(40, y, called, m.f1(average="macro")), 0.6) >= 0.9
    x, centre = rng.normal(size=60_000), np.arange(60_000) // 20
    frame = of_sets(100, x + rng.normal(size=60_000), x, "r2", average_over=centre, strata=centre)
    assert covers(frame, 0.5) >= 0.9


def test_rare_and_unpredicted_classes_are_counted():
    y = np.r_[np.arange(500) % 10, 10:30]
    result = bs.ci(y, np.where(y < 27, y, 0), m.precision(average="macro"), seed=0)
    assert "Of 30 classes, 20 have fewer than 5 rows, and 3 are never predicted." in str(result)
    assert "a tenth of the classes" in result.warning
    assert not bs.ci(y[:501], y[:501], "balanced_accuracy", seed=0).warning.count("tenth")


def test_heavy_tails_are_pointed_out_and_ordinary_ones_are_not():
    errors = np.random.default_rng(0).normal(size=300 * 200)
    heavy = of_sets(300, errors * 0, np.exp(errors) - np.exp(0.5), "mse", n_resamples=2999)
    missed = heavy[heavy.high < np.e * (np.e - 1)]
    assert missed.warning.str.contains("extreme units").mean() >= 0.7
    assert (of_sets(300, errors * 0, errors, "mse", n_resamples=2999).warning != "").mean() <= 0.05


def test_a_known_class_that_the_data_lack_may_be_missed():
    y = np.arange(400) % 4
    held, known = (
        bs.ci(y, y, m.f1(average="macro", labels=labels), seed=0) for labels in (None, range(5))
    )
    assert known.estimate == 1
    assert known.low < 4 / 5 < 0.98 < held.low


def test_a_value_that_many_replicates_share_stays_inside():
    result = bs.ci(None, [4] * 62 + [5] * 38, "median", seed=0)
    assert result.low <= 4 <= result.high
    ratings = np.random.default_rng(0).choice(5, (2, 30_000), p=[0.05, 0.1, 0.15, 0.3, 0.4])
    gaps = bs.compare(None, *ratings, "median", by=np.arange(30_000) // 100, **QUICK).to_frame()
    assert (gaps.p_value <= 0.05).mean() <= 0.05
    assert covers(gaps, gaps.estimate) == 1


def test_one_sure_prediction_does_not_speak_for_all():
    y, a, _ = binary_sample(300)
    highs = [bs.ci(np.r_[0, y], np.r_[risk, a], "log_loss", seed=0).high for risk in (0.01, 0)]
    assert highs[1] == pytest.approx(highs[0], abs=1e-3)


def test_a_bias_that_replicates_show_in_part_is_scaled_up():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 20
    scores, metric = np.eye(20)[y] + rng.normal(size=(200, 20)), bs.metrics.average_precision
    half, whole = (
        bs.ci(y, scores, dataclasses.replace(metric(average="macro"), bias_shown=share), seed=0)
        for share in (0.5, 1.0)
    )
    bias = min(whole.replicates.mean(), np.median(whole.replicates)) - whole.estimate
    assert whole.low - half.low == pytest.approx(bias, rel=0.02)
    assert bias > 0.005
    usual = bs.ci(y, scores, metric(average="macro"), seed=0)
    assert whole.low - usual.low == pytest.approx(bias * (1 / 0.6 - 1), rel=0.02)
