"""The analysis of a batch of groups: replicates in, summaries out. It may run on a cluster."""

from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._design import Design
from .._inference.cautions import EXTREME_SURVIVAL
from .._inference.intervals import acceleration
from .._inference.multiplicity import bootstrap_max_t
from .._inference.summary import correlation, difference, sd_where_both, summarise
from .._replicates.batches import BATCH_BYTES
from .._replicates.engine import Values, evaluate
from .._replicates.plan import Plan, Request
from .._replicates.progress import Progress
from .._replicates.scores import Score
from .._replicates.workers import Workers
from .._types import Array, Fields, Floats

#: The prefix of a difference's fields, where they travel with those of its sides.
GAP = "gap:"


@dataclass(frozen=True)
class Recipe:
    scores: list[Score]
    request: Request
    method: str
    alpha: float
    keep_replicates: bool
    max_t: bool
    #: The columns to subtract, if any.
    pairs: tuple[Array, Array] | None
    #: With weights: for each of a part's values, the places of their shares and of the follow-up.
    checks: list[tuple[int, int]]


@dataclass(frozen=True)
class Batch:
    plans: list[Plan]
    basis: Fields
    gap_basis: Fields

    @property
    def design(self) -> Design:
        return self.plans[0].design

    def take(self, groups: range) -> "Batch":
        own = slice(groups.start, groups.stop)
        bases = (
            {name: values[own] for name, values in one.items()}
            for one in (self.basis, self.gap_basis)
        )
        return Batch([plan.take(groups) for plan in self.plans], *bases)


@dataclass(frozen=True)
class _Sampled:
    """By group and column."""

    estimate: Floats
    replicates: Floats
    #: For BCa: the jackknife's values, and by group the stratum of each.
    jackknife: tuple[Floats, Array] | None

    def minus(self, a: Array, b: Array) -> "_Sampled":
        size = np.maximum(np.abs(self.estimate[:, a]), np.abs(self.estimate[:, b]))

        def gaps(values: Floats) -> Floats:
            return difference(values[:, a], values[:, b], size[..., None])

        jackknife = self.jackknife and (gaps(self.jackknife[0]), self.jackknife[1])
        return _Sampled(gaps(self.estimate[..., None])[..., 0], gaps(self.replicates), jackknife)


