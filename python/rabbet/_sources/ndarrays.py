"""Conversions between NumPy arrays and Arrow, which avoid copies where the layouts agree."""

import datetime
from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rabbet import _core, _errors
from rabbet._sources.source import unconvertible

_ARROW_UNITS = ("s", "ms", "us", "ns")


def to_arrow(values: NDArray[Any], name: str, nulls: NDArray[np.bool_] | None = None) -> Any:
    """A pyarrow array that is NULL where `nulls` is set, and for NaT. NaN stays a value."""
    kind = values.dtype.kind
    if kind in "OT":
        objects = values.astype(object, copy=False)
        if nulls is not None:
            objects = np.where(nulls, np.array(None), objects)
        return objects_to_arrow(objects, name, nan_is_null=True)
    values = np.require(values, values.dtype.newbyteorder("="), ["C", "A"])
    if kind in "SU":
        return _text_to_arrow(values, name, nulls)
    if kind in "mM":
        nulls = np.isnat(values) if nulls is None else nulls | np.isnat(values)
        values = _in_arrow_unit(values, name, nulls)
        if values.dtype == "datetime64[D]":
            return pa.array(values, mask=nulls)
    elif kind not in "biuf" or values.itemsize > 8:
        raise unconvertible(name, f"NumPy's {values.dtype}")
    return view_as_arrow(values, nulls)


