import builtins
import pickle

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rabbet

LEFT = pa.table({"k": [1, 7, 7], "text": ["a", "b", "c"], "items": [[1], [2], [3]]})
RIGHT = pa.table({"k": [7, 8], "n": [1, 2]})


@pytest.mark.parametrize(
    "name", ["ValueError", "KeyError", "TypeError", "OverflowError", "MemoryError", "OSError"]
)
def test_errors_are_built_ins_too_and_can_be_pickled(name):
    error = pickle.loads(pickle.dumps(getattr(rabbet, name)("no column 'k'")))
    assert isinstance(error, rabbet.Error)
    assert isinstance(error, getattr(builtins, name))
    assert str(error) == "no column 'k'"
    assert type(type(error).__new__(type(error))) is type(error)


def test_a_star_import_leaves_the_built_ins_alone():
    names = {}
    exec("from rabbet import *", names)
    assert "join" in names
    assert not set(names) & set(dir(builtins))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"on": None}, rabbet.ValueError, "key"),
        ({"on": "id"}, rabbet.KeyError, "'id'"),
        ({"on": "text"}, rabbet.KeyError, "right.*'text'|'text'.*right"),
        ({"on": []}, rabbet.ValueError, "semi"),
        ({"left_on": "k"}, rabbet.ValueError, "left_on"),
        ({"on": None, "left_on": ["k", "text"], "right_on": "k"}, rabbet.ValueError, "right_on"),
        ({"on": None, "left_on": "text", "right_on": "n"}, rabbet.TypeError, "'text'.*'n'"),
        ({"on": None, "left_on": "items", "right_on": "n"}, rabbet.TypeError, "'items'"),
        ({"how": "outer"}, rabbet.ValueError, "'outer'.*'full'"),
        ({"how": None}, rabbet.TypeError, "how must be text, not None"),
        ({"where": ("k", "<", "n")}, rabbet.TypeError, "where must be a list"),
        ({"where": [("k", "=", "n")]}, rabbet.ValueError, "'='.*'=='"),
        ({"where": [("k", "<", "m")]}, rabbet.KeyError, "'m'"),
        ({"where": [("text", "<", "n")]}, rabbet.TypeError, "'text'.*'n'"),
        ({"nulls_equal": "no"}, rabbet.TypeError, "nulls_equal must be True or False"),
        ({"validate": "1:1"}, rabbet.ValueError, "k = 7 in rows 1, 2"),
        ({"validate": "one"}, rabbet.ValueError, "'one'.*'1:1'"),
        ({"order": "right"}, rabbet.ValueError, "'right'.*'any'"),
        ({"select": []}, rabbet.ValueError, "select"),
        ({"select": ["absent"]}, rabbet.KeyError, "'absent'"),
        ({"thread": 2}, rabbet.TypeError, "unknown option 'thread'.*threads"),
        ({"threads": "2"}, rabbet.TypeError, "threads must be an integer, not '2'"),
        ({"threads": True}, rabbet.TypeError, "threads must be an integer"),
        ({"threads": -1}, rabbet.ValueError, "threads must be from 1"),
        ({"build": "small"}, rabbet.ValueError, "'small'.*'left'"),
        ({"strategy": 3}, rabbet.TypeError, "strategy must be text"),
        ({"strategy": "index"}, rabbet.ValueError, "(?i)index"),
        ({"strategy": "hash", "exclude": ["hash"]}, rabbet.ValueError, "exclude"),
        ({"exclude": 3}, rabbet.TypeError, "exclude must be a list"),
        ({"distinct_prepass": "yes"}, rabbet.TypeError, "'auto', True or False"),
        ({"memory_limit": 1.5}, rabbet.TypeError, "memory_limit must be a number of bytes"),
        *(
            ({"memory_limit": size}, rabbet.ValueError, "memory_limit must be")
            for size in ("lots", "2 GiBs", "-1GB", "", "nan", "1e30", 0, -5)
        ),
    ],
    ids=str,
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        rabbet.join(LEFT, RIGHT, **{"on": "k", **arguments})


