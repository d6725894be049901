"""Hypothesis strategies for Arrow columns, in the layouts that people really hold."""

import math
from decimal import Decimal
from itertools import pairwise

import pyarrow as pa
from hypothesis import strategies as st

INTEGERS = [
    *(pa.int8(), pa.int16(), pa.int32(), pa.int64()),
    *(pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()),
]
FLOATS = [pa.float32(), pa.float64()]
DECIMALS = [
    *(pa.decimal32(5, 1), pa.decimal64(12, 2), pa.decimal128(20, 0)),
    *(pa.decimal128(38, 10), pa.decimal256(50, 3)),
]
UNITS = ["s", "ms", "us", "ns"]
STRINGS = [pa.string(), pa.large_string(), pa.string_view()]
BINARIES = [pa.binary(), pa.large_binary(), pa.binary_view()]

# Any two types of one family can be compared.
FAMILIES = [
    INTEGERS,
    INTEGERS + FLOATS,
    INTEGERS + DECIMALS,
    [pa.bool_()],
    STRINGS,
    BINARIES,
    [pa.binary(3)],
    [pa.date32(), pa.date64(), *(pa.timestamp(unit) for unit in UNITS)],
    [pa.timestamp(unit, zone) for unit in UNITS for zone in ("UTC", "Asia/Tokyo")],
    [pa.duration(unit) for unit in UNITS],
    [pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")],
]

NESTED = {
    pa.list_(pa.int16()): [[], [1, None], [2, 3, 4]],
    pa.large_list(pa.string()): [["a"], [], ["", "a string too long to be inlined"]],
    pa.list_(pa.bool_(), 2): [[True, None], [False, True]],
    pa.struct({"a": pa.int8(), "b": pa.string()}): [{"a": 1, "b": None}, {"a": None, "b": "x"}],
    pa.map_(pa.string(), pa.float64()): [[], [("a", 1.5), ("b", None)]],
}

_TEXTS = ["", "a", "a\0", "é", "seven b", "eight by", "twelve bytes", "thirteen byte"]
_TEXTS += ["a long text that differs at its end: " + end for end in "12"]


def samples(kind):
    """A few values that sit at a type's edges, and that its family shares."""
    types = pa.types
    if kind in NESTED:
        return NESTED[kind]
    if types.is_integer(kind):
        low = -(2 ** (kind.bit_width - 1)) if types.is_signed_integer(kind) else 0
        high = low + 2**kind.bit_width - 1
        shared = [0, 1, 2, 3, -1, 127, 255, 2**32 + 1, 2**53, 2**53 + 1, 2**63 - 1, 2**63]
        return [value for value in shared if low <= value <= high] + [low, high]
    if types.is_floating(kind):
        return [0.0, -0.0, 1.0, 2.0, 2.5, -1.0, 2.0**53, 2.0**63, math.inf, -math.inf, math.nan]
    if types.is_decimal(kind):
        shared = [Decimal(text) for text in ("0", "1", "2", "-1", "2.5", "0.25", "255")]
        largest = Decimal((0, (9,) * kind.precision, -kind.scale))
        return [value for value in shared if -value.as_tuple().exponent <= kind.scale] + [largest]
    if types.is_temporal(kind):
        return _ticks(kind)
    if kind in STRINGS:
        return _TEXTS
    if kind in BINARIES:
        return [text.encode() for text in _TEXTS] + [b"\xff"]
    if types.is_fixed_size_binary(kind):
        return [b"\0\0\0", b"abc", b"abd", b"\xff\xff\xff"]
    return [False, True] if types.is_boolean(kind) else [None]


def _ticks(kind):
    if pa.types.is_date(kind):
        return [days * (1 if kind == pa.date32() else 86_400_000) for days in (0, 1, -1, 20_000)]
    second = 1000 ** UNITS.index(kind.unit)
    if pa.types.is_time(kind):
        return [0, 1, second, 60 * second, 86_399 * second]
    return [0, 1, -1, second, 86_400 * second, -86_400 * second, 20_000 * 86_400 * second]


@st.composite
def columns(draw, kind, rows):
    """A column of `kind`: with or without NULLs, sorted, chunked, sliced or dictionary-coded."""
    pool = samples(kind)[: draw(st.sampled_from([3, 5, None]))]
    pool = pool + [None] * draw(st.booleans())
    picks = draw(st.lists(st.integers(0, len(pool) - 1), min_size=rows, max_size=rows))
    if draw(st.integers(0, 3)) == 3:
        picks.sort()
    codes = None
    if kind not in NESTED and kind != pa.null():
        codes = draw(st.sampled_from([None, None, None, pa.int8(), pa.uint32()]))
    cuts = sorted(draw(st.lists(st.integers(0, rows), max_size=3)))
    chunks = []
    for first, last in pairwise([0, *cuts, rows]):
        offset = draw(st.sampled_from([0, 0, 1, 7, 9, 65]))
        padded = [len(pool) - 1] * offset + picks[first:last] + [0]
        if codes is None:
            chunk = pa.array([pool[pick] for pick in padded], kind)
        else:
            # Each chunk has a dictionary of its own, in which every value stands twice.
            turn = draw(st.integers(0, len(pool) - 1))
            entries = pa.array((pool[turn:] + pool[:turn]) * 2, kind)
            indices = [
                None
                if pool[pick] is None and at % 3
                else (pick - turn) % len(pool) + at % 2 * len(pool)
                for at, pick in enumerate(padded)
            ]
            chunk = pa.DictionaryArray.from_arrays(pa.array(indices, codes), entries)
        chunks.append(chunk.slice(offset, last - first))
    return pa.chunked_array(chunks)


@st.composite
def comparable_types(draw):
    """Two types that can be compared."""
    family = st.sampled_from(draw(st.sampled_from(FAMILIES)))
    first = draw(family)
    second = draw(st.one_of(st.just(first), family, family))
    return first, pa.null() if draw(st.integers(0, 15)) == 15 else second


key_types = st.sampled_from(FAMILIES).flatmap(st.sampled_from)
payload_types = st.one_of(key_types, st.sampled_from([*NESTED, pa.null()]))
row_counts = st.one_of(st.integers(0, 12), st.sampled_from([17, 33, 70]))


@st.composite
def tables(draw, types):
    """A table with the given type for each name."""
    rows = draw(row_counts)
    return pa.table({name: draw(columns(kind, rows)) for name, kind in types.items()})
