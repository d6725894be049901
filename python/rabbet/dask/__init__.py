"""rabbet's operations on Dask DataFrames. Needs the extra `rabbet[dask]`.

Dask schedules, moves data and recovers from failures. rabbet decides what must move, splits
partitions, and runs the operation on each.
"""

from rabbet.dask._aggregate import aggregate
from rabbet.dask._distinct import distinct
from rabbet.dask._distribute import partition_by, replicate
from rabbet.dask._join import explain, join
from rabbet.dask._plan import Distribution, PlacementPlan, Route
from rabbet.dask._ranking import top_k
from rabbet.dask._set_operations import difference, intersect, union
from rabbet.dask._table import DistributedFrame

__all__ = [
    "DistributedFrame",
    "Distribution",
    "PlacementPlan",
    "Route",
    "aggregate",
    "difference",
    "distinct",
    "explain",
    "intersect",
    "join",
    "partition_by",
    "replicate",
    "top_k",
    "union",
]
