"""Runs the joins of TPC-H queries on data from tpchgen-cli. This is not a TPC benchmark result."""

import argparse
import re
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from questions import Tables, ask
from tpch_queries import QUERIES


def generate(scale: float, sql: str) -> Tables:
    """The tables and columns that `sql` mentions."""
    every = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")
    words = set(re.findall(r"\w+", sql))
    names = [name for name in every if name in words]
    program = Path(sysconfig.get_path("scripts"), "tpchgen-cli")
    tables = {}
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--scale-factor={scale}", f"--tables={','.join(names)}", f"--output-dir={folder}"]
        subprocess.run([program, "parquet", "--quiet", *flags], check=True)
        for name in names:
            path = Path(folder, f"{name}.parquet")
            # pyarrow cannot filter string views.
            schema = pa.schema(
                field.with_type(pa.string()) if field.type == pa.string_view() else field
                for field in pq.read_schema(path)
                if field.name in words
            )
            tables[name] = pq.read_table(path, schema=schema)
    return tables


def main() -> None:
    known = {query.answer.__name__: query for query in QUERIES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="1, the default, is about 1 GB")
    parser.add_argument("--queries", nargs="+", choices=known, default=known, help="default: all")
    parser.add_argument("--explain", action="store_true", help="print each executed plan")
    arguments = parser.parse_args()
    queries = [known[name] for name in arguments.queries]
    tables = generate(arguments.scale, " ".join(query.sql for query in queries))
    ask(queries, tables, explain=arguments.explain)


if __name__ == "__main__":
    main()
