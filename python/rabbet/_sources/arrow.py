"""Any producer of Arrow data. Tables come back as `rabbet.Table`, and arrays as pyarrow's."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from rabbet import _core
from rabbet._sources.source import Origin, Source
from rabbet._streams import BatchStream
from rabbet._table import Table


def opener(kind: type) -> Callable[[Any], Source] | None:
    return ArrowData


class ArrowData(Source):
    """Opens the producer at once, as a stream can be opened only once."""

    _rows: _core.Table | _core.Stream | None = None

    def __init__(self, data: Any) -> None:
        if isinstance(data, BatchStream):
            self._open(data._stream)
            self.read_once = True
        elif isinstance(data, Table):
            self._open(data._data)
        else:
            self._open(*_core.open_arrow(data))

    def _open(self, rows: _core.Table | _core.Stream, is_array: bool = False) -> None:
        self._rows, self.is_array = rows, is_array
        self.loaded = rows.model if isinstance(rows, _core.Stream) else rows
        self.names = self.loaded.names

    def _whole(self) -> _core.Table:
        if isinstance(self._rows, _core.Stream):
            self._rows = self._rows.collect()
        assert self._rows is not None
        return self._rows

    def is_long_stream(self, run: _core.RunOptions) -> bool:
        if isinstance(self._rows, _core.Stream):
            self._rows = self._rows.read_if_small(run)
        return isinstance(self._rows, _core.Stream)

    def stream(
        self,
        compared: Collection[str],
        carried: Collection[int] | None = None,
        target: Source | None = None,
    ) -> _core.Table | _core.Stream:
        rows = self._rows
        return rows if isinstance(rows, _core.Stream) else super().stream(compared, carried, target)

    def row_count(self) -> int:
        return len(self._whole())

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        table = self._whole()
        return table if len(positions) == len(self.names) else table.select(positions)

    def detach(self) -> None:
        self._rows = _core.blank(self.names, 0)

    def array(self, table: _core.Table, origin: Origin) -> Any:
        return self.column(table.column(0))

    def mask(self, column: _core.Column, may_miss: bool = False) -> Any:
        return self.column(column)

    def rows(self, rows: _core.Rows, may_miss: bool) -> Any:
        return self.column(rows.to_column(may_miss))

    def column(self, column: _core.Column) -> Any:
        import pyarrow as pa

        chunked = pa.chunked_array(column)
        return chunked.chunk(0) if chunked.num_chunks == 1 else chunked.combine_chunks()
