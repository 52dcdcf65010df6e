"""Format strings, dicts, tables, words, and the figures that plots show."""

import json
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB

import bootscore as bs
from bootscore import metrics as m
from bootscore._display.titles import WORDS
from bootscore.metrics._catalogue import CATALOGUE
from support import censored_sample, quiet

pytestmark = quiet
FEW = {"n_resamples": 200, "seed": 0}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def legend(ax):
    return {text.get_text(): line for text, line in zip(ax.get_legend().get_texts(), ax.lines)}


def dotted(ax):
    return [line for line in ax.lines if line.get_linestyle() == ":"]


def test_a_result_formats_like_a_number(df):
    result, test = (
        df.resample.auc_ci("y", "a", **FEW),
        df.resample.permutation_test("y", "a", **FEW),
    )
    assert float(result) == float(test) == pytest.approx(roc_auc_score(df.y, df.a))
    assert f"{result:.1%}" == f"{result.estimate:.1%} ({result.low:.1%} to {result.high:.1%})"
    assert f"{test:.2f}" == f"{test.statistic:.2f} (p = 0.005)"
    assert f"{result}" == str(result)
    with pytest.raises(TypeError, match="table"):
        format(df.resample.auc_ci("y", ["a"], **FEW), ".2f")


def test_dicts_are_plain_json(df):
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(df.fold, "D")
    report = df.resample.compare("y", "a", "b", by=day.rename("day"), cluster="patient", **FEW)
    found = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert found == report.to_dict()
    assert (found["seed"], found["version"], len(found["rows"])) == (0, bs.__version__, len(report))
    row = found["rows"][0]
    assert (row["a"]["name"], row["b"]["low"], row["low"]) == ("a", report[0].b.low, report[0].low)
    assert (row["group"], row["resampled"]["cluster"]) == ({"day": str(day.min())}, "patient")

    assert bs.ci(None, df.a[:50], m.quantile(0.999), **FEW).to_dict()["high"] == "inf"
    assert df.resample.auc_ci("y", "a", by="y", **FEW).to_dict()["rows"][0]["estimate"] is None
    band = df.resample.curve("y", "a", points=3, **FEW)
    assert band.to_dict()["low"] == band.low.tolist()


def test_a_table_has_a_column_for_each_model(df):
    report = df.resample.ci("y", ["a", "b"], ["brier", m.net_benefit(0.2)], by="site", seed=0)
    table, rows = report.table(2), df[df.site == "east"]
    assert list(table) == ["Metric", "a", "b", "Rows", "Events"]
    assert table.loc["east"].to_numpy().tolist() == [
        [name, f"{report[at]:.2f}", f"{report[at + 2]:.2f}", str(len(rows)), str(rows.y.sum())]
        for at, name in enumerate(["Brier score", "Net benefit at 0.2"])
    ]
    for _, cells in report.table().groupby("Metric"):
        assert len(set(map(len, re.findall(r"\.\d+", " ".join([*cells.a, *cells.b]))))) == 1
    with pytest.raises(ValueError, match="digits"):
        report.table(-1)


def test_a_model_may_be_named_like_a_column_of_the_table(df):
    report = bs.auc_ci(df.y, {"Rows": df.a, "Metric": df.b}, **FEW)
    assert report.table(2).iloc[0].tolist()[:3] == [f"{report[0]:.2f}", f"{report[1]:.2f}", "600"]


@pytest.mark.parametrize("options", [{"b": "b"}, {"between": "site"}])
def test_comparisons_show_both_sides(df, options):
    report = df.resample.compare("y", "a", metric=["auc"], **options, **FEW)
    frame, cells = report.to_frame(), report.table(3).loc["AUC"].tolist()
    assert frame.a_estimate.tolist() == [one.a.estimate for one in report]
    assert frame.b_high.tolist() == [one.b.high for one in report]
    assert frame.n_events.tolist() == [
        df.y[df.site.isin(one.names) | ("b" in options)].sum() for one in report
    ]
    assert {f"{side:.3f}" for one in report for side in (one, one.a, one.b)} <= set(cells)


