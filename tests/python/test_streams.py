"""Streams in and out, memory limits and progress."""

import os
import threading

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rabbet
import reference

ROWS = 20_000
LIMIT = "128KiB"
RANDOM = np.random.default_rng(3)


def side(name):
    keys = RANDOM.integers(0, ROWS, ROWS)
    return pa.table({"k": pa.array(keys * 7919, mask=keys % 50 == 0), name: np.arange(ROWS)})


LEFT, RIGHT = side("a"), side("b")


def reader(table, rows=700):
    return pa.RecordBatchReader.from_batches(table.schema, iter(table.to_batches(rows)))


def descriptors():
    return len(os.listdir("/proc/self/fd"))


@pytest.mark.parametrize("how", reference.KINDS)
def test_a_limit_changes_no_row_and_no_order(how, tmp_path):
    arguments = {"on": "k", "how": how, "order": "left"}
    expected = rabbet.join(LEFT, RIGHT, **arguments)
    arguments |= {"memory_limit": LIMIT, "spill_dir": tmp_path}
    with rabbet.profile() as plans:
        batches = list(rabbet.join_batches(reader(LEFT), reader(RIGHT), batch_rows=90, **arguments))
        assert rabbet.join(reader(LEFT), RIGHT, **arguments).equals(expected)
        assert rabbet.join(LEFT, RIGHT, **arguments).equals(expected)
        assert rabbet.join_size(LEFT, reader(RIGHT), **arguments) == len(expected)
    assert pa.Table.from_batches(batches, expected.schema).equals(expected)
    assert all(0 < len(batch) <= 90 for batch in batches)
    assert [plan.rows for plan in plans] == [len(expected)] * 4
    assert all(plan.spilled_bytes > 0 and plan.peak_bytes <= 128 << 10 for plan in plans)
    assert not list(tmp_path.iterdir())


OPERATIONS = {
    "distinct": lambda a, _, **run: rabbet.distinct(a, "k", **run),
    "aggregate": lambda a, _, **run: rabbet.aggregate(a, "k", {"total": ("a", "sum")}, **run),
    "union": rabbet.union,
    "intersect": rabbet.intersect,
    "difference": lambda a, b, **run: rabbet.difference(a, b, all=True, **run),
}


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_other_operations_spill_too(operation):
    other = LEFT.slice(5000, 9000)
    expected = operation(LEFT, other)
    with rabbet.profile() as plans:
        assert operation(LEFT, other, memory_limit=LIMIT).equals(expected)
        assert operation(reader(LEFT), reader(other), memory_limit=LIMIT).equals(expected)
        stream = operation(reader(LEFT), other, batch_rows=100, memory_limit=LIMIT)
        assert pa.table(stream).equals(expected)
    assert [plan.spilled_bytes > 0 for plan in plans] == [True] * 3


def test_any_library_can_feed_and_read_a_stream():
    expected = rabbet.join(LEFT, RIGHT, "k", order="left").select(["a", "b"])

    def joined(left):
        return rabbet.join_batches(left, RIGHT, "k", order="left", select=["a", "b"])

    frame = LEFT.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    columns = dict(zip(LEFT.column_names, LEFT.columns, strict=True))
    for left in (frame, pl.DataFrame(LEFT), columns, duckdb.from_arrow(LEFT)):
        assert joined(left).read_all().to_pydict() == expected.to_pydict()
    assert pl.DataFrame(joined(reader(LEFT))).equals(pl.DataFrame(expected))
    stream = joined(reader(LEFT))
    assert stream.schema == expected.schema
    assert duckdb.sql("select count(*) from stream").fetchall() == [(len(expected),)]
    counts = rabbet.aggregate(joined(reader(LEFT)), [], {"n": (None, "count")})
    assert counts["n"].to_pylist() == [len(expected)]


def test_a_stream_keeps_its_numpy_input_alive():
    stream = rabbet.join_batches({"k": np.arange(500_000)}, {"k": np.arange(0, 500_000, 2)}, "k")
    litter = [np.full(500_000, -1) for _ in range(4)]
    assert pa.table(stream)["k"].to_numpy().sum() == 249_999 * 250_000 != litter[0].sum()


