"""Arrays on a CUDA device that speak DLPack, such as CuPy's and PyTorch's."""

import sys
from collections.abc import Collection, Sequence
from typing import Any

from rabbet import _core, _errors
from rabbet._sources.source import Origin, Source

_CUDA, _CUDA_MANAGED = 2, 13
# The consumer names a stream, and the producer makes it wait for the data. Every call follows
# this one, the legacy default stream.
_STREAM = 1


def is_on_device(data: Any) -> bool:
    return data.__dlpack_device__()[0] in (_CUDA, _CUDA_MANAGED)


class DeviceResult:
    """An array on the GPU, for one call of any library's `from_dlpack`."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, _core.device_id()

    def __dlpack__(self, *, stream: object = None, **options: object) -> object:
        # The data is complete, so no stream has to wait.
        if options.get("copy") or options.get("dl_device") not in (None, self.__dlpack_device__()):
            raise BufferError("this array can be exported only as it is")
        if self._capsule is None:
            raise BufferError("this array has been exported already")
        capsule, self._capsule = self._capsule, None
        return capsule


class DeviceArray(Source):
    is_array = True

    def __init__(self, data: Any) -> None:
        roots = (base.__module__.partition(".")[0] for base in type(data).__mro__)
        libraries: list[Any] = [sys.modules.get(root) for root in roots]
        self._library = next((at for at in libraries if hasattr(at, "from_dlpack")), None)
        if (packed := getattr(self._library, "ascontiguousarray", None)) and data.ndim == 1:
            data = packed(data)
        try:
            capsule = data.__dlpack__(stream=_STREAM)
        except (BufferError, RuntimeError) as cause:
            raise _errors.TypeError(f"cannot read this {type(data).__name__}: {cause}") from None
        self._column = _core.read_dlpack(capsule)
        self.names = ["key"]

    def row_count(self) -> int:
        return len(self._column)

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        return _core.table_of(self.names, [self._column])

    def unshared(self, target: Source) -> Sequence[int]:
        return [0]

    def array(self, table: _core.Table, origin: Origin) -> Any:
        return self.mask(table.column(0))

    def mask(self, column: _core.Column, may_miss: bool = False) -> Any:
        # These arrays have no NULL, so an unknown is false, as in SQL's WHERE.
        return self._adopt(_core.values_to_dlpack(column))

    def rows(self, rows: _core.Rows, may_miss: bool) -> Any:
        return self._adopt(_core.rows_to_dlpack(rows))

    def _adopt(self, capsule: object) -> Any:
        result = DeviceResult(capsule)
        return result if self._library is None else self._library.from_dlpack(result)