def test_events_count_the_positive_class_and_its_copies(df):
    labels, copies = df.y.map({0: "well", 1: "ill"}), 1 + df.patient % 3
    result = bs.auc_ci(labels, df.a, pos_label="ill", frequency=copies, **FEW)
    assert result.n_events == copies[df.y == 1].sum()
    assert bs.ci(labels, labels, "accuracy", **FEW).n_events is None


def test_favours_is_empty_while_the_interval_includes_the_null(df):
    models = {"good": df.a, "twin": df.a.where(df.patient > 5, df.b), "noise": df.w / df.w.max()}
    report = bs.compare(df.y, models, metric=["brier"], **FEW)
    header, *lines = str(report).splitlines()[1:5]
    place = header.index("Favours")
    assert [line[place : place + 7].strip() for line in lines] == ["", "good", "twin"]


def test_numbers_line_up(df):
    values = {"small": df.a - 0.9, "large": 1000 * df.b}
    lines = str(bs.ci(None, values, ["mean"], **FEW)).splitlines()[2:4]
    assert len({(line.index("."), line.index(" to ")) for line in lines}) == 1


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        (m.fbeta(2, threshold=0.3), "F2 at 0.3"),
        (m.ppv(threshold=0.3, prevalence=0.1), "Positive predictive value (prevalence 0.1) at 0.3"),
        (m.partial_auc(0.2), "Partial AUC to a false positive rate of 0.2"),
        (lambda y, p: p.mean(), "Custom score"),
        (m.custom(lambda y, p: p.mean(), name="mean (mine)"), "mean (mine)"),
    ],
)
def test_metrics_are_named_in_words(df, metric, words):
    assert str(df.resample.ci("y", "a", metric, **FEW)).startswith(f"{words} of a: ")


def test_every_metric_has_words():
    assert set(CATALOGUE) <= set(WORDS)


def test_unnamed_columns_are_not_called_by_their_arguments(df):
    y, a, w, site, fold = (df[name].to_numpy() for name in ("y", "a", "w", "site", "fold"))
    summaries = [
        bs.auc_ci(y, a, average_over=site, sample_weight=w, strata=fold, **FEW),
        bs.auc_ci(y, a, average_over=bs.Groups(site, weight=w), frequency=1 + fold, **FEW),
        bs.auc_ci(y, a, cluster=bs.Blocks(df.patient.to_numpy()), by=site, **FEW),
        bs.auc_ci(y, a, cluster=bs.Crossed(df.patient.to_numpy(), fold), **FEW),
        bs.bootstrap_validate(GaussianNB(), a[:, None], y, n_resamples=3),
    ]
    assert re.findall(r"\w+_\w+|Groups|Blocks|of first|by frequency", str(summaries)) == []


def test_a_report_has_a_panel_for_each_metric_with_its_line_and_values(df):
    report = df.resample.ci("y", ["a", "b"], ["auc", "brier", "calibration_slope"], **FEW)
    axes, share = report.plot().figure.axes, df.y.mean()
    assert [ax.get_title() for ax in axes] == ["AUC", "Brier score", "Calibration slope"]
    lines = [dotted(ax)[0].get_xdata()[0] for ax in axes]
    assert lines == pytest.approx([0.5, share * (1 - share), 1])
    assert {f"{report[0]:.3f}", f"{df.y.sum()} / 600"} <= {one.get_text() for one in axes[0].texts}
    own = plt.subplots(1, 2)[1][0]
    assert report.plot(own) is own
    assert len(own.figure.axes) == 4


