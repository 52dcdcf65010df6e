"""The wording that summaries, notebook views and plots share."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from .._derive.contrast import Contrast
from .._plan.class_counts import RARE
from .._results.band import Band
from .._results.base import Row
from .._results.estimate import Comparison, Estimate
from .._results.permutation import PermutationResult
from .._results.provenance import Provenance
from .._results.texts import distinct, key_text
from .._results.validation import Validation
from .._sources.base import Source
from .counts import counted, each_side, is_gap
from .titles import capitalised, metric_title

#: What stands in for a column that came without a name, and so bears its argument's.
_UNNAMED = {
    "average_over": "the given groups",
    "between": "group",
    "by": "group",
    "first": "the first factor",
    "sample_weight": "the given weights",
    "second": "the second factor",
    "strata": "the given strata",
}
#: What a model is called that bears its argument's name.
THE_MODEL = "the model"
ADJUSTMENTS = {
    "holm": "Holm's method",
    "max_t": "the max-t method",
    "fdr_bh": "Benjamini and Hochberg's method",
}
#: A validation's other figures.
VALIDATION = {
    "apparent": "Apparent",
    "optimism": "Optimism",
    "corrected": "Corrected",
    "out_of_bag": "Out of bag",
    "point632plus": ".632+",
}
#: By kind of curve: what is across, and what is up.
_AXES = {
    "roc": ("False positive rate", "sensitivity"),
    "precision_recall": ("Recall", "precision"),
    "calibration": ("Predicted risk", "observed risk"),
    "net_benefit": ("Threshold", "net benefit"),
}


def called(name: Hashable) -> str:
    """A column, or the columns of one key."""
    if isinstance(name, tuple):
        return " and ".join(map(called, name))
    return _UNNAMED.get(str(name), str(name))


def model_name(model: Hashable) -> str:
    return THE_MODEL if model in ("y_pred", "y_score") else str(model)


def heading(name: Hashable) -> str:
    """A column of `by`, over its values."""
    return "Group" if name == "by" else str(name)


def band_kind(result: Row) -> str:
    return "simultaneous" if result.provenance.simultaneous else "pointwise"


def listing(pairs: Iterable[tuple[Any, Any]], sign: str = " = ") -> str:
    return ", ".join(f"{called(name)}{sign}{key_text(value)}" for name, value in pairs)


def contrast_of(result: Row) -> Contrast:
    assert result.provenance.contrast is not None
    return result.provenance.contrast


def value_title(result: Row, phrase: str) -> str:
    """For an axis. The phrase starts with the result's metric."""
    contrast = result.provenance.contrast
    return capitalised(phrase, result.metric) if contrast is None else f"{contrast.title} {phrase}"


def axis_titles(band: Band) -> tuple[str, str]:
    across, up = _AXES[band.kind]
    return across, value_title(band, up)


def curve_summary(band: Band) -> str:
    """Its area, or its slope and intercept; or nothing."""
    if band.area is not None and not math.isnan(band.area):
        name = "AUC" if band.kind == "roc" else "average precision"
        name += " difference" * (band.provenance.contrast is not None)
        return f"{name} {band.area:z.3f} ({band.area_low:z.3f} to {band.area_high:z.3f})"
    if band.slope is not None and not math.isnan(band.slope):
        return f"slope {band.slope:z.2f}, intercept {band.intercept:z.2f}"
    return ""


def sides(result: Comparison) -> tuple[str, str]:
    between = result.provenance.between
    prefix = "" if between is None else f"{called(between)} = "
    a, b = distinct(result.names)
    return prefix + a, prefix + b


def title(result: Row) -> str:
    subject = model_name(result.model)
    if isinstance(result, Comparison) and is_gap(result):
        a, b = sides(result)
        subject = f"{subject}, {a} {contrast_of(result).sign_in_words} {b}"
    group = f" ({listing(result.group)})" if result.group else ""
    return f"{metric_title(result)} of {subject}{group}"


