"""Estimates and comparisons of a study's scores, as arrays by group and column.

A group's *columns* are its parts, each with every value of every score.
"""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._inference import delong
from .._inference.cautions import EXTREME_SURVIVAL
from .._inference.intervals import acceleration, normal_limits, normal_p_value, wilson_limits
from .._inference.multiplicity import bootstrap_max_t
from .._inference.summary import correlation, difference, sd_where_both, summarise
from .._inference.units import Units
from .._inputs.encoding import Encoded
from .._inputs.predictions import Model
from .._inputs.survival import CASE, CENSORED
from .._replicates.engine import Values, evaluate
from .._replicates.plan import Plan, Request
from .._replicates.progress import Progress, progress_bar
from .._replicates.scores import Score, add_scores
from .._replicates.study import Study
from .._replicates.workers import Workers
from .._types import Array, Fields, Floats
from .labelling import flatten

#: The prefix of a difference's fields, where they travel with those of its sides.
GAP = "gap:"


@dataclass(frozen=True)
class _Recipe:
    scores: list[Score]
    request: Request
    method: str
    alpha: float
    keep_replicates: bool
    max_t: bool
    #: The columns to subtract, if any.
    pairs: tuple[Array, Array] | None
    #: For each score, the places of its weights' shares and of its follow-up, where those apply.
    checks: list[tuple[slice, slice | None]]


@dataclass(frozen=True)
class _Batch:
    plans: list[Plan]
    basis: Fields
    gap_basis: Fields


