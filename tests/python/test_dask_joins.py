"""What joins on Dask return. These run on a local scheduler; test_dask_cluster.py has workers."""

import datetime
from decimal import Decimal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import rabbet
from clusters import PLACEMENTS, assert_same, check_join, cut, frame_of, keyed, placed, rows
from reference import KINDS

pytestmark = pytest.mark.usefixtures("local_scheduler")
N = None


def random_keys(seed, count, columns, row):
    random = np.random.default_rng(seed)
    draws = [random.integers(-1, 6, count) for _ in range(columns)]
    return keyed(*([N if key < 0 else key for key in keys] for keys in draws), row=row)


@pytest.mark.parametrize("how", KINDS)
@pytest.mark.parametrize(
    "arguments", [{"nulls_equal": True}, {"where": [("i", "<", "j")]}], ids=["nulls", "where"]
)
def test_two_keys_with_nulls(how, arguments):
    left, right = random_keys(1, 60, 2, "i"), random_keys(2, 14, 2, "j")
    check_join(left, right, (2, 3), ["auto", "shuffle"], on=["k0", "k1"], how=how, **arguments)


@pytest.mark.parametrize("how", ["not_in", "mark"])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ([[5, 5, 7], [6, 8, 7]], [[N, 7], [8, 7]]),
        ([[N, N, 1, N], [2, 9, N, N]], [[4, 5, 6], [2, 3, 4]]),
        ([[4, 5, N]], [[5, N]]),
        ([[3, 4, N]], [[4]]),
        ([[3, N]], [[]]),
        ([[3, N]], [[N, N]]),
    ],
)
def test_a_null_anywhere_bears_on_every_partition(how, left, right):
    on = [f"k{at}" for at in range(len(left))]
    check_join(keyed(*left), keyed(*right), (2, 2), ["local", "shuffle"], on=on, how=how)


def test_mark_may_be_suffixed_or_left_out():
    left, right = keyed([1, 2, N], row="mark"), keyed([2, N])
    for select in (None, ["mark_right"], ["mark"]):
        check_join(left, right, (2, 2), ["shuffle"], on="k0", how="mark", select=select)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (np.arange(-50, 50, dtype="int32"), np.arange(-50, 50)),
        (np.array([-0.0, 0.0, 1.5, 7]), np.array([0, 7], "uint8")),
        (pd.array(list("abcdefgh"), "string"), pd.Categorical(list("hgfedcbz"))),
        (np.arange(9).astype("datetime64[s]"), (1000 * np.arange(9)).astype("datetime64[ms]")),
        (np.array([Decimal("2.50"), Decimal("3.0"), N, Decimal(4)]), np.array([3, 4, 25])),
    ],
)
def test_keys_of_different_types_meet(left, right):
    left, right = pd.DataFrame({"a": left}), pd.DataFrame({"b": right})
    assert len(check_join(left, right, (3, 5), ["shuffle"], left_on="a", right_on="b")) > 1


@pytest.mark.parametrize("how", ["left", "full"])
def test_payloads_keep_their_values_and_dtypes(how):
    def arrow(values, kind=None):
        return pd.arrays.ArrowExtensionArray(pa.array(values, kind))

    right = pd.DataFrame(
        {
            "k0": [1, 2, 3],
            "big": [2**53 + 1, 5, 6],
            "flag": [True, False, True],
            "grade": pd.Categorical(["b", "a", N], ["c", "b", "a"], ordered=True),
            "list": arrow([[1, 2], [], N]),
            "struct": arrow([{"x": 1, "y": "p"}, N, {"x": N, "y": "q"}]),
            "coded": arrow(["p", "q", "p"], pa.dictionary(pa.int8(), pa.string())),
            "day": [datetime.date(2020, 1, 1), N, N],
            "zoned": pd.date_range("2021-11-07", periods=3, tz="America/New_York"),
        }
    )
    expected = check_join(keyed([9, 1, 2, 1]), right, (2, 3), on="k0", how=how)
    assert 2**53 + 1 in expected["big"].dropna().tolist()
    assert expected["flag"].dtype == "boolean"


