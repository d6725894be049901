"""The result for inputs of no library that rabbet knows."""

from typing import Any

from rabbet import _core


def refuse_export_options(options: dict[str, object]) -> None:
    """Arrow's device protocols let a producer ignore only those keywords that are None."""
    if unknown := [name for name, value in options.items() if value is not None]:
        raise NotImplementedError(f"unsupported options: {', '.join(unknown)}")


class Table:
    """An immutable table that any Arrow library reads without a copy: `pyarrow.table(result)`."""

    def __init__(self, data: _core.Table) -> None:
        self._data = data

    @property
    def column_names(self) -> list[str]:
        return self._data.names

    @property
    def num_rows(self) -> int:
        return len(self._data)

    def __len__(self) -> int:
        return self.num_rows

    def __getitem__(self, name: str) -> Any:
        """A column, as a `pyarrow.ChunkedArray`."""
        import pyarrow as pa

        return pa.chunked_array(self._data.column(self._data.position(name)))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._data.__arrow_c_stream__(requested_schema)

    @property
    def is_cpu(self) -> bool:
        """False if the data is on the GPU, from where all but the device exports copy it."""
        return self._data.is_cpu

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **options: object
    ) -> tuple[object, object]:
        refuse_export_options(options)
        return self._data.device_capsules()

    def __arrow_c_device_stream__(
        self, requested_schema: object = None, **options: object
    ) -> object:
        refuse_export_options(options)
        return self._data.device_stream_capsule()

    def __arrow_c_schema__(self) -> object:
        return self._data.__arrow_c_schema__()

    def __reduce__(self) -> tuple[Any, ...]:
        import pyarrow as pa

        return _from_arrow, (pa.table(self),)

    def __repr__(self) -> str:
        columns = (
            f"{name}: {self._data.column(position).type}"
            for position, name in enumerate(self.column_names)
        )
        return f"rabbet.Table({self.num_rows:,} rows; {', '.join(columns)})"


def _from_arrow(table: object) -> Table:
    return Table(_core.read_table(table))
