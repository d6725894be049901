"""A Dask DataFrame together with what is known of where its rows are."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import dask.dataframe as dd
import pandas as pd

from rabbet import _errors
from rabbet._sources import name_of
from rabbet.dask import _cluster, _frames
from rabbet.dask._graph import Parts
from rabbet.dask._plan import Distribution


@dataclass(frozen=True, eq=False, repr=False)
class DistributedFrame:
    """A lazy, immutable frame that knows its distribution. `rabbet.dask` makes these.

    Anything else that a Dask DataFrame offers is passed on to `frame`, and gives plain Dask
    results. So a distribution never outlives a step that could make it untrue.
    """

    parts: Parts
    meta: Any
    distribution: Distribution
    sources: tuple["DistributedFrame", ...] = ()
    """The frames that a result comes from. They suggest its size without its being computed."""

    @property
    def frame(self) -> Any:
        """The plain Dask DataFrame."""
        return self.parts.to_frame(self.meta.copy())

    @property
    def npartitions(self) -> int:
        return len(self.parts)

    def compute(self, **options: Any) -> Any:
        """One pandas frame, with a fresh index. `options` are those of Dask's `compute`."""
        return self.frame.compute(**options).reset_index(drop=True)

    def persist(self) -> "DistributedFrame":
        """Computes the partitions and keeps them, with their distribution.

        On a cluster, frames that are hashed alike get their matching partitions on one worker.
        """
        kept = _cluster.persist(self.parts, self.distribution)
        return DistributedFrame(kept, self.meta, self.distribution)

    def __getattr__(self, name: str) -> Any:
        # Copying and pickling ask for such names before there are any fields.
        if name.startswith("__") and not name.startswith("__dask"):
            raise AttributeError(name)
        return getattr(self.frame, name)

    def __getitem__(self, key: object) -> Any:
        return self.frame[key]

    def __iter__(self) -> Iterator[Any]:
        yield from self.meta

    def __len__(self) -> int:
        return sum(self.parts.map(len).compute("rabbet-count"))

    def __repr__(self) -> str:
        columns = ", ".join(f"{label}: {dtype}" for label, dtype in self.meta.dtypes.items())
        return f"rabbet.dask.DistributedFrame({self.distribution}; {columns})"


def meta_of(data: Any, role: str) -> Any:
    """The columns of an input, as an empty frame. Errors call the input `role`."""
    if isinstance(data, DistributedFrame):
        return data.meta
    if isinstance(data, dd.DataFrame | pd.DataFrame):
        return _frames.empty_like(data._meta if isinstance(data, dd.DataFrame) else data)
    raise _errors.TypeError(
        f"{role} must be a Dask or pandas DataFrame, or a result of rabbet.dask, "
        f"not {type(data).__name__}"
    )


def as_distributed(data: Any, role: str, names: Collection[str] | None = None) -> DistributedFrame:
    """An input, cut down to the named columns."""
    meta = meta_of(data, role)
    if names is not None:
        # Without a column, a frame would lose its rows.
        names = set(names) & set(_frames.names_of(meta)) or _frames.names_of(meta)[:1]
        meta = _frames.project(meta, names)
    if isinstance(data, DistributedFrame):
        # A replica that was cut down would have to be sent again.
        if meta is data.meta or data.distribution.kind == "replicated":
            return data
        return replace(data, parts=data.parts.map(_frames.project, names=names), meta=meta)
    if isinstance(data, pd.DataFrame):
        parts = Parts.of_value(_frames.conform(data, meta).copy())
        return DistributedFrame(parts, meta, Distribution("single"))
    wanted = [label for label in data.columns if names is None or name_of(label) in names]
    # Dask passes a selection on to its readers.
    parts = Parts.of_frame(data[wanted] if 0 < len(wanted) < len(data.columns) else data)
    return DistributedFrame(
        parts.map(_frames.conform, meta=meta), meta, Distribution.unknown(len(parts))
    )


def renamed(table: DistributedFrame, labels: Sequence[Any]) -> DistributedFrame:
    """The same columns, in the same order, under other labels."""
    meta = table.meta.set_axis(labels, axis=1)
    new: Mapping[str, str] = dict(zip(*map(_frames.names_of, (table.meta, meta)), strict=True))
    keys = tuple(tuple(new[name] for name in names) for names in table.distribution.keys)
    parts = table.parts.map(pd.DataFrame.set_axis, labels=labels, axis=1)
    return DistributedFrame(parts, meta, replace(table.distribution, keys=keys), table.sources)


def result_of(
    step: str, parts: Parts, meta: Any, distribution: Distribution, *inputs: DistributedFrame
) -> DistributedFrame:
    """An operation's result, whose partitions all have the columns of `meta`."""
    sources = {id(each): each for table in inputs for each in table.sources or (table,)}
    parts = parts.map(_frames.conform, meta=meta).map(_cluster.return_idle_memory).named(step)
    return DistributedFrame(parts, meta, distribution, tuple(sources.values()))
