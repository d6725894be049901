"""pyarrow, Polars and other producers of Arrow data."""

import datetime
import gc
import pickle
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal, assert_series_equal
from pyarrow import dataset

import rabbet

TABLES = {
    "pyarrow": (pa.table, pa.Table),
    "record batch": (pa.record_batch, pa.Table),
    "reader": (lambda columns: pa.table(columns).to_reader(1), pa.Table),
    "polars": (pl.DataFrame, pl.DataFrame),
    "pandas": (pd.DataFrame, pd.DataFrame),
    "duckdb": (lambda columns: duckdb.connect().from_arrow(pa.table(columns)), rabbet.Table),
    "dict": (dict, rabbet.Table),
}


@pytest.mark.parametrize("second", TABLES)
@pytest.mark.parametrize("first", TABLES)
def test_the_result_has_the_library_of_the_first_input(first, second):
    left = TABLES[first][0]({"k": ["a", "b"], "v": [1, 2], "unwanted": [0, 0]})
    right = TABLES[second][0]({"unwanted": [0, 0], "k": ["b", "c"], "v": [3.5, 4.5]})
    result = rabbet.join(left, right, "k", how="full", order="left", select=["k", "v", "v_right"])
    assert type(result) is TABLES[first][1]
    expected = {"k": ["a", "b", "c"], "v": [1, 2, None], "v_right": [None, 3.5, 4.5]}
    assert pa.table(result).to_pydict() == expected


@pytest.mark.parametrize("make", [pa.array, lambda values: pa.chunked_array([values]), pl.Series])
def test_arrays_give_their_own_kind_with_null_for_a_missing_partner(make):
    keys = make([1, 2, 1])
    left, right = rabbet.join_indices(keys, [2, 3], "full", order="left")
    results = [left, right, rabbet.isin(keys, [2]), rabbet.distinct(keys)]
    assert all(isinstance(each, pa.Array if make is pa.array else type(keys)) for each in results)
    assert [pl.Series(each).to_list() for each in results] == [
        [0, 1, 2, None],
        [None, 0, None, 1],
        [False, True, False],
        [1, 2],
    ]


def test_a_result_outlives_its_inputs_and_frees_them_with_itself():
    before = pa.total_allocated_bytes()
    table = pa.table({"k": range(5000), "text": [str(i) for i in range(5000)]})
    result = rabbet.join(table, table, "k", how="semi")
    del table
    gc.collect()
    assert result["text"].to_pylist() == [str(i) for i in range(5000)]
    del result
    gc.collect()
    assert pa.total_allocated_bytes() <= before


def test_rabbet_table():
    table = rabbet.distinct({"k": [1, 1, 2], "text": ["a", "a", "b"]})
    assert (len(table), table.num_rows, table.column_names) == (2, 2, ["k", "text"])
    assert repr(table) == "rabbet.Table(2 rows; k: int64, text: string)"
    assert pa.schema(table).names == ["k", "text"]
    assert pl.DataFrame(pickle.loads(pickle.dumps(table))).rows() == [(1, "a"), (2, "b")]
    assert rabbet.join_size(table, table, "k") == 2
    with pytest.raises(rabbet.KeyError, match="'absent'"):
        table["absent"]


POLARS = pl.DataFrame(
    [
        pl.Series("k", [0, 1, 2], pl.UInt16),
        pl.Series("text", ["a", None, "too long to be inlined"]),
        pl.Series("category", ["b", None, "a"], pl.Categorical),
        pl.Series("enum", ["b", None, "a"], pl.Enum(["z", "b", "a"])),
        pl.Series("enums", [["b"], None, []], pl.List(pl.Enum(["z", "b"]))),
        pl.Series("decimal", [Decimal("1.5"), None, Decimal(2)]),
        pl.Series("zoned", [0, None, 1], pl.Datetime("ms", "Asia/Tokyo")),
        pl.Series("time", [datetime.time(1), None, datetime.time(2)]),
        pl.Series("struct", [{"a": 1}, None, {"a": None}]),
        pl.Series("array", [[1, 2], None, [3, 4]], pl.Array(pl.Int8, 2)),
        pl.Series("null", [None] * 3),
        pl.Series("wide", [2**100, None, -1], pl.Int128),
    ]
)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("name", POLARS.columns[1:])
def test_polars_payloads_keep_their_dtypes(name, chunked):
    right = POLARS.select("k", name)
    if chunked:
        right = pl.concat([right[:1], right[1:]], rechunk=False)
    left = pl.DataFrame({"k": pl.Series([2, 9, 0, 1], dtype=pl.UInt16)})
    result = rabbet.join(left, right, "k", how="left", order="left")
    assert right.n_chunks() == 1 + chunked
    assert_frame_equal(result, left.join(right, "k", how="left", maintain_order="left"))


