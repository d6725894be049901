"""The result of an operation that returns batches."""

from typing import Any, Self

from rabbet import _core
from rabbet._table import refuse_export_options

BATCH_ROWS = 65536


class BatchStream:
    """An Arrow stream that does its work as it is read, and can be read once.

    Iterate over it for `pyarrow.RecordBatch`es, or hand it to any Arrow library. It frees its
    memory and files when it ends, fails, is closed or is dropped.
    """

    def __init__(self, stream: _core.Stream) -> None:
        self._stream = stream

    @property
    def schema(self) -> Any:
        """A `pyarrow.Schema`."""
        import pyarrow as pa

        return pa.schema(self)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        import pyarrow as pa

        table = self._stream.next()
        if table is None:
            raise StopIteration
        return pa.RecordBatchReader.from_stream(table).read_next_batch()

    read_next_batch = __next__

    def read_all(self) -> Any:
        """The batches that remain, as a `pyarrow.Table`."""
        import pyarrow as pa

        return pa.RecordBatchReader.from_stream(self._stream.collect()).read_all()

    def close(self) -> None:
        self._stream.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._stream.__arrow_c_stream__(requested_schema)

    @property
    def is_cpu(self) -> bool:
        """False if the batches are on the GPU, from where all but the device export copy them."""
        return self._stream.is_cpu

    def __arrow_c_device_stream__(
        self, requested_schema: object = None, **options: object
    ) -> object:
        refuse_export_options(options)
        return self._stream.device_stream_capsule()

    def __arrow_c_schema__(self) -> object:
        return self._stream.model.__arrow_c_schema__()

    def __repr__(self) -> str:
        return f"rabbet.BatchStream({', '.join(self._stream.model.names)})"
