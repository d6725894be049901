"""Sends pieces of every partition to every other, by Dask's own means."""

import pickle
from collections.abc import Sequence
from operator import getitem
from typing import Any

import dask
import pandas as pd
import pyarrow as pa
from dask.task_spec import Task, TaskRef

from rabbet._partition import partition
from rabbet.dask import _frames
from rabbet.dask._cluster import UNMOVED, Share
from rabbet.dask._graph import Parts, new_name

# A task for each piece copies least, but their number is quadratic. Beyond this many, the pieces
# go through Dask's shuffle instead.
MOST_PIECE_TASKS = 1024


def shuffle(parts: Parts, keys: Sequence[str], count: int, seed: int, share: Share) -> Parts:
    """`count` partitions that are hashed on `keys`. Rows of one key keep their order."""
    if count == 1:
        return parts.gather(_frames.concat, "rabbet-send")
    pieces = parts.map(_split, keys=keys, count=count, seed=seed, share=share.without_hints())
    return exchange(pieces, count)


def _split(frame: Any, keys: Sequence[str], count: int, seed: int, share: Share) -> list[Any]:
    return partition(frame, keys, count, seed=seed, **share.options())


def exchange(pieces: Parts, count: int) -> Parts:
    """Each part is a list of `count` frames. Partition i is every list's frame i, in order."""
    if len(pieces) * count > MOST_PIECE_TASKS:
        return _through_shuffle(pieces, count)
    lists = pieces.named("rabbet-split")
    graph, nodes = dict(lists.graph), []
    for target in range(count):
        # A name for each target keeps the groups of tasks small, so that Dask does not mistake
        # them for loading tasks, which it places with no regard to their inputs.
        name = new_name(UNMOVED)
        for source, node in enumerate(lists.nodes):
            graph[name, source] = Task((name, source), getitem, node, target)
        nodes.append(Task(None, _frames.concat, *(TaskRef((name, at)) for at in range(len(lists)))))
    return Parts(graph, nodes)


def _through_shuffle(pieces: Parts, count: int) -> Parts:
    """Dask's shuffle carries few column types intact, so each piece travels as one row of bytes."""
    parcels = pieces.enumerate(_pack).named("rabbet-split").to_frame(_pack([], 0))
    # `shuffle` would hash the targets again; divisions place them exactly.
    with dask.config.set({"dataframe.convert-string": False}):
        delivered = Parts.of_frame(parcels.set_index("target", divisions=list(range(count + 1))))
    assert len(delivered) == count
    return delivered.map(_unpack)


def _pack(pieces: Sequence[Any], source: int) -> Any:
    # The first source sends its empty pieces too, so that every target learns the columns.
    targets = [at for at, piece in enumerate(pieces) if len(piece) or source == 0]
    data = pa.array([pickle.dumps(pieces[at], protocol=5) for at in targets], pa.large_binary())
    columns = {"target": targets, "source": [source] * len(targets)}
    return pd.DataFrame(columns, dtype="int64").assign(data=pd.arrays.ArrowExtensionArray(data))


def _unpack(parcels: Any) -> Any:
    data = pa.array(parcels["data"])
    order = parcels["source"].to_numpy().argsort()
    return _frames.concat(*(pickle.loads(data[at].as_buffer()) for at in order))
