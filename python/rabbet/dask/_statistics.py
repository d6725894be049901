"""Measures inputs for the placement planner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dask.sizeof import sizeof

from rabbet._distinct import distinct
from rabbet.dask import _frames
from rabbet.dask._cluster import Share
from rabbet.dask._table import DistributedFrame

_SAMPLE_ROWS = 65536


@dataclass(frozen=True)
class Statistics:
    """As the C++ library's `InputStatistics`."""

    rows: float
    bytes: float
    key_bytes: float
    sample_rows: float = 0
    sample_keys: float = 0
    exact_bytes: bool = False
    exact_keys: bool = False


class Request(NamedTuple):
    table: DistributedFrame
    keys: Sequence[str]
    complete: bool = False
    """Whether to read every row, which computes the table once more."""


class _Sizes(NamedTuple):
    """Of one partition."""

    rows: int
    bytes: dict[str, int]
    sample_rows: int
    sample_keys: int


def measure(requests: Sequence[Request], share: Share) -> list[Statistics]:
    """Reads a few partitions of each table, or of the tables that it comes from, in one run."""
    probes = [
        (at, table, _spread(table.npartitions, request.complete or table.parts.is_computed))
        for at, request in enumerate(requests)
        for table in (not request.complete and request.table.sources) or (request.table,)
    ]
    tasks = [
        table.parts.pick(positions).map(
            _sizes_of, keys=requests[at].keys, whole=requests[at].complete, share=share
        )
        for at, table, positions in probes
    ]
    sizes = iter(sum(tasks[1:], tasks[0]).compute("rabbet-measure"))
    found: list[list[tuple[DistributedFrame, list[_Sizes]]]] = [[] for _ in requests]
    for at, table, positions in probes:
        found[at].append((table, [next(sizes) for _ in positions]))
    return [_estimate(*each) for each in zip(requests, found, strict=True)]


def _spread(count: int, every: bool) -> Sequence[int]:
    return range(count) if every or count <= 4 else (0, count // 2, count - 1)


def _sizes_of(frame: Any, keys: Sequence[str], whole: bool, share: Share) -> _Sizes:
    names = _frames.names_of(frame)
    # Dask's measure samples object columns. It adds a constant, which an empty column shows.
    sizes = [max(0, sizeof(column) - sizeof(column[:0])) for column in _frames.columns_of(frame)]
    sample = _frames.project(frame, keys) if keys and set(keys) <= set(names) else frame.iloc[:0]
    sample = sample if whole else sample.iloc[:_SAMPLE_ROWS]
    found = len(distinct(sample, **share.without_hints().options())) if len(sample) else 0
    return _Sizes(len(frame), dict(zip(names, sizes, strict=True)), len(sample), found)


def _estimate(
    request: Request, found: Sequence[tuple[DistributedFrame, Sequence[_Sizes]]]
) -> Statistics:
    """A result counts as having the rows of its largest source, with the columns of them all."""
    rows, widths = 0.0, dict.fromkeys(_frames.names_of(request.table.meta), 8.0)
    for table, sizes in found:
        seen = sum(each.rows for each in sizes)
        rows = max(rows, seen * table.npartitions / len(sizes))
        for name in widths.keys() & sizes[0].bytes.keys():
            widths[name] = sum(each.bytes[name] for each in sizes) / max(seen, 1)
    totals = rows, rows * sum(widths.values()), rows * sum(widths[key] for key in request.keys)
    if len(found) > 1:
        return Statistics(*totals)
    table, sizes = found[0]
    sampled = sum(each.sample_rows for each in sizes)
    keys = sum(each.sample_keys for each in sizes)
    exact = table is request.table and len(sizes) == table.npartitions
    exact_keys = request.complete or (exact and sampled == rows)
    return Statistics(*totals, sampled / len(sizes), keys / len(sizes), exact, exact_keys)
