"""Every example runs, and the demo gives its published figures."""

import ast
import re
import runpy

import numpy as np
import pytest

import bootscore as bs
from support import ROOT, python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STRICT = (
    "import warnings, runpy, bootscore as b; warnings.simplefilter('error', b.ResamplingWarning)"
)


def code_of(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if code_of(page)], ids=lambda page: page.name
)
def test_pages_run_without_cautions_and_print_what_they_show(page, tmp_path):
    if "sksurv" in code_of(page):
        pytest.importorskip("sksurv")
    (tmp_path / "page.py").write_text(code_of(page), encoding="utf-8")
    printed = python(
        f"{STRICT}; runpy.run_path('page.py', run_name='__main__'); print('ran')", cwd=tmp_path
    )
    assert printed.endswith("ran\n")
    for shown in re.findall(r"```text\n(.*?)```", page.read_text(encoding="utf-8"), re.S):
        assert shown in re.sub(" +\n", "\n", printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("survival_validation", "By year 5"),
        ("text_systems", "sacrebleu: nrefs:1"),
        ("leaderboard", "best of 4"),
        ("forecasts", "a length chosen from the data"),
        ("release_gate", "Ship: "),
        ("partitioned_table", "Equal to one call on the whole table: True"),
    ],
)
def test_studies(name, expected):
    assert expected in python(
        f"import runpy; runpy.run_path('docs/examples/{name}.py', run_name='__main__')", cwd=ROOT
    )


def test_the_demo_gives_the_published_figures(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("sys.argv", ["diabetes.py", str(tmp_path / "plots.png")])
    df = runpy.run_path(str(ROOT / "docs/examples/diabetes.py"))["df"]
    printed = capsys.readouterr().out
    assert "AUC 0.843; shuffled, mean 0.499 and largest 0.572; p = 0.0099" in printed
    assert (tmp_path / "plots.png").exists()

    resamples = np.random.default_rng(0).integers(0, 133, size=(2000, 133))
    result = df.resample.compare(
        "progressed", "ten_model", "bmi_model", resamples=resamples, method="percentile"
    )
    figures = [
        f"{one.estimate:.3f} {one.low:.3f} {one.high:.3f} {one.standard_error:.4f}"
        for one in (result.b, result.a, result)
    ]
    assert figures == [
        "0.806 0.728 0.877 0.0377",
        "0.842 0.769 0.902 0.0334",
        "0.036 -0.030 0.101 0.0335",
    ]
    assert f"{result.correlation:.2f} {1 - result.win_rate:.1%}" == "0.56 14.3%"


def test_the_reference_is_current_and_complete():
    text = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]()
    assert text == (ROOT / "docs/reference.md").read_text(encoding="utf-8"), "run make reference"
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in bs.__all__ if name not in manual] == []


def test_no_stage_imports_a_later_one():
    stages = [
        "_inputs", "_design", "_study", "_schemes", "_plan", "_draw", "_sources", "_derive",
        "_calibrate", "_infer", "_results", "_reporting", "_display", "_pipeline", "_questions",
        "_verbs", "_training",
    ]  # fmt: skip
    rank = {"metrics": 0} | {name: number for number, name in enumerate(stages)}
    package = ROOT / "python/bootscore"
    for path in package.rglob("*.py"):
        parts = path.relative_to(package).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if (
                isinstance(node, ast.ImportFrom)
                and node.level == len(parts)
                and node.module
                and parts[0] in rank
            ):
                assert rank.get(node.module.partition(".")[0], 0) <= rank[parts[0]], path
