"""distinct, aggregate, the set operations and top_k on Dask."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import rabbet
from clusters import assert_same, cut, frame_of, keyed, rows

pytestmark = pytest.mark.usefixtures("local_scheduler")
N = None
FUNCTIONS = ["count", "count_distinct", "sum", "min", "max", "avg"]


@pytest.fixture
def sales():
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "shop": pd.array(random.choice([1, 2, 3, N], 200), "Int16"),
            "city": pd.Series(random.choice(["Oslo", "Lima", N], 200), dtype=object),
            "kind": pd.Categorical(random.choice(["x", "y"], 200), ["z", "y", "x"], ordered=True),
            "units": pd.array(random.choice([1, 5, 2**40, N], 200), "Int64"),
            "price": random.integers(0, 40, 200) / 4,
            "row": range(200),
        }
    )


@pytest.mark.parametrize("on", [None, "shop", ["city", "kind"]])
def test_distinct_keeps_the_first_row_of_each_key(sales, on):
    frame = sales[["shop", "city", "kind", "units"]]
    result = rabbet.dask.distinct(cut(frame, 4), on)
    assert_same(result, rabbet.distinct(frame, on))
    assert_same(rabbet.dask.distinct(result, on, placement="local"), rabbet.distinct(frame, on))
    with pytest.raises(rabbet.ValueError, match="equal keys may lie apart"):
        rabbet.dask.distinct(cut(frame, 4), on, placement="local")


@pytest.mark.parametrize("by", [[], "shop", ["city", "kind"]])
def test_aggregate(sales, by):
    sales = sales.astype({"price": "Float64"})
    wanted = {f"{f} {c}": (c, f) for f in FUNCTIONS for c in ("units", "price")}
    wanted |= {"rows": (None, "count"), "best": ("kind", "max"), "cities": ("city", "count")}
    expected = rabbet.aggregate(sales, by, wanted)
    assert_same(rabbet.dask.aggregate(cut(sales, 4), by, wanted), expected)
    hashed = rabbet.dask.partition_by(cut(sales, 2), by or "row", 3)
    assert_same(rabbet.dask.aggregate(hashed, by, wanted), expected)


@pytest.mark.parametrize("by", [[], "k"])
def test_aggregate_of_columns_whose_type_varies_by_partition(by):
    frame = pd.DataFrame(
        {"k": [1, 1, 2, 1], "v": [N, Decimal("1.5"), Decimal("2.25"), Decimal(30)]}
    )
    wanted = {"sum": ("v", "sum"), "least": ("v", "min")}
    result = rabbet.dask.aggregate(cut(frame, 4), by, wanted)
    assert_same(result, rabbet.aggregate(frame, by, wanted))


def test_aggregate_of_a_column_whose_name_is_empty():
    frame = pd.DataFrame({"k": [1, 1, 2], "": [Decimal("1.5"), Decimal(30), Decimal("0.25")]})
    result = rabbet.dask.aggregate(cut(frame, 3), "k", {"sum": ("", "sum")}).compute()
    assert sorted(rows(result)) == [(1, Decimal("31.5")), (2, Decimal("0.25"))]


def test_aggregate_by_unknown_categories(sales):
    frame = cut(sales[["shop", "price"]].fillna(9), 4).astype({"shop": "category"})
    result = rabbet.dask.aggregate(frame, "shop", {"n": (None, "count")})
    assert dict(rows(result.compute())) == sales["shop"].fillna(9).value_counts().to_dict()


def test_only_the_whole_sum_must_fit():
    pieces = [pd.DataFrame({"k": 0, "v": [value] * 2}) for value in (2**62, -(2**62), 3)]
    total = {"total": ("v", "sum")}
    assert rows(rabbet.dask.aggregate(frame_of(pieces), "k", total).compute()) == [(0, 6)]
    with pytest.raises(rabbet.OverflowError):
        rabbet.dask.aggregate(frame_of(pieces[::2]), "k", total).compute()


@pytest.mark.parametrize("name", ["union", "intersect", "difference"])
@pytest.mark.parametrize("all", [False, True])
def test_set_operations(name, all):
    a = keyed([4, 4, 4, N, N, 6]).assign(i="x").astype({"k0": "Int8"})
    b = pd.DataFrame({"i": pd.array([4, N, 700, 4], "Int64"), "k0": "x"})
    expected, operation = getattr(rabbet, name)(a, b, all), getattr(rabbet.dask, name)
    in_order = name == "union" and all
    assert_same(operation(cut(a, 3), cut(b, 2), all), expected, ordered=in_order)
    hashed = rabbet.dask.partition_by(a, "k0", 3), rabbet.dask.partition_by(b, "i", 3)
    assert_same(operation(*hashed, all, placement="local"), expected)


@pytest.mark.parametrize(
    ("values", "dtypes"), [([1, 2, 3], ["int8", "int64"]), (["a", N, "c"], ["string", "str"])]
)
def test_a_union_of_unknown_categories_can_be_collected(values, dtypes):
    a, b = (cut(pd.DataFrame({"k": pd.Series(values, dtype=dtype)}), 3) for dtype in dtypes)
    result = rabbet.dask.union(a.astype("category"), b, all=True).compute()
    assert rows(result) == [(value,) for value in values * 2]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("union", {}),
        ("union", {"all": True}),
        ("difference", {}),
        ("join", {"on": "k", "how": "full"}),
        ("join", {"on": "k", "how": "left"}),
    ],
)
def test_plain_integers_meet_a_categorical_with_nulls(name, arguments):
    a, b = pd.DataFrame({"k": [1, 2, 5]}), pd.DataFrame({"k": pd.Categorical([2, N, 3])})
    result = getattr(rabbet.dask, name)(cut(a, 2), cut(b, 2), **arguments)
    assert_same(result, getattr(rabbet, name)(a, b, **arguments))


@pytest.mark.parametrize(("count", "k", "offset"), [(1, 5, 0), (4, 7, 30), (18, 300, 2), (3, 0, 0)])
def test_top_k_is_stable(sales, count, k, offset):
    arguments = (["kind", "shop"], k, offset, [True, False])
    result = rabbet.dask.top_k(cut(sales, count), *arguments)
    assert_same(result, rabbet.top_k(sales, *arguments), ordered=True)


def test_an_order_of_unknown_categories_is_refused(sales):
    frame = cut(sales, 2)
    frame["kind"] = frame["kind"].cat.as_unknown()
    with pytest.raises(rabbet.TypeError, match="'kind' is ordered by categories"):
        rabbet.dask.top_k(frame, "kind", 1)
    for sides in ((frame, sales), (sales, frame)):
        with pytest.raises(rabbet.TypeError, match="'kind' is ordered by categories"):
            rabbet.dask.join(*sides, "shop", where=[("kind", "<", "kind")])


@pytest.mark.parametrize("by", [[], "k"])
def test_an_aggregate_over_the_memory_limit(by):
    frame = pd.DataFrame({"k": np.arange(600_000) ** 3, "v": pd.array(np.arange(600_000) ** 2)})
    wanted = {"total": ("v", "sum"), "values": ("v", "count_distinct")}
    result = rabbet.dask.aggregate(cut(frame, 2), by, wanted, memory_limit="4MiB").compute()
    expected = rabbet.aggregate(frame, by, wanted)
    assert (
        result.sort_values("total", ignore_index=True)
        .astype("Int64")
        .equals(expected.astype("Int64"))
    )
