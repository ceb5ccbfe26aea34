"""Cells as numbers, however they were spelled."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from jaxtyping import Float

# What historians and spreadsheets write where they have no reading.
MISSING = (
    {"", "-", "--", "?", "na", "n/a", "nan", "null", "none", "1.#qnan"}
    | {"bad", "bad input", "no data", "i/o timeout", "comm fail", "shutdown"}
    | {"#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!"}
)
_STATES = dict.fromkeys(["on", "open", "true", "yes", "active", "running"], "1") | dict.fromkeys(
    ["off", "closed", "false", "no", "inactive", "stopped"], "0"
)
_NUMBER = re.compile(r"[-+]?([\d.,]*\d[.,]?(e[-+]?\d+)?|inf) ?%?", re.IGNORECASE)


def looks_numeric(cell: str) -> bool:
    # Two points and no comma is a date such as 1.2.2024, unless they group thousands.
    dotted = cell.count(".") > 1 and "," not in cell and not re.fullmatch(_grouped(","), cell)
    return (bool(_NUMBER.fullmatch(cell)) and not dotted) or cell.casefold() in _STATES


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove. `1,234` proves none: its comma may group thousands."""
    marks = set()
    for cell in filter(looks_numeric, cells):
        mark = max(".,", key=cell.rfind)
        if mark in cell and not re.fullmatch(_grouped(_other(mark)), cell):
            marks.add(mark)
    return marks


def to_numbers(column: pd.Series, decimal: str) -> tuple[Float[np.ndarray, " time"], pd.Series]:
    """A column's values, NaN where it has none, and the cells that held something other than a number."""
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_complex_dtype(column):
        kind = np.float32 if column.dtype == np.float32 else np.float64
        return column.to_numpy(kind, na_value=np.nan), pd.Series([], dtype="string")
    cells = column.astype("string").fillna("").str.strip()
    text = cells.str.normalize("NFKC").str.lower().str.replace("\N{MINUS SIGN}", "-").str.rstrip("% ")
    grouped = text.str.fullmatch(_grouped(decimal))
    text = text.mask(grouped, text.str.replace(f"[{_other(decimal)} ']", "", regex=True))
    digits = text.str.replace(",", ".").replace(_STATES)
    readable = digits.str.fullmatch(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)")
    values = digits.where(readable).astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)
    return values, cells[~readable & ~text.isin(MISSING)]


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _grouped(decimal: str) -> str:
    """Matches a number with its thousands grouped, given the decimal mark."""
    return rf"[-+]?[1-9]\d{{0,2}}([{_other(decimal)} ']\d{{3}})+([{decimal}]\d*)?"
