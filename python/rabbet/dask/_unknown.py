"""SQL's three-valued IN across partitions.

A key with a NULL may or may not equal keys that hash anywhere, so a partition cannot tell on its
own which of its rows are unknown. Two small tables, which go to every worker, tell it: the right's
rows with a NULL key, and those of the left's that some right row leaves in doubt.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabbet._join import isin, join
from rabbet.dask import _broadcast, _frames
from rabbet.dask._cluster import Share
from rabbet.dask._graph import Parts
from rabbet.dask._spec import JoinSpec


@dataclass(frozen=True)
class Doubts:
    right_with_nulls: Any
    left_in_doubt: Any

    def rows(self, left: Any, spec: JoinSpec, share: Share) -> NDArray[np.bool_]:
        """The rows of a left partition that are unknown, unless they have an exact match."""
        found = np.zeros(len(left), bool)
        if len(self.right_with_nulls):
            found |= _unknown(left, self.right_with_nulls, spec, share)
        if len(self.left_in_doubt):
            on, run = spec.left.compared, share.without_hints().options()
            found |= isin(left, self.left_in_doubt, on=on, nulls_equal=True, **run).to_numpy(bool)
        return found


def find_doubts(left: Parts, right: Parts, spec: JoinSpec, share: Share) -> Parts:
    """One part, which is the `Doubts` of the whole join."""
    left_nulls, right_nulls = (
        _broadcast.gather_distinct(parts.map(_with_nulls, keys=side.keys), side.compared, share)
        for parts, side in ((left, spec.left), (right, spec.right))
    )
    in_doubt = left_nulls.map(_in_doubt, right, spec=spec, share=share)
    in_doubt = _broadcast.gather_distinct(in_doubt, spec.left.compared, share)
    return right_nulls.map(Doubts, in_doubt).named("rabbet-broadcast")


def _with_nulls(frame: Any, keys: list[str]) -> Any:
    return frame[_frames.project(frame, keys).isna().any(axis=1).to_numpy()]


def _in_doubt(left: Any, right: Any, spec: JoinSpec, share: Share) -> Any:
    return left[_unknown(left, right, spec, share)] if len(left) else left


def _unknown(left: Any, right: Any, spec: JoinSpec, share: Share) -> NDArray[np.bool_]:
    names = _frames.names_of(left)
    suffix = "_" * max(map(len, names))  # No left column has so long a name.
    marks = join(
        left, right, left_on=spec.left.keys, right_on=spec.right.keys, how="mark",
        where=spec.where, suffix=suffix, select="mark" + suffix * ("mark" in names),
        **share.without_hints().options(),
    )  # fmt: skip
    unknown: NDArray[np.bool_] = marks.iloc[:, 0].isna().to_numpy()
    return unknown
