"""rabbet.dask on worker processes."""

import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from distributed import futures_of, wait

import rabbet
from clusters import assert_same, check_join, cut, frame_of, keyed, placed, rows, start_cluster
from rabbet.dask import explain, join, partition_by
from rabbet.dask._cluster import Share
from reference import KINDS

N = None


@pytest.fixture(scope="module", autouse=True)
def client(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("dask")) as client:
        yield client


def numbers(rows, step=1):
    return pd.DataFrame({"k": np.arange(rows) * step, "v": np.arange(rows)})


def sent_by(client, run):
    """The bytes that workers send each other while `run` makes and persists a frame."""

    def total():
        return sum(
            client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values()
        )

    before = total()
    wait(result := run().persist())
    return total() - before, result


@pytest.mark.parametrize("how", KINDS)
def test_every_kind_under_every_placement(how):
    left = keyed([1, 2, 9, N, 2, 5, 5, 7], [1, 1, 1, 1, N, 3, 3, 8])
    right = keyed([1, 1, 2, N, 5, 6], [1, 1, 1, 8, 3, 2], row="j")
    check_join(left, right, (3, 3), on=["k0", "k1"], how=how)


def test_a_small_kept_side_is_not_broadcast():
    left = pd.DataFrame({"k": [1, 2, 9]})
    pieces = [pd.DataFrame({"k": pd.array(keys, "Int64")}) for keys in ([1, 1], [2], [1], [])]
    with_null = frame_of([*pieces, pd.DataFrame({"k": pd.array([N], "Int64")})])
    for placement in ("auto", "broadcast"):
        for how, keys in [("left", [1, 1, 1, 2, 9]), ("semi", [1, 2]), ("anti", [9])]:
            result = join(left, frame_of(pieces), "k", how=how, placement=placement)
            assert sorted(result.compute()["k"]) == keys
        assert len(join(left, with_null, "k", how="not_in", placement=placement)) == 0


def test_hashes_agree_between_types_and_processes():
    keys = np.arange(-50, 50)
    left = pd.DataFrame(
        {"n": keys.astype("int32"), "s": keys.astype(str), "t": keys.astype("M8[s]")}
    )
    right = left.astype({"n": "int64", "s": "category", "t": "M8[ms]"})
    assert len(check_join(left, right, (3, 5), ["shuffle"], on=["n", "s", "t"])) == 100


def test_no_row_is_lost_in_dasks_own_shuffle(monkeypatch):
    monkeypatch.setattr("rabbet.dask._exchange.MOST_PIECE_TASKS", 0)
    lists = pd.arrays.ArrowExtensionArray(pa.array([[at] for at in range(10_000)]))
    left, right = numbers(10_000).assign(v=lists), numbers(5_000, step=2)
    parts = cut(left, 3), right
    result = join(*parts, "k", how="left", placement="shuffle", npartitions=9).compute()
    assert result["v_right"].count() == 5_000
    assert sorted(rows(result[["k", "v"]])) == [(at, (at,)) for at in range(10_000)]


def test_empty_and_all_null_partitions_share_the_schema():
    first = pd.DataFrame({"k": [1], "p": pd.array(["p"], "string")})
    nulls = pd.DataFrame({"k": [2], "p": pd.arrays.ArrowExtensionArray(pa.nulls(1))})
    left, right = (
        frame_of([first, nulls, pd.DataFrame({"k": [], "p": []})]),
        pd.DataFrame({"k": [1]}),
    )
    whole = pd.DataFrame({"k": [1, 2], "p": pd.array(["p", N], "string")})
    result = join(left, right, "k", how="left", placement="shuffle", npartitions=8)
    assert_same(result, whole)
    assert_same(join(result, right, "k", how="anti"), whole[1:])


def test_the_other_operations():
    a, b = keyed([4, 4, 4, N, N, 6]).assign(i=1), keyed([4, N, 7]).assign(i=1)
    for name, arguments in [
        ("distinct", ()),
        ("aggregate", ("k0", {"n": ("i", "sum"), "kinds": ("i", "count_distinct")})),
        ("top_k", ("k0", 4)),
        ("difference", (b, True)),
    ]:
        result = getattr(rabbet.dask, name)(cut(a, 3), *arguments)
        assert_same(result, getattr(rabbet, name)(a, *arguments), context=name)


