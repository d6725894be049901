"""The first rows of a sort."""

from collections.abc import Iterable
from typing import Any, Unpack

import rabbet
from rabbet._options import RunOptions
from rabbet._sources import Labels, as_table
from rabbet.dask import _frames
from rabbet.dask._cluster import Share
from rabbet.dask._plan import Distribution
from rabbet.dask._table import DistributedFrame, as_distributed, result_of

# How many partitions' leading rows one task takes, so that its input stays a multiple of `k`.
_FAN_IN = 16


def top_k(
    frame: Any,
    by: Labels,
    k: int,
    offset: int = 0,
    descending: bool | Iterable[bool] = False,
    **run: Unpack[RunOptions],
) -> DistributedFrame:
    """As `rabbet.top_k`, in one partition. Ties keep the order of the partitions and their rows."""
    share = Share.of(run)
    table = as_distributed(frame, "frame")
    keys = as_table(table.meta, "frame").names_of(by)
    if isinstance(descending, Iterable) and not isinstance(descending, str):
        descending = list(descending)
    rabbet.top_k(_frames.stand_in(table.meta), keys, k, offset, descending)
    _frames.check_ordered(table.meta, keys)
    sort = {"by": keys, "descending": descending, "share": share}
    parts = table.parts
    while len(parts) > 1:
        leading = parts.map(_leading_rows, k=k + offset, offset=0, **sort)
        parts = leading.gather(_frames.concat, "rabbet-top-k", _FAN_IN)
    parts = parts.map(_leading_rows, k=k, offset=offset, **sort)
    return result_of("rabbet-top-k", parts, table.meta, Distribution("single"))


def _leading_rows(frame: Any, share: Share, **arguments: Any) -> Any:
    return rabbet.top_k(frame, **arguments, **share.options())