class Estimation:
    def __init__(self, study: Study, models: list[Model]) -> None:
        self.study, self._plans = study, study.new_plans()
        bca = study.options.method == "bca"
        added = [
            one
            for model in models
            for metric in study.metrics
            for one in add_scores(self._plans, study.encoder, model, metric, bca)
        ]
        self.scores, self.encodings = (
            [score for score, _ in added],
            [encoded for _, encoded in added],
        )
        self.units = Units(study.design, study.follow_up)
        #: The score and the part of each column.
        widths = [score.metric.width for score in self.scores]
        self.score_of = np.tile(np.repeat(np.arange(len(widths)), widths), study.design.n_parts)
        self.part_of = np.repeat(np.arange(study.design.n_parts), sum(widths))

    def run(self, pairs: tuple[Array, Array] | None = None) -> tuple[Fields, Fields]:
        """The fields of the columns, and of the differences between `pairs` of them."""
        study, options = self.study, self.study.options
        self._check_method(pairs is not None)
        n_columns = len(self.score_of) + (0 if pairs is None else len(pairs[0]))
        checks = self._add_checks()
        study.reserve(self._plans, n_columns)
        basis = self._basis()
        gap_basis = {} if pairs is None else self._gap_basis(basis, *pairs)
        alpha, max_t = 1 - float(options.confidence_level), options.adjust == "max_t"
        recipe = _Recipe(
            self.scores,
            study.bootstrap(),
            options.method,
            alpha,
            options.keep_replicates,
            max_t,
            pairs,
            checks,
        )

        def batch_of(groups: range) -> _Batch:
            own = slice(groups.start, groups.stop)
            bases = (
                {name: values[own] for name, values in one.items()} for one in (basis, gap_basis)
            )
            return _Batch([plan.take(groups) for plan in self._plans], *bases)

        with progress_bar(options.progress) as progress:
            fields = study.in_batches(_analyse, recipe, batch_of, n_columns, progress)
        gaps = {
            name.removeprefix(GAP): fields.pop(name)
            for name in list(fields)
            if name.startswith(GAP)
        }
        fields, gaps = basis | fields, gap_basis | gaps
        if options.is_analytic:
            with np.errstate(all="ignore"):
                self._add_formulas(fields, gaps, pairs, alpha)
        return fields, gaps

    def prevalence(self) -> Floats:
        """By group and score, the weighted share of positives."""
        plan, encoded = self.study.new_plans()[0], self.encodings[0]
        for score in self.scores:
            # Treating everyone at a threshold of 0 has that share as its net benefit.
            everyone = Encoded(
                "net_benefit", (0.0,), encoded.outcome, [np.zeros(plan.design.n_rows)]
            )
            plan.add(everyone, horizon=score.horizon)
        return evaluate(plan, Request("bootstrap", 0, 0, 0), Workers(), Progress()).estimates[:, 0]

    def _check_method(self, is_comparison: bool) -> None:
        method = self.study.options.method
        for score, encoded in zip(self.scores, self.encodings):
            censored = self.study.follow_up is not None
            if method == "delong" and (encoded.kernel != "auc" or censored):
                raise ValueError(
                    f"method='delong' is for the AUC of two uncensored classes, not {score.metric.label}; use the default method"
                )
            if method == "wilson" and (not score.metric.is_proportion or censored or is_comparison):
                raise ValueError(
                    "method='wilson' is for one uncensored proportion, such as accuracy or recall, "
                    f"not {'a difference in ' * is_comparison}{score.metric.label}; use the default method"
                )

    def _add_checks(self) -> list[tuple[slice, slice | None]]:
        """Add the passes that describe the weights."""
        follow_up, native = self.study.follow_up, self._plans[0]
        if follow_up is None and self.study.design.weight is None:
            return []
        last = None if follow_up is None else int(np.argmax(follow_up.horizons))
        horizons = [last if score.horizon is None else score.horizon for score in self.scores]
        places = {}
        for horizon in dict.fromkeys(horizons):
            shares = native.add(
                Encoded("weight_shares", (), None, [], width=2), horizon=horizon, period=0
            )
            reach = (
                None
                if horizon is None
                else native.add(Encoded("follow_up", (), None, [], width=2), horizon=horizon)
            )
            places[horizon] = shares, reach
        return [places[horizon] for horizon in horizons]

    def _basis(self) -> Fields:
        """What is known of each column before any resampling."""
        design, units, follow_up = self.study.design, self.units, self.study.follow_up
        shape = (design.n_groups, design.n_parts)

        def by_score(cells: list[Floats]) -> Array:
            return np.array(cells).reshape(-1, *shape)[self.score_of, :, self.part_of].T

        def by_column(values: list[object]) -> Array:
            return np.array(values)[self.score_of][None].repeat(design.n_groups, axis=0)

        behind = [units.behind(*one) for one in zip(self.scores, self.encodings)]
        metrics = [score.metric for score in self.scores]
        basis = {
            "m": by_score([counts[0] for counts in behind]),
            "r": by_score([counts[1] for counts in behind]),
            "lowest": by_column([float(metric.scale.low) for metric in metrics]),
            "highest": by_column([float(metric.scale.high) for metric in metrics]),
            "is_share": by_column([metric.is_share for metric in metrics]),
            "is_auc": by_column([metric.name == "auc" for metric in metrics]),
            "lone_strata": units.has_lone_strata[:, None],
        }
        for name in ("n_rows", "n_units", "n_strata"):
            basis[name] = getattr(units, name).reshape(shape)[:, self.part_of].astype(np.int64)
        if follow_up is not None:
            for name, status in (("n_events", CASE), ("n_censored", CENSORED)):
                counts = [
                    units.rows((follow_up.time <= horizon) & (follow_up.status == status))
                    for horizon in follow_up.horizons
                ]
                last = np.argmax(follow_up.horizons)
                basis[name] = by_score(
                    [counts[last if one.horizon is None else one.horizon] for one in self.scores]
                ).astype(np.int64)
        return basis

    def _gap_basis(self, basis: Fields, a: Array, b: Array) -> Fields:
        gap = {
            name: basis[name][:, a]
            for name in ("n_rows", "n_units", "n_strata", "n_events", "n_censored")
            if name in basis
        }
        gap |= {
            "m": np.minimum(basis["m"][:, a], basis["m"][:, b]),
            "lowest": basis["lowest"][:, a] - basis["highest"][:, b],
            "highest": basis["highest"][:, a] - basis["lowest"][:, b],
            "is_share": np.zeros(gap["n_rows"].shape, bool),
            "lone_strata": basis["lone_strata"],
        }
        if self.study.design.part is None:
            for pair, (first, second) in enumerate(zip(a, b)):
                if self.scores[first].kind == self.scores[second].kind == "fixed":
                    differing = self.units.differing(self.encodings[first], self.encodings[second])
                    gap["m"][:, pair] = np.minimum(gap["m"][:, pair], differing)
            return gap
        gap |= {
            name: gap[name] + basis[name][:, b]
            for name in ("n_rows", "n_events", "n_censored")
            if name in gap
        }
        gap["n_units"] = self.units.in_either(self.part_of[a], self.part_of[b]).astype(np.int64)
        gap["n_strata"] = np.maximum(gap["n_strata"], basis["n_strata"][:, b])
        return gap

    def _add_formulas(
        self, fields: Fields, gaps: Fields, pairs: tuple[Array, Array] | None, alpha: float
    ) -> None:
        """Wilson's or DeLong's limits, which need no replicates."""
        design, estimate = self.study.design, fields["estimate"]
        if self.study.options.method == "wilson":
            fields["standard_error"] = np.sqrt(estimate * (1 - estimate) / fields["r"])
            limits = wilson_limits(estimate.ravel(), fields["r"].ravel(), alpha)
            fields["low"], fields["high"] = np.clip(limits, 0, 1).reshape(2, *estimate.shape)
            return
        terms = [delong.influence(design, encoded) for encoded in self.encodings]
        errors = np.stack([delong.standard_error(design, one) for one in terms], axis=-1).reshape(
            estimate.shape
        )
        fields["standard_error"] = errors
        if pairs is not None:
            a, b = pairs
            if design.part is None:
                gap_errors = np.hstack(
                    [
                        delong.standard_error(design, terms[one] - terms[other])
                        for one, other in zip(a, b)
                    ]
                )
            else:
                gap_errors = np.hypot(errors[:, a], errors[:, b])
            gaps |= {
                "standard_error": gap_errors,
                "p_value": normal_p_value(gaps["estimate"], gap_errors),
            }
            gaps |= {
                "correlation": correlation(errors[:, a], errors[:, b], gap_errors),
                "win_rate": np.full(gap_errors.shape, np.nan),
            }
        for one in filter(None, (fields, gaps)):
            limits = normal_limits(one["estimate"].ravel(), one["standard_error"].ravel(), alpha)
            one["low"], one["high"] = np.clip(
                limits.reshape(2, *one["estimate"].shape), one["lowest"], one["highest"]
            )


