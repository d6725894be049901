import datetime
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import rabbet

DAYS = pd.to_datetime(["2020-01-01", None, "2021-03-04"])
# Three different values each.
KEYS = {
    "int8": pd.Series([1, -2, 3], dtype="int8"),
    "uint64": pd.Series([1, 2**64 - 1, 3], dtype="uint64"),
    "float32": pd.Series([1.5, None, 3], dtype="float32"),
    "Int32": pd.Series([1, None, 3], dtype="Int32"),
    "Int64 without NA": pd.Series([1, 2, 3], dtype="Int64"),
    "Float64": pd.Series([1.5, None, 3], dtype="Float64"),
    "boolean": pd.Series([True, None, False], dtype="boolean"),
    "str": pd.Series(["a", None, "é"], dtype="str"),
    "string[python]": pd.Series(["a", None, "c"], dtype="string[python]"),
    "string[pyarrow]": pd.Series(["a", None, "c"], dtype="string[pyarrow]"),
    "object text": pd.Series(["a", None, "c"], dtype=object),
    "object integers": pd.Series([2**53 + 1, None, 3], dtype=object),
    "object dates": pd.Series([datetime.date(2020, 1, 1), None, datetime.date(2020, 1, 2)]),
    "object decimals": pd.Series([Decimal("1.5"), None, Decimal("2.5")]),
    "category": pd.Series(["b", None, "a"], dtype=pd.CategoricalDtype(["z", "b", "a"])),
    "ordered category": pd.Series([3, None, 1], dtype=pd.CategoricalDtype([3, 2, 1], True)),
    "datetime": pd.Series(DAYS.as_unit("s")),
    "zoned": pd.Series(DAYS.as_unit("ns").tz_localize("Asia/Tokyo")),
    "timedelta": pd.Series(DAYS - DAYS[0]),
    "period": pd.Series(DAYS.to_period("M")),
    "interval": pd.Series(pd.arrays.IntervalArray.from_tuples([(-0.5, 1), None, (0, np.inf)])),
    "interval of float32": pd.Series(
        pd.IntervalIndex.from_breaks(np.float32([-5000, 0, 1, 2]), "left")
    ),
    "interval of times": pd.Series(pd.interval_range(DAYS[0].tz_localize("Asia/Tokyo"), periods=3)),
    "interval of spans": pd.Series(pd.interval_range(pd.Timedelta(-1), periods=3, freq="ns")),
    "object intervals": pd.Series([pd.Interval(0, 1), None, pd.Interval(0, 2)], dtype=object),
    "binned": pd.cut(pd.Series([1, None, 9]), 3),
    "binned days": pd.cut(pd.Series(DAYS), 2),
    "category of periods": pd.Series(DAYS.to_period("M"), dtype="category"),
    "int16[pyarrow]": pd.Series([1, None, 3], dtype="int16[pyarrow]"),
    "date32[pyarrow]": pd.Series(DAYS.date, dtype="date32[pyarrow]"),
}
PAYLOADS = {
    **KEYS,
    "bool": pd.Series([True, False, True]),
    "complex": pd.Series([1j, 2, 3]),
    "mixed objects": pd.Series([{"a": 1}, "b", (1, 2)]),
    "sparse": pd.Series([0.0, np.nan, 2.0], dtype="Sparse[float]"),
    "list[pyarrow]": pd.Series([[1], None, []], dtype=pd.ArrowDtype(pa.list_(pa.int8()))),
    "dictionary[pyarrow]": pd.Series(
        pd.arrays.ArrowExtensionArray(pa.array(["a", None, "b"]).dictionary_encode())
    ),
}


@pytest.mark.parametrize("how", ["inner", "left", "right", "full"])
@pytest.mark.parametrize("name", KEYS)
def test_keys_keep_their_dtypes(name, how):
    frame = pd.DataFrame({"k": KEYS[name]})
    result = rabbet.join(frame, frame[::-1], "k", how=how, nulls_equal=True, order="left")
    assert_frame_equal(result, frame)
    assert_frame_equal(rabbet.distinct(pd.concat([frame, frame])), frame)


