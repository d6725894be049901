"""The five join questions of db-benchmark, on generated tables of the same shape.

The benchmark is by H2O.ai and is maintained by DuckDB Labs: https://github.com/duckdblabs/db-benchmark
"""

from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .tasks import Join

ROWS = 4_000_000

QUESTIONS = {
    "db_small": ("small", "id1", "inner"),
    "db_medium": ("medium", "id2", "inner"),
    "db_medium_left": ("medium", "id2", "left"),
    "db_medium_factor": ("medium", "id5", "inner"),
    "db_big": ("big", "id3", "inner"),
}


def _table(random: Any, domains: list[Any], rows: int, value: str) -> Any:
    """An integer column for each domain, in which each of its ids occurs, and the same as text."""
    numbers, texts = {}, {}
    for level, ids in enumerate(domains, 1):
        repeats = random.integers(len(ids), size=rows - len(ids))
        codes = random.permutation(np.concatenate([np.arange(len(ids)), repeats])).astype(np.int32)
        labels = pc.binary_join_element_wise("id", pa.array(ids).cast(pa.string()), "")
        coded = pa.DictionaryArray.from_arrays(codes, labels)
        numbers[f"id{level}"] = ids[codes]
        texts[f"id{level + 3}"] = coded if level < 3 else coded.dictionary_decode()
    return pa.table(numbers | texts | {value: random.uniform(0, 100, rows).round(6)})


@lru_cache(1)
def _tables(scale: float, seed: int) -> dict[str, Any]:
    """Nine in ten of each side's ids are the other's too."""
    random = np.random.default_rng(seed)
    rows = max(round(ROWS * scale), 10)
    sizes = [10, max(rows // 1000, 10), rows]
    ids = [random.permutation(size + size // 10).astype(np.int32) + 1 for size in sizes]
    left = [each[:size] for each, size in zip(ids, sizes, strict=True)]
    right = [each[-size:] for each, size in zip(ids, sizes, strict=True)]
    return {"x": _table(random, left, rows, "v1")} | {
        name: _table(random, right[: level + 1], sizes[level], "v2")
        for level, name in enumerate(["small", "medium", "big"])
    }


def question(name: str, scale: float, seed: int) -> Join:
    partner, key, how = QUESTIONS[name]
    tables = _tables(scale, seed)
    right = tables[partner]
    names = [each if each == key else f"{each}_{partner}" for each in right.column_names]
    return Join(tables["x"], right.rename_columns(names), [key], how)