def _analyse(recipe: _Recipe, batch: _Batch, workers: Workers, progress: Progress) -> Fields:
    design, request = batch.plans[0].design, recipe.request
    jackknife_size = min(_core.JACKKNIFE_SIZE, int(design.sizes.max())) * (recipe.method == "bca")
    stretches = progress.split([request.stop, jackknife_size])
    values = _evaluate(batch.plans, request, workers, stretches[0])
    estimate = _columns([score.estimate(values[score.plan].estimates) for score in recipe.scores])
    replicates = _columns(
        [
            score.replicates(values[score.plan].replicates, design, request)
            for score in recipe.scores
        ]
    )
    jackknife = strata = None
    if jackknife_size:
        jackknife, strata = _jackknife(
            recipe.scores, batch.plans, jackknife_size, workers, stretches[1]
        )

    def summary(
        estimate: Floats,
        replicates: Floats,
        jackknife: Floats | None,
        basis: Fields,
        is_difference: bool,
    ) -> Fields:
        shape = estimate.shape
        fields = {"estimate": estimate, "n_undefined": np.zeros(shape, np.int64)}
        if request.stop:
            rate = (
                None
                if jackknife is None
                else acceleration(
                    jackknife.reshape(-1, jackknife_size), np.repeat(strata, shape[1], axis=0)
                )
            )
            rows = replicates.reshape(-1, request.stop)
            flat = summarise(
                estimate.ravel(),
                rows,
                flatten(basis, *shape),
                recipe.method,
                recipe.alpha,
                workers.count,
                rate,
                is_difference,
            )
            fields = {name: column.reshape(shape) for name, column in flat.items()}
        return fields | ({"replicates": replicates} if recipe.keep_replicates else {})

    with np.errstate(all="ignore"):
        basis = batch.basis
        if recipe.scores[0].metric.name == "calibration":
            basis = basis | dict.fromkeys(
                ("m", "r"), _bin_sizes(estimate, basis, len(recipe.scores))
            )
        fields = summary(estimate, replicates, jackknife, basis, False)
        checks = _read_checks(recipe, values[0]) if recipe.checks else {}
        if recipe.pairs is None:
            return fields | checks
        a, b = recipe.pairs
        size = np.maximum(np.abs(estimate[:, a]), np.abs(estimate[:, b]))
        of_a, of_b = replicates[:, a], replicates[:, b]
        differences = difference(of_a, of_b, size[..., None])
        gap_jackknife = (
            None
            if jackknife is None
            else difference(jackknife[:, a], jackknife[:, b], size[..., None])
        )
        gaps = summary(
            difference(estimate[:, a], estimate[:, b], size),
            differences,
            gap_jackknife,
            batch.gap_basis,
            True,
        )
        if request.stop:
            gaps |= _agreement(recipe, fields, gaps, of_a, of_b)
            if recipe.max_t:
                mean = gaps["estimate"] + gaps["bias"]
                gaps["p_adjusted"] = bootstrap_max_t(
                    gaps["p_value"][0], differences[0], mean[0], gaps["standard_error"][0]
                )[None]
        for name, column in checks.items():
            worse = np.minimum if name in ("effective_n", "min_censoring_survival") else np.maximum
            gaps[name] = worse(column[:, a], column[:, b])
    return fields | checks | {GAP + name: column for name, column in gaps.items()}


