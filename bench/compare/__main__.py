"""Runs the benchmarks, keeps their figures as JSON, and draws the charts."""

import argparse
import dataclasses
import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import rabbet

from . import charts, choices, memory, peers, report, shapes, tasks
from .engines import ENGINES

CHARTS = {"speedup": charts.speedup, "backends": charts.backends, "build_sides": charts.build_sides}
TABLES = {"speedup": report.times, "shapes": report.times, "memory": report.memory}
PARTS = ("kernels", *(TABLES | CHARTS))


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="Flags that start with --benchmark_ go to Google Benchmark.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    add("--all-kernels", action="store_true", help="every size, instruction set and hostile shape")
    names = [*(task.name for task in tasks.catalogue()), *shapes.SHAPES]
    add("--workloads", nargs="+", choices=names, metavar="NAME", help=" ".join(names))
    add("--scale", type=float, default=1, help="multiplies the rows, in all parts but kernels")
    add("--rounds", type=int, default=3, help="timed turns after the checked one (default: 3)")
    add("--seed", type=int, default=1, help="of the workloads that the engines are compared on")
    add("--redraw", action="store_true", help="use the figures of an earlier run")
    add("--out", type=Path, default="build/bench", help="the folder for figures and charts")
    add("--program", default="build/dev/bench/rabbet_bench", help="the Google Benchmark program")
    flags, flags_for_program = parser.parse_known_args()
    if unknown := [each for each in flags_for_program if not each.startswith("--benchmark_")]:
        parser.error(f"unknown argument {unknown[0]!r}")
    if not flags.scale > 0 or flags.rounds < 1:
        parser.error("--scale and --rounds must be positive")
    flags.for_program = flags_for_program
    return flags


def run_kernels(flags: argparse.Namespace) -> None:
    quick = [
        f"--benchmark_filter=/rows:1M/({rabbet.instruction_sets()[-1]}|cuda)/|^join/",
        "--benchmark_min_time=0.2",
    ]
    saved = f"--benchmark_out={flags.out / 'kernels.json'}"
    command = [flags.program, saved, *([] if flags.all_kernels else quick), *flags.for_program]
    subprocess.run(command, check=True)


def named_jobs(flags: argparse.Namespace) -> Iterator[tasks.Job]:
    for task in tasks.catalogue():
        if flags.workloads is None or task.name in flags.workloads:
            workload = dataclasses.replace(task.workload, seed=flags.seed)
            yield tasks.prepare(
                dataclasses.replace(task, workload=tasks.scaled(workload, flags.scale))
            )


def shaped_jobs(flags: argparse.Namespace, default: Iterable[str]) -> Iterator[tasks.Job]:
    for name in flags.workloads or default:
        if name in shapes.SHAPES:
            yield shapes.SHAPES[name](flags.scale, flags.seed).job(name)


def compare_times(
    jobs: Iterable[tasks.Job], engines: Iterable[str], rounds: int
) -> Iterator[dict[str, Any]]:
    for job in jobs:
        row = peers.compare(job, engines, rounds)
        print(f"{job.name}: {row['speedup']:.1f}x {row['quickest_peer']}", file=sys.stderr)
        yield row


def compare_memory(jobs: Iterable[tasks.Job]) -> Iterator[dict[str, Any]]:
    for job in jobs:
        row = memory.compare(job, shapes.ENGINES)
        print(f"{job.name}: {row['saving']:.1f}x {row['leanest_peer']}", file=sys.stderr)
        yield row


def measure(part: str, flags: argparse.Namespace, path: Path) -> bool:
    """Saves after each row, so that an interrupted run keeps them. False if there are none."""
    print(f"== {part}", file=sys.stderr)
    rows = {
        "speedup": compare_times(named_jobs(flags), ENGINES, flags.rounds),
        "shapes": compare_times(shaped_jobs(flags, shapes.SHAPES), shapes.ENGINES, flags.rounds),
        "memory": compare_memory(shaped_jobs(flags, shapes.FOR_MEMORY)),
        "backends": choices.by_backend(flags.scale, flags.rounds),
        "build_sides": choices.by_build_side(flags.scale, flags.rounds),
    }[part]
    figures = {"machine": report.machine(), "scale": flags.scale, "rows": []}
    for row in rows:
        figures["rows"].append(row)
        path.write_text(json.dumps(figures, indent=2) + "\n")
    return bool(figures["rows"])


def main() -> None:
    flags = parse()
    flags.out.mkdir(parents=True, exist_ok=True)
    if "kernels" in flags.only and not flags.redraw:
        run_kernels(flags)
    for part in TABLES | CHARTS:
        if part not in flags.only:
            continue
        path = flags.out / f"{part}.json"
        if not (path.exists() if flags.redraw else measure(part, flags, path)):
            continue
        figures = json.loads(path.read_text())
        if part in CHARTS:
            CHARTS[part](figures).savefig(path.with_suffix(".png"))
        if part in TABLES:
            table = TABLES[part](figures)
            path.with_suffix(".md").write_text(table + "\n")
            print(f"\n{table}\n", flush=True)
    print(f"Figures and charts are in {flags.out}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (peers.DisagreementError, subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"bench: {error}")
