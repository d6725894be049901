"""A join's arguments, checked against the declared columns before any work."""

from dataclasses import dataclass
from typing import Any, Self

from rabbet import _core
from rabbet._join import Join
from rabbet._sources import as_table, name_of
from rabbet.dask import _frames


@dataclass(frozen=True)
class SideSpec:
    keys: list[str]
    compared: list[str]
    """The keys, and the columns that `where` reads."""
    needed: list[str]


@dataclass(frozen=True)
class JoinSpec:
    arguments: dict[str, Any]
    """For `rabbet.join`, without the run options."""
    left: SideSpec
    right: SideSpec
    where: list[tuple[str, str, str]]
    meta: Any
    mark: int | None
    """The position of a mark join's verdict in the result."""

    @classmethod
    def of(cls, left: Any, right: Any, arguments: dict[str, Any]) -> Self:
        """Takes the inputs' declarations, and raises what `rabbet.join` would for them."""
        sources = (
            as_table(_frames.stand_in(left), "left"),
            as_table(_frames.stand_in(right), "right"),
        )
        arguments = dict(arguments)
        for name in ("on", "left_on", "right_on", "select"):
            if arguments.get(name) is not None:
                arguments[name] = sources[name == "right_on"].names_of(arguments[name])
        job = Join(*sources, **arguments)
        tables = job.load()
        origins = _core.join_columns(*tables, job.options)
        dtypes = [
            [
                meta.dtypes.iloc[at]
                for meta, at in zip((left, right), each, strict=True)
                if at is not None
            ]
            for each in origins
        ]
        meta = _frames.declare(job.result(_core.join(*tables, job.options)), dtypes)
        where = [(name_of(a), op, name_of(b)) for a, op, b in arguments.get("where") or ()]
        ranked = [condition for condition in where if condition[1] not in ("==", "!=")]
        _frames.check_ordered(left, [name for name, _, _ in ranked])
        _frames.check_ordered(right, [name for _, _, name in ranked])

        def side(at: int, own_keys: str, also: list[str]) -> SideSpec:
            keys = arguments.get("on") or arguments.get(own_keys) or []
            compared = list(dict.fromkeys(keys + [condition[2 * at] for condition in where]))
            positions = (each[at] for each in origins)
            carried = [sources[at].names[p] for p in positions if p is not None]
            return SideSpec(keys, compared, compared + carried + also)

        right_side = side(1, "right_on", [])
        # A column is suffixed only while the left has its name.
        clashing = ["mark"] if job.how == "mark" else [] if job.filters else right_side.needed
        mark = origins.index((None, None)) if (None, None) in origins else None
        return cls(arguments, side(0, "left_on", clashing), right_side, where, meta, mark)

    @property
    def how(self) -> str:
        return str(self.arguments["how"])

    def options(self) -> _core.JoinOptions:
        nothing = as_table(self.meta, "result")
        return Join(nothing, nothing, **self.arguments).options
