import datetime
import decimal
import json

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

import rabbet
from command import FORMATS, call, encode, load, save, spawn, succeed

LEFT = pa.table({"id": [1, 2, 2, None, 5], "v": [10, 20, 30, 40, 50], "a,b": list("abcde")})
RIGHT = pa.table({"id": [2, None, 5, 7], "v": [25, 0, 99, 0], "a<b": [1, 2, 3, 4]})


@pytest.fixture
def files(tmp_path):
    return save(tmp_path / "l.parquet", LEFT, 2), save(tmp_path / "r.arrow", RIGHT, 3)


@pytest.mark.parametrize("source", FORMATS)
@pytest.mark.parametrize("target", FORMATS)
def test_formats_are_told_by_content_and_keep_types(tmp_path, source, target):
    left = pa.table(
        {
            "id": pa.array([1, 2, 3], pa.int16()),
            "at": pa.array([1, None, 3], pa.timestamp("ns", "Europe/Paris")),
            "price": [decimal.Decimal("1.50"), None, decimal.Decimal("2.25")],
            "tags": pa.array([["a"], [], None], pa.large_list(pa.string())),
            "kind": pa.array(["x", "y", "x"]).dictionary_encode(),
        }
    )
    right = pa.table({"id": [3, 1], "big": pa.array([2**64 - 1, 0], pa.uint64())})
    paths = tmp_path / "left.csv", tmp_path / "right"
    for path, table in zip(paths, (left, right), strict=True):
        path.write_bytes(encode(table, source, 2))
    out = tmp_path / f"out.{target}"
    said = succeed("join", *paths, "--on", "id", "--how", "left", "--order", "left", "--out", out)
    assert said == f"wrote 3 rows to {out}\n"
    expected = rabbet.join(left, right, "id", how="left", order="left")
    assert load(out).schema == expected.schema
    assert load(out).to_pylist() == expected.to_pylist()


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        *(
            (f"--on id --how {how}", {"on": "id", "how": how})
            for how in ["inner", "left", "right", "full", "semi", "anti", "not_in", "mark"]
        ),
        ("--on id,v --how full", {"on": ["id", "v"], "how": "full"}),
        ("--on id --on v --how anti", {"on": ["id", "v"], "how": "anti"}),
        ("--on= --how semi", {"on": [], "how": "semi"}),
        ("--left-on id --right-on a<b", {"left_on": "id", "right_on": "a<b"}),
        ("--on id --nulls-equal --suffix _r", {"on": "id", "nulls_equal": True, "suffix": "_r"}),
        ("--on id --where v<=v", {"on": "id", "where": [("v", "<=", "v")]}),
        ("--on id --where id>a<b", {"on": "id", "where": [("id", ">", "a<b")]}),
        ("--on id --select v_right", {"on": "id", "select": ["v_right"]}),
        ("--on id --select a,b --select id,v", {"on": "id", "select": ["a,b", "id", "v"]}),
        ("--on id --validate m:1 --threads 1 --batch-rows 1 --simd scalar", {"on": "id"}),
    ],
)
def test_flags_mean_what_the_arguments_of_join_do(files, tmp_path, flags, options):
    out = tmp_path / "out.arrow"
    succeed("join", *files, *flags.split(), "--order", "left", "--out", out)
    assert load(out) == rabbet.join(LEFT, RIGHT, order="left", **options)


def test_files_may_stand_among_the_flags(files):
    assert "3 rows" in succeed("join", files[0], "--on", "id", files[1])


@pytest.mark.parametrize("kind", FORMATS)
def test_an_empty_result_has_its_columns(files, tmp_path, kind):
    nothing = save(tmp_path / f"none.{kind}", {"id": pa.array([], pa.dictionary("int8", "utf8"))})
    succeed("join", nothing, nothing, "--on", "id", "--out", tmp_path / f"out.{kind}")
    assert load(tmp_path / f"out.{kind}").schema == load(nothing).schema
    assert len(load(tmp_path / f"out.{kind}")) == 0


