"""Predictions in a table with a row for each model and item."""

from dataclasses import KW_ONLY, dataclass

from .._base.types import ColumnLike
from .options import check_choice


@dataclass(frozen=True, eq=False)
class Long:
    """Predictions or per-row scores, from a table with a row for each model and item.

    The result is that of the wide table, with models and items in order of first appearance. In
    `compare` and `permutation_test`, `b` is then a model's name. An item that some model lacks
    follows `nan_policy`, and a model that lacks a whole group of `by` is undefined there. The
    outcome and the design's columns must agree across an item's rows.

    Args:
        value: The column of predictions or per-row scores.
        model: The column that names the model. Without it there is one model, and one result.
        item: The column, or list of columns, that names the item.
        samples: Whether several per-row scores of one model and item are repeated answers. The item
            then gets their mean and counts once, `frequency` counts samples, and `nan_policy`
            applies to each. `pass_at` implies it. Otherwise such rows are an error.
        run: The column, or list of columns, that names a training run, such as its seed. Each
            model is then the `Runs` of its own runs, in their sorted order.

    Example:
        >>> import bootscore as bs
        >>> table = {"model": ["new", "old"] * 50, "doc": [n // 2 for n in range(100)]}
        >>> table["correct"] = [1, 1, 1, 0] * 25
        >>> scores = bs.Long("correct", model="model", item="doc")
        >>> bs.compare(a=scores, b="old", metric="mean_score", data=table, seed=0)[0].estimate
        0.5
    """

    value: ColumnLike
    _: KW_ONLY
    model: ColumnLike = None
    item: ColumnLike
    samples: bool = False
    run: ColumnLike = None

    def __post_init__(self) -> None:
        check_choice("samples", self.samples, (True, False))
