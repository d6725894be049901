"""SQL's UNION, INTERSECT and EXCEPT. Columns pair by position, and NULL equals NULL."""

from collections.abc import Callable
from typing import Any, Unpack

import rabbet
from rabbet import _core, _errors
from rabbet._options import RunOptions
from rabbet.dask import _cluster, _frames
from rabbet.dask._cluster import Share
from rabbet.dask._distinct import first_rows
from rabbet.dask._exchange import shuffle
from rabbet.dask._graph import Parts
from rabbet.dask._placement import Choice, planner_input
from rabbet.dask._plan import Distribution
from rabbet.dask._spec import JoinSpec
from rabbet.dask._table import DistributedFrame, as_distributed, renamed, result_of

Operation = Callable[..., Any]


class SetArguments(RunOptions, total=False):
    placement: Choice
    """`auto`, `local` or `shuffle`."""
    npartitions: int | None


def union(a: Any, b: Any, all: bool = False, **options: Unpack[SetArguments]) -> DistributedFrame:
    """The distinct rows of `a` and `b`. With `all`, the partitions of `a`, then those of `b`."""
    return _combine(rabbet.union, a, b, all, dict(options))


def intersect(
    a: Any, b: Any, all: bool = False, **options: Unpack[SetArguments]
) -> DistributedFrame:
    """The distinct rows that both have. With `all`, each as often as both have it."""
    return _combine(rabbet.intersect, a, b, all, dict(options))


def difference(
    a: Any, b: Any, all: bool = False, **options: Unpack[SetArguments]
) -> DistributedFrame:
    """The distinct rows of `a` that `b` lacks. With `all`, each row of `b` cancels one of `a`."""
    return _combine(rabbet.difference, a, b, all, dict(options))


def _combine(operation: Operation, a: Any, b: Any, all: bool, run: Any) -> DistributedFrame:
    placement = run.pop("placement", "auto")
    options = _cluster.placement_options(placement, run.pop("npartitions", None))
    if placement == "broadcast":
        raise _errors.ValueError("only a join can be broadcast: equal rows must meet in one place")
    share = Share.of(run)
    first, second = as_distributed(a, "a"), as_distributed(b, "b")
    empty = _frames.stand_in(first.meta), _frames.stand_in(second.meta)
    result = operation(*empty, all)
    sources = (first, second) if operation is rabbet.union else (first,)
    meta = _frames.declare(result, list(zip(*(each.meta.dtypes for each in sources), strict=True)))
    second = renamed(second, list(first.meta.columns))
    constants = {"operation": operation, "all": all, "share": share}
    if all and operation is rabbet.union:
        parts = first.parts.map(_apply, b=empty[1], **constants)
        parts += Parts.of_value(empty[0]).map(_apply, second.parts, **constants)
        distribution = Distribution.unknown(len(parts))
    else:
        sides, distribution = _bring_together(first, second, options, all, share)
        parts = sides[0].map(_apply, sides[1], **constants)
    return result_of(f"rabbet-{operation.__name__}", parts, meta, distribution, first, second)


def _bring_together(
    a: DistributedFrame,
    b: DistributedFrame,
    options: _core.PlacementOptions,
    all: bool,
    share: Share,
) -> tuple[list[Parts], Distribution]:
    """Equal rows must meet exactly as in a full join on every column."""
    names = _frames.names_of(a.meta)
    join = JoinSpec.of(a.meta, b.meta, {"on": names, "how": "full", "nulls_equal": True})
    plan = _core.place_join(planner_input(a), planner_input(b), join.options(), options)
    sides = []
    for table, route in zip((a, b), plan.routes, strict=True):
        parts = table.parts
        if route.movement == "shuffle":
            if not all:
                parts = parts.map(first_rows, keys=names, share=share.without_hints())
            parts = shuffle(parts, route.keys, plan.partitions, plan.seed, share)
        sides.append(parts)
    return sides, plan.result


def _apply(a: Any, b: Any, operation: Operation, all: bool, share: Share) -> Any:
    return operation(a, b, all, **share.options())