@pytest.mark.parametrize(
    ("kind", "metric", "oracle"),
    [
        ("roc", "auc", roc_auc_score),
        ("precision_recall", "average_precision", average_precision_score),
    ],
)
def test_a_legend_gives_the_area_as_ci_does(df, kind, metric, oracle):
    options = {"by": "site", "cluster": "patient", **FEW}
    bands = df.resample.curve("y", ["a", "b"], kind, **options)
    for band, area in zip(bands, df.resample.ci("y", ["a", "b"], metric, **options), strict=True):
        assert (band.area, band.area_low, band.area_high) == (area.estimate, area.low, area.high)
        assert any(f"{area:.3f}" in text for text in legend(band.plot()))
    difference = df.resample.curve("y", "a", kind, b="b", **FEW)
    assert difference.area == pytest.approx(oracle(df.y, df.a) - oracle(df.y, df.b))


def test_calibration_has_its_slope_and_the_spread_of_its_risks(df):
    bands = df.resample.curve("y", ["a", "b"], "calibration", by="site", **FEW)
    rows, band = df[df.site == "east"], bands[1]
    line = rows.resample.ci("y", "b", ["calibration_slope", "calibration_intercept"], **FEW)
    assert [band.slope, band.intercept] == pytest.approx(list(map(float, line)))
    assert (band.risk_counts == np.histogram(rows.b, 50, (0, band.largest_risk))[0]).all()
    assert any(f"slope {band.slope:.2f}" in text for text in legend(band.plot()))
    sure = bs.curve(df.y, {"sure": df.a.round(), "a": df.a}, "calibration", **FEW)
    assert [np.isnan(one.slope) for one in sure] == [True, False]


def test_a_decision_curve_keeps_to_its_prevalence_and_treats_all_in_each_group(df):
    rare = df[(df.y == 0) | (df.patient % 6 == 0)]
    ax = rare.resample.curve("y", "a", "net_benefit", by="site", **FEW).plot()
    shares = rare.groupby("site").y.mean()
    assert [line.get_ydata()[0] for line in dotted(ax)] == pytest.approx(shares.tolist())
    assert shares.max() < ax.get_xlim()[1] < 0.7


def test_scores_over_horizons_have_the_null_model():
    time, status, risk = censored_sample(600)
    outcome = bs.Survival(time, status, horizon=[3, 6])
    report = bs.ci(outcome, np.c_[risk, risk], ["brier", "brier_skill"], **FEW)
    null = [report[at].estimate / (1 - report[at + 2].estimate) for at in (0, 1)]
    assert dotted(report.plot())[0].get_ydata() == pytest.approx(null)


def test_a_mask_picks_the_rows_that_fail_a_gate(df):
    report = bs.compare(df.y, {"same": df.a + 0.001, "noise": df.w}, df.a.rename("prod"), **FEW)
    failed = report[[not row.no_worse(0.02) for row in report]]
    assert list(failed.table())[:3] == ["noise", "prod", "noise - prod"]
    assert list(report.table())[:3] == ["same", "noise", "prod"]
    assert (report[[1]], len(report[[]])) == (failed, 0)


def test_keys_and_undefined_rows_are_words(df):
    day = pd.Series(pd.to_datetime(np.where(df.y, None, "2024-01-01")), df.index, name="day")
    report = df.resample.compare("y", "a", "b", by=day, **FEW)
    assert report.table().index.tolist() == ["2024-01-01", "missing"]
    assert "nan" not in str(report) + report.table().to_string()


@pytest.mark.parametrize("verb", [bs.curve, bs.compare])
def test_long_names_stay_on_the_figure(df, verb):
    models = {f"some-laboratory/Model-{n}.1-70B-Instruct-v0.1": df.a + n * df.b for n in range(3)}
    ax = verb(df.y, models, by=df.site, **FEW).plot()
    ax.figure.draw_without_rendering()
    assert all(ax.figure.bbox.padded(1).contains(*end) for end in ax.get_tightbbox().get_points())
    assert ax.bbox.width > 2.5 * ax.figure.dpi


def test_a_difference_of_decision_curves_fills_its_axes(df):
    band = df.resample.curve("y", "a", "net_benefit", b="b", **FEW)
    ax = band.plot()
    shown = np.abs([band.low, band.high])[:, band.x <= ax.get_xlim()[1]].max()
    assert shown < ax.get_ylim()[1] < 1.2 * shown


