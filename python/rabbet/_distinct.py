"""Duplicate removal."""

from typing import Any, Unpack

from rabbet import _core, _errors
from rabbet._options import RunOptions, run_options
from rabbet._sources import Labels, as_keys


def distinct(table: Any, on: Labels | None = None, **run: Unpack[RunOptions]) -> Any:
    """The first row of each key, in input order. The key is `on`, or every column.

    NULL is one value. One array in place of a table gives an array.
    """
    options = run_options(run)
    source = as_keys(table, "table")
    keys = source.names if on is None else source.names_of(on)
    if not keys:
        raise _errors.ValueError("distinct needs at least one key column")
    return source.result(_core.distinct(source.load(keys), [] if on is None else keys, options))
