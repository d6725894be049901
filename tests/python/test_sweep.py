import dataclasses
import json

import numpy as np
import pyarrow as pa
import pytest

import rabbet


def choices(plan):
    return plan.backend, plan.strategy, plan.build, plan.distinct_prepass


@pytest.mark.parametrize("how", ["inner", "full", "semi", "not_in", "mark"])
def test_a_sweep_measures_every_candidate_and_marks_the_pick(how):
    workload = rabbet.Workload(how=how, left_rows=9000, right_rows=3000, density=0.5, hit_rate=0.5)
    join = workload.generate()._asdict()
    plan = rabbet.explain(**join)
    trials = rabbet.sweep(**join, repeats=1)
    assert sorted(map(choices, trials)) == sorted(map(choices, plan.candidates))
    assert [choices(trial) for trial in trials if trial.chosen] == [choices(plan)]
    assert {trial.rows for trial in trials} == {rabbet.join_size(**join)}
    seconds = [trial.seconds for trial in trials]
    assert seconds == sorted(seconds)
    assert json.loads(json.dumps(trials[0].to_dict()))["chosen"] == trials[0].chosen
    marked = [line.startswith("*") for line in str(trials).splitlines()[1:-1]]
    assert marked == [trial.chosen for trial in trials]


def test_hints_narrow_a_sweep():
    keys = {"key": np.arange(9000)}
    trials = rabbet.sweep(keys, keys, "key", build="left", exclude="direct", backends="cpu")
    assert {(trial.backend, trial.build) for trial in trials} == {("cpu", "left")}
    assert "direct" not in {trial.strategy for trial in trials}


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"repeats": 0}, rabbet.ValueError, "repeats"),
        ({"repeats": None}, rabbet.TypeError, "repeats"),
        ({"backends": ["tpu"]}, rabbet.ValueError, "unknown backend 'tpu'"),
        ({"backends": 1}, rabbet.TypeError, "backends"),
    ],
)
def test_a_sweep_refuses_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        rabbet.sweep({"key": [1]}, {"key": [1]}, "key", **options)


def test_a_workload_has_the_shape_asked_for():
    workload = rabbet.Workload(
        left_rows=4000, right_rows=600, key_type="text", key_columns=2, duplicates=3, hit_rate=0.25
    )
    left, right, on, how = workload.generate()
    assert (len(left), len(right), on, how) == (4000, 600, ["key_0", "key_1"], "inner")
    assert right.schema.names == [*on, "right_0"]
    assert left.schema.types == [pa.string(), pa.string(), pa.int64()]
    assert len(right.group_by(on).aggregate([])) == 200
    assert len(left.join(right, on, join_type="left semi")) == pytest.approx(1000, rel=0.1)


def test_every_parameter_reaches_the_generator():
    base = rabbet.Workload(left_rows=200, right_rows=100, key_type="text")
    changes = {
        "how": "semi", "left_rows": 7, "right_rows": 7, "key_type": "int32", "key_columns": 2,
        "text_length": 30, "density": 1, "key_shift": 8, "hit_rate": 0.5, "duplicates": 2,
        "skew": 1, "hot_share": 0.5, "null_share": 0.5, "order": "sorted", "payload_columns": 0,
        "seed": 2,
    }  # fmt: skip
    assert {*changes, "description"} == set(vars(base))
    assert base.generate() == base.generate()
    for name, value in changes.items():
        assert dataclasses.replace(base, **{name: value}).generate() != base.generate(), name


def test_the_catalogue_describes_its_workloads():
    catalogue = rabbet.workloads()
    assert catalogue["tiny"] == rabbet.Workload(left_rows=1000, right_rows=1000)
    assert catalogue["anti"].how == "anti"
    assert all(workload.description for workload in catalogue.values())


@pytest.mark.parametrize(
    ("parameters", "error", "message"),
    [
        ({"hit_rate": 2}, rabbet.ValueError, "hit_rate must be from 0 to 1"),
        ({"hit_rate": "all"}, rabbet.TypeError, "hit_rate must be a number"),
        ({"left_rows": -1}, rabbet.ValueError, "left_rows"),
        ({"key_type": "float"}, rabbet.ValueError, "unknown key type 'float'"),
    ],
)
def test_a_workload_refuses_bad_parameters(parameters, error, message):
    with pytest.raises(error, match=message):
        rabbet.Workload(**parameters).generate()


def test_a_sweep_tries_an_index():
    index = rabbet.Index({"key": np.arange(9000)}, "key")
    trials = rabbet.sweep({"key": [3, 5, -1]}, index, "key", repeats=1)
    assert {("index", 2), ("hash", 2)} <= {(trial.strategy, trial.rows) for trial in trials}
