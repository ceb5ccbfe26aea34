"""Reading a spreadsheet."""

import itertools
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from jgdn.data.formats.contents import Contents
from jgdn.data.formats.layout import HEAD_LINES, find_sheet_layout
from jgdn.data.formats.totals import without_totals
from jgdn.data.limits import MOST_SHEET_CELLS, check_unpacked
from jgdn.errors import InputError, listing

_BATCH_ROWS = 10_000
# A sheet this many times smaller than the largest is a cover or a summary, not a rival table.
_MINOR = 10


def read_workbook(path: Path, source: str, decimal: str | None, name: str | None) -> Contents:
    """A sheet is always one piece, since its reader holds all of it."""
    import python_calamine as calamine

    if zipfile.is_zipfile(path):
        _check_extent(path, source)
    try:
        with calamine.CalamineWorkbook.from_path(path) as book:
            names = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet
                and (sheet.visible == calamine.SheetVisibleEnum.Visible or sheet.name == name)
            ]
            named = [other for other in names if name and other.casefold() == name.casefold()]
            if name and not named and len(names) > 1:
                raise InputError(f"{source} has no sheet {name!r}. Set sheet to one of {listing(names)}.")
            sheet = _main_sheet(
                [book.get_sheet_by_name(name, load_merged_cells=False) for name in named or names], source
            )
    except calamine.CalamineError as error:
        raise InputError(f"{source} cannot be read: {error}. Save it again, with no password, or as CSV.") from error

    head = itertools.islice(sheet.iter_rows(), HEAD_LINES)
    layout = find_sheet_layout([list(row) for row in head], source, decimal)
    rows = itertools.islice(sheet.iter_rows(), layout.skipped_lines, None)
    # In batches, since a cell takes four times the memory as a Python object.
    batches = iter(lambda: list(itertools.islice(rows, _BATCH_ROWS)), [])
    frame = pd.concat([_as_frame(batch) for batch in batches] or [pd.DataFrame()], ignore_index=True).dropna(how="all")
    how = f"workbook, sheet {sheet.name!r}", *layout.describe()
    return Contents(lambda rows, columns: without_totals([frame]), layout.header, None, how, layout.decimal)


def _as_frame(rows: list[list[Any]]) -> pd.DataFrame:
    cells = np.array(rows, object)
    cells[cells == ""] = np.nan
    return pd.DataFrame(cells).infer_objects()


def _main_sheet(sheets: list[Any], source: str) -> Any:
    most = max((sheet.height * sheet.width for sheet in sheets), default=0)
    if not most:
        raise InputError(f"{source} is empty. Export it again.")
    rivals = [sheet for sheet in sheets if _MINOR * sheet.height * sheet.width > most]
    if len(rivals) > 1:
        names = listing([sheet.name for sheet in rivals])
        raise InputError(f"{source} has tables on several sheets: {names}. Set sheet to the one to read.")
    return rivals[0]


def _check_extent(path: Path, source: str) -> None:
    with zipfile.ZipFile(path) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()), path.stat().st_size, source)
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', member.read(4096))
            columns = sum(26**place * (letter - 64) for place, letter in enumerate(corner[1][::-1])) if corner else 0
            if corner and columns * int(corner[2]) > MOST_SHEET_CELLS:
                raise InputError(
                    f"{source} has a sheet that reaches to {(corner[1] + corner[2]).decode()}, and the limit is "
                    f"{MOST_SHEET_CELLS:,} cells. Delete the rows and columns past the table, or save it as CSV."
                )
