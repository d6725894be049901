"""Brings a small input together, and indexes it once on each worker."""

from collections.abc import Sequence
from typing import Any

from rabbet._distinct import distinct
from rabbet.dask import _frames
from rabbet.dask._cluster import Share
from rabbet.dask._graph import Parts


def distinct_rows(frame: Any, names: Sequence[str], share: Share) -> Any:
    """One row for each value of the named columns, and no other column unless none is named."""
    if not names:
        return frame.iloc[:1].copy()
    return distinct(_frames.project(frame, names), **share.without_hints().options())


def gather(parts: Parts) -> Parts:
    """One task's result, which Dask copies to each worker that needs it."""
    whole = parts if len(parts) == 1 else parts.gather(_frames.concat, "rabbet-send")
    return whole.named("rabbet-broadcast")


def gather_distinct(parts: Parts, names: Sequence[str], share: Share) -> Parts:
    """The same for `distinct_rows` of the whole input."""
    rows = parts.map(distinct_rows, names=names, share=share)
    if len(parts) > 1:
        rows = rows.gather(_frames.concat, "rabbet-send")
        rows = rows.map(distinct_rows, names=names, share=share)
    return rows.named("rabbet-broadcast")


def indexed(frame: Any, keys: Sequence[str], share: Share) -> Any:
    return frame