@pytest.mark.parametrize("kind", FORMATS)
def test_dictionaries_may_differ_between_batches(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("rabbet._cli.overlap.GROUP_ROWS", 50_000)
    rows = np.arange(150_000)
    parts = [pa.array(part.astype(str)).dictionary_encode() for part in np.split(rows // 999, 3)]
    nested = [pa.StructArray.from_arrays([part], ["inner"]) for part in parts]
    table = pa.table({"id": rows, "word": pa.chunked_array(parts), "in": pa.chunked_array(nested)})
    left, right = save(tmp_path / "l.arrows", table), save(tmp_path / "r.arrow", {"id": rows})
    out = tmp_path / f"out.{kind}"
    succeed("join", left, right, "--on", "id", "--build", "right", "--order", "left", "--out", out)
    plain = pa.schema({"id": "int64", "word": "utf8", "in": pa.struct({"inner": pa.utf8()})})
    assert load(out).schema == table.schema
    assert load(out).cast(plain) == table.cast(plain)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("limit", ["4MiB", "1GiB"])
def test_an_ordered_dictionary_keeps_its_order(tmp_path, kind, limit):
    rows = np.arange(200_000)
    levels = pa.array(["unused", "low", "middle", "high"])
    sizes = pa.DictionaryArray.from_arrays(3 - rows // 70_000, levels, ordered=True)
    path = save(tmp_path / f"in.{kind}", {"id": rows, "size": sizes}, 50_000)
    out = tmp_path / f"out.{kind}"
    succeed("join", path, path, "--on", "id", "--memory-limit", limit, "--out", out)
    for name in ("size", "size_right"):
        for chunk in load(out)[name].chunks:
            assert (chunk.type.ordered, chunk.dictionary) == (True, levels)


@pytest.mark.parametrize("threads", [1, 4])
def test_row_groups_from_several_threads_make_one_sound_file(tmp_path, monkeypatch, threads):
    monkeypatch.setattr("rabbet._cli.overlap.GROUP_ROWS", 300)
    monkeypatch.setattr("pyarrow.cpu_count", lambda: threads)
    rows = range(6000)
    table = pa.table(
        {
            "id": rows,
            "text": [None if at % 7 == 0 else "x" * (at % 200) for at in rows],
            "nested": [[{"half": at / 2, "odd": at % 2 == 1}] * (at % 3) for at in rows],
        }
    )
    left = save(tmp_path / "l.parquet", table, 700)
    right, out = save(tmp_path / "r.arrow", {"id": rows}, 100), tmp_path / "out.parquet"
    succeed("join", left, right, "--on=id", "--order=left", "--batch-rows=100", "--out", out)
    assert parquet.read_metadata(out).num_row_groups >= 15
    assert load(out) == table
    assert pl.read_parquet(out).equals(pl.from_arrow(table))
    late = duckdb.sql(
        "from read_parquet(?, file_row_number=true) where id > 5990", params=[str(out)]
    )
    assert late.fetchall() == [(*row.values(), row["id"]) for row in table[5991:].to_pylist()]


def test_parquet_has_dictionaries_where_they_pay(tmp_path):
    rows = np.arange(300_000)
    path = save(tmp_path / "in.arrow", {"id": rows, "few": rows % 50_000})
    succeed("join", path, path, "--on=id", "--how=semi", "--out", tmp_path / "out.parquet")
    group = parquet.read_metadata(tmp_path / "out.parquet").row_group(0)
    assert [group.column(at).has_dictionary_page for at in (0, 1)] == [False, True]


def test_a_process_of_its_own_does_the_same_without_numpy(tmp_path):
    table = {"id": [1], "half": np.float16([1.5]), "at": [[datetime.datetime(2020, 1, 1)]]}
    path = save(tmp_path / "in.parquet", table)
    for flags in ([], ["--out", tmp_path / "out.parquet"]):
        out, err = spawn("join", path, path, "--on=id", *flags).communicate()
        expected = succeed("join", path, path, "--on=id", *flags)
        assert (out.decode(), err) == (expected, b"")
    assert b"* cpu" in spawn("sweep", "--workload=tiny", "--repeats=1").communicate()[0]


def test_parquet_says_which_types_it_changes(tmp_path):
    table = pa.table({"id": [1], "at": pa.array([5], pa.timestamp("s"))})
    path, out = save(tmp_path / "in.arrow", table), tmp_path / "out.parquet"
    outcome = call("join", path, path, "--on", "id", "--how", "semi", "--out", out)
    assert outcome.status == 0
    assert "'at' (timestamp[s]) as timestamp[ms]" in outcome.err
    assert load(out).to_pylist() == table.to_pylist()


@pytest.mark.parametrize("command", ["join", "sweep"])
def test_columns_that_are_not_needed_are_not_read(files, tmp_path, command):
    path = save(tmp_path / "damaged.parquet", LEFT)
    start = parquet.read_metadata(path).row_group(0).column(1).dictionary_page_offset
    with path.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 20)
    assert call(command, path, files[1], "--on", "id").status == 1
    assert "3 rows" in succeed(command, path, files[1], "--on", "id", "--select", "v_right")
    assert "2 rows" in succeed(command, files[1], path, "--on", "id", "--how", "semi")


def test_a_dotted_name_is_not_a_path(tmp_path):
    table = {"a": [{"b": 1, "c": 2}], "a.b": [7], "id": [1]}
    path, out = save(tmp_path / "in.parquet", table), tmp_path / "out.arrow"
    succeed("join", path, path, "--on", "id", "--select", "a.b,a_right", "--out", out)
    assert load(out).to_pylist() == [{"a.b": 7, "a_right": {"b": 1, "c": 2}}]


def test_the_preview_shows_the_first_rows_and_counts_all(files):
    shown = succeed("join", *files, "--on=id", "--how=left", "--order=left", "--head=2")
    assert shown.splitlines() == [
        "   id      v  a,b     v_right    a<b",
        "int64  int64  string    int64  int64",
        "-----  -----  ------  -------  -----",
        "    1     10  a          null   null",
        "    2     20  b            25      1",
        "...",
        "5 rows, 5 columns",
    ]


def test_the_preview_shows_text_as_text_and_values_beyond_python(tmp_path):
    table = {
        "id": [1],
        "[bold]\x1b[31m": ["[/x]\x1b]0;t\x07\n\u202e"],
        "far": pa.array([2**31 - 1], pa.date32()),
        "days": pa.array([[2**31 - 1]], pa.list_(pa.date32())),
        "day": [datetime.date(2020, 2, 29)],
    }
    path = save(tmp_path / "in.arrow", table)
    shown = succeed("join", path, path, "--on", "[bold]\x1b[31m", "--how", "semi", "--explain")
    assert r"[bold]\x1b[31m" in shown
    assert r"[/x]\x1b]0;t\x07\n\u202e" in shown
    assert "2020-02-29" in shown
    assert shown.replace("\n", "").isprintable()


def test_a_join_spills_under_a_limit(tmp_path):
    flags = ["--left-rows", "400K", "--right-rows", "0.4M", "--memory-limit", "4MiB", "--explain"]
    shown = succeed("join", *flags, "--spill-dir", tmp_path, "--head", "0")
    assert "400,000 rows, 3 columns" in shown
    assert "Partitioned inner join" in shown


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("strategy", ["hash", "merge"])
def test_the_plan_shown_after_writing_is_the_joins(tmp_path, kind, strategy):
    path, out = save(tmp_path / "in.arrow", {"id": [1, 2]}), tmp_path / f"out.{kind}"
    shown = succeed(
        "join", path, path, "--on=id", "--strategy", strategy, "--explain", "--out", out
    )
    assert f"inner join (cpu, {strategy}" in shown


@pytest.mark.parametrize("kind", FORMATS)
def test_views_are_read_and_written(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("pyarrow.cpu_count", lambda: 2)
    table = pa.table({"id": [1, 2], "text": pa.array(["x" * 30, None], pa.string_view())})
    path, out = save(tmp_path / "in.arrow", table), tmp_path / f"out.{kind}"
    succeed("join", path, path, "--on=id", "--how=semi", "--out", out)
    assert load(out) == table


def test_a_merge_can_be_forced(tmp_path):
    path = save(tmp_path / "sorted.parquet", {"id": np.arange(5000)}, 1000)
    shown = succeed("join", path, path, "--on", "id", "--strategy", "merge", "--explain")
    assert "5,000 rows" in shown
    assert "merge" in shown.lower()


def test_flags_alter_a_named_workload(tmp_path):
    flags = ["--workload", "tiny", "--right-rows", "50", "--hit-rate", "0.5", "--how", "anti"]
    succeed("join", *flags, "--row-order", "sorted", "--out", tmp_path / "out.arrow")
    workload = rabbet.Workload(
        how="anti", left_rows=1000, right_rows=50, hit_rate=0.5, order="sorted"
    )
    assert load(tmp_path / "out.arrow") == rabbet.join(**workload.generate()._asdict())


def test_progress_goes_to_standard_error(files):
    outcome = call("join", *files, "--on", "id", "--progress")
    assert "9 rows read" in outcome.err
    assert outcome.out == succeed("join", *files, "--on", "id")


def test_sweep_prints_a_table_or_json(files):
    lines = succeed("sweep", *files, "--on", "id", "--how", "semi").splitlines()
    assert "predicted time" in lines[0]
    assert sum(line.startswith("* cpu") for line in lines) == 1
    trials = json.loads(succeed("sweep", "--workload", "tiny", "--backend", "cpu", "--json"))
    assert {trial["build"] for trial in trials} == {"left", "right"}
    assert [trial["chosen"] for trial in trials].count(True) == 1
    for trial in trials:
        assert {"strategy", "distinct_prepass", "seconds", "peak_bytes"} < set(trial)
        assert (trial["backend"], trial["rows"]) == ("cpu", 1000)


def test_info_names_what_can_be_used():
    shown = succeed("info")
    for word in [rabbet.__version__, *rabbet.instruction_sets(), *rabbet.workloads(), "cuda"]:
        assert word in shown


@pytest.mark.parametrize("command", ["join", "sweep"])
def test_every_option_has_a_flag(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        rabbet._cli.main([command, "--help"])
    shown = capsys.readouterr().out
    for name in set(rabbet._join.JoinArguments.__annotations__) - {"budget"}:
        assert f"--{name.replace('_', '-')}" in shown


def test_streams_pass_through_pipes(files):
    process = spawn("join", "-", files[1], "--on", "id", "--order", "left", "--out", "-")
    out, err = process.communicate(encode(LEFT, "arrows", 2))
    assert (process.returncode, err) == (0, b"wrote 3 rows to standard output\n")
    assert pa.ipc.open_stream(out).read_all() == rabbet.join(LEFT, RIGHT, "id", order="left")
