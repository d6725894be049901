"""A job in SQL, on tables called `l` and `r`."""

from collections.abc import Iterator
from itertools import combinations

from .tasks import Job


def _splits(names: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Each subset, and the rest."""
    for size in range(len(names) + 1):
        for subset in combinations(names, size):
            yield list(subset), [name for name in names if name not in subset]


def _not_in(keys: list[str]) -> str:
    """An anti join for each pattern of NULLs, which is far quicker in DuckDB than NOT IN."""
    parts = []
    for present, missing in _splits(keys):
        tests = [f"l.{key} IS NOT NULL" for key in present]
        tests += [f"l.{key} IS NULL" for key in missing]
        for equal, unknown in _splits(present):
            match = [f"r.{key} = l.{key}" for key in equal]
            match += [f"r.{key} IS NULL" for key in unknown]
            rows = f"FROM r WHERE {' AND '.join(match) or 'true'}"
            tests.append(
                f"NOT EXISTS (SELECT 1 {rows})" if equal else f"(SELECT count(*) {rows}) = 0"
            )
        parts.append(f"SELECT * FROM l WHERE {' AND '.join(tests)}")
    return " UNION ALL ".join(parts)


def query(job: Job, semi_prefix: str = "LEFT") -> str:
    keys = ", ".join(job.keys)
    if job.kind == "distinct":
        return f"SELECT DISTINCT {keys} FROM l"
    if job.kind == "sum":
        return f"SELECT {keys}, sum(left_0) AS total FROM l GROUP BY {keys}"
    if job.kind == "not_in":
        return _not_in(job.keys)
    key = {"full": "coalesce(l.{0}, r.{0})", "right": "r.{0}"}.get(job.kind, "l.{0}") + " AS {0}"
    columns = ", ".join(key.format(name) if name in job.keys else name for name in job.columns)
    kind = f"{semi_prefix} {job.kind}" if job.kind in ("semi", "anti") else job.kind
    equal = " AND ".join(f"l.{name} = r.{name}" for name in job.keys)
    return f"SELECT {columns} FROM l {kind.upper()} JOIN r ON {equal}"
