"""What the engine is asked to do. `rust/binding/src/convert.rs` reads these attributes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from .._base.types import Array, Floats
from .._design.design import Design
from .._design.follow_up import FollowUp
from .._inputs.encoded import Encoded
from .._schemes.base import Scheme
from ..metrics._kernel import Kernel

if TYPE_CHECKING:
    from .stand_in import StandIn


@dataclass(frozen=True)
class Schedule:
    """The replicates b with (b // `run`) mod `period` = `phase`; with period 0, none."""

    period: int = 1
    phase: int = 0
    #: Whether the task counts, and then always, under a scheme that holds the fits fixed.
    counts_when_held: bool = True
    run: int = 1

    def includes(self, replicate: int) -> bool:
        return self.period > 0 and replicate // self.run % self.period == self.phase


ALWAYS, ON_THE_DATA = Schedule(), Schedule(0, counts_when_held=False)


@dataclass(frozen=True, eq=False)
class Task:
    """One pass of one kernel or Python function. It always gives its estimate."""

    kernel: Kernel | None
    function: Callable[..., Any] | None
    width: int
    #: Places among the job's columns.
    outcome: int | None
    predictions: tuple[int, ...]
    #: How many classes the outcome has; 0 if it is not of classes.
    n_classes: int
    #: The number of its horizon.
    horizon: int | None
    schedule: Schedule
    #: Its place among the job's tasks, and that of its values among the job's.
    number: int
    values: slice
    #: For each row, the row whose counts it takes, if not its own. The job has one group.
    drawn_as: Array | None = None
    derived: Derived | None = None
    #: As in `Encoded`; `kinds` is a place among the outcomes.
    each: tuple[Any, ...] = ()
    kinds: int | None = None

    @property
    def leaves(self) -> list[Task]:
        """The tasks that read columns for it."""
        parts = () if self.derived is None else self.derived.parts
        return [leaf for part in parts for leaf in part.leaves] or [self]


@dataclass(frozen=True, eq=False)
class Derived:
    """Makes one value of other tasks' values, within each fold."""

    #: Takes an array by value and replicate.
    function: Callable[[Floats], Floats]
    parts: tuple[Task, ...]
    #: How far before its own each of their values stands.
    inputs: tuple[int, ...]

    def on_lanes(self, flat: Floats) -> Floats:
        return self.function(flat.reshape(len(self.inputs), -1))


class Probe(NamedTuple):
    """What a task's predictions are: labels, or numbers. Rust describes the fields."""

    is_call: bool
    stated: tuple[float, float] | None
    passed: int
    by: int | None = None
    #: Whether the unit is a whole fold, with either of the stated scores.
    is_a_fold: bool = False


class Probing(NamedTuple):
    """What to try as one more unit. `rust/core/src/probes/mod.rs` describes each field."""

    classes: int | None
    n_known: list[int]
    labelled_by: list[int]
    n_kinds: int
    most_rare: int
    n_copies: int
    n_relabelled: list[int]
    most_relabelled: int
    probes: list[Probe | None]
    #: For Python functions.
    stand_in: StandIn | None

    @property
    def n_trials(self) -> int:
        return 2 * (self.n_kinds + bool(self.n_copies) + self.most_relabelled)

    def take(self, groups: range) -> Probing:
        return self._replace(n_relabelled=self.n_relabelled[groups.start : groups.stop])

    def at(self, rows: slice | Array, design: Design) -> Probing:
        return self._replace(stand_in=self.stand_in and self.stand_in.at(rows, design))


@dataclass(frozen=True, eq=False)
class Job:
    """Tasks, all native or all Python functions, with their columns and their resamples."""

    design: Design
    scheme: Scheme
    follow_up: FollowUp | None
    outcomes: list[Array]
    predictions: list[Array]
    tasks: list[Task]
    #: Whether a failure on the data ends the call. In one group among others it leaves a NaN.
    raises: bool = True
    probing: Probing | None = None
    #: Whether any error of a function only leaves a NaN. It may expect rows as a resample has them.
    is_optional: bool = False
    #: Whether its rows may be merged or sorted, which changes what a seed draws.
    may_rearrange: bool = False

    @property
    def width(self) -> int:
        return self.tasks[-1].values.stop

    @property
    def is_native(self) -> bool:
        return self.tasks[0].function is None

    def take(self, groups: range) -> Job:
        if len(groups) == self.design.n_groups:
            return self
        own = self.at(self.design.rows_of(groups), self.design.take(groups))
        return replace(own, raises=False, probing=own.probing and own.probing.take(groups))

    def at(self, rows: slice | Array, design: Design) -> Job:
        """On these rows, which have this design."""
        return replace(
            self,
            design=design,
            scheme=self.scheme.take(rows),
            follow_up=self.follow_up and self.follow_up.take(rows),
            outcomes=[column[rows] for column in self.outcomes],
            predictions=[column[rows] for column in self.predictions],
            probing=self.probing and self.probing.at(rows, design),
        )

    def has_classes(self, task: Task) -> bool:
        """Whether one more unit of either class is tried on it."""
        probing = self.probing
        return task.outcome is not None and bool(probing and probing.probes[task.number])

    def with_fits_held(self, scheme: Scheme, is_optional: bool) -> Job:
        """The job for a disturbance of the estimate, in which refits take no part."""
        tasks = [
            task
            if task.schedule is ALWAYS
            else replace(task, schedule=Schedule(int(task.schedule.counts_when_held)))
            for task in self.tasks
        ]
        return replace(self, scheme=scheme, tasks=tasks, probing=None, is_optional=is_optional)


class JobBuilder:
    """Stores each column once, so that tasks share its sort."""

    def __init__(self) -> None:
        self.outcomes: list[Array] = []
        self.predictions: list[Array] = []
        self.tasks: list[Task] = []
        self._places: dict[tuple[int, int], int] = {}

    def add(self, encoded: Encoded, horizon: int | None, schedule: Schedule = ALWAYS) -> Task:
        start = self.tasks[-1].values.stop if self.tasks else 0
        task = Task(
            encoded.kernel,
            encoded.function,
            encoded.width,
            None if encoded.outcome is None else self._place(self.outcomes, encoded.outcome),
            tuple(self._place(self.predictions, column) for column in encoded.predictions),
            encoded.n_classes,
            horizon,
            schedule,
            len(self.tasks),
            slice(start, start + encoded.width),
            each=encoded.each,
            kinds=None if encoded.kinds is None else self._place(self.outcomes, encoded.kinds),
        )
        self.tasks.append(task)
        return task

    def add_derived(self, function: Callable[[Floats], Floats], parts: list[Task]) -> Task:
        task = self.add(Encoded(Kernel.of("nothing"), None, []), None, parts[0].schedule)
        inputs = tuple(
            task.values.start - at
            for part in parts
            for at in range(part.values.start, part.values.stop)
        )
        self.tasks[-1] = replace(task, derived=Derived(function, tuple(parts), inputs))
        return self.tasks[-1]

    def add_drawn_as(self, task: Task, rows: Array) -> Task:
        """The same task on other rows' counts."""
        if task.derived is not None:
            parts = [self.add_drawn_as(part, rows) for part in task.derived.parts]
            return self.add_derived(task.derived.function, parts)
        start = self.tasks[-1].values.stop
        values, schedule = slice(start, start + task.width), Schedule(counts_when_held=False)
        self.tasks.append(
            replace(task, schedule=schedule, number=len(self.tasks), values=values, drawn_as=rows)
        )
        return self.tasks[-1]

    def share_nothing_so_far(self) -> None:
        self._places.clear()

    def build(self, design: Design, scheme: Scheme, follow_up: FollowUp | None) -> Job:
        return Job(design, scheme, follow_up, self.outcomes, self.predictions, self.tasks)

    def _place(self, columns: list[Array], column: Array) -> int:
        place = self._places.setdefault((id(columns), id(column)), len(columns))
        if place == len(columns):
            columns.append(column)
        return place
