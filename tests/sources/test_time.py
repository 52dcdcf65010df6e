"""Blocks: the draw's law, the choice of length, and the variance."""

import datetime as dt
import pickle
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, stats
from sklearn.metrics import roc_auc_score

import bootscore as bs
from support import binary_sample, quiet

pytestmark = quiet


def series(n, rho, seed=0):
    return signal.lfilter([1], [1, -rho], np.random.default_rng(seed).normal(size=n))


def mean(values, time=None, length=None, **options):
    blocks = bs.Blocks(np.arange(len(values)) if time is None else time, length)
    return bs.ci(None, values, "mean", cluster=blocks, **{"seed": 0} | options)


def politis_white(x):
    n, x = len(x), x - x.mean()
    c = np.array([x[k:] @ x[: n - k] for k in range(n)]) / n
    is_quiet = np.abs(c / c[0]) < 2 * np.sqrt(np.log10(n) / n)
    reach = min(2 * next(k for k in range(n) if is_quiet[k : k + 5].all()), np.ceil(n**0.5) + 5)
    lags = np.arange(-int(reach), int(reach) + 1)
    terms = np.minimum(1, 2 * (1 - np.abs(lags) / reach)) * c[np.abs(lags)]
    return np.ceil((2 * (np.abs(lags) @ terms) ** 2 / (4 / 3 * terms.sum() ** 2) * n) ** (1 / 3))


