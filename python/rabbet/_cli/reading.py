"""Parquet and Arrow IPC files as inputs. Only the columns that a join needs are read."""

import io
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa

from rabbet import _core, _errors
from rabbet._cli.overlap import read_ahead
from rabbet._cli.text import shell_word
from rabbet._sources import Source, as_table

_STREAM_START = b"\xff\xff\xff\xff"


def cause_of(error: Exception) -> str:
    """The gist of an error from the system or from pyarrow, which adds lines of detail."""
    number = getattr(error, "errno", None)
    return os.strerror(number) if number else str(error).strip().partition("\n")[0]


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except _errors.Error:
        raise
    except (OSError, ValueError, pa.ArrowException) as error:
        raise _errors.OSError(f"cannot read {path!r}: {cause_of(error)}") from error


class TableFile(Source):
    """A file whose schema has been read, and whose rows are read when a join asks for them."""

    threads = 1

    def __init__(self, path: str, schema: Any, num_rows: int | None = None) -> None:
        self.path, self.schema, self.num_rows = path, schema, num_rows
        self.names = schema.names

    def _parts(self, positions: list[int]) -> Iterable[Iterator[Any]]:
        """Batches of the columns at `positions`, which ascend, in runs that can be read at once."""
        raise NotImplementedError

    def _batches(self, positions: Sequence[int]) -> Iterator[Any]:
        with _blaming(self.path):
            yield from read_ahead(self._parts(list(positions)), self.threads)

    def convert(
        self, positions: Sequence[int], compared: Collection[str], target: Source
    ) -> _core.Table:
        schema = pa.schema([self.schema.field(at) for at in positions])
        return _core.read_table(pa.Table.from_batches(self._batches(positions), schema))

    def row_count(self) -> int:
        return sum(map(len, self._batches([0])))

    def stream(
        self,
        compared: Collection[str],
        carried: Collection[int] | None = None,
        target: Source | None = None,
    ) -> _core.Table | _core.Stream:
        # The other columns stay, with the `null` type, since their names decide the suffixes.
        positions = self.needed(compared, carried) or [0]
        schema = pa.schema(
            field if at in positions else pa.field(field.name, pa.null())
            for at, field in enumerate(self.schema)
        )

        def padded(batch: Any) -> Any:
            columns = [pa.nulls(len(batch))] * len(schema)
            for at, column in zip(positions, batch.columns, strict=True):
                columns[at] = column
            return pa.RecordBatch.from_arrays(columns, schema=schema)

        reader = pa.RecordBatchReader.from_batches(schema, map(padded, self._batches(positions)))
        return as_table(reader, self.path).stream(compared)


class _Parquet(TableFile):
    def __init__(self, path: str, file: Any) -> None:
        self._file = file
        whole = self._open(None)
        self._metadata = whole.metadata
        super().__init__(path, whole.schema_arrow, whole.metadata.num_rows)

    def _open(self, metadata: Any) -> Any:
        from pyarrow import parquet

        # Buffering ahead would hold whole row groups, whatever their size.
        return parquet.ParquetFile(
            self._file, metadata=metadata, pre_buffer=False, buffer_size=1 << 20,
            page_checksum_verification=True,
        )  # fmt: skip

    def _parts(self, positions: list[int]) -> Iterable[Iterator[Any]]:
        return (self._read(positions, group) for group in range(self._metadata.num_row_groups))

    # pyarrow cannot make a batch of nested dictionaries that spans row groups.
    def _read(self, positions: list[int], group: int) -> Iterator[Any]:
        unique = len(set(self.names)) == len(self.names)
        names = [self.names[at] for at in positions] if unique else None
        reader = self._open(self._metadata)  # One reader cannot serve two threads.
        for batch in reader.iter_batches(
            row_groups=[group],
            columns=names,
            use_threads=self._metadata.num_row_groups < self.threads,
        ):
            yield batch.select(names or positions)