@pytest.mark.parametrize("name", PAYLOADS)
def test_payloads_keep_their_dtypes(name):
    frame = pd.DataFrame({"k": [0, 1, 2], "v": PAYLOADS[name]})
    result = rabbet.join(frame[::-1], frame, "k", order="left")
    expected = frame.assign(v_right=frame["v"])[::-1].reset_index(drop=True)
    assert_frame_equal(result, expected)
    assert_frame_equal(rabbet.join(frame[:0], frame, "k"), expected[:0])


@pytest.mark.parametrize("keys", [[2, 9], [2]], ids=["one misses", "all match"])
@pytest.mark.parametrize("name", PAYLOADS)
def test_a_side_that_may_miss_is_nullable_whatever_matched(name, keys):
    right = pd.DataFrame({"k": [0, 1, 2], "v": PAYLOADS[name]})
    result = rabbet.join(pd.DataFrame({"k": keys}), right, "k", how="left", order="left")
    nullable = {"int8": "Int8", "uint64": "UInt64", "bool": "boolean"}
    assert result["v"].dtype == nullable.get(name, right["v"].dtype)
    assert result["k"].dtype == np.int64
    assert result["v"][0] == right["v"][2]
    assert result["v"].isna().tolist() == [key == 9 for key in keys]


@pytest.mark.parametrize("dtype", ["i4", "u2", "f2", "f8", "M8[ns]", "m8[s]"])
@pytest.mark.parametrize(
    "call",
    [
        lambda frame: rabbet.join(
            pd.DataFrame({"k": [2, 9]}), frame, "k", how="left", order="left"
        ),
        lambda frame: rabbet.join(frame, frame, "v", how="full", order="left"),
        lambda frame: rabbet.top_k(frame, "k", 2, descending=True),
        lambda frame: rabbet.Index(frame, "k").lookup([2, 0]),
        lambda frame: rabbet.Index(frame["v"]).lookup(frame["v"]).to_frame(),
    ],
    ids=["payload", "key", "top_k", "index", "index of a series"],
)
def test_byte_order_changes_no_result(call, dtype):
    values = np.array([1, 2, 300]).astype(dtype)
    swapped = values.astype(values.dtype.newbyteorder())
    found, expected = (call(pd.DataFrame({"k": range(3), "v": v})) for v in (swapped, values))
    assert_frame_equal(found, expected)


def test_large_integers_survive_a_full_join():
    left = pd.DataFrame({"k": np.array([1, 2], "int32"), "a": [2**53 + 1, 0]})
    right = pd.DataFrame({"k": [2, 2**53 + 1], "b": [0, 2**53 + 1]})
    expected = pd.DataFrame(
        {
            "k": [1, 2, 2**53 + 1],
            "a": pd.array([2**53 + 1, 0, None], "Int64"),
            "b": pd.array([None, 0, 2**53 + 1], "Int64"),
        }
    )
    assert_frame_equal(rabbet.join(left, right, "k", how="full", order="left"), expected)


def test_mark_is_nullable_and_nan_is_null():
    left, right = pd.DataFrame({"k": [1.0, 2.0, np.nan]}), pd.DataFrame({"k": [1.0, np.nan]})
    assert len(rabbet.join(left, right, "k")) == 1
    marks = rabbet.join(left, right, "k", how="mark")["mark"]
    assert_series_equal(marks, pd.Series([True, None, None], dtype="boolean", name="mark"))
    assert rabbet.join(left[:1], right, "k", how="mark")["mark"].dtype == "boolean"


def test_merged_categories_are_those_of_both_sides():
    left = pd.DataFrame({"k": pd.Categorical(["oak", "elm"], ["oak", "elm", "yew"])})
    right = pd.DataFrame({"k": pd.Categorical(["elm", "ash"])})
    keys = rabbet.join(left, right, "k", how="full", order="left")["k"]
    assert keys.tolist() == ["oak", "elm", "ash"]
    assert keys.cat.categories.tolist() == ["oak", "elm", "yew", "ash"]


