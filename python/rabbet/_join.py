"""Joins, and the questions that can be asked about one."""

from collections.abc import Hashable, Sequence
from typing import Any, Literal, Unpack

from rabbet import _core, _errors
from rabbet._options import RunOptions, run_options
from rabbet._plan import Plan
from rabbet._sources import Labels, Origin, Source, as_keys, as_pair, as_table, name_of
from rabbet._streams import BATCH_ROWS, BatchStream

How = Literal["inner", "left", "right", "full", "semi", "anti", "not_in", "mark"]
Conditions = Sequence[tuple[Hashable, str, Hashable]]
Validate = Literal["1:1", "1:m", "m:1", "m:m"]
Order = Literal["any", "left"]


class JoinArguments(RunOptions, total=False):
    """The keyword arguments of `join` other than `on` and `how`."""

    left_on: Labels | None
    right_on: Labels | None
    where: Conditions | None
    nulls_equal: bool
    validate: Validate | None
    order: Order
    suffix: str
    select: Labels | None


class Join:
    """Two inputs and the checked arguments of a join between them."""

    def __init__(
        self,
        left: Source,
        right: Source,
        on: Labels | None = None,
        how: How = "inner",
        left_on: Labels | None = None,
        right_on: Labels | None = None,
        where: Conditions | None = None,
        nulls_equal: bool = False,
        validate: Validate | None = None,
        order: Order = "any",
        suffix: str = "_right",
        select: Labels | None = None,
        **run: Unpack[RunOptions],
    ) -> None:
        self.left, self.right, self.how = left, right, how
        shared = [] if on is None else left.names_of(on)
        left_keys = [] if left_on is None else left.names_of(left_on)
        right_keys = [] if right_on is None else right.names_of(right_on)
        conditions = [] if where is None else _conditions(where)
        self._select = [] if select is None else left.names_of(select)
        if select is not None and not self._select:
            raise _errors.ValueError("select must name at least one column")
        self._keys_named = not (on is None and left_on is None and right_on is None)
        self._left_compared = shared + left_keys
        self._right_compared = shared + right_keys
        keyless = self._keys_named and not (shared or left_keys or right_keys)
        for left_name, _, right_name in conditions:
            self._left_compared.append(left_name)
            self._right_compared.append(right_name)
        self._run = run_options(run)
        self.options = _core.join_options(
            self._run, shared, left_keys, right_keys, keyless, conditions, self._select,
            how, nulls_equal, validate, order, suffix,
        )  # fmt: skip

    @property
    def left_may_miss(self) -> bool:
        return self.how in ("right", "full")

    @property
    def right_may_miss(self) -> bool:
        return self.how in ("left", "full")

    @property
    def filters(self) -> bool:
        """Whether the result is some of the left rows, with nothing from the right."""
        return self.how in ("semi", "anti", "not_in")

    def _carried(self) -> tuple[list[int] | None, list[int] | None]:
        """The columns of each side that the join returns; None for all."""
        left, right = self.left, self.right
        left_carried: list[int] | None = None
        right_carried: list[int] | None = [] if self.filters or self.how == "mark" else None
        if self._select:
            # The `null` type joins with any other, so names alone settle what is selected.
            blanks = _core.blank(left.names, 0), _core.blank(right.names, 0)
            columns = _core.join_columns(*blanks, self.options)
            left_carried = [at for at, _ in columns if at is not None]
            right_carried = [at for _, at in columns if at is not None]
        return left_carried, right_carried

    def load(self) -> tuple[_core.Table, _core.Table]:
        """Converts the columns that the join compares or returns."""
        left_carried, right_carried = self._carried()
        return (
            self.left.load(self._left_compared, left_carried),
            self.right.load(self._right_compared, right_carried, target=self.left),
        )

    def has_long_stream(self) -> bool:
        return self.left.is_long_stream(self._run) or self.right.is_long_stream(self._run)

    def batches(self, batch_rows: int, target: Source | None = None) -> _core.Stream:
        left_carried, right_carried = self._carried()
        left = self.left.stream(self._left_compared, left_carried, target)
        right = self.right.stream(self._right_compared, right_carried, target)
        return _core.join_batches(left, right, self.options, batch_rows)

    def count(self) -> int:
        if not self.has_long_stream():
            return _core.join_size(*self.load_keys(), self.options)
        left, right = self.left, self.right
        return _core.count_join(
            left.stream(self._left_compared if self._keys_named else left.key_names, []),
            right.stream(self._right_compared if self._keys_named else right.key_names, []),
            self.options,
        )

    def load_keys(self) -> tuple[_core.Table, _core.Table]:
        """Converts the columns that the join compares: all of them, if no keys are named."""
        left, right = self.left, self.right
        if self._keys_named:
            return left.load(self._left_compared, []), right.load(self._right_compared, [])
        return left.load(left.key_names), right.load(right.key_names)

    def result(self, table: _core.Table) -> Any:
        """The joined table, in the left input's library."""
        left, right = self.left, self.right
        if not (left.keeps_dtypes or left.restorers or right.restorers):
            return left.table(table, ())
        columns = _core.join_columns(left.loaded, right.loaded, self.options)
        return left.table(table, [self._origin(*positions) for positions in columns])

    def _origin(self, left: int | None, right: int | None) -> Origin:
        if left is None:
            if right is None:
                return Origin(None, may_miss=True)
            return Origin(self.right, right, self.right_may_miss)
        if right is None:
            return Origin(self.left, left, self.left_may_miss)
        return Origin(self.left, left, merged_with=Origin(self.right, right))


