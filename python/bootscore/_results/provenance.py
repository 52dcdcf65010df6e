"""What a call resampled and what it held fixed, for summaries."""

from collections.abc import Hashable
from dataclasses import dataclass

from .._base.storage import stored_as
from .._derive.contrast import Contrast
from .._schemes.base import Scheme


@stored_as("provenance")
@dataclass(frozen=True, kw_only=True)
class Provenance:
    scheme: Scheme
    #: Whose formula gave the limits, if nothing was drawn.
    formula: str | None = None
    contrast: Contrast | None = None
    #: Column names, where those options were used.
    cluster: Hashable = None
    strata: tuple[Hashable, ...] = ()
    sample_weight: Hashable = None
    average_over: Hashable = None
    between: Hashable = None
    #: Whether the two sides of a comparison share units.
    paired: bool = True
    #: The names of the sources of variation.
    sources: tuple[str, ...] = ()
    #: How censoring was estimated.
    censoring: str | None = None
    #: Missing values by column, over the whole call.
    omitted: tuple[tuple[Hashable, int], ...] = ()
    n_before_landmark: int = 0
    #: How the input was read, in sentences.
    notes: tuple[str, ...] = ()
    adjust: str | None = None
    #: The call's seed, from which each group's is made.
    seed: int | None
    #: The name of the factor that crosses `cluster`.
    crossed: Hashable = None
    #: Whether side b is one that the user named.
    has_baseline: bool = False
    #: Whether the limits hold for all rows and points at once.
    simultaneous: bool = False
