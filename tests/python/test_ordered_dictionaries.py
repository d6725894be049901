"""An ordered dictionary compares in its own order, wherever it is compared."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import rabbet
import reference
from paths import every_path

LEVELS = pa.array(["low", "medium", "high"])


def ranked(seed, rows, keys):
    rng = np.random.default_rng(seed)
    level = pa.array(rng.integers(0, 3, rows, np.int8), mask=rng.random(rows) < 0.1)
    key = pa.array(rng.integers(0, keys, rows), mask=rng.random(rows) < 0.05)
    return pa.table({"k": key, "level": level, "row": np.arange(rows)})


def named(table, ordered=True):
    levels = pa.DictionaryArray.from_arrays(table["level"].chunk(0), LEVELS, ordered=True)
    return table.set_column(1, "level", levels if ordered else levels.dictionary_decode())


@pytest.mark.parametrize("how", reference.KINDS)
@pytest.mark.parametrize("ordered", [(True, True), (True, False), (False, True)])
def test_where_follows_the_order(how, ordered):
    ranks = ranked(1, 60, 4), ranked(2, 50, 3)
    tables = [named(*each) for each in zip(ranks, ordered, strict=True)]
    arguments = {"on": "k", "how": how, "where": [("level", "<", "level")], "order": "left"}
    expected = rabbet.join(*ranks, **arguments)
    kept = [name for name in expected.column_names if "level" not in name]
    for hints in every_path(*tables, **arguments):
        assert rabbet.join(*tables, **arguments, **hints).select(kept) == expected.select(kept)
    readers = [table.to_reader(max_chunksize=7) for table in tables]
    assert pa.table(rabbet.join_batches(*readers, **arguments)).select(kept) == expected.select(
        kept
    )


def test_a_value_outside_the_order_is_refused():
    right = pa.table({"k": [0], "level": ["extreme"]})
    with pytest.raises(rabbet.ValueError, match="not in it"):
        rabbet.join(named(ranked(1, 5, 1)), right, "k", where=[("level", "<", "level")])


def test_a_range_follows_the_order():
    levels = pd.Categorical(["high", "low", None, "medium"], LEVELS.to_pylist(), ordered=True)
    frame = pd.DataFrame({"level": levels, "n": range(4)})
    for on in (["level"], ["level", "n"]):
        index = rabbet.Index(frame, on, kind="sorted")
        assert index.range()["n"].tolist() == [1, 3, 0]
        assert index.range("low", "medium")["n"].tolist() == [1, 3]
        assert index.range("medium")["n"].tolist() == [3, 0]
        assert index.lookup("high")["n"].tolist() == [0]
        with pytest.raises(rabbet.ValueError, match="not in it"):
            index.range("extreme")
    assert len(rabbet.Index(frame[:0], "level", kind="sorted").range("low")) == 0


@pytest.mark.parametrize("nulls_equal", [False, True])
def test_a_lookup_of_leading_columns_follows_the_order(nulls_equal):
    ranks = ranked(3, 300, 3)
    ranks = ranks.set_column(0, "k", ranks["k"].cast(pa.int8()))
    table = named(ranks)
    first = pa.DictionaryArray.from_arrays(ranks["k"].chunk(0), LEVELS, ordered=True)
    plain = rabbet.Index(ranks, ["k", "level"], kind="sorted")
    expected = plain.lookup([2, 7, None, 0], nulls_equal=nulls_equal)["row"]
    for column, keys in [(ranks["k"], [2, 7, None, 0]), (first, ["high", "none", None, "low"])]:
        index = rabbet.Index(table.set_column(0, "k", column), ["k", "level"], kind="sorted")
        assert index.lookup(keys, nulls_equal=nulls_equal)["row"] == expected
