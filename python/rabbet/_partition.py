"""Splitting a table by a hash of its keys."""

from typing import Any, Unpack

from rabbet import _core, _errors
from rabbet._options import RunOptions, run_options
from rabbet._sources import Labels, as_table


def partition(
    table: Any, on: Labels, parts: int, *, seed: int = 0, **run: Unpack[RunOptions]
) -> list[Any]:
    """Splits a table into `parts` tables, in which the rows keep their order.

    Keys that a join finds equal go to the same part, whatever their types, in every process that
    runs the same version of rabbet. Different seeds give independent splits.
    """
    options = run_options(run)
    source = as_table(table, "table")
    keys = source.names_of(on)
    if not keys:
        raise _errors.ValueError("partition needs at least one key column")
    tables = _core.partition(source.load(keys), keys, parts, seed, options)
    return [source.result(part) for part in tables]
