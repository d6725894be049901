"""TPC-H queries, each as rabbet's operations between pyarrow's filters, and as SQL."""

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
    totals = rabbet.aggregate(items, groups, {"revenue": ("revenue", "sum")})
    order = ["revenue", "o_orderdate", "l_orderkey"]
    best = rabbet.top_k(totals, order, 10, descending=[True, False, False])
    return best.select(["l_orderkey", "revenue", *groups[1:]])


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
    counts = rabbet.aggregate(orders, "o_orderpriority", {"orders": (None, "count")})
    return rabbet.top_k(counts, "o_orderpriority", len(counts))


@query("""
    SELECT orders, count(*) AS customers FROM (
      SELECT c_custkey, count(o_orderkey) AS orders
      FROM customer LEFT JOIN orders
        ON c_custkey = o_custkey AND o_comment NOT LIKE '%special%requests%'
      GROUP BY c_custkey)
    GROUP BY orders ORDER BY customers DESC, orders DESC
""")
def q13(tables: Tables) -> pa.Table:
    """How many customers have placed each number of orders, none included."""
    orders = tables["orders"].filter(~pc.match_like(pc.field("o_comment"), "%special%requests%"))
    placed = rabbet.join(
        tables["customer"],
        orders,
        left_on="c_custkey",
        right_on="o_custkey",
        how="left",
        select=["c_custkey", "o_orderkey"],
    )
    each = rabbet.aggregate(placed, "c_custkey", {"orders": ("o_orderkey", "count")})
    counts = rabbet.aggregate(each, "orders", {"customers": (None, "count")})
    return rabbet.top_k(counts, ["customers", "orders"], len(counts), descending=True)


@query("""
    SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey) AS suppliers
    FROM partsupp JOIN part ON ps_partkey = p_partkey
    WHERE p_brand <> 'Brand#45' AND p_type NOT LIKE 'MEDIUM POLISHED%'
      AND p_size IN (49, 14, 23, 45, 19, 3, 36, 9)
      AND ps_suppkey NOT IN (
        SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
    GROUP BY ALL ORDER BY suppliers DESC, p_brand, p_type, p_size
""")
def q16(tables: Tables) -> pa.Table:
    """How many suppliers without complaints offer each kind of part."""
    parts = tables["part"].filter(
        (pc.field("p_brand") != "Brand#45")
        & ~pc.starts_with(pc.field("p_type"), "MEDIUM POLISHED")
        & pc.field("p_size").isin([49, 14, 23, 45, 19, 3, 36, 9])
    )
    blamed = tables["supplier"].filter(
        pc.match_like(pc.field("s_comment"), "%Customer%Complaints%")
    )
    offers = rabbet.join(tables["partsupp"], parts, left_on="ps_partkey", right_on="p_partkey")
    offers = rabbet.join(offers, blamed, left_on="ps_suppkey", right_on="s_suppkey", how="not_in")
    kind = ["p_brand", "p_type", "p_size"]
    counts = rabbet.aggregate(offers, kind, {"suppliers": ("ps_suppkey", "count_distinct")})
    directions = [True, False, False, False]
    return rabbet.top_k(counts, ["suppliers", *kind], len(counts), descending=directions)


@query("""
    SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
    FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON o_orderkey = l_orderkey
    WHERE o_orderkey IN (
      SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING sum(l_quantity) > 300)
    GROUP BY ALL ORDER BY o_totalprice DESC, o_orderdate, o_orderkey LIMIT 100
""")
def q18(tables: Tables) -> pa.Table:
    """The orders of more than 300 units, and who placed them."""
    quantity = {"quantity": ("l_quantity", "sum")}
    sizes = rabbet.aggregate(tables["lineitem"], "l_orderkey", quantity)
    large = sizes.filter(pc.field("quantity") > pa.scalar(300, sizes["quantity"].type))
    of_order = {"left_on": "o_orderkey", "right_on": "l_orderkey"}
    orders = rabbet.join(tables["orders"], large, how="semi", **of_order)
    orders = rabbet.join(orders, tables["customer"], left_on="o_custkey", right_on="c_custkey")
    groups = ["c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice"]
    items = rabbet.join(orders, tables["lineitem"], select=[*groups, "l_quantity"], **of_order)
    totals = rabbet.aggregate(items, groups, quantity)
    order = ["o_totalprice", "o_orderdate", "o_orderkey"]
    return rabbet.top_k(totals, order, 100, descending=[True, False, False])


