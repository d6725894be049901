"""Joins on data as users hold it, and those of two public benchmarks."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import rabbet

from . import db_benchmark, tpch
from .tasks import Join, scaled

ENGINES = ("rabbet", "DuckDB", "Polars", "Acero", "DataFusion")
FOR_MEMORY = ("int32_keys", "uuid_keys", "text_payload", "view_payload", "db_big", "tpch_q9")

Change = Callable[[Any, Any], Any]
"""Makes a table of another, with a random generator."""


def _generated(scale: float, seed: int, *changes: Change, **shape: Any) -> Join:
    usual: dict[str, Any] = {"left_rows": 4_000_000, "right_rows": 500_000, "hit_rate": 0.9}
    join = Join(*scaled(rabbet.Workload(**usual | shape, seed=seed), scale).generate())
    random = np.random.default_rng(seed)
    for change in changes:
        join = dataclasses.replace(
            join, left=change(join.left, random), right=change(join.right, random)
        )
    return join


def _columns(prefix: str, change: Callable[[Any, Any], Any]) -> Change:
    """Changes each column whose name starts so."""

    def apply(table: Any, random: Any) -> Any:
        named = zip(table.column_names, table.combine_chunks().columns, strict=True)
        return pa.table(
            {n: change(c.chunk(0), random) if n.startswith(prefix) else c for n, c in named}
        )

    return apply


def _with_nulls(column: Any, random: Any) -> Any:
    return pa.array(column.to_numpy(), mask=random.random(len(column)) < 0.1)


def _as_uuids(column: Any, _random: Any) -> Any:
    keys = column.to_numpy().view(np.uint64)
    octets = np.stack([keys, keys * np.uint64(0x9E3779B97F4A7C15)], axis=1).tobytes()
    digits = np.frombuffer(octets.hex().encode(), np.uint8).reshape(-1, 32)
    text = np.insert(digits, [8, 12, 16, 20], ord("-"), axis=1)
    return pa.array(text.ravel().view("S36"), pa.binary(36)).cast(pa.string())


def _as_words(column: Any, random: Any) -> Any:
    """Random letters, 4 to 40 of them."""
    ends = np.cumsum([0, *random.integers(4, 41, len(column))], dtype=np.int32)
    letters = random.integers(ord("a"), ord("z") + 1, ends[-1], np.uint8)
    return pa.StringArray.from_buffers(len(column), pa.py_buffer(ends), pa.py_buffer(letters))


def _as_views(column: Any, _random: Any) -> Any:
    return column.cast(pa.string_view())


def _as_dictionary(column: Any, _random: Any) -> Any:
    return pc.dictionary_encode(column)


def _in_small_chunks(table: Any, _random: Any) -> Any:
    batches = table.to_batches(1000)
    return pa.Table.from_batches([pa.concat_batches([batch]) for batch in batches])


def _shape(*changes: Change, **shape: Any) -> Callable[[float, int], Join]:
    return lambda scale, seed: _generated(scale, seed, *changes, **shape)


_WORDS = _columns("right", _as_words)

SHAPES: dict[str, Callable[[float, int], Join]] = {
    "int32_keys": _shape(key_type="int32"),
    "nullable": _shape(_columns("", _with_nulls), payload_columns=2),
    "dictionary_keys": _shape(_columns("key", _as_dictionary), key_type="text", right_rows=50_000),
    "uuid_keys": _shape(_columns("key", _as_uuids), left_rows=2_000_000),
    "view_keys": _shape(_columns("key", _as_views), key_type="text", text_length=12, density=0.1),
    "sorted_text": _shape(key_type="text", order="sorted", density=0.1),
    "small_chunks": _shape(_in_small_chunks, payload_columns=2),
    "text_payload": _shape(_WORDS, left_rows=2_000_000, payload_columns=3),
    "view_payload": _shape(
        _WORDS, _columns("right", _as_views), left_rows=2_000_000, payload_columns=3
    ),
    "right": _shape(how="right", hit_rate=0.6, right_rows=2_000_000),
    "not_in_one_key": _shape(how="not_in", hit_rate=0.5),
    **{name: partial(db_benchmark.question, name) for name in db_benchmark.QUESTIONS},
    **{name: partial(tpch.join, name) for name in tpch.JOINS},
}