def verdict(result: Comparison) -> str:
    """Which side is ahead, and whether the data bear that out."""
    (a, b), scale, contrast = sides(result), result.scale, contrast_of(result)
    lead, null = result.estimate - contrast.null, contrast.null_in_words
    if math.isnan(result.estimate) or math.isnan(result.low) or math.isnan(result.high):
        return ""
    if scale.ideal is not None:
        nearer = a if scale.merit(result.a.estimate) > scale.merit(result.b.estimate) else b
        sign = f"The ideal is {scale.ideal:g}" + (
            f", and the estimate of {nearer} is nearer to it." if lead else "."
        )
        sign += f" The interval and p-value are for the {contrast.name}, not for which is nearer."
    elif scale.higher_is_better is None:
        sign = (
            f"A {contrast.name} above {null} means that {a} is higher; the metric has no stated "
            "direction."
        )
    else:
        direction = f"{'higher' if scale.higher_is_better else 'lower'} is better"
        ahead = a if scale.merit(lead) > 0 else b
        claim = f"The estimate of {ahead} is ahead" if lead else "The estimates are equal"
        claim = claim if result.favours is None else f"The estimate favours {ahead}"
        sign = f"{claim} ({direction})."
    if result.low == result.high == contrast.null:
        return f"{sign} No resample of these rows tells them apart."
    if result.low <= contrast.null <= result.high:
        return f"{sign} The interval includes {null}, so the data leave the sign open."
    if result.p_value < 1 - result.confidence_level <= result.p_adjusted:
        return f"{sign} The interval excludes {null}, but the adjusted test leaves the sign open."
    return f"{sign} The interval excludes {null}."


def method_notes(result: Row, in_report: bool = False) -> list[str]:
    """What was resampled, what was held fixed and what was left out. A report leaves out the
    counts, which differ from row to row."""
    provenance = result.provenance
    notes = [
        resampled(result, in_report),
        _scope(provenance, isinstance(result, PermutationResult)),
    ]
    has_parts = provenance.between is not None and provenance.crossed is None
    if has_parts and not provenance.paired:
        notes.append("The gap is unpaired: the groups share no units.")
    elif has_parts and isinstance(result, Comparison) and not in_report:
        notes.append(_pairing(result))
    if result.n_events is not None and not provenance.censoring and not in_report:
        notes[0] += f" Events: {each_side(result, 'n_events')}."
    if provenance.omitted:
        rows = "Rows" if in_report else f"{result.n_omitted:,} rows"
        columns = "in all groups, " * bool(result.group) + listing(provenance.omitted, ": ")
        notes.append(f"{rows} omitted for missing values ({columns}).")
    if provenance.n_before_landmark:
        notes.append(
            f"{provenance.n_before_landmark:,} rows end by their landmark and do not count."
        )
    notes += provenance.notes
    if provenance.simultaneous:
        what = "rows and points" if provenance.contrast is None else f"{provenance.contrast.name}s"
        notes.append(f"The limits hold for all {what} of the call at once.")
    if result.n_skipped_groups and not in_report:
        notes.append(
            f"{result.n_skipped_groups:,} groups are skipped: the metric is undefined there."
        )
    if isinstance(result, Estimate) and not in_report:
        notes += _events(result) + _classes(result) + allowance_notes([result])
    if result.n_undefined and not in_report:
        notes.append(f"{result.n_undefined:,} of {result.n_resamples:,} resamples are undefined.")
    if result.warning and not in_report:
        notes.append(f"Warning: {result.warning}.")
    return notes


def allowance_notes(results: Sequence[Estimate]) -> list[str]:
    """Names the limits that lie more than twice as far out as the data alone would put them."""
    which = [
        [(one.diagnostics.low_allowance or 0) > 0.5, (one.diagnostics.high_allowance or 0) > 0.5]
        for one in results
    ]
    if not (count := sum(map(any, which))):
        return []
    cause = "an allowance for what the sample may lack, more than by the data"
    if len(results) > 1:
        return [f"In {count} of these rows a limit is set by {cause}."]
    if all(which[0]):
        return [f"Both limits are set by {cause}."]
    return [f"The {'lower' if which[0][0] else 'upper'} limit is set by {cause}."]


