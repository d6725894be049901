"""A Dask cluster on loopback, and frames with chosen partitions."""

from contextlib import contextmanager

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from distributed import Client, LocalCluster

import rabbet
import reference

PLACEMENTS = ["auto", "local", "broadcast", "shuffle"]


@contextmanager
def start_cluster(folder):
    """Two worker processes, which Dask starts again if they die."""
    # On a loaded machine, a worker may take long to answer.
    settings = {"distributed.comm.timeouts.connect": "120s", "temporary-directory": str(folder)}
    with (
        dask.config.set(settings),
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            memory_limit="2GiB",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def frame_of(pieces, meta=None):
    """A Dask DataFrame with exactly these partitions."""
    meta = pieces[0].iloc[:0] if meta is None else meta
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_delayed([dask.delayed(piece) for piece in pieces], meta, verify_meta=False)


def cut(frame, count):
    """Uneven partitions, of which the second is empty if there are three or more."""
    ends = [len(frame) * (at + 1) ** 2 // count**2 for at in range(count)]
    if count > 2:
        ends[1] = ends[0]
    return frame_of([frame.iloc[a:b] for a, b in zip([0, *ends], ends, strict=False)])


def keyed(*keys, row="i"):
    """A frame of the nullable key columns k0, k1 and so on, and a row number."""
    columns = {f"k{at}": pd.array(key, "Int64") for at, key in enumerate(keys)}
    return pd.DataFrame({**columns, row: range(len(keys[0]))})


def rows(frame):
    return reference.rows(pa.Table.from_pandas(frame, preserve_index=False))


def assert_same(result, expected, *, ordered=False, context=""):
    """Checks every partition's dtypes, the rows, and that they lie where the result says."""
    pieces = dask.compute(*result.frame.to_delayed())
    for piece in (result.meta, *pieces):
        assert list(piece.columns) == list(expected.columns), context
        assert list(map(str, piece.dtypes)) == list(map(str, expected.dtypes)), context
    found = [row for piece in pieces for row in rows(piece)]
    reference.assert_same_rows(found, rows(expected), ordered=ordered, context=context)
    where = result.distribution
    assert where.partitions == len(pieces), context
    for keys in ([names[at] for names in where.keys] for at in (0, -1) if where.keys):
        for at, piece in enumerate(pieces):
            parts = rabbet.partition(piece, keys, len(pieces), seed=where.seed)
            assert len(parts[at]) == len(piece), context


def placed(left, right, placement, **arguments):
    """The join under a placement. For `local`, the inputs are first hashed alike."""
    if placement == "local":
        left = rabbet.dask.partition_by(left, arguments.get("on") or arguments["left_on"], 3)
        right = rabbet.dask.partition_by(right, arguments.get("on") or arguments["right_on"], 3)
    return rabbet.dask.join(left, right, placement=placement, **arguments)


def check_join(left, right, counts=(3, 4), placements=PLACEMENTS, **arguments):
    """Checks a join of two pandas frames, under each placement, against the one-machine result."""
    expected = rabbet.join(left, right, **arguments)
    for placement in placements:
        if (placement, arguments.get("how")) != ("broadcast", "full"):
            result = placed(cut(left, counts[0]), cut(right, counts[1]), placement, **arguments)
            assert_same(result, expected, context=placement)
    return expected
