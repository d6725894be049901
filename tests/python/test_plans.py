"""Plans, profiles and run options."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pyarrow as pa
import pytest

import rabbet

LEFT = pa.table({"k": np.arange(50_000) % 20_000})
RIGHT = pa.table({"k": np.arange(10_000)})


def test_explain_gives_the_plan_that_join_runs():
    planned = rabbet.explain(LEFT, RIGHT, "k", how="semi")
    with rabbet.profile() as plans:
        result = rabbet.join(LEFT, RIGHT, "k", how="semi")
    (ran,) = plans
    assert (planned.strategy, planned.build) == (ran.strategy, ran.build)
    assert (planned.rows, planned.seconds, planned.peak_bytes) == (None, None, None)
    assert (ran.rows, ran.spilled_bytes) == (len(result), 0)
    assert ran.seconds > 0
    assert ran.reason in " ".join(str(ran).split())
    costs = [candidate.predicted_seconds for candidate in ran.candidates]
    assert costs == sorted(costs)


def test_a_plan_is_plain_data():
    plan = rabbet.explain(LEFT, RIGHT, "k")
    data = json.loads(json.dumps(plan.to_dict()))
    assert data["candidates"][0]["strategy"] == data["strategy"] == plan.strategy
    assert pickle.loads(pickle.dumps(plan)) == plan
    assert str(plan) == repr(plan)
    assert "Build" in str(plan)
    assert "Probe" in str(plan)


def test_hints_reach_the_planner():
    hints = {"backend": "cpu", "build": "left", "strategy": "hash", "distinct_prepass": True}
    assert hints.items() <= rabbet.explain(LEFT, RIGHT, "k", how="semi", **hints).to_dict().items()
    for exclude in ("direct", ["direct"]):
        plan = rabbet.explain(LEFT, RIGHT, "k", exclude=exclude, build="auto", threads=None)
        assert "direct" not in {candidate.strategy for candidate in plan.candidates}
    for bloom_filter in (False, True):
        assert rabbet.join_size(LEFT, RIGHT, strategy="hash", bloom_filter=bloom_filter) == 30_000


@pytest.mark.parametrize("limit", [2**31, np.int64(2**31), "2GiB", "1.5 gb", "900M", "2000000000"])
def test_sizes_are_bytes_or_text(limit):
    with rabbet.profile() as plans:
        assert rabbet.join_size(LEFT, RIGHT, memory_limit=limit) == 30_000
    assert plans[0].spilled_bytes == 0


def test_profiles_nest():
    with rabbet.profile() as outer:
        rabbet.distinct(LEFT)
        with rabbet.profile() as inner:
            rabbet.join_indices(LEFT, RIGHT)
            rabbet.explain(LEFT, RIGHT, "k")
        with pytest.raises(rabbet.KeyError), rabbet.profile() as failed:
            rabbet.join(LEFT, RIGHT, "absent")
        rabbet.join(LEFT, RIGHT, "k", how="anti")
    rabbet.distinct(LEFT)
    assert [plan.rows for plan in outer] == [20_000, 30_000, 20_000]
    assert inner == outer[1:2]
    assert failed == []


def test_each_thread_has_its_own_profile():
    together = Barrier(4)

    def rows_seen(rows):
        with rabbet.profile() as plans:
            together.wait()
            for _ in range(5):
                rabbet.join(LEFT.slice(0, rows), RIGHT, "k")
            together.wait()
        return [plan.rows for plan in plans]

    with rabbet.profile() as main, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rows_seen, range(4))) == [[rows] * 5 for rows in range(4)]
    assert main == []


def test_backends_say_why_they_cannot_be_used():
    statuses = rabbet.backends()
    assert statuses["cpu"].available
    assert all(status.detail for status in statuses.values())
    if not statuses["cuda"]:
        with pytest.raises(rabbet.Error, match=r"(?i)cuda"):
            rabbet.join(LEFT, RIGHT, "k", backend="cuda")
