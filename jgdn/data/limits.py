"""How much data is taken, checked before it is in memory wherever the format allows."""

from jgdn.errors import InputError

MOST_COLUMNS = 20_000
MOST_ROWS = 50_000_000
MOST_CELLS = 2_000_000_000
# A workbook's reader holds every cell of the used range, at four times the size of a number.
MOST_SHEET_CELLS = 200_000_000
MOST_UNPACKED_BYTES = 32 * 10**9
# Readings pack to a tenth or a hundredth. Small files may pack as well as they like.
MOST_PACKING, ANY_PACKING_BYTES = 300, 256 * 10**6


def most_rows(columns: int) -> int:
    return min(MOST_ROWS, MOST_CELLS // max(columns, 1))


def check_size(rows: int, columns: int, source: str) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"{source} has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Give one row for each time and one column for each sensor, or split the plant."
        )
    if rows > most_rows(columns):
        raise InputError(
            f"{source} has more than {most_rows(columns):,} rows, the limit for {columns:,} columns. "
            "Export a shorter period or a slower rate."
        )


def check_unpacked(unpacked_bytes: int, packed_bytes: int, source: str, in_pieces: bool = False) -> None:
    limit = max(MOST_PACKING * packed_bytes, ANY_PACKING_BYTES)
    limit = limit if in_pieces else min(limit, MOST_UNPACKED_BYTES)
    if unpacked_bytes > limit:
        raise InputError(
            f"{source} unpacks to more than {limit / 1e6:,.0f} MB, the limit for {packed_bytes / 1e6:,.1f} MB packed. "
            "If it does hold readings, unpack it or save it as CSV first."
        )
