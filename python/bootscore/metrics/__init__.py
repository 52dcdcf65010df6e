"""The metrics. Pass a name, or call the function of that name to give it settings.

Decision metrics take predicted labels, or scores with `threshold=` (positive at or above it).
With several classes, `average=` is "macro", "micro" or "weighted", and `labels=` gives the classes
in the order of a prediction's columns. By default the columns' names tell, or else they are the
sorted labels of the full data.

Example:
    >>> import bootscore as bs
    >>> bs.metrics.f1(threshold=0.3)
    <metric f1(threshold=0.3)>
"""

from ._catalogue import *  # noqa: F403 (so that a new metric is listed in one place)
from ._catalogue import CATALOGUE as _CATALOGUE
from ._metric import Metric as Metric


def __dir__() -> list[str]:
    return ["Metric", "custom", "from_totals", *_CATALOGUE]
