"""What this machine and this build can do."""

from dataclasses import dataclass

from rabbet import _core


@dataclass(frozen=True)
class BackendStatus:
    """Whether a backend can be used here; true if it can."""

    available: bool
    detail: str
    """What it runs on, or why it cannot be used."""

    def __bool__(self) -> bool:
        return self.available


def backends() -> dict[str, BackendStatus]:
    """The status of each backend, by name."""
    return {name: BackendStatus(available, detail) for name, available, detail in _core.backends()}


def instruction_sets() -> list[str]:
    """The values that the `simd` option can take here, the best last."""
    return _core.instruction_sets()


def release_memory() -> None:
    """Returns to the system the freed pages that rabbet keeps for its next call."""
    _core.release_memory()
