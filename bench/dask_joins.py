"""rabbet.dask against Dask's own merge, on a cluster of worker processes on loopback.

`speed` times joins of persisted frames, from the call until the result is persisted.
`bytes` sets the bytes that `explain` expects beside those that the workers send each other.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster, get_task_stream, wait

import rabbet

Run = Callable[[], Any]


@contextmanager
def start_cluster(workers: int, memory: str) -> Iterator[Any]:
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=40,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def make_partition(at: int, rows: int, parts: int, keys: int | None, payload: str) -> Any:
    """Sparse 64-bit keys: each once, or drawn at random from the first `keys`."""
    random, count = np.random.default_rng([at, rows]), rows // parts
    numbers = random.integers(keys, size=count) if keys else random.permutation(count) * parts + at
    sparse = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return pd.DataFrame({"k": sparse.view(np.int64), payload: numbers})


def make_frame(rows: int, parts: int, payload: str, keys: int | None = None) -> Any:
    make = partial(make_partition, rows=rows, parts=parts, keys=keys, payload=payload)
    return kept(dd.from_map(make, range(parts), meta={"k": "int64", payload: "int64"}))


def kept(frame: Any) -> Any:
    frame = frame.persist()
    wait(frame)
    return frame


def bytes_sent_by(run: Run, client: Any) -> int:
    def total() -> int:
        return sum(
            client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values()
        )

    before = total()
    kept(run())
    return total() - before


def checksum(frame: Any) -> list[int]:
    return [len(frame), *frame.drop(columns="k").sum().compute()]


def best_time(run: Run, answer: list[int], repeats: int) -> tuple[float, Counter[str]]:
    """The least time after a checked run, and that run's seconds of computing and transferring."""
    if (found := checksum(kept(run()))) != answer:
        raise SystemExit(f"wrong answer: {found}, not {answer}")
    timings = []
    for _ in range(repeats):
        time.sleep(0.6)  # Dask frees the last result in the background.
        with get_task_stream() as stream:
            start = time.perf_counter()
            result = kept(run())
            seconds = time.perf_counter() - start
        del result
        spent: Counter[str] = Counter()
        for span in (span for task in stream.data for span in task["startstops"]):
            spent[span["action"]] += span["stop"] - span["start"]
        timings.append((seconds, spent))
    return min(timings, key=lambda timing: timing[0])


def merges(left: Any, right: Any, how: str) -> dict[str, Run]:
    """Dask's ways to run a join. The best of them counts."""
    left, right = (getattr(side, "frame", side) for side in (left, right))
    merge = partial(left.merge, on="k", how=how.replace("semi", "leftsemi"))
    if len(right) * 10 > len(left):
        return {way: partial(merge, right, shuffle_method=way) for way in ("p2p", "tasks")}
    return {
        "default": partial(merge, right),
        "gathered": partial(merge, right.repartition(npartitions=1)),
    }


def compare(name: str, left: Any, right: Any, how: str, client: Any, repeats: int) -> None:
    ours = partial(rabbet.dask.join, left, right, "k", how=how)
    answer = checksum(kept(ours()))
    sent = bytes_sent_by(ours, client)
    seconds, spent = best_time(ours, answer, repeats)
    theirs = {
        way: best_time(run, answer, repeats)[0] for way, run in merges(left, right, how).items()
    }
    print(
        f"{name}: {rabbet.dask.explain(left, right, 'k', how=how).placement} {seconds:.2f} s "
        f"(computing {spent['compute']:.2f} s, transferring {spent['transfer']:.2f} s, "
        f"{sent / 1e6:.1f} MB); Dask {', '.join(f'{w} {s:.2f} s' for w, s in theirs.items())}; "
        f"{min(theirs.values()) / seconds:.1f}x",
        flush=True,
    )


def speed(options: argparse.Namespace, client: Any) -> None:
    rows, parts = options.rows, options.partitions
    for name in options.joins:
        right_rows = rows // 100 if name == "small" else rows
        left = make_frame(rows, parts, "a", keys=2 * rows if name == "semi" else right_rows)
        right = make_frame(right_rows, parts, "b")
        if name == "hashed":
            left, right = (kept(rabbet.dask.partition_by(side, "k")) for side in (left, right))
        how = "semi" if name == "semi" else "inner"
        label = f"{rows:,} x {right_rows:,} {how}"
        compare(label, left, right, how, client, options.repeats)
        del left, right


def moved(options: argparse.Namespace, client: Any) -> None:
    rows, parts = options.rows, options.partitions
    left = make_frame(rows, parts, "a", keys=rows)
    for share in (100, 4, 1):
        right = make_frame(rows // share, parts, "b")
        hashed = [kept(rabbet.dask.partition_by(side, "k")) for side in (left, right)]
        for placement in ("broadcast", "shuffle", "local"):
            sides = hashed if placement == "local" else (left, right)
            arguments: Any = {"on": "k", "how": "left", "placement": placement}
            expected = rabbet.dask.explain(*sides, **arguments).bytes_moved
            run = partial(rabbet.dask.join, *sides, **arguments)
            sent = [bytes_sent_by(run, client) for _ in range(options.repeats)]
            print(
                f"{rows:,} x {rows // share:,} {placement}: expected {expected / 1e6:.1f} MB, "
                f"sent {min(sent) / 1e6:.1f} to {max(sent) / 1e6:.1f} MB",
                flush=True,
            )


def main() -> None:
    joins = ["large", "small", "semi", "hashed"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["speed", "bytes"])
    parser.add_argument("--rows", type=int, default=20_000_000, help="of the left side")
    parser.add_argument("--joins", nargs="+", choices=joins, default=joins)
    parser.add_argument("--workers", type=int, default=2, help="processes of one thread each")
    parser.add_argument("--memory", default="3GiB", help="of each worker")
    parser.add_argument("--partitions", type=int, default=8)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with start_cluster(options.workers, options.memory) as client:
        (speed if options.measure == "speed" else moved)(options, client)


if __name__ == "__main__":
    main()
