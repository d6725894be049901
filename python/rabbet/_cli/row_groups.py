"""A Parquet file whose row groups are encoded on several threads, as pyarrow's writer has one."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import chain
from typing import IO, Any

import pyarrow as pa
from pyarrow import parquet

import rabbet
from rabbet._cli import footers
from rabbet._cli.overlap import groups, map_ahead
from rabbet._sources.views import without_views

_MAGIC = b"PAR1"
_DICTIONARY_BYTES = 1 << 20  # Beyond this, pyarrow gives a dictionary up.
_SAMPLE_ROWS = 1 << 18


def _outgrows_dictionary(column: Any) -> bool:
    if column.type.num_fields or isinstance(column.type, pa.DictionaryType | pa.BaseExtensionType):
        return False
    values = rabbet.distinct(column[:_SAMPLE_ROWS], threads=1)
    return bool(without_views(values).nbytes > _DICTIONARY_BYTES)


def _encode(schema: Any, coded: list[str], group: list[Any]) -> Any:
    """A whole file, with one row group or none."""
    sink, table = pa.BufferOutputStream(), pa.Table.from_batches(group, schema)
    with parquet.ParquetWriter(
        sink, schema, use_dictionary=coded, write_page_index=False
    ) as writer:
        if group:
            writer.write_table(table, row_group_size=len(table))
    return sink.getvalue()


def _metadata(footer: bytes) -> Any:
    whole = _MAGIC + footer + len(footer).to_bytes(4, "little") + _MAGIC
    return parquet.read_metadata(pa.BufferReader(whole))


def _split(file: Any) -> tuple[Any, bytes]:
    """A file's pages, and its footer."""
    start = len(file) - 8 - int.from_bytes(file[-8:-4], "little")
    return file[len(_MAGIC) : start], file[start:-8].to_pybytes()


def write_parquet(file: IO[bytes], schema: Any, batches: Iterable[Any], threads: int) -> None:
    """After a failure there is no footer, so a pipe's reader sees that the file is not whole."""
    empty = _encode(schema, [], [])
    rest = groups(filter(len, batches))
    if (first := next(rest, None)) is None:
        file.write(empty)
        return
    metadata = _metadata(_split(empty)[1])
    # A dictionary that is given up has doubled the time, and made the file larger.
    sample = pa.Table.from_batches(first, schema)
    plain = {name for name in schema.names if _outgrows_dictionary(sample[name])}
    coded = [leaf.path for leaf in metadata.schema if leaf.path not in plain]
    work = chain([first], rest)
    del first, sample

    file.write(_MAGIC)
    distance = 0
    with closing(map_ahead(partial(_encode, schema, coded), work, threads)) as parts:
        for ordinal, (pages, footer) in enumerate(map(_split, parts)):
            metadata.append_row_groups(_metadata(footers.moved(footer, distance, ordinal)))
            file.write(pages)
            distance += len(pages)
    ending = pa.BufferOutputStream()
    metadata.write_metadata_file(ending)
    file.write(ending.getvalue()[len(_MAGIC) :])
