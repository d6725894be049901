"""Every plan of a join, run and measured."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

from rabbet import _core, _errors
from rabbet._join import How, Join, JoinArguments
from rabbet._plan import Plan
from rabbet._sources import Labels, as_pair, as_table


@dataclass(frozen=True, kw_only=True, repr=False)
class Trial(Plan):
    """The quickest run of one candidate."""

    chosen: bool
    """Whether this is what `join` would have run."""


class Trials(list[Trial]):
    """A sweep's trials, quickest first. Prints as a table with the planner's pick marked."""

    def __init__(self, trials: Iterable[Trial], table: str) -> None:
        super().__init__(trials)
        self._table = table

    def __repr__(self) -> str:
        return self._table.rstrip()


def sweep(
    left: Any,
    right: Any,
    on: Labels | None = None,
    *,
    how: How = "inner",
    backends: str | Iterable[str] = (),
    repeats: int = 3,
    **options: Unpack[JoinArguments],
) -> Trials:
    """Runs `join` with every plan that the hints allow, and checks that all give the same rows.

    Args:
        backends: Those to try, in place of the `backend` hint. By default, all that the planner
            considers.
        repeats: The turns that each plan takes. A plan under 20 ms runs twice in a turn, and the
            quickest run counts.
    """
    if not isinstance(backends, Iterable):
        raise _errors.TypeError(f"backends must be a list such as ['cpu'], not {backends!r}")
    names = [backends] if isinstance(backends, str) else list(backends)
    job = Join(*as_pair(as_table, left, "left", right, "right"), on, how, **options)
    plans, table = _core.sweep(*job.load(), job.options, names, repeats)
    return Trials((Trial(**vars(plan), chosen=chosen) for plan, chosen in plans), table)
