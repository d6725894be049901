"""What only a process of its own can show: resident memory, signals, quotas and forks."""

import textwrap

from test_process import run

PRELUDE = """
import os, signal, threading, time
import numpy as np, pyarrow as pa, pytest, rabbet

def keys(rows, step=10_000):
    schema = pa.schema({"k": pa.int64()})
    columns = (np.arange(at, at + step) * 7919 for at in range(0, rows, step))
    batches = (pa.record_batch([column], schema=schema) for column in columns)
    return pa.RecordBatchReader.from_batches(schema, batches)

def status(name):
    with open("/proc/self/status") as lines:
        return next(int(line.split()[1]) << 10 for line in lines if line.startswith(name))
"""


def run_alone(script):
    run(PRELUDE + textwrap.dedent(script))


def test_resident_memory_stays_within_the_limit():
    run_alone("""
        def joined(rows):
            stream = rabbet.join_batches(keys(rows), keys(rows), "k", memory_limit="32MiB")
            return sum(map(len, stream))
        joined(100_000)
        rabbet.release_memory()
        before = status("VmRSS")
        assert joined(6_000_000) == 6_000_000
        assert status("VmHWM") - before < 1.1 * (32 << 20)
    """)


def test_two_aggregates_of_long_strings_stay_within_one_budget():
    run_alone("""
        from concurrent.futures import ThreadPoolExecutor
        budget = rabbet.MemoryBudget("16MiB")
        texts = pa.array(["x" * 5000] * 20)
        def groups(rows):
            batches = (pa.record_batch({"k": np.arange(at, at + 20), "s": texts})
                       for at in range(0, rows, 20))
            schema = pa.schema({"k": pa.int64(), "s": pa.string()})
            table = pa.RecordBatchReader.from_batches(schema, batches)
            result = rabbet.aggregate(table, "k", {"s": ("s", "max")}, batch_rows=20, budget=budget)
            return sum(map(len, result))
        groups(20)
        before = status("VmRSS")
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(groups, [20_000, 20_000])) == [20_000, 20_000]
        assert status("VmHWM") - before < 1.25 * budget.limit
    """)


def test_ctrl_c_interrupts_calls_that_would_never_end():
    run_alone("""
        copies = pa.table({"k": np.zeros(1_000_000, int), "n": np.arange(1_000_000)})
        for call in (
            lambda: rabbet.join_size(copies, copies, "k", where=[("n", "<", "n")]),
            lambda: next(rabbet.distinct(keys(1 << 60), batch_rows=10, memory_limit="1MiB")),
        ):
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            with pytest.raises(KeyboardInterrupt):
                call()
        assert rabbet.join_size(copies, copies, "n") == 1_000_000
    """)


def test_a_disk_quota_gives_a_clear_error():
    run_alone("""
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        before = os.listdir("/proc/self/fd")
        with pytest.raises(rabbet.OSError, match="cannot write a spill file.*File too large"):
            rabbet.join(keys(100_000), keys(100_000), "k", memory_limit="1MiB")
        assert os.listdir("/proc/self/fd") == before
        assert len(rabbet.join(keys(100_000), keys(100_000), "k")) == 100_000
    """)


def test_a_forked_child_cannot_harm_its_parents_stream():
    run_alone("""
        def start():
            return rabbet.join_batches(keys(200_000), keys(200_000), "k", memory_limit="1MiB")
        stream = start()
        first = len(next(stream))
        if os.fork() == 0:
            signal.alarm(60)
            with pytest.raises(rabbet.OSError, match="forked child"):
                stream.read_all()
            os._exit(len(start().read_all()) != 200_000)
        assert os.wait()[1] == 0
        assert first + len(stream.read_all()) == 200_000
    """)


def test_exit_is_clean_with_streams_half_read():
    run_alone("""
        stream = rabbet.join_batches(keys(200_000), keys(200_000), "k", memory_limit="1MiB")
        next(stream)
        exported = pa.RecordBatchReader.from_stream(stream)
    """)
