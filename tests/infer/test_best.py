"""The best of many models."""

import numpy as np
import pytest

import bootscore as bs
from bootscore import metrics as m
from support import quiet

pytestmark = quiet
FEW = {"n_resamples": 70, "seed": 0, "n_jobs": 1}


@pytest.mark.parametrize("sign", [1, -1])
def test_the_best_of_many(sign):
    rng = np.random.default_rng(1)
    scores = rng.exponential(size=(8, 200)) + np.linspace(0, 0.7, 8)[:, None]
    metric = m.mean(higher_is_better=sign > 0)
    report = bs.ci(None, dict(enumerate(sign * scores)), metric, n_resamples=999, seed=0)
    estimates = scores.mean(axis=1)
    errors = np.array([sign * (row.replicates - row.replicates.mean()) for row in report])
    errors *= np.sqrt(200 / 199)
    winner = estimates.argmax()
    luck = np.mean([one[(estimates + one).argmax()] for one in errors.T])

    def ask(verb, models, **options):
        columns = {at: sign * scores[at] for at in models}
        return verb(None, columns, metric=metric, n_resamples=999, seed=0, **options)

    others = np.delete(np.arange(8), winner)
    tests = ask(bs.compare, others, b=sign * scores[winner], adjust="max_t")
    rivals = [winner, *others[tests.to_frame().p_adjusted >= 0.1]]
    assert 1 < len(rivals) < 8
    own, joint = (
        sorted([sign * row.low, sign * row.high])
        for row in (report[winner], ask(bs.ci, rivals, simultaneous=True)[0])
    )
    best = report.best()
    assert sign * best.estimate == pytest.approx(estimates[winner] - luck)
    assert sorted([sign * best.low, sign * best.high]) == pytest.approx([joint[0], own[1]])


@pytest.mark.parametrize("sign", [1, -1])
def test_the_best_of_equals_is_marked_down(sign):
    values = np.random.default_rng(0).normal(size=(40, 1000))
    report = bs.ci(None, dict(enumerate(sign * values)), m.mean(higher_is_better=sign > 0), seed=0)
    best, naive = report.best(), report[int(values.mean(axis=1).argmax())]
    assert best.model == naive.model
    assert 0.8 < sign * (naive.estimate - best.estimate) / naive.standard_error < 2.2
    reach = naive.estimate - (best.low if sign > 0 else best.high)
    assert sign * reach / naive.standard_error == pytest.approx(3.1, abs=0.3)
    assert "best of 40" in repr(best)


def test_a_clear_winner_keeps_its_interval(df):
    report = df.resample.auc_ci("y", ["w", "a"], seed=0)
    best = report.best()
    assert (best.estimate, best.low, best.high) == pytest.approx(
        (report[1].estimate, report[1].low, report[1].high)
    )
    with pytest.raises(ValueError, match="on one metric"):
        df.resample.ci("y", ["a", "b"], ["auc", "brier"], **FEW).best()
