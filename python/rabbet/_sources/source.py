"""What every kind of input can do."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from rabbet import _core, _errors
from rabbet._table import Table

Labels = Hashable | Iterable[Hashable]
"""One column label or several."""


def name_of(label: object) -> str:
    """The name that the C++ library knows a column by. As in pandas, 1.0 is the label 1."""
    if type(label) is str:
        return label
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


class Origin(NamedTuple):
    """Where a column of a result comes from."""

    source: "Source | None"
    """None for a computed column."""
    position: int = 0
    may_miss: bool = False
    """Whether the operation can put NULLs in it."""
    merged_with: "Origin | None" = None
    """A second column that supplies some of its rows."""

    def restorer(self) -> Callable[[_core.Column], Any] | None:
        return None if self.source is None else self.source.restorers.get(self.position)


class Source:
    """One input of one call, which also makes that call's results in the input's library."""

    names: list[str]
    """The column labels as text. An array is a table whose one column is called "key"."""
    is_array = False
    keeps_dtypes = False
    """Whether `table` needs the origin of every column, and not only of those in `restorers`."""
    holds_objects = False
    """Whether results can have columns of Python objects."""
    restorers: Mapping[int, Callable[[_core.Column], Any]] = MappingProxyType({})
    """For each column that `load` replaced by numbers, what turns gathered numbers into values."""
    loaded: _core.Table
    """What `load` returned. It may view memory that it keeps alive only as a Python object."""

    stored: "Callable[[Source, Collection[str], Collection[int] | None, Source], None] | None" = (
        None
    )
    """For an index, what sets `loaded` in place of converting."""
    stored_keys: list[str] | None = None
    read_once = False
    """Whether reading uses the input up."""

    @property
    def key_names(self) -> list[str]:
        """The columns that are keys when a call names none."""
        return self.stored_keys or self.names

    def names_of(self, labels: Labels) -> list[str]:
        if isinstance(labels, str):
            return [labels]
        if (
            isinstance(labels, bytes)
            or not isinstance(labels, Iterable)
            or (isinstance(labels, tuple) and str(labels) in self.names)
        ):
            return [name_of(labels)]
        if isinstance(labels, Mapping):  # Its values would be ignored.
            raise _errors.TypeError(
                f"columns must be a label or a list, not {labels!r}; to join columns of different "
                "names, give `left_on` and `right_on`"
            )
        return [name_of(label) for label in labels]

    def needed(self, compared: Collection[str], carried: Collection[int] | None) -> Sequence[int]:
        """The positions of the columns that `load` converts."""
        if carried is None:
            return range(len(self.names))
        return [at for at, name in enumerate(self.names) if at in carried or name in compared]

    def load(
        self,
        compared: Collection[str],
        carried: Collection[int] | None = None,
        target: "Source | None" = None,
    ) -> _core.Table:
        """Converts the input, with columns of the `null` type in place of those not needed.

        Args:
            compared: The names of the columns whose values the operation reads.
            carried: The positions of those that it only passes on; None for all the others.
            target: The source that will make the result, if not this one.
        """
        if self.stored is not None:
            self.stored(self, compared, carried, target or self)
            return self.loaded
        names, positions, target = self.names, self.needed(compared, carried), target or self
        if not positions:
            table = _core.blank(names, self.row_count())
        else:
            table = self.convert(positions, compared, target)
            if len(positions) < len(names):
                table = table.padded(names, positions)
        if unshared := self.unshared(target):
            table = table.borrowing(unshared)
        self.loaded = table
        return table

    def is_long_stream(self, run: _core.RunOptions) -> bool:
        """Whether this is a stream that is too long to be loaded. Reads some of it to find out."""
        return False

    def stream(
        self,
        compared: Collection[str],
        carried: Collection[int] | None = None,
        target: "Source | None" = None,
    ) -> _core.Table | _core.Stream:
        """Like `load`, but leaves a stream unread. Without a `target` the result will be Arrow."""
        return self.load(compared, carried, target or Source())

    def result(self, table: _core.Table) -> Any:
        """A result that has the input's columns, in their order."""
        if self.is_array:
            return self.array(table, Origin(self))
        return self.table(table, [Origin(self, at) for at in range(len(self.names))])

    # What a library supplies for its inputs.

    def row_count(self) -> int:
        raise NotImplementedError

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: "Source"
    ) -> _core.Table:
        """The columns at `positions`, under their names."""
        raise NotImplementedError

    def unshared(self, target: "Source") -> Sequence[int]:
        """The columns that the operation must copy rather than pass on to `target` as they are."""
        return ()

    def detach(self) -> None:
        """After `load`: lets go of the input, and copies what `restorers` still need of it."""

    # What a library supplies for its results.

    def table(self, table: _core.Table, origins: Sequence[Origin]) -> Any:
        return Table(table)

    def array(self, table: _core.Table, origin: Origin) -> Any:
        """The one column of `table`."""
        raise NotImplementedError

    def mask(self, column: _core.Column, may_miss: bool = False) -> Any:
        """A boolean for each row of the input."""
        raise NotImplementedError

    def rows(self, rows: _core.Rows, may_miss: bool) -> Any:
        raise NotImplementedError


def unconvertible(name: str, cause: object) -> _errors.TypeError:
    """The error for a column whose values Arrow cannot hold."""
    return _errors.TypeError(
        f"column {name!r} cannot be converted to Arrow ({cause}), so it cannot be compared, "
        "and only a pandas or Polars result can carry it"
    )


def check_names(text: str) -> None:
    """Takes the names of an input, run together. Arrow's C interface ends a name at a NUL."""
    if "\0" in text:
        at = text.index("\0")
        raise _errors.ValueError(
            f"Arrow cannot pass on a name with a NUL character, as in "
            f"{text[max(at - 20, 0) : at + 20]!r}; rename the column"
        )
