"""Which placement a join gets, and what results know of their distribution."""

import gc
import pickle
import weakref

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import rabbet
from clusters import assert_same, cut, frame_of
from rabbet.dask import explain, join, partition_by, replicate

pytestmark = pytest.mark.usefixtures("local_scheduler")


def table(rows, keys=None):
    return pd.DataFrame({"k": np.arange(rows) % (keys or rows), "v": np.arange(rows)})


def moves(plan):
    return [route.movement for route in plan.routes]


def test_a_small_side_is_broadcast_unless_the_join_keeps_it():
    big, small = cut(table(5000), 4), cut(table(20), 2)
    assert moves(explain(big, small, "k")) == ["local", "broadcast"]
    assert moves(explain(small, big, "k")) == ["broadcast", "local"]
    assert explain(big, big, "k").placement == "shuffle"
    assert "limit" in explain(big, small, "k", broadcast_limit=100).reason
    for how in ("left", "semi", "anti", "not_in", "mark"):
        plan = explain(small, big, "k", how=how)
        assert moves(plan) == ["shuffle", "shuffle"]
        assert [route.filtered for route in plan.routes] == [False, True]


@pytest.mark.parametrize("how", ["left", "right", "not_in", "mark"])
@pytest.mark.parametrize("nulls_equal", [False, True])
def test_filtering_by_the_small_sides_keys_keeps_the_result(how, nulls_equal):
    small = pd.DataFrame({"k": pd.array([3, None, -1, 3], "Int64")})
    big = table(900).astype("Int64").replace({"k": {7: None}})
    left, right = (big, small) if how == "right" else (small, big)
    arguments = {"on": "k", "how": how, "nulls_equal": nulls_equal}
    assert "filtered" in str(explain(cut(left, 2), cut(right, 2), **arguments))
    assert_same(
        join(cut(left, 2), cut(right, 2), **arguments), rabbet.join(left, right, **arguments)
    )


def test_a_broadcast_side_is_built_once_and_then_freed(monkeypatch):
    built = []

    def build(*arguments, **options):
        index = rabbet.Index(*arguments, **options)
        built.append(weakref.ref(index))
        return index

    monkeypatch.setattr("rabbet.dask._broadcast.Index", build)
    left, right = (cut(table(rows) ** 3, 2) for rows in (50_000, 5_000))
    result = join(left, right, "k", how="left", placement="broadcast")
    with rabbet.profile() as plans:
        assert len(result) == 50_000
    assert [plan.strategy for plan in plans[-2:]] == ["index", "index"]
    gc.collect()
    assert [index() for index in built] == [None]


def test_a_semi_join_broadcasts_distinct_keys():
    plan = explain(cut(table(3000), 3), cut(table(9000, keys=10), 3), "k", how="semi")
    assert (plan.placement, plan.routes[1].distinct) == ("broadcast", True)


def test_a_side_that_only_looks_small_is_not_broadcast():
    sizes = [1, 9000, 9000, 1, 9000, 1]
    skewed = frame_of([table(size) for size in sizes])
    assert explain(cut(table(3000), 3), skewed, "k", how="left").placement == "shuffle"


def test_a_second_join_on_the_same_keys_is_local():
    left, right = table(50), table(40).rename(columns={"k": "key"})
    third = partition_by(cut(table(30).astype("int8"), 2), "k", 3)
    for how, hashed in [("inner", "k key"), ("left", "k"), ("right", "key"), ("full", "")]:
        keys = {"left_on": "k", "right_on": "key", "how": how}
        first = join(cut(left, 3), cut(right, 2), **keys, placement="shuffle")
        for key in ("k", "key"):
            plan = explain(first, third, left_on=key, right_on="k", how="full", suffix="3")
            assert (plan.placement == "local") == (key in hashed.split()), (how, key)
    assert join(cut(left, 3), cut(left, 2), "k", how="full").distribution.keys == (("k",),)


def test_only_frames_hashed_alike_are_local():
    frame = cut(table(50), 3)
    by_k, by_v = partition_by(frame, "k"), partition_by(frame, "v")
    by_both = partition_by(frame, ["k", "v"])
    assert explain(by_k, by_k, ["v", "k"]).placement == "local"
    assert explain(partition_by(frame, "v", 1), table(5), "k", how="full").placement == "local"
    assert partition_by(by_k, "k") is by_k
    assert moves(explain(by_k, frame, "k", how="full")) == ["local", "shuffle"]
    for left, right, on in [
        (by_k, by_v, ["k", "v"]),
        (by_both, by_both, "k"),
        (by_both, partition_by(frame, ["v", "k"]), ["k", "v"]),
        (by_k, partition_by(frame, "k", 4), "k"),
        (by_k, by_k.frame, "k"),
        (by_k, by_k.assign(k=1), "k"),
    ]:
        with pytest.raises(rabbet.ValueError, match="equal keys may lie apart"):
            join(left, right, on, placement="local")
        expected = rabbet.join(left.compute(), right.compute(), on, how="full")
        assert_same(join(left, right, on, how="full"), expected)


def test_a_replica_is_broadcast_and_the_other_side_stays_hashed():
    hashed, copy = partition_by(cut(table(9), 3), "v"), replicate(cut(table(500), 2)).persist()
    assert explain(hashed, copy, "k").bytes_moved == 0
    assert join(hashed, copy, "k").distribution == hashed.distribution
    assert explain(copy, copy, "k", how="full").placement == "local"
    for how in ("left", "anti"):
        assert_same(
            join(copy, hashed, "k", how=how), rabbet.join(table(500), table(9), "k", how=how)
        )


def test_the_wrapper_is_immutable_and_passes_the_rest_to_dask():
    hashed = partition_by(cut(table(10), 2), "k").persist()
    plain = hashed.frame
    plain["k"] = 0
    with pytest.raises(TypeError):
        hashed["k"] = 0
    with pytest.raises(AttributeError):
        hashed.columns = ["v", "k"]
    assert list(hashed) == list(hashed.columns) == ["k", "v"]
    assert hashed["k"].sum().compute() == 45
    assert len(pickle.loads(pickle.dumps(hashed))) == 10
    assert hashed.compute().index.equals(pd.RangeIndex(10))
    assert "hashed on 'k' into 2 partitions" in repr(hashed)


def test_partition_returns_the_inputs_library():
    frame = table(100)
    parts = rabbet.partition(frame, "k", 3)
    others = rabbet.partition(pa.table({"k": pa.array(range(100), pa.uint8())}), "k", 3)
    assert [part["k"].tolist() for part in parts] == [part["k"].to_pylist() for part in others]
    assert pd.concat(parts).sort_values("k", ignore_index=True).equals(frame)
    with pytest.raises(rabbet.ValueError, match="number of partitions"):
        rabbet.partition(frame, "k", 0)
