"""`bootstrap` against SciPy's, and `permutation_test_score` against scikit-learn's."""

import inspect

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn import metrics, model_selection
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import bootscore as bs
from support import binary_sample, quiet

pytestmark = quiet

Y, A, _ = binary_sample(120)
SKEWED = np.random.default_rng(0).exponential(size=(60, 2))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (bs.bootstrap, stats.bootstrap),
        (bs.permutation_test_score, model_selection.permutation_test_score),
    ],
)
def test_signatures(ours, theirs):
    ours = inspect.signature(ours).parameters
    for name, parameter in inspect.signature(theirs).parameters.items():
        # scikit-learn 1.6 still lists that deprecated name for params.
        assert name == "fit_params" or (ours[name].default, ours[name].kind) == (
            parameter.default,
            parameter.kind,
        )


@pytest.mark.parametrize("method", ["BCa", "percentile", "basic"])
@pytest.mark.parametrize(
    ("data", "statistic", "options"),
    [
        ((SKEWED[:, 0],), np.mean, {"alternative": "less"}),
        ((SKEWED,), np.mean, {"confidence_level": 0.8}),
        ((SKEWED.T,), np.median, {"axis": 1, "alternative": "greater", "confidence_level": 0.9}),
        ((Y + 1, A), metrics.roc_auc_score, {"paired": True}),
        ((Y + 1, 1 + (A > 0.5)), metrics.f1_score, {"paired": True}),
    ],
)
def test_bootstrap_is_scipys_on_the_same_replicates(data, statistic, options, method):
    ours = bs.bootstrap(data, statistic, method=method, rng=0, **options)
    theirs = stats.bootstrap(
        data, statistic, method=method, n_resamples=0, bootstrap_result=ours, **options
    )
    assert type(ours) is type(theirs)
    assert_allclose(ours.confidence_interval, theirs.confidence_interval, rtol=1e-9)
    assert_allclose(ours.standard_error, theirs.standard_error)
    assert np.shape(ours.confidence_interval.low) == np.shape(theirs.confidence_interval.low)


def test_bootstrap_is_scipys_in_distribution_and_can_be_extended():
    ours, theirs = (module.bootstrap((SKEWED[:, 0],), np.mean, rng=1) for module in (bs, stats))
    assert stats.ks_2samp(ours.bootstrap_distribution, theirs.bootstrap_distribution).pvalue > 1e-3
    for more in (0, 10):
        longer = bs.bootstrap((SKEWED[:, 0],), np.mean, n_resamples=more, bootstrap_result=ours)
        assert longer.bootstrap_distribution.shape == (9999 + more,)
        assert_array_equal(longer.bootstrap_distribution[:9999], ours.bootstrap_distribution)


@pytest.mark.parametrize("seed", [{"rng": 0}, {"random_state": 0}])
def test_other_statistics_go_to_scipy(seed):
    ours, theirs = (
        module.bootstrap((SKEWED[:, 0],), np.std, n_resamples=99, **seed) for module in (bs, stats)
    )
    assert ours.confidence_interval == theirs.confidence_interval


def test_a_metric_must_be_paired_and_its_undefined_replicates_are_left_out():
    with pytest.raises(ValueError, match="paired=True"):
        bs.bootstrap((Y, A), metrics.roc_auc_score)
    with pytest.warns(bs.UndefinedWarning):
        result = bs.bootstrap((Y[:6], A[:6]), metrics.roc_auc_score, paired=True, rng=0)
    assert np.isfinite(result.confidence_interval).all()


