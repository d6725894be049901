"""The comparison as Markdown tables, and the machine that it ran on."""

import platform
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import rabbet

from .engines import ENGINES, PACKAGES, THREADS

Figures = dict[str, Any]
"""What one part measured: its `rows`, its `scale` and the `machine`."""


def machine() -> dict[str, Any]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "processor": model[1] if model else platform.machine(),
        "threads": THREADS,
        "backends": {name: vars(status) for name, status in rabbet.backends().items()},
        "versions": {"rabbet": rabbet.__version__} | {name: version(name) for name in PACKAGES},
    }


def hardware(figures: Figures) -> str:
    scale = "" if figures["scale"] == 1 else f", at scale {figures['scale']:g}"
    return f"{figures['machine']['processor']}, {figures['machine']['threads']} threads{scale}"


def short_count(count: float) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6), ("K", 1e3)):
        if count >= size:
            return f"{count / size:.3g}{unit}"
    return f"{count:g}"


def sizes(row: dict[str, Any]) -> str:
    return " x ".join(map(short_count, row["input_rows"]))


def mean_speedup(figures: Figures) -> float:
    return geometric_mean(row["speedup"] for row in figures["rows"])


def _memory_cell(row: dict[str, Any], engine: str) -> str:
    text = f"{row['engines'][engine]['bytes'] / 2**20:,.0f}"
    return f"**{text}**" if engine == row["leanest_peer"] else text


def _time_cell(row: dict[str, Any], engine: str) -> str:
    timing = row["engines"][engine]
    milliseconds = 1000 * timing["seconds"]
    text = f"{milliseconds:,.0f}" if milliseconds >= 100 else f"{milliseconds:.3g}"
    if timing["runs"] == 1:
        return f"({text})"
    return f"**{text}**" if engine == row["quickest_peer"] else text


def _table(figures: Figures, cell: Callable[[dict[str, Any], str], str], ratio: str) -> str:
    """A column for each engine that ran, then each row's `ratio`."""
    rows = figures["rows"]
    engines = [engine for engine in ENGINES if any(engine in row["engines"] for row in rows)]
    title = {"speedup": "Speed-up", "saving": "Saving"}[ratio]
    lines = [["Workload", "Rows", *engines, title], ["---", *["--:"] * (len(engines) + 2)]]
    for row in rows:
        cells = (cell(row, engine) if engine in row["engines"] else "-" for engine in engines)
        lines.append([f"`{row['name']}`", sizes(row), *cells, f"{row[ratio]:.1f}x"])
    mean = geometric_mean(row[ratio] for row in rows)
    lines.append(["Geometric mean", *[""] * (len(engines) + 1), f"{mean:.1f}x"])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _measured_on(figures: Figures) -> str:
    versions = ", ".join(" ".join(each) for each in figures["machine"]["versions"].items())
    return f"Measured on {hardware(figures)}, with\n{versions}."


def times(figures: Figures) -> str:
    return (
        f"{_table(figures, _time_cell, 'speedup')}\n\n"
        "Times are in milliseconds. The speed-up is over the quickest peer, which is in bold.\n"
        "A time in brackets is from one run, and a dash means that the engine was not given\n"
        f"the workload. {_measured_on(figures)}"
    )


def memory(figures: Figures) -> str:
    return (
        f"{_table(figures, _memory_cell, 'saving')}\n\n"
        "Figures are the peak growth of resident memory in MiB, with the result. The saving is\n"
        f"over the leanest peer, which is in bold. {_measured_on(figures)}"
    )
