"""The error that users can fix themselves, and their text in a message."""

import difflib
from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """Bad data, settings or files. The message gives the place, the cause and the remedy."""


def nearest(name: str, known: Iterable[str]) -> str:
    """The known name that is spelled most like `name`."""
    return difflib.get_close_matches(name, list(known), n=1, cutoff=0)[0]


def printable(text: str) -> str:
    """With each control character spelled out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def listing(names: Sequence[object], most: int = 6) -> str:
    """Names for a message, cut short where there are many."""
    shown = ", ".join(str(name)[:80] for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
