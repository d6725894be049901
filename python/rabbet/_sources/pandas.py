"""pandas' frames, series, indexes and arrays."""

from collections.abc import Callable, Collection, Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from rabbet import _core, _errors
from rabbet._sources import ndarrays, pandas_columns
from rabbet._sources.source import Origin, Source, name_of

# pandas 3 has a way to make a frame of arrays as they are, in a fraction of its constructor's time.
_from_blocks = getattr(getattr(pd.api, "internals", None), "create_dataframe_from_blocks", None)


def opener(kind: type) -> Callable[[Any], Source] | None:
    known = pd.DataFrame | pd.Series | pd.Index | pd.api.extensions.ExtensionArray
    return _Pandas if issubclass(kind, known) else None


def labelled_columns(frame: Any) -> list[tuple[Hashable, Any]]:
    """The named levels of the index, then the columns."""
    columns = list(frame.items())
    levels = []
    for level, label in enumerate(frame.index.names):
        if label is not None:
            values = frame.index.get_level_values(level)
            # `set_index(drop=False)` leaves the same column in both places.
            if not any(label == other and values.equals(pd.Index(c)) for other, c in columns):
                levels.append((label, values))
    return levels + columns


class _Pandas(Source):
    keeps_dtypes = True
    holds_objects = True
    labels: list[Hashable]

    def __init__(self, data: Any) -> None:
        self._data = data
        if isinstance(data, pd.MultiIndex):
            data = data.to_frame(index=False)
        self.is_array = not isinstance(data, pd.DataFrame)
        if self.is_array:
            self.labels, self.columns = ["key"], [data]
        elif data.index.names == [None]:
            # The public ways make a series of each column, which costs more than a small join.
            self.labels, self.columns = data.columns.tolist(), list(data._iter_column_arrays())
        else:
            labelled = labelled_columns(data)
            self.labels, self.columns = (
                [each for each, _ in labelled],
                [each for _, each in labelled],
            )
        self.names = [name_of(label) for label in self.labels]

    def row_count(self) -> int:
        return len(self._data)

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        columns = [self._to_column(at, self.names[at] in compared, target) for at in positions]
        return _core.table_of([self.names[at] for at in positions], columns)

    def _to_column(self, position: int, compared: bool, target: Source) -> _core.Column:
        column, name = self.columns[position], self.names[position]
        if not compared and isinstance(target, _Pandas):
            array, restore = pandas_columns.carry(column, name)
        else:
            try:
                return pandas_columns.to_column(column, name, compared)
            except _errors.TypeError:
                if compared or not target.holds_objects:
                    raise
            array, restore = pandas_columns.carry_by_row(column)
        if restore is not None:
            self.restorers = {**self.restorers, position: restore}
        return array

    def unshared(self, target: Source) -> Sequence[int]:
        # What comes back as a NumPy array is copied on the way, so once is enough. An Arrow-backed
        # key does not come back so, and may be read from either side.
        copies = isinstance(target, _Pandas) and not any(
            isinstance(column.dtype, pd.ArrowDtype) for column in target.columns
        )
        return [
            position
            for position, column in enumerate(self.columns)
            if not (copies and (pandas_columns.is_copied(column) or position in self.restorers))
        ]

    def detach(self) -> None:
        none = np.empty(0, np.intp)
        self.columns = [
            pandas_columns.values_of(column).copy() if at in self.restorers else column.take(none)
            for at, column in enumerate(map(pandas_columns.in_native_order, self.columns))
        ]
        for at in self.restorers:
            self._to_column(at, False, self)
        data = self._data
        if isinstance(data, pd.Series | pd.DataFrame):
            name = data.name if self.is_array else None
            self._data = pd.Series(False, index=data.index.copy(deep=True), name=name)
        else:
            self._data = self.columns[0]

    def table(self, table: _core.Table, origins: Sequence[Origin]) -> Any:
        arrays = [_restore(table.column(at), origin) for at, origin in enumerate(origins)]
        labels = tuple(map(_label, table.names, origins))
        # Equal labels of other types, such as 1 and True, would be one key of the cache.
        is_text = set(map(type, labels)) == {str}
        columns = _text_index(labels).copy(deep=True) if is_text else pd.Index(list(labels))
        return _frame(arrays, pd.RangeIndex(len(table)), columns)

    def array(self, table: _core.Table, origin: Origin) -> Any:
        return _series(_restore(table.column(0), origin), getattr(self._data, "name", None))

    def mask(self, column: _core.Column, may_miss: bool = False) -> Any:
        # With a fresh index, `frame[mask]` would pick the wrong rows.
        index = self._data.index if isinstance(self._data, pd.Series | pd.DataFrame) else None
        return pd.Series(pandas_columns.from_arrow(column, [], may_miss), index=index, copy=False)

    def rows(self, rows: _core.Rows, may_miss: bool) -> Any:
        values = ndarrays.signed_rows(rows)
        masked = pd.arrays.IntegerArray(values, values < 0) if may_miss else values
        return pd.Series(masked, copy=False)


@lru_cache(maxsize=64)
def _text_index(labels: tuple[Hashable, ...]) -> Any:
    return pd.Index(list(labels))


def _series(values: Any, name: Hashable = None) -> Any:
    # The constructor would otherwise look for a better dtype than object.
    dtype = object if values.dtype == object else None
    return pd.Series(values, dtype=dtype, name=name, copy=False)


def _frame(arrays: Sequence[Any], index: Any, columns: Any) -> Any:
    if _from_blocks is None:
        frame = pd.DataFrame(dict(enumerate(map(_series, arrays))), index=index, copy=False)
        frame.columns = columns
        return frame
    blocks = [
        (values[np.newaxis] if isinstance(values, np.ndarray) else values, np.array([at], np.intp))
        for at, values in enumerate(arrays)
    ]
    return _from_blocks(blocks, index, columns)


def _label(name: str, origin: Origin) -> Hashable:
    source = origin.source
    if isinstance(source, _Pandas) and source.names[origin.position] == name:
        return source.labels[origin.position]
    return name


def _restore(column: _core.Column, origin: Origin) -> Any:
    """A result column in the dtype that its origin had."""
    if restore := origin.restorer():
        values = restore(column)
        is_own = isinstance(origin.source, _Pandas)
        return values if is_own else np.fromiter(values, object, len(values))
    had = [
        pandas_columns.Had(
            each.source.columns[each.position].dtype if isinstance(each.source, _Pandas) else None,
            each.source.loaded.column(each.position),
        )
        for each in (origin, origin.merged_with)
        if each is not None and each.source is not None
    ]
    return pandas_columns.from_arrow(column, had, origin.may_miss)
