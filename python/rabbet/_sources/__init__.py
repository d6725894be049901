"""Users' tables and arrays, on their way to the C++ library and back.

An operation wraps each input in a `Source`, loads the columns that it needs, and hands the result
to its first source:

    source = as_table(table, "table")
    return source.result(_core.operation(source.load(keys), keys, run_options(run)))

Each library has a module here, which is imported when its first object arrives.
"""

from rabbet._sources.inputs import as_keys, as_pair, as_table, is_keys
from rabbet._sources.source import Labels, Origin, Source, name_of
from rabbet._sources.stored import Stored

__all__ = [
    "Labels",
    "Origin",
    "Source",
    "Stored",
    "as_keys",
    "as_pair",
    "as_table",
    "is_keys",
    "name_of",
]
