"""Any producer of Arrow data. Tables come back as `rabbet.Table`, and arrays as pyarrow's."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from rabbet import _core
from rabbet._sources.source import Origin, Source


def opener(kind: type) -> Callable[[Any], Source] | None:
    return ArrowData


class ArrowData(Source):
    """Reads the producer at once and whole, as a stream can be read only once."""

    def __init__(self, data: Any) -> None:
        self._table, self.is_array = _core.read_table_or_array(data)
        self.names = self._table.names

    def row_count(self) -> int:
        return len(self._table)

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        return self._table.select(list(positions))

    def detach(self) -> None:
        self._table = _core.blank(self.names, 0)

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
