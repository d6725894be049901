"""PyTorch tensors."""

from collections.abc import Callable
from typing import Any

import torch

from rabbet import _core
from rabbet._sources.device import DeviceArray
from rabbet._sources.numpy import NumpyArray, from_dlpack
from rabbet._sources.source import Origin, Source


def opener(kind: type) -> Callable[[Any], Source] | None:
    return _open if issubclass(kind, torch.Tensor) else None


def _open(tensor: Any) -> Source:
    return DeviceArray(tensor.detach().contiguous()) if tensor.is_cuda else _Tensor(tensor)


class _Tensor(NumpyArray):
    def __init__(self, tensor: Any) -> None:
        super().__init__(from_dlpack(tensor.detach()))

    def array(self, table: _core.Table, origin: Origin) -> Any:
        return torch.from_numpy(super().array(table, origin))

    def mask(self, column: _core.Column, may_miss: bool = False) -> Any:
        # A tensor has no NULL, so an unknown is false, as in SQL's WHERE.
        return torch.from_numpy(super().mask(column))

    def rows(self, rows: _core.Rows, may_miss: bool) -> Any:
        return torch.from_numpy(super().rows(rows, may_miss))
