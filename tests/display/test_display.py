"""Plots, notebook views and the progress bar."""

import io
from html.parser import HTMLParser

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import bootscore as bs
from bootscore._parallel import progress
from support import censored_sample, quiet

pytestmark = quiet

HOSTILE = "_<img src=x onerror=alert(1)> $\\nonsense$ & co"
FEW = {"n_resamples": 200, "seed": 0}
TIME, STATUS, RISK = censored_sample(600)
RESULTS = {
    "estimate": lambda df: df.resample.auc_ci("y", HOSTILE, **FEW),
    "delong": lambda df: df.resample.auc_ci("y", HOSTILE, method="delong"),
    "comparison": lambda df: df.resample.compare("y", HOSTILE, "b", **FEW),
    "zero width": lambda df: df.resample.compare("y", HOSTILE, "a", **FEW),
    "permutation": lambda df: df.resample.permutation_test("y", HOSTILE, **FEW),
    "permutations": lambda df: df.resample.permutation_test("y", [HOSTILE, "a"], "b", **FEW),
    "forest": lambda df: df.resample.auc_ci(
        "y", "a", by=np.where(df.y & df.fold, HOSTILE, "rest"), **FEW
    ),
    "gaps": lambda df: df.resample.compare(
        "y", "a", between=df.site.replace("east", HOSTILE), **FEW
    ),
    "horizons": lambda df: bs.ci(
        bs.Survival(TIME, STATUS, horizon=[3, 6]), {HOSTILE: np.c_[RISK, RISK]}, **FEW
    ),
    "roc": lambda df: df.resample.curve("y", HOSTILE, **FEW),
    **{
        kind: lambda df, kind=kind: df.resample.curve("y", [HOSTILE, "b"], kind, **FEW)
        for kind in ("precision_recall", "calibration", "net_benefit")
    },
    "validation": lambda df: bs.bootstrap_validate(
        GaussianNB(),
        df[["a"]],
        df.y,
        bs.metrics.custom(lambda y, p: (y == p).mean(), name=HOSTILE, scores=False),
        n_resamples=3,
    ),
}


@pytest.fixture(params=RESULTS)
def result(request, df):
    yield RESULTS[request.param](df.assign(**{HOSTILE: df.a}))
    plt.close("all")


def shown(ax):
    ax.figure.savefig(io.BytesIO())
    return " ".join(text.get_text() for text in ax.figure.findobj(plt.Text))


def test_plots_are_labelled_and_keep_names_as_text(result):
    ax = plt.subplots()[1]
    assert result.plot(ax) is ax
    assert ax.get_xlabel()
    assert ax.get_title()
    assert HOSTILE in shown(ax)


def test_notebook_views_keep_names_as_text(result):
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(result._repr_html_())
    assert tags <= {"div", "strong", "table", "tr", "th", "td", "span"}
    assert HOSTILE in "".join(texts)
    assert all(text.count("$") < 2 for text in texts)


def test_the_paired_plot_shows_the_replicates(df):
    result = df.rename(columns={"a": HOSTILE}).resample.compare("y", HOSTILE, "b", **FEW)
    ax = result.plot(kind="paired")
    assert (
        ax.collections[0].get_offsets() == np.c_[result.b.replicates, result.a.replicates]
    ).all()
    assert HOSTILE in shown(ax)
    with pytest.raises(ValueError, match="keep_replicates"):
        df.resample.auc_ci("y", "a", keep_replicates=False).plot()
    plt.close("all")


def test_progress(df, capsys, monkeypatch):
    df.resample.auc_ci("y", "a", progress=True)
    bs.refit(GaussianNB(), df[["a"]], df.y, df[["a"]], n_refits=2, progress=True)
    assert capsys.readouterr().err.count("bootscore   0%") == 2

    def slow(**options):
        df.resample.ci("y", "a", lambda y, p: 0, n_resamples=200, **options)
        return capsys.readouterr().err

    monkeypatch.setattr(progress, "PATIENCE", 0)
    assert not slow()
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert "bootscore" in slow()
    assert not slow(progress=False)
