"""Aggregates of random schemas and layouts against plain Python, and in each library."""

import math
from decimal import Decimal
from fractions import Fraction

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import generators
import rabbet
import reference
from paths import on_every_strategy
from rabbet import _core
from rabbet._aggregate import Aggregation
from rabbet._options import run_options
from rabbet._sources import as_table

key_columns = st.lists(generators.key_types, max_size=2).map(
    lambda kinds: {f"k{at}": kind for at, kind in enumerate(kinds)}
)


def of_v(*functions):
    return {function: ("v", function) for function in functions}


def groups(table, by):
    """The values of `v` that each key has."""
    found = {} if by else {(): []}
    for key, value in zip(reference.rows(table, by), reference.values(table["v"]), strict=True):
        found.setdefault(key, []).extend([] if value is None else [value])
    return found


def through_ipc(table):
    sink = pa.BufferOutputStream()
    table = pa.table(table)
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return pa.ipc.open_stream(sink.getvalue()).read_all()


def in_phases(table, by, aggregates):
    """Each half's partial travels as bytes, and they are merged before they are finished."""
    whole = Aggregation(as_table(table, "table"), by, aggregates)
    phases, run = whole.phases(), run_options({})
    halves = table.slice(0, len(table) // 2), table.slice(len(table) // 2)
    loaded = [Aggregation(as_table(half, "half"), by, aggregates).load() for half in halves]
    partials = pa.concat_tables(through_ipc(phases.partial(half, run)) for half in loaded)
    merged = through_ipc(phases.merge(_core.read_table(partials), run))
    return whole.result(phases.finish(_core.read_table(merged), run))


def results(table, by, aggregates):
    found = on_every_strategy(lambda **hints: rabbet.aggregate(table, by, aggregates, **hints))
    return [*found, in_phases(table, by, aggregates)]


@given(st.data(), key_columns, generators.key_types)
def test_counts_and_extremes(data, keys, kind):
    table, by = data.draw(generators.tables({**keys, "v": kind})), list(keys)
    expected = [
        (*key, len(values), len(set(values)), min(values, default=None), max(values, default=None))
        for key, values in groups(table, by).items()
    ]
    for result in results(table, by, of_v("count", "count_distinct", "min", "max")):
        result.validate(full=True)
        assert reference.rows(result) == expected
        assert result["min"].type == table["v"].type


@given(st.data(), key_columns, st.sampled_from(generators.INTEGERS + generators.DECIMALS))
def test_exact_sums(data, keys, kind):
    table, by = data.draw(generators.tables({**keys, "v": kind})), list(keys)
    terms = list(groups(table, by).values())
    sums = [sum(map(Fraction, values)) if values else None for values in terms]
    if pa.types.is_decimal(kind):
        end = Fraction(10 ** (76 if kind.bit_width == 256 else 38), 10**kind.scale)
        fits = [-end < total < end for total in sums if total]
    else:
        low = -(2**63) if pa.types.is_signed_integer(kind) else 0
        fits = [low <= total < low + 2**64 for total in sums if total]
    if all(fits):
        for result in results(table, by, of_v("sum")):
            result.validate(full=True)
            assert result["sum"].to_pylist() == sums
    else:
        for run in (rabbet.aggregate, in_phases):
            with pytest.raises(rabbet.OverflowError, match="'v'"):
                run(table, by, of_v("sum"))
    averages = [float(s / len(v)) if v else None for s, v in zip(sums, terms, strict=True)]
    for result in results(table, by, of_v("avg")):
        assert result["avg"].to_pylist() == [a and pytest.approx(a, rel=1e-14) for a in averages]


def test_a_decimal_sum_may_pass_256_bits_on_its_way():
    most = Decimal("9" * 76)
    terms = [most] * 9 + [most.copy_negate()] * 8
    table = pa.table({"v": pa.array(terms, pa.decimal256(76))})
    for result in results(table, [], of_v("sum")):
        assert result["sum"].to_pylist() == [most]


def test_result_types():
    table = pa.table({"v": pa.array([1.5, None], pa.float32()).cast(pa.float16())})
    result = rabbet.aggregate(table, [], {**of_v("sum", "max", "avg"), "n": (None, "count")})
    assert result.to_pylist() == [{"sum": 1.5, "max": 1.5, "avg": 1.5, "n": 2}]
    assert result.schema.types == [pa.float64(), pa.float16(), pa.float64(), pa.int64()]
    money = pa.table({"v": pa.array([Decimal("1.25")], pa.decimal32(5, 2))})
    assert rabbet.aggregate(money, [], of_v("sum"))["sum"].type == pa.decimal128(38, 2)


def test_pandas_keeps_its_dtypes():
    sizes = pd.CategoricalDtype(["small", "medium", "large"], ordered=True)
    frame = pd.DataFrame(
        {
            0: ["a", "b", "a"],
            "size": pd.Series(["medium", "small", "large"], dtype=sizes),
            "big": pd.array([2**53, None, 1], "Int64"),
            "v": [1.0, math.nan, 2.0],
            "unread": [object()] * 3,
        }
    )
    what = {"size": ("size", "max"), "big": ("big", "sum"), **of_v("avg", "count")}
    expected = pd.DataFrame(
        {
            0: ["a", "b"],
            "size": pd.Series(["large", "small"], dtype=sizes),
            "big": pd.array([2**53 + 1, None], "Int64"),
            "avg": [1.5, math.nan],
            "count": [2, 0],
        }
    )
    pd.testing.assert_frame_equal(rabbet.aggregate(frame, 0, what), expected)


def test_a_polars_enum_keeps_its_type_and_order():
    sizes = pl.Enum(["small", "medium", "large"])
    frame = pl.DataFrame({"k": [1, 1], "v": pl.Series(["large", "medium"], dtype=sizes)})
    result = rabbet.aggregate(frame, "k", of_v("min", "max"))
    assert result.rows() == [(1, "medium", "large")]
    assert result.dtypes == [pl.Int64, sizes, sizes]


@pytest.mark.parametrize(
    ("by", "aggregates", "error", "words"),
    [
        ("k", of_v("mean"), ValueError, "'avg'"),
        ("k", {"v": "sum"}, TypeError, "dict such as"),
        ("k", {"total": ("w", "sum")}, KeyError, "'w'"),
        ("k", {"total": (None, "sum")}, ValueError, "needs a column"),
        ("k", of_v("min"), TypeError, "no order"),
        ("v", {}, TypeError, "nested"),
        (None, of_v("count"), TypeError, "by must"),
    ],
)
def test_bad_arguments(by, aggregates, error, words):
    with pytest.raises(error, match=words) as caught:
        rabbet.aggregate(pa.table({"k": [1], "v": [[1]]}), by, aggregates)
    assert isinstance(caught.value, rabbet.Error)
