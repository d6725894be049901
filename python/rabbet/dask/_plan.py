"""Where rows are, and where the planner sends them."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from rabbet import _core

Placement = Literal["local", "broadcast", "shuffle"]


@dataclass(frozen=True, repr=False)
class Distribution:
    """What is known of where a frame's rows are."""

    kind: Literal["scattered", "single", "replicated", "hashed"]
    partitions: int = 1
    keys: tuple[tuple[str, ...], ...] = ()
    """For each hashed key, the columns that hold its values."""
    seed: int = 0

    @staticmethod
    def unknown(partitions: int) -> "Distribution":
        return Distribution("single" if partitions == 1 else "scattered", partitions)

    def __repr__(self) -> str:
        return _core.describe_distribution(self)


@dataclass(frozen=True)
class Route:
    """What happens to one input before the local operation runs, in the order of the fields."""

    validated_apart: bool
    """Its keys are shuffled on their own, to check `validate`."""
    filtered: bool
    """It keeps only rows whose keys the other input has."""
    distinct: bool
    movement: Placement
    keys: list[str]
    """What a shuffle hashes."""
    bytes: int


@dataclass(frozen=True, repr=False)
class PlacementPlan:
    """The chosen placement, why, and the bytes expected to cross between workers."""

    placement: Placement
    reason: str
    bytes_moved: int
    routes: list[Route]
    """One for each input."""
    partitions: int
    seed: int
    shares_nulls: bool
    """Whether keys with a NULL also go to every worker, as `not_in` and `mark` need."""
    result: Distribution
    wants_statistics: bool
    text: str

    def to_dict(self) -> dict[str, Any]:
        """The same as plain data, ready for JSON."""
        return asdict(self)

    def __repr__(self) -> str:
        return self.text.rstrip()
