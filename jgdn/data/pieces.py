"""A column or a table cut into pieces, of which only one need be in memory."""

import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, Generic, TypeVar

import pandas as pd
import pyarrow as pa

PIECE_CELLS = 4_000_000
# Times, and whatever is made of each row, take as much memory as this many readings.
_LEAST_WIDTH = 16

Item = TypeVar("Item")
Piece = TypeVar("Piece", pd.Series, pd.DataFrame)
Made = TypeVar("Made", pd.Series, pd.DataFrame)


def piece_rows(width: int) -> int:
    return max(PIECE_CELLS // max(width, _LEAST_WIDTH), 1)


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Each item is made, in another thread, while the one before it is in use."""
    with ThreadPoolExecutor(1) as pool:
        item = next(items, None)
        while item is not None:
            coming = pool.submit(next, items, None)
            yield item
            item = coming.result()


class Pieces(Generic[Piece]):
    """A list that holds its first piece as it is, and the others in a nameless temporary file.

    So data that is one piece costs nothing extra. All pieces have the same columns.
    """

    def __init__(self, pieces: Iterable[Piece] = ()) -> None:
        self._first: list[Piece] = []
        self._file: IO[bytes]
        self._ends = [0]
        for piece in pieces:
            self.append(piece)

    def append(self, piece: Piece) -> None:
        if not self._first:
            self._first.append(piece)
            return
        if len(self) == 1:
            self._file = tempfile.TemporaryFile(prefix="jgdn-")  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        frame = pd.DataFrame(piece)
        table = pa.Table.from_pandas(frame.set_axis(list(map(str, range(frame.shape[1]))), axis=1), nthreads=1)
        self._file.seek(self._ends[-1])
        with pa.ipc.new_stream(self._file, table.schema) as stream:
            stream.write(table)
        self._ends.append(self._file.tell())

    def __len__(self) -> int:
        return len(self._first) + len(self._ends) - 1

    def __getitem__(self, number: int) -> Piece:
        first = self._first[0]
        if not number:
            return first
        start, end = self._ends[number - 1 : number + 1]
        self._file.seek(start)
        frame: Any = pa.ipc.open_stream(self._file.read(end - start)).read_all().to_pandas(use_threads=False)
        piece: Piece = (
            frame.set_axis(first.columns, axis=1) if isinstance(first, pd.DataFrame) else frame["0"].rename(first.name)
        )
        return piece

    def __iter__(self) -> Iterator[Piece]:
        return map(self.__getitem__, range(len(self)))

    def map(self, function: Callable[..., Made], *others: "Pieces[Any]") -> "Pieces[Made]":
        """`function` of each piece, and of the matching piece of each of the `others`."""
        return Pieces(function(*pieces) for pieces in zip(self, *others, strict=True))