def _conditions(where: Conditions) -> list[tuple[str, str, str]]:
    if not isinstance(where, list | tuple) or not all(
        isinstance(condition, list | tuple) and len(condition) == 3 for condition in where
    ):
        raise _errors.TypeError(
            f"where must be a list such as [('left_column', '<', 'right_column')], not {where!r}"
        )
    return [(name_of(left), str(op), name_of(right)) for left, op, right in where]


def join(
    left: Any,
    right: Any,
    on: Labels | None = None,
    *,
    left_on: Labels | None = None,
    right_on: Labels | None = None,
    how: How = "inner",
    where: Conditions | None = None,
    nulls_equal: bool = False,
    validate: Validate | None = None,
    order: Order = "any",
    suffix: str = "_right",
    select: Labels | None = None,
    **run: Unpack[RunOptions],
) -> Any:
    """Joins two tables, and returns a table in the library of `left`.

    Args:
        left, right: pyarrow, Polars or pandas tables, any Arrow stream, or dicts of arrays.
        on: The key columns, if both sides call them the same. `[]` is an uncorrelated EXISTS.
        left_on, right_on: The key columns otherwise.
        how: `semi` is EXISTS, `anti` NOT EXISTS, and `not_in` SQL's NOT IN. `mark` adds the
            result of SQL's IN to the left table.
        where: Comparisons such as `[("start", "<=", "day")]`, which act like SQL's ON clause.
        nulls_equal: Whether a NULL key matches a NULL key.
        validate: Which sides must have unique keys.
        order: `left` orders by left row, then right row.
        suffix: Added to a right column whose name the left has too.
        select: The output columns wanted. The others are never converted.
        run: Hints and limits; see `RunOptions`.
    """
    first, second = as_pair(as_table, left, "left", right, "right")
    job = Join(
        first, second, on, how, left_on, right_on, where, nulls_equal, validate, order, suffix,
        select, **run,
    )  # fmt: skip
    if job.has_long_stream():
        return job.result(job.batches(BATCH_ROWS, job.left).collect())
    return job.result(_core.join(*job.load(), job.options))


def join_batches(
    left: Any,
    right: Any,
    on: Labels | None = None,
    *,
    how: How = "inner",
    batch_rows: int = BATCH_ROWS,
    **options: Unpack[JoinArguments],
) -> BatchStream:
    """The rows of `join`, as an Arrow stream of batches with at most `batch_rows` rows.

    The inputs may be streams of any length. What does not fit `memory_limit` goes to `spill_dir`.
    """
    job = Join(*as_pair(as_table, left, "left", right, "right"), on, how, **options)
    return BatchStream(job.batches(batch_rows))


def join_indices(
    left_keys: Any,
    right_keys: Any,
    how: How = "inner",
    *,
    on: Labels | None = None,
    **options: Unpack[JoinArguments],
) -> tuple[Any, Any]:
    """The rows that `join` would pair, as (left rows, right rows).

    Each side is an array, a list of arrays or a table. Unless keys are named, the columns pair up
    by position. A missing partner is NULL, or -1 in NumPy and PyTorch. For `semi`, `anti` and
    `not_in`, the right rows are None.
    """
    source, other = as_pair(as_keys, left_keys, "left_keys", right_keys, "right_keys")
    job = Join(source, other, on, how, **options)
    left, right = _core.join_indices(*job.load_keys(), job.options)
    return (
        source.rows(left, job.left_may_miss),
        None if job.filters else source.rows(right, job.right_may_miss),
    )


def join_size(
    left: Any,
    right: Any,
    on: Labels | None = None,
    *,
    how: How = "inner",
    **options: Unpack[JoinArguments],
) -> int:
    """The number of rows that `join` would return. Takes tables, or keys as `join_indices` does."""
    job = Join(*as_pair(as_keys, left, "left", right, "right"), on, how, **options)
    return job.count()


def isin(
    values: Any, candidates: Any, *, on: Labels | None = None, **options: Unpack[JoinArguments]
) -> Any:
    """For each value, whether it is among the candidates: a boolean array without NULLs."""
    if "how" in options:
        raise _errors.TypeError("isin takes no 'how'; it is always a semi join")
    source, other = as_pair(as_keys, values, "values", candidates, "candidates")
    job = Join(source, other, on, "semi", **options)
    return source.mask(_core.isin(*job.load_keys(), job.options))


def explain(
    left: Any,
    right: Any,
    on: Labels | None = None,
    *,
    how: How = "inner",
    **options: Unpack[JoinArguments],
) -> Plan:
    """The plan that `join` would run with these arguments."""
    job = Join(*as_pair(as_table, left, "left", right, "right"), on, how, **options)
    return _core.explain(*job.load(), job.options)
