"""Markdown, LaTeX and Excel, read back by their parsers."""

import io
import shutil
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from openpyxl.utils.escape import unescape

import bootscore as bs
from support import binary_sample, quiet

pytestmark = quiet
FEW = {"n_resamples": 50, "seed": 0}
Y, A, B = binary_sample(60)
NAMES = [
    "=1+1", "+x", "-1", "007", "1e5", "#N/A", "_x0041_", "a|b <i>c</i>", "a\\|b", "end\\", " pad ",
    "`c` ``d", "*b* __u__ a_b ~~s~~", "[1] ![l](http://u.v)", "$x$ & &amp; &#35;", "^ % {} <!--",
    "@octo/team", "@a#1`", "me@x.org :smile: 12:30:00", "two\nlines", "a--b ''q'' \"d\" ≥65 λ Λ é",
]  # fmt: skip


def cells(report, digits=None):
    table = report.table(digits)
    return [[table.index.name, *table.columns], *map(list, table.itertuples())]


@pytest.fixture(params=["models", "groups", "metrics", "columns"])
def report(request):
    match request.param:
        case "models":
            return bs.ci(Y, dict.fromkeys(NAMES, A), "r2", **FEW)
        case "groups":
            return bs.ci(Y, A, by=np.resize(NAMES, 60), **FEW)
        case "metrics":
            return bs.ci(Y, A, [bs.metrics.custom(lambda y, p: 0, name=n) for n in NAMES], **FEW)
    data = dict.fromkeys(NAMES[7:], Y * 0)
    return bs.compare(Y, dict.fromkeys(NAMES[:3], A), by=NAMES[7:], data=data, **FEW)


def test_markdown_shows_the_table(report):
    parser = pytest.importorskip("markdown_it").MarkdownIt().enable(["table", "strikethrough"])
    texts = [one.children for one in parser.parse(report.to_markdown(2)) if one.type == "inline"]
    assert {part.type for text in texts for part in text} <= {"text", "code_inline"}
    assert ["".join(part.content for part in text) for text in texts] == [
        *(cell for row in cells(report, 2) for cell in row),
        "95% intervals",
    ]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("@octo/team o/r#12", "`@octo/team` o/r`#12`"),
        ("$a$ www.x.org http://x", r"\$a\$ www\.x.org http\://x"),
        ("bmi_model nDCG@10", "bmi_model nDCG@10"),
        ("\x1b[0m", r"\\x1b\[0m"),
    ],
)
def test_markdown_leaves_github_nothing_to_link(name, written):
    assert f"| {written} " in bs.ci(Y, {name: A}, **FEW).to_markdown()


def test_latex_escapes_every_special_character():
    text = bs.ci(Y, {r"[*#$%&_{}\~^<>|--": A}, "r2", **FEW).to_latex()
    assert (
        r"{[}{*}\#\$\%\&\_\{\}\textbackslash{}\textasciitilde{}\textasciicircum{}\textless{}"
        r"\textgreater{}\textbar{}-{}- &"
    ) in text
    assert text.isascii()
    assert r"95\% intervals" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(report, tmp_path):
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(start + report.to_latex() + r"\end{document}", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "t.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)


def test_excel_holds_the_table_as_text(report, tmp_path):
    report.to_excel(tmp_path / "t.xlsx", digits=2)
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [[unescape(cell.value or "") for cell in row] for row in sheet] == cells(report, 2)
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    assert sheet.title == "95% intervals"


def test_excel_takes_controls_a_long_caption_and_a_buffer():
    report = bs.compare(Y, {"a\0\x07": A, "b": B}, simultaneous=True, seed=0)
    report.to_excel(buffer := io.BytesIO())
    sheet = openpyxl.load_workbook(buffer).active
    assert (sheet["B1"].value, sheet["A1"].comment.text) == (
        r"a\x00\x07",
        "95% intervals, simultaneous for the differences",
    )


def test_excel_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ImportError, match=r"bootscore\[excel\]"):
        bs.ci(Y, {"a": A}, **FEW).to_excel(io.BytesIO())


def test_an_empty_report_writes_nothing():
    empty = bs.ci(Y, {"a": A}, **FEW)[[]]
    empty.to_excel(buffer := io.BytesIO())
    assert empty.to_markdown() == empty.to_latex() == ""
    assert not list(openpyxl.load_workbook(buffer).active)
