"""The wording that summaries, notebook views and plots share."""

import math
from collections.abc import Iterable
from typing import Any

from .._results.base import Row, Setting
from .._results.estimate import Comparison, Estimate
from .._results.permutation import PermutationResult


def number(value: float, precision: float = math.nan) -> str:
    """Three decimals; more if two digits of `precision` need them, and fewer if it is coarse."""
    if not math.isfinite(value):
        return str(value)
    size = precision if precision > 0 and math.isfinite(precision) else abs(value) / 10 or 0.01
    decimals = 1 - math.floor(math.log10(size))
    if decimals > 9 or abs(value) >= 1e9:
        return f"{value:.4g}"
    return f"{value:.{max(decimals, 3 if size < 0.5 else 0)}f}"


def p_text(p_value: float) -> str:
    return f"{p_value:.2g}" if p_value < 0.01 else f"{p_value:.3f}"


def level(confidence_level: float) -> str:
    return f"{100 * confidence_level:.6g}%"


def limits(result: Estimate) -> str:
    return " to ".join(number(limit, result.standard_error) for limit in (result.low, result.high))


def listing(pairs: Iterable[tuple[Any, Any]], sign: str = "=") -> str:
    return ", ".join(f"{name}{sign}{value}" for name, value in pairs)


def metric_title(result: Row) -> str:
    name = result.metric
    name = "AUC" + name.removeprefix("auc") if name.partition("(")[0] == "auc" else name
    return name if result.horizon is None else f"{name} at {result.horizon:g}"


def sides(result: Comparison) -> tuple[str, str]:
    prefix = "" if result.setting.between is None else f"{result.setting.between}="
    return f"{prefix}{result.names[0]}", f"{prefix}{result.names[1]}"


def title(result: Row) -> str:
    subject = str(result.model)
    if isinstance(result, Comparison) and result.setting.between is not None:
        subject = f"{subject}, {' minus '.join(sides(result))}"
    return f"{metric_title(result)} of {subject}" + (
        f" ({listing(result.group)})" if result.group else ""
    )


def verdict(result: Comparison) -> str:
    """Which side the sign favours, and what the interval can say about it."""
    (a, b), scale = sides(result), result.scale
    if math.isnan(result.estimate) or math.isnan(result.low):
        return ""
    if scale.ideal is not None:
        nearer = a if scale.merit(result.a.estimate) > scale.merit(result.b.estimate) else b
        sign = f"The ideal is {scale.ideal:g}" + (
            f", and the estimate of {nearer} is nearer to it." if result.estimate else "."
        )
        sign += " The interval and p-value are for the difference, not for which is nearer."
    elif scale.higher_is_better is None:
        sign = (
            f"A positive difference means that {a} is higher; the metric has no stated direction."
        )
    else:
        direction = f"{'higher' if scale.higher_is_better else 'lower'} is better"
        favoured = a if scale.merit(result.estimate) > 0 else b
        sign = f"The estimate favours {favoured if result.estimate else 'neither'} ({direction})."
    if result.low == result.high == 0:
        return f"{sign} No resample of these rows tells them apart."
    if result.low <= 0 <= result.high:
        return f"{sign} The interval includes zero, so the data leave the sign open."
    return f"{sign} The interval excludes zero."


def method_notes(result: Row, in_report: bool = False) -> list[str]:
    """What was resampled, what was held fixed and what was left out. A report leaves out the
    counts, which differ from row to row."""
    setting = result.setting
    notes = [_resampled(result, in_report), _scope(setting, isinstance(result, PermutationResult))]
    if setting.between is not None and not setting.paired:
        notes.append("The gap is unpaired: the groups share no units.")
    elif setting.between is not None and isinstance(result, Comparison) and not in_report:
        notes.append(_pairing(result))
    if setting.omitted:
        rows = "Rows" if in_report else f"{result.n_omitted:,} rows"
        columns = "in all groups, " * bool(result.group) + listing(setting.omitted, ": ")
        notes.append(f"{rows} omitted for missing values ({columns}).")
    if setting.n_before_landmark:
        notes.append(f"{setting.n_before_landmark:,} rows end by their landmark and do not count.")
    if setting.signature:
        notes.append(f"sacrebleu: {setting.signature}")
    notes += setting.notes
    if isinstance(result, Estimate) and not in_report:
        notes += _events(result)
    if result.n_undefined and not in_report:
        notes.append(f"{result.n_undefined:,} of {result.n_resamples:,} resamples are undefined.")
    if result.warning and not in_report:
        notes.append(f"Warning: {result.warning}.")
    return notes


def n_shared(gap: Comparison) -> int:
    """The clusters with rows on both sides."""
    return gap.a.n_units + gap.b.n_units - gap.n_units


def _pairing(gap: Comparison) -> str:
    shared, (a, b) = n_shared(gap), sides(gap)
    if shared == gap.n_units:
        return f"The groups share all {shared:,} clusters, so the gap is paired."
    return (
        f"The groups share {shared:,} of {gap.n_units:,} clusters; {gap.a.n_units - shared:,} are "
        f"only in {a} and {gap.b.n_units - shared:,} only in {b}. The gap includes any difference "
        "between those."
    )


def _events(result: Estimate) -> list[str]:
    counts = result.diagnostics
    if counts.n_competing is None or (result.horizon is None and not result.group):
        return []
    scope = "In this group" if result.horizon is None else f"By {result.horizon:g}"
    return [
        f"{scope}: {counts.n_events:,} events, {counts.n_competing:,} competing events and "
        f"{counts.n_censored:,} censored."
    ]


def _resampled(result: Row, in_report: bool) -> str:
    setting = result.setting
    units = "rows" if in_report else f"{result.n_rows:,} rows"
    if setting.cluster is not None:
        clusters = f"clusters of {setting.cluster}"
        units = clusters if in_report else f"{result.n_units:,} {clusters} ({units})"
    if setting.strata:
        units += f" within {', '.join(map(str, setting.strata))}"
    seed = "" if result.seed is None else f", seed {setting.seed if in_report else result.seed}"
    count = f"{result.n_resamples:,}"
    if isinstance(result, PermutationResult):
        moves = "shuffles of the outcome" if result.names is None else "swaps of the predictions"
        taken = f"All {count} {moves} (exact)" if result.exact else f"{count} {moves}"
        tail = f"{'' if result.exact else seed}; alternative: {result.alternative}."
        return f"{moves.capitalize() if in_report else taken} over {units}{tail}"
    method = getattr(result, "method", "")
    if not result.n_resamples:
        name = "DeLong" if method == "delong" else "Wilson"
        return f"{name}'s formula, with the {units} taken as independent."
    resamples = "given resamples" if setting.given_resamples else "resamples"
    return f"{count} {resamples} of {units}, {method} interval{seed}."


def _scope(setting: Setting, is_test: bool) -> str:
    varied = ["Training runs are resampled too."] * (setting.runs and not is_test)
    varied += ["The model is refitted on resamples of its training rows."] * setting.refits
    varied += [f"Censoring ({setting.censoring}) is estimated again in each."] * bool(
        setting.censoring
    )
    varied += [f"Weighted by {setting.sample_weight}."] * (setting.sample_weight is not None)
    varied += [f"Averaged over {setting.average_over}."] * (setting.average_over is not None)
    fixed = (
        "the training data"
        if setting.runs
        else "the training method"
        if setting.refits
        else "the fitted predictions"
    )
    return " ".join(
        [*varied, f"Held fixed: {fixed}{' and the size of each stratum' * bool(setting.strata)}."]
    )
