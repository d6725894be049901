"""NumPy arrays, and the other inputs that are plain memory."""

import array

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import rabbet

# Each is [a, b, a] with a != b.
ARRAYS = {
    "bool": np.array([True, False, True]),
    "uint8": np.array([1, 255, 1], "u1"),
    "float16": np.array([1.5, 2, 1.5], "f2"),
    "nan": np.array([np.nan, 2, np.nan]),
    "strided": np.array([1, 0, 2, 0, 1])[::2],
    "reversed": np.array([9, 1, 2, 1])[:0:-1],
    "column of a matrix": np.array([[1, 0], [2, 0], [1, 0]])[:, 0],
    "byte-swapped": np.array([1, 256, 1], ">i4"),
    "unaligned": np.frombuffer(b"\0" + np.array([1, 2, 1]).tobytes(), np.int64, offset=1),
    "ascii": np.array(["a\0b", "a\0c", "a\0b"]),
    "unicode": np.array(["é", "", "é"]),
    "byte-swapped unicode": np.array(["é", "ab", "é"], ">U2"),
    "bytes": np.array([b"\0a", b"\0b", b"\0a"]),
    "StringDType": np.array(["a", "b", "a"], "T" if hasattr(np.dtypes, "StringDType") else object),
    "objects": np.array(["a", "b", "a"], object),
    "months": np.array(["2020-01", "2020-02", "2020-01"], "M8[M]"),
    "days": np.array([1, 2, 1], "M8[D]"),
    "minutes": np.array([1, 2, 1], "M8[m]"),
    "tens of milliseconds": np.array([1, 2, 1], "M8[10ms]"),
    "byte-swapped nanoseconds": np.array([1, 2, 1], ">M8[ns]"),
    "hours long": np.array([1, 2, 1], "m8[h]"),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_every_kind_of_array_is_a_key(name):
    values = ARRAYS[name]
    assert rabbet.isin(values, values[:1].copy()).tolist() == [True, False, True]
    assert rabbet.isin(values[:0], values).tolist() == []
    unique = rabbet.distinct(values)
    assert_array_equal(unique, values[:2])
    assert unique.dtype.kind == values.dtype.kind
    assert unique.flags.writeable
    assert not np.shares_memory(unique, values)


@pytest.mark.parametrize("name", ARRAYS)
def test_masked_values_are_null(name):
    masked = np.ma.MaskedArray(ARRAYS[name], [False, False, True])
    assert rabbet.isin(masked, ARRAYS[name]).tolist() == [True, True, False]
    assert rabbet.distinct(masked).mask.tolist() == [False, False, True]


def test_values_compare_across_libraries_and_units():
    assert rabbet.isin(ARRAYS["byte-swapped"], pa.array([256])).tolist() == [False, True, False]
    assert rabbet.isin(ARRAYS["ascii"], ["a\0c"]).tolist() == [False, True, False]
    assert rabbet.isin(ARRAYS["days"], np.array([48], "M8[h]")).tolist() == [False, True, False]


@pytest.mark.parametrize("unit", ["D", "s", "ns"])
def test_nat_is_null(unit):
    days = np.array(["2020-01-01", "NaT"], f"M8[{unit}]")
    assert rabbet.join_size(days, days) == 1
    assert rabbet.join_size(days, days, nulls_equal=True) == 2
    assert_array_equal(rabbet.distinct(days), days)


def test_a_missing_partner_is_minus_one():
    left, right = rabbet.join_indices(np.array([1, 2]), np.array([2, 3]), "full", order="left")
    assert_array_equal(left, np.array([0, 1, -1]), strict=True)
    assert_array_equal(right, np.array([-1, 0, 1]), strict=True)
    assert left.flags.writeable
    assert right.flags.writeable


def test_a_dict_of_arrays_is_a_table_that_the_result_does_not_share():
    keys, values = np.arange(5000), np.arange(5000)
    result = rabbet.join({"k": keys, "v": values}, {"k": np.arange(5000)}, "k", how="semi")
    keys[:] = values[:] = -1
    assert isinstance(result, rabbet.Table)
    assert_array_equal(result["k"], np.arange(5000))
    assert_array_equal(result["v"], np.arange(5000))


def test_columns_that_select_leaves_out_are_never_converted():
    class Untouchable:
        def __arrow_c_stream__(self, requested_schema=None):
            raise AssertionError("converted")

    table = {"k": [1, 2], "v": [3, 4], "unwanted": Untouchable()}
    result = rabbet.join(table, table, "k", select=["v_right"], order="left")
    assert result["v_right"].to_pylist() == [3, 4]
    assert rabbet.join_size(table, table, "k") == 2


class Tensor:
    """Offers its memory through DLPack alone."""

    def __init__(self, values, device=1):
        self.values, self.device = values, device

    def __dlpack__(self, **arguments):
        return self.values.__dlpack__(**arguments)

    def __dlpack_device__(self):
        return self.device, 0


@pytest.mark.parametrize(
    "values",
    [Tensor(np.array([1, 0, 2])[::2]), array.array("h", [1, 2]), [1, 2], (1, 2), range(1, 3)],
    ids=lambda values: type(values).__name__,
)
def test_other_sequences_give_numpy_results(values):
    assert_array_equal(rabbet.isin(values, {2, 5}), np.array([False, True]), strict=True)


def test_lists_hold_nulls_and_unsigned_integers():
    assert rabbet.distinct([2**64 - 1, None, 2**64 - 1, None]) == [2**64 - 1, None]
    assert rabbet.isin([1, None], []).tolist() == [False, False]


def test_several_arrays_are_a_composite_key():
    left, right = rabbet.join_indices([np.array([1, 1]), ["a", "b"]], (pa.array([1]), ["b"]))
    assert (left.tolist(), right.tolist()) == ([1], [0])


def test_tensors_give_tensors():
    torch = pytest.importorskip("torch")
    values = torch.tensor([1.0, 2.0, 1.0], requires_grad=True)
    assert torch.equal(rabbet.isin(values, torch.tensor([1])), torch.tensor([True, False, True]))
    assert torch.equal(rabbet.distinct(values), torch.tensor([1.0, 2.0]))
    _, right = rabbet.join_indices(values, torch.tensor([2]), "left", order="left")
    assert torch.equal(right, torch.tensor([-1, 0, -1]))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.zeros((2, 2)), r"one dimension.*\(2, 2\)"),
        (np.zeros(2, "i4,i4"), "fields"),
        (np.zeros(2, complex), "complex128"),
        (np.zeros(2, "m8[M]"), r"timedelta64\[M\]"),
        (Tensor(np.zeros(2), device=10), "device"),
        ([(1, "a"), (2, "b")], "rows or columns"),
        ("text", "values must be an array.*not str"),
        (np.int64(3), "values must be an array"),
    ],
)
def test_what_is_no_array_is_refused(values, message):
    with pytest.raises(rabbet.TypeError, match=message):
        rabbet.isin(values, [1])


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (np.array([1], "i1"), np.array([300, 2**40]), np.array([1, 300, 2**40])),
        (np.array([1], "i4"), np.array([1.5]), np.array([1, 1.5])),
        (np.array([-1]), np.array([2**64 - 1], "u8"), np.array([-1, 2**64 - 1], object)),
        (np.array(["a"]), np.array(["hello"]), np.array(["a", "hello"])),
        (np.array([b"a"]), [b"hello"], np.array([b"a", b"hello"])),
        (np.array([1], "M8[D]"), np.array([5], "M8[s]"), np.array([86400, 5], "M8[s]")),
        (np.array([1], "M8[M]"), np.array([5, "NaT"], "M8[D]"), np.array([31, 5, "NaT"], "M8[D]")),
    ],
)
def test_a_union_has_a_dtype_that_holds_both_inputs(a, b, expected):
    assert_array_equal(rabbet.union(a, b), expected, strict=True)


