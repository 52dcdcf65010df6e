"""Estimates and comparisons of a study's scores, as arrays by group and column."""

import numpy as np

from .._inference.basis import Columns
from .._inference.formulas import add_delong, add_wilson
from .._inputs.encoded import Encoded
from .._inputs.predictions import Model
from .._replicates.batches import in_batches
from .._replicates.budget import reserve
from .._replicates.engine import estimates
from .._replicates.progress import progress_bar
from .._replicates.scores import add_scores
from .._replicates.study import Study
from .._types import Array, Fields, Floats
from .batch import GAP, Batch, Recipe, analyse


class Estimation:
    def __init__(self, study: Study, models: list[Model]) -> None:
        self.study, self._plans = study, study.new_plans()
        bca = study.options.method == "bca"
        scored = [
            one
            for model in models
            for metric in study.metrics
            for one in add_scores(self._plans, study.encoder, model, metric, bca)
        ]
        self.scores, self.encodings = (
            [score for score, _ in scored],
            [encoded for _, encoded in scored],
        )
        self.columns = Columns(study.design, study.follow_up, scored)

    def run(self, pairs: tuple[Array, Array] | None = None) -> tuple[Fields, Fields]:
        """The fields of the columns, and of the differences between `pairs` of them."""
        study, options = self.study, self.study.options
        n_columns = len(self.columns) + (0 if pairs is None else len(pairs[0]))
        checks = self._add_checks()
        workers = reserve(study, self._plans, n_columns)
        basis = self.columns.basis()
        self._check_method(basis, pairs is not None)
        gap_basis = {} if pairs is None else self.columns.gap_basis(basis, *pairs)
        alpha, max_t = 1 - float(options.confidence_level), options.adjust == "max_t"
        recipe = Recipe(
            self.scores,
            study.bootstrap(),
            options.method,
            alpha,
            options.keep_replicates,
            max_t,
            pairs,
            checks,
        )
        whole = Batch(list(self._plans), basis, gap_basis)
        with progress_bar(options.progress) as progress:
            fields = in_batches(
                analyse, recipe, whole, n_columns * study.n_resamples, workers, progress
            )
        gaps = {
            name.removeprefix(GAP): fields.pop(name)
            for name in list(fields)
            if name.startswith(GAP)
        }
        fields, gaps = basis | fields, gap_basis | gaps
        if options.is_analytic:
            with np.errstate(all="ignore"):
                if options.method == "wilson":
                    add_wilson(fields, alpha)
                else:
                    add_delong(study.design, self.encodings, fields, gaps, pairs, alpha)
        return fields, gaps

    def prevalence(self) -> Floats:
        """By group and score, the weighted share of positives."""
        plan = self.study.new_plans()[0]
        # Treating everyone at a threshold of 0 has that share as its net benefit.
        everyone = Encoded(
            "net_benefit", (0.0,), self.encodings[0].outcome, [np.zeros(plan.design.n_rows)]
        )
        for score in self.scores:
            plan.add(everyone, horizon=score.horizon)
        return estimates(plan)[:, 0]

    def _check_method(self, basis: Fields, is_comparison: bool) -> None:
        method, censored = self.study.options.method, self.study.follow_up is not None
        for number, (score, encoded) in enumerate(zip(self.scores, self.encodings)):
            if method == "delong" and (encoded.kernel != "auc" or censored):
                raise ValueError(
                    "method='delong' is for the AUC of two uncensored classes, not "
                    f"{score.metric.label}; use the default method"
                )
            if method == "wilson" and (
                censored or is_comparison or not basis["is_proportion"][:, number].all()
            ):
                raise ValueError(
                    "method='wilson' is for one uncensored proportion, such as recall, not "
                    f"{'a difference in ' * is_comparison}{score.metric.label}; use the default"
                )

    def _add_checks(self) -> list[tuple[int, int]]:
        """Add the passes that describe the weights, and give their places for each value."""
        follow_up, native = self.study.follow_up, self._plans[0]
        if follow_up is None and self.study.design.weight is None:
            return []
        needs = [
            (follow_up and follow_up.horizon_of(score.horizon), score.metric.takes == "risks")
            for score in self.scores
        ]
        places = {}
        for horizon, of_cases in dict.fromkeys(needs):
            shares = reach = native.add(
                Encoded("weight_shares", (), None, [], width=2), horizon=horizon, period=0
            )
            if horizon is not None:
                kernel = "follow_up_of_cases" if of_cases else "follow_up"
                reach = native.add(Encoded(kernel, (), None, [], width=2), horizon=horizon)
            places[horizon, of_cases] = shares.start, reach.start
        return [
            places[need]
            for need, score in zip(needs, self.scores)
            for _ in range(score.metric.width)
        ]