def test_dataframes_keep_their_dtypes_under_a_limit():
    kinds = pd.Categorical(RANDOM.choice(["b", "a"], ROWS), ["unused", "b", "a"])
    frame = pd.DataFrame({"k": np.arange(ROWS) // 2 * 7919, "kind": kinds, "any": [(1,)] * ROWS})
    calls = [
        lambda **run: rabbet.join(frame, frame, "k", order="left", **run),
        lambda **run: rabbet.distinct(frame, "k", **run),
        lambda **run: rabbet.aggregate(frame, ["k", "kind"], {"n": (None, "count")}, **run),
    ]
    for call in calls:
        pd.testing.assert_frame_equal(call(memory_limit=LIMIT), call())
    levels = pl.Series(np.array(kinds), dtype=pl.Enum(["unused", "b", "a"]))
    table = pl.DataFrame({"k": frame["k"].to_numpy(), "level": levels})
    streamed = pl.DataFrame(rabbet.distinct(table, batch_rows=500, memory_limit=LIMIT))
    assert streamed.schema == table.schema
    assert streamed.equals(rabbet.distinct(table))


def test_inputs_are_read_lazily_on_the_readers_thread():
    threads = []

    def batches():
        for batch in LEFT.to_batches(100):
            threads.append(threading.current_thread())
            yield batch

    left = pa.RecordBatchReader.from_batches(LEFT.schema, batches())
    stream = rabbet.join_batches(left, RIGHT.slice(0, 100), "k", how="left", memory_limit=LIMIT)
    assert not threads
    next(stream)
    assert set(threads) == {threading.current_thread()}
    assert len(threads) < 100


@pytest.mark.parametrize("read", [list, pa.table])
def test_a_failing_input_ends_the_stream_and_leaves_nothing(read, tmp_path):
    def batches():
        yield from LEFT.to_batches(5000)[:3]
        raise RuntimeError("the socket closed")

    before = descriptors()
    left = pa.RecordBatchReader.from_batches(LEFT.schema, batches())
    stream = rabbet.join_batches(left, reader(RIGHT), "k", memory_limit=LIMIT, spill_dir=tmp_path)
    with pytest.raises(OSError, match="the socket closed"):
        read(stream)
    with pytest.raises(rabbet.OSError, match="the socket closed"):
        next(stream)
    assert (descriptors(), list(tmp_path.iterdir())) == (before, [])


def test_closing_or_dropping_a_stream_frees_it():
    before, budget = descriptors(), rabbet.MemoryBudget("256KiB")
    with rabbet.join_batches(reader(LEFT), reader(RIGHT), "k", budget=budget) as stream:
        next(stream)
        assert (descriptors(), budget.used) == (before + 1, 128 << 10)
    assert (descriptors(), budget.used) == (before, 0)
    with pytest.raises(rabbet.ValueError, match="closed"):
        next(stream)
    next(rabbet.join_batches(reader(LEFT), reader(RIGHT), "k", budget=budget))
    assert (descriptors(), budget.used) == (before, 0)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"batch_rows": 0}, rabbet.ValueError, "batch_rows"),
        ({"batch_rows": "many"}, rabbet.TypeError, "batch_rows"),
        ({"on": "absent"}, rabbet.KeyError, "absent"),
        ({"memory_limit": 100}, rabbet.MemoryError, "at least 32"),
        ({"spill_dir": 3}, rabbet.TypeError, "spill_dir must be a path"),
        ({"progress": "yes"}, rabbet.TypeError, "progress must be"),
        ({"budget": 1000}, rabbet.TypeError, "MemoryBudget"),
    ],
)
def test_bad_arguments_are_refused_before_any_row_is_read(arguments, error, message):
    left = reader(LEFT)
    with pytest.raises(error, match=message):
        rabbet.join_batches(left, RIGHT, **{"on": "k", **arguments})
    assert len(left.read_all()) == ROWS


@pytest.mark.parametrize("limit", [None, LIMIT])
def test_progress_ends_complete(limit, capfd):
    reports = []
    rabbet.join(LEFT, RIGHT, "k", memory_limit=limit, progress=reports.append)
    last = reports[-1]
    assert last.finished
    assert last.done == last.total >= 2 * ROWS
    assert (last.spilled_bytes > 0) == (limit is not None)
    rabbet.distinct(LEFT, memory_limit=limit, progress=True)
    out, err = capfd.readouterr()
    assert (out, "100%" in err, "spilled" in err) == ("", True, limit is not None)


@pytest.mark.parametrize("hot", range(4))
@pytest.mark.parametrize("threads", [1, 2])
def test_a_hot_probe_key_spills_within_the_limit(hot, threads):
    rows = 300_000
    random = np.random.default_rng(hot)
    keys = random.integers(0, rows, 2 * rows) * 977
    keys[random.random(2 * rows) < 0.97] = hot * 977
    left = pa.table({"k": keys, "a": keys, "b": keys, "c": keys})
    right = pa.table({"k": np.arange(rows) * 977})
    batches = rabbet.join_batches(left, right, "k", threads=threads, memory_limit="8MiB")
    assert sum(map(len, batches)) == 2 * rows
