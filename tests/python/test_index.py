"""Indexes: look-ups and joins against the reference, and results in the source's library."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import generators
import rabbet
import reference

kinds = pytest.mark.parametrize("kind", ["hash", "sorted"])


@st.composite
def sides(draw):
    """A table to index, a table of keys, and the names of the key columns."""
    types = draw(st.lists(generators.comparable_types(), min_size=1, max_size=3))
    if draw(st.booleans()):
        types = [pair[::-1] for pair in types]
    on = [f"k{at}" for at in range(len(types))]
    indexed = {name: pair[0] for name, pair in zip(on, types, strict=True)}
    other = {name: pair[1] for name, pair in zip(on, types, strict=True)}
    indexed["v"] = draw(generators.payload_types)
    return draw(generators.tables(indexed)), draw(generators.tables(other)), on


def nulls_last(key):
    return [(value is None, 0 if value is None else value) for value in key]


def in_key_order(table, on):
    both = zip(reference.rows(table, on), reference.rows(table), strict=True)
    return sorted(both, key=lambda each: nulls_last(each[0]))


@kinds
@given(sides(), st.booleans(), st.integers(1, 3))
def test_lookup(kind, tables, nulls_equal, columns):
    table, keys, on = tables
    leading = on[:columns] if kind == "sorted" else on
    found = rabbet.Index(table, on, kind).lookup(keys.select(leading), nulls_equal=nulls_equal)
    found.validate(full=True)
    assert found.schema == table.schema
    ordered = in_key_order(table, on)
    assert reference.rows(found) == [
        row
        for wanted in reference.rows(keys, leading)
        for key, row in ordered
        if reference.keys_equal(key[: len(leading)], wanted, nulls_equal)
    ]


@given(sides(), st.integers(1, 3), st.booleans())
def test_range(tables, columns, closed):
    table, keys, on = tables
    lows = keys.select(on[:columns]).slice(0, len(keys) // 2)
    highs = keys.slice(len(keys) // 2, len(lows))
    found = rabbet.Index(table, on, "sorted").range(lows, highs, include_high=closed)
    ordered = in_key_order(table, on)
    assert reference.rows(found) == [
        row
        for low, high in zip(reference.rows(lows), reference.rows(highs), strict=True)
        for key, row in ordered
        if None not in (key[0], *low, *high)
        and nulls_last(low) <= nulls_last(key[: len(low)])
        and (nulls_last(key) < nulls_last(high) or (closed and key == high))
    ]


@kinds
@given(sides(), st.sampled_from(reference.KINDS), st.sampled_from(["left", "right"]), st.booleans())
def test_join(kind, tables, how, side, nulls_equal):
    table, other, on = tables
    other = other.rename_columns([f"other {name}" for name in on])
    index = rabbet.Index(table, on[::-1], kind)
    turn = 1 if side == "left" else -1
    left_on, right_on = [on, other.column_names][::turn]
    arguments = dict(left_on=left_on, right_on=right_on, how=how, nulls_equal=nulls_equal)
    names, expected = reference.join(*[table, other][::turn], **arguments)
    for strategy in ("auto", "index", "index_hash", "hash"):
        result = rabbet.join(*[index, other][::turn], **arguments, order="left", strategy=strategy)
        result.validate(full=True)
        assert (result.column_names, reference.rows(result)) == (names, expected), strategy


def test_keys_in_every_spelling():
    table = pa.table({"town": ["Ely", "Ayr", "Ely"], "age": [30, 40, 20], "n": [0, 1, 2]})
    index = rabbet.Index(table, ["town", "age"], "sorted")
    for keys, expected in [
        ("Ely", [2, 0]),
        (("Ely", 30), [0]),
        (["Ayr", "Ely"], [1, 2, 0]),
        ([("Ely", 20.0), ("Ayr", 40), ("Ayr", 40.5)], [2, 1]),
        ([np.array(["Ely"]), np.array([30], np.uint8)], [0]),
        (pd.DataFrame({"x": [object()], "age": [40], "town": ["Ayr"]}), [1]),
        ([], []),
        (None, []),
    ]:
        assert index.lookup(keys)["n"].to_pylist() == expected, keys
    assert index.range(("Ayr", 41), "Ely")["n"].to_pylist() == [2, 0]
    assert index.range(high="Ely", include_high=False)["n"].to_pylist() == [1]
    asked, rows = index.range_indices(["Ely", "A"], ["F", "B"])
    assert (asked.to_pylist(), rows.to_pylist()) == ([0, 0, 1], [2, 0, 1])
    assert (len(index), index.on, index.kind) == (3, ["town", "age"], "sorted")

    days = rabbet.Index(np.array(["2024-03-02", "2024-03-01"], "datetime64[s]"), kind="sorted")
    assert days.range(date(2024, 3, 1), datetime(2024, 3, 1, 23, 59)).tolist() == [
        datetime(2024, 3, 1)
    ]


@kinds
def test_later_writes_do_not_reach_an_index(kind):
    for wrap in (dict, pa.table, pl.DataFrame, lambda columns: pd.DataFrame(columns, copy=False)):
        keys, prices = np.arange(3), np.array([0.5, 1.5, 2.5])
        index = rabbet.Index(wrap({"k": keys, "price": prices}), "k", kind)
        keys[:], prices[:] = 7, 0
        assert reference.rows(index.lookup([7, 1])) == [(1, 1.5)]
        joined = rabbet.join(pa.table({"k": [2, 7]}), index, "k")
        assert reference.rows(joined) == [(2, 2.5)]

    array = rabbet.Index(np.array([5, 6]), kind=kind)
    array.lookup([5, 6])[:] = 0
    assert array.lookup([5, 6]).tolist() == [5, 6]


@kinds
def test_a_pandas_index_counts_as_its_frame(kind):
    things = np.array([object(), {"a": 1}, None], object)
    columns = {
        "k": np.array([3, 1, 2], np.int32),
        "price": [1.5, np.nan, 4.0],
        "size": pd.Categorical(["s", "m", "s"], ["s", "m", "l"], ordered=True),
        5: pd.array([1, None, 2**53 + 1], "Int64"),
        "thing": things,
    }
    source = pd.DataFrame(columns, index=[7, 8, 9], copy=False)
    frame = source.copy(deep=True)
    index = rabbet.Index(source, "k", kind)
    things[:] = 0
    source.index = [0, 0, 0]

    other = pd.DataFrame({"k": [1, 2, 9], "limit": [9.0, 9.0, 9.0]})
    same = pd.testing.assert_frame_equal
    same(index.lookup([3, 1, 2]), frame.reset_index(drop=True))
    for how in reference.KINDS:
        for where in (None, [("price", "<", "limit")]):
            options = dict(how=how, where=where, order="left")
            same(
                rabbet.join(index, other, "k", **options), rabbet.join(frame, other, "k", **options)
            )
    same(rabbet.join(other, index, "k", how="left"), rabbet.join(other, frame, "k", how="left"))
    assert rabbet.isin(index, [1]).to_dict() == {7: False, 8: True, 9: False}

    arrow, select = pa.table({"k": [1, 3]}), ["price", "size"]
    assert rabbet.join(arrow, index, "k", select=select, order="left").to_pydict() == {
        "price": [None, 1.5],
        "size": ["m", "s"],
    }
    with pytest.raises(rabbet.TypeError, match="'thing'"):
        rabbet.join(arrow, index, "k")
    same(rabbet.distinct(index, "size"), rabbet.distinct(frame, "size"))


def test_a_polars_index_counts_as_its_frame():
    frame = pl.DataFrame(
        {
            "k": [1, 2],
            "e": pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"])),
            "big": pl.Series([2**100, 3], dtype=pl.Int128),
        }
    )
    index, expected = rabbet.Index(frame, "k"), frame.clone()
    frame[0, "k"] = 9
    frame.drop_in_place("big")
    found = index.lookup([1, 2])
    assert found.schema == expected.schema
    assert found.equals(expected)


def test_threads_share_an_index_and_the_planner_searches_it():
    index = rabbet.Index(np.arange(200_000)[::-1] * 1000, kind="sorted")

    def rows(first):
        with rabbet.profile() as plans:
            found = rabbet.join_indices(np.array([first * 1000, 1]), index)[1].tolist()
        return plans[0].strategy, plans[0].build, found

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rows, range(40))) == [
            ("index", "right", [199_999 - i]) for i in range(40)
        ]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda table: rabbet.Index(table, "z"), rabbet.KeyError, "'z'"),
        (lambda table: rabbet.Index(table, []), rabbet.ValueError, "at least one"),
        (lambda table: rabbet.Index(table, "a", "btree"), rabbet.ValueError, "'sorted'"),
        (lambda table: rabbet.Index(table, "a").range(1, 2), rabbet.ValueError, "sorted"),
        (lambda table: rabbet.Index(table).lookup([1]), rabbet.ValueError, "2 key columns"),
        (lambda table: rabbet.Index(table).lookup([(1, 2), (1,)]), rabbet.ValueError, "length"),
        (lambda table: rabbet.Index(table, "a").lookup("x"), rabbet.TypeError, "'a'"),
        (
            lambda table: rabbet.join(table, table, "a", strategy="merge"),
            rabbet.ValueError,
            "sorted",
        ),
    ],
)
def test_errors(call, error, words):
    with pytest.raises(error, match=words):
        call(pa.table({"a": [2, 3, 1], "b": [1, 1, 1]}))
