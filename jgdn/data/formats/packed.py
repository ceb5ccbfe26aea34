"""Compressed files."""

import bz2
import functools
import gzip
import lzma
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, BinaryIO

import pyarrow as pa

from jgdn.data.limits import check_unpacked
from jgdn.errors import InputError, listing

_OPENERS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": functools.partial(pa.input_stream, compression="zstd"),
}


@contextmanager
def unpacked(path: Path, in_pieces: bool) -> Iterator[Path]:
    """The file itself, or a private copy of what it holds, under the name that this has inside."""
    ending = path.suffix.lower()
    if ending not in (*_OPENERS, ".zip"):
        yield path
        return
    with path.open("rb") as packed, tempfile.TemporaryDirectory(prefix="jgdn-") as folder:
        name, stream = (
            _only_member(packed, path, in_pieces) if ending == ".zip" else (path.stem, _OPENERS[ending](packed))
        )
        copy = Path(folder, "table" + PurePath(name).suffix)
        with stream, copy.open("wb") as file:
            while piece := stream.read(1 << 22):
                file.write(piece)
                check_unpacked(file.tell(), packed.tell(), str(path), in_pieces)
        yield copy


def _only_member(packed: BinaryIO, path: Path, in_pieces: bool) -> tuple[str, Any]:
    with zipfile.ZipFile(packed) as archive:
        # macOS adds hidden files of its own.
        members = [one for one in archive.infolist() if not one.is_dir() and PurePath(one.filename).name[:1] != "."]
        if len(members) != 1:
            names = listing([member.filename for member in members]) or "nothing"
            raise InputError(f"{path} holds {names}, not one table. Unpack it, and name the file to read.")
        if members[0].flag_bits & 1:
            raise InputError(f"{path} needs a password. Unpack it first.")
        check_unpacked(members[0].file_size, path.stat().st_size, str(path), in_pieces)
        return members[0].filename, archive.open(members[0])
