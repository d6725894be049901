"""Moves a row group from a Parquet file of its own to a place in another.

pyarrow can put the row groups of several footers into one, but cannot change their offsets. So this
finds the offsets in a footer, which is a structure in Thrift's compact protocol.
"""

from collections.abc import Iterator

# Field numbers from parquet.thrift, on the way down from FileMetaData.
_ROW_GROUP = (4,)
_COLUMN = (*_ROW_GROUP, 1)
_ORDINAL = (*_ROW_GROUP, 7)
_OFFSETS = {
    (*_ROW_GROUP, 5),  # file_offset
    (*_COLUMN, 2),  # file_offset
    (*_COLUMN, 3, 9),  # data_page_offset
    (*_COLUMN, 3, 11),  # dictionary_page_offset
}
_LAST_ORDINAL = 2**15 - 1

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)

Path = tuple[int, ...]


class _Scanner:
    def __init__(self, data: bytes) -> None:
        self._data, self.at = data, 0

    def _byte(self) -> int:
        self.at += 1
        return self._data[self.at - 1]

    def _varint(self) -> int:
        value = shift = 0
        while (byte := self._byte()) & 0x80:
            value, shift = value | (byte & 0x7F) << shift, shift + 7
        return value | byte << shift

    def integers(self, kind: int, path: Path) -> Iterator[tuple[Path, int, int]]:
        """Reads one value. Gives the path, start and magnitude of each integer in it."""
        if kind in (_I16, _I32, _I64):
            yield path, self.at, self._varint() >> 1
        elif kind == _STRUCT:
            field = 0
            while head := self._byte():
                field = field + (head >> 4) if head >> 4 else self._varint() >> 1
                if head & 15 not in (_TRUE, _FALSE):  # Such a field's head is its value too.
                    yield from self.integers(head & 15, (*path, field))
        elif kind in (_LIST, _SET):
            head = self._byte()
            for _ in range(self._varint() if head >> 4 == 15 else head >> 4):
                yield from self.integers(head & 15, path)
        else:
            sizes = {_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8}
            size = self._varint() if kind == _BINARY else sizes[kind]
            self.at += size


def _encoded(number: int) -> bytes:
    number <<= 1  # The lowest bit is the sign.
    shifts = range(0, max(number.bit_length(), 1), 7)
    return bytes(number >> shift & 0x7F | (0x80 if number >> shift + 7 else 0) for shift in shifts)


def moved(footer: bytes, distance: int, ordinal: int) -> bytes:
    """The footer, once its one row group lies `distance` bytes later and has `ordinal` before it.

    The file must have no page index and no Bloom filter, which hold offsets of their own.
    """
    scanner, copied = _Scanner(footer), 0
    pieces: list[bytes] = []
    for path, start, value in scanner.integers(_STRUCT, ()):
        # Writers put 0 for an offset that they do not give.
        if path == _ORDINAL or (path in _OFFSETS and value != 0):
            new = min(ordinal, _LAST_ORDINAL) if path == _ORDINAL else value + distance
            pieces += footer[copied:start], _encoded(new)
            copied = scanner.at
    return b"".join([*pieces, footer[copied:]])
