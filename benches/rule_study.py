"""Takes each rule of the default interval out in turn, to see what it earns.

`rule_study.py [SETS] [RULE ...]`, where a rule is any part of its name. It prints the table of
docs/coverage.md. A rule is counted in the settings whose coverage or width it changes.
"""

import itertools
import pkgutil
import re
import sys
import warnings
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple
from unittest import mock

import joblib
import numpy as np
import pandas as pd

import bootscore as bs
import coverage_study
import dependence_study
import design_study
import metric_study
import populations
import real_populations
from bootscore._calibrate.methods.expanded import Expanded
from bootscore._draw import draw

N_RESAMPLES = 999
#: Families of the coverage study.
OF_ROWS = "ranking|decisions|probability|paired|multiclass|regression|^weights|censored|clusters"
OF_NUMBERS = "regression|paired, numbers|per-row|heavy|clusters"
JOINT = "leaderboards|simultaneous"


class Rule(NamedTuple):
    families: str
    #: By the path of a name in the package: its new value, or a function from its old one to that.
    changes: dict
    changes_draws: bool = False

    def taken_out(self):
        stack = ExitStack()
        for name, new in self.changes.items():
            path = f"bootscore.{name}"
            value = new(pkgutil.resolve_name(path)) if callable(new) else new
            stack.enter_context(mock.patch(path, value))
        return stack


def then(change):
    """For a function: `change` gets its result, and its arguments."""
    return lambda old: lambda *given: change(old(*given), *given)


def instead(function):
    return lambda _: function


def without_failures(effects, *_):
    """They stay above zero, so that the steps for numbers do not take their place."""
    return effects * 1e-9


STEPS, EXPANDED = "_calibrate.steps", "_calibrate.methods.expanded"
UNITS, SECOND = "_sources.units.Units", "_sources.second_factor"
ONE_MORE, NOTHING = "_draw.one_more", then(lambda found, *_: 0 * np.nan_to_num(found))

# fmt: off
RULES = {
    "N/(N − H)": Rule("clusters|strata|regression", {f"{UNITS}.calibrate": then(lambda new, _, old, __: replace(new, variance=old.variance))}),
    "Student's t": Rule("clusters|strata|regression", {f"{UNITS}.calibrate": then(lambda new, *_: replace(new, freedom=1e6 * new.freedom))}),
    "Kish's size": Rule("weights|clusters", {f"{UNITS}.of": then(lambda units, _: replace(units, effective_size=units.count))}),
    "bias": Rule(f"{OF_ROWS}|labels|centres|Youden", {f"{EXPANDED}.Expanded._bias": NOTHING}),
    "bias shown in part": Rule("multi|labels", {"_draw.draws.Traits.of": then(lambda traits, *_: replace(traits, bias_shown=traits.bias_shown**0))}),
    "one more unit": Rule(OF_ROWS, {f"{STEPS}._of_a_unit": then(without_failures)}),
    "its fading": Rule(OF_ROWS, {f"{STEPS}.FADING": 0}),
    "third score of log odds": Rule("probability|multiclass", {"_plan.probes._n_passed": NOTHING}, True),
    "relabelled rows": Rule("paired, classes", {f"{ONE_MORE}._usual_largest": NOTHING}),
    "worst of 32, against 8": Rule("paired, classes", {f"{ONE_MORE}.AMONG": 8}),
    "worst of 32, against all": Rule("paired, classes", {f"{ONE_MORE}.AMONG": 10**6}),
    "unbounded quantiles": Rule("far quantiles", {f"{ONE_MORE}.WithOneMore.effects": then(lambda found, *_: np.nan_to_num(found, posinf=0))}),
    "likeness in clusters": Rule("clusters|clumped", {f"{ONE_MORE}.WithOneMore.of": lambda old: lambda *given, **named: replace(found := old(*given, **named), likeness=0 * found.likeness)}),
    "half the tails beside it": Rule("clusters|clumped", {f"{STEPS}.BESIDE_A_FAILURE": 1}),
    "rows that fail together": Rule("clusters|clumped", {f"{STEPS}._of_a_unit": instead(lambda _, effects, __: effects)}),
    "skewness": Rule(OF_NUMBERS, {f"{STEPS}.PER_SKEWNESS": 0}),
    "its cap, skewness": Rule(OF_NUMBERS, {f"{STEPS}.MOST_FOR_SKEWNESS": np.inf}),
    "kurtosis": Rule(OF_NUMBERS, {f"{STEPS}.PER_KURTOSIS": 0}),
    "its cap, kurtosis": Rule(OF_NUMBERS, {f"{STEPS}.MOST_FOR_KURTOSIS": np.inf}),
    "borrowed tails": Rule("small groups", {"_derive.statistic.with_borrowed_tails": instead(lambda derived, *_: derived)}),
    "sparse correlations": Rule("sparse|regression", {f"{STEPS}.SPARSE": 0}),
    "a threshold's step": Rule("Youden", {f"{STEPS}.THRESHOLD_UNITS": 0}),
    "true size of a norm": Rule("calibration errors|Youden", {f"{EXPANDED}.true_size": then(lambda size, *_: size + np.inf)}),
    "noise in a contrast of norms": Rule("differences of those", {"_pipeline.with_noise": instead(lambda draws: draws)}),
    "quotients as angles": Rule("^ratio|strong tests", {f"{EXPANDED}.Expanded.of": instead(lambda draws, threads=1: Expanded(draws, threads))}),
    "far tails": Rule("300 tests|small groups", {f"{EXPANDED}.FarTails": lambda old: lambda estimate, limits, growth, freedom: old(estimate, limits, 0 * growth, freedom)}),
    "their growth for numbers": Rule("300 tests|small groups", {f"{EXPANDED}.FOR_NUMBERS": 1}),
    "Bonferroni for few units": Rule(JOINT, {"_infer.multiplicity.ENOUGH": 0, "_infer.multiplicity.TOO_FEW": -1}),
    "lucky agreement": Rule("runs|Crossed", {f"{SECOND}.LUCKY_AGREEMENT": 0}),
    "cosines in time": Rule("series|seasonal", {"_sources.time.Time.calibrate": instead(lambda _, spread, __: spread)}),
    "centred refits": Rule("refits", {"_sources.refits.Refits.calibrate": then(lambda spread, *_: replace(spread, is_centred=False))}),
}
# fmt: on


