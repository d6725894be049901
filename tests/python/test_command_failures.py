import gzip
import os
import signal
import stat
import subprocess
import threading
import time

import numpy as np
import pyarrow as pa
import pytest

from command import FORMATS, encode, fail, load, save, spawn, succeed

TABLE = pa.table({"id": np.arange(1000), "name": np.arange(1000).astype(str)})


@pytest.fixture
def good(tmp_path):
    return save(tmp_path / "good.parquet", TABLE)


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("", 2, "name the keys with --on"),
        ("--on nope", 1, "'nope'"),
        ("--on \x1b[2J", 1, r"'\x1b[2J'"),
        ("--on id --select nope", 1, "'nope'"),
        ("--on id --where id<nope", 1, "'nope'"),
        ("--on id --where id", 2, "--where needs"),
        ("--left-on id --right-on name", 1, "cannot compare"),
        ("--on id --how outer", 1, "choose from"),
        ("--on id --strategy index", 1, "strategy"),
        ("--on id --exclude hash,tree", 1, "'tree'"),
        ("--on id --memory-limit lots", 1, "2GiB"),
        ("--on id --threads nan", 2, "expected a count"),
        ("--on id --distinct-prepass maybe", 2, "auto, true or false"),
        ("--on id --frobnicate", 2, "'--frobnicate'"),
        ("--on id --workload tiny", 2, "two files or a workload"),
        ("--on id --workload huge", 2, "choose from tiny"),
    ],
)
@pytest.mark.parametrize("command", ["join", "sweep"])
def test_bad_flags_get_one_line(good, command, flags, status, cause):
    assert cause in fail(command, good, good, *flags.split(), status=status)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "is empty"),
        (b"\x89PNG\0\0", "neither Parquet nor Arrow"),
        (b'{"a": 1, "b": 2}', "neither Parquet nor Arrow"),
        *((encode(TABLE, kind)[:-900], "cannot read") for kind in FORMATS),
        (encode(pa.table({}), "arrow"), "has no columns"),
    ],
    ids=["missing", "empty", "image", "json", *FORMATS, "no columns"],
)
def test_a_bad_file_is_named(good, tmp_path, content, cause):
    path = tmp_path / "bad.parquet"
    if content is not None:
        path.write_bytes(content)
    complaint = fail("join", good, path, "--on", "id")
    assert cause in complaint
    assert str(path) in complaint


def test_a_folder_is_not_a_file(good, tmp_path):
    assert "directory" in fail("join", good, tmp_path, "--on", "id")
    assert "directory" in fail("join", good, good, "--on", "id", "--out", tmp_path)


def test_a_second_stream_after_the_first_is_refused(good, tmp_path):
    path = tmp_path / "two.arrows"
    path.write_bytes(encode(TABLE, "arrows") * 2)
    assert "more data follows" in fail("join", path, good, "--on", "id")
    with spawn("join", "-", good, "--on", "id") as process:
        assert b"more data follows" in process.communicate(path.read_bytes())[1]
        assert process.returncode == 1


def test_offsets_beyond_their_data_are_refused(good, tmp_path):
    sound = encode(TABLE, "arrow")
    offsets = np.arange(5, dtype=np.int32).tobytes()
    path = tmp_path / "bad.arrow"
    path.write_bytes(sound.replace(offsets, np.int32([0, 1, 2**30, 3, 4]).tobytes()))
    assert "cannot read" in fail("join", path, good, "--on", "name")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("it's $(touch owned).csv", b"id,name\n1,a\n"),
        ("new\nline\x1b.parquet", b"id\tname\n1\ta\n"),
        ("good.csv.gz", gzip.compress(b"id,name\n1,a\n", mtime=0)),
    ],
    ids=["quotes", "controls", "compressed"],
)
def test_csv_gets_a_command_that_converts_it(good, tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content)
    before = set(tmp_path.iterdir())
    _, command = fail("join", path, good, "--on", "id").split("convert it with: ")
    subprocess.run(["bash", "-c", command], check=True, cwd=tmp_path)
    (made,) = set(tmp_path.iterdir()) - before
    assert load(made).to_pylist() == [{"id": 1, "name": "a"}]


@pytest.mark.parametrize("kind", FORMATS)
def test_a_late_failure_leaves_the_folder_as_it_was(good, tmp_path, kind):
    long = pa.table({"id": np.arange(600_000) % 1000})
    cut = tmp_path / "cut.arrows"
    cut.write_bytes(encode(long, "arrows", 50_000)[:-100])
    old = save(tmp_path / f"old.{kind}", TABLE)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for out in (old, good, tmp_path / f"new.{kind}"):
        assert "cut.arrows" in fail("join", cut, good, "--on=id", "--build=right", "--out", out)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("kind", FORMATS)
def test_a_failure_does_not_finish_the_file_in_a_pipe(good, tmp_path, kind):
    cut, pipe, copy = tmp_path / "cut.arrows", tmp_path / "pipe", tmp_path / f"copy.{kind}"
    cut.write_bytes(encode(pa.table({"id": np.arange(600_000) % 1000}), "arrows", 50_000)[:-100])
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: copy.write_bytes(pipe.read_bytes()), daemon=True)
    reader.start()
    fail("join", cut, good, "--on=id", "--build=right", "--out", pipe, "--format", kind)
    reader.join()
    assert pipe.is_fifo()
    with pytest.raises(pa.ArrowInvalid):
        load(copy)


def test_out_may_name_an_input_and_keeps_its_links_and_permissions(good, tmp_path):
    few = save(tmp_path / "few.arrow", {"id": [3]})
    link = tmp_path / "link.parquet"
    link.symlink_to(good)
    good.chmod(0o640)
    succeed("join", good, few, "--on", "id", "--out", link)
    assert load(good).to_pylist() == [{"id": 3, "name": "3"}]
    assert link.is_symlink()
    assert stat.S_IMODE(good.stat().st_mode) == 0o640


def test_an_output_that_cannot_be_made_is_refused(good, tmp_path):
    join = "join", good, good, "--on", "id", "--out"
    assert "must end in" in fail(*join, tmp_path / "out.csv", status=2)
    assert "No such file" in fail(*join, tmp_path / "absent" / "out.arrow")
    either = pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])
    unions = save(tmp_path / "unions.arrow", {"id": [1], "either": either})
    complaint = fail("join", unions, good, "--on", "id", "--out", tmp_path / "out.parquet")
    assert "Parquet cannot hold column 'either'" in complaint


@pytest.mark.parametrize("flags", ["", "--out -", "--out - --format parquet"])
def test_a_closed_pipe_gets_one_line(flags):
    with spawn("join", "--left-rows", "99K", "--right-rows", "9", *flags.split()) as process:
        process.stdout.close()
        assert process.stderr.read() == b"rabbet: the output pipe was closed\n"
        assert process.wait() == 128 + signal.SIGPIPE


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_removes_the_unfinished_output(good, tmp_path, number):
    with spawn("join", "-", good, "--on", "id", "--out", tmp_path / "out.parquet") as process:
        process.stdin.write(encode(TABLE, "arrows")[:-8])  # With no end, the command waits.
        process.stdin.flush()
        while len(list(tmp_path.iterdir())) == 1 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert process.stderr.read().count(b"\n") == 1
    assert list(tmp_path.iterdir()) == [good]
