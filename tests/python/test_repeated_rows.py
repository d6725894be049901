"""Joins that take each build row many times, and so may copy the build side into rows first."""

import numpy as np
import pyarrow as pa
import pytest

import rabbet

BUILD_ROWS, PROBE_ROWS = 700, 40_000


def payloads(random, rows, prefix):
    def texts(longest):
        sizes = random.integers(0, longest, rows) * np.where(random.random(rows) < 0.01, 20, 1)
        return [None if size == 3 else (f"{row}," * size)[:size] for row, size in enumerate(sizes)]

    numbers = random.integers(0, 100, rows)
    columns = {
        "number": pa.array(numbers),
        "nullable": pa.array(numbers, pa.int8(), mask=numbers < 20),
        "flag": pa.array(numbers < 50),
        "short": pa.array(texts(12)),
        "long": pa.array(texts(150), pa.large_string()),
        "view": pa.array(texts(40), pa.string_view()),
        "coded": pa.array(texts(5)).dictionary_encode(),
    }
    return {prefix + name: column for name, column in columns.items()}


def in_chunks(columns, rows):
    return pa.Table.from_batches(pa.table(columns).to_batches(rows))


def values_at(column, rows):
    values = column.to_pylist()
    return [None if row is None else values[row] for row in rows]


@pytest.mark.parametrize("build", ["left", "right"])
@pytest.mark.parametrize("how", ["inner", "left", "right", "full"])
def test_payloads_follow_their_rows(how, build):
    random = np.random.default_rng(1)
    keys = random.integers(50, BUILD_ROWS + 100, PROBE_ROWS)
    probe = {"k": pa.array(keys, mask=keys % 17 == 0), "p_row": np.arange(PROBE_ROWS)}
    built = {"k": random.permutation(BUILD_ROWS), "b_row": np.arange(BUILD_ROWS)}
    probe = in_chunks(probe | payloads(random, PROBE_ROWS, "p_"), 9000)
    built = in_chunks(built | payloads(random, BUILD_ROWS, "b_"), 301)
    sides = (built, probe) if build == "left" else (probe, built)

    result = rabbet.join(*sides, "k", how=how, build=build)

    result.validate(full=True)
    assert len(result) == rabbet.join_size(*sides, "k", how=how)
    for table, numbers in ((probe, "p_row"), (built, "b_row")):
        rows = result[numbers].to_pylist()
        for name in table.column_names[2:]:
            assert result[name].to_pylist() == values_at(table[name], rows), name
        present = result.select(["k", numbers]).filter(result[numbers].is_valid())
        assert present["k"].to_pylist() == values_at(table["k"], present[numbers].to_pylist())


def test_partitions_and_streams_hold_only_their_own_views():
    texts = pa.array([f"{row % 5000:040}" for row in range(10_000)], pa.string_view())
    table = pa.table({"k": np.arange(len(texts)), "text": texts})
    streamed = pa.table(rabbet.distinct(table, "text", batch_rows=1000))
    for part in [*rabbet.partition(table, "k", 4), streamed]:
        assert part["text"].get_total_buffer_size() < 1.1 * len(part) * (16 + 40)
