"""The `rabbet` command. It turns flags and files into calls of the package, and errors into a line.

Each command's module is imported only when it runs, so that `--help` does not wait for pyarrow.
"""

import gc
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module

from rabbet._cli.flags import UsageError, parse
from rabbet._cli.text import printable


class _Signalled(BaseException):
    """A signal that ends the command. As an exception, it lets unfinished output be removed."""

    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def _signals_raised() -> Iterator[None]:
    def stop(number: int, frame: object) -> None:
        raise _Signalled(number)

    # Under nohup, a signal that is ignored stays so.
    fatal = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _run(arguments: Sequence[str] | None) -> tuple[int, str]:
    """The exit status, and the cause of a failure."""
    try:
        with _signals_raised():
            try:
                flags = parse(arguments)
                import_module(f"{__name__}.{flags.command}").run(flags)
            finally:
                sys.stdout.flush()
    except UsageError as error:
        return 2, str(error)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT, "interrupted"
    except _Signalled as stop:
        return 128 + stop.number, f"stopped by {signal.Signals(stop.number).name}"
    except BrokenPipeError:
        return 128 + signal.SIGPIPE, "the output pipe was closed"
    except Exception as error:
        return 1, str(error).strip() or type(error).__name__
    return 0, ""


def start() -> int:
    """`main`, for a process that does nothing else."""
    # pyarrow would import NumPy if it could, which is slow and of no use here.
    sys.modules.setdefault("numpy", None)  # type: ignore[arg-type]
    status = main()
    gc.freeze()  # Spares the exit a search for garbage.
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status, cause = _run(arguments)
    try:
        sys.stdout.flush()
    except OSError:
        # Python would otherwise try once more at exit, and report that too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if status != 0:
        with suppress(OSError):
            print(f"rabbet: {printable(cause)}", file=sys.stderr)
    return status
