"""What rabbet's operations mean, in plain Python with nested loops."""

import operator
from collections import Counter
from functools import total_ordering

import pyarrow as pa

KINDS = ["inner", "left", "right", "full", "semi", "anti", "not_in", "mark"]
FILTERS = ["semi", "anti", "not_in"]
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
TICK_NS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


@total_ordering
class _NaN:
    """Equal to itself, and greater than every number."""

    def __lt__(self, other):
        return False

    def __repr__(self):
        return "NAN"


NAN = _NaN()


def values(column):
    """A column as Python values that compare and hash as rabbet's do. Times are nanoseconds."""
    if isinstance(column, pa.ChunkedArray):
        return [value for chunk in column.chunks for value in values(chunk)]
    kind = column.type
    if pa.types.is_dictionary(kind):
        entries = values(column.dictionary)
        return [None if code is None else entries[code] for code in column.indices.to_pylist()]
    if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
        units = {pa.date32(): 86400 * 10**9, pa.date64(): 10**6}
        tick = units.get(kind) or TICK_NS[kind.unit]
        ticks = column.view(pa.int32() if kind.bit_width == 32 else pa.int64()).to_pylist()
        return [None if count is None else count * tick for count in ticks]
    return [_hashable(value) for value in column.to_pylist()]


def _hashable(value):
    if isinstance(value, dict):
        return _hashable(list(value.items()))
    if isinstance(value, list | tuple):
        return tuple(_hashable(item) for item in value)
    return NAN if value != value else value


def rows(table, names=None):
    """The rows of any Arrow table, as tuples of `values`."""
    table = table if isinstance(table, pa.Table) else pa.table(table)
    columns = table.columns if names is None else [table[name] for name in names]
    return list(zip(*map(values, columns), strict=True)) if columns else [()] * len(table)


def assert_same_rows(actual, expected, *, ordered, context=""):
    if ordered:
        assert actual == expected, context
    else:
        assert Counter(actual) == Counter(expected), context


def keys_equal(a, b, nulls_equal=False):
    """SQL's row equality: True, False, or None for unknown."""
    if nulls_equal:
        return a == b
    if any(x is not None and y is not None and x != y for x, y in zip(a, b, strict=True)):
        return False
    return None if None in a or None in b else True


def verdicts(left, right, left_on, right_on, where=(), nulls_equal=False):
    """For each left row and each right row, whether they match: True, False or None."""
    left_keys, right_keys = rows(left, left_on), rows(right, right_on)
    tests = [(values(left[a]), COMPARISONS[op], values(right[b])) for a, op, b in where]

    def holds(i, j):
        return all(None not in (a[i], b[j]) and test(a[i], b[j]) for a, test, b in tests)

    return [
        [holds(i, j) and keys_equal(a, b, nulls_equal) for j, b in enumerate(right_keys)]
        for i, a in enumerate(left_keys)
    ]


def marks(matrix):
    """SQL's IN for each left row."""
    return [True if True in row else None if None in row else False for row in matrix]


def pairs(matrix, right_rows, how):
    """(left row, right row) in left order, with None for no row. Not for mark joins."""
    if how in FILTERS:
        kept = {"semi": [True], "anti": [False, None], "not_in": [False]}[how]
        return [(i, None) for i, mark in enumerate(marks(matrix)) if mark in kept]
    found = []
    for i, row in enumerate(matrix):
        matches = [(i, j) for j, verdict in enumerate(row) if verdict]
        found += matches or ([(i, None)] if how in ("left", "full") else [])
    if how in ("right", "full"):
        found += [(None, j) for j in range(right_rows) if not any(row[j] for row in matrix)]
    return found


def join(left, right, on=None, *, left_on=None, right_on=None, how="inner", where=(),
         nulls_equal=False, suffix="_right", select=None):  # fmt: skip
    """The column names and the rows, in left order, of a join of two pyarrow tables."""
    if on is not None:
        left_on = right_on = [on] if isinstance(on, str) else on
    matrix = verdicts(left, right, left_on, right_on, where, nulls_equal)
    found = pairs(matrix, len(right), "inner" if how == "mark" else how)
    if how == "mark":
        found = [(i, None) for i in range(len(left))]

    def take(column, side):
        source = values(column)
        return [None if pair[side] is None else source[pair[side]] for pair in found]

    columns = {name: take(left[name], 0) for name in left.column_names}
    if how == "mark":
        columns["mark"] = marks(matrix)
    elif how not in FILTERS:
        merged = {a for a, b in zip(left_on, right_on, strict=True) if a == b}
        for name in right.column_names:
            taken = take(right[name], 1)
            if name in merged:
                both = zip(found, columns[name], taken, strict=True)
                columns[name] = [b if i is None else a for (i, _), a, b in both]
            else:
                columns[name + suffix if name in left.column_names else name] = taken
    names = list(select or columns)
    return names, list(zip(*(columns[name] for name in names), strict=True))


def distinct(table, on=None):
    """The first row of each key."""
    first = {}
    for key, row in zip(rows(table, on), rows(table), strict=True):
        first.setdefault(key, row)
    return list(first.values())
