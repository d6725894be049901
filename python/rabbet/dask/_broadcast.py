"""Brings a small input together, and indexes it once on each worker."""

import threading
import weakref
from collections.abc import Sequence
from typing import Any

from rabbet import _errors
from rabbet._distinct import distinct
from rabbet._index import Index
from rabbet.dask import _frames
from rabbet.dask._cluster import Share
from rabbet.dask._graph import Parts

# By the `id` of a frame, then by keys. Dask hands one object to all the tasks of a worker.
_indexes: dict[int, dict[tuple[str, ...], Index | None]] = {}
_building = threading.Lock()


def distinct_rows(frame: Any, names: Sequence[str], share: Share) -> Any:
    """One row for each value of the named columns, and no other column unless none is named."""
    if not names:
        return frame.iloc[:1].copy()
    return distinct(_frames.project(frame, names), **share.without_hints().options())


def gather(parts: Parts) -> Parts:
    """One task's result, which Dask copies to each worker that needs it."""
    return parts.gather(_concat_anew, "rabbet-send").named("rabbet-broadcast")


def _concat_anew(*frames: Any) -> Any:
    # Indexes go by a frame's identity, so it must not be one that its owner might change.
    return _frames.concat(*frames).copy(deep=False)


def gather_distinct(parts: Parts, names: Sequence[str], share: Share) -> Parts:
    """The same for `distinct_rows` of the whole input."""
    rows = parts.map(distinct_rows, names=names, share=share)
    if len(parts) > 1:
        rows = rows.gather(_frames.concat, "rabbet-send")
        rows = rows.map(distinct_rows, names=names, share=share)
    return rows.named("rabbet-broadcast")


def indexed(frame: Any, keys: Sequence[str], share: Share) -> Any:
    """What to join in place of a gathered frame: its index, which lasts as long as the frame."""
    if not keys or share != share.without_hints():
        return frame  # Hints are about a join that builds its own table.
    with _building:
        if id(frame) not in _indexes:
            _indexes[id(frame)] = {}
            weakref.finalize(frame, _indexes.pop, id(frame))
        known = _indexes[id(frame)]
        if tuple(keys) not in known:
            known[tuple(keys)] = _build(frame, keys, share)
        index = known[tuple(keys)]
    return frame if index is None else index


def _build(frame: Any, keys: Sequence[str], share: Share) -> Index | None:
    try:
        # Given the frame itself, the index would keep it, and so itself, alive.
        return Index(frame.copy(deep=False), list(dict.fromkeys(keys)), **share.options())
    except _errors.MemoryError:
        return None  # A plain join can spill.
