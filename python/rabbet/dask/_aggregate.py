"""Grouped aggregates: a partial one for each partition, and then those merged by key."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

import rabbet
from rabbet import _core
from rabbet._aggregate import Aggregates, Aggregation
from rabbet._options import RunOptions, run_options
from rabbet._sources import Labels, as_table
from rabbet.dask import _frames
from rabbet.dask._cluster import SEED, Share
from rabbet.dask._exchange import shuffle
from rabbet.dask._placement import Choice, place_grouping
from rabbet.dask._table import DistributedFrame, as_distributed, meta_of, result_of

_MOST_SPLITS = 6


def aggregate(
    frame: Any,
    by: Labels,
    aggregates: Aggregates,
    *,
    placement: Choice = "auto",
    npartitions: int | None = None,
    **run: Unpack[RunOptions],
) -> DistributedFrame:
    """As `rabbet.aggregate`, with the groups in any order. The result is hashed on `by`."""
    share = Share.of(run)
    meta = meta_of(frame, "frame")
    checked = Aggregation(as_table(_frames.stand_in(meta), "frame"), by, aggregates)
    keys, specs = checked.by, checked.aggregates
    empty = checked.result(_core.aggregate(checked.load(), keys, specs, run_options({})))
    dtypes = dict(zip(_frames.names_of(meta), meta.dtypes, strict=True))
    sources = [[meta.dtypes.iloc[at]] if source else [] for source, at, *_ in checked.origins()]
    _frames.check_ordered(meta, [column for _, column, f in specs if f in ("min", "max")])

    table = as_distributed(frame, "frame", checked.columns())
    steps = _Steps(
        _frames.stand_in(table.meta), keys, {name: (c, f) for name, c, f in specs}, share
    )
    plan = place_grouping(table, keys, placement, npartitions)
    if plan.placement == "local":
        parts = table.parts.map(steps.whole)
    elif any(_varies(dtypes[c]) for _, c, f in specs if c is not None and f != "count"):
        parts = shuffle(table.parts, keys, plan.partitions, plan.seed, share).map(steps.whole)
    else:
        parts = table.parts.map(steps.in_pieces, step=steps.partial, on=[])
        if not keys and (values := checked.phases().identity_columns):
            # One group's distinct values may be as many as the rows, so they are counted apart.
            parts = shuffle(parts, _numbered(values), len(parts), SEED, share)
            parts = parts.map(steps.in_pieces, step=steps.settle, on=_numbered(values))
        parts = shuffle(parts, _numbered(len(keys)), plan.partitions, plan.seed, share)
        parts = (
            parts.map(steps.in_pieces, step=steps.finish, on=_numbered(len(keys)))
            if keys
            else parts.map(steps.finish)
        )
    return result_of("rabbet-aggregate", parts, _frames.declare(empty, sources), plan.result, table)


def _varies(dtype: Any) -> bool:
    """Whether partitions may differ in the column's Arrow type, and so in its partial states."""
    return dtype == np.dtype(object) or _frames.has_unknown_categories(dtype)


def _numbered(count: int) -> list[str]:
    return [str(at) for at in range(count)]


@dataclass(frozen=True)
class _Steps:
    """Partials travel as frames with numbered columns: keys as pandas had them, the rest Arrow."""

    empty: Any
    keys: list[str]
    aggregates: Any
    share: Share

    def whole(self, frame: Any) -> Any:
        return rabbet.aggregate(frame, self.keys, self.aggregates, **self.share.options())

    def in_pieces(
        self, frame: Any, step: Callable[[Any], Any], on: list[str], level: int = 0
    ) -> Any:
        """The phases cannot spill, so a frame too large for one is split: on `on`, or anyhow."""
        try:
            return step(frame)
        except rabbet.MemoryError:
            if level == _MOST_SPLITS:
                raise
        if on:
            run = self.share.without_hints().options()
            pieces = rabbet.partition(frame, on, 4, seed=SEED + 1 + level, **run)
        else:
            pieces = [
                frame.iloc[at * len(frame) // 4 : (at + 1) * len(frame) // 4] for at in range(4)
            ]
        return _frames.concat(*(self.in_pieces(piece, step, on, level + 1) for piece in pieces))

    def partial(self, frame: Any) -> Any:
        job = self._job(frame)
        rows = job.load()
        phases = _core.aggregate_phases(rows, job.by, job.aggregates)
        return self._to_frame(job, phases.partial(rows, run_options(self.share.options())))

    def settle(self, partials: Any) -> Any:
        job, phases, table = self._read(partials)
        return self._to_frame(job, phases.settle(table, self._merging()))

    def finish(self, partials: Any) -> Any:
        job, phases, table = self._read(partials)
        return job.result(phases.finish(table, self._merging()))

    def _job(self, frame: Any) -> Aggregation:
        return Aggregation(as_table(frame, "frame"), self.keys, self.aggregates)

    def _merging(self) -> _core.RunOptions:
        return run_options(self.share.without_hints().options())

    def _to_frame(self, job: Aggregation, partials: _core.Table) -> Any:
        count = len(self.keys)
        origins = job.origins()[:count]
        keys = _frames.columns_of(job.source.table(partials.select(range(count)), origins))
        states = [
            pd.Series(pd.arrays.ArrowExtensionArray(pa.chunked_array(partials.column(at))))
            for at in range(count, len(partials.names))
        ]
        return _frames.frame_of(_numbered(len(partials.names)), keys + states)

    def _read(self, partials: Any) -> tuple[Aggregation, _core.AggregatePhases, _core.Table]:
        job, source = self._job(self.empty), as_table(partials, "partials")
        table = source.convert(range(len(source.names)), source.names, source)
        # Only the rows tell the Arrow type of objects and of unknown categories.
        schema = pa.schema(job.load())
        for key, field in zip(self.keys, pa.schema(table), strict=False):
            schema = schema.set(schema.get_field_index(key), field.with_name(key))
        like = _core.read_table(pa.Table.from_batches([], schema))
        return job, _core.aggregate_phases(like, job.by, job.aggregates), table
