"""`rabbet sweep`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import rabbet
from rabbet._cli.flags import Flags
from rabbet._cli.request import given, join_arguments, shows_progress

_FIELDS = (
    "backend", "strategy", "build", "distinct_prepass", "seconds", "peak_bytes", "rows", "chosen",
    "predicted_seconds", "predicted_bytes",
)  # fmt: skip


@contextmanager
def _busy(shown: bool) -> Iterator[None]:
    if not shown:
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status("Running every plan"):
        yield


def run(flags: Flags) -> None:
    with _busy(shows_progress(flags)):
        arguments = join_arguments(flags)
        backends = arguments.pop("backend", [])
        trials = rabbet.sweep(
            **arguments,
            **given(flags, "repeats"),
            backends=[] if backends == ["auto"] else backends,
        )
    if flags.json:
        objects = [{name: getattr(trial, name) for name in _FIELDS} for trial in trials]
        print(json.dumps(objects, indent=2))
    else:
        print(trials)