def measurer(setting, sets):
    """Gives a function for the setting's coverage and mean width."""
    if not isinstance(setting, populations.Setting):

        def one_by_one():
            found = design_study.measure(setting, sets, N_RESAMPLES)
            return found["default"], found["own width"]

        return one_by_one
    truth, data = populations.true_value(setting, 1_000_000), coverage_study.data_of(setting, sets)
    options = {"by": "set", "n_jobs": 1, "n_resamples": N_RESAMPLES, "keep_replicates": False}

    def at_once():
        rows = populations.analyse(setting, data, **options).to_frame().dropna(subset="low")
        holds = (rows.low <= truth + 1e-12) & (truth - 1e-12 <= rows.high)
        return holds.mean(), (rows.high - rows.low).mean()

    return at_once


def measure(setting, rules, sets):
    """Most rules leave the draws as they are, so those are made once."""
    warnings.simplefilter("ignore", bs.ResamplingWarning)
    coverage_and_width, run, outputs = measurer(setting, sets), draw._run, []
    with mock.patch.object(draw, "_run", lambda *given: outputs.append(run(*given)) or outputs[-1]):
        covered, width = coverage_and_width()
    rows, label = [], setting.name if hasattr(setting, "name") else f"{setting[0]} {setting[2]}"
    for name in rules:
        again = run if RULES[name].changes_draws else replaying(outputs)
        with RULES[name].taken_out(), mock.patch.object(draw, "_run", again):
            without, its_width = coverage_and_width()
        with np.errstate(all="ignore"):
            rows.append((name, label, 100 * covered, 100 * without, width / its_width))
    return rows


def replaying(outputs):
    number = itertools.count()
    return lambda *_: outputs[next(number)]


def summary(rows):
    rows = rows[(rows.covered != rows.without) | ((rows.width - 1).abs() > 0.005)]
    widths = rows.width[np.isfinite(rows.width)]
    return pd.Series(
        {
            "Settings": str(len(rows)),
            "Under 92%": f"{(rows.covered < 92).sum()}, {(rows.without < 92).sum()}",
            "Worst": f"{rows.covered.min():.0f}, {rows.without.min():.0f}",
            "Width": f"{np.exp(np.log(widths).mean()):.2f}" if len(widths) else "",
        }
    )


def main(sets="400", *parts):
    names = [name for name in RULES if not parts or any(part in name for part in parts)]
    simulated = ("per-row scores", "heavy tails", "clusters", "small strata", "runs")
    settings = [
        *real_populations.tuned(),
        *real_populations.held_out(),
        *(one for one in populations.settings() if one.family in simulated),
        *design_study.settings(),
        *dependence_study.settings(),
        *metric_study.settings(),
    ]
    calls = []
    for setting in settings:
        family = setting.family if isinstance(setting, populations.Setting) else setting[0]
        if rules := [name for name in names if re.search(RULES[name].families, family)]:
            calls.append(joblib.delayed(measure)(setting, rules, int(sets)))
    found = itertools.chain(*joblib.Parallel(-1, verbose=1)(calls))
    rows = pd.DataFrame(found, columns=["Rule", "setting", "covered", "without", "width"])
    print(coverage_study.markdown(rows.groupby("Rule").apply(summary).loc[names].reset_index()))
    return rows


if __name__ == "__main__":
    main(*sys.argv[1:])
