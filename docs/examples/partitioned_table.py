"""Score a partitioned table that is too large for memory, one segment to a Dask task.

Each worker reads its own segment, and only summaries come back. A segment's seed is made from
`seed` and its key, so the rows equal those of one call on the whole table.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import bootscore as bs


def score(rows):
    report = bs.compare(
        "y", "new", "old", data=rows, by="segment", seed=0, keep_replicates=False, n_jobs=1
    )
    return report.to_frame()


def score_partition(folder):
    return score(pd.read_parquet(folder).assign(segment=folder.name.removeprefix("segment=")))


def score_table(client, root):
    from scipy.stats import false_discovery_control

    frames = client.gather(client.map(score_partition, sorted(root.glob("segment=*"))))
    frame = pd.concat(frames, ignore_index=True)
    # A task sees only its own segment, so adjust over all of them here.
    tested = frame.p_value.dropna()
    return frame.assign(p_adjusted=pd.Series(false_discovery_control(tested), tested.index))


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    y = rng.random(40_000) < 0.3
    old, new = np.outer([1, 1.05], y) + rng.normal(size=(2, len(y)))
    table = pd.DataFrame(
        {"segment": rng.choice(list("abcdefgh"), len(y)), "y": y, "old": old, "new": new}
    )
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, tempfile.TemporaryDirectory() as root:
        table.to_parquet(root, partition_cols=["segment"])
        frame = score_table(client, Path(root))
    print(frame[["segment", "estimate", "low", "high", "p_adjusted"]].round(3))
    print("Equal to one call on the whole table:", frame.low.equals(score(table).low))
