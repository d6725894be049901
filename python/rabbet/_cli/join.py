"""`rabbet join`."""

import dataclasses
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any

import pyarrow as pa

import rabbet
from rabbet._cli.flags import Flags, UsageError
from rabbet._cli.request import file_threads, given, join_arguments, shows_progress
from rabbet._cli.text import counted, printable
from rabbet._cli.writing import Output
from rabbet._progress import ProgressBar


def _progress_bar(*sides: Any) -> Callable[[rabbet.Progress], None]:
    """Files may state their rows, which a stream does not know until it ends."""
    bar = ProgressBar()
    rows = [side.num_rows for side in sides]
    stated = None if None in rows else sum(rows)

    def report(now: rabbet.Progress) -> None:
        bar(dataclasses.replace(now, total=stated) if now.total is None else now)

    return report


def _start(flags: Flags) -> Any:
    """The result, as a stream."""
    arguments = join_arguments(flags)
    if shows_progress(flags):
        arguments["progress"] = _progress_bar(arguments["left"], arguments["right"])
    if flags.strategy != "merge":
        return rabbet.join_batches(**arguments, **given(flags, "batch_rows"))
    # A merge must see that both sides are sorted before it starts.
    table = pa.RecordBatchReader.from_stream(rabbet.join(**arguments)).read_all()
    return table.to_reader(flags.batch_rows or None)


def _write(output: Output, result: Any) -> str:
    rows = 0

    def tallied(batches: Iterable[Any]) -> Iterator[Any]:
        nonlocal rows
        for batch in batches:
            rows += len(batch)
            yield batch

    changes = output.changed_types(result.schema)
    output.write(result.schema, tallied(result))
    if changes:
        note = f"Parquet stores {', '.join(changes)}; an .arrow file keeps every type"
        print(f"rabbet: {printable(note)}", file=sys.stderr)
    place = "standard output" if output.is_stdout else printable(output.path)
    return f"wrote {counted(rows, 'row')} to {place}"


def run(flags: Flags) -> None:
    if flags.format and flags.out is None:
        raise UsageError("--format needs --out")
    output = None if flags.out is None else Output(flags.out, flags.format, file_threads(flags))
    # The stream adds its plan when it ends. The writer's own calls stay out of the list.
    with rabbet.profile() as plans:
        result = _start(flags)
    with closing(result):
        if output:
            report = _write(output, result)
        else:
            from rabbet._cli.preview import preview

            report = preview(result.schema, result, flags.head)
    if flags.explain:
        report += "\n\n" + "\n".join(map(printable, str(plans[-1]).split("\n")))
    print(report, file=sys.stderr if output and output.is_stdout else sys.stdout)
