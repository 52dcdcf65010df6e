"""The interval methods, by their value of `method=`."""

from ..sampling import Sampling
from .basic import Basic
from .bca import Bca
from .delong import DeLong
from .expanded import Expanded
from .jackknife import Jackknife
from .normal import Normal
from .percentile import Percentile
from .wilson import Wilson

METHODS: dict[str, type[Sampling]] = {
    "expanded": Expanded,
    "percentile": Percentile,
    "basic": Basic,
    "bca": Bca,
    "normal": Normal,
    "jackknife": Jackknife,
    "delong": DeLong,
    "wilson": Wilson,
}
