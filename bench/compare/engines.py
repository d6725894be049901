"""Each engine's ways of doing a job, from tables in its own memory to a whole result.

An engine loads the job's tables, yields its ways by name, and then frees the tables. It yields none
for a job that it has no operation for.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import datafusion
import duckdb
import polars as pl
import pyarrow as pa
from pyarrow import feather

import rabbet

from .sql import query
from .tasks import Job

THREADS = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Way:
    """Only `run` is timed."""

    run: Callable[[], Any]
    to_arrow: Callable[[Any], Any] = lambda result: result
    clean_up: Callable[[], object] = lambda: None


Ways = dict[str, Way]


@contextmanager
def _rabbet(job: Job) -> Iterator[Ways]:
    tables: list[Any] = list(job.tables.values())
    call: Any
    if job.kind == "distinct":
        call = partial(rabbet.distinct, *tables)
    elif job.kind == "sum":
        call = partial(rabbet.aggregate, tables[0], job.keys, {"total": ("left_0", "sum")})
    else:
        how: Any = job.kind
        call = partial(rabbet.join, tables[0], tables[1], job.keys, how=how)
    yield {"planned": Way(partial(call, backend="cpu"))}


def _load_into_duckdb(database: Any, job: Job) -> None:
    """Dictionary columns become enums. The two sides of a key get the same one."""
    values: dict[str, list[Any]] = {}
    for table in job.tables.values():
        for name in table.column_names:
            if pa.types.is_dictionary(table[name].type):
                values.setdefault(name, []).extend(each.dictionary for each in table[name].chunks)
    for name, parts in values.items():
        database.register("labels", pa.table({"label": pa.chunked_array(parts).unique()}))
        database.execute(f"CREATE TYPE {name}_enum AS ENUM (FROM labels)")
    for name, table in job.tables.items():
        columns = (f"{c}::{c}_enum AS {c}" if c in values else c for c in table.column_names)
        database.from_arrow(table).select(", ".join(columns)).create(name)


@contextmanager
def _duckdb(job: Job) -> Iterator[Ways]:
    with duckdb.connect(config={"threads": THREADS, "preserve_insertion_order": False}) as database:
        database.execute("SET enable_progress_bar = false")
        _load_into_duckdb(database, job)
        sql = query(job, semi_prefix="")
        yield {
            "into a table": Way(
                partial(database.execute, f"CREATE TABLE result AS {sql}"),
                lambda _: database.table("result").to_arrow_table(),
                partial(database.execute, "DROP TABLE result"),
            ),
            "into Arrow": Way(lambda: database.sql(sql).to_arrow_table()),
        }


@contextmanager
def _polars(job: Job) -> Iterator[Ways]:
    if job.kind == "not_in":
        yield {}
        return
    left, *others = (pl.DataFrame(table).rechunk().lazy() for table in job.tables.values())
    if job.kind == "distinct":
        plan = left.unique()
    elif job.kind == "sum":
        plan = left.group_by(job.keys).agg(total=pl.col("left_0").sum())
    else:
        how: Any = job.kind
        plan = left.join(others[0], on=job.keys, how=how, coalesce=True, maintain_order="none")
    yield {
        "in-memory": Way(lambda: plan.collect(engine="in-memory")),
        "streaming": Way(lambda: plan.collect(engine="streaming")),
    }


def as_strings(table: Any, chosen: Callable[[Any], bool]) -> Any:
    """The table with plain strings in the columns whose types are `chosen`."""
    fields = (each.with_type(pa.string()) if chosen(each.type) else each for each in table.schema)
    return table.cast(pa.schema(fields))


@contextmanager
def _acero(job: Job) -> Iterator[Ways]:
    # Acero cannot join string views.
    tables = {name: as_strings(each, pa.types.is_string_view) for name, each in job.tables.items()}
    left, right = tables["l"], tables.get("r")
    if right is None:
        sums = [("left_0", "sum")] if job.kind == "sum" else []
        yield {
            "group by": Way(
                lambda: left.group_by(job.keys).aggregate(sums),
                lambda result: result.rename_columns({"left_0_sum": "total"} if sums else {}),
            )
        }
    elif job.kind == "not_in":
        yield {}
    else:
        straight, swapped = {
            "inner": ("inner", "inner"),
            "left": ("left outer", "right outer"),
            "right": ("right outer", "left outer"),
            "full": ("full outer", "full outer"),
            "semi": ("left semi", "right semi"),
            "anti": ("left anti", "right anti"),
        }[job.kind]
        yield {
            "builds right": Way(partial(left.join, right, job.keys, join_type=straight)),
            "builds left": Way(partial(right.join, left, job.keys, join_type=swapped)),
        }


@contextmanager
def _datafusion(job: Job) -> Iterator[Ways]:
    def way(partitions: int, repartition: bool) -> Way:
        config = datafusion.SessionConfig().with_target_partitions(partitions)
        context = datafusion.SessionContext(config.with_repartition_joins(repartition))
        for name, table in job.tables.items():
            batches = table.to_batches(8192)
            count = min(partitions, len(batches))
            context.register_record_batches(name, [batches[at::count] for at in range(count)])
        return Way(lambda: context.sql(sql).collect(), pa.Table.from_batches)

    sql = query(job)
    if job.is_join:
        yield {"partitioned": way(THREADS, True), "shared table": way(THREADS, False)}
    else:
        yield {"partitioned": way(THREADS, True)}


@contextmanager
def _clickhouse(job: Job) -> Iterator[Ways]:
    from chdb.session import Session  # Slow to load, which each process of `memory` would repeat.

    with tempfile.TemporaryDirectory() as folder, closing(Session()) as session:
        session.query(f"SET max_threads = {THREADS}, join_use_nulls = 1")
        for name, table in job.tables.items():
            feather.write_feather(table, f"{folder}/{name}.arrow", "uncompressed")
            session.query(
                f"CREATE OR REPLACE TABLE {name} ENGINE = Memory AS "
                f"SELECT * FROM file('{folder}/{name}.arrow', Arrow) "
                "SETTINGS schema_inference_make_columns_nullable = 'auto'"
            )

        def way(algorithm: str) -> Way:
            sql = f"{query(job)} SETTINGS join_algorithm = '{algorithm}'"
            return Way(
                partial(session.query, f"CREATE TABLE result ENGINE = Memory AS {sql}"),
                lambda _: session.query("SELECT * FROM result", "ArrowTable"),
                partial(session.query, "DROP TABLE result SYNC"),
            )

        algorithms = ["parallel_hash", "hash"] if job.is_join else ["default"]
        if job.is_sorted:
            algorithms.append("full_sorting_merge")
        into_arrow = Way(partial(session.query, query(job), "ArrowTable"))
        yield {algorithm: way(algorithm) for algorithm in algorithms} | {"into Arrow": into_arrow}


ENGINES: dict[str, Callable[[Job], AbstractContextManager[Ways]]] = {
    "rabbet": _rabbet,
    "DuckDB": _duckdb,
    "Polars": _polars,
    "Acero": _acero,
    "DataFusion": _datafusion,
    "ClickHouse": _clickhouse,
}
PACKAGES = ("duckdb", "polars", "pyarrow", "datafusion", "chdb")
