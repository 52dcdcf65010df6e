"""Each interval method and diagnostic for one result, in plain arithmetic on its replicates."""

import numpy as np
from scipy import stats

NORMAL = stats.norm
#: Those of a group in `test_against_plain_versions.py`, which has two strata.
N_UNITS, FREEDOM = 45, 43


def tails(replicates, value):
    """The shares at or below a value and at or above it, with the data as one more replicate."""
    at = np.isclose(replicates, value, rtol=1e-11, atol=0)
    counts = ((replicates < value) | at).sum(), ((replicates > value) | at).sum()
    return [(count + 1) / (len(replicates) + 1) for count in counts]


def two_sided(tail, replicates):
    return min(1, max(2 * tail, 2 / (len(replicates) + 1)))


def percentile(estimate, replicates, jackknife, alpha):
    limits = np.quantile(replicates, [alpha / 2, 1 - alpha / 2])
    return limits, two_sided(min(tails(replicates, 0)), replicates)


def basic(estimate, replicates, jackknife, alpha):
    limits = 2 * estimate - np.quantile(replicates, [1 - alpha / 2, alpha / 2])
    return limits, two_sided(min(tails(replicates, 2 * estimate)), replicates)


def normal(estimate, replicates, jackknife, alpha):
    error, law = replicates.std(ddof=1) * np.sqrt(N_UNITS / FREEDOM), stats.t(FREEDOM)
    return estimate + error * np.array(law.interval(1 - alpha)), 2 * law.sf(abs(estimate) / error)


def bca_terms(estimate, replicates, jackknife):
    """`jackknife` has a list of leave-one-out values for each stratum."""
    tied = np.isclose(replicates, estimate, rtol=1e-11, atol=0)
    below = ((replicates < estimate) & ~tied).sum() + tied.sum() / 2
    influence = np.concatenate(
        [(len(one) - 1) / len(one) * (np.mean(one) - np.array(one)) for one in jackknife]
    )
    acceleration = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5)
    return NORMAL.ppf(below / len(replicates)), acceleration


def bca(estimate, replicates, jackknife, alpha):
    z0, a = bca_terms(estimate, replicates, jackknife)

    def share(level):
        z = z0 + NORMAL.ppf(level)
        return NORMAL.cdf(z0 + z / (1 - a * z))

    def level(share):
        w = NORMAL.ppf(min(share, 1 - 1e-12)) - z0
        return NORMAL.cdf(w / (1 + a * w) - z0)

    below, above = tails(replicates, 0)
    tail = min(level(below), 1 - level(max(1 - above, 1e-12)))
    limits = np.quantile(replicates, [share(alpha / 2), share(1 - alpha / 2)])
    return limits, two_sided(tail, replicates)


METHODS = {"percentile": percentile, "basic": basic, "normal": normal, "bca": bca}


def delong_covariance(y, scores):
    """Of the AUCs of some columns of scores."""
    wins = [(np.sign(one[y == 1, None] - one[y == 0]) + 1) / 2 for one in scores]
    by_positive, by_negative = (np.array([one.mean(axis) for one in wins]) for axis in (1, 0))
    return np.cov(by_positive) / (y == 1).sum() + np.cov(by_negative) / (y == 0).sum()


def diagnostics(estimate, replicates, shares, bounds):
    """`shares` are those of the replicates below each limit."""

    def error(share):
        jitter = np.sqrt(share * (1 - share) / len(replicates))
        below, above = np.quantile(replicates, np.clip([share - jitter, share + jitter], 0, 1))
        return (above - below) / 2

    first, third = np.quantile(replicates, [0.25, 0.75])
    fences = first - 3 * (third - first), third + 3 * (third - first)
    return {
        "low_error": error(shares[0]),
        "high_error": error(shares[1]),
        "bias": replicates.mean() - estimate,
        "skewness": stats.skew(replicates),
        "boundary_share": np.isin(replicates, bounds).mean(),
        "n_extreme": ((replicates < fences[0]) | (replicates > fences[1])).sum(),
    }


def step_down(p_values, observed, null, added):
    """Each test against the largest null statistic among itself and the weaker tests."""
    order, adjusted, so_far = np.argsort(-observed, kind="stable"), np.empty(len(observed)), 0
    for place, test in enumerate(order):
        largest = null[order[place:]].max(axis=0)
        own = ((largest >= observed[test] - 1e-9).sum() + added) / (len(largest) + added)
        adjusted[test] = so_far = max(so_far, own, p_values[test])
    return adjusted


def pushed_limit(values, step, share):
    """The lowest value with that share below it, once half of each value's weight has moved down
    by an exponential step."""

    def below(limit):
        gaps = np.maximum(values - limit, 0)
        return np.mean(np.where(gaps == 0, 1, np.exp(-gaps / step) / 2 if step else 0))

    low, high = values.min() - 40 * step - 1, values.max()
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (low, middle) if below(middle) >= share else (middle, high)
    return high


def stretch(inflation, freedom, alpha):
    return inflation * stats.t.ppf(alpha / 2, freedom) / NORMAL.ppf(alpha / 2)


def faded(effect, sd):
    return effect and effect**2 / np.sqrt(effect**2 + sd**2 / 2)


def steps_for_tails(left_out, sd):
    """Down and up, from the values with each unit left out."""
    influence = left_out.mean() - left_out
    influence /= np.linalg.norm(influence)
    skewness, kurtosis = (influence**3).sum(), (influence**4).sum() - 3 / (len(influence) + 2)
    return [
        sd * (min(0.75, 16 * max(side * skewness, 0) ** 2) + np.clip(3 * kurtosis, 0, 0.4))
        for side in (-1, 1)
    ]


def expanded(estimate, replicates, factor, steps, alpha, is_centred=False):
    median = np.median(replicates)
    biases = replicates.mean() - estimate, median - estimate
    bias = min(biases, key=abs) if biases[0] * biases[1] > 0 else 0
    centres = (
        [estimate] * 2 if is_centred else [median - 2 * max(bias, 0), median - 2 * min(bias, 0)]
    )
    low, high = (centre + factor * (replicates - median) for centre in centres)
    return pushed_limit(low, steps[0], alpha / 2), -pushed_limit(-high, steps[1], alpha / 2)


def likeness(values, cluster):
    """Over all pairs of rows that share a cluster, from 1 with the weight of one row."""
    ranks = stats.rankdata(values) - (len(values) + 1) / 2
    are_mates = (cluster[:, None] == cluster) & ~np.eye(len(values), dtype=bool)
    seen = (np.outer(ranks, ranks) * are_mates).sum() / (ranks**2 * are_mates).sum()
    informative = len(values) - np.unique(values, return_counts=True)[1].max()
    return (informative * np.clip(seen, 0, 1) + 1) / (informative + 1)
