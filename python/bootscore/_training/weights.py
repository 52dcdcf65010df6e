"""Readies an estimator for `fit(X, y, sample_weight=...)`, or refuses one that would drop them."""

from collections.abc import Iterator, Mapping
from inspect import Parameter, signature
from typing import Any

from sklearn import get_config
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    BaggingClassifier,
    BaggingRegressor,
)
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object

from .._base.seeding import parts_of
from .inner_splits import grids_of

_NAME = "sample_weight"
#: Where a wrapper keeps the estimators whose predictions it uses.
_INNER = ("estimator", "base_estimator", "regressor", "final_estimator")
_ROUTE = "call sklearn.set_config(enable_metadata_routing=True)"


class _WeightedPipeline(Pipeline):  # type: ignore[misc]
    """Takes the weights under their plain name. Without metadata routing a search scores by no
    other, an ensemble hands on no other, and a `Pipeline` refuses that one."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Any:
        return super().fit(X, y, **self._by_step(sample_weight), **params)

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Any:
        return super().fit_transform(X, y, **self._by_step(sample_weight), **params)

    def _by_step(self, weight: Any) -> dict[str, Any]:
        last = self.steps[-1][1]
        return {
            f"{name}__{_NAME}": weight
            for name, step in (() if weight is None else self.steps)
            if _names_weights(getattr(step, "fit", None)) or (step is last and _predicts(step))
        }


def for_weights(estimator: Any) -> Any:
    """A clone that hands the weights to every part that can take them."""
    estimator, routes = clone(estimator), get_config()["enable_metadata_routing"]
    for part, settings in list(parts_of(estimator)):
        if routes:
            _request(part, settings)
        elif type(part) is Pipeline:
            part.__class__ = _WeightedPipeline
    _check(estimator, routes)
    return estimator


def _request(part: Any, settings: Mapping[str, Any]) -> None:
    """Ask for the weights wherever the user has not said whether to."""
    if isinstance(part, AdaBoostClassifier | AdaBoostRegressor):
        raise _refusal(part, "it has no metadata routing", "turn that off")
    if isinstance(part, FrozenEstimator):
        return
    for method in ("fit", "score"):
        ask = getattr(part, f"set_{method}_request", None)
        if ask and _names_weights(getattr(part, method, None)):
            requests = getattr(part._get_metadata_request(), method).requests
            if requests.get(_NAME, False) is None:
                ask(sample_weight=True)
    # Only what has splits routes to its scorer. "warn" is a default that is about to change.
    if "cv" in settings and (scoring := settings.get("scoring")) not in (None, "warn"):
        part.set_params(scoring=_requesting(scoring))


def _requesting(scoring: Any) -> Any:
    if isinstance(scoring, Mapping | list | tuple | set):
        return {name: _requesting(one) for name, one in _by_name(scoring).items()}
    scorer = get_scorer(scoring)
    is_unset = get_routing_for_object(scorer).score.requests.get(_NAME) is None
    if is_unset and hasattr(scorer, "set_score_request"):
        scorer.set_score_request(sample_weight=True)
    return scorer


def _check(part: Any, routes: bool) -> None:
    """The weights must reach whatever predicts, and the score by which a search chooses."""
    if isinstance(part, FrozenEstimator):
        return
    inner = list(_predictors_in(part))
    if not _names_weights(part.fit):
        kinds = [one.kind for one in signature(part.fit).parameters.values()]
        if not (inner or isinstance(part, Pipeline)) or Parameter.VAR_KEYWORD not in kinds:
            raise _refusal(part, "its fit has no such argument", "use an estimator that has")
        if isinstance(part, Pipeline) and not routes:
            raise _refusal(part, "it needs metadata routing", _ROUTE)
    if isinstance(part, BaggingClassifier | BaggingRegressor | AdaBoostRegressor):
        # They draw rows by their weights.
        return
    for one in inner:
        _check(one, routes)
        if isinstance(one, FrozenEstimator):
            continue
        if routes and not get_routing_for_object(one).consumes("fit", [_NAME]):
            raise _refusal(
                one, "it does not request it", "call its set_fit_request(sample_weight=True)"
            )
        if not routes and isinstance(part, CalibratedClassifierCV) and not _names_weights(one.fit):
            raise _refusal(one, "its calibration hands it on only by metadata routing", _ROUTE)
    if inner and hasattr(part, "cv") and hasattr(part, "scoring"):
        _check_scoring(part, routes)


def _check_scoring(search: Any, routes: bool) -> None:
    last = search.estimator
    while isinstance(last, Pipeline):
        last = last.steps[-1][1]
    for scorer in map(get_scorer, _by_name(search.scoring).values()):
        if scorer is None:
            takes_them = not hasattr(last, "score") or _names_weights(last.score)
        else:
            # Routing reaches no bare function.
            takes_them = _names_weights(getattr(scorer, "_score_func", None if routes else scorer))
        if not takes_them:
            remedy = "give it scoring=make_scorer(f), where f takes sample_weight"
            raise _refusal(search, "its scoring would ignore it", remedy)


def _predictors_in(part: Any) -> Iterator[Any]:
    if isinstance(part, Pipeline):
        found = [part.steps[-1][1]]
    else:
        # Not a forest's trees, which it makes and weights by itself.
        given = signature(type(part)).parameters
        found = [getattr(part, name, None) for name in _INNER if name in given]
        found += [
            one[-1] for one in getattr(part, "estimators", None) or () if isinstance(one, tuple)
        ]
    for grid in grids_of(vars(part)):
        options = (one for one in grid.values() if isinstance(one, list | tuple))
        found += [one for own in options for one in own if _predicts(one)]
    # The others are defaults, or placeholders for a search to fill.
    return (one for one in found if hasattr(one, "fit"))


def _by_name(scoring: Any) -> Mapping[str, Any]:
    if isinstance(scoring, list | tuple | set):
        return {name: name for name in scoring}
    return scoring if isinstance(scoring, Mapping) else {"score": scoring}


def _predicts(part: Any) -> bool:
    return hasattr(part, "predict")


def _names_weights(function: Any) -> bool:
    return function is not None and _NAME in signature(function).parameters


def _refusal(part: Any, reason: str, remedy: str) -> TypeError:
    return TypeError(
        f"{type(part).__name__} cannot take sample_weight: {reason}; {remedy}, or fit without "
        "weights and pass sample_weight= to ci or compare, which weights the scores alone"
    )
