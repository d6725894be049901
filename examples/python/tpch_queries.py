"""TPC-H queries, each as rabbet's joins between pyarrow's filters, and as SQL."""

from collections.abc import Callable
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

import rabbet
from questions import Question, Tables

QUERIES: list[Question] = []


def query(sql: str) -> Callable[[Callable[[Tables], pa.Table]], None]:
    """Adds a query. It gets the tables and columns that `sql` names."""
    return lambda answer: QUERIES.append(Question(answer, sql))


@query("""
    SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)) AS revenue,
      o_orderdate, o_shippriority
    FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
    WHERE c_mktsegment = 'BUILDING' AND o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'
    GROUP BY ALL ORDER BY revenue DESC, o_orderdate, l_orderkey LIMIT 10
""")
def q3(tables: Tables) -> pa.Table:
    """The unshipped orders of the highest value."""
    day = date(1995, 3, 15)
    builders = tables["customer"].filter(pc.field("c_mktsegment") == "BUILDING")
    orders = tables["orders"].filter(pc.field("o_orderdate") < day)
    items = tables["lineitem"].filter(pc.field("l_shipdate") > day)
    orders = rabbet.join(orders, builders, left_on="o_custkey", right_on="c_custkey", how="semi")
    groups = ["l_orderkey", "o_orderdate", "o_shippriority"]
    items = rabbet.join(
        items,
        orders,
        left_on="l_orderkey",
        right_on="o_orderkey",
        select=[*groups, "l_extendedprice", "l_discount"],
    )
    paid = pc.subtract(pa.scalar(1, pa.decimal128(1)), items["l_discount"])
    items = items.append_column("revenue", pc.multiply(items["l_extendedprice"], paid))
    totals = items.group_by(groups).aggregate([("revenue", "sum")])
    order = [
        ("revenue_sum", "descending"),
        ("o_orderdate", "ascending"),
        ("l_orderkey", "ascending"),
    ]
    return totals.sort_by(order).select(["l_orderkey", "revenue_sum", *groups[1:]]).slice(0, 10)


@query("""
    SELECT o_orderpriority, count(*) FROM orders
    WHERE o_orderdate >= '1993-07-01' AND o_orderdate < '1993-10-01'
      AND EXISTS (FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
    GROUP BY 1 ORDER BY 1
""")
def q4(tables: Tables) -> pa.Table:
    """A quarter's orders with an item that came late, by priority."""
    ordered = pc.field("o_orderdate")
    orders = tables["orders"].filter((ordered >= date(1993, 7, 1)) & (ordered < date(1993, 10, 1)))
    late = tables["lineitem"].filter(pc.field("l_commitdate") < pc.field("l_receiptdate"))
    orders = rabbet.join(orders, late, left_on="o_orderkey", right_on="l_orderkey", how="semi")
    counts = orders.group_by("o_orderpriority").aggregate([([], "count_all")])
    return counts.sort_by("o_orderpriority")
