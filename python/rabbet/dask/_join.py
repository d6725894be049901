"""Joins: moves each input as the plan says, then joins partition with partition."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

import pandas as pd

import rabbet
from rabbet._join import How, JoinArguments
from rabbet._sources import Labels
from rabbet.dask import _broadcast, _cluster, _frames, _order, _placement
from rabbet.dask._cluster import Share
from rabbet.dask._exchange import shuffle
from rabbet.dask._graph import Parts
from rabbet.dask._placement import Choice
from rabbet.dask._plan import PlacementPlan
from rabbet.dask._spec import JoinSpec
from rabbet.dask._table import DistributedFrame, as_distributed, meta_of, result_of
from rabbet.dask._unknown import Doubts, find_doubts

_NOT_RUN_OPTIONS = JoinArguments.__optional_keys__ - rabbet.RunOptions.__optional_keys__


class DistributedJoinArguments(JoinArguments, total=False):
    """The keyword arguments of `join` other than `on`, `how` and `placement`."""

    npartitions: int | None
    broadcast_limit: int | str | None


def join(
    left: Any,
    right: Any,
    on: Labels | None = None,
    *,
    how: How = "inner",
    placement: Choice = "auto",
    **options: Unpack[DistributedJoinArguments],
) -> DistributedFrame:
    """As `rabbet.join`, for Dask DataFrames. The result is lazy.

    Args:
        left, right: Dask or pandas DataFrames, or results of `rabbet.dask`.
        placement: `local` joins matching partitions, `broadcast` gives one input to every worker,
            and `shuffle` partitions by key. One that would give wrong rows is a `ValueError`.
            Where sizes decide, `auto` computes a few partitions now.
        options: Those of `rabbet.join`; `npartitions`, the number that a shuffle makes; and
            `broadcast_limit`, the most bytes that `auto` copies to every worker.
    """
    job = _plan(left, right, on, how, placement, dict(options), explaining=False)
    if job.spec.arguments.get("order") == "left" and not _order.is_kept(job.plan, how):
        return _run_in_order(job)
    return result_of("rabbet-join", _run(job), job.spec.meta, job.plan.result, *job.tables)


def explain(
    left: Any,
    right: Any,
    on: Labels | None = None,
    *,
    how: How = "inner",
    placement: Choice = "auto",
    **options: Unpack[DistributedJoinArguments],
) -> PlacementPlan:
    """The placement that `join` would use with these arguments, why, and what it would move."""
    return _plan(left, right, on, how, placement, dict(options), explaining=True).plan


@dataclass(frozen=True)
class _Job:
    tables: tuple[DistributedFrame, DistributedFrame]
    spec: JoinSpec
    plan: PlacementPlan
    share: Share


def _plan(
    left: Any, right: Any, on: Any, how: How, placement: Choice, run: Any, *, explaining: bool
) -> _Job:
    arguments = {name: run.pop(name) for name in _NOT_RUN_OPTIONS if name in run}
    options = _cluster.placement_options(
        placement, run.pop("npartitions", None), run.pop("broadcast_limit", None)
    )
    share = Share.of(run)
    metas = meta_of(left, "left"), meta_of(right, "right")
    spec = JoinSpec.of(*metas, {"on": on, "how": how, **arguments})
    tables = (
        as_distributed(left, "left", spec.left.needed),
        as_distributed(right, "right", spec.right.needed),
    )
    plan = _placement.place_join(
        tables, spec, options, share, forced=placement != "auto", explaining=explaining
    )
    return _Job(tables, spec, plan, share)


def _run(job: _Job) -> Parts:
    spec, plan, share = job.spec, job.plan, job.share
    left, right = (table.parts for table in job.tables)
    others = [find_doubts(left, right, spec, share)] if plan.shares_nulls else []
    moves = [route.movement for route in plan.routes]
    copied = moves.index("broadcast") if "broadcast" in moves and plan.partitions > 1 else None
    return _move(job, 0).map(
        _join_partitions, _move(job, 1), *others, spec=spec, copied=copied, share=share
    )


def _move(job: _Job, at: int) -> Parts:
    route, share = job.plan.routes[at], job.share
    own, other = (job.spec.left, job.spec.right)[:: 1 - 2 * at]
    parts = job.tables[at].parts
    if route.movement == "broadcast":
        if route.distinct:
            return _broadcast.gather_distinct(parts, own.compared, share)
        is_replica = job.tables[at].distribution.kind == "replicated"
        return parts if is_replica else _broadcast.gather(parts)
    if route.validated_apart:
        parts = parts.map(_first, _validate(job, at))
    if route.filtered:
        keys = _broadcast.gather_distinct(job.tables[1 - at].parts, other.keys, share)
        nulls_equal = job.spec.arguments.get("nulls_equal", False)
        parts = parts.map(
            _filter, keys, own=own.keys, other=other.keys, nulls_equal=nulls_equal, share=share
        )
    if route.distinct:
        parts = parts.map(_broadcast.distinct_rows, names=own.compared, share=share)
    if route.movement == "shuffle":
        parts = shuffle(parts, route.keys, job.plan.partitions, job.plan.seed, share)
    return parts


def _filter(
    frame: Any, keys: Any, own: list[str], other: list[str], nulls_equal: bool, share: Share
) -> Any:
    share = share.without_hints()
    return rabbet.join(
        frame, _broadcast.indexed(keys, other, share), left_on=own, right_on=other, how="semi",
        nulls_equal=nulls_equal, **share.options(),
    )  # fmt: skip


def _validate(job: _Job, at: int) -> Parts:
    """One part, which fails if a key of this side repeats."""
    keys, plan = (job.spec.left, job.spec.right)[at].keys, job.plan
    parts = job.tables[at].parts.map(_frames.project, names=keys)
    parts = shuffle(parts, keys, plan.partitions, plan.seed, job.share)
    checks = parts.map(_check_unique, at=at, keys=keys, spec=job.spec, share=job.share)
    return checks.gather(_first, "rabbet-validate")


def _check_unique(frame: Any, at: int, keys: list[str], spec: JoinSpec, share: Share) -> None:
    left, right = (frame, frame.iloc[:0])[:: 1 - 2 * at]
    checks = {
        name: spec.arguments[name] for name in spec.arguments.keys() & {"validate", "nulls_equal"}
    }
    rabbet.join(left, right, keys, **checks, **share.without_hints().options())


def _first(value: Any, *_awaited: object) -> Any:
    return value


def _join_partitions(
    left: Any,
    right: Any,
    doubts: Doubts | None = None,
    *,
    spec: JoinSpec,
    copied: int | None,
    share: Share,
) -> Any:
    unknown = None if doubts is None else doubts.rows(left, spec, share)
    if unknown is not None and not unknown.any():
        unknown = None
    sides = [left, right]
    if copied is not None:
        keys = (spec.left, spec.right)[copied].keys
        sides[copied] = _broadcast.indexed(sides[copied], keys, share)
    if unknown is None or spec.how == "mark":
        result = rabbet.join(*sides, **spec.arguments, **share.options())
    else:
        if spec.arguments.get("validate"):
            rabbet.join_size(*sides, **spec.arguments, **share.options())
        result = rabbet.join(left[~unknown], right, **spec.arguments, **share.options())
    if unknown is not None and spec.mark is not None:
        # A mark join keeps its left rows in order.
        result.isetitem(spec.mark, result.iloc[:, spec.mark] | _unknown_where(unknown))
    return result


def _unknown_where(mask: Any) -> Any:
    return pd.arrays.BooleanArray(mask & False, mask)


def _run_in_order(job: _Job) -> DistributedFrame:
    """Numbers the rows, joins in any order, and sends the result back to its left partitions."""
    left, right = job.tables
    numbered = _order.numbered(left, _order.LEFT), right
    numbers = [_order.LEFT]
    if job.spec.how in ("inner", "left", "right", "full"):
        numbered = numbered[0], _order.numbered(right, _order.RIGHT)
        numbers.append(_order.RIGHT)
    select = _frames.names_of(job.spec.meta) + numbers
    arguments = {**job.spec.arguments, "order": "any", "select": select}
    spec = JoinSpec.of(numbered[0].meta, numbered[1].meta, arguments)
    parts = _run(replace(job, tables=numbered, spec=spec))
    tail = right.npartitions if spec.how in ("right", "full") else 0
    parts, distribution = _order.restore(parts, numbers, left.npartitions, tail, job.share)
    return result_of("rabbet-join", parts, job.spec.meta, distribution, left, right)
