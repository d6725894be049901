"""Duplicate removal."""

from typing import Any, Unpack

import rabbet
from rabbet._options import RunOptions
from rabbet._sources import Labels, as_table
from rabbet.dask import _frames
from rabbet.dask._cluster import Share
from rabbet.dask._exchange import shuffle
from rabbet.dask._placement import Choice, place_grouping
from rabbet.dask._table import DistributedFrame, as_distributed, result_of


def distinct(
    frame: Any,
    on: Labels | None = None,
    *,
    placement: Choice = "auto",
    npartitions: int | None = None,
    **run: Unpack[RunOptions],
) -> DistributedFrame:
    """The first row of each key, counting through the partitions in order.

    The key is `on`, or every column. Only each partition's own first rows are shuffled.
    """
    share = Share.of(run)
    table = as_distributed(frame, "frame")
    source = as_table(table.meta, "frame")
    keys = source.names if on is None else source.names_of(on)
    rabbet.distinct(_frames.stand_in(table.meta), keys)
    plan = place_grouping(table, keys, placement, npartitions)
    parts = table.parts
    if plan.placement == "shuffle":
        parts = parts.map(first_rows, keys=keys, share=share.without_hints())
        parts = shuffle(parts, keys, plan.partitions, plan.seed, share)
    parts = parts.map(first_rows, keys=keys, share=share)
    return result_of("rabbet-distinct", parts, table.meta, plan.result, table)


def first_rows(frame: Any, keys: list[str], share: Share) -> Any:
    return rabbet.distinct(frame, keys, **share.options())
