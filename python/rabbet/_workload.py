"""Generated joins, for benchmarks."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rabbet import _core
from rabbet._join import How

_DEFAULTS = _core.default_workload()


def _parameter(name: str, meaning: str) -> Any:
    return field(default=_DEFAULTS[name], metadata={"meaning": meaning})


class WorkloadData(NamedTuple):
    """A workload's pyarrow tables, and how to join them: `rabbet.join(**data._asdict())`.

    The columns are `key_0`, `key_1`, ..., then `left_0`, ... or `right_0`, .... Payload column `i`
    holds the row number plus `i`.
    """

    left: Any
    right: Any
    on: list[str]
    how: How


@dataclass(frozen=True, kw_only=True)
class Workload:
    """The shape of a join. The right side holds a set of keys, and the left side draws from it."""

    how: How = _DEFAULTS["how"]
    left_rows: int = _parameter("left_rows", "rows in the left table")
    right_rows: int = _parameter("right_rows", "rows in the right table")
    key_type: Literal["int32", "int64", "text"] = _parameter("key_type", "of each key column")
    key_columns: int = _parameter("key_columns", "from 1 to 8")
    text_length: int = _parameter("text_length", "the least bytes in a text key")
    density: float = _parameter("density", "the share of their range that keys fill; 0 scatters")
    key_shift: int = _parameter("key_shift", "low bits that are zero in every key")
    hit_rate: float = _parameter("hit_rate", "the share of left rows that match")
    duplicates: float = _parameter("duplicates", "right rows for each key")
    skew: float = _parameter("skew", "the Zipf exponent of the left keys; 0 is uniform")
    hot_share: float = _parameter("hot_share", "the share of right rows that hold one key")
    null_share: float = _parameter("null_share", "the share of NULLs in each key column")
    order: Literal["shuffled", "sorted", "clustered"] = _parameter("order", "of both sides' rows")
    payload_columns: int = _parameter("payload_columns", "int64 columns on each side")
    seed: int = _parameter("seed", "equal seeds give equal tables")
    description: str = field(default="", compare=False, repr=False)

    def generate(self) -> WorkloadData:
        """Makes the tables. Equal workloads give equal tables."""
        import pyarrow as pa

        *sides, on = _core.generate(self)
        left, right = (pa.RecordBatchReader.from_stream(side).read_all() for side in sides)
        return WorkloadData(left, right, on, self.how)


def workloads() -> dict[str, Workload]:
    """The catalogue of common shapes, by name. `dataclasses.replace` varies one."""
    return {
        name: Workload(**parameters, description=description)
        for name, description, parameters in _core.workloads()
    }
