"""Duplicate removal."""

from typing import Any, Unpack

from rabbet import _core, _errors
from rabbet._options import RunOptions, run_options
from rabbet._sources import Labels, as_keys
from rabbet._streams import BATCH_ROWS, BatchStream


def distinct(
    table: Any,
    on: Labels | None = None,
    *,
    batch_rows: int | None = None,
    **run: Unpack[RunOptions],
) -> Any:
    """The first row of each key, in input order. The key is `on`, or every column.

    NULL is one value. One array in place of a table gives an array. With `batch_rows`, the
    result is a `BatchStream`.
    """
    options = run_options(run)
    source = as_keys(table, "table")
    keys = source.names if on is None else source.names_of(on)
    if not keys:
        raise _errors.ValueError("distinct needs at least one key column")
    named = [] if on is None else keys
    if batch_rows is not None:
        return BatchStream(_core.distinct_batches(source.stream(keys), named, options, batch_rows))
    if source.is_long_stream(options):
        batches = _core.distinct_batches(source.stream(keys), named, options, BATCH_ROWS)
        return source.result(batches.collect())
    return source.result(_core.distinct(source.load(keys), named, options))
