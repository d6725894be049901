"""Asks the planner, and measures what it needs to know."""

from collections.abc import Sequence
from typing import Literal

from rabbet import _core
from rabbet.dask import _cluster, _frames
from rabbet.dask._cluster import Share
from rabbet.dask._plan import Placement, PlacementPlan
from rabbet.dask._spec import JoinSpec
from rabbet.dask._statistics import Request, Statistics, measure
from rabbet.dask._table import DistributedFrame

Choice = Literal["auto"] | Placement


def planner_input(
    table: DistributedFrame, statistics: Statistics | None = None
) -> _core.DistributedInput:
    blank = _core.blank(_frames.names_of(table.meta), 0)
    return _core.distributed_input(blank, table.distribution, statistics)


def place_grouping(
    table: DistributedFrame, keys: Sequence[str], placement: Choice, npartitions: int | None
) -> PlacementPlan:
    options = _cluster.placement_options(placement, npartitions)
    return _core.place_grouping(planner_input(table), keys, options)


def place_join(
    tables: Sequence[DistributedFrame],
    spec: JoinSpec,
    options: _core.PlacementOptions,
    share: Share,
    *,
    forced: bool,
    explaining: bool = False,
) -> PlacementPlan:
    """Computes nothing unless sizes decide the plan, or are to be shown."""
    sides, join = (spec.left, spec.right), spec.options()

    def plan_for(known: Sequence[Statistics | None]) -> PlacementPlan:
        left, right = map(planner_input, tables, known)
        return _core.place_join(left, right, join, options)

    plan = plan_for((None, None))
    if not (plan.wants_statistics or (explaining and plan.placement != "local")):
        return plan
    requests = [Request(table, side.compared) for table, side in zip(tables, sides, strict=True)]
    known = measure(requests, share)
    while True:
        plan = plan_for(known)
        doubtful = [at for at in (0, 1) if _is_copied_on_a_guess(plan, at, tables[at], known[at])]
        if forced or not doubtful:
            return plan
        (known[doubtful[0]],) = measure([requests[doubtful[0]]._replace(complete=True)], share)


def _is_copied_on_a_guess(
    plan: PlacementPlan, at: int, table: DistributedFrame, known: Statistics
) -> bool:
    """What goes to every worker must fit there, so a sample's word is not enough."""
    if plan.routes[1 - at].filtered:
        return not known.exact_keys
    if plan.routes[at].movement != "broadcast" or table.distribution.kind == "replicated":
        return False
    return not (known.exact_keys if plan.routes[at].distinct else known.exact_bytes)
