"""Averages over groups that are weighted, skipped or drawn."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bootscore as bs
from oracles import untied_auc as auc
from support import binary_sample, quiet

pytestmark = quiet
FEW = {"n_resamples": 70, "seed": 0, "n_jobs": 1}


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
