"""Tells which kind of input an object is."""

from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence, Set, ValuesView
from functools import lru_cache
from importlib import import_module
from typing import Any

from rabbet import _core, _errors
from rabbet._sources.source import Source, name_of
from rabbet._sources.stored import Stored

Opener = Callable[[Any], Source]

_LIBRARIES = ("pyarrow", "polars", "pandas", "numpy", "torch")
_ADVICE = {
    "polars.LazyFrame": "collect it first",
    "polars.Series": "call its to_frame()",
    "pandas.Series": "call its to_frame()",
    "dask.DataFrame": "use the functions of rabbet.dask",
}
_ARROW_FORMS = ("stream", "array", "device_stream", "device_array")


def as_table(data: Any, role: str) -> Source:
    """Wraps a table. Errors call it `role`."""
    open_source = _opener(data.__class__)
    source = None if open_source is None else open_source(data)
    if source is None or source.is_array or isinstance(data, (list, tuple, deque, ValuesView)):
        raise _errors.TypeError(
            f"{role} must be a pyarrow, Polars or pandas table, an Arrow stream or a dict of "
            f"arrays, not {_describe(data)}"
        )
    return source


def as_keys(data: Any, role: str) -> Source:
    """Wraps a table, an array, a list of arrays, or a list of values."""
    open_source = _opener(data.__class__) or _buffer_opener(data)
    if open_source is None:
        raise _errors.TypeError(
            f"{role} must be an array, a list of arrays or a table, not {_describe(data)}"
        )
    return open_source(data)


def as_pair(
    wrap: Callable[[Any, str], Source], first: Any, first_role: str, second: Any, second_role: str
) -> tuple[Source, Source]:
    """Wraps a call's two inputs with `as_table` or `as_keys`."""
    source = wrap(first, first_role)
    if first is second and source.read_once:
        raise _errors.ValueError(
            f"{first_role} and {second_role} are one stream, which can be read only once; make it "
            "a table first"
        )
    if _is_duckdb(first.__class__) and _is_duckdb(second.__class__):
        source.row_count()  # Reads it all, since a connection has one open result at a time.
    return source, wrap(second, second_role)


@lru_cache(maxsize=256)
def _is_duckdb(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in ("duckdb", "_duckdb")


def is_keys(data: Any) -> bool:
    """Whether `as_keys` takes this, which a single value it does not."""
    return bool(_opener(data.__class__) or _buffer_opener(data))


def _describe(data: object) -> str:
    kind = type(data)
    library = kind.__module__.partition(".")[0]
    name = kind.__name__ if library == "builtins" else f"{library}.{kind.__name__}"
    return f"{name}; {_ADVICE[name]}" if name in _ADVICE else name


def _module(name: str) -> Any:
    return import_module(f"{__package__}.{name}")


@lru_cache(maxsize=256)
def _opener(kind: type) -> Opener | None:
    if issubclass(kind, Source):
        return lambda source: source
    # Libraries are told by name, since an isinstance check would have to import them all.
    for base in kind.__mro__:
        if (library := base.__module__.partition(".")[0]) in _LIBRARIES:
            return _own_opener(library, kind)
    if any(hasattr(kind, f"__arrow_c_{form}__") for form in _ARROW_FORMS):
        return _own_opener("arrow", kind)
    if issubclass(kind, Stored):
        return Stored._open
    if issubclass(kind, Mapping):
        return _open_mapping
    if issubclass(kind, list | tuple | range | Set | ValuesView | deque):
        return _open_list
    return _own_opener("numpy", kind) if hasattr(kind, "__dlpack__") else None


def _own_opener(library: str, kind: type) -> Opener | None:
    opener: Callable[[type], Opener | None] = _module(library).opener
    return opener(kind)


def _buffer_opener(data: Any) -> Opener | None:
    # A NumPy datetime is one value, but exports its bytes.
    if isinstance(data, bytes) or getattr(data, "ndim", 1) == 0:
        return None
    try:
        if memoryview(data).ndim == 0:
            return None
    except (TypeError, ValueError):
        return None
    opener: Opener = _module("numpy").open_buffer
    return opener


def _open_mapping(columns: Mapping[Any, Any]) -> Source:
    return _Columns([name_of(label) for label in columns], list(columns.values()))


def _open_list(items: Collection[Any]) -> Source:
    first: Any = next(iter(items), None)
    if isinstance(first, tuple):
        raise _errors.TypeError(
            "a list of tuples could be rows or columns; give one array or list for each key column"
        )
    if is_keys(first):
        return _Columns([f"key {at}" for at in range(len(items))], list(items))
    source: Source = _module("numpy").Values(items)
    return source


class _Columns(Source):
    """Separate arrays, of any libraries. Results that are arrays follow the first."""

    def __init__(self, names: list[str], arrays: list[Any]) -> None:
        if not arrays:
            raise _errors.ValueError("a dict of arrays needs at least one column")
        self.names = names
        self._arrays = arrays
        self._opened: dict[int, Source] = {}

    def _column(self, position: int) -> Source:
        if position not in self._opened:
            name, data = self.names[position], self._arrays[position]
            # In a column, a list of lists is the values of a nested type.
            is_list = isinstance(data, list | tuple)
            source = _module("numpy").Values(data) if is_list else as_keys(data, f"column {name!r}")
            if not source.is_array:
                raise _errors.TypeError(f"column {name!r} must be an array, not {_describe(data)}")
            source.names = [name]
            self._opened[position] = source
        return self._opened[position]

    def row_count(self) -> int:
        return self._column(0).row_count()

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        sources = [self._column(at) for at in positions]
        columns = [source.convert([0], compared, self).column(0) for source in sources]
        return _core.table_of([self.names[at] for at in positions], columns)

    def unshared(self, target: Source) -> Sequence[int]:
        return [at for at, source in self._opened.items() if source.unshared(self)]

    def detach(self) -> None:
        self._arrays = []
        for source in self._opened.values():
            source.detach()

    def mask(self, column: _core.Column, may_miss: bool = False) -> Any:
        return self._column(0).mask(column, may_miss)

    def rows(self, rows: _core.Rows, may_miss: bool) -> Any:
        return self._column(0).rows(rows, may_miss)