def test_an_unnamed_index_is_dropped():
    frame = pd.DataFrame({"k": [1, 2, 1, 3, 1]})
    assert_frame_equal(rabbet.distinct(frame[frame["k"] != 2]), pd.DataFrame({"k": [1, 3]}))


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(5, 7, name="id"),
        pd.Index([5, 6], name="id"),
        pd.MultiIndex.from_arrays([["a", "b"], [5, 6]], names=[None, "id"]),
    ],
    ids=lambda index: type(index).__name__,
)
def test_a_named_index_is_a_column(index):
    result = rabbet.join(pd.DataFrame({"v": [1, 2]}, index), pd.DataFrame({"id": [6]}), "id")
    assert_frame_equal(result, pd.DataFrame({"id": [6], "v": [2]}))
    assert isinstance(result.index, pd.RangeIndex)


def test_an_index_that_repeats_a_column_counts_once():
    frame = pd.DataFrame({"k": [5, 6]})
    assert_frame_equal(rabbet.join(frame.set_index("k", drop=False), frame, "k", how="semi"), frame)


def test_labels_need_not_be_text():
    left, right = pd.DataFrame({0: [1], 1: [2]}), pd.DataFrame({0: [1], 1: [3], 2.5: [4]})
    assert rabbet.join(left, right, 0).columns.tolist() == [0, 1, "1_right", 2.5]
    chosen = rabbet.join(left, right, [0], where=[(1, "<", 1)], select=[2.5, 0])
    assert chosen.to_dict("list") == {2.5: [4], 0: [1]}
    nested = pd.DataFrame({("a", "k"): [1], ("a", "v"): [2]})
    assert_frame_equal(rabbet.join(nested, nested, ("a", "k"), how="semi"), nested)


def test_objects_are_gathered_and_not_converted():
    things = [object(), object()]
    right = pd.DataFrame({"k": [1, 2], "thing": things})
    for left in (pd.DataFrame({"k": [2, 3, 1]}), pl.DataFrame({"k": [2, 3, 1]})):
        result = rabbet.join(left, right, "k", how="left", order="left")
        assert list(result["thing"]) == [things[1], None, things[0]]
    with pytest.raises(rabbet.TypeError, match="'thing'"):
        rabbet.join(pa.table({"k": [1]}), right, "k")
    assert len(rabbet.join(pa.table({"k": [1]}), right, "k", select="k")) == 1
    assert len(rabbet.join(pa.table({"k": [1]}), right, "k", how="semi")) == 1


@pytest.mark.parametrize(
    "values",
    [
        [object(), object()],
        [1, "1"],
        ["a", b"a"],
        [2**70, 1],
        [datetime.date(2020, 1, 1), datetime.datetime(2020, 1, 1, 12)],
        [datetime.datetime(2020, 1, 1), datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)],
    ],
)
def test_objects_that_arrow_cannot_hold_are_no_keys(values):
    frame = pd.DataFrame({"odd": pd.Series(values, dtype=object)})
    with pytest.raises(rabbet.TypeError, match="'odd'"):
        rabbet.join(frame, frame, "odd")


def test_columns_of_another_library_get_pandas_dtypes():
    right = pa.table({"k": [1, 2], "n": [5, 6], "gaps": [5, None], "text": ["a", "b"]})
    result = rabbet.join(pd.DataFrame({"k": [1]}), right, "k")
    assert [str(dtype) for dtype in result.dtypes] == ["int64", "int64", "Int64", "str"]
    assert result.iloc[0].tolist() == [1, 5, 5, "a"]


@pytest.mark.parametrize("name", [name for name in PAYLOADS if name != "sparse"])
def test_results_are_writable_and_share_nothing(name):
    frame = pd.DataFrame({"k": [0, 1, 2], "v": PAYLOADS[name]})
    before = frame.copy(deep=True)
    result = rabbet.join(frame, frame, "k", order="left")
    for column in range(3):
        result.iloc[:1, column] = result.iloc[2:, column].array
    result.loc[1, "k"] = 7
    assert_frame_equal(frame, before)


def test_later_writes_to_pandas_do_not_reach_an_arrow_result():
    memory = np.arange(5000)
    wrapped = pd.arrays.ArrowExtensionArray(pa.array(memory))
    frame = pd.DataFrame({"k": memory, "v": memory, "w": wrapped}, copy=False)
    results = [
        rabbet.join(pa.table({"k": np.arange(5000)}), frame, "k", build="left", order="left"),
        rabbet.join(frame, frame, "k", how="semi"),
    ]
    memory[:] = -1
    for result in results:
        assert all(np.array_equal(result[name], np.arange(5000)) for name in "kvw")


