"""pandas' intervals, such as the bins of `pd.cut`, as values that the C++ library can compare.

An interval becomes 32 bytes that are equal, and in order, just when the intervals are, whatever the
dtype of their ends. Each end is two doubles, since one cannot hold every integer or instant.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from rabbet import _core, _errors

_BYTES = 32
_SIGN = np.uint64(1 << 63)
_NUMBER_SPLIT = 2048  # Leaves 53 bits of a 64-bit integer.
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_WIDEST_DTYPES = {"duration": "m8[ns]", "naive": "M8[ns]", "zoned": "datetime64[ns, UTC]"}


class _Scalar(pa.ExtensionScalar):  # type: ignore[misc]
    def as_py(self, **options: object) -> Any:
        if self.value is None:
            return None
        column = pa.chunked_array([pa.array([self.value.as_py()], pa.binary(_BYTES))])
        return _decode(column, self.type, None)[0]


class IntervalType(pa.ExtensionType):  # type: ignore[misc]
    """Intervals compare only if they are closed alike, and their ends are of one kind."""

    def __init__(self, kind: str, closed: str) -> None:
        self.kind, self.closed = kind, closed
        super().__init__(pa.binary(_BYTES), "rabbet.interval")

    def __arrow_ext_serialize__(self) -> bytes:
        return f"{self.kind} {self.closed}".encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: Any, serialized: bytes) -> "IntervalType":
        return cls(*serialized.decode().split())

    def __arrow_ext_scalar_class__(self) -> type:
        return _Scalar

    def to_pandas_dtype(self) -> "IntervalType":
        """pyarrow needs only `__from_arrow__`, and the real dtype depends on the values."""
        return self

    def __from_arrow__(self, array: Any) -> Any:
        return from_arrow(_core.read_column(array), [])


pa.register_extension_type(IntervalType("number", "right"))


def _kind_of(dtype: Any) -> str:
    if isinstance(dtype, pd.DatetimeTZDtype):
        return "zoned"
    return {"m": "duration", "M": "naive"}.get(dtype.kind, "number")


def _split(ends: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    if _kind_of(ends.dtype) != "number":
        per_second = _TICKS_PER_SECOND[ends.unit]
        seconds, ticks = np.divmod(ends.asi8, per_second)
        return seconds, ticks * (10**9 // per_second)
    values = ends.to_numpy(f"{ends.dtype.kind}8")
    low = np.fmod(np.where(np.isfinite(values), values, 0), _NUMBER_SPLIT)
    return values - low, low


def _encode(intervals: Any) -> NDArray[Any]:
    parts = [*_split(intervals.left), *_split(intervals.right)]
    doubles = np.stack([part.astype(np.float64) + 0.0 for part in parts], axis=1)  # No -0.0.
    doubles[intervals.isna()] = 0
    bits = doubles.view(np.uint64)
    return np.where(bits & _SIGN, ~bits, bits | _SIGN).astype(">u8")


def to_arrow(intervals: Any) -> Any:
    """An `IntervalArray` as a pyarrow array."""
    valid = np.packbits(~intervals.isna(), bitorder="little")
    buffers = [pa.py_buffer(valid), pa.py_buffer(_encode(intervals).reshape(-1).view("u1"))]
    storage = pa.Array.from_buffers(pa.binary(_BYTES), len(intervals), buffers)
    kind = IntervalType(_kind_of(intervals.dtype.subtype), intervals.closed)
    return pa.ExtensionArray.from_storage(kind, storage)


def from_objects(objects: Collection[Any]) -> Any:
    """None unless the objects are intervals that one `IntervalArray` holds exactly."""
    values = np.fromiter(objects, object, len(objects))
    present = ~pd.isna(values)
    if pd.api.types.infer_dtype(values[present]) != "interval":
        return None
    try:
        intervals = pd.arrays.IntervalArray(np.where(present, values, np.nan))
    except (TypeError, ValueError):
        return None
    return to_arrow(intervals) if list(intervals[present]) == list(values[present]) else None


def _unite(high: NDArray[Any], low: NDArray[Any], dtype: Any) -> Any:
    if _kind_of(dtype) == "number":
        wide = f"{dtype.kind}8"
        return pd.Index((high.astype(wide) + low.astype(wide)).astype(dtype))
    per_second = _TICKS_PER_SECOND[pd.Index([], dtype).unit]
    ticks = high.astype(np.int64) * per_second + low.astype(np.int64) // (10**9 // per_second)
    return (pd.TimedeltaIndex if dtype.kind == "m" else pd.DatetimeIndex)(ticks, dtype=dtype)


def _decode(storage: Any, kind: IntervalType, subtypes: list[Any] | None) -> Any:
    """Tries each dtype for the ends in turn, and keeps the first that holds them all exactly."""
    zero = int(_SIGN).to_bytes(8) * 4
    filled = storage.fill_null(zero).combine_chunks()
    words = np.frombuffer(
        filled.buffers()[1] or b"", ">u8", 4 * len(filled), _BYTES * filled.offset
    )
    words, valid = words.reshape(-1, 4), storage.is_valid().to_numpy()
    doubles = np.where(words & _SIGN, words ^ _SIGN, ~words).astype(np.uint64).view(np.float64)
    parts = doubles[valid].T
    widest = ["i8", "u8", "f8"] if kind.kind == "number" else [_WIDEST_DTYPES[kind.kind]]
    for subtype in map(pd.api.types.pandas_dtype, [*(subtypes or []), *widest]):
        with np.errstate(all="ignore"):
            left, right = (_unite(parts[at], parts[at + 1], subtype) for at in (0, 2))
        if (left <= right).all():
            intervals = pd.arrays.IntervalArray.from_arrays(left, right, kind.closed)
            if np.array_equal(_encode(intervals), words[valid]):
                return intervals.take(np.where(valid, np.cumsum(valid) - 1, -1), allow_fill=True)
    raise _errors.TypeError("no dtype holds the intervals of both inputs; cast one of them")


def from_arrow(column: _core.Column, dtypes: list[Any]) -> Any:
    """An `IntervalArray`, in a dtype that holds those of `dtypes` that are for intervals."""
    chunked = pa.chunked_array(column)
    storage = pa.chunked_array([chunk.storage for chunk in chunked.chunks], pa.binary(_BYTES))
    empties = [pd.Index([], each.subtype) for each in dtypes if isinstance(each, pd.IntervalDtype)]
    if empties and chunked.type.kind == "zoned":
        empties = [each.tz_convert(empties[0].tz) for each in empties]
    common = [pd.concat(map(pd.Series, empties)).dtype] if empties else None
    return _decode(storage, chunked.type, common)
