"""The work that every engine is given."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa

import rabbet

SMALLEST = 1000


@dataclass(frozen=True)
class Task:
    name: str
    operation: Literal["join", "distinct", "sum"]
    workload: rabbet.Workload
    """`distinct` and `sum` take its left table."""


@dataclass(frozen=True)
class Job:
    """A task's tables, and the names of its result's columns."""

    task: Task
    tables: dict[str, Any]
    keys: list[str]
    columns: list[str]

    @property
    def kind(self) -> str:
        """A kind of join, `distinct` or `sum`."""
        return self.task.workload.how if self.task.operation == "join" else self.task.operation


def scaled(workload: rabbet.Workload, scale: float) -> rabbet.Workload:
    """A side of `SMALLEST` rows measures fixed costs, and so keeps its size."""
    left, right = (
        rows if rows <= SMALLEST else max(round(rows * scale), SMALLEST)
        for rows in (workload.left_rows, workload.right_rows)
    )
    return dataclasses.replace(workload, left_rows=left, right_rows=right)


def catalogue() -> list[Task]:
    """The library's named joins, then distinct and group-by."""
    many = rabbet.Workload(left_rows=8_000_000, right_rows=2_000_000)
    few = rabbet.Workload(left_rows=16_000_000, right_rows=10_000)
    return [
        *(Task(name, "join", workload) for name, workload in rabbet.workloads().items()),
        Task("distinct", "distinct", dataclasses.replace(many, payload_columns=0)),
        Task("sum_many_groups", "sum", many),
        Task("sum_few_groups", "sum", few),
    ]


def _declared(table: Any) -> Any:
    """Says which columns have no NULLs, since some engines are quicker on those."""
    fields = [field.with_nullable(table[field.name].null_count > 0) for field in table.schema]
    return table.cast(pa.schema(fields))


def prepare(task: Task) -> Job:
    left, right, keys, how = task.workload.generate()
    if task.operation != "join":
        columns = [*keys, "total"] if task.operation == "sum" else keys
        return Job(task, {"l": _declared(left)}, keys, columns)
    from_right = [] if how in ("semi", "anti", "not_in") else right.column_names[len(keys) :]
    tables = {"l": _declared(left), "r": _declared(right)}
    return Job(task, tables, keys, left.column_names + from_right)
