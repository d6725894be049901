"""Time and resident memory of a streamed join under a memory limit, for rabbet and DuckDB.

Each run has a process of its own, whose peak resident memory this one reads from /proc. Both sides
have a 64-bit key and a 64-bit value, in batches of 65,536 rows, and the result is read in batches.
"""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

import rabbet

BATCH_ROWS = 65536
MEBIBYTE = 1 << 20
SCATTER = np.uint64(0x9E3779B97F4A7C15)
Open = Callable[[], pa.RecordBatchReader]


def side(name: str, rows: int, stride: int, one_key: bool, on_the_fly: bool) -> Open:
    """Has each of `rows` sparse keys once, in an order that `stride` sets, or only the first."""
    schema = pa.schema({"key": pa.int64(), name: pa.int64()})

    def batch(first: int) -> pa.RecordBatch:
        row = np.arange(first, min(first + BATCH_ROWS, rows), dtype=np.uint64)
        key = row * np.uint64(0 if one_key else stride) % np.uint64(rows) * SCATTER
        return pa.record_batch([key.view(np.int64), row.view(np.int64)], schema=schema)

    starts = range(0, rows, BATCH_ROWS)
    held = None if on_the_fly else list(map(batch, starts))
    return lambda: pa.RecordBatchReader.from_batches(schema, held or map(batch, starts))


def rabbet_batches(
    left: Open, right: Open, limit: int | None, folder: str
) -> Iterable[pa.RecordBatch]:
    return rabbet.join_batches(left(), right(), "key", memory_limit=limit, spill_dir=folder)


def duckdb_batches(
    left: Open, right: Open, limit: int | None, folder: str
) -> Iterable[pa.RecordBatch]:
    import duckdb

    config: dict[str, Any] = {"temp_directory": folder, "preserve_insertion_order": False}
    with duckdb.connect(config=config | ({"memory_limit": f"{limit}B"} if limit else {})) as db:
        db.register("l", left())
        db.register("r", right())
        yield from db.sql("select * from l join r using (key)").to_arrow_reader(BATCH_ROWS)


ENGINES = {"rabbet": rabbet_batches, "duckdb": duckdb_batches}


def child(engine: str, limit: int | None, settings: argparse.Namespace, pipe: Connection) -> None:
    def prepare(rows: int) -> Callable[[], float]:
        left = side("a", rows, 1_000_003, False, settings.on_the_fly)
        right = side("b", rows, 999_983, settings.one_key, settings.on_the_fly)

        def run() -> float:
            with tempfile.TemporaryDirectory(dir=settings.spill_dir) as folder:
                start, count, total = time.perf_counter(), 0, 0
                for batch in ENGINES[engine](left, right, limit, folder):
                    count += len(batch)
                    total += int(batch["b"].to_numpy().sum())
                assert (count, total) == (rows, rows * (rows - 1) // 2), "wrong answer"
                return time.perf_counter() - start

        return run

    prepare(1000)()  # Loads the code.
    rabbet.release_memory()
    run = prepare(settings.rows)
    pipe.send(None)
    pipe.recv()
    try:
        pipe.send(f"{min(run() for _ in range(settings.repeats)):.2f} s")
    except Exception as error:
        pipe.send(f"failed: {str(error).splitlines()[0]}")
    pipe.recv()


def resident(pid: int | None, name: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(name))


def measure(engine: str, limit: int | None, settings: argparse.Namespace) -> str:
    pipe, other_end = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=child, args=(engine, limit, settings, other_end)
    )
    process.start()
    other_end.close()
    pipe.recv()
    Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # Forgets the peak so far.
    before = resident(process.pid, "VmRSS")
    pipe.send(None)
    outcome = pipe.recv()
    growth = resident(process.pid, "VmHWM") - before
    pipe.send(None)
    process.join()
    return f"grew {growth / MEBIBYTE:6.0f} MiB, {outcome}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=32_000_000, help="on each side")
    parser.add_argument("--limit", type=int, default=128, help="in MiB")
    parser.add_argument("--one-key", action="store_true", help="give the right side one key")
    parser.add_argument("--on-the-fly", action="store_true", help="make batches as they are read")
    parser.add_argument("--repeats", type=int, default=3, help="the best time counts")
    parser.add_argument("--spill-dir", default="/var/tmp")
    runs = ["rabbet", "rabbet-unlimited", "duckdb", "duckdb-unlimited"]
    parser.add_argument("--runs", nargs="+", choices=runs, default=runs[:3])
    settings = parser.parse_args()
    for run in settings.runs:
        engine, _, unlimited = run.partition("-")
        limit = None if unlimited else settings.limit * MEBIBYTE
        print(f"{run:17}", measure(engine, limit, settings), flush=True)


if __name__ == "__main__":
    main()
