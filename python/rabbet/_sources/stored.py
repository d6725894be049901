"""An input that was converted and copied once, and serves any number of calls."""

from collections.abc import Collection
from copy import copy

from rabbet import _core
from rabbet._sources.source import Source


class Stored:
    """The C++ library's copy of a table, and the source that makes results from it."""

    def __init__(self, source: Source, keys: list[str], table: _core.Index) -> None:
        source.detach()
        source.loaded = self._table = table
        source.stored = self._load
        source.stored_keys = keys
        self._source = source
        self._variants: dict[object, Source] = {}

    def _open(self) -> Source:
        # A source notes what its call loaded, so each call has its own.
        return copy(self._source)

    def _load(
        self,
        source: Source,
        compared: Collection[str],
        carried: Collection[int] | None,
        target: Source,
    ) -> None:
        """Columns are stored as numbers where their own library restores them more cheaply. A call
        that compares one, or gives it to another library, needs its values."""
        foreign = type(target) is not type(source)
        needed = tuple(
            (at, source.names[at] in compared)
            for at in self._source.restorers
            if source.names[at] in compared or (foreign and (carried is None or at in carried))
        )
        variant = self._source
        if needed:
            use = needed, type(target)
            if use not in self._variants:
                self._variants[use] = self._convert([at for at, _ in needed], compared, target)
            variant = self._variants[use]
        source.loaded, source.restorers = variant.loaded, variant.restorers

    def _convert(self, positions: list[int], compared: Collection[str], target: Source) -> Source:
        source, table = self._open(), self._table
        source.restorers = {at: how for at, how in source.restorers.items() if at not in positions}
        for at in positions:
            table = table.with_column(at, source.convert([at], compared, target).column(0))
        source.loaded = table
        return source
