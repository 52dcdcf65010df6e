"""Gates, and the baseline that they are held against."""

import pytest

import bootscore as bs
from support import quiet

pytestmark = quiet
FEW = {"n_resamples": 70, "seed": 0, "n_jobs": 1}


def test_gaps_against_a_reference_ignore_the_groups_names(df):
    gaps = df.resample.compare("y", "a", between="site", reference="north", **FEW)
    assert [gap.names for gap in gaps] == [("east", "north"), ("west", "north")]
    renamed = df.replace({"site": {"north": "a"}})
    others = renamed.resample.compare("y", "a", between="site", reference="a", **FEW)
    assert [gap.low for gap in others] == [gap.low for gap in gaps]
    worst = min(gap.low for gap in gaps)
    assert gaps.no_worse(1e-9 - worst)
    assert not gaps.no_worse(-1e-9 - worst)
    with pytest.raises(ValueError, match=r"reference=.*within"):
        df.resample.compare("y", "a", between="site", **FEW).no_worse(0.1)
    with pytest.raises(ValueError, match="reference='south' is not among"):
        df.resample.compare("y", "a", between="site", reference="south")


def test_gates(df):
    report = df.resample.auc_ci("y", ["a", "b"], **FEW)
    good, poor = report
    assert good.at_least(good.low)
    assert not good.at_least(good.low + 1e-9)
    assert report.at_most(good.high)
    assert not report.at_most(poor.high)
    for result in (good, report):
        with pytest.raises(TypeError, match="at_least"):
            bool(result)
    with pytest.raises(TypeError, match="within needs comparisons"):
        good.within(0.1)
    assert not df.resample.auc_ci("y", "a", by=df.y * (df.fold == 0), **FEW).at_least(0)


def test_no_worse(df):
    for metric in ("auc", "brier"):
        better, worse = (
            df.resample.compare("y", "a", "b", metric, seed=0),
            df.resample.compare("y", "b", "a", metric, seed=0),
        )
        edge = max(abs(worse.low), abs(worse.high))
        assert [
            better.no_worse(),
            worse.no_worse(),
            worse.no_worse(0.99 * edge),
            worse.no_worse(edge),
        ] == [True, False, False, True]
    assert df.resample.compare("y", "a", "b", ["auc", "brier"], by="site", seed=0).no_worse(0.05)
    with pytest.warns(bs.UndefinedWarning):
        assert not df.resample.compare("y", "a", "b", by="y").no_worse(1)
    with pytest.raises(ValueError, match="higher or lower"):
        df.resample.compare("y", "a", "b", "observed_expected").no_worse()
