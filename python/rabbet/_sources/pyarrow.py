"""pyarrow's tables, record batches, readers, datasets and arrays."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from rabbet import _core, _errors
from rabbet._sources.arrow import ArrowData
from rabbet._sources.source import Origin, Source, check_names


def opener(kind: type) -> Callable[[Any], Source] | None:
    if issubclass(kind, pa.Table | pa.RecordBatch):
        return _Table
    if issubclass(kind, pa.Array | pa.ChunkedArray):
        return _Array
    if hasattr(kind, "scanner"):  # A dataset, whose module is slow to import.
        return lambda dataset: _Reader(dataset.scanner().to_reader(), read_once=False)
    if hasattr(kind, "scan_batches"):
        return lambda scanner: _Reader(scanner.to_reader())
    return _Reader if hasattr(kind, "__arrow_c_stream__") else None


def _pull(reader: Any) -> Any:
    """Reads through Python, since the C interface would turn a Ctrl-C into a mere message."""
    try:
        return reader.read_next_batch()
    except StopIteration:
        return None
    except _errors.Error:
        raise
    except Exception as error:
        raise _errors.OSError(f"the input stream failed: {error}") from error


def _read_table(data: Any, names: Sequence[str]) -> _core.Table:
    check_names(" ".join(names))
    table = _core.read_table(data.__arrow_c_stream__() if type(data) is pa.Table else data)
    if table.has_nested():
        check_names(" ".join(map(str, data.schema.types)))
    return table


class _Reader(ArrowData):
    def __init__(self, data: Any, read_once: bool = True) -> None:
        if isinstance(data, pa.RecordBatchReader):
            model = _read_table(pa.Table.from_batches([], data.schema), data.schema.names)
            self._open(_core.pulled_stream(model, partial(_pull, data)))
            self.read_once = read_once
        else:
            super().__init__(data)

    def table(self, table: _core.Table, origins: Sequence[Origin]) -> Any:
        return pa.RecordBatchReader.from_stream(table).read_all()


class _Table(_Reader):
    def __init__(self, data: Any) -> None:
        self._data = data
        self.names = data.schema.names

    def is_long_stream(self, run: _core.RunOptions) -> bool:
        return False

    def row_count(self) -> int:
        return len(self._data)

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        if len(positions) == len(self.names):
            return _read_table(self._data, self.names)
        return _read_table(self._data.select(positions), [self.names[at] for at in positions])

    def detach(self) -> None:
        self._data = None


class _Array(ArrowData):
    is_array = True

    def __init__(self, data: Any) -> None:
        self._rows = self.loaded = _core.table_of(["key"], [_core.read_column(data)])
        self.names = ["key"]
        self._chunked = isinstance(data, pa.ChunkedArray)
        if self.loaded.has_nested():
            check_names(str(data.type))

    def column(self, column: _core.Column) -> Any:
        return pa.chunked_array(column) if self._chunked else super().column(column)
