"""Polars' frames and series."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import polars as pl

from rabbet import _core, _errors
from rabbet._sources.source import Origin, Source, check_names, unconvertible

# Polars exports objects as their addresses, and 128-bit integers in a format of its own.
_OPAQUE = frozenset({pl.Object, pl.Int128, pl.UInt128})
_MAYBE_OPAQUE = _OPAQUE | {pl.List, pl.Array, pl.Struct}
_NOT_PLAIN = _MAYBE_OPAQUE | {pl.Enum, pl.Categorical}
# Before 1.41, the export does not say so, and an Enum would be ordered as text.
_ENUMS_ARE_ORDERED = tuple(map(int, pl.__version__.split(".")[:2])) >= (1, 41)


def opener(kind: type) -> Callable[[Any], Source] | None:
    if issubclass(kind, pl.Series):
        return _open_series
    return _Polars if issubclass(kind, pl.DataFrame) else None


def _open_series(series: pl.Series) -> Source:
    return _Polars(series) if type(series.dtype) in _NOT_PLAIN else _PlainSeries(series)


class _Polars(Source):
    holds_objects = True

    def __init__(self, data: pl.DataFrame | pl.Series) -> None:
        if isinstance(data, pl.Series):
            self.is_array, self._series_name = True, data.name
            data = data.to_frame("key")
        self._frame = data
        self.names = data.columns

    def row_count(self) -> int:
        return self._frame.height

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        table = self._export(positions, compared, target)
        if _ENUMS_ARE_ORDERED:
            return table
        dtypes = self._frame.dtypes
        return table.with_order([n for n, at in enumerate(positions) if dtypes[at] == pl.Enum])

    def _export(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        frame = self._frame
        whole = len(positions) == len(self.names)
        check_names(" ".join(self.names if whole else [self.names[at] for at in positions]))
        # Exporting a whole frame is quickest, but would first copy its chunks into one.
        if whole and _all_exportable(frame.dtypes) and not _is_chunked(frame):
            return _core.read_table(frame.__arrow_c_stream__())
        series = [self._exportable(at, compared, target) for at in positions]
        columns = [_core.read_column(each.__arrow_c_stream__()) for each in series]
        table = _core.table_of([each.name for each in series], columns)
        if _NOT_PLAIN.isdisjoint(type(each.dtype) for each in series):
            return table
        # An Enum is told from a Categorical by the metadata of its field.
        empty = pl.DataFrame([each.clear() for each in series])
        return table.with_schema_of(_core.read_table(empty))

    def _exportable(self, position: int, compared: Collection[str], target: Source) -> pl.Series:
        series = self._frame.to_series(position)
        if _all_exportable([series.dtype]):
            return series
        if self.names[position] in compared or not target.holds_objects:
            raise unconvertible(self.names[position], f"Polars' {series.dtype}")
        self.restorers = {**self.restorers, position: lambda rows: series.gather(pl.Series(rows))}
        return pl.int_range(len(series), eager=True).alias(series.name)

    def detach(self) -> None:
        self._frame = self._frame.clone() if self.restorers else self._frame.clear()

    def table(self, table: _core.Table, origins: Sequence[Origin]) -> Any:
        try:
            frame = pl.DataFrame(table)
        except _errors.Error:
            raise
        except (ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as cause:
            gist = str(cause).partition("\n")[0]
            raise _errors.TypeError(
                f"Polars cannot hold a column of the result ({gist}); cast it, or leave it out "
                "with `select`"
            ) from None
        for position, origin in enumerate(origins):
            if restore := origin.restorer():
                values = restore(table.column(position))
                if not isinstance(values, pl.Series):
                    values = pl.Series(values=list(values), dtype=pl.Object)
                frame.replace_column(position, values.alias(frame.columns[position]))
        return frame

    def array(self, table: _core.Table, origin: Origin) -> Any:
        return pl.DataFrame(table).to_series().alias(self._series_name)

    def mask(self, column: _core.Column, may_miss: bool = False) -> Any:
        return pl.Series(values=column).alias(self._series_name if self.is_array else "")

    def rows(self, rows: _core.Rows, may_miss: bool) -> Any:
        return pl.Series("", rows.to_column(may_miss))


class _PlainSeries(_Polars):
    """A series whose Arrow type says all about it, and so needs no frame around it."""

    is_array = True

    def __init__(self, series: pl.Series) -> None:
        self._series, self._series_name, self.names = series, series.name, ["key"]

    def row_count(self) -> int:
        return len(self._series)

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        check_names(self._series_name)
        return _core.table_of(self.names, [_core.read_column(self._series.__arrow_c_stream__())])

    def detach(self) -> None:
        self._series = self._series.clear()

    def array(self, table: _core.Table, origin: Origin) -> Any:
        column = table.column(0)
        if not column.format:
            return super().array(table, origin)
        return pl.Series(values=column).alias(self._series_name)


def _is_chunked(frame: pl.DataFrame) -> bool:
    """In a short frame, looking beyond the first column costs more than the copy it may save."""
    return (frame.n_chunks() if frame.height <= 4096 else max(frame.n_chunks("all"))) > 1


def _all_exportable(dtypes: Sequence[Any]) -> bool:
    if _MAYBE_OPAQUE.isdisjoint(map(type, dtypes)):
        return True
    inner = [dtype.inner for dtype in dtypes if isinstance(dtype, pl.List | pl.Array)]
    inner += (f.dtype for dtype in dtypes if isinstance(dtype, pl.Struct) for f in dtype.fields)
    return _OPAQUE.isdisjoint(map(type, dtypes)) and _all_exportable(inner)
