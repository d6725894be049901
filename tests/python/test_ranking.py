"""top_k, compare_any and compare_all against plain Python, and in each library."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import generators
import rabbet
import reference


@given(
    st.data(),
    st.lists(st.tuples(generators.key_types, st.booleans()), min_size=1, max_size=3),
    st.sampled_from([0, 1, 5, 40, 2**63]),
    st.sampled_from([0, 0, 3, 2**63]),
)
def test_top_k(data, keys, k, offset):
    types = {f"k{at}": kind for at, (kind, _) in enumerate(keys)}
    table = data.draw(generators.tables({**types, "v": data.draw(generators.payload_types)}))
    rows = reference.rows(table)
    for at, (_, descending) in reversed(list(enumerate(keys))):
        known = [row for row in rows if row[at] is not None]
        known.sort(key=lambda row, at=at: row[at], reverse=descending)
        rows = known + [row for row in rows if row[at] is None]
    result = rabbet.top_k(table, list(types), k, offset, [descending for _, descending in keys])
    result.validate(full=True)
    assert result.schema == table.schema
    assert reference.rows(result) == rows[offset : offset + k]


@pytest.mark.parametrize("op", reference.COMPARISONS)
@given(st.data(), generators.comparable_types(), st.integers(0, 4))
def test_any_and_all(op, data, kinds, size):
    values = data.draw(generators.columns(kinds[0], data.draw(generators.row_counts)))
    candidates = data.draw(generators.columns(kinds[1], size))
    holds = reference.COMPARISONS[op]
    matrix = [
        [None if a is None or b is None else holds(a, b) for b in reference.values(candidates)]
        for a in reference.values(values)
    ]
    assert rabbet.compare_any(values, op, candidates).to_pylist() == reference.marks(matrix)
    every = [False if False in row else None if None in row else True for row in matrix]
    assert rabbet.compare_all(values, op, candidates).to_pylist() == every


def test_pandas_top_k_carries_objects_and_follows_ordered_categories():
    sizes = pd.Categorical(["large", None, "small"], ["small", "large"], ordered=True)
    frame = pd.DataFrame({"size": sizes, "thing": [{1}, {2}, {3}]})
    expected = frame.iloc[[2, 0, 1]].reset_index(drop=True)
    pd.testing.assert_frame_equal(rabbet.top_k(frame, "size", 5), expected)


def test_unknown_is_each_library_s_null():
    assert rabbet.compare_any(np.array([1, 5]), ">", [2, None]).tolist() == [None, True]
    verdicts = rabbet.compare_all(pd.Series([1, 5], index=[7, 3]), ">", [2, None])
    pd.testing.assert_series_equal(verdicts, pd.Series([False, None], [7, 3], "boolean"))


def test_bad_arguments():
    table = pa.table({"a": [1], "b": ["x"]})
    with pytest.raises(rabbet.ValueError, match="k must"):
        rabbet.top_k(table, "a", -1)
    with pytest.raises(rabbet.ValueError, match="1 flags, but by has 2"):
        rabbet.top_k(table, ["a", "b"], 1, descending=[True])
    with pytest.raises(rabbet.TypeError, match="descending"):
        rabbet.top_k(table, "a", 1, descending="yes")
    with pytest.raises(rabbet.ValueError, match="at least one column"):
        rabbet.top_k(table, [], 1)
    with pytest.raises(rabbet.ValueError, match="'<='"):
        rabbet.compare_any([1], "=<", [2])
    with pytest.raises(rabbet.ValueError, match="one column"):
        rabbet.compare_any(table, "<", [2])
    with pytest.raises(rabbet.TypeError, match="string"):
        rabbet.compare_all(table["a"], "<", table["b"])