@pytest.mark.parametrize("how", ["inner", "full"])
@pytest.mark.parametrize("name", ["text", "category", "enum", "decimal", "zoned", "time"])
def test_polars_keys_keep_their_dtypes(name, how):
    frame = POLARS.select(name)
    result = rabbet.join(frame, frame.reverse(), name, how=how, nulls_equal=True, order="left")
    assert_frame_equal(result, frame)
    assert_series_equal(rabbet.distinct(pl.concat([frame, frame])[name]), frame[name])


@pytest.mark.parametrize("dtype", [pl.Enum(["elm", "ash"]), pl.Categorical, pl.String])
def test_a_merged_enum_takes_in_the_other_sides_values(dtype):
    left = pl.DataFrame({"k": pl.Series(["oak", "elm"], dtype=pl.Enum(["oak", "elm"]))})
    right = pl.DataFrame({"k": pl.Series(["elm", "ash"], dtype=dtype)})
    result = rabbet.join(left, right, "k", how="full", order="left")
    assert result["k"].to_list() == ["oak", "elm", "ash"]


def test_polars_objects_are_gathered_but_not_compared():
    things = [object(), object()]
    right = pl.DataFrame({"k": [1, 2], "thing": pl.Series(things, dtype=pl.Object)})
    for left in (pl.DataFrame({"k": [2, 3, 1]}), pd.DataFrame({"k": [2, 3, 1]})):
        result = rabbet.join(left, right, "k", how="left", order="left")
        assert result["thing"].to_list() == [things[1], None, things[0]]
    assert rabbet.distinct(right, "k")["thing"].to_list() == things
    for keys in (right, right["thing"], {"thing": right["thing"]}):
        with pytest.raises(rabbet.TypeError, match="Object"):
            rabbet.distinct(keys)


@pytest.mark.parametrize("call", [rabbet.join_size, rabbet.union, rabbet.isin])
def test_one_reader_cannot_be_both_inputs(call):
    reader = pa.table({"k": [1]}).to_reader()
    with pytest.raises(rabbet.ValueError, match="read only once"):
        call(reader, reader)
    assert reader.read_all().num_rows == 1


def test_a_type_that_polars_lacks_is_a_type_error():
    right = pa.table({"k": [1], "runs": pa.RunEndEncodedArray.from_arrays([1], [5])})
    with pytest.raises(rabbet.TypeError, match="Polars cannot hold"):
        rabbet.join(pl.DataFrame({"k": [1]}), right, "k")


def test_two_relations_of_one_duckdb_connection():
    with duckdb.connect() as connection:
        every = connection.sql("select range as k from range(3000000)")
        even = connection.sql("select range * 2 as k from range(1000)")
        assert rabbet.join(every, even, "k").num_rows == 1000
        assert rabbet.join_size(every, every, "k") == 3_000_000
        assert rabbet.intersect(every, even).num_rows == 1000


def test_polars_gathers_what_arrow_cannot_hold_at_any_depth():
    wide = pl.Series([[{"n": 2**100}], None], dtype=pl.List(pl.Struct({"n": pl.Int128})))
    frame = pl.DataFrame({"k": [1, 2], "v": wide})
    assert rabbet.join(frame, frame, "k", order="left")["v_right"].equals(wide)


def test_a_zone_that_polars_refuses_is_a_type_error():
    right = pa.table({"k": [1], "at": pa.array([1], pa.timestamp("s", "Nowhere/Else"))})
    with pytest.raises(rabbet.TypeError, match="Polars cannot hold"):
        rabbet.join(pl.DataFrame({"k": [1]}), right, "k")


def test_a_dataset_is_streamed(tmp_path):
    table = pa.table({"k": [1, 2, 3], "part": ["a", "b", "a"]})
    dataset.write_dataset(
        table, tmp_path, format="parquet", partitioning=["part"], partitioning_flavor="hive"
    )
    files = dataset.dataset(tmp_path, partitioning="hive")
    assert rabbet.join(files, files, "k", how="semi").sort_by("k") == table
    assert rabbet.join_size(files.scanner(filter=dataset.field("k") > 1), table, "k") == 2
