"""Arrow's view layouts, which Polars exports, as the plain ones that more of pyarrow supports."""

from typing import Any

import pyarrow as pa


def without_views(chunked: Any) -> Any:
    """The same values, with no string or binary view at any depth."""
    plain = _plain(chunked.type)
    if plain == chunked.type:
        return chunked
    return pa.chunked_array([chunk.cast(plain) for chunk in chunked.chunks], plain)


def _plain(kind: Any) -> Any:
    types = pa.types
    if types.is_string_view(kind):
        return pa.large_string()
    if types.is_binary_view(kind):
        return pa.large_binary()
    if types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _plain(kind.value_type), kind.ordered)
    if types.is_map(kind):
        return pa.map_(_field(kind.key_field), _field(kind.item_field), kind.keys_sorted)
    if types.is_struct(kind):
        return pa.struct(map(_field, kind))
    if types.is_fixed_size_list(kind):
        return pa.list_(_field(kind.value_field), kind.list_size)
    if types.is_list(kind) or types.is_large_list(kind):
        return (pa.list_ if types.is_list(kind) else pa.large_list)(_field(kind.value_field))
    return kind


def _field(field: Any) -> Any:
    return field.with_type(_plain(field.type))
