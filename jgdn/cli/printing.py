"""Printing in which users' text stays text: no markup and no control characters."""

import logging
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from jgdn.errors import printable

# For a pipe or a file.
_PAGE_WIDTH = 120
_COLUMN_GAP = 2


def say(message: str, stderr: bool = False) -> None:
    Console(stderr=stderr, soft_wrap=True).print(_plain(message))


def show_facts(facts: Mapping[str, str]) -> None:
    width = max(map(len, facts)) + 1
    for name, fact in facts.items():
        say(f"{name + ':':{width}} {fact}")


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*(_plain(str(cell)) for cell in row))
    console = Console()
    # In a pipe or a file there is no width to fit, and a cut name would be lost.
    Console(width=console.width if console.is_terminal else 1000).print(table)


def show_heading(text: str) -> None:
    _page().print(Text("\n") + _plain(text), style="bold")


def show_paragraph(text: str) -> None:
    _page().print(_plain(text))


def show_wide_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """In as many even parts as the page's width asks for, each with the first column. Headings may break lines."""
    console = _page()
    columns = [
        (Text("\n").join(map(_plain, heading.split("\n"))), [_plain(cell) for cell in cells])
        for heading, *cells in zip(headings, *rows, strict=True)
    ]
    widths = [
        max(cell_len(line) for cell in (heading, *cells) for line in cell.plain.split("\n")) + _COLUMN_GAP
        for heading, cells in columns
    ]
    others = range(1, len(columns))
    for count in others:
        size = -(-len(others) // count)
        parts = [[0, *others[first : first + size]] for first in range(0, len(others), size)]
        if all(sum(widths[index] for index in part) - _COLUMN_GAP <= console.width for part in parts):
            break
    for part in parts:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, _COLUMN_GAP - 1, 0, 0))
        for index in part:
            table.add_column(columns[index][0], overflow="fold")
        for row in zip(*(columns[index][1] for index in part), strict=True):
            table.add_row(*row)
        console.line()
        console.print(table)


def say_each_note_once() -> None:
    """For a command that reads the same data many times."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in said
        said.add(record.getMessage())
        return new

    for handler in logging.getLogger("jgdn").handlers:
        if isinstance(handler, NoteHandler):
            handler.addFilter(is_new)


class NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), stderr=True)


def _page() -> Console:
    console = Console()
    return console if console.is_terminal else Console(width=_PAGE_WIDTH)


def _plain(text: str) -> Text:
    return Text(printable(text))
