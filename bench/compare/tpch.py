"""Single joins out of TPC-H's queries, on data from tpchgen-cli.

TPC-H is a benchmark of the Transaction Processing Performance Council. These figures are not
comparable with its published results.
"""

import subprocess
import sysconfig
from collections.abc import Callable
from datetime import date
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.compute as pc
import pyarrow.parquet as pq

from .tasks import Join


@lru_cache(1)
def _folder(scale: float) -> TemporaryDirectory[str]:
    folder = TemporaryDirectory()
    program = Path(sysconfig.get_path("scripts"), "tpchgen-cli")
    flags = [f"--scale-factor={scale}", f"--output-dir={folder.name}"]
    subprocess.run([program, "parquet", "--quiet", *flags], check=True)
    return folder


def _read(scale: float, name: str, columns: str, where: Any = None) -> Any:
    """The names lose their prefixes, so that keys have the same on both sides."""
    path = Path(_folder(scale).name, f"{name}.parquet")
    table = pq.read_table(path, columns=columns.split(), filters=where)
    return table.rename_columns([each.partition("_")[2] for each in table.column_names])


def _q3(scale: float) -> Join:
    """The items not shipped by a day, of the orders placed before it."""
    day = date(1995, 3, 15)
    unshipped, placed = pc.field("l_shipdate") > day, pc.field("o_orderdate") < day
    items = _read(scale, "lineitem", "l_orderkey l_extendedprice l_discount", unshipped)
    orders = _read(scale, "orders", "o_orderkey o_orderdate o_shippriority", placed)
    return Join(items, orders, ["orderkey"])


def _q4(scale: float) -> Join:
    """A quarter's orders with an item that came late."""
    placed = pc.field("o_orderdate")
    quarter = (placed >= date(1993, 7, 1)) & (placed < date(1993, 10, 1))
    late = pc.field("l_commitdate") < pc.field("l_receiptdate")
    orders = _read(scale, "orders", "o_orderkey o_custkey", quarter)
    return Join(orders, _read(scale, "lineitem", "l_orderkey", late), ["orderkey"], "semi")


def _q9(scale: float) -> Join:
    """Each item with its cost."""
    items = _read(scale, "lineitem", "l_partkey l_suppkey l_quantity")
    offers = _read(scale, "partsupp", "ps_partkey ps_suppkey ps_supplycost")
    return Join(items, offers, ["partkey", "suppkey"])


def _q10(scale: float) -> Join:
    """Each order with its customer's details, which are mostly text."""
    details = "c_custkey c_name c_acctbal c_address c_phone c_comment"
    orders = _read(scale, "orders", "o_orderkey o_custkey")
    return Join(orders, _read(scale, "customer", details), ["custkey"])


def _q13(scale: float) -> Join:
    """Each customer with their orders, if any."""
    orders = _read(scale, "orders", "o_orderkey o_custkey")
    return Join(_read(scale, "customer", "c_custkey"), orders, ["custkey"], "left")


def _q18(scale: float) -> Join:
    """Each order with its items."""
    orders = _read(scale, "orders", "o_orderkey o_custkey o_orderdate o_totalprice")
    return Join(orders, _read(scale, "lineitem", "l_orderkey l_quantity"), ["orderkey"])


def _q22(scale: float) -> Join:
    """The customers without orders."""
    customers = _read(scale, "customer", "c_custkey c_phone c_acctbal")
    return Join(customers, _read(scale, "orders", "o_custkey"), ["custkey"], "anti")


JOINS: dict[str, Callable[[float], Join]] = {
    f"tpch{join.__name__}": join for join in (_q3, _q4, _q9, _q10, _q13, _q18, _q22)
}


def join(name: str, scale: float, _seed: int) -> Join:
    return JOINS[name](scale)
