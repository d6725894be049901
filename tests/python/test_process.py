"""Importing, forking, threads and exit, each in an interpreter of its own."""

import subprocess
import sys
import textwrap


def run(script):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", textwrap.dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")


def test_importing_rabbet_imports_no_data_library():
    run("""
        import sys, rabbet
        assert not {"numpy", "pandas", "polars", "pyarrow"} & set(sys.modules)
        assert all(part.isdigit() for part in rabbet.__version__.split("."))
    """)


def test_a_forked_child_can_join():
    run("""
        import os, signal, numpy as np, rabbet
        keys = np.random.default_rng(1).permutation(1_000_000) * 7919
        def check():
            for build in ("left", "right"):
                left, right = rabbet.join_indices(keys, keys[::2], build=build, strategy="hash")
                assert len(left) == 500_000 and np.array_equal(left, 2 * right)
        check()
        if os.fork() == 0:
            signal.alarm(60)
            check()
            os._exit(0)
        assert os.wait()[1] == 0
        rabbet.release_memory()
        check()
    """)


def test_other_threads_run_while_a_stream_is_read():
    run("""
        import concurrent.futures, numpy as np, pyarrow as pa, rabbet
        schema = pa.schema({"k": pa.int64()})
        def batch(i):
            # Only the join keeps this NumPy memory alive, and freeing it needs the GIL.
            return pa.record_batch([np.arange(i * 50_000, (i + 1) * 50_000)], schema=schema)
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            def reader():
                batches = (pool.submit(batch, i).result() for i in range(8))
                return pa.RecordBatchReader.from_batches(schema, batches)
            assert len(rabbet.join(reader(), reader(), "k")) == 400_000
    """)


def test_exit_is_clean_with_results_alive_and_joins_running():
    run("""
        import threading, numpy as np, polars as pl, pyarrow as pa, rabbet
        table = pa.table({"k": np.arange(100_000)})
        kept = [rabbet.join(t, table, "k") for t in (table, pl.DataFrame(table), {"k": [1]})]
        unread = kept[-1].__arrow_c_stream__()
        started = threading.Event()
        frame = pl.DataFrame({"k": np.arange(100_000) * 7919})
        def spin():
            with rabbet.profile():
                while True:
                    rabbet.join_size(frame, frame)
                    started.set()
        threading.Thread(target=spin, daemon=True).start()
        started.wait()
    """)
