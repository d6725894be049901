"""The names, types and buffers of a join's result."""

import os
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import generators
import rabbet
from paths import check_join, every_path


def test_merged_key_of_a_full_join_holds_both_sides():
    left, right = pa.table({"k": pa.array([2], pa.int32())}), pa.table({"k": [2**60 + 1]})
    result = check_join(left, right, "left", on="k", how="full")
    assert result.equals(pa.table({"k": pa.array([2, 2**60 + 1], pa.int64())}))
    assert check_join(left, right, on="k", how="left")["k"].type == pa.int32()


def test_merged_key_that_no_type_holds_is_refused():
    with pytest.raises(rabbet.TypeError, match="'k'"):
        rabbet.join(pa.table({"k": [1]}), pa.table({"k": [1.0]}), "k", how="full")


def test_a_suffixed_name_that_exists_is_refused_unless_left_out():
    left, right = pa.table({"k": [1], "w": [2], "w_right": [3]}), pa.table({"k": [1], "w": [4]})
    with pytest.raises(rabbet.ValueError, match="'w_right'"):
        rabbet.join(left, right, "k")
    assert rabbet.join(left, right, "k", select=["k", "w"]).to_pydict() == {"k": [1], "w": [2]}


def test_select_keeps_the_suffix_of_a_column_whose_twin_is_left_out():
    left, right = pa.table({"k": [1], "w": [2]}), pa.table({"k": [1], "w": [4]})
    assert rabbet.join(left, right, "k", select="w_right").to_pydict() == {"w_right": [4]}


def test_payloads_keep_their_types_and_metadata():
    payloads = [pa.array(values[-1:], kind) for kind, values in generators.NESTED.items()]
    payloads += [pa.nulls(1), pa.array([b"0123456789abcdef"], pa.uuid())]
    fields = [pa.field(f"p{i}", each.type, metadata={"a": "b"}) for i, each in enumerate(payloads)]
    right = pa.table([[2], *payloads], schema=pa.schema([("k", pa.int64()), *fields]))
    result = check_join(pa.table({"k": [1, 2]}), right, "left", on="k", how="left")
    assert result.schema.equals(right.schema, check_metadata=True)
    assert result.slice(1).equals(right)
    assert set(result.drop_columns("k").to_pylist()[0].values()) == {None}


def test_views_do_not_carry_every_buffer_of_their_source():
    rows = 2000
    texts = pa.chunked_array([pa.array([f"{i:040}"], pa.string_view()) for i in range(rows)])
    start = pa.table({"k": np.random.default_rng(1).permutation(rows)})
    right = pa.table({"k": np.arange(rows), "text": texts})
    for hints in every_path(start, right, on="k"):
        result = start
        for step in range(5):
            result = rabbet.join(result, right, "k", suffix=str(step), **hints)
        assert result["text4"].to_pylist() == [f"{k:040}" for k in result["k"].to_pylist()]
        for batch in result.to_batches():
            assert batch.serialize().size < 1000 * len(batch) + 2000, hints


FOLDER = os.environ.get("RABBET_ARROW_INTEGRATION")
FILES = sorted(Path(FOLDER).glob("*.arrow_file")) if FOLDER else [None]


@pytest.mark.skipif(
    not FOLDER, reason="set RABBET_ARROW_INTEGRATION to apache/arrow-testing's integration files"
)
@pytest.mark.parametrize("path", FILES, ids=lambda path: path and path.stem)
def test_arrow_integration_file_survives_a_join(path):
    table = pa.ipc.open_file(path).read_all()
    count = len(table)
    numbered = table.append_column("row number", pa.array(range(count), pa.int64()))
    order = np.random.default_rng(1).permutation(count + 3)
    wanted = pa.table({"row number": order})
    if len(set(table.column_names)) < table.num_columns:
        with pytest.raises(rabbet.ValueError, match=repr(table.column_names[0])):
            rabbet.join(wanted, numbered, "row number")
        return
    sides = [(wanted, numbered, "inner"), (wanted, numbered, "left"), (numbered, wanted, "right")]
    for left, right, how in sides:
        for hints in every_path(left, right, on="row number", how=how):
            result = rabbet.join(left, right, "row number", how=how, **hints)
            result.validate(full=True)
            rows = result["row number"].to_pylist()
            assert sorted(rows) == list(range(count if how == "inner" else count + 3))
            result = result.drop_columns("row number")
            assert result.schema.types == table.schema.types
            assert [f.metadata for f in result.schema] == [f.metadata for f in table.schema]
            assert_rows_come_from(result, table, rows)


def assert_rows_come_from(result, table, rows):
    """Compares inside Arrow, as Python has no object for some of these values."""
    for at, row in enumerate(rows):
        taken = result.slice(at, 1)
        if row >= len(table):
            assert all(is_null(column) for column in taken.columns)
        elif not taken.equals(table.slice(row, 1), check_metadata=False):
            # Equal values may have other dictionaries.
            assert taken.to_pylist() == table.slice(row, 1).to_pylist()


def is_null(column):
    return column.null_count == 1 or column.to_pylist() == [None]
