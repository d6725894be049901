"""SQL's UNION, INTERSECT and EXCEPT.

Columns pair by position and meet in a type that holds both. The result has the names and the
library of the first input. NULL equals NULL. Arrays in place of tables give an array. With
`batch_rows`, the result is a `BatchStream`.
"""

from typing import Any, Unpack

from rabbet import _core
from rabbet._options import RunOptions, run_options
from rabbet._sources import Origin, as_keys, as_pair
from rabbet._streams import BATCH_ROWS, BatchStream


def _combine(
    operation: str, a: Any, b: Any, keep_duplicates: bool, batch_rows: int | None, run: RunOptions
) -> Any:
    options = run_options(run)
    first, second = as_pair(as_keys, a, "a", b, "b")

    def batches(rows: int) -> _core.Stream:
        inputs = first.stream(first.names), second.stream(second.names)
        return _core.set_operation_batches(operation, *inputs, keep_duplicates, options, rows)

    if batch_rows is not None:
        return BatchStream(batches(batch_rows))
    if first.is_long_stream(options) or second.is_long_stream(options):
        table = batches(BATCH_ROWS).collect()
    else:
        tables = first.load(first.names), second.load(second.names, target=first)
        table = _core.set_operation(operation, *tables, keep_duplicates, options)
    origins = [
        Origin(first, at, merged_with=Origin(second, at) if operation == "union" else None)
        for at in range(len(first.names))
    ]
    return first.array(table, origins[0]) if first.is_array else first.table(table, origins)


def union(
    a: Any, b: Any, all: bool = False, *, batch_rows: int | None = None, **run: Unpack[RunOptions]
) -> Any:
    """The distinct rows of `a` and `b`. With `all`, every row of `a`, then every row of `b`."""
    return _combine("union", a, b, all, batch_rows, run)


def intersect(
    a: Any, b: Any, all: bool = False, *, batch_rows: int | None = None, **run: Unpack[RunOptions]
) -> Any:
    """The distinct rows that both have. With `all`, each as often as both have it."""
    return _combine("intersect", a, b, all, batch_rows, run)


def difference(
    a: Any, b: Any, all: bool = False, *, batch_rows: int | None = None, **run: Unpack[RunOptions]
) -> Any:
    """The distinct rows of `a` that `b` lacks. With `all`, each row of `b` cancels one of `a`."""
    return _combine("difference", a, b, all, batch_rows, run)
