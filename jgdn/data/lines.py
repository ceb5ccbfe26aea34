"""Lines of delimited text that come one at a time, a header first."""

import csv
from collections.abc import Callable

import charset_normalizer

from jgdn.data.formats.frame import numbered
from jgdn.data.numbers import looks_numeric
from jgdn.errors import InputError

_SEPARATORS = "\t;|,"
# The last takes any bytes, so a garbled line is a bad row and no more.
_ENCODINGS = ["utf_8", "cp1252", "latin_1"]


class Lines:
    """`names` is None until the header has come. Titles and group names above it, and empty lines, are passed over.

    `expect` refuses a line as the header.
    """

    def __init__(self, columns: tuple[str, ...], expect: Callable[[list[str]], None]) -> None:
        self._columns, self._expect, self._separator = columns, expect, ","
        self._refusal: InputError | None = None
        self._most_names = 0
        self.names: list[str] | None = None

    def split(self, sent: bytes) -> list[str] | None:
        """The cells of a row of data, and None for any other line."""
        line = str(charset_normalizer.from_bytes(sent, cp_isolation=_ENCODINGS, threshold=9).best() or "")
        if not line.strip(_SEPARATORS + " \r\n"):
            return None
        if self.names is not None:
            return _cells(line, self._separator)
        spaced = 1 < len(self._columns) <= len(line.split()) and set(line).isdisjoint(_SEPARATORS)
        self._separator = " " if spaced else max(_SEPARATORS, key=lambda separator: len(_cells(line, separator)))
        cells = _cells(line, self._separator)
        if sum(map(bool, cells)) == 1 and len(self._columns) > 1:
            return None
        numeric = sum(map(looks_numeric, cells)) if not set(cells) <= {*self._columns, *numbered(len(cells))} else 0
        if self._refusal and numeric:
            raise self._refusal
        names = numbered(len(cells)) if numeric == len(cells) else cells
        try:
            self._expect(names)
        except InputError as refusal:
            if numeric == len(cells):
                raise
            # The header has more different names than any line of groups or units.
            if len(set(cells)) > self._most_names:
                self._refusal, self._most_names = refusal, len(set(cells))
            return None
        self.names = names
        return cells if numeric == len(cells) else None

    def finish(self) -> None:
        if self.names is None:
            raise self._refusal or InputError("No header came. Send CSV rows, the names of the columns first.")


def _cells(line: str, separator: str) -> list[str]:
    try:
        row = next(csv.reader([line.strip(" \r\n")], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"The line cannot be split into fields: {error}. Correct or remove it.") from error
    return [cell.strip() for cell in row]
