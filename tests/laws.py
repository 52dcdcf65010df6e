"""Checks that seeded draws follow a law, or that two calls draw from the same one."""

import numpy as np
from pytest import approx  # noqa: PT013
from scipy import stats

#: Seeds are fixed; a right generator would fail each check once in 10,000 seeds.
LEVEL = 1e-4


def fits(observed, probabilities):
    """A chi-squared test, with neighbouring cells pooled where they are rare."""
    expected = probabilities * observed.sum()
    cell = np.unique(
        np.clip(expected.cumsum() // 20, 1, expected.sum() // 20 - 2), return_inverse=True
    )[1]
    return stats.chisquare(np.bincount(cell, observed), np.bincount(cell, expected)).pvalue > LEVEL


def same_law(ours, theirs):
    """The odd shift keeps values that are equal but for rounding together."""
    ours, theirs = ((one[~np.isnan(one)] + np.pi).round(9) for one in (ours, theirs))
    return stats.ks_2samp(ours, theirs, method="asymp").pvalue > LEVEL / 10


def assert_same_bootstrap(pairs):
    for ours, theirs in pairs:
        assert ours.estimate == approx(theirs.estimate, abs=1e-9), ours.metric
        assert (ours.n_rows, ours.n_units) == (theirs.n_rows, theirs.n_units), ours.metric
        assert same_law(ours.replicates, theirs.replicates), ours.metric
        for name in ("effective_n", "largest_weight_share", "n_events"):
            assert getattr(ours.diagnostics, name) == approx(getattr(theirs.diagnostics, name))


def assert_alike(pairs):
    assert_same_bootstrap(pairs)
    for ours, theirs in pairs:
        error = np.hypot(
            *(max(one.diagnostics.low_error, one.diagnostics.high_error) for one in (ours, theirs))
        )
        assert [ours.low, ours.high] == approx(
            [theirs.low, theirs.high], abs=max(4.5 * error, 0.3 * theirs.standard_error, 1e-9)
        ), ours.metric


def follows(values, law):
    """A chi-squared test on about 200 bins of equal chance."""
    edges = np.unique(law.ppf(np.linspace(0, 1, 201)[1:-1]))
    chances = np.diff(law.cdf(edges), prepend=0, append=1)
    observed = np.bincount(np.searchsorted(edges, values), minlength=len(chances))
    is_possible = chances > 1e-12
    assert not observed[~is_possible].any()
    return fits(observed[is_possible], chances[is_possible])
