"""Runs the `rabbet` command, and makes and reads its files."""

import io
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pyarrow as pa
from pyarrow import parquet

from rabbet._cli import main

FORMATS = ["parquet", "arrow", "arrows"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def call(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main([str(each) for each in arguments])
    return Outcome(status, out.getvalue(), err.getvalue())


def succeed(*arguments):
    """What the command printed."""
    outcome = call(*arguments)
    assert (outcome.status, outcome.err) == (0, "")
    return outcome.out


def fail(*arguments, status=1):
    """The command's one line of complaint."""
    outcome = call(*arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert outcome.err.startswith("rabbet: ")
    assert outcome.err.removesuffix("\n").isprintable()
    return outcome.err


def spawn(*arguments):
    pipe = subprocess.PIPE
    command = [sys.executable, "-m", "rabbet", *map(str, arguments)]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)


def encode(table, kind, rows=None):
    sink = io.BytesIO()
    if kind == "parquet":
        parquet.write_table(table, sink, row_group_size=rows)
    else:
        with (pa.ipc.new_file if kind == "arrow" else pa.ipc.new_stream)(sink, table.schema) as out:
            out.write_table(table, rows)
    return sink.getvalue()


def save(path, table, rows=None):
    path.write_bytes(encode(pa.table(table), path.suffix[1:], rows))
    return path


def load(path):
    source = pa.BufferReader(path.read_bytes())
    if path.suffix == ".parquet":
        # Older versions cannot read nested dictionaries across row groups.
        file = parquet.ParquetFile(source)
        groups = map(file.read_row_group, range(file.num_row_groups))
        batches = [batch for group in groups for batch in group.to_batches()]
        return pa.Table.from_batches(batches, file.schema_arrow)
    return (pa.ipc.open_file if path.suffix == ".arrow" else pa.ipc.open_stream)(source).read_all()
