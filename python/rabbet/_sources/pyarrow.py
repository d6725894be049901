"""pyarrow's tables, record batches, readers and arrays."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import pyarrow as pa

from rabbet import _core
from rabbet._sources.arrow import ArrowData
from rabbet._sources.source import Origin, Source


def opener(kind: type) -> Callable[[Any], Source] | None:
    if issubclass(kind, pa.Table | pa.RecordBatch):
        return _Table
    if issubclass(kind, pa.Array | pa.ChunkedArray):
        return _Array
    return _Reader if hasattr(kind, "__arrow_c_stream__") else None


class _Reader(ArrowData):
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
    is_array = True

    def __init__(self, data: Any) -> None:
        self._table = _core.table_of(["key"], [_core.read_column(data)])
        self._chunked = isinstance(data, pa.ChunkedArray)
        self.names = ["key"]

    def column(self, column: _core.Column) -> Any:
        return pa.chunked_array(column) if self._chunked else super().column(column)
