"""Putting a frame's rows where later operations want them."""

from typing import Any, Unpack

from rabbet._options import RunOptions
from rabbet._partition import partition
from rabbet._sources import Labels, as_table
from rabbet.dask import _broadcast, _frames
from rabbet.dask._cluster import Share
from rabbet.dask._exchange import shuffle
from rabbet.dask._placement import place_grouping
from rabbet.dask._plan import Distribution
from rabbet.dask._table import DistributedFrame, as_distributed, result_of


def partition_by(
    frame: Any, on: Labels, npartitions: int | None = None, **run: Unpack[RunOptions]
) -> DistributedFrame:
    """Shuffles a frame by a hash of `on`; by default, into as many partitions as it has.

    Frames hashed into as many partitions on a join's keys are joined without moving, whatever
    their keys' types. Persist the result, or each use shuffles it again.
    """
    share = Share.of(run)
    table = as_distributed(frame, "frame")
    keys = as_table(table.meta, "frame").names_of(on)
    partition(_frames.stand_in(table.meta), keys, 1)
    plan = place_grouping(table, keys, "shuffle", npartitions)
    if plan.result == table.distribution:
        return table
    parts = shuffle(table.parts, keys, plan.partitions, plan.seed, share)
    return result_of("rabbet-partition", parts, table.meta, plan.result, table)


def replicate(frame: Any) -> DistributedFrame:
    """Makes a frame one partition that joins broadcast, whatever its size.

    Once persisted, it is on every worker, and each keeps its index from one join to the next.
    """
    table = as_distributed(frame, "frame")
    parts = _broadcast.gather(table.parts)
    return DistributedFrame(
        parts, table.meta, Distribution("replicated"), table.sources or (table,)
    )