def test_a_union_masks_the_nulls_of_its_second_input():
    for nulls in (np.ma.MaskedArray([2, 3], [False, True]), pa.array([2, None]), [2, None]):
        assert rabbet.union(np.array([1]), nulls).tolist() == [1, 2, None]
    assert rabbet.union(np.array(["a"]), [None, "b"]).tolist() == ["a", None, "b"]


@pytest.mark.parametrize("dtype", ["M8[Y]", "M8[D]", "M8[h]", "M8[10s]", "m8[W]"])
def test_times_beyond_arrows_range_do_not_wrap_around(dtype):
    values = np.array([0, 2**62], dtype)
    with pytest.raises(rabbet.OverflowError, match="outside the range"):
        rabbet.distinct(values)
    assert len(rabbet.distinct(np.ma.MaskedArray(values, [False, True]))) == 2


def test_a_numpy_time_is_one_value():
    days = np.array(["2020-01-01", "2021-01-01"], "M8[D]")
    index = rabbet.Index(days, kind="sorted")
    assert_array_equal(index.range(np.datetime64("2020-06")), days[1:])
    assert rabbet.isin(days, [days[0], np.datetime64("2021-01-01T05")]).tolist() == [True, False]


def test_numpy_booleans_are_flags():
    table = pa.table({"a": [1, 1], "b": [1, 2]})
    top = rabbet.top_k(table, ["a", "b"], 1, descending=np.array([False, True]))
    assert top["b"].to_pylist() == [2]


def test_a_union_masks_the_nulls_of_a_long_stream():
    stream = pa.table({"k": pa.array([2, None] * 500_000)}).to_reader(max_chunksize=10_000)
    assert rabbet.union(np.array([1]), stream, memory_limit="8MiB").tolist() == [1, 2, None]


@pytest.mark.parametrize("threads", [1, None])
@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "u4", "f4", "i8", "f8", "M8[us]"])
def test_long_arrays_go_in_and_out_whole(dtype, threads):
    rng = np.random.default_rng(0)
    records = np.zeros(300_007, [("pad", "u1"), ("value", dtype), ("null", "?")])
    records["value"] = rng.integers(0, 2 if dtype == "?" else 100, len(records))
    records["null"][200_001:] = rng.random(100_006) < 0.3
    # Unaligned, strided, backwards and repeated values, the second with no NULL for a long way.
    for rows in (records, records[::-3], np.broadcast_to(records[:1], 70_001), records[:0]):
        masked = np.ma.MaskedArray(rows["value"], rows["null"])
        tail = pa.array(rows["value"].copy(), mask=rows["null"].copy())[3:]
        result = rabbet.union(masked, tail, all=True, threads=threads)
        expected = np.ma.concatenate([masked, masked[3:]])
        assert result.dtype == dtype
        assert np.array_equal(result.mask, np.ma.getmaskarray(expected))
        assert np.array_equal(result.compressed(), expected.compressed())
