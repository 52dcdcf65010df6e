"""A value of `average_over=` that says how the groups count."""

from dataclasses import KW_ONLY, dataclass

from .._base.types import ColumnLike
from .options import check_choice


@dataclass(frozen=True, eq=False)
class Groups:
    """The groups over which a metric is averaged, such as users; a value of `average_over`.

    Args:
        column: A column, or a list of columns that make one key.
        weight: By default the groups count equally. "rows" weights each by its size, and a column
            by its sum within the group.
        skip_undefined: Leave out the groups in which the metric is undefined, such as users with
            one class, and count them in the result's `n_skipped_groups`.

    Example:
        >>> import bootscore as bs, numpy as np
        >>> user, rng = np.arange(3000) // 6, np.random.default_rng(0)
        >>> click = rng.random(3000) < 0.2
        >>> groups = bs.Groups(user, weight="rows", skip_undefined=True)
        >>> score = click + rng.normal(size=3000)
        >>> result = bs.auc_ci(click, score, average_over=groups, cluster=user)
        >>> result.n_skipped_groups > 100
        True
    """

    column: ColumnLike
    _: KW_ONLY
    weight: ColumnLike = None
    skip_undefined: bool = False

    def __post_init__(self) -> None:
        if self.column is None:
            raise TypeError("Groups needs the column whose groups are to be averaged over")
        check_choice("skip_undefined", self.skip_undefined, (True, False))

    @property
    def weighs_rows(self) -> bool:
        return isinstance(self.weight, str) and self.weight == "rows"
