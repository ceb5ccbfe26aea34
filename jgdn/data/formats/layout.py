"""Where the table is in a text file or a sheet and how it is written, judged from the first lines."""

import csv
import dataclasses
import re
import statistics
from collections.abc import Sequence

from jgdn.data.formats.frame import numbered
from jgdn.data.limits import check_size
from jgdn.data.numbers import MISSING, decimal_marks, looks_numeric
from jgdn.errors import InputError

Rows = list[list[str]]

HEAD_LINES = 200


@dataclasses.dataclass(frozen=True)
class Layout:
    """`names` is None where the file has no header. The data starts after `skipped_lines` lines.

    `numeric` marks the columns that start with nothing but plain numbers and holes.
    """

    separator: str
    decimal: str
    names: list[str] | None
    skipped_lines: int
    numeric: list[bool]

    @property
    def width(self) -> int:
        return len(self.numeric)

    @property
    def header(self) -> list[str]:
        return self.names or numbered(self.width)

    def describe(self) -> tuple[str, ...]:
        header = "no header" if self.names is None else "a header"
        return (
            f"decimal {'comma' if self.decimal == ',' else 'point'}",
            header,
            f"data from line {self.skipped_lines + 1}",
        )


def find_layout(lines: list[str], source: str, decimal: str | None) -> Layout:
    # The comma comes last, since it is also a decimal mark.
    separator = next((separator for separator in "\t;| " if _separates(separator, lines[-40:])), ",")
    rows, last_lines = _split(lines, separator)
    width = statistics.mode(len(row) for row in reversed(rows) if any(row))
    check_size(0, width, source)
    header, first = _header_and_first_row(rows)
    names = None if header is None else (rows[header] + [""] * width)[:width]
    if header is not None and any(rows[header][width:]):
        raise InputError(
            f"{source}, line {last_lines[header]}: the header has {len(rows[header])} names, but most rows "
            f"have {width} fields. Give every row the same fields."
        )
    if header is not None and any(any(row[len(rows[header]) :]) for row in rows[first:] if len(row) == width):
        raise InputError(
            f"{source}, line {last_lines[header]}: the header has {len(rows[header])} names, but most rows "
            f"have {width} fields. If numbers have decimal commas, quote them or separate fields with ';'."
        )
    decimal = _decimal_mark(rows[first:], separator, source, decimal)
    columns = zip([""] * width, *(row for row in rows[first:] if len(row) == width), strict=True)
    numeric = [_is_plain(column, decimal) for column in columns]
    return Layout(separator, decimal, names, last_lines[first - 1] if first else 0, numeric)


def find_sheet_layout(cells: list[list[object]], source: str, decimal: str | None) -> Layout:
    rows = [[str(cell).strip().removesuffix(".0") for cell in row] for row in cells]
    header, first = _header_and_first_row(rows)
    # Only numbers that were stored as text have a decimal mark.
    text = [[cell.strip() for cell in row if isinstance(cell, str)] for row in cells[first:]]
    names = None if header is None else rows[header]
    return Layout("", _decimal_mark(text, "", source, decimal), names, first, [False] * len(rows[0]))


def _header_and_first_row(rows: Rows) -> tuple[int | None, int]:
    header = _header_row(rows)
    if header is None:
        return None, 0
    return header, next((index for index in range(header + 1, len(rows)) if not _holds_units(rows[index])), header + 1)


def _is_plain(cells: Sequence[str], decimal: str) -> bool:
    # Whole numbers too long for a float, such as times in nanoseconds, stay text.
    plain = re.compile(rf"[-+]?\d{{0,15}}([{decimal}]\d*)?([eE][-+]?\d+)?")
    return any(map(looks_numeric, cells)) and all(plain.fullmatch(cell) or cell.casefold() in MISSING for cell in cells)


def _split(lines: list[str], separator: str) -> tuple[Rows, list[int]]:
    """The rows, and the line on which each ends."""
    reader = csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )
    rows = [([cell.strip() for cell in row], reader.line_num) for row in reader]
    return [row for row, _ in rows], [line for _, line in rows]


def _separates(separator: str, lines: list[str]) -> bool:
    """It splits most lines, and sets numbers apart, which one inside a comment does not."""
    rows, _ = _split(lines, separator)
    split = [row for row in rows if len(row) > 1]
    if separator == " ":
        # Spaces also stand in dates and after commas. Between fields they leave no comma but a decimal one.
        cells = (cell for row in rows[-5:] for cell in row)
        if any("," in cell and not re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", cell) for cell in cells):
            return False
    return 2 * len(split) >= sum(map(any, rows)) and any(looks_numeric(cell) for row in split for cell in row)


def _header_row(rows: Rows) -> int | None:
    """Of the rows above the numbers, the one with the most different names: titles have few, units repeat."""
    counts = [sum(map(looks_numeric, row)) for row in rows]
    if len(rows) > 2 and _is_counting(rows[0]) and not counts[1] and 2 * sum(map(_is_name, rows[1])) > len(rows[0]):
        # A table that was read without its header, and saved again.
        counts[0] = 0
    data = next(index for index, count in enumerate(counts) if 2 * count >= max(counts) and any(rows[index]))
    names = [len({cell for cell in row if _is_name(cell)}) for row in rows[:data]]
    only_titles = 2 * max(names, default=0) <= len(rows[data])
    if not max(counts) or (only_titles and _names_are_numbers(rows[data], rows[data + 1 : data + 6])):
        return data
    return names.index(max(names)) if any(names) else None


def _names_are_numbers(row: list[str], below: Rows) -> bool:
    """True of `0,1,2`, as pandas saves an array, and of `time,101,102`."""
    columns = zip(row, *(other for other in below if len(other) == len(row)), strict=False)
    return _is_counting(row) or any(
        _is_name(top) and rest and all(cell[:1].isdigit() for cell in rest) for top, *rest in columns
    )


def _is_counting(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) > 1 and filled == [str(index) for index in range(len(filled))]


def _is_name(cell: str) -> bool:
    dated = re.match(r"\d+[-/.:]\w+[-/.:]\d", cell)
    return not (looks_numeric(cell) or dated or cell.casefold() in MISSING)


def _holds_units(row: list[str]) -> bool:
    """Also true of an empty row, which may stand between the header and the units."""
    if any(looks_numeric(cell) or re.search(r"\d\d", cell) for cell in row):
        return False
    return set(row) <= {"", "-"} or any(map(_is_name, row))


def _decimal_mark(rows: Rows, separator: str, source: str, stated: str | None) -> str:
    """The stated mark settles what the cells leave open. A model keeps it, and a later file may prove another."""
    cells = [cell for row in rows for cell in row]
    marks = decimal_marks(cells)
    if stated and len(marks) != 1:
        return stated
    if marks:
        return "." if "." in marks else ","
    with_comma = [cell for cell in cells if "," in cell and looks_numeric(cell)]
    if with_comma and separator != ";":
        raise InputError(
            f"{source}: the comma in {with_comma[0]!r} may mark decimals or thousands. "
            "Set decimal=comma or decimal=point."
        )
    return "," if with_comma else "."
