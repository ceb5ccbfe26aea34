"""One checkpoint: a JSON manifest beside arrays that Orbax stores, with no pickle. See docs/checkpoints.md."""

import errno
import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from jgdn.errors import InputError
from jgdn.training.hosts import checksum, is_first_host

FORMAT_VERSION = 1

Arrays = dict[str, np.ndarray]

_MANIFEST, _ARRAYS = "checkpoint.json", "arrays"


def write_checkpoint(path: Path, record: dict[str, Any], arrays: Arrays) -> None:
    """Into an empty folder. Orbax needs every host to call this, though only the first writes."""
    with _orbax() as orbax:
        try:
            orbax.save(path.resolve() / _ARRAYS, arrays)
        except ValueError as error:
            # TensorStore reports a full disk as a ValueError, with the system's code in its text.
            found = re.search(r"os_error_code='(\d+)'", str(error))
            code = int(found[1]) if found else errno.EIO
            raise OSError(code, os.strerror(code)) from error
    if is_first_host():
        manifest = {"format": "jgdn-checkpoint", "version": FORMAT_VERSION, "checksum": _checksum(record, arrays)}
        (path / _MANIFEST).write_text(json.dumps(manifest | {"record": record}), "utf-8")


def read_checkpoint(path: Path) -> tuple[dict[str, Any], Arrays]:
    """The arrays come back on the host, so they belong to no number of devices."""
    try:
        manifest = json.loads((path / _MANIFEST).read_bytes())
        if manifest["version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {manifest['version']}, from a newer jgdn than this one, which reads up to "
                f"format {FORMAT_VERSION}. Upgrade jgdn, or name another folder."
            )
        with _orbax() as orbax:
            arrays = orbax.load(path.resolve() / _ARRAYS)
        if _checksum(manifest["record"], arrays) != manifest["checksum"]:
            raise ValueError("wrong checksum")
    except (InputError, PermissionError, ImportError):
        raise
    # Orbax raises a bare Exception for an array that it cannot read.
    except Exception as error:
        raise InputError(f"{path} is cut off or damaged. Copy it again, or delete it to start over.") from error
    return manifest["record"], arrays


def _checksum(record: dict[str, Any], arrays: Arrays) -> int:
    return checksum((np.frombuffer(json.dumps(record).encode(), np.uint8), arrays))


@contextmanager
def _orbax() -> Iterator[Any]:
    # Orbax logs through absl, which would give a root logger without handlers one that repeats all our notes.
    logging.root.addHandler(placeholder := logging.NullHandler())
    try:
        from orbax.checkpoint import v1

        yield v1
    finally:
        logging.root.removeHandler(placeholder)