def test_byte_swapped_columns_are_compared_and_carried():
    right = pd.DataFrame({"k0": np.array([1, 2, 300], ">i4"), "v": np.array([0.5, 1, 2], ">f8")})
    expected = check_join(keyed([300, 9, 1]), right, (2, 2), on="k0", how="left")
    assert expected["v"].sum() == 2.5
    assert_same(rabbet.dask.join(keyed([300, 9, 1]), right, "k0", how="left"), expected)


def test_python_objects_are_carried():
    things = [{1}, (2, "x"), 3.5]
    right = cut(pd.DataFrame({"k0": [1, 2, 3], "thing": things}), 2)
    result = rabbet.dask.join(cut(keyed([1, 2, 3]), 2), right, "k0", placement="shuffle")
    assert result.compute().sort_values("k0")["thing"].tolist() == things


@pytest.mark.parametrize("how", ["inner", "full"])
def test_categories_that_differ_by_partition(how):
    left, right = (
        pd.DataFrame({"k": [7, 8, 9, 7, 1]}),
        pd.DataFrame({"k": [9, 7, 4], "j": range(3)}),
    )
    unknown = cut(left, 3).astype({"k": "category"})
    result = rabbet.dask.join(unknown, cut(right, 2), "k", how=how, placement="shuffle")
    assert not result.frame["k"].cat.known
    assert_same(result, rabbet.join(left.astype("category"), right, "k", how=how))
    assert sorted(result.compute()["k"]) == sorted(rabbet.join(left, right, "k", how=how)["k"])


def test_names_select_and_suffix():
    left = pd.DataFrame({0: [1, 2, 3], "w": [4, 5, 6], "x": 1.5}).set_index("x")
    right = pd.DataFrame({"key": [3, 1, 1], "w": [7, 8, 9], "v": 0})
    keys = {"left_on": 0, "right_on": "key", "suffix": "2"}
    assert list(check_join(left, right, **keys).columns) == ["x", 0, "w", "key", "w2", "v"]
    check_join(left, right, **keys, how="right", select=["w2", "x"])


@pytest.mark.parametrize("how", ["inner", "right", "full", "anti"])
@pytest.mark.parametrize("placement", ["auto", "shuffle"])
def test_left_order_holds_across_partitions(how, placement):
    left, right = random_keys(3, 20, 1, "i"), keyed([8, 2, N, 2, 4, 9, 0], row="j")
    arguments = {"on": "k0", "how": how, "order": "left"}
    result = rabbet.dask.join(cut(left, 3), cut(right, 2), placement=placement, **arguments)
    assert_same(result, rabbet.join(left, right, **arguments), ordered=True)


@pytest.mark.parametrize("placement", PLACEMENTS)
@pytest.mark.parametrize("how", ["inner", "semi"])
def test_validate_sees_a_key_that_repeats_across_partitions(placement, how):
    unique, repeating = cut(keyed([1, 2, 3, 4]), 2), cut(keyed([5, 2, 3, 4, 6, 7, 8, 5]), 3)
    assert len(placed(repeating, unique, placement, on="k0", how=how, validate="m:1")) == 3
    for sides, validate in (((repeating, unique), "1:m"), ((unique, repeating), "1:1")):
        with pytest.raises(rabbet.ValueError, match="k0 = 5"):
            placed(*sides, placement, on="k0", how=how, validate=validate).compute()


@pytest.mark.parametrize("how", ["semi", "anti"])
def test_a_join_without_keys(how):
    for right in (keyed([2, 3], row="j"), keyed([], row="j")):
        for where in (None, [("k0", "<", "k0")]):
            check_join(keyed([1, 2, 3]), right, (2, 2), ["auto"], on=[], how=how, where=where)


