"""Independent versions of the metrics: scikit-learn's, SciPy's, statsmodels' or naive ones."""

from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy import stats
from scipy.special import logit
from sklearn import metrics as sk
from statsmodels.stats.weightstats import DescrStatsW

from bootscore import metrics as m


def top_k(y, scores, sample_weight=None, *, k):
    """The share of the ranks that its ties span which are among the first k."""
    own = scores[np.arange(len(y)), y, None]
    first, last = (scores > own).sum(axis=1), (scores >= own).sum(axis=1)
    chances = [np.mean(np.arange(a, b) < k) for a, b in zip(first, last)]
    return np.average(chances, weights=sample_weight)


def roc_at(y, s, rate, sample_weight=None):
    fpr, tpr, _ = sk.roc_curve(y, s, sample_weight=sample_weight, drop_intermediate=False)
    last = np.searchsorted(fpr, rate + 1e-12, "right") - 1
    return np.interp(max(rate, fpr[last]), fpr[last : last + 2], tpr[last : last + 2])


def recalibration(y, p, sample_weight=None, *, slope):
    x, one = logit(p), np.ones(len(p))
    design, offset = (np.column_stack([one, x]), None) if slope else (one, x)
    return (
        sm.GLM(y, design, sm.families.Binomial(), offset=offset, var_weights=sample_weight)
        .fit(tol=1e-13)
        .params[-1]
    )


def brier_skill(y, p, sample_weight=None):
    null = np.full(len(y), np.average(y, weights=sample_weight))
    loss = partial(sk.brier_score_loss, y, sample_weight=sample_weight)
    return 1 - loss(p) / loss(null)


def net_benefit(y, p, threshold, sample_weight=None):
    return np.average(
        (p >= threshold) * np.where(y == 1, 1, -threshold / (1 - threshold)), weights=sample_weight
    )


def pearson(y, x, sample_weight=None):
    if sample_weight is None:
        return stats.pearsonr(y, x).statistic
    return DescrStatsW(np.column_stack([y, x]), sample_weight).corrcoef[0, 1]


def spearman(y, x, sample_weight=None):
    if sample_weight is None:
        return stats.spearmanr(y, x).statistic
    return pearson(*(np.sign(v[:, None] - v) @ sample_weight for v in (y, x)), sample_weight)


def at(threshold, function, **settings):
    return lambda y, s, sample_weight=None: function(
        y, (s >= threshold).astype(int), sample_weight=sample_weight, **settings
    )


def youden(y, s, sample_weight=None):
    fpr, tpr, _ = sk.roc_curve(y, s, sample_weight=sample_weight)
    return (tpr - fpr).max()


def ece(y, p, sample_weight=None):
    weight = np.ones(len(y)) if sample_weight is None else sample_weight
    gaps = np.bincount(np.searchsorted(np.linspace(0, 1, 6)[1:-1], p), weight * (y - p))
    return np.abs(gaps).sum() / weight.sum()


def of_rates(formula):
    """From the sensitivity and the specificity of calls at 0.4."""
    rates = [at(0.4, sk.recall_score, pos_label=label) for label in (1, 0)]
    return lambda *rows, sample_weight=None: formula(
        *(np.float64(rate(*rows, sample_weight)) for rate in rates)
    )


