"""scikit-learn's functions give scikit-learn's values, with every setting and shape of input."""

import inspect
import itertools
import re
from collections import ChainMap
from functools import partial

import numpy as np
import pytest
import sklearn.metrics as sk

import bootscore as bs
from bootscore.metrics._sklearn import TWINS, recognise

N, N_COMBINATIONS = 40, 3
rng = np.random.default_rng(0)
SAME = np.tile(np.arange(N), (2, 1))
WEIGHTS = rng.integers(1, 5, N) / 2
BINARY, FOUR = rng.permutation(N) % 2, rng.permutation(N) % 4
CALLS, GUESS = (np.where(rng.random(N) < 0.6, one, one[::-1]) for one in (BINARY, FOUR))
RISK, NUMBER = rng.integers(0, 11, N) / 10, rng.normal(size=N)
CHANCES = rng.multinomial(8, [0.25] * 4, N) / 8
SETS, SET_CALLS = rng.integers(0, 2, (2, N, 4))
NAMES, ZEROS, HOT = np.array(["b", "d", "a", "c"]), np.zeros(N, int), np.eye(4, dtype=int)

DECISIONS = {
    "two": (BINARY, CALLS),
    "1 and 2": (BINARY + 1, CALLS + 1),
    "signs": (2 * BINARY - 1, 2 * CALLS - 1),
    "two texts": (NAMES[BINARY], NAMES[CALLS]),
    "no call": (BINARY, ZEROS),
    "no case": (ZEROS, CALLS),
    "only cases": (ZEROS + 1, CALLS),
    "all negative": (ZEROS, ZEROS),
    "all positive": (ZEROS + 1, ZEROS + 1),
    "four": (FOUR, GUESS),
    "uneven": (FOUR**2, GUESS**2),
    "four texts": (NAMES[FOUR], NAMES[GUESS]),
    "numerals": ((FOUR * 4).astype(str), (GUESS * 4).astype(str)),
    "only predicted": (FOUR % 3, GUESS),
    "two and more": (BINARY, GUESS),
    "never predicted": (FOUR, GUESS % 3),
    "constant": (FOUR, ZEROS),
    "one-hot": (HOT[FOUR], HOT[GUESS]),
    "one-hot of two": (HOT[BINARY, :2], HOT[CALLS, :2]),
    "one-hot, absent": (HOT[FOUR % 3], HOT[GUESS % 3]),
    "sets": (SETS, SET_CALLS),
    "sets, absent": (SETS * [1, 1, 1, 0], SET_CALLS * [1, 0, 1, 0]),
    "column": (BINARY[:, None], CALLS[:, None]),
}
SCORES = {
    "two": (BINARY, RISK),
    "narrow": (BINARY, RISK.astype("f4")),
    "1 and 2": (BINARY + 1, RISK),
    "signs": (2 * BINARY - 1, RISK),
    "two texts": (NAMES[BINARY], RISK),
    "two columns": (BINARY, np.c_[1 - RISK, RISK]),
    "two columns, texts": (NAMES[BINARY], np.c_[1 - RISK, RISK]),
    "two rounded columns": (BINARY, np.c_[1 - RISK, RISK] * 0.99),
    "no case": (ZEROS, RISK),
    "only cases": (ZEROS + 1, RISK),
    "constant": (BINARY, ZEROS + 0.5),
    "four": (FOUR, CHANCES),
    "four, narrow": (FOUR, CHANCES.astype("f4")),
    "four texts": (NAMES[FOUR], CHANCES),
    "numerals": ((FOUR * 4).astype(str), CHANCES),
    "four, constant": (FOUR, np.full((N, 4), 0.25)),
    "absent": (FOUR % 3, CHANCES),
    "two of four": (BINARY, CHANCES),
    "many": (np.arange(N) % 20, rng.multinomial(16, [0.05] * 20, N) / 16),
    "one-hot": (HOT[FOUR], CHANCES),
    "one-hot of two": (HOT[BINARY, :2], np.c_[1 - RISK, RISK]),
    "one-hot of two, apart": (HOT[BINARY, :2], CHANCES[:, :2]),
    "one-hot, absent": (HOT[FOUR % 3], CHANCES),
    "sets": (SETS, CHANCES),
    "sets, none empty": (SETS * [1, 1, 0, 0] | HOT[FOUR], CHANCES),
    "sets, absent": (SETS * [1, 1, 1, 0], CHANCES),
    "sets, everywhere": (SETS | [1, 0, 0, 0], CHANCES),
    "grades": (SETS * FOUR[:, None], CHANCES),
}
NUMBERS = {
    "plain": (NUMBER, NUMBER + RISK),
    "narrow": (NUMBER.astype("f4"), RISK.astype("f4")),
    "zeros": (FOUR, RISK),
    "unsigned": (FOUR.astype("u1"), GUESS.astype("u1")),
    "constant outcome": (ZEROS + 2.0, RISK),
    "constant prediction": (NUMBER, ZEROS),
    "column": (NUMBER[:, None], RISK),
    "outputs": (CHANCES + 1, CHANCES[::-1]),
    "0/1 outputs": (SETS, CHANCES),
}
#: For each parameter, the values to try beside its default.
SETTINGS = {
    "average": [None, "micro", "macro", "weighted", "samples"],
    "labels": [
        [1, 0],
        [1],
        [2, 0],
        [3, 1, 0, 2],
        [0, 1, 2, 3],
        [0, 1, 2, 3, 7],
        list("dcba"),
        list("abcd"),
    ],
    "pos_label": [0, 2, "b"],
    "zero_division": [0, 1, np.nan],
    "multi_class": ["ovr", "ovo"],
    "max_fpr": [0.3, 1],
    "normalize": [False],
    "adjusted": [True],
    "weights": ["linear", "quadratic"],
    "replace_undefined_by": [0.0],
    "scale_by_half": [True, False],
    "multioutput": ["raw_values", "variance_weighted"],
    "force_finite": [True, False],
    "alpha": [0, 0.9],
    "k": [1, 3, 9],
    "ignore_ties": [True],
}
#: An undefined score, labels that are in doubt or do not fit the data, and several values.
REFUSALS = re.compile("undefined|pos_label=|leaves out|two are needed|must return one number")