def test_each_class_shows_its_own_rows():
    y, site = np.repeat([*"abc"], [10, 20, 40]), np.arange(70) % 2
    metrics = [bs.metrics.recall(average="each"), bs.metrics.f1(average="each")]
    report = bs.ci(y, np.roll(y, 3), metrics, by=site, frequency=1 + site, n_resamples=20, seed=0)
    assert [row.n_events for row in report] == [5, 10, 20] * 2 + [10, 20, 40] * 2


def test_only_the_gaps_are_called_simultaneous_and_the_best_group_is_named(df):
    report = df.resample.compare("y", "a", between="site", simultaneous=True, seed=0)
    assert report.table().columns.name == "95% intervals, simultaneous for the differences"
    assert "hold for all differences" in repr(report)
    assert "at once" not in repr(report[0].a)
    assert f"The group {report.ranking().site[0]} is the best" in repr(report.best())


def test_a_table_counts_the_clusters_or_queries_that_were_drawn(df):
    few = {"n_resamples": 20, "seed": 0}
    assert "Clusters" not in df.resample.auc_ci("y", ["a", "b"], **few).table()
    for metric, design in [("auc", {"cluster": "fold"}), ("ndcg@3", {"average_over": "fold"})]:
        table = df.resample.ci("y", ["a", "b"], metric, **design, **few).table()
        assert table[["Clusters", "Rows"]].to_numpy().tolist() == [[str(df.fold.nunique()), "600"]]


def test_many_models_pairs_and_gaps_become_rows(df):
    models = {f"m{n}": df.a + n * df.b for n in range(6)}
    scores = bs.auc_ci(df.y, models, **FEW)
    assert list(scores[:5].table())[:6] == [*list(models)[:5], "Rows"]
    assert scores.table(3).Estimate.to_dict() == {one.model: f"{one:.3f}" for one in scores}
    pairs = bs.compare(df.y, models, **FEW)
    assert pairs.table(3).reset_index().iloc[:, :6].to_numpy().tolist() == [
        [*one.names, "AUC", f"{one.a:.3f}", f"{one.b:.3f}", f"{one:.3f}"] for one in pairs
    ]
    gaps = bs.compare(df.y, df.a, between=df.patient % 7, **FEW)
    sizes = df.groupby(df.patient % 7).size()
    assert gaps.table()["Rows of B"].tolist() == [str(sizes[one.names[1]]) for one in gaps]
    assert list(bs.permutation_test(df.y, models, **FEW).table().index) == list(models)


def test_a_table_gives_the_raw_p_value_beside_the_adjusted_one(df):
    report = df.resample.compare("y", "a", "b", by="fold", **FEW)
    shown = report.table()[["p", "Adjusted p"]].astype(float)
    np.testing.assert_allclose(shown, report.to_frame()[["p_value", "p_adjusted"]], atol=5e-4)
    tests = df.resample.permutation_test("y", ["a", "b"], n_resamples=199, seed=0)
    assert tests.table().a.item().endswith("(p = 0.005, adjusted 0.010)")


def test_each_side_of_a_gap_shows_its_own_counts():
    y, group = np.arange(1014) % 14 == 0, np.repeat(["large", "small"], [1000, 14])
    report = bs.compare(y, y + np.random.default_rng(0).normal(size=1014), between=group, **FEW)
    assert report.table().iloc[0].filter(regex="Rows|Events").tolist() == ["1,000", "72", "14", "1"]
    assert "72 / 1,000 and 1 / 14" in [one.get_text() for one in report.plot().texts]
    assert re.search(r"1,000 +72 +14 +1\b", str(report))
    assert "of 1,000 and 14 rows" in str(report[0])
    assert "Events: 72 and 1." in report[0].to_dict()["resampled"]["description"]
    assert "1,014" not in str(report) + str(report[0])


