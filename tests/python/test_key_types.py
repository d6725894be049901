"""Keys whose values and bits disagree, on every path."""

import math
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

import generators
import rabbet
import reference
from paths import check_join, matching_rows


def coded(codes, entries, kind="int8"):
    return pa.DictionaryArray.from_arrays(pa.array(codes, kind), entries)


def test_signed_against_unsigned_is_exact():
    left = pa.array([2**60, 2**60 + 1, -1], pa.int64())
    right = pa.array([2**60 + 1, 2**64 - 1], pa.uint64())
    assert matching_rows([left], [right]) == [(1, 0)]


def test_integer_against_float_is_exact():
    left = pa.array([2**54, 2**54 + 1, 3, 2**63 - 1])
    assert matching_rows([left], [pa.array([2.0**54, 3.5, 2.0**63])]) == [(0, 0)]


def test_decimals_of_different_scales_compare_by_value():
    left = pa.array([Decimal("2.5"), Decimal("25.0")], pa.decimal128(4, 1))
    right = pa.array([Decimal("2.50"), Decimal("0.25")], pa.decimal128(6, 2))
    assert matching_rows([left], [right]) == [(0, 0)]


def test_rescaling_a_decimal_does_not_wrap():
    left = pa.array([10**37], pa.decimal128(38, 0))
    assert matching_rows([left], [pa.array([1], pa.decimal128(38, 10))]) == []


def test_zoned_timestamps_are_instants_across_a_clock_change():
    instants = [datetime(2021, 11, 7, hour, 30, tzinfo=UTC) for hour in (5, 6)]
    left = pa.array(instants, pa.timestamp("s", "America/New_York"))
    right = pa.array(instants[1:], pa.timestamp("s", "UTC"))
    assert matching_rows([left], [right]) == [(1, 0)]
    merged = check_join(pa.table({"k": left}), pa.table({"k": right}), on="k", how="full")
    assert merged["k"].type == left.type


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (pa.int64(), pa.string()),
        (pa.float64(), pa.decimal128(6, 2)),
        (pa.timestamp("s", "UTC"), pa.timestamp("s")),
        (pa.uuid(), pa.opaque(pa.binary(16), "other", "vendor")),
    ],
    ids=str,
)
def test_incomparable_keys_are_refused_by_name(left, right):
    tables = pa.table({"mine": pa.nulls(1, left)}), pa.table({"yours": pa.nulls(1, right)})
    with pytest.raises(rabbet.TypeError, match=r"'mine'.*'yours'"):
        rabbet.join(*tables, left_on="mine", right_on="yours")


def test_dictionaries_compare_values_and_not_codes():
    left, right = coded([0, 1], ["oak", "elm"]), coded([0, 1], ["elm", "ash"])
    assert matching_rows([left], [right]) == [(1, 0)]
    merged = check_join(pa.table({"k": left}), pa.table({"k": right}), "left", on="k", how="full")
    assert merged["k"].to_pylist() == ["oak", "elm", "ash"]


def test_each_chunk_has_its_own_dictionary():
    keys = pa.chunked_array([coded([0, 1], ["x", "y"]), coded([0, 1, 2], ["y", "z", "y"])])
    assert rabbet.distinct(keys).to_pylist() == ["x", "y", "z"]
    assert matching_rows([keys], [pa.array(["y"])]) == [(1, 0), (2, 0), (4, 0)]


def test_chunks_together_have_more_values_than_their_codes_can_count():
    halves = [coded(range(100), [f"{half}{i}" for i in range(100)]) for half in "ab"]
    table = pa.table({"k": pa.chunked_array(halves), "v": range(200)})
    assert len(rabbet.distinct(table, "k")) == 200
    shuffled = pa.table({"v": np.random.default_rng(1).permutation(200)})
    assert len(check_join(shuffled, table, on="v")) == 200
    assert len(check_join(table.slice(0, 100), table.slice(100), on="k", how="full")) == 200


def test_a_distinct_prepass_leaves_fewer_rows_than_the_dictionary_has_entries():
    right = coded([0, 5] * 20 + [4], ["", "a", "b", "c", "seven b"] * 2)
    assert len(matching_rows([pa.array(["seven b"])], [right])) == 1


def test_the_two_zeros_are_one_value():
    left, right = pa.array([-0.0, 0.0, 1.5]), pa.array([0.0])
    assert matching_rows([left], [right]) == [(0, 0), (1, 0)]
    assert matching_rows([pa.array([7] * 3), left], [pa.array([7]), right]) == [(0, 0), (1, 0)]
    assert len(rabbet.distinct(left)) == 2


def test_every_nan_is_one_value_and_not_null():
    bits = np.array([0x7FF8000000000000, 0xFFF8000000000000, 0x7FF8000000000123], np.uint64)
    left = pa.array(bits.view(np.float64))
    assert matching_rows([left], [pa.array([math.nan, None])]) == [(0, 0), (1, 0), (2, 0)]
    assert len(rabbet.distinct(left)) == 1


@pytest.mark.parametrize(
    "kind", list(dict.fromkeys(kind for family in generators.FAMILIES for kind in family)), ids=str
)
def test_slice_offsets_apply_to_values_and_validity(kind):
    a, b = generators.samples(kind)[:3:2] if kind != pa.bool_() else (False, True)
    right = pa.table({"k": pa.array([a], kind), "j": [0]})
    for offset in (1, 3, 7, 8, 9, 63, 65):
        padding = ([b, None, b] * offset)[:offset]
        keys = pa.array([*padding, a, None, b], kind).slice(offset)
        left = pa.table({"k": keys, "payload": keys, "i": [0, 1, 2]})
        assert reference.rows(check_join(left, right, on="k"), ["i", "j"]) == [(0, 0)]
        check_join(right, left, on="k", how="full")


def test_direct_after_a_prepass_stays_direct_on_dictionary_keys():
    words = pa.array([f"a long word that does not pack, number {n**5}" for n in range(20)])
    table = pa.table({"k": pa.DictionaryArray.from_arrays([1, 2, 3] * 10, words)})
    hints = {"strategy": "direct", "build": "right", "distinct_prepass": True}
    with rabbet.profile() as plans:
        assert rabbet.join_size(table, table, "k", how="semi", **hints) == 30
    assert plans[0].strategy == "direct"
