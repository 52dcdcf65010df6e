"""Error bars and significance tests for model scores.

Importing this also gives pandas' `df.resample` the methods `auc_ci`, `ci`, `compare`,
`permutation_test` and `curve`.
"""

from . import _accessor, _core, _display, metrics  # noqa: F401 (_display registers the views)
from ._base.limits import TooLargeError
from ._base.warnings import (
    DesignWarning,
    DominantWeightsWarning,
    MissingPredictionsWarning,
    ResamplingWarning,
    ReversedScoreWarning,
    SmallSampleWarning,
    TooFewResamplesWarning,
    UndefinedWarning,
    ZeroWidthWarning,
)
from ._inputs.dependence import Blocks, Crossed, TwoPhase
from ._inputs.fitted import CrossFit, Refits
from ._inputs.groups import Groups
from ._inputs.long import Long
from ._inputs.predictions import Imputations, Runs
from ._inputs.survival import Survival
from ._results.band import Band
from ._results.estimate import Comparison, Diagnostics, Estimate
from ._results.permutation import PermutationResult
from ._results.report import Report
from ._results.validation import Validation
from ._training.cross_fit import cross_fit
from ._training.importance import importance
from ._training.permutation_score import permutation_test_score
from ._training.refit import refit
from ._training.validation import bootstrap_validate
from ._verbs.ci import auc_ci, ci
from ._verbs.compare import compare
from ._verbs.curve import curve
from ._verbs.permutation_test import permutation_test
from ._verbs.scipy_bootstrap import bootstrap

__version__ = _core.VERSION
__all__ = [
    "Band",
    "Blocks",
    "Comparison",
    "CrossFit",
    "Crossed",
    "DesignWarning",
    "Diagnostics",
    "DominantWeightsWarning",
    "Estimate",
    "Groups",
    "Imputations",
    "Long",
    "MissingPredictionsWarning",
    "PermutationResult",
    "Refits",
    "Report",
    "ResamplingWarning",
    "ReversedScoreWarning",
    "Runs",
    "SmallSampleWarning",
    "Survival",
    "TooFewResamplesWarning",
    "TooLargeError",
    "TwoPhase",
    "UndefinedWarning",
    "Validation",
    "ZeroWidthWarning",
    "auc_ci",
    "bootstrap",
    "bootstrap_validate",
    "ci",
    "compare",
    "cross_fit",
    "curve",
    "importance",
    "metrics",
    "permutation_test",
    "permutation_test_score",
    "refit",
]

_accessor.install(auc_ci, ci, compare, permutation_test, curve)
