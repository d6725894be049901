"""Times each operation as a user of pyarrow, Polars, pandas, NumPy or the command would call it.

    python bench/interfaces.py --rows 1000 100000 10000000

A peer is the user's own library, Polars or DuckDB. It starts from the user's data and ends in the
user's library, so conversion counts. The command's peers are scripts, from start to exit.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

import rabbet

Way = Callable[[Any, Any], Any]
Race = tuple[str, dict[str, Callable[[], Any]]]
TURN_SECONDS = 0.05


class Operation(NamedTuple):
    """Ways to compute one result from the left and the right table. NumPy gets their keys."""

    rabbet: Way
    polars: Way
    sql: str | None = None
    pyarrow: Way | None = None
    pandas: Way | None = None
    numpy: Way | None = None
    shape: str = "numbers"
    on_keys: bool = False
    """Whether every library gets the key columns in place of the tables."""


def _join(how: Any, shape: str = "numbers") -> Operation:
    return Operation(
        lambda a, b: rabbet.join(a, b, "k", how=how),
        lambda a, b: a.join(b, on="k", how=how),
        f"select * from a {how} join b using (k)",
        lambda a, b: a.join(b, "k", join_type="inner" if how == "inner" else f"{how} outer"),
        lambda a, b: a.merge(b, on="k", how=how),
        shape=shape,
    )


def _numpy_pairs(a: Any, b: Any) -> Any:
    rows = pd.Index(b).get_indexer(a)  # The right keys are unique.
    return np.flatnonzero(rows >= 0), rows[rows >= 0]


def _polars_pairs(a: Any, b: Any) -> Any:
    pairs = a.to_frame("k").with_row_index().join(b.to_frame("k").with_row_index(), on="k")
    return pairs["index"], pairs["index_right"]


OPERATIONS = {
    "join": _join("inner"),
    "left join": _join("left"),
    "text join": _join("inner", "text"),
    "mixed join": _join("left", "mixed"),
    "semi join": Operation(
        lambda a, b: rabbet.join(a, b, "k", how="semi"),
        lambda a, b: a.join(b, on="k", how="semi"),
        "select * from a semi join b using (k)",
        lambda a, b: a.join(b, "k", join_type="left semi"),
        lambda a, b: a[a["k"].isin(b["k"])],
    ),
    "join_size": Operation(
        lambda a, b: rabbet.join_size(a, b, "k"),
        lambda a, b: a.lazy().join(b.lazy(), on="k").select(pl.len()).collect().item(),
    ),
    "distinct": Operation(
        lambda a, b: rabbet.distinct(a, "k"),
        lambda a, b: a.unique("k", keep="first"),
        pandas=lambda a, b: a.drop_duplicates("k"),
    ),
    "aggregate": Operation(
        lambda a, b: rabbet.aggregate(a, "k", {"total": ("x", "sum")}),
        lambda a, b: a.group_by("k").agg(pl.col("x").sum()),
        "select k, sum(x) from a group by k",
        lambda a, b: a.group_by("k").aggregate([("x", "sum")]),
        lambda a, b: a.groupby("k", sort=False, as_index=False)["x"].sum(),
    ),
    "total": Operation(
        lambda a, b: rabbet.aggregate(a, [], {"total": ("x", "sum")}),
        lambda a, b: a.select(pl.col("x").sum()),
        "select sum(x) from a",
        lambda a, b: a.group_by([]).aggregate([("x", "sum")]),
        lambda a, b: a[["x"]].sum(),
    ),
    "top_k": Operation(
        lambda a, b: rabbet.top_k(a, "x", 100),
        lambda a, b: a.bottom_k(100, by="x").sort("x"),
        "select * from a order by x limit 100",
        lambda a, b: a.take(pc.bottom_k_unstable(a, 100, ["x"])),
        lambda a, b: a.nsmallest(100, "x"),
    ),
    "join_indices": Operation(
        rabbet.join_indices, _polars_pairs, numpy=_numpy_pairs, on_keys=True
    ),
    "isin": Operation(
        rabbet.isin,
        lambda a, b: a.is_in(b.implode()),
        pyarrow=pc.is_in,
        pandas=pd.Series.isin,
        numpy=np.isin,
        on_keys=True,
    ),
    "compare_any": Operation(
        lambda a, b: rabbet.compare_any(a, ">", b),
        lambda a, b: a > b.min(),
        pyarrow=lambda a, b: pc.greater(a, pc.min(b)),
        pandas=lambda a, b: a > b.min(),
        numpy=lambda a, b: a > b.min(),
        on_keys=True,
    ),
    "unique": Operation(
        lambda a, b: rabbet.distinct(a),
        lambda a, b: a.unique(),
        pyarrow=lambda a, b: pc.unique(a),
        pandas=lambda a, b: a.unique(),
        numpy=lambda a, b: pd.unique(a),
        on_keys=True,
    ),
    "union": Operation(
        rabbet.union, lambda a, b: pl.concat([a, b]).unique(), numpy=np.union1d, on_keys=True
    ),
    "intersect": Operation(
        rabbet.intersect,
        lambda a, b: a.filter(a.is_in(b.implode())).unique(),
        numpy=np.intersect1d,
        on_keys=True,
    ),
    "difference": Operation(
        rabbet.difference,
        lambda a, b: a.filter(~a.is_in(b.implode())).unique(),
        numpy=np.setdiff1d,
        on_keys=True,
    ),
}  # fmt: skip


def generate(rows: int, shape: str) -> tuple[Any, Any]:
    """Sparse keys, unique on the right, which 80% of the left rows find."""
    rng = np.random.default_rng(0)
    count = max(rows // 10, min(rows, 1000))
    keys = pa.array(rng.permutation(count * 5 // 4) * 1_000_003)
    if shape == "text":
        keys = keys.cast(pa.large_string())
    left = {"k": keys.take(rng.integers(0, len(keys), rows)), "x": rng.random(rows)}
    right = {"k": keys[:count], "y": rng.integers(0, 10**6, count)}
    if shape == "mixed":
        labels = pa.array(rng.integers(0, 50, count)).cast(pa.large_string())
        right |= {"name": keys[:count].cast(pa.large_string()), "kind": labels.dictionary_encode()}
        left |= {"time": rng.integers(0, 10**15, rows).view("M8[us]"), "ok": rng.random(rows) < 0.5}
    return pa.table(left), pa.table(right)


class Library(NamedTuple):
    from_arrow: Callable[[Any], Any]
    to_polars: Callable[[Any], Any]
    from_polars: Callable[[Any], Any]
    from_duckdb: Callable[[Any], Any] | None = None


def _same(data: Any) -> Any:
    return data


LIBRARIES = {
    "pyarrow": Library(
        _same, partial(pl.from_arrow, rechunk=False), lambda data: data.to_arrow(),
        lambda rows: rows.to_arrow_table(),
    ),
    "polars": Library(pl.from_arrow, _same, _same, lambda rows: rows.pl()),
    "pandas": Library(
        lambda data: data.to_pandas(), pl.from_pandas, lambda data: data.to_pandas(),
        lambda rows: rows.df(),
    ),
    "numpy": Library(np.asarray, pl.Series, lambda data: data.to_numpy()),
    "strided": Library(
        lambda data: np.stack([data, data], axis=1)[:, 0], pl.Series, lambda data: data.to_numpy()
    ),
}  # fmt: skip


def _through_polars(way: Way, library: Library, a: Any, b: Any) -> Any:
    result = way(library.to_polars(a), library.to_polars(b))
    if isinstance(result, tuple):
        return tuple(map(library.from_polars, result))
    return result if isinstance(result, int) else library.from_polars(result)


def _through_duckdb(sql: str, finish: Callable[[Any], Any], a: Any, b: Any) -> Any:
    return finish(duckdb.sql(sql))  # DuckDB finds `a` and `b` among the local variables.


def library_races(name: str, rows: int, wanted: list[str]) -> Iterator[Race]:
    library, is_numpy = LIBRARIES[name], name in ("numpy", "strided")
    for label in wanted:
        operation = OPERATIONS[label]
        if is_numpy and not operation.on_keys:
            continue
        tables = generate(rows, operation.shape)
        inputs = [library.from_arrow(each["k"] if operation.on_keys else each) for each in tables]
        ways = {
            "rabbet": operation.rabbet,
            name: getattr(operation, "numpy" if is_numpy else name),
            "polars": partial(_through_polars, operation.polars, library),
        }
        if operation.sql and library.from_duckdb:
            ways["duckdb"] = partial(_through_duckdb, operation.sql, library.from_duckdb)
        yield label, {peer: partial(way, *inputs) for peer, way in ways.items() if way}


def _run(arguments: list[str], out: str) -> int:
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return int(parquet.read_metadata(out).num_rows)


def command_races(rows: int, wanted: list[str]) -> Iterator[Race]:
    """From two Parquet files to a third."""
    for label in (each for each in wanted if each in ("join", "text join")):
        with tempfile.TemporaryDirectory() as folder:
            a, b, out = (str(Path(folder, f"{name}.parquet")) for name in ("a", "b", "out"))
            for table, path in zip(generate(rows, OPERATIONS[label].shape), (a, b), strict=True):
                parquet.write_table(table, path)
            sql = f"copy (from {a!r} join {b!r} using (k)) to {out!r}"
            codec = "compression='snappy'"  # The default of the other two.
            scans = f"p.scan_parquet({a!r}).join(p.scan_parquet({b!r}), on='k')"
            programs = {
                "rabbet": ["-m", "rabbet", "join", a, b, "--on", "k", "--out", out],
                "duckdb": ["-c", f"import duckdb; duckdb.sql({sql!r})"],
                "polars": ["-c", f"import polars as p; {scans}.sink_parquet({out!r}, {codec})"],
            }  # fmt: skip
            yield label, {peer: partial(_run, program, out) for peer, program in programs.items()}


def _row_count(result: Any) -> int:
    if isinstance(result, int):
        return result
    return len(result[0] if isinstance(result, tuple) else result)


def race(ways: dict[str, Callable[[], Any]], rounds: int) -> dict[str, float]:
    """Each way's least seconds. After the first turn, only rabbet and the best peer go on."""
    best = dict.fromkeys(ways, math.inf)
    counts = {}
    for _ in range(rounds):
        for name, way in ways.items():
            end = time.perf_counter() + TURN_SECONDS
            while (start := time.perf_counter()) < end:
                result = way()
                best[name] = min(best[name], time.perf_counter() - start)
                counts[name] = _row_count(result)
                del result
        peers = sorted(ways.keys() - {"rabbet"}, key=best.__getitem__)
        ways = {name: ways[name] for name in ("rabbet", *peers[:1])}
    if len(set(counts.values())) > 1:
        raise RuntimeError(f"the row counts differ: {counts}")
    return best


def main() -> None:
    interfaces = [*LIBRARIES, "command"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", nargs="+", type=int, default=[1000, 100_000, 10_000_000])
    parser.add_argument("--through", nargs="+", choices=interfaces, default=interfaces)
    parser.add_argument("--operations", nargs="+", choices=OPERATIONS, default=list(OPERATIONS))
    parser.add_argument("--rounds", type=int, default=3)
    flags = parser.parse_args()
    for rows in flags.rows:
        for name in flags.through:
            races = command_races if name == "command" else partial(library_races, name)
            ratios = []
            for label, ways in races(rows, flags.operations):
                seconds = race(ways, flags.rounds)
                own = seconds.pop("rabbet")
                peer = min(seconds, key=seconds.__getitem__)
                ratios.append(seconds[peer] / own)
                print(
                    f"{rows:>10,} {name:8} {label:13} {1000 * own:9.3f} ms   {peer:8}"
                    f"{1000 * seconds[peer]:9.3f} ms {ratios[-1]:5.1f}x",
                    flush=True,
                )
            if ratios:
                print(f"{rows:>10,} {name:8} geometric mean {geometric_mean(ratios):.1f}x")


if __name__ == "__main__":
    main()