BINARY = [
    (m.auc(), sk.roc_auc_score),
    (m.average_precision(), sk.average_precision_score),
    (m.partial_auc(0.3), partial(sk.roc_auc_score, max_fpr=0.3)),
    (m.sensitivity_at_specificity(0.8), partial(roc_at, rate=0.2)),
    (
        m.specificity_at_sensitivity(0.9),
        lambda y, s, sample_weight=None: roc_at(1 - y, -s, 0.1, sample_weight),
    ),
    (m.brier(), sk.brier_score_loss),
    (m.brier_skill(), brier_skill),
    (m.log_loss(), sk.log_loss),
    (m.calibration_slope(), partial(recalibration, slope=True)),
    (m.calibration_intercept(), partial(recalibration, slope=False)),
    (
        m.observed_expected(),
        lambda y, p, sample_weight=None: (
            np.average(y, weights=sample_weight) / np.average(p, weights=sample_weight)
        ),
    ),
    (m.net_benefit(0.3), partial(net_benefit, threshold=0.3)),
    (m.accuracy(threshold=0.4), at(0.4, sk.accuracy_score)),
    (m.balanced_accuracy(threshold=0.4), at(0.4, sk.balanced_accuracy_score)),
    (m.precision(threshold=0.4), at(0.4, sk.precision_score)),
    (m.recall(threshold=0.4), at(0.4, sk.recall_score)),
    (m.specificity(threshold=0.4), at(0.4, sk.recall_score, pos_label=0)),
    (m.npv(threshold=0.4), at(0.4, sk.precision_score, pos_label=0)),
    (m.f1(threshold=0.4), at(0.4, sk.f1_score)),
    (m.fbeta(2, threshold=0.4), at(0.4, sk.fbeta_score, beta=2)),
    (m.mcc(threshold=0.4), at(0.4, sk.matthews_corrcoef)),
    (m.kappa(threshold=0.4), at(0.4, sk.cohen_kappa_score)),
    (m.youden(), youden),
    (m.ece(5), ece),
    (m.ppv(threshold=0.4, prevalence=0.1), of_rates(lambda se, sp: se / (se + 9 * (1 - sp)))),
    (m.npv(threshold=0.4, prevalence=0.1), of_rates(lambda se, sp: 9 * sp / (9 * sp + 1 - se))),
]
REGRESSION = [
    (m.mse(), sk.mean_squared_error),
    (m.rmse(), sk.root_mean_squared_error),
    (m.mae(), sk.mean_absolute_error),
    (m.mape(), sk.mean_absolute_percentage_error),
    (m.pinball(0.8), partial(sk.mean_pinball_loss, alpha=0.8)),
    (m.r2(), sk.r2_score),
    (m.pearson(), pearson),
    (m.spearman(), spearman),
]
AVERAGES = ["macro", "micro", "weighted"]
MULTICLASS_LABELS = [
    (m.accuracy(), sk.accuracy_score),
    (m.balanced_accuracy(), sk.balanced_accuracy_score),
    (m.mcc(), sk.matthews_corrcoef),
    (m.kappa(), sk.cohen_kappa_score),
    *(
        (m.kappa(weights=kind), partial(sk.cohen_kappa_score, weights=kind, labels=range(4)))
        for kind in ("linear", "quadratic")
    ),
    *(
        (ours(average=average), partial(theirs, average=average))
        for ours, theirs in [
            (m.precision, sk.precision_score),
            (m.recall, sk.recall_score),
            (m.f1, sk.f1_score),
        ]
        for average in AVERAGES
    ),
]
MULTICLASS_SCORES = [
    (m.log_loss(), sk.log_loss),
    (m.top_k_accuracy(2), partial(top_k, k=2)),
    (
        m.brier(),
        lambda y, p, sample_weight=None: np.average(
            ((np.eye(4)[y] - p) ** 2).sum(1), weights=sample_weight
        ),
    ),
    *(
        (m.auc(average=average), partial(sk.roc_auc_score, average=average, multi_class="ovr"))
        for average in AVERAGES
    ),
    *(
        (m.average_precision(average=average), partial(sk.average_precision_score, average=average))
        for average in AVERAGES
    ),
]


def censoring_survival(time, status, weight, until, inclusive):
    """Reverse Kaplan-Meier, with events before censorings."""
    survival = 1.0
    for u in np.unique(time[status == 0]):
        censored = weight[(time == u) & (status == 0)].sum()
        if censored and (u < until or (inclusive and u == until)):
            survival *= 1 - censored / (weight[time > u].sum() + censored)
    return survival


def at_horizon(time, status, weight, horizon, stratum):
    """The binary outcome and its weights."""
    corrected = np.zeros(len(time))
    for row in np.flatnonzero((time > horizon) | (status > 0)):
        peers = stratum == stratum[row]
        corrected[row] = weight[row] / censoring_survival(
            time[peers], status[peers], weight[peers], min(time[row], horizon), time[row] > horizon
        )
    return ((time <= horizon) & (status == 1)).astype(int), corrected


def concordance(time, status, risk, weight, horizon, stratum, uno):
    def spared(peers_of, until):
        peers = stratum == peers_of
        return (
            censoring_survival(time[peers], status[peers], weight[peers], until, False)
            if uno
            else 1.0
        )

    survival = {(s, t): spared(s, t) for s in np.unique(stratum) for t in np.unique(time)}
    right = pairs = 0.0
    for i in np.flatnonzero((status == 1) & (time <= horizon)):
        for j in np.flatnonzero(
            (time > time[i]) | ((time == time[i]) & (status == 0)) | (status > 1)
        ):
            pair = (
                weight[i]
                * weight[j]
                / survival[stratum[i], time[i]]
                / survival[stratum[j], min(time[i], time[j])]
            )
            right, pairs = right + pair * (np.sign(risk[i] - risk[j]) + 1) / 2, pairs + pair
    return right / pairs


def untied_auc(y, score, sample_weight=None):
    """Over all pairs; NaN without any."""
    weight = np.ones(len(y)) if sample_weight is None else sample_weight
    pairs = np.outer(weight[y == 1], weight[y == 0])
    return np.average(score[y == 1, None] > score[y == 0], weights=pairs) if pairs.any() else np.nan
