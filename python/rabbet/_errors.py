"""What rabbet raises. Each class is also the built-in of the same name."""

import builtins


class Error(Exception):
    """The base of every error that rabbet raises."""


class ValueError(Error, builtins.ValueError):
    """An argument, a hint or the data itself cannot be used."""


class KeyError(Error, builtins.KeyError):
    """A named column does not exist."""

    def __str__(self) -> str:
        # The built-in shows its message as a quoted key.
        return Exception.__str__(self)


class TypeError(Error, builtins.TypeError):
    """An argument or a column has a type that does not suit the operation."""


class OverflowError(Error, builtins.OverflowError):
    """A value or a row count does not fit its type."""


# With `Error` first, Python 3.11 refuses the call to `__new__` by which Dask unpickles errors.
class MemoryError(builtins.MemoryError, Error):
    """The work needs more memory than its limit or the machine has."""


class OSError(Error, builtins.OSError):
    """A file or an input stream failed."""


class Cancelled(Error):
    """The call was stopped before it ended."""


for _error in (Error, *Error.__subclasses__()):
    _error.__module__ = "rabbet"  # Tracebacks and pickles then use the public name.