@query("""
    SELECT s_name, count(*) AS waits
    FROM supplier JOIN nation ON s_nationkey = n_nationkey
      JOIN lineitem mine ON s_suppkey = l_suppkey JOIN orders ON o_orderkey = l_orderkey
    WHERE n_name = 'SAUDI ARABIA' AND o_orderstatus = 'F' AND l_receiptdate > l_commitdate
      AND EXISTS (FROM lineitem other
        WHERE other.l_orderkey = mine.l_orderkey AND other.l_suppkey <> mine.l_suppkey)
      AND NOT EXISTS (FROM lineitem other
        WHERE other.l_orderkey = mine.l_orderkey AND other.l_suppkey <> mine.l_suppkey
          AND other.l_receiptdate > other.l_commitdate)
    GROUP BY s_name ORDER BY waits DESC, s_name LIMIT 100
""")
def q21(tables: Tables) -> pa.Table:
    """A nation's suppliers that were the only late one in an order with several."""
    nation = tables["nation"].filter(pc.field("n_name") == "SAUDI ARABIA")
    suppliers = rabbet.join(
        tables["supplier"], nation, left_on="s_nationkey", right_on="n_nationkey", how="semi"
    )
    items = tables["lineitem"].select(["l_orderkey", "l_suppkey", "l_receiptdate", "l_commitdate"])
    late = items.filter(pc.field("l_receiptdate") > pc.field("l_commitdate"))
    columns = ["l_orderkey", "l_suppkey", "s_name"]
    mine = rabbet.join(late, suppliers, left_on="l_suppkey", right_on="s_suppkey", select=columns)
    orders = tables["orders"].select(["o_orderkey", "o_orderstatus"])
    finished = orders.filter(pc.field("o_orderstatus") == "F")
    mine = rabbet.join(mine, finished, left_on="l_orderkey", right_on="o_orderkey", how="semi")
    another_supplier = [("l_suppkey", "!=", "l_suppkey")]
    mine = rabbet.join(mine, items, "l_orderkey", how="semi", where=another_supplier)
    mine = rabbet.join(mine, late, "l_orderkey", how="anti", where=another_supplier)
    counts = rabbet.aggregate(mine, "s_name", {"waits": (None, "count")})
    return rabbet.top_k(counts, ["waits", "s_name"], 100, descending=[True, False])


@query("""
    WITH chosen AS (
      SELECT c_phone[:2] AS country, c_custkey, c_acctbal FROM customer
      WHERE country IN ('13', '31', '23', '29', '30', '18', '17'))
    SELECT country, count(*), sum(c_acctbal) FROM chosen
    WHERE c_acctbal > (SELECT avg(c_acctbal) FROM chosen WHERE c_acctbal > 0)
      AND NOT EXISTS (FROM orders WHERE o_custkey = c_custkey)
    GROUP BY country ORDER BY country
""")
def q22(tables: Tables) -> pa.Table:
    """Customers with a balance above the average and no orders, by country code."""
    customers = tables["customer"]
    country = pc.utf8_slice_codeunits(customers["c_phone"], 0, 2)
    chosen = customers.append_column("country", country).filter(
        pc.field("country").isin(["13", "31", "23", "29", "30", "18", "17"])
    )
    in_credit = chosen.filter(pc.field("c_acctbal") > pa.scalar(0, chosen["c_acctbal"].type))
    average = rabbet.aggregate(in_credit, [], {"balance": ("c_acctbal", "avg")})["balance"]
    rich = chosen.filter(rabbet.compare_all(chosen["c_acctbal"].cast(pa.float64()), ">", average))
    idle = rabbet.join(
        rich, tables["orders"], left_on="c_custkey", right_on="o_custkey", how="anti"
    )
    totals = rabbet.aggregate(
        idle, "country", {"customers": (None, "count"), "balance": ("c_acctbal", "sum")}
    )
    return rabbet.top_k(totals, "country", len(totals))
