"""Metrics of the ranking within each query. A row is relevant if its outcome is above 0."""

from .._inputs.options import check_count
from ._catalogue import LANES_BYTES, SHARE, entry, labelled
from ._kernel import Kernel
from ._metric import Metric


@entry
def ndcg(k: int | None = None) -> Metric:
    """The discounted gain of the first `k` rows, or of all, as a share of the best order's."""
    return _of_queries("ndcg", "ndcg", k)


@entry
def reciprocal_rank(k: int | None = None) -> Metric:
    """One over the rank of the first relevant row, or 0 if that is past `k`. Its mean is MRR."""
    return _of_queries("reciprocal_rank", "reciprocal_rank", k)


@entry
def precision_at(k: int | None) -> Metric:
    """The relevant rows among the first `k`, over `k`."""
    return _of_queries("precision_at", "precision", k)


@entry
def recall_at(k: int | None) -> Metric:
    """The share of the relevant rows that are among the first `k`."""
    return _of_queries("recall_at", "recall", k)


def _of_queries(name: str, measure: str, k: int | None) -> Metric:
    if k is not None:
        check_count("k", k)
    kernel = Kernel.of("retrieval", measure=measure, k=k and int(k))
    return Metric(
        labelled(name, k=k),
        "relevance",
        SHARE,
        kernel,
        "no row is relevant. If the table holds only what was returned, add the judgements first, "
        "by an outer join",
        scratch_bytes=LANES_BYTES,
    )
