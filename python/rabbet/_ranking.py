"""Questions about order: the first rows of a sort, and SQL's ANY and ALL."""

from collections.abc import Iterable
from typing import Any, Literal, Unpack

from rabbet import _core, _errors
from rabbet._options import RunOptions, run_options
from rabbet._sources import Labels, as_keys, as_pair, as_table

Comparison = Literal["==", "!=", "<", "<=", ">", ">="]


def top_k(
    table: Any,
    by: Labels,
    k: int,
    offset: int = 0,
    descending: bool | Iterable[bool] = False,
    **run: Unpack[RunOptions],
) -> Any:
    """SQL's ORDER BY `by` LIMIT `k` OFFSET `offset`.

    `descending` is one flag, or one for each column of `by`. Ties keep their input order, and
    NULLs come last in either direction.
    """
    options = run_options(run)
    source = as_table(table, "table")
    keys = source.names_of(by)
    flags: list[object] = [descending] * len(keys)
    if isinstance(descending, Iterable) and not isinstance(descending, str):
        flags = list(descending)
    if len(flags) != len(keys):
        raise _errors.ValueError(f"descending has {len(flags)} flags, but by has {len(keys)}")
    rows = _core.top_k(source.load(keys), keys, flags, k, offset, options)
    return source.result(rows)


def _compare(values: Any, op: Comparison, candidates: Any, every: bool, run: RunOptions) -> Any:
    options = run_options(run)
    left, right = as_pair(as_keys, values, "values", candidates, "candidates")
    verdicts = _core.compare(left.load(left.names), op, right.load(right.names), every, options)
    return left.mask(verdicts, may_miss=True)


def compare_any(values: Any, op: Comparison, candidates: Any, **run: Unpack[RunOptions]) -> Any:
    """SQL's `value op ANY (candidates)` for each value: true, false, or NULL if unknown."""
    return _compare(values, op, candidates, False, run)


def compare_all(values: Any, op: Comparison, candidates: Any, **run: Unpack[RunOptions]) -> Any:
    """SQL's `value op ALL (candidates)` for each value: true, false, or NULL if unknown."""
    return _compare(values, op, candidates, True, run)
