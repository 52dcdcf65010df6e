"""What the rest of the package needs to know about a metric."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

#: What the outcome and the prediction must be.
Takes: TypeAlias = Literal[
    "scores",  # classes; anything ordered
    "probabilities",  # classes; from 0 to 1
    "odds",  # two classes; strictly between 0 and 1
    "labels",  # classes; classes, or scores and a threshold
    "risks",  # a censored outcome; anything ordered
    "numbers",  # finite numbers, both
    "ranks",  # anything ordered, both
    "values",  # no outcome; finite numbers
    "totals",  # no outcome; columns of finite numbers
    "texts",  # references; texts
    "anything",  # whatever a Python function takes
]
#: The rows whose independent units stand behind an estimate.
Support: TypeAlias = Literal[
    "all",
    "rarer_class",
    "positives",
    "negatives",
    "called_positive",
    "called_negative",
    "either_positive",
    "tail",
]
#: What a classifier is to give a metric.
Response: TypeAlias = Literal[
    "labels",  # from `predict`
    "probabilities",  # from `predict_proba`
    "margins",  # from `decision_function`
    "scores",  # probabilities if it has them, and otherwise margins
]
Average: TypeAlias = Literal["macro", "micro", "weighted"]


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
class Metric:
    """A metric with its settings, as the functions of `bootscore.metrics` give it."""

    #: The name of the native pass.
    name: str
    #: The name and settings, as results show them.
    label: str
    takes: Takes
    scale: Scale
    support: Support = "all"
    #: When the metric is undefined, to follow "it is undefined: ".
    undefined: str = "there are no rows with a positive weight"
    parameters: tuple[float, ...] = ()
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
    #: Whether it keeps probabilities off 0 and 1, by their column's precision.
    clips: bool = False
    #: A share of successes near 0 and 1, where Wilson's interval is joined to the bootstrap's.
    is_share: bool = False
    #: 1 for a mean of per-row values, 2 for the root of one, and otherwise 0.
    mean_power: int = 0
    #: Exactly successes over trials.
    is_proportion: bool = False
    is_multiclass: bool = False
    #: The same whichever class is positive.
    is_symmetric: bool = False
    #: Averaged over all of a censored outcome's horizons.
    integrates: bool = False
    #: Working memory in each thread, per row.
    scratch_bytes: int = 0
    #: How many values the pass gives.
    width: int = 1
    #: For each of those, the share of the supporting rows that stand behind it, if not all.
    support_by_point: tuple[float, ...] = ()
    function: Callable[..., Any] | None = None
    #: None if a user's function does not say.
    response: Response | None = "labels"
    #: From texts and their references to columns of statistics, and a note for the summary.
    statistics: Callable[..., Any] | None = None
    #: The function of scikit-learn that this is, or stands in for.
    twin: Callable[..., Any] | None = None

    @property
    def higher_is_better(self) -> bool | None:
        return self.scale.higher_is_better

    @property
    def range(self) -> tuple[float, float]:
        return self.scale.low, self.scale.high

    @property
    def needs_outcome(self) -> bool:
        return self.takes not in ("values", "totals", "anything")

    @property
    def takes_classes(self) -> bool:
        return self.takes in ("scores", "probabilities", "odds", "labels")

    @property
    def takes_text(self) -> bool:
        return self.takes in ("texts", "anything")

    @property
    def uses_only_order(self) -> bool:
        return self.takes in ("scores", "risks", "ranks")

    def __repr__(self) -> str:
        return f"<metric {self.label}>"
