"""The pandas frames that partitions are, and the empty ones that declare their columns.

Every partition of a `DistributedFrame` has the declared labels and dtypes, and no index that
counts. Only categories that Dask calls unknown may differ.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from dask.dataframe.utils import UNKNOWN_CATEGORIES

from rabbet import _errors
from rabbet._sources import name_of
from rabbet._sources.pandas import labelled_columns
from rabbet._sources.pandas_columns import in_native_order


def names_of(frame: Any) -> list[str]:
    return [name_of(label) for label in frame.columns]


def columns_of(frame: Any) -> list[Any]:
    return [column for _, column in frame.items()]


def frame_of(labels: Sequence[Any], columns: Sequence[Any]) -> Any:
    """With a fresh index, and without copying or looking for better dtypes."""
    values = [pd.Series(each.array, dtype=each.dtype, copy=False) for each in columns]
    frame = pd.DataFrame(dict(enumerate(values)), copy=False)
    frame.columns = pd.Index(labels)
    return frame


def project(frame: Any, names: Collection[str]) -> Any:
    """The named columns, in the frame's order."""
    kept = [at for at, name in enumerate(names_of(frame)) if name in names]
    if len(kept) == frame.shape[1]:
        return frame
    columns = columns_of(frame)
    return frame_of([frame.columns[at] for at in kept], [columns[at] for at in kept])


def empty_like(frame: Any) -> Any:
    """No rows, and the named levels of the index as columns."""
    labelled = labelled_columns(frame)
    if not labelled:
        raise _errors.ValueError("a distributed frame needs at least one column")
    columns = [in_native_order(column).take([]) for _, column in labelled]
    return frame_of([label for label, _ in labelled], columns)


def is_categorical(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype)


def has_unknown_categories(dtype: Any) -> bool:
    return is_categorical(dtype) and UNKNOWN_CATEGORIES in dtype.categories


def check_ordered(meta: Any, names: Collection[str | None]) -> None:
    """Raises unless every partition orders these columns' values alike."""
    for name, dtype in zip(names_of(meta), meta.dtypes, strict=True):
        if name in names and has_unknown_categories(dtype) and dtype.ordered:
            raise _errors.TypeError(
                f"column {name!r} is ordered by categories that Dask does not know, so partitions "
                f"may disagree on the order; cast it to a CategoricalDtype that lists them"
            )


def stand_in(meta: Any) -> Any:
    """An input on which an operation shows its result's columns.

    Dask marks unknown categories with a string, which would not compare with numbers. Empty
    objects compare with anything.
    """
    columns = [
        column.cat.set_categories(pd.Index([], object))
        if has_unknown_categories(column.dtype)
        else column
        for column in columns_of(meta)
    ]
    return frame_of(meta.columns, columns)


def declare(result: Any, sources: Sequence[Sequence[Any]]) -> Any:
    """The declaration of a result that came from stand-ins.

    `sources` has, for each column, the dtypes of the input columns whose values it may hold.
    """
    columns = []
    for column, dtypes in zip(columns_of(result.iloc[:0]), sources, strict=True):
        dtype = column.dtype
        if is_categorical(dtype):
            if any(has_unknown_categories(each) or not is_categorical(each) for each in dtypes):
                dtype = pd.CategoricalDtype([UNKNOWN_CATEGORIES], dtype.ordered)
        elif np.dtype(object) in dtypes and not isinstance(dtype, pd.StringDtype):
            dtype = object  # Only the rows can tell what type would hold them.
        elif (
            isinstance(dtype, np.dtype) and dtype.kind in "biu" and any(map(is_categorical, dtypes))
        ):
            dtype = pd.array(np.empty(0, dtype)).dtype  # Any categorical may have NULLs.
        columns.append(column.astype(dtype))
    return frame_of(result.columns, columns)


def conform(frame: Any, meta: Any) -> Any:
    """The declared columns of a partition, in the declared dtypes."""
    if (
        frame.index.names == [None]
        and frame.columns.equals(meta.columns)
        and list(frame.dtypes) == list(meta.dtypes)
    ):
        return frame
    labelled = labelled_columns(frame)
    found, wanted = [name_of(label) for label, _ in labelled], names_of(meta)
    columns = [column for _, column in labelled]
    if found != wanted:
        if missing := [name for name in wanted if name not in found]:
            raise _errors.KeyError(f"a partition lacks the declared column {missing[0]!r}")
        columns = [columns[found.index(name)] for name in wanted]
    columns = [_cast(*each) for each in zip(columns, meta.dtypes, wanted, strict=True)]
    return frame_of(meta.columns, columns)


def _cast(column: Any, dtype: Any, name: str) -> Any:
    column = in_native_order(column)
    if has_unknown_categories(dtype):
        return _with_plain_categories(pd.Series(column).astype("category"), dtype)
    if column.dtype == dtype:
        return column
    try:
        present = ~np.asarray(column.isna())
        if not present.any() and not (isinstance(dtype, np.dtype) and dtype.kind in "biu"):
            return pd.Series(index=pd.RangeIndex(len(column)), dtype=dtype)
        cast = column.astype(dtype)
        kept = np.array_equal(present, ~np.asarray(cast.isna()))
        if kept and column[present].tolist() == cast[present].tolist():
            return cast
    except (TypeError, ValueError, OverflowError, NotImplementedError):
        pass
    raise _errors.TypeError(
        f"column {name!r} is declared as {dtype}, but a partition has {column.dtype} values that "
        f"{dtype} cannot hold; give Dask the right `meta`, or cast the column"
    )


def _with_plain_categories(column: Any, declared: Any) -> Any:
    """Dask unites partitions' categories only if they have one dtype."""
    found = column.cat.categories
    if found.inferred_type == "string":
        found = found.astype(declared.categories.dtype)
    elif found.inferred_type == "integer" and len(found) and found.max() < 2**63:
        found = found.astype(np.int64)
    dtype = pd.CategoricalDtype(found, column.cat.ordered)
    return pd.Series(pd.Categorical.from_codes(column.cat.codes, dtype=dtype, validate=False))


def concat(*frames: Any) -> Any:
    """Frames with the same columns, one after another."""
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    if len(filled) == 1:
        return filled[0]
    if not any(map(is_categorical, filled[0].dtypes)):
        return pd.concat(filled, ignore_index=True)
    columns = [_concat_column(pieces) for pieces in zip(*map(columns_of, filled), strict=True)]
    return frame_of(filled[0].columns, columns)


def _concat_column(pieces: Sequence[Any]) -> Any:
    first = pieces[0].dtype
    if is_categorical(first) and any(piece.dtype != first for piece in pieces):
        # pandas would fall back to plain values.
        used = [piece.cat.categories for piece in pieces if len(piece.cat.categories)]
        categories = used[0].append(used[1:]).unique() if used else first.categories
        pieces = [piece.cat.set_categories(categories, first.ordered) for piece in pieces]
    return pd.concat(pieces, ignore_index=True)