def cases(name):
    """Each input with each average, and with a seeded choice of all other settings."""
    function, rng = getattr(sk, name), np.random.default_rng(0)
    parameters = inspect.signature(function).parameters
    own = [[{}, *({key: one} for one in SETTINGS[key])] for key in SETTINGS if key in parameters]
    every = [dict(ChainMap(*chosen)) for chosen in itertools.product(*own)]
    needed = {"beta": 2} if name == "fbeta_score" else {}
    takes = recognise(partial(function, **needed)).takes
    inputs = {"labels": DECISIONS, "numbers": NUMBERS}.get(takes, SCORES)
    for (title, data), settings in itertools.product(inputs.items(), every):
        if set(settings) <= {"average"} or rng.random() < N_COMBINATIONS / len(every):
            weights = [None, WEIGHTS, WEIGHTS * (FOUR < 3)][rng.integers(3)]
            yield title, data, partial(function, **needed, **settings), weights


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", TWINS)
def test_a_twin_gives_scikit_learns_value(name):
    for title, data, function, weights in cases(name):
        case = (title, function.keywords, weights)
        try:
            expected = np.ravel(function(*data, sample_weight=weights))
        except ValueError, TypeError, NotImplementedError:
            continue
        try:
            result = bs.ci(
                *data, function, sample_weight=weights, method="percentile", resamples=SAME
            )
        except (ValueError, TypeError) as error:
            if title == "numerals" or REFUSALS.search(str(error)):
                continue
            raise AssertionError(case) from error
        if isinstance(result, bs.Report):
            # A row for each class of the outcome, which is NaN if it is undefined.
            found = np.array([one.estimate for one in result])
            assert np.isclose(found[~np.isnan(found), None], expected, 1e-5).any(axis=1).all(), case
        else:
            assert [result.estimate] == pytest.approx(expected, rel=1e-5), case