def test_each_side_of_a_censored_gap_has_its_own_events():
    (time, status, risk), arm = censored_sample(600), np.arange(600) % 2
    gap = bs.compare(bs.Survival(time, status, horizon=5), risk, between=arm, **FEW)[0]
    for side in (0, 1):
        assert f"By 5, in group = {side}: {status[(time <= 5) & (arm == side)].sum()} " in str(gap)


def test_counts_are_of_items_copies_and_times(df):
    long = df.reset_index().melt(["index", "y"], ["a", "b"])
    items = bs.ci("y", bs.Long("value", model="variable", item="index"), data=long, **FEW)
    copies = df.resample.ci("y", ["a"], frequency=2 + 0 * df.y, **FEW)
    times = df.resample.ci("y", ["a"], cluster=bs.Blocks("patient", 2), **FEW)
    assert items.table().loc["AUC", ["Rows", "Events"]].tolist() == ["600", str(df.y.sum())]
    assert copies.table().loc["AUC", ["Rows", "Events"]].tolist() == ["1,200", str(2 * df.y.sum())]
    assert times.table().loc["AUC", ["Times", "Rows"]].tolist() == ["150", "600"]


def ticks(report):
    return [one.get_text() for one in report.plot().get_yticklabels()]


@pytest.mark.parametrize(
    "names",
    [
        [1, "1", "'1'"],
        [np.nan, "missing", "nan"],
        ["y_pred", "y_score", "the model"],
        ["Rows", "Metric", "Adjusted p"],
        [("a, b", "c"), ("a", "b, c")],
        ["a", "b", "a - b"],
        ["a b", "a\nb", "a b "],
        ["for x", "x"],
    ],
)
def test_two_models_never_collapse_into_one(df, names):
    models = {name: df.a + at * df.b for at, name in enumerate(names)}
    scores, pairs = bs.auc_ci(df.y, models, **FEW), bs.compare(df.y, models, **FEW)
    for report in (scores, pairs):
        table = report.table(4).reset_index()
        assert len({" ".join(name.split()) for name in table}) == table.shape[1]
        assert {f"{one:.4f}" for one in (*scores, *report)} <= set(table.iloc[0])
    assert len(set(ticks(scores))) == len(names)
    assert len({line.partition("AUC")[0] for line in str(scores).splitlines()[2:-2]}) == len(names)
    curves = bs.curve(df.y, models, **FEW).plot()
    assert len({text.partition(":")[0] for text in legend(curves)}) == len(names) + 1


def test_two_groups_never_collapse_into_one(df):
    key = df.fold.map({0: "missing", 1: None, 2: "x"}).rename("Metric")
    report = df.resample.ci("y", "a", by=key, **FEW)
    assert report.table().Metric.to_dict() == dict.fromkeys(["'missing'", "x", "missing"], "AUC")
    assert len(set(ticks(report))) == 3
    sides = [df.fold.map({0: "a, b", 1: "a", 2: "a"}), df.fold.map({0: "c", 1: "b, c", 2: "b, c"})]
    gap = bs.compare(df.y, df.a, between=[one.to_numpy() for one in sides], **FEW)
    assert gap.table().filter(like="Rows").shape == (1, 2)
    assert "'a, b', 'c'" in str(gap[0])


def test_two_columns_or_metrics_never_collapse_into_one(df):
    data = {1: df.fold, "1": df.site, "model": df.y * 0, "by_model": df.y * 0}
    report = bs.ci(df.y, df.a, by=list(data), data=data, **FEW)
    assert len(report[0].to_dict()["group"]) == 4
    assert report.to_frame().columns.is_unique
    assert report.table().reset_index().shape[1] >= 8
    own = bs.metrics.custom(lambda y, p: p.mean(), name="AUC")
    assert bs.ci(df.y, df.a, ["auc", own], **FEW).table().index.is_unique


