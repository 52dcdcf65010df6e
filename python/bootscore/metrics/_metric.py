"""What the rest of the package needs to know about a metric."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from .._base.storage import stored_as
from .._base.types import Array
from ._kernel import Kernel

NO_ROWS = "there are no rows with a positive weight"

#: What the outcome and the prediction must be.
type Takes = Literal[
    "scores",  # classes; anything ordered
    "probabilities",  # classes; from 0 to 1
    "odds",  # two classes; strictly between 0 and 1
    "class_scores",  # classes; a column of numbers for each class
    "labels",  # classes; classes, or scores and a threshold
    "risks",  # a censored outcome; anything ordered
    "relevance",  # numbers from 0; anything ordered, within each query
    "numbers",  # finite numbers, both
    "ranks",  # anything ordered, both
    "values",  # no outcome; finite numbers
    "totals",  # no outcome; columns of finite numbers
    "texts",  # references; texts
    "anything",  # whatever a Python function takes
    "parts",  # whatever the metrics that it is made of take
]
#: What a classifier is to give a metric.
type Response = Literal[
    "labels",  # from `predict`
    "probabilities",  # from `predict_proba`
    "margins",  # from `decision_function`
    "scores",  # probabilities if it has them, and otherwise margins
    "risks",  # what a survival estimator ranks by
]
type Average = Literal["macro", "micro", "weighted", "samples", "each"]


class Need(NamedTuple):
    """Metrics with one need read the same columns of a fit."""

    response: Response | None
    #: Whether only the order of the rows within each column matters.
    ranks_rows: bool = False
    takes_odds: bool = False


@stored_as("scale")
@dataclass(frozen=True)
class Scale:
    """A metric's range and direction. Results keep this, and never a user's function."""

    low: float = -np.inf
    high: float = np.inf
    higher_is_better: bool | None = None
    #: The best value, for a metric that can miss it on both sides.
    ideal: float | None = None

    @property
    def has_direction(self) -> bool:
        return self.higher_is_better is not None or self.ideal is not None

    def merit(self, values: Any) -> Any:
        """Values turned so that higher is better; NaN without a direction."""
        if self.ideal is not None:
            return -np.abs(values - self.ideal)
        return values * {True: 1.0, False: -1.0, None: np.nan}[self.higher_is_better]


@dataclass(frozen=True)
class Curve:
    """Where a curve's points are: at `x`, or where another kernel puts them on the data."""

    n_points: int
    x: tuple[float, ...] = ()
    x_kernel: Kernel | None = None


