"""NumPy arrays, and what gets NumPy's results: host DLPack arrays, buffers and lists."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from rabbet import _core, _errors
from rabbet._sources import device, ndarrays
from rabbet._sources.source import Origin, Source

_DLPACK_HOST_DEVICES = (1, 3)  # Plain and pinned memory.


def opener(kind: type) -> Callable[[Any], Source] | None:
    if issubclass(kind, np.ndarray):
        return NumpyArray
    return _open_dlpack if hasattr(kind, "__dlpack__") else None


def _open_dlpack(data: Any) -> Source:
    return device.DeviceArray(data) if device.is_on_device(data) else NumpyArray(from_dlpack(data))


def open_buffer(data: Any) -> Source:
    return NumpyArray(np.asarray(memoryview(data)))


def from_dlpack(data: Any) -> Any:
    if data.__dlpack_device__()[0] not in _DLPACK_HOST_DEVICES:
        raise _errors.TypeError(f"this {type(data).__name__} is on a device; copy it to the host")
    try:
        return np.from_dlpack(data)
    except (BufferError, RuntimeError) as cause:
        raise _errors.TypeError(f"cannot read this {type(data).__name__}: {cause}") from None


def _holding(column: _core.Column, dtype: np.dtype[Any]) -> np.dtype[Any]:
    """A dtype like this one that holds every value of the column's type."""
    if dtype.kind in "OT":
        return dtype
    if dtype.kind in "SU":
        return np.dtype(dtype.kind)  # As wide as the values need.
    if column.format.startswith("td"):
        return np.dtype("datetime64[D]")
    flat = ndarrays.flat_dtype(column)
    return np.dtype(object) if flat is None else flat


class NumpyArray(Source):
    is_array = True
    _masked = False

    def __init__(self, values: Any) -> None:
        if values.ndim != 1 or values.dtype.names:
            raise _errors.TypeError(
                f"an array must have one dimension and no fields, not shape {values.shape} and "
                f"dtype {values.dtype}; give a list or dict of its columns"
            )
        self._values = values
        # The first test spares most programs the import of `numpy.ma`.
        self._masked = type(values) is not np.ndarray and isinstance(values, np.ma.MaskedArray)
        self.names = ["key"]

    def row_count(self) -> int:
        return len(self._values)

    def to_column(self) -> _core.Column:
        nulls = np.ma.getmaskarray(self._values) if self._masked else None
        return ndarrays.to_column(np.asarray(self._values), self.names[0], nulls)

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        return _core.table_of(self.names, [self.to_column()])

    def unshared(self, target: Source) -> Sequence[int]:
        return [0]

    def detach(self) -> None:
        self._values = self._values[:0].copy()

    def array(self, table: _core.Table, origin: Origin) -> Any:
        column = table.column(0)
        dtype = self._values.dtype
        masked = self._masked
        # The other input of a union may need a wider dtype, and may bring NULLs.
        if other := origin.merged_with and origin.merged_with.source:
            dtype = _holding(column, dtype)
            masked |= isinstance(other, NumpyArray) and other._masked
            masked |= dtype.kind not in "OmM" and column.has_nulls()
        flat = ndarrays.flat_dtype(column)
        if flat is None or dtype.kind == "O":
            values = ndarrays.to_objects(column)
        else:
            values = ndarrays.to_numpy(column, flat)
        values = values.astype(dtype if dtype.isnative else dtype.newbyteorder(), copy=False)
        if not masked:
            return values
        return np.ma.MaskedArray(values, pa.chunked_array(column).is_null().to_numpy())

    def mask(self, column: _core.Column, may_miss: bool = False) -> Any:
        values = ndarrays.to_numpy(column, np.dtype(bool))
        return np.ma.MaskedArray(values, ndarrays.null_mask(column)) if may_miss else values

    def rows(self, rows: _core.Rows, may_miss: bool) -> Any:
        return ndarrays.signed_rows(rows)


class Values(NumpyArray):
    """A Python collection of values, in which None is NULL."""

    def __init__(self, values: Collection[Any]) -> None:
        self._values = list(values)
        self.names = ["key"]

    def to_column(self) -> _core.Column:
        return ndarrays.objects_to_column(self._values, self.names[0], nan_is_null=False)

    def unshared(self, target: Source) -> Sequence[int]:
        return ()

    def array(self, table: _core.Table, origin: Origin) -> Any:
        return pa.chunked_array(table.column(0)).to_pylist()