def view_as_arrow(values: NDArray[Any], nulls: NDArray[np.bool_] | None = None) -> Any:
    """Contiguous fixed-width values as they stand; only booleans are copied."""
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values.view("u1")
    buffers = [_validity(nulls), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def objects_to_arrow(objects: Collection[Any], name: str, *, nan_is_null: bool) -> Any:
    """Python objects of one kind, as the Arrow type that holds them."""
    for kind in (np.datetime64, np.timedelta64):
        # pyarrow takes these in only some units, and never mixed.
        if len(objects) > 0 and all(isinstance(value, kind) for value in objects):
            return to_arrow(np.array(list(objects)), name)
    try:
        try:
            array = pa.array(objects, from_pandas=nan_is_null)
        except OverflowError:
            array = pa.array(objects, pa.uint64(), from_pandas=nan_is_null)
    except (pa.ArrowException, OverflowError, TypeError, ValueError) as cause:
        raise unconvertible(name, cause) from None
    if pa.types.is_temporal(array.type) or pa.types.is_binary(array.type):
        # pyarrow would coerce these mixtures, and make unequal values equal.
        valid = array.is_valid().to_pylist()
        present = [value for value, is_valid in zip(objects, valid, strict=True) if is_valid]
        if len({_kind_of(value) for value in present}) > 1:
            raise unconvertible(name, "its values are of several kinds")
        if pa.types.is_time(array.type) and any(value.tzinfo for value in present):
            raise unconvertible(name, "Arrow's times have no zone")
        if pa.types.is_timestamp(array.type) and any(getattr(v, "nanosecond", 0) for v in present):
            return pa.array(objects, pa.timestamp("ns", array.type.tz), from_pandas=nan_is_null)
        if pa.types.is_duration(array.type) and any(getattr(v, "nanoseconds", 0) for v in present):
            return pa.array(objects, pa.duration("ns"), from_pandas=nan_is_null)
    return array


def _kind_of(value: object) -> tuple[bool, ...]:
    naive = getattr(value, "tzinfo", None) is None
    kinds = (str, datetime.datetime, datetime.date, datetime.time, datetime.timedelta)
    return *(isinstance(value, kind) for kind in kinds), naive


def _validity(nulls: NDArray[np.bool_] | None) -> Any:
    if nulls is None or not nulls.any():
        return None
    return pa.py_buffer(~np.packbits(nulls, bitorder="little"))


def _in_arrow_unit(values: NDArray[Any], name: str, nulls: NDArray[np.bool_]) -> NDArray[Any]:
    kind, (own_unit, _) = values.dtype.kind, np.datetime_data(values.dtype)
    unit = own_unit
    if kind == "M" and unit in ("Y", "M", "W", "D"):
        unit = "D"
    elif unit in ("W", "D", "h", "m", "generic"):
        unit = "s"
    elif unit not in _ARROW_UNITS:
        raise unconvertible(name, f"NumPy's {values.dtype}")
    converted = values.astype(f"{kind}8[{unit}]", copy=False)
    # Both NumPy and pyarrow would wrap around, and make unequal values equal.
    if unit == "D" or (converted.dtype != values.dtype and own_unit != "generic"):
        ticks = converted.view(np.int64)
        kept = (ticks.astype(np.int32) if unit == "D" else ticks).astype(converted.dtype)
        lost = kept.astype(values.dtype).view(np.int64) != values.view(np.int64)
        if (lost & ~nulls).any():
            raise _errors.OverflowError(
                f"column {name!r} has a value of {values.dtype} outside the range of Arrow's types"
            )
    return converted


def _text_to_arrow(values: NDArray[Any], name: str, nulls: NDArray[np.bool_] | None) -> Any:
    """pyarrow's own conversion cuts a value at its first zero byte."""
    is_text = values.dtype.kind == "U"
    letters = values.view(np.uint32 if is_text else np.uint8)
    if letters.size == 0 or (is_text and letters.max() > 127):
        try:
            kind = pa.large_string() if is_text else pa.large_binary()
            return pa.array(values.astype(object), kind, mask=nulls)
        except UnicodeError as cause:
            raise unconvertible(name, cause) from None
    letters = letters.astype(np.uint8, copy=False).reshape(len(values), -1)
    lengths = np.char.str_len(values)
    offsets = np.zeros(len(values) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    data = letters[np.arange(letters.shape[1]) < lengths[:, None]]
    buffers = [_validity(nulls), pa.py_buffer(offsets), pa.py_buffer(data)]
    kind = pa.large_string() if is_text else pa.large_binary()
    return pa.Array.from_buffers(kind, len(values), buffers)


def flat_dtype(arrow_type: Any) -> np.dtype[Any] | None:
    """The dtype that `to_numpy` can give a column of this type, if there is one."""
    types = pa.types
    if types.is_timestamp(arrow_type):
        return np.dtype(f"datetime64[{arrow_type.unit}]")
    if types.is_duration(arrow_type):
        return np.dtype(f"timedelta64[{arrow_type.unit}]")
    if types.is_integer(arrow_type) or types.is_floating(arrow_type) or arrow_type == pa.bool_():
        dtype: np.dtype[Any] = np.dtype(arrow_type.to_pandas_dtype())
        return dtype
    return None


def to_numpy(column: _core.Column, dtype: np.dtype[Any]) -> NDArray[Any]:
    """A writable copy, with NaN, NaT, -1 or 0 for NULL."""
    missing = {"f": np.nan, "m": "NaT", "M": "NaT", "i": -1}.get(dtype.kind, 0)
    words = f"u{dtype.itemsize}"
    values = np.empty(len(column), dtype)
    _core.copy_values(column, values.view(words), int(np.array(missing, dtype).view(words)))
    return values


def to_objects(column: _core.Column) -> NDArray[np.object_]:
    """Python objects, with None for NULL."""
    chunked = pa.chunked_array(column)
    if chunked.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        return np.array(chunked.to_numpy(), object)
    return np.fromiter(chunked.to_pylist(), object, len(chunked))


def null_mask(column: _core.Column) -> NDArray[np.bool_]:
    mask = np.empty(len(column), bool)
    _core.copy_nulls(column, mask)
    return mask


def signed_rows(rows: _core.Rows) -> NDArray[np.int64]:
    """Row numbers, with -1 for a missing partner."""
    values = np.empty(len(rows), np.int64)
    rows.copy_to(values)
    return values