def analyse(recipe: Recipe, batch: Batch, workers: Workers, progress: Progress) -> Fields:
    design, basis = batch.design, batch.basis
    n_sets = min(_core.JACKKNIFE_SIZE, int(design.sizes.max())) if recipe.method == "bca" else 0
    stretches = progress.split([recipe.request.stop, n_sets])
    values, replicates = _evaluate(
        recipe.scores, batch.plans, recipe.request, workers, stretches[0]
    )
    estimate = _by_column([score.estimate(values[score.plan].estimates) for score in recipe.scores])
    jackknife = (
        _jackknife(recipe.scores, batch.plans, n_sets, workers, stretches[1]) if n_sets else None
    )
    sampled = _Sampled(estimate, replicates, jackknife)
    if recipe.scores[0].metric.name == "calibration":
        # The curve's last third counts each bin's rows, which stand behind its points.
        sizes = estimate.reshape(len(estimate), len(recipe.scores), 3, -1)[:, :, [2, 2, 2]]
        basis = basis | dict.fromkeys("mr", np.fmin(sizes.reshape(estimate.shape), basis["m"]))
    if design.part is not None:
        basis = basis | {"gaps_follow": np.ones(estimate.shape, bool)}
    with np.errstate(all="ignore"):
        fields = _summarise(recipe, sampled, basis, workers)
        if 1 in values:
            fields["failure"] = np.full(estimate.shape, values[1].failure, object)
        checks = (
            _read_checks(recipe, values[0], batch.plans[0].follow_up is not None)
            if recipe.checks
            else {}
        )
        if recipe.pairs is None:
            return fields | checks
        a, b = recipe.pairs
        step = max(1, BATCH_BYTES // (32 * max(1, replicates[:, 0].size)))
        blocks = [
            _compare(
                replace(recipe, pairs=(a[at : at + step], b[at : at + step])),
                sampled,
                fields,
                {name: column[:, at : at + step] for name, column in batch.gap_basis.items()},
                workers,
            )
            for at in range(0, len(a), step)
        ]
        gaps = {
            name: np.concatenate([one.pop(name) for one in blocks], axis=1)
            for name in list(blocks[0])
        }
        if recipe.max_t:
            mean, sd = gaps["estimate"][0] + gaps["bias"][0], gaps["standard_error"][0]

            def null(rows: Array) -> Floats:
                drawn = sampled.minus(a[rows], b[rows]).replicates[0]
                return np.abs(drawn - mean[rows, None]) / sd[rows, None]

            gaps["p_adjusted"] = bootstrap_max_t(gaps["p_value"][0], null)[None]
    if "failure" in fields:
        gaps["failure"] = fields["failure"][:, a]
    for name, column in checks.items():
        worse = np.minimum if name in ("effective_n", "min_censoring_survival") else np.maximum
        gaps[name] = worse(column[:, a], column[:, b])
    return fields | checks | {GAP + name: column for name, column in gaps.items()}


def _evaluate(
    scores: list[Score], plans: list[Plan], request: Request, workers: Workers, progress: Progress
) -> tuple[dict[int, Values], Floats]:
    """Each plan's values, and the scores' replicates."""
    # A Python function costs about a thousand native passes.
    stretches = progress.split([len(plans[0].tasks), 1000 * len(plans[1].tasks)])
    values = {
        number: evaluate(plan, request, workers, stretches[number])
        for number, plan in enumerate(plans)
        if plan.tasks
    }
    return values, _by_column(
        [
            score.replicates(values[score.plan].replicates, plans[0].design, request)
            for score in scores
        ]
    )


def _by_column(by_score: list[Floats]) -> Floats:
    """From arrays by group, part and value to one by group and column."""
    joined = by_score[0] if len(by_score) == 1 else np.concatenate(by_score, axis=2)
    return joined.reshape(len(joined), joined.shape[1] * joined.shape[2], *joined.shape[3:])


def _jackknife(
    scores: list[Score], plans: list[Plan], size: int, workers: Workers, progress: Progress
) -> tuple[Floats, Array]:
    design, request = plans[0].design, Request("jackknife", size, 0, size)
    n_sets, flat = _core.layouts(Plan(design), request)
    strata = np.zeros((design.n_groups, size), np.intp)
    strata[np.arange(size) < n_sets[:, None]] = flat
    return _evaluate(scores, plans, request, workers, progress)[1], strata


def _summarise(recipe: Recipe, sampled: _Sampled, basis: Fields, workers: Workers) -> Fields:
    shape = sampled.estimate.shape
    kept = {"replicates": sampled.replicates} if recipe.keep_replicates else {}
    if not recipe.request.stop:
        return kept | {"estimate": sampled.estimate, "n_undefined": np.zeros(shape, np.int64)}
    basis = {name: values.ravel() for name, values in basis.items()}
    if sampled.jackknife is not None:
        values, strata = sampled.jackknife
        basis["acceleration"] = acceleration(
            values.reshape(-1, values.shape[-1]), strata.repeat(shape[1], axis=0)
        )
    rows = sampled.replicates.reshape(-1, recipe.request.stop)
    flat = summarise(
        sampled.estimate.ravel(), rows, basis, recipe.method, recipe.alpha, workers.count
    )
    return kept | {name: column.reshape(shape) for name, column in flat.items()}


def _compare(
    recipe: Recipe, sampled: _Sampled, sides: Fields, basis: Fields, workers: Workers
) -> Fields:
    assert recipe.pairs is not None
    a, b = recipe.pairs
    differences = sampled.minus(a, b)
    least_error = np.full(differences.estimate.shape, np.nan)
    if "edge_error" in sides:
        # A group with a near-perfect score shows too little spread for a gap, as it would alone.
        near_edge, errors = (
            ~np.isnan(sides["edge_error"]),
            np.fmax(sides["edge_error"], sides["standard_error"]),
        )
        least_error = np.where(
            near_edge[:, a] | near_edge[:, b], np.hypot(errors[:, a], errors[:, b]), np.nan
        )
    least = {"least_error": least_error}
    gaps = least | _summarise(recipe, differences, basis | least, workers)
    if not recipe.request.stop:
        return gaps
    sd_a, sd_b = sides["standard_error"][:, a], sides["standard_error"][:, b]
    if (
        gaps["n_undefined"] != np.minimum(sides["n_undefined"][:, a], sides["n_undefined"][:, b])
    ).any():
        sd_a, sd_b = sd_where_both(sampled.replicates[:, a], sampled.replicates[:, b])
    gaps["correlation"] = correlation(sd_a, sd_b, gaps["standard_error"])
    gaps["win_rate"] = np.full(sd_a.shape, np.nan)
    for pair, columns in enumerate(zip(a, b)):
        scale = recipe.scores[columns[0] % len(recipe.scores)].metric.scale
        if scale.ideal is not None:
            wins = np.greater(
                *(scale.merit(sampled.replicates[:, column]) for column in columns)
            ).sum(axis=-1)
            gaps["win_rate"][:, pair] = wins / (recipe.request.stop - gaps["n_undefined"][:, pair])
        elif scale.higher_is_better is not None:
            gaps["win_rate"][:, pair] = gaps[
                "share_above" if scale.higher_is_better else "share_below"
            ][:, pair]
    return gaps


def _read_checks(recipe: Recipe, values: Values, is_censored: bool) -> Fields:
    shares, reach = np.array(recipe.checks).T
    fields = {
        "effective_n": _by_column([values.estimates[:, :, shares]]),
        "largest_weight_share": _by_column([values.estimates[:, :, shares + 1]]),
    }
    if is_censored:
        events, survival = (
            _by_column([values.replicates[:, :, place]]) for place in (reach, reach + 1)
        )
        # Harrell's C has no censoring weights, so they cannot be extreme.
        weighted = [
            one.metric.name != "harrell_c" for one in recipe.scores for _ in range(one.metric.width)
        ]
        eventless, extreme = (
            events == 0,
            (survival < EXTREME_SURVIVAL) & np.resize(weighted, (survival.shape[1], 1)),
        )
        fields["min_censoring_survival"] = np.fmin.reduce(survival, axis=-1)
        fields |= {
            "n_without_events": eventless.sum(axis=-1),
            "n_extreme_weights": extreme.sum(axis=-1),
        }
        if recipe.keep_replicates:
            fields["flagged"] = eventless | extreme
    return fields