def test_an_arrow_backed_key_does_not_share_the_other_sides_memory():
    memory = np.arange(5000)
    left = pd.DataFrame({"k": pd.array(memory.copy(), "int64[pyarrow]")})
    right = pd.DataFrame({"k": memory}, copy=False)
    results = [rabbet.join(left, right, "k", how=how, build="left") for how in ("inner", "right")]
    memory[:] = -1
    assert [result["k"].min() for result in results] == [0, 0]


def test_dictionaries_of_another_library_become_categories():
    chunks = [
        pa.DictionaryArray.from_arrays(pa.array(codes, pa.uint32()), entries)
        for codes, entries in [([0, 1, 2], ["x", None, "x"]), ([1, None], ["x", "y"])]
    ]
    right = pa.table({"k": range(5), "v": pa.chunked_array(chunks)})
    coded = pl.DataFrame(
        {"k": range(5), "v": pl.Series(right["v"].to_pylist(), dtype=pl.Categorical)}
    )
    for table in (right, coded):
        result = rabbet.join(pd.DataFrame({"k": range(5)}), table, "k", order="left")
        assert result["v"].cat.categories.tolist() == ["x", "y"]
        assert result["v"].cat.codes.tolist() == [0, -1, 0, 1, -1]


def test_series_give_series():
    keys = pd.Series([3, 1, 3], index=[10, 20, 30], name="id")
    assert keys[rabbet.isin(keys, [3])].index.tolist() == [10, 30]
    assert rabbet.isin(keys, [3]).dtype == bool
    assert_series_equal(rabbet.distinct(keys), pd.Series([3, 1], name="id"))
    left, right = rabbet.join_indices(keys, pd.Index([3]), "left", order="left")
    assert_series_equal(left, pd.Series([0, 1, 2]))
    assert_series_equal(right, pd.Series([0, None, 0], dtype="Int64"))


def test_columns_of_one_name_keep_their_own_values():
    frame = pd.DataFrame([[1, 2.5, "x", 1], [0, 3.5, "y", 2]], columns=["a", "a", "a", "k"])
    assert_frame_equal(rabbet.distinct(frame, "k"), frame)
    assert_frame_equal(rabbet.Index(frame, "k").lookup([1, 2]), frame)


def test_a_label_may_be_bytes():
    frame = pd.DataFrame({b"k": [1]})
    assert_frame_equal(rabbet.join(frame, frame, b"k"), frame)


def test_durations_as_objects_keep_their_nanoseconds():
    spans = pd.Series([pd.Timedelta(1), pd.Timedelta(2)], dtype=object)
    assert_series_equal(rabbet.distinct(spans), spans)


@pytest.mark.parametrize(
    "values",
    [
        [datetime.date(1970, 1, 6), 5],
        [datetime.timedelta(microseconds=5), 5],
        [datetime.time(0, 0, 0, 5), 5],
        [datetime.time(1, tzinfo=datetime.timezone(datetime.timedelta(hours=h))) for h in (0, 1)],
    ],
)
def test_objects_that_arrow_would_make_equal_are_refused(values):
    with pytest.raises(rabbet.TypeError, match="cannot be converted"):
        rabbet.distinct(pd.Series(values, dtype=object))


def test_bins_join_and_group_by_value():
    ages = pd.DataFrame({"bin": pd.cut([70, 5, 30, 8, 200], [0, 9, 65, 120]), "n": range(5)})
    # Other categories, in another order, with ends of another dtype, and overlapping.
    bins = pd.IntervalIndex.from_tuples([(65.0, 120.0), (0.0, 9.0), (0.0, 9.5)])
    for column in (pd.Categorical.from_codes([0, 1, 2], bins), bins, bins.astype(object)):
        names = pd.DataFrame({"bin": column, "name": ["old", "young", "other"]})
        inner = rabbet.join(ages, names, "bin", order="left")
        assert inner["name"].tolist() == ["old", "young", "young"]
        assert_series_equal(inner["bin"], ages["bin"][[0, 1, 3]].reset_index(drop=True))
        full = rabbet.join(ages[:2], names, "bin", how="full", order="left")
        assert full["bin"].tolist() == bins.tolist()
    groups = rabbet.aggregate(ages[:4], "bin", {"n": ("n", "sum")})
    assert_frame_equal(
        groups, ages[:4].groupby("bin", sort=False, observed=True).sum().reset_index()
    )
    assert rabbet.Index(ages, "bin").lookup(pd.Interval(0, 9))["n"].tolist() == [1, 3]
    streamed = rabbet.distinct(ages[:2], "bin", batch_rows=9).read_all()
    assert streamed["bin"].to_pylist() == ages["bin"][:2].tolist()


