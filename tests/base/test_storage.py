"""What any release stored opens whole."""

import json
import pickle
import pickletools
import re

import numpy as np
import pytest
from matplotlib.figure import Figure

import bootscore as bs
import stored
from bootscore._base.storage import FORMAT
from support import ROOT, quiet


def load(name):
    return pickle.loads((ROOT / "tests/data" / name).read_bytes())


def assert_holds(found, expected):
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(found[name], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        np.testing.assert_equal(found, expected)


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_format_opens_whole_and_can_be_stored_again(number):
    for result, facts in load(f"format{number}.pickle"):
        again = pickle.loads(pickle.dumps(result))
        assert_holds(stored.facts(result), facts)
        assert_holds(stored.facts(again), facts)
        assert str(again) == str(result)


def test_results_of_format_1_keep_their_summaries():
    results = load("format1-summaries.pickle")
    for result, summary in results:
        now, then = (
            re.findall(r"[-\d.]*\d", text.splitlines()[0]) for text in (str(result), summary)
        )
        assert now == then
    comparison, report, *_, refits = (result for result, _ in results)
    assert comparison.counts(3)[:8].tolist() == [0, 0, 1, 1, 2, 2, 1, 1]
    assert (len(report.to_frame()), report[3].horizon) == (4, 20)
    assert refits.bagged == pytest.approx([0.48762607, 0.48435785, 0.4755193])


@quiet
def test_refits_of_format_1_can_be_scored():
    refits, y = load("format1.pickle")[-1][0], stored.binary_sample(60)[0]
    new = stored.results()[-1]
    np.testing.assert_allclose(*(bs.auc_ci(y, one, seed=0).replicates for one in (refits, new)))


@quiet
def test_a_pickle_names_no_private_class():
    pickled = pickle.dumps(stored.results())
    texts = {text for _, text, _ in pickletools.genops(pickled) if isinstance(text, str)}
    assert {text for text in texts if text.startswith(("bootscore", "pandas"))} == {"bootscore"}


@quiet
def test_a_later_format_is_refused():
    result = bs.ci(None, [1.0, 2.0, 4.0], "mean", seed=0)
    with pytest.raises(ValueError, match="upgrade"):
        object.__new__(bs.Estimate).__setstate__(result.__getstate__() | {"format": FORMAT + 1})


@quiet
@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_stored_results_can_be_published(number):
    for result, _ in load(f"format{number}.pickle"):
        if isinstance(result, bs.Refits | bs.CrossFit):
            continue
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["version"]
        assert result.plot(Figure().add_subplot()).get_title()
        if isinstance(result, bs.Report) and result.kind is not bs.Band:
            assert len(result.table())
