"""The heading and the provenance that all reports share."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._base.records import objects
from .._base.types import Array
from .._derive.contrast import Contrast
from .._design.design import nests
from .._inputs.column import Column
from .._inputs.keys import in_words
from .._plan.census import Census, cases_of, once_each
from .._plan.layout import Layout
from .._plan.plan import Plan
from .._results.provenance import Provenance
from .._results.rows import Heading, Levels, Names
from .._results.texts import pair_texts
from .._sources.base import Source
from .._study import Study


def for_each_group(by_column: Array, study: Study) -> Array:
    """From values by column to values by row of the report."""
    return by_column if study.design.n_groups == 1 else np.tile(by_column, study.design.n_groups)


def heading_of(
    study: Study, layout: Layout, census: Census, models: Array | None = None
) -> Heading:
    """`census` is by row of the report. `models` replaces the scores' own names."""
    scores, seeds = layout.scores, study.design.seeds
    if not study.is_seeded:
        seeds = np.array([np.nan])
    elif seeds[0] < 1 << 63:
        seeds = seeds.astype(np.int64)
    times = () if study.follow_up is None else study.follow_up.horizons
    horizons = [np.inf if score.horizon is None else times[score.horizon] for score in scores]
    horizons = [horizon if horizon < np.inf else np.nan for horizon in horizons]
    group = np.arange(study.design.n_groups).repeat(len(layout))
    labels, cutoffs = layout.labels, [score.metric.cutoff for score in scores]
    has_thresholds = len({one for one in cutoffs if one == one}) > 1
    return Heading(
        group=group,
        model=for_each_group(model_names(layout) if models is None else models, study),
        metric=for_each_group(layout.by_column([score.metric.label for score in scores]), study),
        horizon=for_each_group(layout.by_column(horizons, float), study),
        seed=seeds[group],
        n_rows=census.n_rows,
        n_events=census.n_positives if census.events is None else census.events.n_events,
        n_units=census.n_units,
        n_omitted=study.dataset.n_omitted[group],
        n_skipped_groups=census.n_skipped_groups,
        label=None if labels is None else for_each_group(labels, study),
        threshold=for_each_group(layout.by_column(cutoffs, float), study)
        if has_thresholds
        else None,
    )


def model_names(layout: Layout) -> Array:
    return layout.by_column([score.model for score in layout.scores])


def pair_names(names: Names, contrast: Contrast) -> Array:
    return objects(pair_texts(zip(names.a.tolist(), names.b.tolist()), contrast.sign, str))


def levels_of(study: Study, plan: Plan, n_rows: int) -> Levels:
    options = study.options
    return Levels(
        objects([options.method]).repeat(n_rows),
        np.full(n_rows, float(options.confidence_level)),
        np.full(n_rows, plan.scheme.n_resamples),
    )


def provenance_of(
    study: Study,
    plan: Plan,
    formula: str | None = None,
    contrast: Contrast | None = None,
    adjust: str | None = None,
) -> Provenance:
    dataset, sources = study.dataset, Source.all_in(plan)
    of_sources = (note for source in sources for note in source.notes(study, plan))
    notes = [*dataset.notes, *dict.fromkeys([*of_sources, *_of_design(study, plan)]), *plan.notes]
    if dataset.survival is not None and (follow_up := study.follow_up) is not None:
        cases = cases_of(study.design, follow_up.time, follow_up.status)
        copies = dataset.copies() if cases is None else once_each(cases)
        notes.append(dataset.survival.describe(bool(dataset.keys), copies))
    if plan.census.prevalence is not None:
        notes.append("Events count clusters, not rows, since each cluster has one outcome.")
    if dataset.frequency is not None:
        counts = in_words([dataset.frequency], "the given frequencies")
        notes.append(f"Rows are counted by {counts}.")
    if called := [
        metric.label.replace("<lambda>", "the custom score")
        for metric in study.metrics
        if metric.function is not None
    ]:
        notes.append(f"Computed in Python on each resample: {', '.join(called)}.")
    return Provenance(
        scheme=plan.scheme.for_results(),
        formula=formula,
        contrast=contrast,
        cluster=_name(dataset.cluster),
        crossed=_name(dataset.crossed),
        strata=tuple(column.name for column in dataset.strata),
        sample_weight=dataset.sample_weight and dataset.sample_weight.name,
        average_over=_name(dataset.average_over),
        between=_name(dataset.between),
        paired=not dataset.between or study.design.clusters_span_parts(),
        sources=tuple(source.name for source in sources),
        simultaneous=study.options.simultaneous,
        censoring=None if dataset.survival is None else dataset.survival.describe_censoring(),
        omitted=tuple(dataset.omitted_by_column.items()),
        n_before_landmark=int(dataset.n_before_landmark.sum()),
        notes=tuple(notes),
        adjust=adjust,
        seed=study.seed if study.is_seeded else None,
    )


def _of_design(study: Study, plan: Plan) -> Iterator[str]:
    dataset, design = study.dataset, study.design
    if design.fold is not None and not plan.scheme.is_permutation:
        is_drawn = nests(design.fold, design.cluster) or nests(design.fold, design.level)
        if not is_drawn:
            groups = in_words(dataset.average_over, "the average")
            yield f"Held fixed too: the groups of {groups}, so the interval is for these alone."
    if dataset.blocks is not None and plan.scheme.is_permutation:
        time = in_words(dataset.cluster, "time")
        yield f"Each cluster is a block of consecutive values of {time}."
    if dataset.groups is not None and dataset.groups.weight is not None:
        column = dataset.group_weight
        weight = "rows" if column is None else f"total {in_words([column], 'weight')}"
        yield f"Each group of the average counts by its {weight}."


def _name(columns: Sequence[Column]) -> Any:
    names = tuple(column.name for column in columns)
    return names if len(names) > 1 else next(iter(names), None)
