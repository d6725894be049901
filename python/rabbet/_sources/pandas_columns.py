"""One pandas column to Arrow and back, without the cost and losses of `to_pandas`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from rabbet import _core
from rabbet._sources import intervals, ndarrays
from rabbet._sources.source import unconvertible
from rabbet._sources.views import without_views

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


def in_native_order(column: Any) -> Any:
    """pandas holds byte-swapped numbers, as from a FITS file, but cannot take rows of them."""
    dtype = column.dtype
    is_swapped = isinstance(dtype, np.dtype) and not dtype.isnative
    return column.astype(dtype.newbyteorder("=")) if is_swapped else column


def values_of(column: Any) -> Any:
    """The NumPy or extension array behind a series, an index or an array."""
    # The public `array` would wrap a NumPy array, only for it to be unwrapped here.
    array = column._values if isinstance(column, (pd.Series, pd.Index)) else column
    wraps_numpy = isinstance(array.dtype, np.dtype) or type(array) is pd.arrays.NumpyExtensionArray
    return in_native_order(np.asarray(array)) if wraps_numpy else array


def is_copied(column: Any) -> bool:
    """Whether the column comes back in NumPy arrays, which are always filled afresh."""
    dtype = column.dtype
    return isinstance(dtype, np.dtype | pd.DatetimeTZDtype) or _is_masked(dtype)


def to_column(column: Any, name: str, compared: bool) -> _core.Column:
    """The column's values, with NaN as NULL."""
    values = values_of(column)
    if isinstance(values, np.ndarray | pd.arrays.SparseArray):
        return ndarrays.to_column(np.asarray(values), name, nan_is_null=True)
    if isinstance(values, _MASKED_TYPES):
        return ndarrays.view(values._data, values._mask)
    if isinstance(values, pd.Categorical):
        codes = pa.chunked_array(ndarrays.view(values.codes, has_missing=True)).chunk(0)
        categories = pa.chunked_array(to_column(values.categories, name, compared))
        entries = categories.chunk(0) if categories.num_chunks == 1 else categories.combine_chunks()
        coded = pa.DictionaryArray.from_arrays(codes, entries, ordered=values.ordered, safe=False)
        return _core.read_column(coded)
    if compared and isinstance(values, pd.arrays.IntervalArray):
        return _core.read_column(intervals.to_arrow(values))
    try:
        if isinstance(values, pd.arrays.DatetimeArray):
            zone = pa.timestamp(values.unit, values.tz).tz
            return ndarrays.view_zoned(values.asi8.view(values.dtype.base), zone)
        return _core.read_column(pa.array(values, from_pandas=True))
    except (pa.ArrowException, TypeError, ValueError) as cause:
        raise unconvertible(name, cause) from None


def carry(column: Any, name: str) -> tuple[_core.Column, Restore | None]:
    """The cheapest stand-in for a column that goes back to pandas unread, and how to undo it."""
    values = values_of(column)
    dtype = values.dtype
    if isinstance(values, np.ndarray):
        if dtype.kind in "biu":
            return ndarrays.to_column(values, name), None
        if ndarrays.is_flat(dtype):
            # NaN and NaT come back as they are, so nobody need look for them.
            return ndarrays.view(values), lambda gathered: ndarrays.to_numpy(gathered, dtype)
    elif isinstance(values, pd.Categorical):
        codes = values.codes
        return ndarrays.view(codes), lambda gathered: pd.Categorical.from_codes(
            ndarrays.to_numpy(gathered, codes.dtype), dtype=dtype, validate=False
        )
    elif isinstance(
        values, (*_MASKED_TYPES, pd.arrays.ArrowExtensionArray, pd.arrays.DatetimeArray)
    ):
        return to_column(values, name, False), None
    return carry_by_row(values)


def carry_by_row(column: Any) -> tuple[_core.Column, Restore]:
    """Row numbers in place of a column, by which pandas itself gathers it afterwards."""
    values = values_of(column)

    def restore(gathered: _core.Column) -> Any:
        rows = ndarrays.to_numpy(gathered, np.dtype(np.int64))
        taken = pd.api.extensions.take(values, rows, allow_fill=True)
        if isinstance(taken, np.ndarray) and taken.dtype == object:
            taken[rows < 0] = None
        return taken

    return ndarrays.view(np.arange(len(values), dtype=np.int64)), restore