def test_interval_keys_come_back_from_an_arrow_result():
    frame = pd.DataFrame({"k": pd.arrays.IntervalArray.from_tuples([(0, 0.5), None, (1, 2)])})
    table = pa.table(rabbet.distinct(frame, batch_rows=2))
    pd.testing.assert_frame_equal(table.to_pandas(), frame)
    pd.testing.assert_series_equal(table["k"].to_pandas(), frame["k"])


def test_intervals_compare_exactly_and_in_order():
    ends = [-(2**62) - 1, -2049, -2048, -1, 0, 2047, 2**53, 2**53 + 1, 2**63 - 1]
    whole = pd.DataFrame({"k": pd.IntervalIndex.from_breaks(ends)})
    assert_frame_equal(rabbet.top_k(whole[::-1], "k", 9), whole)
    rounded = pd.DataFrame({"k": pd.IntervalIndex.from_tuples([(2047.0, 2.0**53), (2.0**53,) * 2])})
    assert rabbet.join(whole, rounded, "k")["k"].tolist() == [pd.Interval(2047, 2**53)]
    with pytest.raises(rabbet.TypeError, match="no dtype holds"):
        rabbet.union(whole, pd.DataFrame({"k": [pd.Interval(0.5, 1)]}))
    for other in ([pd.Interval(-1, 0, "left")], [bytes(32)], pd.interval_range(DAYS[0], periods=1)):
        with pytest.raises(rabbet.TypeError, match="'k'"):
            rabbet.join(whole, pd.DataFrame({"k": other}), "k")


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (["a", None, "a text too long to lie in its view"], None),
        (b"\0", None),
        ({"a": "x", "b": [[b"y"]]}, None),
        ([{"a": "x"}], None),
        (["a"], pl.List(pl.Categorical)),
        (["a"], pl.List(pl.Enum(["b", "a"]))),
        (["a"], pl.Array(pl.String, 1)),
    ],
)
def test_polars_text_at_any_depth_works_in_pandas(value, dtype):
    right = pl.DataFrame({"k": [2], "v": pl.Series([value], dtype=dtype)})
    result = rabbet.join(pd.DataFrame({"k": [1, 2]}), right, "k", how="left", order="left")
    assert result.iloc[[1]]["v"].tolist() == [value]
    assert len(result.to_dict("records")) == len(repr(result).splitlines()) - 1 == 2


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_every_nan_and_nothing_else_is_null(dtype):
    values = np.array([np.inf, -np.inf, np.nan, -np.nan, np.nan, 0, np.finfo(dtype).max], dtype)
    values.view(f"u{values.itemsize}")[4] += 1
    assert rabbet.isin(pd.Series(values), values).tolist() == (~np.isnan(values)).tolist()


def test_results_do_not_share_their_labels():
    frame = pd.DataFrame({"k": [1]})
    rabbet.distinct(frame).columns.name = "changed"
    assert rabbet.distinct(frame).columns.name is None
    with suppress(ValueError):  # pandas 3 refuses this old way to rename a column.
        rabbet.distinct(frame).columns.values[0] = "changed"
    assert list(rabbet.distinct(frame)) == ["k"]


@pytest.mark.parametrize("name", ["Int32", "str", "datetime", "zoned", "binned"])
def test_a_column_made_a_list_keeps_its_nulls(name):
    values = KEYS[name].tolist()
    for candidates in (values, dict(enumerate(values)).values()):
        assert rabbet.isin(KEYS[name], candidates).tolist() == [True, False, True]
