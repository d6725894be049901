"""The comparison as a Markdown table, and the machine that it ran on."""

import platform
import re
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


def _cell(row: dict[str, Any], engine: str) -> str:
    if engine not in row["engines"]:
        return "-"
    timing = row["engines"][engine]
    milliseconds = 1000 * timing["seconds"]
    text = f"{milliseconds:,.0f}" if milliseconds >= 100 else f"{milliseconds:.3g}"
    if timing["runs"] == 1:
        return f"({text})"
    return f"**{text}**" if engine == row["quickest_peer"] else text


def markdown(figures: Figures) -> str:
    lines = [["Workload", "Rows", *ENGINES, "Speed-up"], ["---", *["--:"] * (len(ENGINES) + 2)]]
    for row in figures["rows"]:
        times = (_cell(row, engine) for engine in ENGINES)
        lines.append([f"`{row['name']}`", sizes(row), *times, f"{row['speedup']:.1f}x"])
    lines.append(["Geometric mean", *[""] * (len(ENGINES) + 1), f"{mean_speedup(figures):.1f}x"])
    versions = ", ".join(" ".join(each) for each in figures["machine"]["versions"].items())
    return "\n".join(
        [
            *(f"| {' | '.join(line)} |" for line in lines),
            "",
            "Times are in milliseconds. The speed-up is over the quickest peer, which is in bold.",
            "A time in brackets is from one run, and a dash means that the engine was not given",
            f"the workload. Measured on {hardware(figures)}, with",
            f"{versions}.",
        ]
    )
