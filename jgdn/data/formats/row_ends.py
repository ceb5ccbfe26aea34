"""Where a delimited file can be cut without cutting a row."""

from collections.abc import Iterator
from pathlib import Path

# Small enough to stay in the processor's cache.
_STEP_BYTES = 1 << 18


def row_ranges(path: Path, start: int, size: int, separator: str, longest_row: int) -> Iterator[tuple[int, int]]:
    """From `start` to the file's end, the first and the last-plus-one byte of whole rows that take about `size`."""
    end, step = start, min(size, _STEP_BYTES)
    with path.open("rb", buffering=0) as file:
        file.seek(start)
        while len(text := file.read(step)) == step:
            whole = _whole_rows(text, separator.encode())
            if not whole and step <= longest_row:
                step *= 2
            else:
                # A row that is too long is cut, for the parser to refuse.
                end, step = end + (whole or step), min(size, _STEP_BYTES)
                if end - start + step > size:
                    yield start, end
                    start = end
            file.seek(end)
    if start < end + len(text):
        yield start, end + len(text)


def _whole_rows(text: bytes, separator: bytes) -> int:
    """How many bytes they take. `text` starts with a row."""
    end: int | None = len(text)
    while end is not None:
        line_end = text.rfind(b"\n", 0, end)
        line_end = max(line_end, text.rfind(b"\r", line_end + 1, end)) + 1
        end = _open_quote(text, line_end, separator)
    return line_end


def _open_quote(text: bytes, end: int, separator: bytes) -> int | None:
    """The place of a quotation mark that is still open at `end`.

    Marks in pairs change nothing. A single one at the start of a field opens or closes, and after any other
    nothing is open. So it is enough to look back to the last of those.
    """
    marks = []
    while (last := text.rfind(b'"', 0, end)) >= 0:
        end = last
        while text[end - 1 : end] == b'"':
            end -= 1
        if (last - end) % 2 == 0:
            if end and text[end - 1] not in separator + b"\r\n":
                break
            marks.append(end)
    return marks[0] if len(marks) % 2 else None