@pytest.mark.parametrize(("n", "length"), [(12, 4), (14, 4), (200, 7), (700, 2)])
def test_counts_have_the_law_of_circular_blocks(n, length):
    result = mean(series(n, 0), length=length, n_resamples=20_000)
    counts = result.provenance.scheme.arrangements(result._design, range(20_000))
    assert (counts.sum(axis=1) == n).all()
    apart = np.minimum(np.arange(n), n - np.arange(n))

    def of_block(size):
        return np.maximum(size - apart, 0) / n - (size / n) ** 2

    expected = n // length * of_block(length) + of_block(n % length)
    circulant = np.array([np.roll(expected, k) for k in range(n)])
    assert_allclose(counts.mean(axis=0), 1, atol=0.035)
    assert_allclose(np.cov(counts.T), circulant, atol=0.05)
    for first in (n // 2, 3 * n // 4):
        of_sum = circulant[:first, :first].sum()
        assert counts[:, :first].sum(axis=1).var() == pytest.approx(of_sum, rel=0.05)


@pytest.mark.parametrize(("n", "rho"), [(300, 0.3), (1000, 0.8), (150, 0.6)])
def test_the_length_is_politis_and_whites(n, rho):
    result = mean(values := series(n, rho))
    assert result.diagnostics.block_length == politis_white(values)
    assert f"blocks of {result.diagnostics.block_length} " in repr(result)


def by_cosines(x, count=None):
    """The variance of the mean, and its degrees of freedom."""
    n, count = len(x), count or max(4, round(len(x) ** (1 / 3)))
    cosines = np.cos(np.pi * np.outer(np.arange(1, count + 1), np.arange(n) + 0.5) / n)
    return 2 * np.mean((cosines @ x) ** 2) / n**2, count


@pytest.mark.parametrize(("n", "length"), [(400, 6), (400, 1), (35, None), (900, None)])
def test_the_standard_error_is_that_of_the_slowest_cosines(n, length):
    variance, freedom = by_cosines(x := series(n, 0.8))
    result = mean(x, length=length, method="normal", n_resamples=20_000)
    assert result.standard_error == pytest.approx(np.sqrt(variance), rel=0.03)
    reach = stats.t.ppf(0.975, freedom) * result.standard_error
    assert result.high - result.estimate == pytest.approx(reach)


@pytest.mark.parametrize("length", [None, 3])
def test_a_long_series_gets_them_from_its_periods(length):
    x = series(49_152, 0.9)
    found = mean(x, length=length, n_resamples=2000).standard_error
    assert found == pytest.approx(np.sqrt(by_cosines(x)[0]), rel=0.04)


@pytest.mark.parametrize(
    ("n", "lag", "share", "least"), [(730, 7, 0.6, 0.89), (240, 12, 0.5, 0.83)]
)
def test_seasonal_errors_are_covered(n, lag, share, least):
    noise = np.random.default_rng(1).normal(size=(400, n + 40 * lag))
    errors = signal.lfilter([1], np.r_[1, np.zeros(lag - 1), -share], noise)[:, -n:]
    group, time = np.indices(errors.shape).reshape(2, -1)
    report = mean(errors.ravel(), time, by=group, n_resamples=499).to_frame()
    assert ((report.low < 0) & (report.high > 0)).mean() >= least


@pytest.mark.parametrize("rho", [0, 0.9])
def test_each_period_of_a_gap_is_a_series_of_its_own(rho):
    day = np.arange(730)
    x = series(730, rho) + 9 * (day >= 700)
    call = {"between": day >= 700, "cluster": bs.Blocks(day), "method": "normal", "seed": 0}
    (gap,) = bs.compare(None, x, metric="mean", **call)
    variances, freedoms = np.transpose([by_cosines(x[:700]), by_cosines(x[700:])])
    errors = [gap.a.standard_error, gap.b.standard_error, gap.standard_error]
    assert errors == pytest.approx(np.sqrt([*variances, variances.sum()]), rel=0.05)
    welch = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    reach = stats.t.ppf(0.975, welch) * gap.standard_error
    assert gap.high - gap.estimate == pytest.approx(reach)


def test_sides_that_alternate_are_one_series():
    day, x = np.arange(700), series(700, 0.9)
    is_weekend = day % 7 > 4
    (gap,) = bs.compare(None, x, metric="mean", between=is_weekend, cluster=bs.Blocks(day), seed=0)
    assert gap.standard_error < gap.a.standard_error / 2


def test_few_cosines_are_not_few_units():
    assert not mean(series(365, 0)).warning


@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
def test_a_textbook_method_warns_where_it_misses_the_design(method):
    assert "a tenth from the design's" in mean(series(500, 0.9), length=2, method=method).warning
    assert not bs.ci(None, series(500, 0), "mean", method=method, seed=0).warning


def test_a_comparison_takes_the_dependence_of_its_difference():
    noise = 30 * series(1000, 0, seed=1)
    blocks = bs.Blocks(np.arange(1000))
    result = bs.compare(None, noise + series(1000, 0.9), noise, "mean", cluster=blocks, seed=0)
    assert result.diagnostics.block_length == politis_white(series(1000, 0.9))


@pytest.mark.parametrize(
    "time",
    [
        pd.date_range("2024-01-01", periods=120),
        pd.period_range("2020-01", periods=120, freq="M"),
        pd.date_range("2024-01-01", periods=120).strftime("%Y-%m-%d"),
        np.arange(120).astype(str),
        np.arange(120) ** 2 / 7,
    ],
    ids=["dates", "periods", "dates as text", "numbers as text", "uneven"],
)
def test_any_kind_of_time_in_any_order(time):
    x, order = series(120, 0.6), np.random.default_rng(0).permutation(120)
    expected, found = mean(x), mean(x[order], time[order])
    assert_allclose(found.replicates, expected.replicates, atol=1e-12)
    assert_array_equal(found.counts(3), expected.counts(3)[order])


DAYS = pd.date_range("2020-12-01", periods=60)
MONTHS = pd.date_range("2019-01", periods=60, freq="MS")
#: Across the end of summer time.
HOURS = pd.date_range("2023-10-28", periods=60, freq="h", tz="UTC").tz_convert("Europe/Berlin")
ZONES = [ZoneInfo(name) for name in ("Asia/Tokyo", "Europe/Berlin", "America/Lima")]
TYPED = {
    "zoned": list(HOURS.to_pydatetime()),
    "mixed zones": [one.astimezone(ZONES[at % 3]) for at, one in enumerate(HOURS.to_pydatetime())],
    "dates": list(DAYS.date),
    "dates and times": [day.date() if day.day % 2 else day.to_pydatetime() for day in DAYS],
    "periods": list(MONTHS.to_period()),
    "polars": pl.Series(pd.Series(HOURS)),
    "arrow": pa.array(HOURS),
    "arrow periods": pa.array(MONTHS.to_period().array),
}
TEXTS = {
    "offsets": [hour.isoformat() for hour in HOURS],
    "weeks": pd.date_range("2020-10-05", periods=60, freq="W").strftime("%G-W%V"),
    "months": MONTHS.strftime("%Y-%m"),
    "digits": DAYS.strftime("%Y%m%d"),
    "nanoseconds": [f"2020-01-01T00:00:00.{tick:09}" for tick in range(60)],
    "signed": np.arange(-30, 30).astype(str),
}
MONTH_NAMES = pd.Categorical(MONTHS.month_name(), MONTHS.month_name()[:12], ordered=True)


def assert_in_order(time, **options):
    x = series(60, 0.6)
    assert_allclose(mean(x, time, 4, **options).replicates, mean(x, None, 4).replicates, atol=1e-12)


@pytest.mark.parametrize("time", (TYPED | TEXTS).values(), ids=list(TYPED | TEXTS))
def test_times_are_in_their_true_order(time):
    assert_in_order(time)


@pytest.mark.parametrize("time", TYPED.values(), ids=list(TYPED))
def test_times_as_keys(time):
    backwards, few = np.arange(60)[::-1], {"n_resamples": 8, "seed": 0}
    assert bs.ci(None, backwards, "mean", cluster=time, **few).n_units == 60
    report = bs.ci(None, backwards, "mean", by=time[::-1], **few)
    assert [row.estimate for row in report] == list(range(60))


def test_one_instant_in_two_zones_is_one_key():
    both = [*HOURS.to_pydatetime(), *HOURS.tz_convert("UTC").to_pydatetime()]
    assert bs.ci(None, np.arange(120), "mean", cluster=both, n_resamples=8).n_units == 60


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.Table.from_pandas, duckdb.from_df])
@pytest.mark.parametrize(
    "fields",
    [
        (MONTHS.year, MONTHS.month.astype(str)),
        (MONTHS.strftime("%Y"), MONTHS.strftime("%m")),
        (MONTHS.year, MONTH_NAMES),
        (HOURS.tz_convert("UTC").strftime("%F"), HOURS.tz_convert("UTC").strftime("%H:%M")),
        (np.zeros(60), HOURS),
    ],
)
def test_fields_of_a_time_as_people_hold_them(fields, convert):
    assert_in_order(["a", "b"], data=convert(pd.DataFrame(dict(zip("ab", fields)))))


