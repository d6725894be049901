"""Conversions between NumPy arrays and Arrow, which avoid copies where the layouts agree."""

import datetime
import sys
from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rabbet import _core, _errors
from rabbet._sources.source import unconvertible

_ARROW_UNITS = ("s", "ms", "us", "ns")
# The dtypes that lie in memory as Arrow's types do, by Arrow's format strings. Booleans nearly do.
_FLAT: dict[str, np.dtype[Any]] = {
    format: np.dtype(name)
    for format, name in [
        *zip("bcCsSiIlLefg", "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split(), strict=True),  # noqa: SIM905
        *((f"ts{unit[0]}:", f"M8[{unit}]") for unit in _ARROW_UNITS),
        *((f"tD{unit[0]}", f"m8[{unit}]") for unit in _ARROW_UNITS),
    ]
}
_FORMATS = {dtype: format for format, dtype in _FLAT.items()}
# The bits that stand for NULL in each: NaN, NaT, -1 or 0.
_MISSING = {
    dtype: int.from_bytes(
        np.array(
            {"f": np.nan, "m": "NaT", "M": "NaT", "i": -1}.get(dtype.kind, 0), dtype
        ).tobytes(),
        sys.byteorder,
    )
    for dtype in _FORMATS
}


def is_flat(dtype: object) -> bool:
    return dtype in _FORMATS


def view(
    values: NDArray[Any], nulls: NDArray[np.bool_] | None = None, *, has_missing: bool = False
) -> _core.Column:
    """Values of a flat dtype, copied only if need be. With `has_missing`, NaN or NaT is NULL,
    and so is -1, as among the codes of a categorical."""
    dtype = values.dtype
    return _core.read_flat(values, _FORMATS[dtype], nulls, _MISSING[dtype] if has_missing else None)


def view_zoned(instants: NDArray[Any], zone: str) -> _core.Column:
    """`datetime64` values in UTC as timestamps of a zone, with NaT as NULL."""
    dtype = instants.dtype
    return _core.read_flat(instants, _FORMATS[dtype] + zone, None, _MISSING[dtype])


def to_column(
    values: NDArray[Any],
    name: str,
    nulls: NDArray[np.bool_] | None = None,
    *,
    nan_is_null: bool = False,
) -> _core.Column:
    """A column that is NULL where `nulls` is set, and for NaT."""
    kind = values.dtype.kind
    if kind in "OT":
        objects = values.astype(object, copy=False)
        if nulls is not None:
            objects = np.where(nulls, np.array(None), objects)
        return objects_to_column(objects, name, nan_is_null=True)
    if not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    if kind in "SU":
        return _core.read_column(_text_to_arrow(np.require(values, None, ["C", "A"]), name, nulls))
    if values.dtype not in _FORMATS:
        if kind not in "mM":
            raise unconvertible(name, f"NumPy's {values.dtype}")
        nulls = np.isnat(values) if nulls is None else nulls | np.isnat(values)
        values = _in_arrow_unit(values, name, nulls)
        if values.dtype == "datetime64[D]":
            return _core.read_flat(values.view(np.int64).astype(np.int32), "tdD", nulls, None)
    return view(values, nulls, has_missing=kind in "mM" or (kind == "f" and nan_is_null))


def objects_to_column(objects: Collection[Any], name: str, *, nan_is_null: bool) -> _core.Column:
    """Python objects of one kind, as the Arrow type that holds them."""
    for kind in (np.datetime64, np.timedelta64):
        # pyarrow takes these in only some units, and never mixed.
        if len(objects) > 0 and all(isinstance(value, kind) for value in objects):
            return to_column(np.array(list(objects)), name)
    return _core.read_column(_objects_to_arrow(objects, name, nan_is_null))


def _objects_to_arrow(objects: Collection[Any], name: str, nan_is_null: bool) -> Any:
    try:
        try:
            array = pa.array(objects, from_pandas=nan_is_null)
        except OverflowError:
            array = pa.array(objects, pa.uint64(), from_pandas=nan_is_null)
    except (pa.ArrowException, OverflowError, TypeError, ValueError) as cause:
        if not nan_is_null:  # A list from pandas may have NA, NaT, or NaN among its texts.
            return _objects_to_arrow(objects, name, True)
        # Only a program that has imported pandas can hold its intervals.
        if "pandas" in sys.modules:
            from rabbet._sources import intervals

            if (array := intervals.from_objects(objects)) is not None:
                return array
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


def flat_dtype(column: _core.Column) -> np.dtype[Any] | None:
    """The dtype that `to_numpy` can give the column, if there is one. A zone is left out."""
    return _FLAT.get(column.format[:4])


def to_numpy(column: _core.Column, dtype: np.dtype[Any]) -> NDArray[Any]:
    """A writable copy, with NaN, NaT, -1 or 0 for NULL."""
    values = np.empty(len(column), dtype)
    _core.copy_values(column, values, _MISSING[dtype])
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
    _core.copy_rows(rows, values)
    return values
