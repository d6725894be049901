"""Grouped aggregates, at once or in phases."""

from collections.abc import Hashable, Mapping
from typing import Any, Literal, Unpack

from rabbet import _core, _errors
from rabbet._options import RunOptions, run_options
from rabbet._sources import Labels, Origin, Source, as_table, name_of
from rabbet._streams import BATCH_ROWS, BatchStream

Function = Literal["count", "count_distinct", "sum", "min", "max", "avg"]
Aggregates = Mapping[str, tuple[Hashable | None, Function]]


class Aggregation:
    """An input and the checked arguments of an aggregation of it."""

    def __init__(self, source: Source, by: Labels, aggregates: Aggregates) -> None:
        if by is None:
            raise _errors.TypeError("by must name the key columns; [] makes one group of all rows")
        if not isinstance(aggregates, Mapping) or not all(
            isinstance(each, list | tuple) and len(each) == 2 for each in aggregates.values()
        ):
            raise _errors.TypeError(
                f"aggregates must be a dict such as {{'total': ('price', 'sum')}}, "
                f"not {aggregates!r}"
            )
        self.source = source
        self.by = source.names_of(by)
        self.aggregates = [
            (name_of(name), None if column is None else name_of(column), str(function))
            for name, (column, function) in aggregates.items()
        ]

    def columns(self) -> list[str]:
        """The keys, then the aggregated columns."""
        return self.by + [column for _, column, _ in self.aggregates if column is not None]

    def load(self) -> _core.Table:
        return self.source.load(self.columns(), [])

    def batches(self, run: _core.RunOptions, batch_rows: int) -> _core.Stream:
        rows = self.source.stream(self.columns(), [])
        return _core.aggregate_batches(rows, self.by, self.aggregates, run, batch_rows)

    def phases(self) -> _core.AggregatePhases:
        """The steps for input that comes in parts, each with the types of this one.

        `partial` takes what `load` gives for a part. Partials are plain tables whose first
        `key_columns` are the keys. `result` takes what `finish` gives.
        """
        return _core.aggregate_phases(self.load(), self.by, self.aggregates)

    def origins(self) -> list[Origin]:
        """For each column of the result, the input column whose dtype it follows."""
        source = self.source
        origins = [Origin(source, source.names.index(name)) for name in self.by]
        for _, column, function in self.aggregates:
            if column is not None and function in ("sum", "min", "max"):
                origins.append(Origin(source, source.names.index(column)))
            else:
                origins.append(Origin(None))
        return origins

    def result(self, table: _core.Table) -> Any:
        """The aggregated table, in the input's library."""
        return self.source.table(table, self.origins())


def aggregate(
    table: Any,
    by: Labels,
    aggregates: Aggregates,
    *,
    batch_rows: int | None = None,
    **run: Unpack[RunOptions],
) -> Any:
    """A row for each key, in the order of their first rows: the keys, then the aggregates.

    Args:
        table: A pyarrow, Polars or pandas table, any Arrow stream, or a dict of arrays.
        by: The key columns. NULL is one key, and `[]` gives exactly one row.
        aggregates: Such as `{"total": ("price", "sum"), "n": (None, "count")}`. The functions are
            `count`, `count_distinct`, `sum`, `min`, `max` and `avg`. They skip NULLs.
        batch_rows: If given, the result is a `BatchStream` with batches of at most this size.
        run: Hints and limits; see `RunOptions`.
    """
    options = run_options(run)
    job = Aggregation(as_table(table, "table"), by, aggregates)
    if batch_rows is not None:
        return BatchStream(job.batches(options, batch_rows))
    if job.source.is_long_stream(options):
        return job.result(job.batches(options, BATCH_ROWS).collect())
    return job.result(_core.aggregate(job.load(), job.by, job.aggregates, options))