@pytest.mark.parametrize("form", ["%d%m%Y", "%m%d%y", "%d.%m", "%d-%m-%y", "%d %b %Y", "%d_%m_%Y"])
def test_dates_that_do_not_sort_are_refused(form):
    with pytest.raises(ValueError, match=r"ISO 8601 date.*to_datetime"):
        assert_in_order(DAYS.strftime(form))
    if "y" in form.lower():
        assert_in_order(pd.to_datetime(DAYS.strftime(form), format=form))


@pytest.mark.parametrize(
    ("time", "message"),
    [
        ([MONTHS.year, MONTHS.month_name()], "ordered categories"),
        ([f"{month.year}.{month.month}" for month in MONTHS], "the same number"),
        ([dt.datetime(2020, 1, 1), *HOURS[1:]], "do not compare"),
        (["2020-01-01T00:00", *TEXTS["offsets"][1:]], "do not compare"),
        ([pd.Period("2018Q4"), *MONTHS.to_period()[1:]], "do not compare"),
    ],
)
def test_times_without_one_order_are_refused(time, message):
    with pytest.raises(ValueError, match=message):
        assert_in_order(time)


def test_an_enum_in_the_order_of_its_text_says_nothing_of_time():
    texts = {"step": np.arange(60).astype(str), "day": DAYS.strftime("%d%m%Y")}
    table = duckdb.from_df(pd.DataFrame(texts).astype("category"))
    assert_in_order("step", data=table)
    report = bs.ci(None, np.arange(60), "mean", by="step", data=table, n_resamples=8)
    assert [row.estimate for row in report] == list(range(60))
    with pytest.raises(ValueError, match="ISO 8601"):
        assert_in_order("day", data=table)


def test_days_of_many_rows_by_group_and_with_a_function():
    y, a, _ = binary_sample(1200)
    day, site = np.arange(1200) // 10 % 60, np.arange(1200) // 600
    metrics = ["auc", lambda y, a: roc_auc_score(y, a)]
    report = bs.ci(
        y, a, metrics, cluster=bs.Blocks(day, 4), by=site, n_resamples=64, seed=0, n_jobs=1
    )
    assert_allclose(report[2].replicates, report[3].replicates)
    stored = pickle.loads(pickle.dumps(report))[2]
    assert roc_auc_score(y[600:], a[600:], sample_weight=stored.counts(9)) == pytest.approx(
        report[2].replicates[9]
    )


