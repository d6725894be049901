"""The flags that `join` and `sweep` share, as arguments of the package's functions."""

import dataclasses
import re
import sys
from collections.abc import Collection
from typing import Any

import pyarrow as pa

import rabbet
from rabbet._cli.flags import Flags, UsageError
from rabbet._cli.overlap import GROUP_BYTES
from rabbet._cli.reading import open_table
from rabbet._join import JoinArguments
from rabbet._options import run_options

_MOST_FILE_THREADS = 12


def given(flags: Flags, *names: str) -> dict[str, Any]:
    """Those of the named flags that were set. The others keep the library's defaults."""
    return {name: value for name in names if (value := getattr(flags, name, None)) is not None}


def shows_progress(flags: Flags) -> bool:
    return sys.stderr.isatty() if flags.progress is None else bool(flags.progress)


def file_threads(flags: Flags) -> int:
    """How many threads read each file, and encode the result. Each holds a group of rows."""
    threads: int = min(flags.threads or _MOST_FILE_THREADS, pa.cpu_count(), _MOST_FILE_THREADS)
    if flags.memory_limit is not None:
        run_options({"memory_limit": flags.memory_limit})  # Its error names the option.
        threads = min(threads, rabbet.MemoryBudget(flags.memory_limit).limit // (16 * GROUP_BYTES))
    return max(threads, 1)


def _workload(flags: Flags) -> rabbet.Workload | None:
    changes = {
        name.removeprefix("workload."): value
        for name, value in given(flags, *vars(flags)).items()
        if name.startswith("workload.")
    }
    if flags.workload is None:
        return rabbet.Workload(**changes) if changes else None
    catalogue = rabbet.workloads()
    if flags.workload not in catalogue:
        raise UsageError(f"unknown workload {flags.workload!r}; choose from {', '.join(catalogue)}")
    return dataclasses.replace(catalogue[flags.workload], **changes)


def _inputs(flags: Flags) -> dict[str, Any]:
    """The two sides, and for a workload its keys and kind."""
    workload = _workload(flags)
    keys_named = bool(given(flags, "on", "left_on", "right_on"))
    if len(flags.files) != (0 if workload else 2):
        raise UsageError(f"give two files or a workload; see rabbet {flags.command} --help")
    if workload:
        return workload.generate()._asdict() | ({"on": None} if keys_named else {})
    if not keys_named:
        raise UsageError("name the keys with --on, or with --left-on and --right-on")
    if flags.files == ["-", "-"]:
        raise UsageError("only one side can come from standard input")
    left, right = (open_table(path, file_threads(flags)) for path in flags.files)
    return {"left": left, "right": right}


def _columns(lists: list[str], known: Collection[str]) -> list[str]:
    """Splits at commas, except in the name of a column."""
    names = []
    for text in lists:
        names += [text] if text in known else [name for name in text.split(",") if name]
    return names


def _condition(text: str, left: Collection[str], right: Collection[str]) -> tuple[str, str, str]:
    """Splits at the operator that leaves a column on each side, since a name may hold one too."""
    splits = [
        (text[: op.start()].strip(), "==" if op[0] == "=" else op[0], text[op.end() :].strip())
        for op in re.finditer(r"[=!<>]=|[=<>]", text)
    ]
    if not splits:
        raise UsageError(f"--where needs a test such as 'start <= day', not {text!r}")
    return max(splits, key=lambda split: (split[0] in left) + (split[2] in right))


def join_arguments(flags: Flags) -> dict[str, Any]:
    """Opens or generates the inputs. The result suits `rabbet.join(**arguments)`."""
    arguments = _inputs(flags) | given(flags, "on", "how", *JoinArguments.__annotations__)
    arguments.pop("progress", None)
    left, right = (arguments[side].schema.names for side in ("left", "right"))
    known = {*left, *right, *(name + arguments.get("suffix", "_right") for name in right)}
    for name, lists in given(flags, "on", "left_on", "right_on", "select").items():
        arguments[name] = _columns(lists, known)
    if flags.where:
        arguments["where"] = [_condition(text, left, right) for text in flags.where]
    return arguments
