"""How far a call has got."""

import weakref
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """What a `progress` callback receives, about 20 times a second and at the end."""

    done: int
    """Rows read. A row that is spilled is read again, so `total` may grow."""
    total: int | None
    """None until every input stream has ended."""
    spilled_bytes: int
    finished: bool


class ProgressBar:
    """The callback for `progress=True`. It draws on standard error."""

    def __init__(self) -> None:
        from rich import console, progress

        self._display = progress.Progress(
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.completed:,} rows read{task.description}"),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._display.add_task("", total=None)
        self._stop: weakref.finalize[[], ProgressBar] | None = None

    def __call__(self, progress: Progress) -> None:
        from rich import filesize

        spilled = progress.spilled_bytes
        self._display.update(
            self._task,
            completed=progress.done,
            total=progress.total,
            description=f", {filesize.decimal(spilled)} spilled" if spilled else "",
        )
        if self._stop is None:
            self._display.start()
            # A call that fails reports no end, and must not leave the terminal without a cursor.
            self._display.console.show_cursor()
            self._stop = weakref.finalize(self, self._display.stop)
        if progress.finished:
            self._stop()
        else:
            self._display.refresh()
