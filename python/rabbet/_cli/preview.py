"""The first rows of a result, as text."""

import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pyarrow as pa
from rich.cells import cell_len, set_cell_size

from rabbet._cli.text import counted, printable

_WIDEST = 32
_GAP = "  "


def _value(column: Any, row: int) -> str:
    if not column[row].is_valid:
        return "null"
    # Python's dates and times hold less than Arrow's do.
    if not pa.types.is_temporal(column.type):
        with suppress(ValueError, OverflowError, KeyError):
            return str(column[row].as_py())
    return " ".join(column.slice(row, 1).to_string()[1:-1].split())


def _clipped(text: str) -> str:
    text = printable(text[: 8 * _WIDEST])
    return text if cell_len(text) <= _WIDEST else set_cell_size(text, _WIDEST - 3) + "..."


def _aligned(field: Any, values: list[str]) -> list[str]:
    """A column's lines, all as wide as each other."""
    lines = [_clipped(field.name), _clipped(str(field.type)), *values]
    width = max(map(cell_len, lines))
    lines.insert(2, "-" * width)
    is_number = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
    if any(test(field.type) for test in is_number):
        return [" " * (width - cell_len(line)) + line for line in lines]
    return [set_cell_size(line, width) for line in lines]


def preview(schema: Any, batches: Iterable[Any], head: int) -> str:
    """Reads every batch. On a terminal, columns that do not fit are left out."""
    values: list[list[str]] = [[] for _ in schema]
    rows = 0
    for batch in batches:
        if rows < head:
            for texts, column in zip(values, batch.slice(0, head - rows).columns, strict=True):
                texts += (_clipped(_value(column, row)) for row in range(len(column)))
        rows += len(batch)
    columns = list(map(_aligned, schema, values))
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    widths = [cell_len(column[0]) + len(_GAP) for column in columns]
    while len(columns) > 1 and sum(widths[: len(columns)]) - len(_GAP) > room:
        columns.pop()
    lines = [_GAP.join(cells).rstrip() for cells in zip(*columns, strict=True)]
    size = f"{counted(rows, 'row')}, {counted(len(schema), 'column')}"
    if len(columns) < len(schema):
        size += f" ({len(schema) - len(columns)} not shown; choose with --select)"
    return "\n".join([*lines, *["..."] * (rows > head), size])