def test_a_group_is_reproduced_alone():
    x, time = np.r_[series(200, 0.9), series(3000, 0.2)], np.r_[np.arange(200), np.arange(3000)]
    report = mean(x, time, by=np.arange(3200) >= 200)
    alone = mean(x[:200], seed=report[0].seed)
    assert (alone.low, alone.high) == pytest.approx((report[0].low, report[0].high), rel=1e-12)


def test_a_swap_moves_whole_blocks():
    a, b, blocks = series(40, 0), np.zeros(40), bs.Blocks(np.arange(40), 10)
    test = bs.permutation_test(None, a, b, "mean", cluster=blocks)
    signs = np.array([[(-1) ** (k >> bit) for bit in range(4)] for k in range(16)])
    assert_allclose(np.sort(test.null_distribution), np.sort(signs @ a.reshape(4, 10).sum(1) / 40))


def test_refusals():
    x = series(30, 0)
    with pytest.raises(ValueError, match="order in time is unclear"):
        mean(x, [f"{day}/02/2024" for day in range(1, 31)])
    with pytest.raises(ValueError, match="fewer than two blocks"):
        mean(x, length=16)
    with pytest.raises(ValueError, match="length of Blocks must be at least 1"):
        bs.Blocks("day", 0)
    with pytest.raises(ValueError, match="shuffle would break"):
        bs.permutation_test(x > 0, x, cluster=bs.Blocks(np.arange(30)))


def test_other_models_do_not_shorten_a_block():
    models = {seed: series(700, 0.9 * (seed == 0), seed) for seed in range(10)}
    report = bs.ci(None, models, "mean", cluster=bs.Blocks(np.arange(700)), n_resamples=10)
    assert report[0].diagnostics.block_length >= politis_white(models[0])


def test_a_median_of_tied_values_gets_long_blocks():
    result = bs.ci(None, series(700, 0.8).round(), "median", cluster=bs.Blocks(np.arange(700)))
    assert result.diagnostics.block_length > 10


def test_strata_must_be_periods():
    x, time = series(140, 0.5), np.arange(140)
    assert mean(x, strata=time // 70).counts(0)[:70].sum() == 70
    with pytest.raises(ValueError, match="alternate in time"):
        mean(x, strata=time % 7)


@pytest.mark.parametrize(
    "design", [lambda row: row // 2, bs.Blocks, lambda row: bs.Crossed(row // 4, row % 4)]
)
def test_a_group_with_no_rows_left(design):
    row = np.arange(40)
    options = {"by": row // 36, "cluster": design(row), "nan_policy": "omit"}
    kept, emptied = bs.ci(None, np.where(row < 36, row, np.nan), "mean", **options)
    assert (kept.estimate, emptied.warning) == (17.5, "there are no rows in this group")
    assert len(emptied.counts(1)) == 0


def test_a_time_of_several_columns():
    months = pd.date_range("2010-01", periods=200, freq="MS")
    table = pd.DataFrame(
        {"x": np.sin(np.arange(200) / 3), "year": months.year, "month": months.month}
    )
    table = table.assign(date=months).sample(frac=1, random_state=0)
    by_parts, by_date = (
        bs.ci(None, "x", "mean", data=table, cluster=bs.Blocks(time), seed=0)
        for time in (["year", "month"], "date")
    )
    assert by_parts == by_date


def test_a_period_in_the_middle_is_a_series_of_its_own_whatever_other_groups_hold():
    day, x = np.arange(365), series(365, 0.9)
    is_july = (day >= 180) & (day < 211)
    call = {"metric": "mean", "n_resamples": 999, "seed": 0}
    sides, days = np.append(is_july, day % 2), bs.Blocks(np.tile(day, 2))
    row, _ = bs.compare(
        None, np.tile(x, 2), between=sides, cluster=days, by=np.arange(730) // 365, **call
    )
    (alone,) = bs.compare(
        None, x, between=is_july, cluster=bs.Blocks(day), **call | {"seed": row.seed}
    )
    assert (row.low, row.n_undefined, row.diagnostics.block_length) == (alone.low, 0, 31 // 4)
    (too_long,) = bs.compare(None, x, between=is_july, cluster=bs.Blocks(day, 40), **call)
    assert "fewer than two blocks" in too_long.warning
