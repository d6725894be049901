"""The options that every operation takes, and the recording of plans."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike
from typing import Literal, TypedDict

from rabbet import _core
from rabbet._plan import Plan
from rabbet._progress import Progress

Strategy = Literal["hash", "direct", "partitioned", "merge", "index", "index_hash"]
Switch = Literal["auto"] | bool


class RunOptions(TypedDict, total=False):
    """Hints and limits. None leaves one at its default."""

    backend: Literal["auto", "cpu", "cuda"] | None
    build: Literal["auto", "left", "right"] | None
    strategy: Literal["auto"] | Strategy | None
    exclude: Strategy | Iterable[Strategy] | None
    distinct_prepass: Switch | None
    bloom_filter: Switch | None
    simd: Literal["auto", "scalar", "avx2", "avx512", "neon"] | None
    threads: int | None
    memory_limit: int | str | None
    device_memory_limit: int | str | None
    budget: _core.MemoryBudget | None
    spill_dir: str | PathLike[str] | None
    progress: bool | Callable[[Progress], object] | None


_profiles: ContextVar[tuple[list[Plan], ...]] = ContextVar("rabbet.profiles", default=())


def run_options(run: RunOptions) -> _core.RunOptions:
    """Checks an operation's `**run`, and has it report to the open profiles.

    Call it before any input is converted, as conversions keep to its `threads`.
    """
    return _core.run_options(run, _profiles.get())


@contextmanager
def profile() -> Iterator[list[Plan]]:
    """Collects the plans that this thread or task executes inside the block."""
    plans: list[Plan] = []
    token = _profiles.set((*_profiles.get(), plans))
    try:
        yield plans
    finally:
        _profiles.reset(token)
