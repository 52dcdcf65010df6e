"""Encodes an outcome that has a column for each label, as the number of each row's set of them."""

from functools import cached_property
from typing import Any

import numpy as np

from .._base.types import Array, Floats
from ..metrics._kernel import Kernel
from ..metrics._metric import Metric
from .column import Column, as_matrix
from .dataset import Dataset
from .encoded import Encoded, decisions_kernel
from .names import Matching, labels_in, match


class LabelSets:
    """Numbers rows of 0s and 1s alike in all of a call's matrices."""

    def __init__(self, matrices: list[Array]) -> None:
        n_labels = matrices[0].shape[1]
        # One more unit may need a set that no row has, so two are always there.
        spare = np.array([[False], [True]]).repeat(n_labels, axis=1)
        packed = np.concatenate([np.packbits(one, axis=1) for one in (spare, *matrices)])
        rows = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
        _, first, codes = np.unique(rows, return_index=True, return_inverse=True)
        self.codes = list(codes[len(spare) :].astype(np.float64).reshape(len(matrices), -1))
        self.table = _sparse(np.unpackbits(packed[first], axis=1, count=n_labels))


def _sparse(matrix: Array) -> dict[str, Any]:
    """As `LabelSets` of `rust/core/src/metrics/multilabel.rs`."""
    rows, labels = np.nonzero(matrix)
    return {
        "n_labels": matrix.shape[1],
        "starts": np.searchsorted(rows, np.arange(len(matrix) + 1)).tolist(),
        "labels": labels.tolist(),
        "gains": matrix[rows, labels].tolist() if matrix.dtype.kind == "f" else [],
    }


