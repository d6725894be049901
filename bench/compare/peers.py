"""Times the engines against each other, and checks that they agree."""

import math
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import polars as pl
import pyarrow as pa

from .engines import ENGINES, Way, as_strings
from .tasks import Job

# A way is hopeless if its first run takes this long, and this many times the quickest peer's.
HOPELESS_SECONDS = 1
HOPELESS_RATIO = 4
# After a round, a peer that takes this many times as long as the quickest cannot catch up.
DISTANT_RATIO = 2
# A turn repeats a short call for this long.
TURN_SECONDS = 0.05


class DisagreementError(Exception):
    """Two engines gave different rows."""


@dataclass
class Entrant:
    engine: str
    name: str
    way: Way
    seconds: float = math.inf
    runs: int = 0

    def run(self) -> Any:
        start = time.perf_counter()
        result = self.way.run()
        self.seconds = min(self.seconds, time.perf_counter() - start)
        self.runs += 1
        return result

    def take_turn(self) -> None:
        end = time.perf_counter() + TURN_SECONDS
        while True:
            self.run()
            self.way.clean_up()
            if time.perf_counter() >= end:
                return


def digest(result: Any, job: Job) -> tuple[int, int]:
    """The row count, and a checksum that ignores row order and the widths of types."""
    if isinstance(result, pa.Table):  # Polars would translate a whole dictionary for each chunk.
        result = as_strings(result, pa.types.is_dictionary)
    frame = pl.DataFrame(result).select(job.columns)
    coded = pl.selectors.categorical()
    frame = frame.with_columns(pl.selectors.numeric().cast(pl.Int64), coded.cast(pl.String))
    return len(frame), int(frame.hash_rows().sum())


def _check(entrants: list[Entrant], job: Job) -> int:
    """Runs each way once, and returns the result's rows."""
    digests = []
    for entrant in entrants:
        digests.append(digest(entrant.way.to_arrow(entrant.run()), job))
        entrant.way.clean_up()
        if digests[-1] != digests[0]:
            raise DisagreementError(
                f"on {job.name}, {entrant.engine} ({entrant.name}) gave other rows than "
                f"{entrants[0].engine}: {digests[-1][0]:,} against {digests[0][0]:,}"
            )
    return digests[0][0]


def _quickest(entrants: Iterable[Entrant]) -> dict[str, Entrant]:
    """Each engine's best way."""
    best: dict[str, Entrant] = {}
    for entrant in entrants:
        if entrant.seconds < best.setdefault(entrant.engine, entrant).seconds:
            best[entrant.engine] = entrant
    return best


def _race(entrants: list[Entrant], rounds: int) -> None:
    """The first round finds each engine's best way, and only those run the others."""
    lead = min(each.seconds for each in entrants if each.engine != "rabbet")
    limit = max(HOPELESS_SECONDS, HOPELESS_RATIO * lead)
    running = [each for each in entrants if each.engine == "rabbet" or each.seconds <= limit]
    for _ in range(rounds):
        for entrant in running:
            entrant.take_turn()
        lead = min(each.seconds for each in running if each.engine != "rabbet")
        running = [
            each
            for each in _quickest(running).values()
            if each.engine == "rabbet" or each.seconds <= DISTANT_RATIO * lead
        ]


def compare(job: Job, engines: Iterable[str], rounds: int) -> dict[str, Any]:
    """The first engine is rabbet."""
    with ExitStack() as loaded:
        entrants = [
            Entrant(engine, name, way)
            for engine in engines
            for name, way in loaded.enter_context(ENGINES[engine](job)).items()
        ]
        rows = _check(entrants, job)
        _race(entrants, rounds)
    best = _quickest(entrants)
    peer = min((name for name in best if name != "rabbet"), key=lambda name: best[name].seconds)
    return {
        "name": job.name,
        "input_rows": [len(table) for table in job.tables.values()],
        "result_rows": rows,
        "engines": {
            engine: {"seconds": each.seconds, "way": each.name, "runs": each.runs}
            for engine, each in best.items()
        },
        "quickest_peer": peer,
        "speedup": best[peer].seconds / best["rabbet"].seconds,
    }
