"""Crossed factors, imputations, and weighted or skipped groups."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import bootscore as bs
from support import REFERENCE, binary_sample, quiet

pytestmark = quiet
FEW = {"n_resamples": 70, "seed": 0, "n_jobs": 1}


def auc(y, score, sample_weight=None):
    weight = np.ones(len(y)) if sample_weight is None else sample_weight
    pairs = np.outer(weight[y == 1], weight[y == 0])
    return np.average(score[y == 1, None] > score[y == 0], weights=pairs) if pairs.any() else np.nan


def table(a=12, b=40):
    rng = np.random.default_rng(0)
    return rng.normal(size=(a, 1)) / 2 + rng.normal(size=b) + 2 * rng.normal(size=(a, b))


def crossed_mean(values, **options):
    design = bs.Crossed(*np.indices(values.shape).reshape(2, -1))
    return bs.ci(None, values.ravel(), "mean", cluster=design, seed=0, **options)


def test_a_row_counts_as_the_product_of_two_bootstraps():
    result = crossed_mean(values := table())
    for b in (0, 100):
        counts = result.counts(b).reshape(values.shape)
        first, second = counts.sum(axis=1) // 40, counts.sum(axis=0) // 12
        assert (first.sum(), second.sum()) == (12, 40)
        assert_array_equal(counts, np.outer(first, second))
        assert result.replicates[b] == pytest.approx(np.average(values, weights=counts))


def test_the_standard_error_is_that_of_two_way_anova():
    values = table()
    rows, columns = values.mean(axis=1), values.mean(axis=0)
    residual = ((values - rows[:, None] - columns + values.mean()) ** 2).sum() / (11 * 39)
    expected = np.sqrt(rows.var(ddof=1) / 12 + columns.var(ddof=1) / 40 - residual / values.size)
    assert crossed_mean(values).standard_error == pytest.approx(expected, rel=0.04)
    runs = bs.ci(None, bs.Runs(values.T), "mean", seed=0)
    assert runs.standard_error == pytest.approx(expected, rel=0.04)


def test_the_order_of_the_factors_does_not_matter():
    values, (first, second) = table().ravel(), np.indices((12, 40)).reshape(2, -1)
    one, other = (
        bs.ci(None, values, "mean", cluster=bs.Crossed(*pair), seed=0)
        for pair in [(first, second), (second, first)]
    )
    assert (one.low, one.high) == (other.low, other.high)


def test_a_reader_drawn_twice_is_two_readers():
    reader, case = np.indices((4, 30)).reshape(2, -1)
    y, score = case % 2, case % 2 + np.random.default_rng(0).normal(size=120)
    design = {"average_over": reader, "cluster": bs.Crossed(reader, case)}
    native, called, sizes = bs.ci(y, score, ["auc", auc, lambda y, _: len(y)], **design, **FEW)
    assert_allclose(native.replicates, called.replicates)
    assert_allclose(sizes.replicates, 30)
    counts = native.counts(66).reshape(4, 30)
    own = [auc(y[:30], row, counts.sum(axis=0)) for row in score.reshape(4, 30)]
    assert native.replicates[66] == pytest.approx(np.average(own, weights=counts.sum(axis=1)))


@pytest.mark.parametrize(("method", "widest"), [("normal", 1.15), ("expanded", 1.3)])
def test_van_dykes_study_is_near_hillis(method, widest):
    if not REFERENCE.exists():
        pytest.skip("the study's data are absent")
    design = {"average_over": "reader", "cluster": bs.Crossed("reader", "case")}
    (gap,) = pd.read_csv(REFERENCE / "vandyke.csv").resample.compare(
        "truth", "rating", between="treatment", method=method, seed=0, **design
    )
    assert gap.estimate == pytest.approx(-0.0438, abs=1e-4)
    assert gap.low < -0.0880
    assert gap.high > 0.0004
    assert gap.high - gap.low < widest * 0.0884


def test_factors_that_do_not_cross_are_refused():
    row = np.arange(40)
    with pytest.raises(ValueError, match="do not cross"):
        bs.ci(None, row, "mean", cluster=bs.Crossed(row // 10, row // 2))
    with pytest.raises(ValueError, match="no independent units"):
        bs.permutation_test(None, row, -row, "mean", cluster=bs.Crossed(row // 10, row % 10))


@pytest.mark.parametrize("n_resamples", [2000, 20_000])
def test_imputations_follow_rubins_rules(n_resamples):
    rng, m = np.random.default_rng(0), 8
    values = rng.normal(size=(300, 1)) + rng.normal(size=(300, m)) + rng.normal(size=m) / 10
    within, between = values.var(axis=0, ddof=1).mean() / 300, values.mean(axis=0).var(ddof=1)
    total = within + (1 + 1 / m) * between
    t = stats.t.ppf(0.975, (m - 1) * (total / (total - within)) ** 2)
    options = {"method": "normal", "n_resamples": n_resamples, "seed": 0}
    result = bs.ci(None, bs.Imputations(values), "mean", **options)
    assert result.estimate == pytest.approx(values.mean())
    assert result.high - result.estimate == pytest.approx(t * np.sqrt(total), rel=0.04)
    assert np.isclose(result.counts(700) @ values / 300, result.replicates[700]).sum() == 1


def test_two_models_imputations_are_paired():
    rng = np.random.default_rng(0)
    a = rng.normal(size=(200, 1)) + rng.normal(size=5)
    b = a + rng.normal(size=(200, 1))
    result = bs.compare(None, bs.Imputations(a), bs.Imputations(b), "mean", seed=0)
    assert result.standard_error == pytest.approx(stats.sem(a[:, 0] - b[:, 0]), rel=0.03)


@pytest.fixture
def users():
    y, score, other = binary_sample(600)
    rng = np.random.default_rng(1)
    user = np.sort(rng.integers(0, 120, 600))
    return pd.DataFrame({"y": y, "s": score, "t": other, "user": user, "spend": rng.random(600)})


def by_hand(users, weight, counts, is_drawn):
    values, shares = [], []
    for _, rows in users.assign(n=counts, rows=1).groupby("user"):
        values.append(auc(rows.y.to_numpy(), rows.s.to_numpy(), rows.n.to_numpy()))
        shares.append(rows.n @ rows[weight] if weight else rows.n.max() if is_drawn else 1)
    defined = ~np.isnan(values)
    return np.average(np.array(values)[defined], weights=np.array(shares)[defined]), sum(~defined)


@pytest.mark.parametrize("cluster", ["user", None])
@pytest.mark.parametrize("weight", [None, "rows", "spend"])
def test_groups_are_weighted_and_skipped(users, weight, cluster):
    groups = bs.Groups("user", weight=weight, skip_undefined=True)
    report = users.resample.ci(
        "y", "s", ["auc", auc, "brier"], average_over=groups, cluster=cluster, **FEW
    )
    estimate, n_skipped = by_hand(users, weight, 1, cluster)
    assert report[0].estimate == pytest.approx(estimate)
    assert report.to_frame().n_skipped_groups.tolist() == [n_skipped, n_skipped, 0]
    assert f"{n_skipped} groups are skipped" in repr(report[0])
    assert_allclose(report[0].replicates, report[1].replicates)
    assert report[0].replicates[65] == pytest.approx(
        by_hand(users, weight, report[0].counts(65), cluster)[0]
    )


@pytest.mark.parametrize("b", [None, "t"])
def test_permutations_take_groups(users, b):
    groups = bs.Groups("user", weight="rows", skip_undefined=True)
    test = users.resample.permutation_test("y", "s", b, average_over=groups, **FEW)
    of_b = 0 if b is None else by_hand(users.assign(s=users.t), "rows", 1, None)[0]
    assert test.statistic == pytest.approx(by_hand(users, "rows", 1, None)[0] - of_b)
    assert test.null_mean == pytest.approx(0 if b else 0.5, abs=0.02)


def test_skipped_groups_are_no_units(users):
    groups = bs.Groups("user", skip_undefined=True)
    users["y"] *= users.user < 10
    result = users.resample.auc_ci("y", "s", average_over=groups, cluster="user", seed=0)
    assert result.diagnostics.effective_units <= 10


def test_an_undefined_group_names_the_remedy(users):
    with pytest.raises(ValueError, match="skip_undefined=True"):
        users.resample.auc_ci("y", "s", average_over="user")


def test_models_that_skip_other_groups_are_not_compared(users):
    groups = bs.Groups("user", skip_undefined=True)
    with pytest.raises(ValueError, match="share only some groups"):
        users.resample.compare(
            "y", users.user < 60, users.user >= 0, "precision", average_over=groups
        )


def test_drawn_groups_in_batches(users, monkeypatch):
    def call():
        return users.resample.ci(
            None, "s", "mean", average_over="user", cluster="user", by=users.user % 5, **FEW
        )

    expected = call()
    monkeypatch.setattr("bootscore._parallel.batches.BATCH_BYTES", 1)
    assert call() == expected


def test_a_list_is_of_runs_even_if_they_are_as_many_as_the_rows():
    y = np.random.default_rng(0).normal(size=10)
    runs = list(y + np.random.default_rng(1).normal(size=(10, 10)) / 10)
    assert bs.ci(y, bs.Runs(runs), "mae").estimate == pytest.approx(np.abs(runs - y).mean())
