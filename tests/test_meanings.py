"""A built-in metric gives what its name means, or refuses."""

from functools import partial

import numpy as np
import pytest
import sklearn.metrics as sk
from pytest import approx

import bootscore as bs
from bootscore import metrics as m

pytestmark = pytest.mark.filterwarnings("ignore::bootscore.ResamplingWarning")
ci = partial(bs.ci, seed=0, n_resamples=199)


@pytest.mark.parametrize("zero", [0.0, 1e-17])
def test_mape_refuses_an_outcome_of_zero(zero):
    y = np.tile([zero, 1, 2, 4], 20)
    guess, kept = y + 0.1, y > 0.5
    for metric in ["mape", m.combine(lambda share: 100 * share, ["mape"])]:
        with pytest.raises(ValueError, match="y_true is zero .* in 20 of its rows; use 'mae'"):
            ci(y, guess, metric)
    assert ci(y, guess, "mae").estimate == approx(0.1)
    assert ci(y[kept], guess[kept], "mape").estimate == approx(0.175 / 3)
    function = sk.mean_absolute_percentage_error
    assert ci(y, guess, function).estimate == approx(function(y, guess))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("bins", [2, 10, 15, 49])
def test_a_bin_holds_its_upper_edge_in_any_precision(bins, dtype):
    """Each bin has a case at its edge, and inside it the control that balances that."""
    edges = np.arange(1, bins + 1) / bins
    inside = edges - 0.5 / bins
    risk, y = np.r_[edges, inside], np.repeat([1, 0], bins)
    weight = np.r_[inside, 1 - edges]
    result = ci(y, risk.astype(dtype), m.ece(bins), sample_weight=weight)
    assert result.estimate == approx(0, abs=3 * float(np.finfo(dtype).eps))
