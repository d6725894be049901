"""pyarrow's tables, record batches, readers and arrays."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from rabbet import _core, _errors
from rabbet._sources.arrow import ArrowData
from rabbet._sources.source import Origin, Source


def opener(kind: type) -> Callable[[Any], Source] | None:
    if issubclass(kind, pa.Table | pa.RecordBatch):
        return _Table
    if issubclass(kind, pa.Array | pa.ChunkedArray):
        return _Array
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


class _Reader(ArrowData):
    def __init__(self, data: Any) -> None:
        if isinstance(data, pa.RecordBatchReader):
            model = _core.read_table(pa.RecordBatchReader.from_batches(data.schema, []))
            self._open(_core.pulled_stream(model, partial(_pull, data)))
            self.read_once = True
        else:
            super().__init__(data)

    def table(self, table: _core.Table, origins: Sequence[Origin]) -> Any:
        return pa.RecordBatchReader.from_stream(table).read_all()


class _Table(_Reader):
    def __init__(self, data: Any) -> None:
        self._data = data
        self.names = data.schema.names

    def row_count(self) -> int:
        return len(self._data)

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        whole = len(positions) == len(self.names)
        return _core.read_table(self._data if whole else self._data.select(positions))

    def detach(self) -> None:
        self._data = None


class _Array(ArrowData):
    def __init__(self, data: Any) -> None:
        self._open(_core.table_of(["key"], [_core.read_column(data)]), is_array=True)
        self._chunked = isinstance(data, pa.ChunkedArray)

    def column(self, column: _core.Column) -> Any:
        return pa.chunked_array(column) if self._chunked else super().column(column)
