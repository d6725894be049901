"""A result as a Parquet or Arrow IPC file, which appears whole or not at all."""

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from rabbet import _errors
from rabbet._cli.flags import UsageError
from rabbet._cli.overlap import groups
from rabbet._cli.reading import cause_of

_FORMATS = {
    ".parquet": "parquet", ".parq": "parquet", ".pq": "parquet",
    ".arrow": "arrow", ".feather": "arrow", ".ipc": "arrow",
    ".arrows": "arrows",
}  # fmt: skip
_UNFINISHED_MESSAGE = b"\xff\xff\xff\xff\x08\0\0\0"  # Announces 8 bytes.


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A new file that takes the place and the permissions of `path` once it is complete."""
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "")
    draft = path.with_name(f".rabbet-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_ipc(writer: Any, batches: Iterable[Any]) -> None:
    # Closing after a failure would tell a pipe's reader that the data is complete.
    for batch in batches:
        writer.write_batch(batch)
    writer.close()


def _write_ipc_stream(file: IO[bytes], schema: Any, batches: Iterable[Any]) -> None:
    try:
        _write_ipc(pa.ipc.new_stream(file, schema), batches)
    except BaseException:
        # Readers accept a stream that stops between two messages, but not within one.
        with suppress(OSError):
            file.write(_UNFINISHED_MESSAGE)
        raise


def _has_dictionary(kind: Any) -> bool:
    kind = getattr(kind, "storage_type", kind)
    return pa.types.is_dictionary(kind) or any(
        _has_dictionary(kind.field(at).type) for at in range(kind.num_fields)
    )


def _unified(schema: Any, stream: IO[bytes]) -> Iterator[Any]:
    """The batches of an IPC stream, which is read twice, with the same dictionaries in each."""
    union = pa.Table.from_batches([], schema)  # Has every value so far, and no rows.
    for group in groups(pa.ipc.open_stream(stream)):
        empties = pa.Table.from_batches([batch.slice(0, 0) for batch in group])
        columns = pa.concat_tables([union, empties]).unify_dictionaries().columns
        union = pa.Table.from_arrays([column.chunk(0) for column in columns], schema=schema)
    stream.seek(0)
    for group in groups(pa.ipc.open_stream(stream)):
        rows = pa.concat_tables([union, pa.Table.from_batches(group)]).unify_dictionaries()
        yield from filter(len, rows.to_batches())


def _write_ipc_file(file: IO[bytes], schema: Any, batches: Iterable[Any], folder: Path) -> None:
    if not any(map(_has_dictionary, schema.types)):
        _write_ipc(pa.ipc.new_file(file, schema), batches)
        return
    # A file has one dictionary for each column, which is known only after the last batch.
    with tempfile.TemporaryFile(dir=folder) as scratch:
        writer = pa.ipc.new_stream(scratch, schema)
        _write_ipc(writer, batches)
        scratch.seek(0)
        vary = writer.stats.num_replaced_dictionaries > 0
        again = _unified(schema, scratch) if vary else pa.ipc.open_stream(scratch)
        _write_ipc(pa.ipc.new_file(file, schema), again)


class Output:
    """Where `--out` goes, and in which format."""

    def __init__(self, path: str, format: str | None, threads: int) -> None:
        self.path, self._threads = path, threads
        self.is_stdout = path == "-"
        with suppress(OSError):
            self.is_stdout |= os.path.samestat(os.stat(path), os.fstat(sys.stdout.fileno()))
        # A pipe or a device is written to, never replaced.
        self._in_place = self.is_stdout or (os.path.exists(path) and not os.path.isfile(path))
        default = "arrows" if self._in_place else None
        self._format = format or _FORMATS.get(Path(path).suffix.lower(), default)
        if self._format is None:
            raise UsageError(f"--out {path!r} must end in .parquet, .arrow or .arrows")
        if self.is_stdout and sys.stdout.isatty():
            raise UsageError("the result is not text; redirect it, or leave out --out to see it")

    def changed_types(self, schema: Any) -> list[str]:
        """Describes each column that the format stores as another type, with the same values."""
        if self._format != "parquet":
            return []
        from pyarrow import parquet

        changes = []
        for field in schema:
            sink = pa.BufferOutputStream()
            try:
                parquet.ParquetWriter(sink, pa.schema([field])).close()
            except pa.ArrowException as error:
                raise _errors.TypeError(
                    f"Parquet cannot hold column {field.name!r} ({field.type}); "
                    "write an .arrow file, or leave it out with --select"
                ) from error
            stored = parquet.read_schema(pa.BufferReader(sink.getvalue())).types[0]
            if stored != field.type:
                changes.append(f"{field.name!r} ({field.type}) as {stored}")
        return changes

    def write(self, schema: Any, batches: Iterable[Any]) -> None:
        try:
            if self._in_place:
                place = sys.stdout.fileno() if self.is_stdout else self.path
                with open(place, "wb", closefd=not self.is_stdout) as stream:
                    self._encode(stream, schema, batches, Path(tempfile.gettempdir()))
            else:
                path = Path(os.path.realpath(self.path))
                with _replacing(path) as file:
                    self._encode(file, schema, batches, path.parent)
        except (_errors.Error, BrokenPipeError):
            raise
        except (OSError, pa.ArrowException) as error:
            message = f"cannot write {self.path!r}: {cause_of(error)}"
            if isinstance(error, pa.ArrowInvalid | pa.ArrowNotImplementedError):
                message += "; an .arrows file can hold any column"
            raise _errors.OSError(message) from error

    def _encode(self, file: IO[bytes], schema: Any, batches: Iterable[Any], scratch: Path) -> None:
        if self._format == "parquet":
            from rabbet._cli.row_groups import write_parquet

            write_parquet(file, schema, batches, self._threads)
        elif self._format == "arrows":
            _write_ipc_stream(file, schema, batches)
        else:
            _write_ipc_file(file, schema, batches, scratch)
