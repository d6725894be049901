"""Reading and encoding on other threads, while the join goes on.

No task ever waits for another, so a failure or a signal has only the running ones to wait for.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

import pyarrow as pa

T = TypeVar("T")

GROUP_ROWS = 1 << 20
GROUP_BYTES = 32 << 20


def _size(batch: Any) -> Any:
    try:
        return batch.nbytes
    except pa.ArrowTypeError:  # pyarrow 21 cannot tell which bytes a column of views uses.
        return batch.get_total_buffer_size()


def groups(batches: Iterable[Any]) -> Iterator[list[Any]]:
    """Runs of batches, large enough to encode well and small enough to hold."""
    group, rows, size = [], 0, 0
    for batch in batches:
        group.append(batch)
        rows, size = rows + len(batch), size + _size(batch)
        if rows >= GROUP_ROWS or size >= GROUP_BYTES:
            yield group
            group, rows, size = [], 0, 0
    if group:
        yield group


def read_ahead(parts: Iterable[Iterator[Any]], threads: int) -> Iterator[Any]:
    """The batches of each part in turn. Each thread is at most one group ahead in one part."""
    if threads == 1:
        for part in parts:
            yield from part
        return
    waiting = map(groups, parts)
    with ThreadPoolExecutor(threads) as pool:
        started: deque[tuple[Iterator[list[Any]], Future[Any]]] = deque()
        while True:
            for run in islice(waiting, threads - len(started)):
                started.append((run, pool.submit(next, run, None)))
            if not started:
                return
            run, reading = started.popleft()
            if group := reading.result():
                started.appendleft((run, pool.submit(next, run, None)))
                yield from group


def map_ahead(
    work: Callable[[Any], T], items: Iterable[Any], threads: int
) -> Generator[T, None, None]:
    """Like `map`, with up to `threads` items being worked on while the next is made."""
    if threads == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        started: deque[Future[T]] = deque()
        for item in items:
            started.append(pool.submit(work, item))
            while started and (len(started) > threads or started[0].done()):
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