def test_a_partition_that_its_declaration_cannot_hold_is_an_error():
    pieces = [pd.DataFrame({"k": [1]}), pd.DataFrame({"k": [2.0]}), pd.DataFrame({"k": [2.5]})]
    assert rows(rabbet.dask.replicate(frame_of(pieces[:2])).compute()) == [(1,), (2,)]
    with pytest.raises(rabbet.TypeError, match="'k' is declared as int64"):
        rabbet.dask.replicate(frame_of(pieces)).compute()


def test_parquet_files_are_read_for_the_needed_columns(tmp_path):
    left = pd.DataFrame({"k": range(40), "text": "x" * 50, "v": 1.5})
    cut(left, 4).to_parquet(tmp_path, write_index=False)
    right = pd.DataFrame({"k": [3, 39, 50]})
    result = rabbet.dask.join(dd.read_parquet(tmp_path), right, "k", select=["k", "v"])
    assert_same(result, rabbet.join(left, right, "k", select=["k", "v"]))


@pytest.mark.parametrize(("how", "placement"), [("left", "broadcast"), ("full", "shuffle")])
def test_tasks_keep_to_the_memory_limit(how, placement, tmp_path):
    left = pd.DataFrame({"k": np.random.default_rng(1).permutation(600_000) ** 3})
    right = left[100_000:].assign(j=1)
    run = {"memory_limit": "4MiB", "spill_dir": tmp_path}
    result = rabbet.dask.join(cut(left, 2), right, "k", how=how, placement=placement, **run)
    with rabbet.profile() as plans:
        found = result.compute().sort_values("k", ignore_index=True)
    assert "partitioned" in [plan.strategy for plan in plans]
    assert max(plan.peak_bytes for plan in plans) <= 4 << 20
    assert found.equals(rabbet.join(left, right, "k", how=how).sort_values("k", ignore_index=True))


def test_bad_arguments_fail_before_any_work():
    def fail():
        raise AssertionError("computed")

    frame = dd.from_delayed([dask.delayed(fail)() for _ in range(2)], {"k": "int64", "s": "string"})
    for error, message, arguments in [
        (rabbet.KeyError, "'x'", {"on": "x"}),
        (rabbet.TypeError, "cannot compare", {"left_on": "k", "right_on": "s"}),
        (rabbet.ValueError, "unknown placement", {"on": "k", "placement": "near"}),
        (rabbet.ValueError, "npartitions", {"on": "k", "npartitions": 0}),
        (rabbet.TypeError, "unknown option", {"on": "k", "thread": 1}),
        (rabbet.ValueError, "equal keys may lie apart", {"on": "k", "placement": "local"}),
        (rabbet.ValueError, "both inputs", {"on": "k", "how": "full", "placement": "broadcast"}),
        (rabbet.ValueError, "without keys", {"on": [], "how": "semi", "placement": "shuffle"}),
    ]:
        with pytest.raises(error, match=message):
            rabbet.dask.join(frame, frame, **arguments)
    with pytest.raises(rabbet.TypeError, match="right must be a Dask"):
        rabbet.dask.join(frame, [1], "k")
    assert rabbet.dask.join(frame, frame, "k", placement="shuffle").npartitions == 2


def test_dasks_own_shuffle_keeps_rows_in_order(monkeypatch):
    monkeypatch.setattr("rabbet.dask._exchange.MOST_PIECE_TASKS", 0)
    frame = random_keys(4, 50, 1, "i")
    result = rabbet.dask.distinct(cut(frame, 4), "k0", npartitions=9)
    assert_same(result, rabbet.distinct(frame, "k0"))


@pytest.mark.parametrize("count", [127, 128, 129, 255, 256, 257])
def test_no_row_is_lost_among_many_partitions(count):
    left, right = pd.DataFrame({"k": range(10_000)}), pd.DataFrame({"j": range(0, 10_000, 2)})
    keys = {"left_on": "k", "right_on": "j", "how": "left"}
    result = rabbet.dask.join(left, right, **keys, placement="shuffle", npartitions=count)
    found = result.compute()
    assert (result.npartitions, found["j"].count()) == (count, 5_000)
    assert sorted(found["k"]) == list(range(10_000))
