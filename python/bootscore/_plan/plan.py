"""A call's whole plan."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from .._base.types import Array, Floats
from .._design.design import Design
from .._inputs.origin import Origin
from .._schemes.base import Scheme
from .census import Bounds, Census, Counter
from .fits import Fits
from .job import Job, Probing
from .layout import Layout, Score


@dataclass(frozen=True)
class Needs:
    """What an interval method asks to have drawn."""

    replicates: bool = True
    #: The most sets of units that a jackknife is to leave out.
    jackknife: int = 0
    #: Whether its sets must be single units, for which their strata make up.
    leaves_out_each: bool = False
    one_more: bool = False
    #: A small jackknife, wherever no failing unit can be made up.
    tails: bool = False
    #: Whatever the sources of variation ask for.
    sources: bool = False
    influence: bool = False


_REPLICATES = Needs()


@dataclass(frozen=True, eq=False)
class Pairs:
    """Column `a[i]` is contrasted with column `b[i]`, in each group."""

    a: Array
    b: Array
    census: Census

    def __len__(self) -> int:
        return len(self.a)


@dataclass(frozen=True, eq=False)
class Plan:
    jobs: dict[int, Job]
    layout: Layout
    census: Census
    bounds: Bounds
    pairs: Pairs | None = None
    needs: Needs = _REPLICATES
    #: How columns were read, for the summary.
    notes: tuple[str, ...] = ()
    #: By group and column, whether its model has no rows there, but only placeholders.
    is_absent: Array | None = None
    #: If the jobs' rows are not the user's. Only the report needs it.
    origin: Origin | None = None
    #: Those of the whole call, of which this may be a batch.
    n_all_groups: int = 1
    #: Whether it has several models, or groups of `between`, that may be set against each other.
    has_rivals: bool = False

    @classmethod
    def of(
        cls,
        jobs: dict[int, Job],
        layout: Layout,
        notes: Iterable[str] = (),
        needs: Needs = _REPLICATES,
        origin: Origin | None = None,
    ) -> Plan:
        first = next(iter(jobs.values()))
        counter = Counter(first.design)
        census, bounds = counter.census(layout, jobs, first.follow_up), counter.bounds(layout, jobs)
        return cls(
            jobs,
            layout,
            census,
            bounds,
            needs=needs,
            notes=tuple(notes),
            origin=origin,
            n_all_groups=first.design.n_groups,
        )

    def contrasting(self, a: Array, b: Array) -> Plan:
        census = Counter(self.design).census_of_pairs(self.census, self.layout, self.jobs, a, b)
        return replace(self, pairs=Pairs(a, b, census))

    def by_score(self, value_of: Callable[[Score], float]) -> Floats:
        """By group and column."""
        by_column = self.layout.by_column([value_of(one) for one in self.layout.scores], float)
        return by_column[None].repeat(self.design.n_groups, axis=0)

    def has_fits(self, kind: type[Fits]) -> bool:
        return any(isinstance(score.fits, kind) for score in self.layout.scores)

    def n_members(self, kind: type[Fits]) -> Floats:
        """By group and column. Infinite for a model whose fits are of another kind."""
        return self.by_score(
            lambda one: len(one.members) if isinstance(one.fits, kind) else math.inf
        )

    @property
    def design(self) -> Design:
        return next(iter(self.jobs.values())).design

    @property
    def scheme(self) -> Scheme:
        return next(iter(self.jobs.values())).scheme

    @property
    def probing(self) -> Probing | None:
        return next(iter(self.jobs.values())).probing

    @property
    def n_values(self) -> int:
        """Those of all tasks, in each part."""
        return sum(job.width for job in self.jobs.values())

    @property
    def n_results(self) -> int:
        """In each group."""
        return len(self.layout) + len(self.pairs or ())

    def take(self, groups: range) -> Plan:
        return replace(
            self,
            jobs={key: job.take(groups) for key, job in self.jobs.items()},
            census=self.census.take(groups),
            origin=None,
            is_absent=None
            if self.is_absent is None
            else self.is_absent[groups.start : groups.stop],
            bounds=self.bounds.take(groups),
            pairs=self.pairs and replace(self.pairs, census=self.pairs.census.take(groups)),
        )