class MultilabelEncoder:
    def __init__(self, dataset: Dataset, pos_label: Any) -> None:
        self._dataset, self._pos_label = dataset, pos_label
        self._of_calls: dict[float | None, tuple[LabelSets, dict[int, Floats]]] = {}

    def suits(self, metric: Metric, columns: list[Column]) -> bool:
        """Not if the outcome is one-hot and the prediction names one class too, except that to
        scikit-learn every 0/1 matrix is multilabel."""
        if len(self._dataset.outcome) < 2 or metric.takes not in ("labels", "scores"):
            return False
        if metric.average == "samples" or (self._truth.sum(axis=1) != 1).any():
            return True
        if len(columns) != self._truth.shape[1]:
            return False
        if metric.takes == "scores":
            return metric.twin is not None
        if metric.threshold is not None:
            return metric.average is not None or len(columns) > 2
        calls = as_matrix(columns)
        return _is_binary(calls) and bool(metric.twin or (calls.sum(axis=1) != 1).any())

    def encode(self, metric: Metric, columns: list[Column]) -> Encoded:
        self._check(metric)
        matching, n_labels = self._match(columns), self._truth.shape[1]
        if metric.takes == "scores":
            is_pooled = metric.average in ("micro", "samples")
            sets = self._of_truth
            predictions = [one.floats() if is_pooled else one.scores() for one in matching.columns]
            kernel = Kernel.of(
                "against_rest", kernel=metric.kernel, average=metric.average, sets=sets.table
            )
        else:
            sets, codes = self._with_calls(metric)
            predictions = [codes[id(columns[0])]]
            kernel = decisions_kernel(
                metric, metric.average or "samples", n_labels, True, sets.table
            )
        each = tuple(labels_in(self._dataset.outcome)) if metric.average == "each" else ()
        note = matching.describe("labels")
        if metric.takes == "scores" and (n_empty := np.count_nonzero(~self._truth.any(axis=0))):
            note = f"{note or ''} {n_empty:,} labels have no rows, and so no score.".lstrip()
        return Encoded(
            kernel,
            sets.codes[0],
            predictions,
            n_labels,
            len(each) or 1,
            None,
            note,
            each,
            self._rarest,
        )

    def queries(self, metric: Metric, columns: list[Column]) -> Encoded:
        """A row for each query, as scikit-learn takes them."""
        relevance = np.column_stack([relevance_of(one) for one in self._dataset.outcome])
        if metric.twin is None and not (has_any := relevance.any(axis=1)).all():
            raise ValueError(
                f"{metric.label} is undefined in {np.count_nonzero(~has_any):,} rows of y_true, in "
                "which nothing is relevant; leave them out"
            )
        scores = [one.floats() for one in self._match(columns).columns]
        table = _sparse(np.vstack([relevance, relevance[:1]]))
        kernel = Kernel.of("against_rest", kernel=metric.kernel, average="samples", sets=table)
        rows, best = np.arange(len(relevance), dtype=np.float64), relevance.argmax(axis=1)
        return Encoded(kernel, rows, scores, len(scores), kinds=best.astype(np.float64))

    @cached_property
    def _truth(self) -> Array:
        if not _is_binary(matrix := as_matrix(self._dataset.outcome)):
            raise ValueError(
                f"y_true has {matrix.shape[1]} columns, which must then hold only 0 and 1; or pass "
                "one column of labels"
            )
        return matrix == 1

    @cached_property
    def _of_truth(self) -> LabelSets:
        return LabelSets([self._truth])

    @cached_property
    def _rarest(self) -> Floats:
        """A row with no label gets the next number."""
        order = np.argsort(self._truth.sum(axis=0), kind="stable")
        rarest = order[self._truth[:, order].argmax(axis=1)]
        return np.where(self._truth.any(axis=1), rarest, len(order)).astype(np.float64)

    def _with_calls(self, metric: Metric) -> tuple[LabelSets, dict[int, Floats]]:
        """Those of all models at once, since a swap mixes them; each by its first column."""
        if metric.threshold not in self._of_calls:
            members = self._dataset.members_for(metric)
            sets = LabelSets([self._truth, *(self._calls_or_worst(metric, one) for one in members)])
            codes = {id(one[0]): own for one, own in zip(members, sets.codes[1:])}
            self._of_calls[metric.threshold] = sets, codes
        return self._of_calls[metric.threshold]

    def _calls_or_worst(self, metric: Metric, columns: list[Column]) -> Array:
        calls, failed = self._calls(metric, columns), columns[0].failed
        return calls if failed is None else np.where(failed[:, None] > 0, ~self._truth, calls)

    def _calls(self, metric: Metric, columns: list[Column]) -> Array:
        columns, threshold = self._match(columns).columns, metric.threshold
        if threshold is not None:
            return np.array([one.meeting([threshold]) >= threshold for one in columns]).T
        if not _is_binary(calls := as_matrix(columns)):
            raise ValueError(
                f"for a multilabel outcome {columns[0].title} must hold 0s and 1s; for scores, "
                f"pass metrics.{metric.name}(threshold=...)"
            )
        return calls == 1

    def _match(self, columns: list[Column]) -> Matching:
        labels = labels_in(self._dataset.outcome)
        if len(columns) != len(labels):
            raise ValueError(
                f"y_true has {len(labels)} columns but the prediction has {len(columns)}; give it "
                "one for each"
            )
        if not self._dataset.outcome[0].is_named:
            return Matching(columns, labels)
        return match(columns, labels, "pass an array in the order of y_true", is_stated=False)

    def _check(self, metric: Metric) -> None:
        if not metric.takes_label_sets:
            raise ValueError(
                f"y_true is multilabel, with not one 1 in each row, which {metric.label} cannot "
                "score; use accuracy, or a metric with an average, such as "
                "metrics.f1(average='macro') or metrics.auc(average='each')"
            )
        if metric.labels is not None or self._pos_label not in (None, 1):
            raise ValueError(
                "a multilabel outcome takes no labels= or pos_label; choose its columns"
            )


def relevance_of(column: Column) -> Floats:
    """A grade below 0 is as irrelevant as 0."""
    return relevance.clip(0) if (relevance := column.finite()).min() < 0 else relevance


def _is_binary(matrix: Array) -> bool:
    return bool(np.count_nonzero(matrix) == np.count_nonzero(matrix == 1))
