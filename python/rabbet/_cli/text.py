"""Users' text, made safe to show on a terminal or to paste into a shell."""

import os
import shlex


def printable(text: str) -> str:
    """One line, with control characters spelled out so that a terminal cannot obey them."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def shell_word(text: str) -> str:
    """Quotes for a shell, in characters that `printable` leaves alone."""
    if text.isprintable():
        return shlex.quote(text)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(text)) + "'"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