def test_a_join_of_frames_hashed_alike_moves_no_rows(client):
    left = partition_by(cut(numbers(200_000), 3), "k", 6).persist()
    right = partition_by(cut(numbers(100_000, step=3), 2), "k", 6).persist()
    wait([left, right])
    homes = [[client.who_has([f])[f.key] for f in futures_of(each.frame)] for each in (left, right)]
    assert len({workers[0] for workers in homes[0]}) == 2
    assert explain(left, right, "k").bytes_moved == 0
    sent, first = sent_by(client, lambda: join(left, right, "k"))
    assert sent == 0
    sent, second = sent_by(client, lambda: join(first, right, "k", how="semi"))
    assert (sent, len(second)) == (0, 66_667)


def test_a_replica_is_indexed_once_on_each_worker(client):
    def indexes():
        return {
            id(index)
            for each in rabbet.dask._broadcast._indexes.values()
            for index in each.values()
        }

    # Dask would otherwise drop a copy that lies idle between the joins.
    client.amm.stop()
    copy, rows = rabbet.dask.replicate(numbers(100)).persist(), cut(numbers(500), 2)
    hashed = partition_by(rows, "v", 6).persist()
    wait(hashed)
    assert len(join(hashed, copy, "k")) == 100
    first = client.run(indexes)
    assert len(join(hashed, copy, "k", how="anti")) == 400
    assert all(found and found <= first[worker] for worker, found in client.run(indexes).items())
    client.amm.start()


def test_tasks_keep_to_their_share_of_a_worker(client):
    options = client.submit(Share.of({}).options).result()
    assert options["threads"] == 1
    assert (
        options["spill_dir"] in client.run(lambda dask_worker: dask_worker.local_directory).values()
    )
    assert options["memory_limit"] == int(2**31 * 0.2 / 2)
    assert client.submit(Share.of({"threads": 2}).options).result()["threads"] == 2


def test_workers_spill_beyond_a_memory_limit(client):
    def watch():
        def profiled(*inputs, **arguments):
            with rabbet.profile() as plans:
                result = rabbet._join.join(*inputs, **arguments)
            profiled.plans += plans
            return result

        profiled.plans, rabbet.join = [], profiled

    def stop_watching():
        plans, rabbet.join = rabbet.join.plans, rabbet._join.join
        return [(plan.spilled_bytes, plan.peak_bytes) for plan in plans]

    # Sparse and out of order, so that only a hash table will do.
    left, right = (numbers(200_000, n * 1_000_003).sample(frac=1, random_state=n) for n in (1, 2))
    client.run(watch)
    try:
        options = {"placement": "shuffle", "npartitions": 2, "memory_limit": "1MiB"}
        found = join(cut(left, 2), cut(right, 2), "k", **options).compute()
    finally:
        joins = [each for plans in client.run(stop_watching).values() for each in plans]
    assert len(joins) == 2
    assert all(spilled > 0 and peak <= 2**20 for spilled, peak in joins)
    expected = left.merge(right, on="k", suffixes=("", "_right"), sort=True)
    assert found.sort_values("k", ignore_index=True).equals(expected)


class Fuse:
    """Kills the first worker that is sent one."""

    def __init__(self, marker, home=None):
        self.marker, self.home = marker, home or os.getpid()

    def __reduce__(self):
        return _arrive, (self.marker, self.home)


def _arrive(marker, home):
    if os.getpid() != home and not Path(marker).exists():
        Path(marker).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return Fuse(marker, home)


def test_a_worker_killed_during_the_shuffle_costs_no_rows(client, tmp_path):
    marker = str(tmp_path / "killed")
    left, right = numbers(40_000), numbers(30_000, step=2)
    # The fuses are made on the workers, so one goes off when split rows first change worker.
    armed = cut(left, 6).map_partitions(
        lambda frame: frame.assign(fuse=Fuse(marker)), meta=left[:0].assign(fuse=None)
    )
    result = placed(armed, cut(right, 6), "shuffle", on="k", how="full").drop(columns="fuse")
    found = result.compute().sort_values("k", ignore_index=True)
    assert Path(marker).exists()
    assert found.equals(
        rabbet.join(left, right, "k", how="full").sort_values("k", ignore_index=True)
    )
