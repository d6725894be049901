"""rabbet against itself: each backend by size, and each build side by the ratio of sizes."""

from collections.abc import Iterator
from typing import Any

import rabbet

from .tasks import SMALLEST

LEFT_ROWS = [digit * 10**power for power in range(4, 8) for digit in (1, 3)]
LARGER_SIDE = 4_000_000
RATIOS = (1000, 100, 10, 3)


def _sweep(workload: rabbet.Workload, rounds: int, backends: list[str]) -> rabbet.Trials:
    return rabbet.sweep(**workload.generate()._asdict(), repeats=rounds, backends=backends)


def by_backend(scale: float, rounds: int) -> Iterator[dict[str, Any]]:
    """Inner joins of tables in host memory, so a GPU's times include both copies."""
    usable = [name for name, status in rabbet.backends().items() if status]
    for rows in (max(round(each * scale), 4) for each in LEFT_ROWS):
        workload = rabbet.Workload(left_rows=rows, right_rows=rows // 4)
        trials = _sweep(workload, rounds, usable)
        # Trials come quickest first, so in reverse each backend's best is written last.
        seconds = {trial.backend: trial.seconds for trial in reversed(trials)}
        yield {"left_rows": rows, "right_rows": workload.right_rows, "seconds": seconds}


def by_build_side(scale: float, rounds: int) -> Iterator[dict[str, Any]]:
    """One side keeps its size while the other shrinks."""
    large = max(round(LARGER_SIDE * scale), SMALLEST)
    sizes = [(large // ratio, large) for ratio in RATIOS]
    sizes += [(large, large), *((right, left) for left, right in reversed(sizes))]
    for how in ("inner", "semi"):
        for left, right in sizes:
            workload = rabbet.Workload(how=how, left_rows=left, right_rows=right, hit_rate=0.5)
            trials = _sweep(workload, rounds, ["cpu"])
            pick = next(trial for trial in trials if trial.chosen)
            yield {
                "how": how,
                "left_rows": left,
                "right_rows": right,
                "seconds": {trial.build: trial.seconds for trial in reversed(trials)},
                "pick": {"build": pick.build, "strategy": pick.strategy, "seconds": pick.seconds},
            }