def _evaluate(
    plans: list[Plan], request: Request, workers: Workers, progress: Progress
) -> dict[int, Values]:
    # A Python function costs about a thousand native passes.
    stretches = progress.split([len(plans[0].tasks), 1000 * len(plans[1].tasks)])
    return {
        number: evaluate(plan, request, workers, stretches[number])
        for number, plan in enumerate(plans)
        if plan.tasks
    }


def _columns(by_score: list[Floats]) -> Floats:
    """From arrays by group, part and value to one by group and column."""
    joined = by_score[0] if len(by_score) == 1 else np.concatenate(by_score, axis=2)
    return joined.reshape(len(joined), joined.shape[1] * joined.shape[2], *joined.shape[3:])


def _jackknife(
    scores: list[Score], plans: list[Plan], size: int, workers: Workers, progress: Progress
) -> tuple[Floats, Array]:
    """The jackknife values by group, column and set, and each set's stratum by group."""
    design, request = plans[0].design, Request("jackknife", size, 0, size)
    values = _evaluate(plans, request, workers, progress)
    n_sets, flat = _core.layouts(Plan(design), request)
    strata = np.zeros((design.n_groups, size), np.intp)
    strata[np.arange(size) < n_sets[:, None]] = flat
    return _columns(
        [score.replicates(values[score.plan].replicates, design, request) for score in scores]
    ), strata


def _bin_sizes(estimate: Floats, basis: Fields, n_scores: int) -> Floats:
    """A calibration curve's last third counts each bin's rows, which stand behind its points."""
    thirds = estimate.reshape(len(estimate), n_scores, 3, -1)
    return np.minimum(np.nan_to_num(thirds[:, :, [2, 2, 2]]).reshape(estimate.shape), basis["m"])


def _agreement(recipe: _Recipe, sides: Fields, gaps: Fields, of_a: Floats, of_b: Floats) -> Fields:
    assert recipe.pairs is not None
    a, b = recipe.pairs
    sd_a, sd_b = sides["standard_error"][:, a], sides["standard_error"][:, b]
    if (
        gaps["n_undefined"] != np.minimum(sides["n_undefined"][:, a], sides["n_undefined"][:, b])
    ).any():
        sd_a, sd_b = sd_where_both(of_a, of_b)
    win_rate = np.full(sd_a.shape, np.nan)
    for pair, column in enumerate(a):
        scale = recipe.scores[column % len(recipe.scores)].metric.scale
        if scale.ideal is not None:
            wins = (scale.merit(of_a[:, pair]) > scale.merit(of_b[:, pair])).sum(axis=-1)
            win_rate[:, pair] = wins / (recipe.request.stop - gaps["n_undefined"][:, pair])
        elif scale.higher_is_better is not None:
            win_rate[:, pair] = gaps["share_above" if scale.higher_is_better else "share_below"][
                :, pair
            ]
    return {"correlation": correlation(sd_a, sd_b, gaps["standard_error"]), "win_rate": win_rate}


def _read_checks(recipe: _Recipe, values: Values) -> Fields:
    def gather(source: Floats, which: int, offset: int) -> Floats:
        widths = [score.metric.width for score in recipe.scores]
        places = np.repeat([check[which].start + offset for check in recipe.checks], widths)  # type: ignore[union-attr]
        return _columns([source[:, :, places]])

    fields = {
        "effective_n": gather(values.estimates, 0, 0),
        "largest_weight_share": gather(values.estimates, 0, 1),
    }
    if recipe.checks[0][1] is not None:
        eventless, survival = gather(values.replicates, 1, 0) == 0, gather(values.replicates, 1, 1)
        # Harrell's C has no censoring weights, so they cannot be extreme.
        weighted = np.resize(
            [
                one.metric.name != "harrell_c"
                for one in recipe.scores
                for _ in range(one.metric.width)
            ],
            survival.shape[1],
        )
        extreme = (survival < EXTREME_SURVIVAL) & weighted[:, None]
        fields["min_censoring_survival"] = np.fmin.reduce(survival, axis=-1)
        fields |= {
            "n_without_events": eventless.sum(axis=-1),
            "n_extreme_weights": extreme.sum(axis=-1),
        }
        if recipe.keep_replicates:
            fields["flagged"] = eventless | extreme
    return fields
