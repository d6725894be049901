"""Runs the benchmarks, keeps their figures as JSON, and draws the charts."""

import argparse
import dataclasses
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import rabbet

from . import charts, choices, peers, report, tasks

CHARTS = {"speedup": charts.speedup, "backends": charts.backends, "build_sides": charts.build_sides}
PARTS = ("kernels", *CHARTS)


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
    names = [task.name for task in tasks.catalogue()]
    add(
        "--workloads", nargs="+", choices=names, default=names, metavar="NAME", help=" ".join(names)
    )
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


def compare_engines(flags: argparse.Namespace) -> Iterator[dict[str, Any]]:
    for task in tasks.catalogue():
        if task.name in flags.workloads:
            workload = dataclasses.replace(task.workload, seed=flags.seed)
            task = dataclasses.replace(task, workload=tasks.scaled(workload, flags.scale))
            row = peers.compare(task, flags.rounds)
            print(f"{task.name}: {row['speedup']:.1f}x {row['quickest_peer']}", file=sys.stderr)
            yield row


def measure(part: str, flags: argparse.Namespace, path: Path) -> None:
    """Saves after each row, so that an interrupted run keeps what it has measured."""
    print(f"== {part}", file=sys.stderr)
    rows = {
        "speedup": compare_engines(flags),
        "backends": choices.by_backend(flags.scale, flags.rounds),
        "build_sides": choices.by_build_side(flags.scale, flags.rounds),
    }[part]
    figures = {"machine": report.machine(), "scale": flags.scale, "rows": []}
    for row in rows:
        figures["rows"].append(row)
        path.write_text(json.dumps(figures, indent=2) + "\n")


def main() -> None:
    flags = parse()
    flags.out.mkdir(parents=True, exist_ok=True)
    if "kernels" in flags.only and not flags.redraw:
        run_kernels(flags)
    for part, draw in CHARTS.items():
        if part not in flags.only:
            continue
        path = flags.out / f"{part}.json"
        if not flags.redraw:
            measure(part, flags, path)
        figures = json.loads(path.read_text())
        draw(figures).savefig(path.with_suffix(".png"))
        if part == "speedup":
            table = report.markdown(figures)
            path.with_suffix(".md").write_text(table + "\n")
            print(f"\n{table}\n", flush=True)
    print(f"Figures and charts are in {flags.out}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (peers.DisagreementError, subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"bench: {error}")