@pytest.mark.parametrize(
    ("right", "message"),
    [
        (None, "right must be .* not NoneType"),
        (pa.array([1]), "right must be .* not pyarrow.Int64Array"),
        (pl.LazyFrame({"k": [1]}), "collect"),
        ({"k": 3}, "column 'k' must be an array"),
    ],
)
def test_what_is_no_table_is_refused(right, message):
    with pytest.raises(rabbet.TypeError, match=message):
        rabbet.join(LEFT, right, "k")


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(rabbet.ValueError, match="'v'"):
        rabbet.join({"k": [1, 2], "v": [1]}, RIGHT, "k")


def test_a_failing_stream_gives_its_cause():
    def batches():
        yield from RIGHT.to_batches()
        raise RuntimeError("the disk is gone")

    with pytest.raises(rabbet.OSError, match="the disk is gone"):
        rabbet.join(LEFT, pa.RecordBatchReader.from_batches(RIGHT.schema, batches()), "k")


def test_a_key_that_is_not_text_can_stand_in_a_message():
    table = pa.table({"k": [b"\xff\xfe"] * 2})
    with pytest.raises(rabbet.ValueError, match="rows 0, 1"):
        rabbet.join(table, table, "k", validate="1:1")


@pytest.mark.parametrize(
    "call",
    [
        lambda: rabbet.union([1], [1], all=True, strategy="hash"),
        lambda: rabbet.aggregate({"a": [1]}, [], {"n": (None, "count")}, strategy="direct"),
        lambda: rabbet.Index([1], strategy="merge"),
        lambda: rabbet.Index([1]).lookup(1, exclude=["index"]),
    ],
)
def test_a_strategy_is_never_ignored(call):
    with pytest.raises(rabbet.ValueError, match="strateg"):
        call()


def test_a_lookup_too_large_to_hold_is_refused_with_its_size():
    keys = [7] * 10_000
    with pytest.raises(rabbet.MemoryError, match=r"at least [\d,]+ rows"):
        rabbet.Index(keys).lookup(keys, memory_limit="16MiB")


@pytest.mark.parametrize("make", [pa.table, pl.DataFrame, lambda data: pa.table(data).to_reader()])
def test_a_name_with_a_nul_is_never_cut(make):
    with pytest.raises(rabbet.ValueError, match=r"NUL.*a\\x00b"):
        rabbet.distinct(make({"k": [1], "a\0b": [2]}))


def test_a_name_with_a_nul_is_kept_or_refused_on_the_way_out():
    frame, keys = pd.DataFrame({"k": [1], "a\0b": [2]}), pa.table({"k": [1]})
    assert rabbet.join(frame, keys, "k").columns.tolist() == ["k", "a\0b"]
    assert rabbet.join(pa.table(frame), keys, "k", select="k") == keys
    nested = pa.array([[{"a\0b": 2}]])
    for call in (
        lambda: rabbet.join(keys, frame, "k"),
        lambda: rabbet.join(pl.DataFrame(keys), frame, "k"),
        lambda: rabbet.join_batches(frame, keys, "k").read_all(),
        lambda: rabbet.join(keys, keys.append_column("v", nested), "k"),
        lambda: rabbet.join(keys, {"k": [1], "v": nested}, "k"),
    ):
        with pytest.raises(rabbet.ValueError, match=r"a\\x00b"):
            call()
    with pytest.raises(rabbet.KeyError, match=r"'a\\x00c'; it has"):
        rabbet.distinct(frame, "a\0c")


def test_a_dict_of_keys_is_not_taken_for_its_left_names():
    with pytest.raises(rabbet.TypeError, match="left_on"):
        rabbet.join(LEFT, RIGHT, {"k": "n"})
