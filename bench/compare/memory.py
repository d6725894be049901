"""The memory that each engine needs for a job, measured in a process that does nothing else."""

import dataclasses
import multiprocessing
import re
import tempfile
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa

from .engines import ENGINES
from .tasks import Job


def _resident(figure: str) -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(rf"{figure}:\s*(\d+) kB", status)[0])


def _growth(job: Job, engine: str, position: int) -> tuple[list[str], int]:
    """The engine's ways, and the bytes that one of them takes. The job's tables are paths."""
    tables = {name: pa.ipc.open_stream(pa.OSFile(at)).read_all() for name, at in job.tables.items()}
    with ENGINES[engine](dataclasses.replace(job, tables=tables)) as ways:
        if not ways:
            return [], 0
        pa.default_memory_pool().release_unused()
        Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
        before = _resident("VmRSS")
        list(ways.values())[position].run()
        return list(ways), max(_resident("VmHWM") - before, 1)


def _leanest_way(job: Job, engine: str) -> dict[str, Any] | None:
    found: list[dict[str, Any]] = []
    for position in count():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            ways, size = process.submit(_growth, job, engine, position).result()
        found += [{"bytes": size, "way": way} for way in ways[position : position + 1]]
        if len(found) == len(ways):
            break
    return min(found, key=lambda each: each["bytes"], default=None)


def compare(job: Job, engines: Iterable[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        saved = dataclasses.replace(job, tables={name: f"{folder}/{name}" for name in job.tables})
        for name, table in job.tables.items():
            with pa.ipc.new_stream(saved.tables[name], table.schema) as file:
                file.write_table(table)
        best = {engine: way for engine in engines if (way := _leanest_way(saved, engine))}
    peer = min((name for name in best if name != "rabbet"), key=lambda name: best[name]["bytes"])
    return {
        "name": job.name,
        "input_rows": [len(table) for table in job.tables.values()],
        "engines": best,
        "leanest_peer": peer,
        "saving": best[peer]["bytes"] / best["rabbet"]["bytes"],
    }
