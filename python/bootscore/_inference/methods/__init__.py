"""The interval methods, by their value of `method=`."""

from .base import IntervalMethod
from .basic import Basic
from .bca import Bca
from .delong import DeLong
from .expanded import Expanded
from .normal import Normal
from .percentile import Percentile
from .wilson import Wilson

METHODS: dict[str, type[IntervalMethod]] = {
    "expanded": Expanded,
    "percentile": Percentile,
    "basic": Basic,
    "bca": Bca,
    "normal": Normal,
    "delong": DeLong,
    "wilson": Wilson,
}
