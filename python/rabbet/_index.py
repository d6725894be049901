"""Tables that are indexed once, and then searched or joined many times."""

from collections.abc import Hashable
from typing import Any, Literal, Unpack

from rabbet import _core, _errors
from rabbet._options import RunOptions, run_options
from rabbet._sources import Labels, Stored, as_keys, is_keys

Kind = Literal["hash", "sorted"]


class Index(Stored):
    """A copy of a table or an array, with a search structure on its key columns.

    It can be either side of any join, and counts as its source for the result's library and dtypes.
    Later writes to the source do not affect it, and any number of threads may use it at once.

    Keys to look for are a value, a tuple of values for several columns, a list of either, an array,
    a list of arrays, or a table.

    Args:
        table: Any table, or an array.
        on: The key columns; all of them by default.
        kind: `hash` finds whole keys. `sorted` also finds leading columns alone, and ranges.
    """

    def __init__(
        self,
        table: Any,
        on: Labels | None = None,
        kind: Kind = "hash",
        **run: Unpack[RunOptions],
    ) -> None:
        options = run_options(run)
        source = as_keys(table, "table")
        keys = source.names if on is None else source.names_of(on)
        if not keys:
            raise _errors.ValueError("an index needs at least one key column")
        super().__init__(source, list(keys), _core.index(source.load(keys), keys, kind, options))
        self._kind = kind

    @property
    def on(self) -> list[Hashable]:
        """The names of the key columns."""
        return list(self._source.key_names)

    @property
    def kind(self) -> Kind:
        return self._kind

    @property
    def nbytes(self) -> int:
        """The size of the search structure, without the copy of the table."""
        return self._table.bytes()

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return f"<rabbet.Index of {len(self):,} rows, {self.kind} on {self.on}>"

    def lookup(self, keys: Any, *, nulls_equal: bool = False, **run: Unpack[RunOptions]) -> Any:
        """For each key in turn, the rows that have it, in the source's library."""
        options = run_options(run)
        rows = self._table.lookup(self._keys(keys, "keys"), nulls_equal, options)
        return self._open().result(rows)

    def lookup_indices(
        self, keys: Any, *, nulls_equal: bool = False, **run: Unpack[RunOptions]
    ) -> tuple[Any, Any]:
        """What `lookup` finds, as (positions in `keys`, row numbers)."""
        options = run_options(run)
        found = self._table.lookup_indices(self._keys(keys, "keys"), nulls_equal, options)
        return self._numbers(*found)

    def range(
        self,
        low: Any = None,
        high: Any = None,
        *,
        include_low: bool = True,
        include_high: bool = True,
        **run: Unpack[RunOptions],
    ) -> Any:
        """The rows from `low` to `high`, in key order, as SQL's BETWEEN. None is an open end.

        Lists or arrays of bounds give the rows of each range in turn. A row whose first key column
        is NULL is in no range.
        """
        options = run_options(run)
        rows = self._table.range(*self._bounds(low, high), include_low, include_high, options)
        return self._open().result(rows)

    def range_indices(
        self,
        low: Any = None,
        high: Any = None,
        *,
        include_low: bool = True,
        include_high: bool = True,
        **run: Unpack[RunOptions],
    ) -> tuple[Any, Any]:
        """What `range` finds, as (positions in the bounds, row numbers)."""
        options = run_options(run)
        bounds = self._bounds(low, high)
        found = self._table.range_indices(*bounds, include_low, include_high, options)
        return self._numbers(*found)

    def _numbers(self, asked: _core.Rows, rows: _core.Rows) -> tuple[Any, Any]:
        return self._source.rows(asked, False), self._source.rows(rows, False)

    def _bounds(self, low: Any, high: Any) -> tuple[_core.Table | None, _core.Table | None]:
        return (
            None if low is None else self._keys(low, "low"),
            None if high is None else self._keys(high, "high"),
        )

    def _keys(self, keys: Any, role: str) -> _core.Table:
        own = self._source.key_names
        source = as_keys(_as_columns(keys, len(own)), role)
        if all(name in source.names for name in own):
            return source.load(own, [])
        return source.load(source.names)


def _as_columns(keys: Any, width: int) -> Any:
    """Turns single keys, and lists of tuples, into what `as_keys` takes."""
    if not is_keys(keys):
        return [keys]
    if isinstance(keys, tuple) and keys and not any(map(is_keys, keys)):
        return [[value] for value in keys]
    if not isinstance(keys, list | set | frozenset):
        return keys
    if not keys:
        return [[]] * width
    if not isinstance(next(iter(keys)), tuple):
        return keys
    if not all(isinstance(key, tuple) for key in keys) or len(set(map(len, keys))) > 1:
        raise _errors.ValueError("the keys in a list must be tuples of one length")
    return [list(column) for column in zip(*keys, strict=True)]
