"""`order="left"` across partitions, for joins whose left rows have moved."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from rabbet._ranking import top_k
from rabbet.dask._cluster import Share
from rabbet.dask._exchange import exchange
from rabbet.dask._graph import Parts
from rabbet.dask._plan import Distribution, PlacementPlan
from rabbet.dask._table import DistributedFrame

LEFT, RIGHT = "rabbet.dask left row", "rabbet.dask right row"
_ROW_BITS = 32  # A row's number is its partition's, then this many bits for its place there.


def is_kept(plan: PlacementPlan, how: str) -> bool:
    """Whether joining each partition in order gives the whole result in order."""
    left_stays = plan.routes[0].movement == "local" and how not in ("right", "full")
    return left_stays or plan.partitions == 1


def numbered(table: DistributedFrame, name: str) -> DistributedFrame:
    parts = table.parts.enumerate(_with_numbers, name=name)
    return replace(table, parts=parts, meta=_with_numbers(table.meta, 0, name))


def _with_numbers(frame: Any, partition: int, name: str) -> Any:
    return frame.assign(**{name: np.arange(len(frame), dtype=np.int64) + (partition << _ROW_BITS)})


def restore(
    parts: Parts, numbers: list[str], lefts: int, rights: int, share: Share
) -> tuple[Parts, Distribution]:
    """A partition for each of the left's, then one for each of the right's unmatched rows."""
    share = share.without_hints()
    pieces = parts.map(_split, numbers=numbers, lefts=lefts, rights=rights, share=share)
    ordered = exchange(pieces, lefts + rights).map(_sorted, numbers=numbers, share=share)
    return ordered, Distribution.unknown(lefts + rights)


def _sorted(frame: Any, numbers: list[str], share: Share) -> Any:
    # A sort cannot spill. It takes memory in step with the result, which no limit covers either.
    return top_k(frame, numbers, len(frame), threads=share.options().get("threads"))


def _split(frame: Any, numbers: list[str], lefts: int, rights: int, share: Share) -> list[Any]:
    frame = _sorted(frame, numbers, share)
    places = frame[LEFT].fillna(frame[RIGHT] + (lefts << _ROW_BITS)) if rights else frame[LEFT]
    starts = np.searchsorted(places.to_numpy(np.int64) >> _ROW_BITS, range(lefts + rights + 1))
    return [frame.iloc[start:end] for start, end in pairwise(starts)]