def from_arrow(column: _core.Column, had: Sequence[Had], may_miss: bool) -> Any:
    """A writable pandas array, in the dtype of the first of `had` where that still holds it."""
    dtype: Any = had[0].dtype if had else None
    if isinstance(dtype, np.dtype):
        if dtype.kind == "O":
            return ndarrays.to_objects(column)
    elif had and all(isinstance(each.dtype, pd.ArrowDtype) for each in had):
        return pd.arrays.ArrowExtensionArray(pa.chunked_array(column))
    flat = ndarrays.flat_dtype(column)
    if flat is None:
        return _from_other_type(column, had)
    values = ndarrays.to_numpy(column, flat)
    if zone := column.format[4:]:
        zoned = pd.DatetimeTZDtype(np.datetime_data(flat)[0], getattr(dtype, "tz", zone))
        return pd.DatetimeIndex(values.view(np.int64), dtype=zoned, copy=False).array
    masked = flat.kind in "biu" and (may_miss or column.has_nulls())
    # The inputs count too, so that a dtype does not depend on which rows matched.
    for each in had:
        masked = (
            masked or _is_masked(each.dtype) or (flat.kind in "biu" and each.column.has_nulls())
        )
    return _MASKED_ARRAYS[flat.kind](values, ndarrays.null_mask(column)) if masked else values


def _is_masked(dtype: Any) -> bool:
    return isinstance(dtype, pd.api.extensions.ExtensionDtype) and issubclass(
        dtype.construct_array_type(), _MASKED_TYPES
    )


def _from_other_type(column: _core.Column, had: Sequence[Had]) -> Any:
    """For a type that no NumPy dtype holds."""
    chunked = pa.chunked_array(column)
    dtype: Any = had[0].dtype if had else None
    if pa.types.is_dictionary(chunked.type):
        return _categorical(chunked, had)
    if isinstance(chunked.type, intervals.IntervalType):
        return intervals.from_arrow(column, [_value_dtype(each.dtype) for each in had])
    if getattr(chunked.type, "extension_name", "").startswith("pandas."):  # Periods and intervals.
        return chunked.type.to_pandas_dtype().__from_arrow__(chunked)
    if hasattr(dtype, "__from_arrow__") and (
        isinstance(dtype, pd.StringDtype) or had[0].column.type == column.type
    ):
        return dtype.__from_arrow__(chunked)
    if chunked.type in (pa.string(), pa.large_string(), pa.string_view()):
        return pd.StringDtype(na_value=np.nan).__from_arrow__(chunked.cast(pa.large_string()))
    return pd.arrays.ArrowExtensionArray(without_views(chunked))


def _value_dtype(dtype: Any) -> Any:
    return dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype


def _categorical(chunked: Any, had: Sequence[Had]) -> Any:
    """Arrow's dictionaries may differ by chunk, repeat values and hold NULL; categories may not."""
    dictionaries, starts, total = [pa.array([], chunked.type.value_type)], [], 0
    for chunk in chunked.chunks:
        if not chunk.dictionary.equals(dictionaries[-1]):
            dictionaries.append(chunk.dictionary)
            total += len(chunk.dictionary)
        starts.append(total - len(chunk.dictionary))
    indices = pa.chunked_array([chunk.indices for chunk in chunked.chunks], chunked.type.index_type)
    known = [each.dtype for each in had if isinstance(each.dtype, pd.CategoricalDtype)]
    if len(had) == len(known) == 1 and _has_dictionaries(had[0].column, dictionaries[1:]):
        codes = ndarrays.to_numpy(_core.read_column(indices), np.dtype(str(indices.type)))
        return pd.Categorical.from_codes(codes, dtype=known[0], validate=False)

    values = _core.read_column(pa.chunked_array(dictionaries))
    binned = isinstance(chunked.type.value_type, intervals.IntervalType)
    entries = pd.Index(from_arrow(values, had if binned else [], False))
    categories = _categories(known, entries)
    recoded = np.append(_positions(entries, categories), -1)
    codes = np.concatenate(
        [np.empty(0, np.intp)]
        + [
            recoded[start:][chunk.cast(pa.int64()).fill_null(-1).to_numpy()]
            for chunk, start in zip(indices.chunks, starts, strict=True)
        ]
    )
    dtype = pd.CategoricalDtype(categories, chunked.type.ordered)
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def _has_dictionaries(column: _core.Column, dictionaries: Sequence[Any]) -> bool:
    """Whether the codes for these are still those of the column."""
    chunks = pa.chunked_array(column).chunks
    return len(chunks) == len(dictionaries) == 1 and chunks[0].dictionary.equals(dictionaries[0])


def _positions(values: Any, categories: Any) -> Any:
    """-1 for a value that is none of the categories."""
    if isinstance(categories, pd.IntervalIndex):  # Its own search refuses intervals that overlap.
        categories, values = categories.astype(object), values.astype(object)
    return categories.get_indexer(values)


def _categories(known: Sequence[Any], entries: Any) -> Any:
    """The inputs' categories stay, used or not, and a merged key adds the other side's."""
    categories = known[0].categories if known else entries[:0]
    for others in (*(dtype.categories for dtype in known[1:]), entries):
        added = others[_positions(others, categories) < 0].dropna().unique()
        if len(added):
            categories = categories.append(added) if len(categories) else added
    return categories
