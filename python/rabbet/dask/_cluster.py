"""The workers: how many there are, what each task may use, and where partitions are kept."""

from dataclasses import dataclass
from typing import Any, Literal

import dask
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph, MaterializedLayer
from dask.system import CPU_COUNT
from dask.task_spec import TaskRef
from distributed import default_client, get_worker
from distributed.system import MEMORY_LIMIT

from rabbet import _core, _errors
from rabbet._options import RunOptions, run_options
from rabbet._system import release_memory
from rabbet.dask._graph import Parts, new_name
from rabbet.dask._plan import Distribution, Placement

# Not the default of `rabbet.partition`, so that users' own splits stay independent of shuffles.
SEED = 0x6461736B

# Dask pauses a worker at 80% of its memory, and lets results fill 60% before it spills them.
_WORKING_SHARE = 0.2
_CROWDED_SHARE = 0.5
# A broadcast side is held as it came, and again with its index.
_BROADCAST_SHARE = 0.05

# Dask takes tasks of this name to be instant, so it never steals them from the worker they are on.
UNMOVED = "split-shuffle"


def _client() -> Any:
    try:
        return default_client()
    except ValueError:
        return None


def _worker() -> Any:
    try:
        return get_worker()
    except ValueError:
        return None


def _workers(client: Any) -> dict[str, Any]:
    return {} if client is None else dict(client.scheduler_info(n_workers=-1)["workers"])


def placement_options(
    placement: Literal["auto"] | Placement,
    npartitions: int | None,
    broadcast_limit: int | str | None = None,
) -> _core.PlacementOptions:
    """Checks the arguments, and adds what the planner must know of the current cluster."""
    memories = [worker["memory_limit"] or MEMORY_LIMIT for worker in _workers(_client()).values()]
    if broadcast_limit is None:
        broadcast_limit = int(min(memories, default=MEMORY_LIMIT) * _BROADCAST_SHARE)
    return _core.placement_options(
        placement, npartitions, len(memories) or 1, broadcast_limit, SEED
    )


@dataclass(frozen=True)
class Share:
    """A call's run options, which each task completes with its share of its worker."""

    given: RunOptions

    @staticmethod
    def of(run: RunOptions) -> "Share":
        if run.get("progress"):
            raise _errors.ValueError("rabbet.dask takes no `progress`; use Dask's own progress bar")
        if run.get("budget") is not None:
            raise _errors.ValueError("workers cannot share a `budget`; give a `memory_limit`")
        run_options(run)
        given: Any = {
            name: value for name, value in run.items() if value is not None and name != "progress"
        }
        return Share(given)

    def without_hints(self) -> "Share":
        """For the steps around the operation that the hints are about."""
        kept = ("backend", "simd", "threads", "memory_limit", "device_memory_limit", "spill_dir")
        given: Any = {name: value for name, value in self.given.items() if name in kept}
        return Share(given)

    def options(self) -> RunOptions:
        """Call this in the task."""
        if (worker := _worker()) is None:
            return {"memory_limit": int(MEMORY_LIMIT * _WORKING_SHARE / CPU_COUNT), **self.given}
        memory = (worker.memory_manager.memory_limit or MEMORY_LIMIT) * _WORKING_SHARE
        # Each of a worker's threads may be running a task.
        share = int(memory / worker.state.nthreads)
        return {
            "threads": 1,
            "memory_limit": share,
            "spill_dir": worker.local_directory,
            **self.given,
        }


def return_idle_memory(result: Any) -> Any:
    """Ends a task. Dask cannot spill the pages that rabbet keeps for its next call."""
    worker = _worker()
    limit = worker and worker.memory_manager.memory_limit
    if limit and worker.monitor.get_process_memory() > limit * _CROWDED_SHARE:
        release_memory()
    return result


def persist(parts: Parts, distribution: Distribution) -> Parts:
    """Computes the parts, and gives parts that refer to their values."""
    client = _client()
    workers = sorted(_workers(client))
    pinned = parts.named("rabbet-persist")
    layers = []
    if workers and distribution.kind == "hashed":
        # The producers are pinned too, or their results would move twice.
        layers.append(_pinned(pinned, workers))
        pinned = pinned.map(_same).named(UNMOVED)
        layers.append(_pinned(pinned, workers))
    rest = {key: task for key, task in pinned.graph.items() if not any(key in x for x in layers)}
    graph = _stacked([MaterializedLayer(rest), *layers])
    values = [Delayed(key, graph, layer=list(graph.layers)[-1]) for key in pinned.keys]
    kept = dask.persist(*values)
    tasks = {key: task for value in kept for key, task in value.__dask_graph__().items()}
    if workers and distribution.kind == "replicated":
        client.replicate(list(tasks.values()))
    return Parts(tasks, [TaskRef(value.key) for value in kept])


def _same(value: Any) -> Any:
    return value


def _pinned(parts: Parts, workers: list[str]) -> MaterializedLayer:
    """The parts' own tasks, each tied to a worker by its position for as long as that one lives."""
    homes = {key: workers[at % len(workers)] for at, key in enumerate(parts.keys)}
    annotations = {"workers": homes.get, "allow_other_workers": True}
    return MaterializedLayer({key: parts.graph[key] for key in homes}, annotations)


def _stacked(layers: list[MaterializedLayer]) -> HighLevelGraph:
    names = [new_name("rabbet-layer") for _ in layers]
    below = {name: set(names[:at]) for at, name in enumerate(names)}
    return HighLevelGraph(dict(zip(names, layers, strict=True)), below)
