"""Cells as numbers, however they were spelled."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float

# For a piece of a column: gives the `unit_witnesses` of all of it, and is called only if they matter.
Witnesses = Callable[[], pd.Series] | None

_CELLS_WITH_A_UNIT = 3
# What historians and spreadsheets write where they have no reading.
MISSING = (
    {"", "-", "--", "?", "na", "n/a", "nan", "null", "none", "1.#qnan"}
    | {"bad", "bad input", "no data", "i/o timeout", "comm fail", "shutdown"}
    | {"#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!"}
)
_STATES = dict.fromkeys(["on", "open", "opened", "true", "yes", "active", "running", "run"], "1") | dict.fromkeys(
    ["off", "closed", "close", "false", "no", "inactive", "stopped", "stop"], "0"
)
_NUMBER = re.compile(r"[-+]?([\d.,]*\d[.,]?(e[-+]?\d+)?|inf) ?%?", re.IGNORECASE)


def looks_numeric(cell: str) -> bool:
    # Two points and no comma is a date such as 1.2.2024, unless they group thousands.
    dotted = cell.count(".") > 1 and "," not in cell and not re.fullmatch(_grouped(","), cell)
    return (bool(_NUMBER.fullmatch(cell)) and not dotted) or cell.casefold() in _STATES


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove. `1,234` proves none: its comma may group thousands."""
    marks = set()
    for cell in cells:
        mark = "," if cell.rfind(",") > cell.rfind(".") else "."
        if (
            mark in cell
            and mark not in marks
            and looks_numeric(cell)
            and not re.fullmatch(_grouped(_other(mark)), cell)
        ):
            marks.add(mark)
    return marks


def to_numbers(
    column: pd.Series, decimal: str, witnesses: Witnesses = None
) -> tuple[Float[np.ndarray, " time"], pd.Series]:
    """A column's values, NaN where it has none, and the cells that held something other than a number."""
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_complex_dtype(column):
        kind = np.float32 if column.dtype == np.float32 else np.float64
        return column.to_numpy(kind, na_value=np.nan), pd.Series([], dtype="string")
    if column.dtype == object:
        # A cell that is a number already has no decimal mark to judge.
        stored = column.map(lambda cell: isinstance(cell, float)).to_numpy(bool)
        values = column.where(stored).to_numpy(np.float64, copy=True)
        values[~stored], words = to_numbers(column[~stored].astype("string"), decimal, witnesses)
        return values, words
    cells = column.astype("string").fillna("").str.strip()
    plain = cells.str.fullmatch(rf"-?\d+([{decimal}]\d+)?([eE][-+]?\d+)?").to_numpy(bool)
    values = _floats(cells.where(plain).str.replace(",", ".")).copy()
    # The other cells mostly repeat a few words, so each spelling is read once.
    others = cells[~plain]
    if not len(others):
        return values, others
    codes, spellings = others.factorize()
    read, is_word = read_spellings(pd.Series(spellings, dtype="string"), decimal, witnesses)
    values[~plain] = read[codes]
    return values, others[is_word[codes]]


def read_spellings(
    cells: pd.Series, decimal: str, witnesses: Witnesses = None
) -> tuple[Float[np.ndarray, " spelling"], Bool[np.ndarray, " spelling"]]:
    """Each cell's number, and whether it is a word instead. A unit counts as one where three cells share it."""
    text = _lowered(cells)
    # A unit after every number, as in `3.5 bar`, is no word.
    if text.str.contains(r"\d[.,]?[ °]").any():
        units = _units(witnesses() if witnesses else cells)
        if units.nunique() == 1 and units.count() >= _CELLS_WITH_A_UNIT:
            text = text.str.removesuffix(units.dropna().iloc[0])
    text = text.str.rstrip("% ")
    grouped = text.str.fullmatch(_grouped(decimal))
    text = text.mask(grouped, text.str.replace(f"[{_other(decimal)} ']", "", regex=True))
    digits = text.str.replace(",", ".").replace(_STATES)
    readable = digits.str.fullmatch(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)")
    return _floats(digits.where(readable)), (~readable & ~text.isin(MISSING)).to_numpy(bool)


def unit_witnesses(pieces: Iterable[pd.Series]) -> pd.Series:
    """A few cells that say as much about a column's unit as all of its `pieces`."""
    found = pd.Series([], dtype="string")
    for piece in pieces:
        if not pd.api.types.is_numeric_dtype(piece):
            cells = piece.astype("string").str.strip()
            found = pd.concat([found, cells[cells.str.contains(r"[^-+\d.,]", na=False)]]).drop_duplicates(
                ignore_index=True
            )
            found = found.groupby(_units(found)).head(_CELLS_WITH_A_UNIT).iloc[: _CELLS_WITH_A_UNIT + 1]
    return found


def _units(cells: pd.Series) -> pd.Series:
    return _lowered(cells).str.extract(r"^[-+]?[\d.,]*\d( [^\d\s]{1,6}[23]?(?:/\w+)?|°[cf]?)$")[0]


def _lowered(cells: pd.Series) -> pd.Series:
    return cells.str.normalize("NFKC").str.lower().str.replace("\N{MINUS SIGN}", "-")


def _floats(digits: pd.Series) -> Float[np.ndarray, " cell"]:
    return digits.astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _grouped(decimal: str) -> str:
    """Matches a number with its thousands grouped, given the decimal mark."""
    return rf"[-+]?[1-9]\d{{0,2}}([{_other(decimal)} ']\d{{3}})+([{decimal}]\d*)?"
