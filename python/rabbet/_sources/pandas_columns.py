"""One pandas column to Arrow and back, without the cost and losses of `to_pandas`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from rabbet import _core
from rabbet._sources import ndarrays
from rabbet._sources.source import unconvertible

Restore = Callable[[_core.Column], Any]

_MASKED_ARRAYS = {
    "b": pd.arrays.BooleanArray,
    "i": pd.arrays.IntegerArray,
    "u": pd.arrays.IntegerArray,
    "f": pd.arrays.FloatingArray,
}
_MASKED_TYPES = tuple(_MASKED_ARRAYS.values())


class Had(NamedTuple):
    """What an input column was."""

    dtype: Any
    """None if it did not come from pandas."""
    column: _core.Column


def _values(column: Any) -> Any:
    """The NumPy or extension array behind a series, an index or an array."""
    array = getattr(column, "array", column)
    wraps_numpy = isinstance(column.dtype, np.dtype) or type(array) is pd.arrays.NumpyExtensionArray
    return np.asarray(array) if wraps_numpy else array


def to_arrow(column: Any, name: str) -> Any:
    """The column's values, with NaN as NULL."""
    values = _values(column)
    if isinstance(values, pd.arrays.SparseArray):
        values = np.asarray(values)
    if isinstance(values, np.ndarray):
        nulls = np.isnan(values) if values.dtype.kind == "f" else None
        return ndarrays.to_arrow(values, name, nulls)
    if isinstance(values, pd.Categorical):
        codes = ndarrays.to_arrow(values.codes, name, values.codes < 0)
        categories = to_arrow(values.categories, name)
        if isinstance(categories, pa.ChunkedArray):
            categories = categories.combine_chunks()
        return pa.DictionaryArray.from_arrays(codes, categories, ordered=values.ordered, safe=False)
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, TypeError, ValueError) as cause:
        raise unconvertible(name, cause) from None


def carry(column: Any, name: str) -> tuple[Any, Restore | None]:
    """The cheapest stand-in for a column that goes back to pandas unread, and how to undo it."""
    values = _values(column)
    dtype = values.dtype
    if isinstance(values, np.ndarray):
        if dtype.kind in "fmM" and dtype.isnative and dtype.itemsize <= 8:
            # NaN and NaT come back as they are, so nobody need look for them.
            array = ndarrays.view_as_arrow(np.require(values, requirements=["C", "A"]))
            return array, lambda gathered: ndarrays.to_numpy(gathered, dtype)
        if dtype.kind in "biu":
            return to_arrow(values, name), None
    elif isinstance(values, pd.Categorical):
        codes = values.codes
        return ndarrays.to_arrow(codes, name), lambda gathered: pd.Categorical.from_codes(
            ndarrays.to_numpy(gathered, codes.dtype), dtype=dtype, validate=False
        )
    elif isinstance(
        values, (*_MASKED_TYPES, pd.arrays.ArrowExtensionArray, pd.arrays.DatetimeArray)
    ):
        return to_arrow(values, name), None
    return carry_by_row(values)


def carry_by_row(column: Any) -> tuple[Any, Restore]:
    """Row numbers in place of a column, by which pandas itself gathers it afterwards."""
    values = _values(column)

    def restore(gathered: _core.Column) -> Any:
        rows = ndarrays.to_numpy(gathered, np.dtype(np.int64))
        taken = pd.api.extensions.take(values, rows, allow_fill=True)
        if isinstance(taken, np.ndarray) and taken.dtype == object:
            taken[rows < 0] = None
        return taken

    return ndarrays.view_as_arrow(np.arange(len(values), dtype=np.int64)), restore


def from_arrow(column: _core.Column, had: Sequence[Had], may_miss: bool) -> Any:
    """A writable pandas array, in the dtype of the first of `had` where that still holds it."""
    chunked = pa.chunked_array(column)
    dtype: Any = had[0].dtype if had else None
    if isinstance(dtype, np.dtype) and dtype.kind == "O":
        return ndarrays.to_objects(column)
    if had and all(isinstance(each.dtype, pd.ArrowDtype) for each in had):
        return pd.arrays.ArrowExtensionArray(chunked)
    if pa.types.is_dictionary(chunked.type):
        return _categorical(chunked, [each.dtype for each in had])
    unchanged = dtype is not None and had[0].column.type == column.type
    flat = ndarrays.flat_dtype(chunked.type)
    if flat is None:
        if hasattr(dtype, "__from_arrow__") and (unchanged or isinstance(dtype, pd.StringDtype)):
            return dtype.__from_arrow__(chunked)
        if chunked.type in (pa.string(), pa.large_string(), pa.string_view()):
            return pd.StringDtype(na_value=np.nan).__from_arrow__(chunked.cast(pa.large_string()))
        return pd.arrays.ArrowExtensionArray(chunked)
    values = ndarrays.to_numpy(column, flat)
    if zone := getattr(chunked.type, "tz", None):
        zoned = pd.DatetimeTZDtype(chunked.type.unit, getattr(dtype, "tz", zone))
        return pd.DatetimeIndex(values.view(np.int64), dtype=zoned, copy=False).array
    # The inputs count too, so that a dtype does not depend on which rows matched.
    columns = [column, *(each.column for each in had)]
    if any(_is_masked(each.dtype) for each in had) or (
        flat.kind in "biu" and (may_miss or any(each.has_nulls() for each in columns))
    ):
        return _MASKED_ARRAYS[flat.kind](values, ndarrays.null_mask(column))
    return values


def _is_masked(dtype: Any) -> bool:
    return isinstance(dtype, pd.api.extensions.ExtensionDtype) and issubclass(
        dtype.construct_array_type(), _MASKED_TYPES
    )


def _categorical(chunked: Any, dtypes: Sequence[Any]) -> Any:
    """Arrow's dictionaries may differ by chunk, repeat values and hold NULL; categories may not."""
    dictionaries, starts, total = [pa.array([], chunked.type.value_type)], [], 0
    for chunk in chunked.chunks:
        if not chunk.dictionary.equals(dictionaries[-1]):
            dictionaries.append(chunk.dictionary)
            total += len(chunk.dictionary)
        starts.append(total - len(chunk.dictionary))
    entries = pd.Index(from_arrow(_core.read_column(pa.chunked_array(dictionaries)), [], False))

    # The inputs' categories stay, used or not, and a merged key adds the other side's.
    known = [dtype for dtype in dtypes if isinstance(dtype, pd.CategoricalDtype)]
    categories = known[0].categories if known else entries[:0]
    for others in (*(dtype.categories for dtype in known[1:]), entries):
        added = others[categories.get_indexer(others) < 0].dropna().unique()
        categories = categories.append(added) if len(added) else categories

    recoded = np.append(categories.get_indexer(entries), -1)
    codes = [np.empty(0, np.intp)] + [
        recoded[start:][chunk.indices.cast(pa.int64()).fill_null(-1).to_numpy()]
        for chunk, start in zip(chunked.chunks, starts, strict=True)
    ]
    dtype = pd.CategoricalDtype(categories, chunked.type.ordered)
    return pd.Categorical.from_codes(np.concatenate(codes), dtype=dtype, validate=False)