X, LABELS = make_classification(80, 5, n_informative=2, class_sep=0.4, random_state=0)
IRIS = load_iris(as_frame=True)
BY_NAME = make_pipeline(
    make_column_transformer((StandardScaler(), ["sepal width (cm)"])), LogisticRegression()
)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@pytest.mark.parametrize(
    ("estimator", "X", "y", "options"),
    [
        *(
            (LogisticRegression(), X, LABELS, {"scoring": scoring})
            for scoring in (None, "roc_auc", "neg_log_loss", "average_precision", "jaccard")
        ),
        (LogisticRegression(C=0.01), X, LABELS * (np.arange(80) < 40), {"scoring": "precision"}),
        (
            LogisticRegression(),
            X,
            np.array(["b", "a"])[LABELS],
            {"scoring": "roc_auc", "n_jobs": 2},
        ),
        (
            LogisticRegression(),
            sparse.csr_array(X),
            list(LABELS),
            {"params": {"sample_weight": np.arange(80) % 3}},
        ),
        (
            LogisticRegression(),
            X,
            LABELS,
            {"groups": np.arange(80) % 4, "cv": model_selection.GroupKFold(2), "random_state": 5},
        ),
        (SVC(kernel="precomputed"), X @ X.T, LABELS, {"scoring": "roc_auc"}),
        (Ridge(), X[:, 1:], X[:, 0], {}),
        (Ridge(), X[:, 2:], X[:, :2], {"scoring": "neg_mean_squared_error"}),
        (BY_NAME, IRIS.data, IRIS.target, {"scoring": "f1_macro"}),
        (
            KNeighborsClassifier(),
            IRIS.data,
            IRIS.target,
            {"scoring": lambda fitted, X, y: np.dot(X["sepal width (cm)"], fitted.predict(X) == y)},
        ),
    ],
)
def test_permutation_test_score_is_scikit_learns(estimator, X, y, options):
    options = {"cv": 3, "n_permutations": 12} | options
    ours, theirs = (
        module.permutation_test_score(estimator, X, y, **options)
        for module in (bs, model_selection)
    )
    assert (ours[0], ours[2]) == (theirs[0], theirs[2])
    assert_allclose(ours[1], theirs[1], rtol=1e-12)


def test_metadata_routing():
    with sklearn.config_context(enable_metadata_routing=True):
        estimator = (
            LogisticRegression()
            .set_fit_request(sample_weight=True)
            .set_score_request(sample_weight=True)
        )
        options = {
            "params": {"sample_weight": np.arange(80) % 3, "groups": np.arange(80) % 4},
            "cv": model_selection.GroupKFold(2),
            "n_permutations": 5,
        }
        ours, theirs = (
            module.permutation_test_score(estimator, X, LABELS, **options)
            for module in (bs, model_selection)
        )
    assert_allclose(ours[1], theirs[1])


def test_a_nan_score_is_an_error():
    with pytest.raises(ValueError, match="NaN"):
        bs.permutation_test_score(LogisticRegression(), X, LABELS, scoring=lambda *_: np.nan)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, IRIS.data.__class__])
def test_shuffling_features_within_class_finds_interactions_only(form):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(150, 2))
    interaction, additive = features.prod(axis=1) > 0, np.arange(150) % 2
    options = {"permute": "features_within_class", "n_permutations": 19, "cv": 3}
    assert (
        bs.permutation_test_score(KNeighborsClassifier(), form(features), interaction, **options)[2]
        == 0.05
    )
    _, null, p_value = bs.permutation_test_score(
        KNeighborsClassifier(), form(features + 2 * additive[:, None]), additive, **options
    )
    assert null.min() > 0.8
    assert p_value > 0.05


def test_an_integer_random_state_is_a_random_state():
    limits = [
        bs.bootstrap((SKEWED[:, 0],), np.mean, **seed).confidence_interval
        for seed in (
            {"random_state": 0},
            {"random_state": np.random.RandomState(0)},
            {"rng": 0},
            {"rng": np.random.default_rng(0)},
        )
    ]
    assert limits[0] == limits[1] != limits[2] == limits[3]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("data", "statistic", "options"),
    [
        ((SKEWED[:, 0] * 1e120,), np.mean, {}),
        ((np.r_[SKEWED[:, 0], np.inf],), np.median, {}),
        ((SKEWED[:, 0],), np.mean, {"confidence_level": 1}),
        ((SKEWED.astype(np.float32),), np.mean, {"batch": 10.0, "axis": 0.0}),
        ((Y, 0 * Y), metrics.precision_score, {"paired": True}),
    ],
)
def test_what_scipy_accepts_is_accepted(data, statistic, options):
    ours, theirs = (
        module.bootstrap(data, statistic, method="percentile", n_resamples=200.0, rng=0, **options)
        for module in (bs, stats)
    )
    assert ours.bootstrap_distribution.dtype == theirs.bootstrap_distribution.dtype
    assert_allclose(ours.confidence_interval, theirs.confidence_interval, rtol=0.2)


def test_groups_are_refused_under_metadata_routing():
    with (
        sklearn.config_context(enable_metadata_routing=True),
        pytest.raises(ValueError, match="params"),
    ):
        bs.permutation_test_score(LogisticRegression(), X, LABELS, groups=np.arange(80) % 4)
