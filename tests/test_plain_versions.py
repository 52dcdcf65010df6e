"""The recipes of `docs/coverage.md` that whole calls show only faintly, written plainly."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, signal, special, stats

import bootscore as bs
import scalar
from bootscore import metrics as m
from bootscore._calibrate import steps
from bootscore._derive import norms
from bootscore._draw.draws import Deviations
from bootscore._plan.census import Bounds
from bootscore._sources.base import Spread
from bootscore._sources.imputations import Imputations
from bootscore._training import optimism
from support import binary_sample, quiet

pytestmark = quiet
Z = stats.norm.ppf(0.975)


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


@pytest.mark.parametrize("noise", [0.02, 0.1, 1])
def test_the_true_size_of_noisy_gaps(noise):
    gaps = np.array([0.3, -0.2, 0.0, 0.1])[:, None]
    errors = np.random.default_rng(0).normal(0, noise, (4, 500))

    def size(stretch, share):
        def excess(shrunk):
            sizes = np.abs(shrunk * gaps + stretch * errors).sum(axis=0)
            return np.quantile(sizes, 1 - share) - 0.6

        return 0 if excess(0) >= 0 else 0.6 * optimize.brentq(excess, 0, 1)

    signed = Deviations(gaps[None], errors[None], False)
    found = norms.true_size(signed, np.array([1.2]), np.array([0.025]))
    assert found == pytest.approx(size(1.2, 0.025), abs=0.005)
    usual = norms.true_size(signed, np.ones(1), np.array([norms.NOISE_SHARE]))
    assert usual == pytest.approx(size(1, 0.25), abs=0.005)


@pytest.mark.parametrize(
    ("apparent", "out_of_bag", "expected"),
    [
        (0.9, 0.8, 0.9 - 0.1 * 0.632 / 0.908),
        (0.9, 0.4, 0.5),
        (0.8, 0.9, 0.8632),
        (0.4, 0.3, 0.3368),
    ],
)
def test_632_plus(apparent, out_of_bag, expected):
    assert optimism.point632plus(apparent, out_of_bag, 0.5, m.auc()) == pytest.approx(expected)


def test_smoothness_is_what_further_copies_add():
    missed, single = np.array([0.6, 0.7, np.nan]), np.array([0.8, 0.9, 0.1])
    for further, expected in [(0.05, 0.25), (-0.05, 0), (0.5, 1)]:
        assert optimism.smoothness(missed, single, single + further) == pytest.approx(expected)


@pytest.mark.parametrize("bounds", [(-np.inf, np.inf), (-1, 3)])
def test_the_corrected_t_reaches_beyond_both_estimates(bounds):
    scores = np.random.default_rng(0).normal(2, 0.2, 12)
    error = np.sqrt(1 / 12 + 0.368 / 0.632) * scores.std(ddof=1)
    estimates, reach = np.array([1.9, 2.2]), stats.t.ppf([0.05, 0.95], 11) * error
    expected = estimates + reach
    if bounds[1] == 3:
        share = (scores.mean() + 1) / 4
        odds = special.logit((estimates + 1) / 4) + reach / (4 * share * (1 - share))
        expected = 4 * special.expit(odds) - 1
    scale = m.mean(range=bounds).scale
    assert_allclose(optimism.limits_by_fits((2.2, 1.9), scores, scale, 0.1), expected)
    assert optimism.limits_by_fits((2.2, 1.9), scores[:1], scale, 0.1) == bounds


@pytest.mark.parametrize("power", [0.5, 0.9])
def test_a_sample_size_shrinks_the_allowance_faster_than_the_error(power):
    y, a, b = binary_sample(40)
    pilot = bs.compare(y, a, b, seed=0)
    allowance = (pilot.high - pilot.low) / 2 - Z * pilot.standard_error
    assert allowance > pilot.standard_error / 10

    def excess(n):
        error = (Z + stats.norm.ppf(power)) * pilot.standard_error * np.sqrt(40 / n)
        return error + allowance * 40 / n - 0.1

    assert pilot.sample_size(power, 0.1) == np.ceil(optimize.brentq(excess, 2, 1e6))


@pytest.mark.parametrize("n_resamples", [38, 39])
def test_standard_errors_take_over_from_too_few_replicates(n_resamples):
    result = bs.ci(None, [2, 3], "mean", n_resamples=n_resamples, seed=0)
    # Of two units the replicates end at 1.4 standard errors, which is short of 1.96.
    reach = Z * result.standard_error if n_resamples < 39 else 0.5
    assert result.high - result.low == pytest.approx(
        2 * reach * scalar.stretch(np.sqrt(2), 1, 0.05), rel=0.02
    )


def test_the_normal_p_value_of_few_runs_is_students():
    runs = np.random.default_rng(0).normal([0.1, 0.5, 0.9], size=(80, 3))
    options = {"metric": "mean", "method": "normal", "seed": 0}
    result = bs.compare(None, bs.Runs(runs), np.zeros(80), **options)
    assert result.high - result.estimate > 1.5 * Z * result.standard_error
    at_the_limit = bs.compare(None, bs.Runs(runs), np.full(80, result.high), **options)
    assert at_the_limit.p_value == pytest.approx(0.05)
    sure, tied = (bs.compare(None, np.ones(80), np.full(80, b), **options) for b in (0.5, 1))
    assert (sure.p_value, tied.p_value) == (2 * 0.5**80, 1)


@pytest.mark.parametrize("unit", [1e-15, 1e15])
def test_limits_follow_the_unit_of_the_values(unit):
    a, b = np.random.default_rng(0).exponential(size=(2, 60))
    plain, scaled = (bs.compare(None, k * a, k * b, "mean", seed=0) for k in (1, unit))
    assert_allclose([scaled.low, scaled.high], [unit * plain.low, unit * plain.high])
    assert scaled.p_value == pytest.approx(plain.p_value)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_sides_that_differ_by_rounding_alone_are_equal(unit):
    a = unit * np.random.default_rng(0).exponential(size=300)
    assert not bs.compare(None, a, a / 3 * 3 + a * 1e-15, "mean", seed=0).replicates.any()
    assert bs.compare(None, a, a + a * 1e-9, "mean", seed=0).high < 0


@pytest.mark.parametrize("estimate", [0.05, 0.5, 0.95])
def test_a_clusters_step_stays_under_its_share_of_the_way_to_a_bound(estimate):
    effect, clustered, unclustered = 0.001, 0.003, 0.0001
    draws = SimpleNamespace(
        sources={"units": SimpleNamespace(share_of_a_row=1 / 100, effective_size=8)},
        beside={"unclustered": np.sqrt(unclustered) * np.array([-1, 0, 1])},
        bounds=Bounds(0, 1),
        estimate=estimate,
    )
    scaled = effect * (clustered + 100 * effect**2) / (unclustered + effect**2)
    found = steps._of_a_unit(draws, np.full(2, effect), np.sqrt(clustered))
    assert_allclose(found, [min(scaled, room / 10) for room in (estimate, 1 - estimate)])


@pytest.mark.parametrize(("n", "least"), [(20, 1), (400, 0.25)])
def test_youdens_threshold_takes_a_step_of_its_own(n, least):
    result = bs.ci(*binary_sample(n)[:2], "youden_threshold", n_resamples=1999, seed=0)
    replicates = result.replicates[np.isfinite(result.replicates)]
    sd, factor = replicates.std(ddof=1), scalar.stretch(np.sqrt(n / (n - 1)), n - 1, 0.05)
    expected = scalar.expanded(result.estimate, replicates, factor, [least * sd] * 2, 0.05)
    assert [result.low, result.high] == pytest.approx(expected, abs=sd / 100)


def test_max_t_is_as_cautious_as_its_least_sure_row():
    y, a, b = binary_sample(400)
    y = y * (np.cumsum(y) <= 5)
    metrics = {"auc": "auc", "twin": "auc", "brier": "brier"}
    ours, holm = (
        bs.compare(y, a, b, metrics, adjust=adjust, seed=0).to_frame().p_adjusted
        for adjust in ("max_t", "holm")
    )
    assert (ours >= holm - 1e-12).all()


def test_delongs_ratio_is_tested_against_one():
    ratio = bs.compare(*binary_sample(300), contrast="ratio", method="delong")
    z = abs(ratio.estimate - 1) / ratio.standard_error
    assert ratio.p_value == pytest.approx(2 * stats.norm.sf(z))


def test_rubins_variance_and_freedom():
    within, scatter = 0.5, 0.4
    drawn = np.array(within / 1.21 + scatter)
    draws = SimpleNamespace(beside={"imputed": np.sqrt(scatter) * np.array([-1, 0, 1])})
    found = Imputations(np.array(3.0)).calibrate(Spread(1.21 * drawn, 20.0, drawn, drawn), draws)
    between = (1 + 1 / 3) * scatter * 3 / 2
    total = within + between
    assert found.variance == pytest.approx(total)
    assert found.freedom == pytest.approx(total**2 / (within**2 / 20 + between**2 / 2))


def test_an_undefined_model_takes_no_first_places():
    y, a, b = binary_sample(100)
    report = bs.ci(y, {"a": a > 0.5, "mute": a > 1, "b": b > 0.5}, "precision", seed=0)
    lead = report[0].replicates - report[2].replicates
    shares = report.ranking().set_index("model").share_first
    assert shares["a"] == pytest.approx(np.nanmean((np.sign(lead) + 1) / 2))
    assert shares["a"] + shares["b"] == pytest.approx(1)


@pytest.mark.parametrize("unit", [1e-15, 1e15])
def test_p_values_ignore_the_unit_of_the_values(unit):
    a, b = np.random.default_rng(0).integers(4, size=(2, 30)) / 10
    for verb, options in [(bs.permutation_test, {}), (bs.compare, {"method": "basic"})]:
        plain, scaled = (verb(None, k * a, k * b, "mean", seed=0, **options) for k in (1, unit))
        assert scaled.p_value == plain.p_value < 1


def test_a_long_series_is_corrected_at_the_length_of_its_blocks():
    """Its influence is of stretches of four days, so blocks of 8 are two of those."""
    values = signal.lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=4096))
    days, stretches = (
        bs.ci(None, own, "mean", cluster=bs.Blocks(np.arange(len(own)), length), seed=0)
        for own, length in [(values, 8), (values.reshape(-1, 4).mean(axis=1), 2)]
    )
    factors = [one.standard_error / one.replicates.std() for one in (days, stretches)]
    assert factors[0] == pytest.approx(factors[1], rel=1e-3)
    assert factors[0] > 1.3
