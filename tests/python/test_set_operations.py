"""Union, intersect and difference against Python's multisets, and in each library."""

from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import generators
import rabbet
import reference
from paths import on_every_strategy

MEANINGS = {
    rabbet.union: Counter.__add__,
    rabbet.intersect: Counter.__and__,
    rabbet.difference: Counter.__sub__,
}


@pytest.mark.parametrize("operation", MEANINGS)
@given(st.data(), st.lists(generators.comparable_types(), min_size=1, max_size=2), st.booleans())
def test_against_multisets(operation, data, pairs, every):
    a = data.draw(generators.tables({f"a{at}": pair[0] for at, pair in enumerate(pairs)}))
    b = data.draw(generators.tables({f"b{at}": pair[1] for at, pair in enumerate(pairs)}))
    counts = [Counter(rows if every else set(rows)) for rows in map(reference.rows, (a, b))]
    expected = MEANINGS[operation](*counts)
    try:
        operation(a.slice(0, 0), b.slice(0, 0))
    except rabbet.TypeError as error:
        if "no type holds" not in str(error):
            raise
        reject()
    for result in on_every_strategy(lambda **hints: operation(a, b, every, **hints)):
        result.validate(full=True)
        assert result.column_names == a.column_names
        assert Counter(reference.rows(result)) == (expected if every else Counter(set(expected)))


def test_union_all_carries_nested_columns():
    table = pa.table({"v": [[1, 2], None]})
    assert rabbet.union(table, table, all=True)["v"].to_pylist() == [[1, 2], None] * 2
    with pytest.raises(rabbet.TypeError, match="nested"):
        rabbet.union(table, table)


def test_arrays_give_an_array_of_their_own():
    a = np.array([3, 1, 3], np.int32)
    assert rabbet.difference(a, [1]).tolist() == [3]
    both = rabbet.union(a, a[:0], all=True)
    assert both.tolist() == [3, 1, 3]
    assert not np.shares_memory(both, a)


def test_pandas_columns_meet_in_a_dtype_that_holds_both():
    a = pd.DataFrame({"n": np.array([1, 2], np.int8), "c": pd.Categorical(["x", "y"])})
    b = pd.DataFrame({"m": pd.array([2**53 + 1, None], "Int64"), "d": pd.Categorical(["z", "x"])})
    expected = pd.DataFrame(
        {"n": pd.array([1, 2, 2**53 + 1, None], "Int64"), "c": pd.Categorical(list("xyzx"))}
    )
    pd.testing.assert_frame_equal(rabbet.union(a, b), expected)


@pytest.mark.parametrize("every", [False, True])
@pytest.mark.parametrize("other", [pl.String, pl.Enum(["z", "y"])], ids=str)
def test_a_polars_enum_meets_other_text(other, every):
    a = pl.DataFrame({"v": pl.Series(["x", "y"], dtype=pl.Enum(["y", "x"]))})
    b = pl.DataFrame({"v": pl.Series(["z", "y"], dtype=other)})
    assert rabbet.union(a, b, every)["v"].to_list() == list("xyzy" if every else "xyz")
    assert rabbet.intersect(a, b, every)["v"].to_list() == ["y"]
    assert rabbet.difference(a, b, every)["v"].to_list() == ["x"]
    assert rabbet.union(a, a, every).schema == a.schema


def test_structs_merge_only_if_their_members_have_the_same_names():
    a = pa.table({"point": [[{"x": 1, "y": 2}]]})
    swapped = pa.list_(pa.struct([("y", pa.int64()), ("x", pa.int64())]))
    with pytest.raises(rabbet.TypeError, match="members have other names"):
        rabbet.union(a, pa.table({"point": pa.array([[{"x": 1, "y": 2}]], swapped)}), all=True)
    renamed = pa.list_(a.schema[0].type.value_field.with_name("element"))
    assert len(rabbet.union(a, pa.table({"point": a["point"].cast(renamed)}), all=True)) == 2


@pytest.mark.parametrize("stream", [{}, {"batch_rows": 10}], ids=["whole", "streamed"])
def test_a_union_with_all_refuses_a_strategy_it_cannot_use(stream):
    a = pa.table({"k": [1, 2]})
    with pytest.raises(rabbet.ValueError, match="does not apply"):
        pa.table(rabbet.union(a, a, all=True, strategy="direct", **stream))
