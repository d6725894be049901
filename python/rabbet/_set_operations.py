"""SQL's UNION, INTERSECT and EXCEPT.

Columns pair by position and meet in a type that holds both. The result has the names and the
library of the first input. NULL equals NULL. Arrays in place of tables give an array.
"""

from typing import Any, Unpack

from rabbet import _core
from rabbet._options import RunOptions, run_options
from rabbet._sources import Origin, as_keys


def _combine(operation: str, a: Any, b: Any, keep_duplicates: bool, run: RunOptions) -> Any:
    options = run_options(run)
    first, second = as_keys(a, "a"), as_keys(b, "b")
    tables = first.load(first.names), second.load(second.names, target=first)
    table = _core.set_operation(operation, *tables, keep_duplicates, options)
    origins = [
        Origin(first, at, merged_with=Origin(second, at) if operation == "union" else None)
        for at in range(len(first.names))
    ]
    return first.array(table, origins[0]) if first.is_array else first.table(table, origins)


def union(a: Any, b: Any, all: bool = False, **run: Unpack[RunOptions]) -> Any:
    """The distinct rows of `a` and `b`. With `all`, every row of `a`, then every row of `b`."""
    return _combine("union", a, b, all, run)


def intersect(a: Any, b: Any, all: bool = False, **run: Unpack[RunOptions]) -> Any:
    """The distinct rows that both have. With `all`, each as often as both have it."""
    return _combine("intersect", a, b, all, run)


def difference(a: Any, b: Any, all: bool = False, **run: Unpack[RunOptions]) -> Any:
    """The distinct rows of `a` that `b` lacks. With `all`, each row of `b` cancels one of `a`."""
    return _combine("difference", a, b, all, run)
