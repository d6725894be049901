"""Builds Dask task graphs a step at a time."""

from collections import UserDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self
from uuid import uuid4

import dask.dataframe as dd
from dask.delayed import Delayed
from dask.task_spec import DataNode, Task, TaskRef


def new_name(step: str) -> str:
    return f"{step}-{uuid4().hex}"


class _Graph(UserDict[Any, Any]):
    """Spares Dask the hashing of every task, and of any data in them."""

    def __init__(self, tasks: dict[Any, Any]) -> None:
        self.data, self._token = tasks, uuid4().hex

    def __dask_tokenize__(self) -> str:
        return self._token


@dataclass(frozen=True)
class Parts:
    """One lazy value for each partition.

    Steps added by `map` run inside the task that uses their result, and so cost the scheduler
    nothing. `named` makes them tasks, which values that are costly and used twice should be.
    """

    graph: dict[Any, Any]
    nodes: Sequence[Any]
    """References to keys of the graph, or nested tasks on such references."""

    @classmethod
    def of_frame(cls, frame: Any) -> Self:
        # Optimising may fuse partitions, so only the optimised frame knows how many there are.
        frame = frame.optimize()
        return cls(dict(frame.__dask_graph__()), [TaskRef(key) for key in frame.__dask_keys__()])

    @classmethod
    def of_value(cls, value: object) -> Self:
        key = new_name("rabbet-data")
        return cls({key: DataNode(key, value)}, [TaskRef(key)])

    def __len__(self) -> int:
        return len(self.nodes)

    def __add__(self, other: "Parts") -> "Parts":
        return Parts(self.graph | other.graph, [*self.nodes, *other.nodes])

    @property
    def keys(self) -> list[Any]:
        """Of parts that are `named`."""
        return [node.key for node in self.nodes]

    @property
    def is_computed(self) -> bool:
        """Whether the graph holds only values or futures, so that reading a part costs little."""
        return not any(isinstance(task, Task) for task in self.graph.values())

    def pick(self, positions: Sequence[int]) -> "Parts":
        return Parts(self.graph, [self.nodes[at] for at in positions])

    def map(self, function: Callable[..., Any], *others: "Parts", **constants: Any) -> "Parts":
        """`function(part, *other parts, **constants)`. An input of one part goes to every call."""
        count = max(map(len, (self, *others)))
        inputs = [each if len(each) == count else each.named("rabbet") for each in (self, *others)]
        bound = partial(function, **constants)
        calls = zip(*(list(each.nodes) * (count // len(each)) for each in inputs), strict=True)
        graph = {key: task for each in inputs for key, task in each.graph.items()}
        return Parts(graph, [Task(None, bound, *arguments) for arguments in calls])

    def enumerate(self, function: Callable[..., Any], **constants: Any) -> "Parts":
        """`function(part, its position, **constants)`."""
        bound = partial(function, **constants)
        return Parts(self.graph, [Task(None, bound, n, at) for at, n in enumerate(self.nodes)])

    def named(self, step: str) -> "Parts":
        name, graph, nodes = new_name(step), dict(self.graph), list(self.nodes)
        for at, node in enumerate(nodes):
            if isinstance(node, Task):
                graph[name, at] = Task((name, at), node.func, *node.args)
                nodes[at] = TaskRef((name, at))
        return Parts(graph, nodes)

    def gather(self, function: Callable[..., Any], step: str, most: int | None = None) -> "Parts":
        """`function(*parts)` of all the parts, or of each run of `most`. Names them `step`."""
        parts, most = self.named(step) if len(self) > 1 else self, most or len(self)
        runs = (parts.nodes[at : at + most] for at in range(0, len(parts), most))
        return Parts(parts.graph, [Task(None, function, *run) for run in runs])

    def compute(self, step: str) -> list[Any]:
        """Small values, computed now on whichever scheduler Dask would use."""
        together = self.gather(_as_list, step).named(step)
        values: list[Any] = Delayed(together.keys[0], together.graph).compute()
        return values

    def to_frame(self, meta: Any) -> Any:
        parts = self.named("rabbet")
        divisions = (None,) * (len(parts) + 1)
        return dd.from_graph(_Graph(parts.graph), meta, divisions, parts.keys, "rabbet")


def _as_list(*values: Any) -> list[Any]:
    return list(values)