def validation_notes(result: Validation) -> list[str]:
    notes = [
        f"The estimator was refitted on {result.n_resamples:,} resamples of {result.n_rows:,} "
        f"rows, seed {result.seed}."
    ]
    notes += [f"{result.n_failed:,} fits failed."] * bool(result.n_failed)
    undefined = f"{result.n_undefined:,} resamples have an undefined score."
    return notes + [undefined] * bool(result.n_undefined)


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
    if result.diagnostics.n_competing is None:
        return []
    if result.horizon is None and not result.group and not is_gap(result):
        return []
    scopes = ["In this group" if result.horizon is None else f"By {result.horizon:g}"]
    if isinstance(result, Comparison) and is_gap(result):
        start = "In" if result.horizon is None else f"{scopes[0]}, in"
        scopes = [f"{start} {side}" for side in sides(result)]
    return [
        f"{scope}: {counts.n_events:,} events, {counts.n_competing:,} competing events and "
        f"{counts.n_censored:,} censored."
        for scope, counts in zip(scopes, (one.diagnostics for one in counted(result)))
    ]


def _classes(result: Estimate) -> list[str]:
    counts = result.diagnostics
    if not counts.n_rare_classes and not counts.n_unpredicted_classes:
        return []
    never = f", and {counts.n_unpredicted_classes:,} are never predicted"
    return [
        f"Of {counts.n_classes:,} classes, {counts.n_rare_classes:,} have fewer than {RARE} rows"
        f"{never if counts.n_unpredicted_classes else ''}."
    ]


def resampled(result: Row, in_report: bool) -> str:
    provenance = result.provenance
    units = "rows" if in_report else f"{each_side(result, 'n_rows')} rows"
    if provenance.crossed is not None:
        units = called((provenance.cluster, provenance.crossed)) + f" ({units})" * (not in_report)
    elif provenance.cluster is not None:
        of_what = f" of {called(provenance.cluster)}" * (
            provenance.cluster not in ("cluster", "time")
        )
        clusters = provenance.scheme.unit_noun + of_what
        units = clusters if in_report else f"{result.n_units:,} {clusters} ({units})"
    if provenance.strata:
        units += f" within {called(provenance.strata)}"
    seed = "" if result.seed is None else f", seed {provenance.seed if in_report else result.seed}"
    count = f"{result.n_resamples:,}"
    if isinstance(result, PermutationResult):
        moves = provenance.scheme.noun
        taken = f"All {count} {moves} (exact)" if result.exact else f"{count} {moves}"
        tail = f"{'' if result.exact else seed}; alternative: {result.alternative}."
        return f"{moves.capitalize() if in_report else taken} over {units}{tail}"
    method = getattr(result, "method", "")
    if method == "jackknife":
        return f"The jackknife over {units}, with Student's t."
    if provenance.formula is not None:
        return f"{provenance.formula}'s formula, with the {units} taken as independent."
    return f"{count} {provenance.scheme.noun} of {units}, {method} interval{seed}."


def _scope(provenance: Provenance, is_test: bool) -> str:
    sources = [Source.named(name) for name in provenance.sources]
    varied = [] if is_test else [source.sentence for source in sources if source.sentence]
    varied += [f"Censoring ({provenance.censoring}) is estimated again in each."] * bool(
        provenance.censoring
    )
    varied += [f"Weighted by {called(provenance.sample_weight)}."] * (
        provenance.sample_weight is not None
    )
    varied += [f"Averaged over {called(provenance.average_over)}."] * (
        provenance.average_over is not None
    )
    fixed = min(
        filter(None, (one.leaves_fixed for one in sources)), default="the fitted predictions"
    )
    return " ".join(
        [
            *varied,
            f"Held fixed: {fixed}{' and the size of each stratum' * bool(provenance.strata)}.",
        ]
    )
