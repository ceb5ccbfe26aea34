"""Parsed files, kept as Parquet under the digest of their source."""

import contextlib
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from jgdn.files import cache_folder, write_atomically

_log = logging.getLogger(__name__)

# Raise this whenever the same file would be parsed into another frame.
PARSER_VERSION = 2


def cached(path: Path, parser: str, parse: Callable[[Path], pd.DataFrame]) -> pd.DataFrame:
    """`parse(path)`, where `parser` names that function. A damaged or unwritable cache costs time, not the run."""
    key = f"{parser}-{PARSER_VERSION}-{_digest(path)}"
    with contextlib.suppress(OSError, pa.ArrowException):
        for entry in _folder().glob(f"{key}-*.parquet"):
            # An entry's name ends in its own digest, since damaged Parquet may still be readable.
            if entry.stem == f"{key}-{_digest(entry)}":
                return pd.read_parquet(entry)
            entry.unlink()
    _log.info(f"Reading {path.name}. The next time will be quicker.")
    frame = parse(path)
    try:
        content = frame.to_parquet(index=False)
        with write_atomically(_folder() / f"{key}-{hashlib.sha256(content).hexdigest()}.parquet") as file:
            file.write(content)
    except OSError as error:
        _log.warning(f"The cache cannot be written ({error.strerror}), so {path.name} will be read in full again.")
    return frame


def _folder() -> Path:
    folder = cache_folder() / "datasets"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
