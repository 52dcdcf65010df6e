"""A built-in metric gives what its name means, or refuses."""

from functools import partial, wraps

import jiwer
import numpy as np
import pytest
import sacrebleu
import sklearn.metrics as sk
from scipy.stats import binomtest

import bootscore as bs
from bootscore import metrics as m
from bootscore.metrics._lookup import to_metric
from oracles import top_k

pytestmark = pytest.mark.filterwarnings("ignore::bootscore.ResamplingWarning")
approx, ci = pytest.approx, partial(bs.ci, seed=0, n_resamples=30, n_jobs=1)
SAID = ["The cat sat on the mat.", "a b c d e", "42", "it rains today, a lot", "so"] * 4
HEARD = ["the bat sat on the mat.", "a b c d", "42", "It rains to day, a lot", ""] * 4


@pytest.mark.parametrize("zero", [0.0, 1e-17])
def test_mape_refuses_an_outcome_of_zero(zero):
    y = np.tile([zero, 1, 2, 4], 20)
    guess, kept = y + 0.1, y > 0.5
    for metric in ["mape", m.combine(lambda share: 100 * share, ["mape"])]:
        with pytest.raises(ValueError, match=r"y_true is zero .* in 20 of its rows; use 'mae'"):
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


def test_combine_does_not_mix_per_row_values_with_an_outcome():
    with pytest.raises(ValueError, match="cannot mix metrics of an outcome with mean"):
        m.combine(np.divide, ["mae", "mean"])
    y = np.arange(1.0, 41)
    assert ci(y, 1.2 * y, lambda y, p: np.abs(y - p).mean() / y.mean()).estimate == approx(0.2)
    assert ci(None, y, m.combine(np.divide, ["median", "mean"])).estimate == approx(1)


def assert_of_texts(metric, oracle, references=SAID):
    result = ci(references, HEARD, metric)
    assert result.estimate == approx(oracle(references, HEARD))
    drawn = (np.repeat(one, result.counts(5), axis=0).tolist() for one in (references, HEARD))
    assert result.replicates[5] == approx(oracle(*drawn))


TIDY = dict.fromkeys(["reference_transform", "hypothesis_transform"], jiwer.wer_standardize)


@pytest.mark.parametrize(
    "function",
    [
        *(jiwer.cer, jiwer.mer, jiwer.wil, jiwer.wip, partial(jiwer.wer)),
        *(partial(one, **TIDY) for one in (jiwer.wer, jiwer.cer, jiwer.mer)),
    ],
)
def test_jiwers_functions(function):
    assert_of_texts(function, function)
    assert_of_texts(m.custom(function), function)


@pytest.mark.parametrize("references", [SAID, np.c_[SAID, SAID[::-1]]])
@pytest.mark.parametrize(
    "function",
    [
        sacrebleu.corpus_bleu,
        partial(sacrebleu.corpus_bleu, lowercase=True, use_effective_order=True, tokenize="char"),
        partial(sacrebleu.corpus_bleu, smooth_method="add-k", smooth_value=2),
        sacrebleu.raw_corpus_bleu,
        sacrebleu.corpus_chrf,
        partial(sacrebleu.corpus_chrf, remove_whitespace=False, word_order=2, eps_smoothing=True),
        sacrebleu.corpus_ter,
        sacrebleu.BLEU(max_ngram_order=2).corpus_score,
    ],
)
def test_sacrebleus_functions(function, references):
    def oracle(said, heard):
        return function(heard, np.reshape(said, (len(heard), -1)).T.tolist()).score

    assert_of_texts(function, oracle, references)


def test_functions_of_texts_have_their_direction():
    losses = [jiwer.cer, jiwer.mer, jiwer.wil, sacrebleu.corpus_ter, sacrebleu.TER().corpus_score]
    scores = [jiwer.wip, sacrebleu.corpus_bleu, sacrebleu.CHRF().corpus_score]
    directions = [to_metric(one).higher_is_better for one in losses + scores]
    assert directions == [False] * 5 + [True] * 3


def test_a_wrapper_with_jiwers_name_is_the_users_own():
    assert ci(SAID, HEARD, wraps(jiwer.wer)(lambda y, heard: 7.0)).estimate == 7


def test_a_function_of_one_sentence_is_refused():
    with pytest.raises(TypeError, match="pass corpus_bleu"):
        ci(SAID, HEARD, sacrebleu.sentence_bleu)


def test_a_users_function_of_texts_gets_arrays():
    assert ci(SAID, HEARD, lambda y, heard: (y == "42").mean()).estimate == approx(0.2)
    with pytest.raises(ValueError, match="tolist"):
        ci(SAID, HEARD, lambda y, heard: jiwer.cer(y, heard))
    result = ci(SAID, HEARD, lambda y, heard: jiwer.cer(y.tolist(), heard.tolist()))
    assert result.estimate == approx(jiwer.cer(SAID, HEARD))


@pytest.mark.parametrize("side", ["reference_transform", "hypothesis_transform"])
def test_a_transform_that_joins_the_rows_is_refused(side):
    joining = {side: jiwer.wer_contiguous}
    with pytest.raises(ValueError, match=f"{side} of wer joins the rows"):
        m.wer(**joining)
    for function in (jiwer.wer, jiwer.cer, jiwer.mer):
        with pytest.raises(ValueError, match="each recording into one row"):
            ci(SAID, HEARD, partial(function, **joining))
    assert ci(["a b c d"] * 9, ["a b c d"] * 9, "wer").estimate == 0


def test_the_likeliest_class_meets_the_edges_too():
    risk, y = np.repeat([0.75, 0.8], 200), np.r_[np.arange(200) >= 190, np.arange(200) >= 120] * 1
    risks = np.c_[risk, 1 - risk, 0 * risk].astype("f4")
    assert ci(y, risks, m.ece(10, labels=[0, 1, 2])).estimate == approx(0, abs=1e-6)


@pytest.mark.parametrize("n_classes", [4, 20])
@pytest.mark.parametrize("k", [1, 3, 30])
def test_top_k_shares_out_ties(n_classes, k):
    y, scores = np.arange(200) % n_classes, np.random.default_rng(0).integers(4, size=(200, 20))
    scores = scores[:, :n_classes]
    assert ci(y, scores, f"accuracy@{k}").estimate == approx(top_k(y, scores, k=k))
    assert ci(y, 0 * scores, f"accuracy@{k}").estimate == approx(min(k / n_classes, 1))


@pytest.mark.parametrize("n_classes", [4, 20])
def test_a_tie_leaves_top_k_its_limits(n_classes):
    y = np.arange(100) % n_classes
    scores = np.eye(n_classes)[y]
    scores[:2, :2] = 1
    wilson = ci(y, scores, "accuracy@1", method="wilson")
    assert (wilson.low, wilson.high) == approx(binomtest(99, 100).proportion_ci(method="wilson"))
    assert ci(y, scores, "accuracy@1", n_resamples=999).low < 0.965