def test_a_summary_favours_no_side_that_the_adjusted_test_leaves_open():
    scores = dict(zip("ABCDEFGH", np.random.default_rng(1).normal(size=(8, 300))))
    report = bs.compare(None, scores, metric=m.mean(higher_is_better=True), seed=0)
    lucky = int(report.to_frame().p_value.argmin())
    assert report[lucky].p_value < 0.05 < report[lucky].p_adjusted
    assert "favours" not in (str(report[lucky]) + str(report[[lucky]])).lower()
    assert "the adjusted test leaves the sign open" in str(report[lucky])


def test_two_pairs_never_collapse_into_one(df):
    models = {
        name: df.a + at * df.b for at, name in enumerate(["a - b", "c", "a", "b - c", 1, "1"])
    }
    report = bs.compare(df.y, models, **FEW)
    assert report.to_frame().model.is_unique
    assert len(set(ticks(report))) == 15


@pytest.fixture
def readings():
    """Five readers read 40 cases, of which 12 are ill, under two treatments."""
    reader, treatment, case = np.indices((5, 2, 40)).reshape(3, -1)
    table = pd.DataFrame({"reader": reader, "treatment": treatment, "case": case, "y": case < 12})
    return table.assign(risk=(table.y + 2 * np.random.default_rng(0).random(400)) / 3)


@pytest.mark.parametrize(
    "design",
    [
        {"cluster": "case"},
        {"cluster": "case", "average_over": "reader"},
        {"cluster": bs.Crossed("reader", "case"), "average_over": "reader"},
    ],
)
def test_a_reader_study_counts_its_cases(readings, design):
    result = readings.resample.auc_ci("y", "risk", **design, **FEW)
    assert result.n_events == 12
    assert "Events count clusters" in str(result)
    gap = readings.resample.compare("y", "risk", between="treatment", **design, **FEW)[0]
    assert (gap.n_events, gap.a.n_events, gap.b.n_events) == (12, 12, 12)


def test_cases_are_counted_by_class_by_horizon_and_as_the_smaller_factor(readings):
    some = readings[(readings.treatment == 0) | (readings.case % 2 == 0)]
    gaps, each = {"between": "treatment", "cluster": "case", **FEW}, m.recall(average="each")
    by_class = bs.compare(some.case % 4, some.reader % 4, metric=each, data=some, **gaps)
    assert [(one.n_events, one.b.n_events) for one in by_class] == [(10, 10), (10, 0)] * 2
    outcome = bs.Survival(1 + some.case, some.y, horizon=8)
    (censored,) = bs.compare(outcome, "risk", data=some, **gaps)
    assert (censored.n_events, censored.a.n_events, censored.b.n_events) == (8, 8, 4)
    assert "12 events, 0 competing events and 28 censored" in str(censored)
    few = readings[readings.case.between(10, 13)]
    crossed = few.resample.auc_ci("y", "risk", cluster=bs.Crossed("reader", "case"), **FEW)
    assert crossed.n_events == 2


def test_events_count_rows_if_clusters_are_mixed_or_times(readings):
    for cluster in ("reader", bs.Blocks("case", 2)):
        assert readings.resample.auc_ci("y", "risk", cluster=cluster, **FEW).n_events == 120


def test_the_line_of_chance_is_that_of_the_rows(readings):
    uneven = readings[readings.y | (readings.reader == 0)]
    report = uneven.resample.ci("y", "risk", ["average_precision"], cluster="case", **FEW)
    assert report[0].n_events == 12
    assert dotted(report.plot())[0].get_xdata()[0] == pytest.approx(uneven.y.mean())


def test_a_summary_says_when_the_groups_of_an_average_are_held_fixed(readings):
    clusters = [None, "case", "reader", bs.Crossed("reader", "case")]
    results = [
        readings.resample.auc_ci("y", "risk", average_over="reader", cluster=cluster, **FEW)
        for cluster in clusters
    ]
    said = ["Held fixed too: the groups of reader" in str(one) for one in results]
    assert said == [True, True, False, False]
