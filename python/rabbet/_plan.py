"""What the planner chose, and what a run took."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """One way to run an operation. Its first four fields, as run options, force it."""

    backend: str
    strategy: str
    build: str
    distinct_prepass: bool
    predicted_seconds: float
    predicted_bytes: int


@dataclass(frozen=True, kw_only=True)
class Step:
    """One line of the operator tree. The deeper steps that follow it feed it."""

    depth: int
    label: str
    detail: str
    estimated_rows: int | None
    rows: int | None
    seconds: float | None
    bytes: int | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Plan(Candidate):
    """The chosen candidate and why. The measured figures are None until it has run."""

    operation: str
    reason: str
    candidates: list[Candidate]
    """All that the hints allow, cheapest first."""
    steps: list[Step]
    text: str
    """The operator tree, as printed."""
    rows: int | None = None
    seconds: float | None = None
    planning_seconds: float | None = None
    peak_bytes: int | None = None
    spilled_bytes: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """The same as plain data, ready for JSON."""
        return asdict(self)

    def __repr__(self) -> str:
        return self.text.rstrip()