class _Ipc(TableFile):
    def __init__(self, path: str, file: Any, is_stream: bool) -> None:
        self._file, self._is_stream = file, is_stream
        self._reader = self._open()
        super().__init__(path, self._reader.schema)

    def _open(self, **options: Any) -> Any:
        open_reader = pa.ipc.open_stream if self._is_stream else pa.ipc.open_file
        return open_reader(self._file, options=pa.ipc.IpcReadOptions(**options))

    def _parts(self, positions: list[int]) -> Iterable[Iterator[Any]]:
        return [self._read(positions)]

    def _read(self, positions: list[int]) -> Iterator[Any]:
        batches = reader = self._reader
        if self._file.seekable():
            self._file.seek(0)
            batches = reader = self._open(included_fields=positions)
            positions = list(range(len(positions)))
        if not self._is_stream:
            batches = map(reader.get_batch, range(reader.num_record_batches))
        for batch in batches:
            wanted = batch.select(positions)
            # The reader trusts a file's offsets and codes, and so do the kernels.
            wanted.validate(full=True)
            yield wanted
        # Streams that were joined with `cat` would lose the rows of all but the first.
        if self._is_stream and self._file.read(1):
            raise ValueError("more data follows the end of its Arrow stream")


class _Pipe(io.BufferedReader):
    """A pipe whose first bytes have been taken to find its format, and are read again."""

    def __init__(self, rest: io.BufferedReader, start: bytes) -> None:
        super().__init__(io.BytesIO(start))
        self._rest = rest

    def seekable(self) -> bool:
        return False

    def read(self, size: int | None = -1, /) -> bytes:
        start = super().read(size)
        return start + self._rest.read(-1 if size is None or size < 0 else size - len(start))


def _csv_delimiter(path: str, start: bytes) -> str | None:
    """None unless the file looks like delimited text."""
    if endings := {".csv", ".tsv"} & {ending.lower() for ending in Path(path).suffixes}:
        if b"\0" in start:
            return "\t" if ".tsv" in endings else ","
    elif b"\0" in start or start.lstrip().startswith((b"{", b"[", b"<")):
        return None
    header = start.partition(b"\n")[0].decode(errors="replace")
    delimiter = max(",\t;|", key=header.count)
    return delimiter if endings or delimiter in header else None


def _conversion(path: str, delimiter: str) -> str:
    """A shell command that makes a Parquet file of a CSV file, and overwrites nothing."""
    source = Path(path).absolute()
    targets = (source.with_name(f"{source.stem}{f'-{n}' if n else ''}.parquet") for n in count())
    target = next(each for each in targets if not os.path.lexists(each))
    spelled = delimiter.replace("\t", r"\t")
    options = "" if delimiter == "," else f', parse_options=c.ParseOptions(delimiter="{spelled}")'
    program = (
        "import sys, pyarrow.csv as c, pyarrow.parquet as p; "
        f"p.write_table(c.read_csv(sys.argv[1]{options}), sys.argv[2])"
    )
    return " ".join(map(shell_word, [sys.executable, "-c", program, str(source), str(target)]))


def _open_pipe(path: str, pipe: io.BufferedReader) -> TableFile:
    start = pipe.read(len(_STREAM_START))
    if start != _STREAM_START:
        problem = "is not an Arrow IPC stream, as a pipe must be" if start else "is empty"
        raise _errors.ValueError(f"{path!r} {problem}")
    return _Ipc(path, _Pipe(pipe, start), is_stream=True)


def _open_file(path: str, file: Any) -> TableFile:
    start = file.read(4096)
    file.seek(0)
    if start.startswith((b"PAR1", b"PARE")) and b"\0" in start:
        return _Parquet(path, file)
    if start.startswith((b"ARROW1\0", _STREAM_START)):
        return _Ipc(path, file, is_stream=start.startswith(_STREAM_START))
    if not start:
        raise _errors.ValueError(f"{path!r} is empty")
    if delimiter := _csv_delimiter(path, start):
        raise _errors.ValueError(
            f"{path!r} looks like CSV, which does not carry its types; "
            f"convert it with: {_conversion(path, delimiter)}"
        )
    raise _errors.ValueError(f"{path!r} is neither Parquet nor Arrow IPC")


def open_table(path: str, threads: int) -> TableFile:
    """Tells a file's format by its content. `-` is standard input."""
    name = "/dev/stdin" if path == "-" else path
    with _blaming(path):
        if os.path.isfile(name):
            # Given a name, pyarrow's readers would take it for a URI.
            table = _open_file(path, pa.OSFile(os.fsencode(os.path.abspath(name))))
            table.threads = threads  # Not for a pipe, whose read a signal must be able to end.
        else:
            table = _open_pipe(path, open(0 if path == "-" else path, "rb"))  # noqa: SIM115
    if not table.names:
        raise _errors.ValueError(f"{path!r} has no columns")
    return table