@dataclass(frozen=True)
class Metric:
    """A metric with its settings, as the functions of `bootscore.metrics` give it."""

    #: The name and settings, as results show them.
    label: str
    takes: Takes
    scale: Scale
    #: None for a Python function.
    kernel: Kernel | None
    #: When the metric is undefined, to follow "it is undefined: ".
    undefined: str = NO_ROWS
    _: KW_ONLY

    # How its columns are read.
    threshold: float | None = None
    average: Average | None = None
    labels: tuple[Any, ...] | None = None
    pos_label: Any = None
    #: What a class's score of 0/0 counts as; by default 0 in an average, and otherwise undefined.
    zero_division: float | None = None
    #: Whether each of `labels` counts in an average even if no row holds it, as in scikit-learn.
    counts_absent_labels: bool = False
    #: The risks, in rising order, with which the pass compares a prediction.
    cutoffs: tuple[float, ...] = ()
    #: Those between its bins, if it has any.
    edges: tuple[float, ...] = ()
    #: Whether an outcome of zero leaves it without a value.
    divides_by_outcome: bool = False
    #: Whether it keeps probabilities off 0 and 1, by their column's precision.
    clips: bool = False
    #: Whether it takes a column for each of several classes, and its scale if that then differs.
    is_multiclass: bool = False
    multiclass_scale: Scale | None = None
    #: The same whichever class is positive.
    is_symmetric: bool = False

    #: Whether of several classes it takes only the likeliest, and its risk.
    takes_top_label: bool = False
    #: Whether the classes' order matters.
    is_ordinal: bool = False
    #: For a list of thresholds, the metric at each.
    variants: tuple[Metric, ...] = ()
    #: What its values are of, if it has several and is no curve.
    each: tuple[Any, ...] = ()

    # What Python does before and after the pass, or in its place.
    #: From a matrix of class scores, and some classes for each row, to a column for each of those
    #: and any further ones: what the kernel needs to score a row as of each class.
    for_classes: Callable[[Array, Array], list[Array]] | None = None
    #: From each item's numbers of samples and of successes to its score.
    of_samples: Callable[[Array, Array], Array] | None = None
    #: From texts and their references to columns of statistics, and a note for the summary.
    statistics: Callable[..., Any] | None = None
    #: From the totals of such columns to the score.
    of_totals: Callable[..., Any] | None = None
    #: The metrics that it is made of, and its function of an array by metric and replicate.
    parts: tuple[Metric, ...] = ()
    of_parts: Callable[[Array], Array] | None = None
    function: Callable[..., Any] | None = None
    #: What a classifier is to give that function; None if it does not say.
    function_needs: Response | None = None
    #: The function of scikit-learn that this is, or stands in for.
    twin: Callable[..., Any] | None = None

    # What kind of number it is.
    #: Exactly successes over trials.
    is_proportion: bool = False
    #: A mean of the classes' own scores, even without an `average`.
    is_balanced: bool = False
    #: The mean of the prediction, so that its values tell its range.
    is_mean_of_values: bool = False
    #: A value of the scores, so that more than their order matters.
    is_threshold: bool = False
    #: Whether it is read at one point of a curve, and so jumps as rows pass that.
    is_a_point: bool = False
    #: The largest of its `deviations`, and not the sum of their sizes.
    is_a_maximum: bool = False
    #: How much of its bias the replicates show.
    bias_shown: float = 1.0
    #: If it passes all bounds as a divisor falls to zero, its value where the two are even.
    quotient_unit: float | None = None
    is_correlation: bool = False
    #: For the size of some signed deviations, which noise can only raise: a metric whose values
    #: are those.
    deviations: Metric | None = None
    #: An interval wholly below this suggests that the score is upside down.
    reversed_below: float = -np.inf
    #: Averaged over all of a censored outcome's horizons.
    integrates: bool = False
    #: What it weights by the inverse chance of escaping censoring.
    censoring_weights: Literal["rows", "pairs"] | None = "rows"
    curve: Curve | None = None
    #: Working memory in each thread, per row.
    scratch_bytes: int = 0
    _name: str | None = None

    @property
    def name(self) -> str:
        """That of its function in `bootscore.metrics`."""
        return self._name or self.label.partition("(")[0]

    def renamed(self, label: str) -> Metric:
        return replace(self, label=label, _name=self.name)

    @property
    def leaves(self) -> list[Metric]:
        """The metrics that read columns for it."""
        return [leaf for part in self.parts for leaf in part.leaves] or [self]

    @property
    def width(self) -> int:
        """How many values it has."""
        return (len(self.each) or 1) if self.curve is None else self.curve.n_points

    @property
    def response(self) -> Response | None:
        """What a classifier is to give it."""
        if self.parts:
            needs = [part.response for part in self.parts]
            return "probabilities" if "probabilities" in needs else needs[0]
        if self.takes == "anything":
            return self.function_needs
        if self.takes == "risks":
            return "risks"
        if self.takes in ("probabilities", "odds"):
            return "probabilities"
        is_graded = (
            self.takes in ("scores", "class_scores", "relevance") or self.threshold is not None
        )
        return "scores" if is_graded else "labels"

    @property
    def need(self) -> Need:
        mixes_columns = self.average in ("micro", "samples")
        takes_odds = any(one.takes == "odds" for one in self.leaves)
        return Need(self.response, self.uses_only_order and not mixes_columns, takes_odds)

    @property
    def cutoff(self) -> float:
        """Its one threshold; NaN without one."""
        own = self.cutoffs if self.threshold is None else (self.threshold,)
        return own[0] if len(own) == 1 else np.nan

    @property
    def is_quantile(self) -> bool:
        return any(one.takes == "values" and not one.is_mean_of_values for one in self.leaves)

    @property
    def may_be_a_value(self) -> bool:
        """Whether it may be one of the per-row values, as a quantile is."""
        return self.is_quantile or self.takes == "anything"

    @property
    def averages_classes(self) -> bool:
        return self.is_balanced or self.average == "macro"

    @property
    def higher_is_better(self) -> bool | None:
        return self.scale.higher_is_better

    @property
    def range(self) -> tuple[float, float]:
        return self.scale.low, self.scale.high

    @property
    def needs_outcome(self) -> bool:
        return any(one.takes not in ("values", "totals", "anything") for one in self.leaves)

    @property
    def takes_classes(self) -> bool:
        kinds = ("scores", "probabilities", "odds", "class_scores", "labels")
        return any(one.takes in kinds for one in self.leaves)

    @property
    def has_positive_class(self) -> bool:
        """Whether, of two classes, it tells the positive one from the other."""
        first = self.leaves[0]
        is_for_two = first.takes in ("scores", "probabilities", "odds", "labels")
        return is_for_two and first.average is None and not first.is_symmetric

    @property
    def takes_label_sets(self) -> bool:
        """Whether it can score a multilabel outcome."""
        is_by_label = self.average is not None and self.takes in ("labels", "scores")
        return is_by_label or (self.is_symmetric and self.is_proportion)

    @property
    def takes_text(self) -> bool:
        return self.takes in ("texts", "anything")

    @property
    def uses_only_order(self) -> bool:
        kinds = ("scores", "risks", "ranks", "relevance")
        return all(one.takes in kinds and not one.is_threshold for one in self.leaves)

    @property
    def is_smooth(self) -> bool:
        """Whether leaving out a unit shows that unit's share of the variance."""
        return not (self.is_quantile or self.is_threshold or self.is_a_point or self.deviations)

    def __repr__(self) -> str:
        return f"<metric {self.label}>"
