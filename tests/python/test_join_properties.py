"""Random schemas, layouts and options against the reference."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import generators
import rabbet
import reference
from paths import check_join, every_path, numbered


def can_merge(a, b):
    """Whether some type is sure to hold every value of both."""
    exact = [generators.INTEGERS, generators.FLOATS, generators.STRINGS, generators.BINARIES]
    return a == b or b == pa.null() or any(a in group and b in group for group in exact)


@st.composite
def joins(draw, how):
    """Two tables, and the arguments that say what their join means."""
    left, right = {"v": draw(generators.payload_types)}, {"v": draw(generators.payload_types)}
    left_on, right_on, where = [], [], []
    for at in range(draw(st.sampled_from([1, 1, 2, 3]))):
        a, b = draw(generators.comparable_types())
        shared = draw(st.booleans()) and (how not in ("right", "full") or can_merge(a, b))
        left_on.append(f"k{at}")
        right_on.append(f"k{at}" if shared else f"r{at}")
        left[left_on[-1]], right[right_on[-1]] = a, b
    for at in range(draw(st.sampled_from([0, 0, 1, 2]))):
        left[f"a{at}"], right[f"b{at}"] = draw(generators.comparable_types())
        where.append((f"a{at}", draw(st.sampled_from(list(reference.COMPARISONS))), f"b{at}"))
    arguments = dict(left_on=left_on, right_on=right_on, how=how, where=where)
    arguments["nulls_equal"] = draw(st.booleans())
    return draw(generators.tables(left)), draw(generators.tables(right)), arguments


runs = st.fixed_dictionaries(
    {},
    optional={
        "threads": st.sampled_from([1, 2]),
        "simd": st.sampled_from(rabbet.instruction_sets()),
    },
)


@pytest.mark.parametrize("how", reference.KINDS)
@given(st.data(), st.sampled_from(["any", "left"]), runs)
def test_join(how, data, order, run):
    left, right, arguments = data.draw(joins(how))
    arguments["suffix"] = data.draw(st.sampled_from(["_right", " (2)"]))
    if data.draw(st.booleans()):
        names, _ = reference.join(left.slice(0, 0), right.slice(0, 0), **arguments)
        arguments["select"] = data.draw(st.lists(st.sampled_from(names), min_size=1, unique=True))
    result = check_join(left, right, order, run, **arguments)
    for name in set(result.column_names) & {"v", "a0"}:
        assert result[name].type == left[name].type


@pytest.mark.parametrize("how", reference.KINDS[:-1])
@given(st.data(), runs)
def test_indices_size_and_isin(how, data, run):
    left, right, arguments = data.draw(joins(how))
    meaning = {name: value for name, value in arguments.items() if name != "how"}
    matrix = reference.verdicts(left, right, **meaning)
    expected = reference.pairs(matrix, len(right), how)
    for hints in every_path(left, right, **arguments):
        assert rabbet.join_size(left, right, **arguments, **hints, **run) == len(expected), hints
        i, j = rabbet.join_indices(left, right, order="left", **arguments, **hints, **run)
        assert (j is None) == (how in reference.FILTERS)
        j = [None] * len(i) if j is None else j.to_pylist()
        assert list(zip(i.to_pylist(), j, strict=True)) == expected, hints
        if how == "semi":
            found = rabbet.isin(left, right, **meaning, **hints, **run)
            assert found.to_pylist() == [True in row for row in matrix], hints


@given(st.data(), st.sampled_from(["1:1", "1:m", "m:1"]), st.sampled_from(reference.KINDS[:4]))
def test_validate_fails_exactly_when_a_key_repeats(data, validate, how):
    kind = data.draw(generators.key_types)
    left, right = (
        data.draw(generators.tables({"k": kind})).slice(0, data.draw(st.integers(0, 4)))
        for _ in range(2)
    )

    def repeats(table):
        keys = [key for key in reference.values(table["k"]) if key is not None]
        return len(set(keys)) < len(keys)

    if (validate[0] == "1" and repeats(left)) or (validate[-1] == "1" and repeats(right)):
        for hints in every_path(left, right, on="k", how=how):
            with pytest.raises(rabbet.ValueError, match="rows"):
                rabbet.join(left, right, "k", how=how, validate=validate, **hints)
    else:
        check_join(left, right, run={"validate": validate}, on="k", how=how)


@given(st.data(), st.sampled_from(["semi", "anti"]), st.booleans())
def test_no_keys_is_an_uncorrelated_exists(data, how, conditional):
    a, b = data.draw(generators.comparable_types())
    left, right = data.draw(generators.tables({"a": a})), data.draw(generators.tables({"b": b}))
    where = [("a", data.draw(st.sampled_from(list(reference.COMPARISONS))), "b")] * conditional
    _, expected = reference.join(left, right, [], how=how, where=where)
    assert reference.rows(rabbet.join(left, right, [], how=how, where=where)) == expected


@given(st.data(), runs)
def test_distinct(data, run):
    keys = {f"k{at}": data.draw(generators.key_types) for at in range(data.draw(st.integers(1, 3)))}
    table = data.draw(generators.tables({**keys, "v": data.draw(generators.payload_types)}))
    for source, on in ((table, list(keys)), (table.select(list(keys)), None)):
        result = rabbet.distinct(source, on, **run)
        result.validate(full=True)
        assert result.schema == source.schema
        assert reference.rows(result) == reference.distinct(source, on)


@pytest.mark.parametrize("keys", [5, 8, 12])
def test_marks_on_many_keys_with_scattered_nulls(keys):
    rng = np.random.default_rng(keys)
    left, right = (
        numbered(
            *(pa.array(rng.integers(0, 3, 40), mask=rng.random(40) < 0.25) for _ in range(keys))
        )
        for _ in range(2)
    )
    check_join(left, right, on=left.column_names[:-1], how="mark")
