"""Planned SIMD and CUDA joins for pyarrow, Polars, pandas and NumPy."""

import builtins as _builtins
import importlib as _importlib
import typing as _typing

from rabbet import _core
from rabbet._aggregate import aggregate as aggregate
from rabbet._core import MemoryBudget as MemoryBudget
from rabbet._distinct import distinct as distinct
from rabbet._errors import Cancelled as Cancelled
from rabbet._errors import Error as Error
from rabbet._errors import KeyError as KeyError
from rabbet._errors import MemoryError as MemoryError
from rabbet._errors import OSError as OSError
from rabbet._errors import OverflowError as OverflowError
from rabbet._errors import TypeError as TypeError
from rabbet._errors import ValueError as ValueError
from rabbet._index import Index as Index
from rabbet._join import explain as explain
from rabbet._join import isin as isin
from rabbet._join import join as join
from rabbet._join import join_batches as join_batches
from rabbet._join import join_indices as join_indices
from rabbet._join import join_size as join_size
from rabbet._options import RunOptions as RunOptions
from rabbet._options import profile as profile
from rabbet._partition import partition as partition
from rabbet._plan import Candidate as Candidate
from rabbet._plan import Plan as Plan
from rabbet._plan import Step as Step
from rabbet._progress import Progress as Progress
from rabbet._ranking import compare_all as compare_all
from rabbet._ranking import compare_any as compare_any
from rabbet._ranking import top_k as top_k
from rabbet._set_operations import difference as difference
from rabbet._set_operations import intersect as intersect
from rabbet._set_operations import union as union
from rabbet._streams import BatchStream as BatchStream
from rabbet._sweep import Trial as Trial
from rabbet._sweep import Trials as Trials
from rabbet._sweep import sweep as sweep
from rabbet._system import BackendStatus as BackendStatus
from rabbet._system import backends as backends
from rabbet._system import instruction_sets as instruction_sets
from rabbet._system import release_memory as release_memory
from rabbet._table import Table as Table
from rabbet._workload import Workload as Workload
from rabbet._workload import WorkloadData as WorkloadData
from rabbet._workload import workloads as workloads

__version__: str = _core.version()

# A star import must not hide the built-in errors.
__all__ = [name for name in dir() if not name.startswith("_") and not hasattr(_builtins, name)]


def __getattr__(name: str) -> _typing.Any:
    # Importing Dask takes a second, so `rabbet.dask` waits for its first use.
    if name == "dask":
        return _importlib.import_module("rabbet.dask")
    raise AttributeError(f"module 'rabbet' has no attribute {name!r}")
