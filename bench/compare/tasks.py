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
    """An operation on tables called `l` and `r`, and the names of its result's columns."""

    name: str
    kind: str
    """A kind of join, `distinct` or `sum`."""
    tables: dict[str, Any]
    keys: list[str]
    columns: list[str]
    is_sorted: bool = False

    @property
    def is_join(self) -> bool:
        return "r" in self.tables


@dataclass(frozen=True)
class Join:
    """The tables share the names of their keys, and no others."""

    left: Any
    right: Any
    keys: list[str]
    how: str = "inner"

    def job(self, name: str, is_sorted: bool = False) -> Job:
        columns = self.left.column_names
        if self.how not in ("semi", "anti", "not_in"):
            columns += [each for each in self.right.column_names if each not in self.keys]
        tables = {"l": _declared(self.left), "r": _declared(self.right)}
        return Job(name, self.how, tables, self.keys, columns, is_sorted)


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
    join = Join(*task.workload.generate())
    if task.operation == "join":
        return join.job(task.name, task.workload.order == "sorted")
    columns = [*join.keys, "total"] if task.operation == "sum" else join.keys
    return Job(task.name, task.operation, {"l": _declared(join.left)}, join.keys, columns)
