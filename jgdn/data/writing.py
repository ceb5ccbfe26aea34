"""Tables written as CSV or Parquet, by the file's ending."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from jgdn.data.table import is_parquet
from jgdn.errors import InputError
from jgdn.files import PathLike, write_atomically

_FORMULA = r"^([=+\-@\t\r])"


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """In CSV, NaN is an empty cell, and text that a spreadsheet would run as a formula gets a leading quote."""
    if Path(path).suffix.lower() not in ("", ".csv", ".txt") and not is_parquet(Path(path)):
        raise InputError(f"{path}: jgdn writes tables as CSV or Parquet. End the name in .csv or .parquet.")
    with write_atomically(path) as file:
        if is_parquet(Path(path)):
            frame.to_parquet(file, index=False)
            return
        frame = frame.apply(_as_cells)
        names = frame.columns.str.replace(_FORMULA, r"'\1", regex=True)
        file.write(pd.DataFrame(columns=names).to_csv(index=False, lineterminator="\n").encode())
        table = pa.Table.from_pandas(frame, preserve_index=False)
        text: pd.DataFrame = frame.select_dtypes("string")
        plain = not any(text[name].str.contains('[",\r\n]').any() for name in text.columns)
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none" if plain else "needed")
        pyarrow.csv.write_csv(table, file, options)


def _as_cells(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    return column.astype("string").str.replace(_FORMULA, r"'\1", regex=True)
