"""Answers questions with rabbet, and checks each answer against DuckDB."""

import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import duckdb
import pyarrow as pa

import rabbet

Tables = dict[str, pa.Table]


@dataclass
class Question:
    answer: Callable[[Tables], pa.Table]
    """Its name and docstring are the question's."""
    sql: str
    """The same question, whose rows come in the same order."""


def ask(questions: Iterable[Question], tables: Tables, *, explain: bool) -> None:
    """Prints each answer. Exits with an error at the first that DuckDB disputes."""
    database = duckdb.connect()
    for name, table in tables.items():
        database.register(name, table)
    for question in questions:
        print(f"\n{question.answer.__name__}: {question.answer.__doc__}")
        start = time.perf_counter()
        with rabbet.profile() as plans:
            answer = question.answer(tables)
        seconds = time.perf_counter() - start
        rows = [tuple(row.values()) for row in answer.to_pylist()]
        expected = database.sql(question.sql).fetchall()
        if rows != expected:
            sys.exit(f"rabbet gives {rows},\nbut DuckDB gives {expected}")
        database.from_arrow(answer).limit(10).show()
        if explain:
            print(*plans, sep="\n\n")
        joining = sum(plan.seconds or 0 for plan in plans)
        print(f"DuckDB agrees. {seconds * 1e3:.1f} ms, of which {joining * 1e3:.1f} ms in rabbet.")
