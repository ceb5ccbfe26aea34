"""Finished results on disk, so that an interrupted evaluation goes on where it stopped."""

import contextlib
import functools
import hashlib
import json
import logging
import math
from importlib import metadata
from pathlib import Path
from typing import Any

from jgdn.errors import InputError
from jgdn.files import PathLike, cache_folder, write_atomically

_log = logging.getLogger(__name__)

_LIBRARIES = "jax", "jaxlib", "flax", "optax", "numpy", "pandas", "scikit-learn", "pyod", "torch"


class Store:
    """One JSON file for each result, named by a digest of all that decides it.

    A `fresh` store passes over whatever earlier runs left.
    """

    def __init__(self, folder: PathLike | None = None, fresh: bool = False) -> None:
        self._code = code_digest(Path(__file__).parents[1])
        self._fresh, self._own = fresh, set[Path]()
        try:
            self.folder = Path(folder) if folder else cache_folder() / "evaluations"
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{error.filename} cannot hold results: {error.strerror}. Name another folder with --store."
            ) from error

    def place(self, *causes: Any) -> Path:
        """Where the result belongs that follows from `causes`, this code and these libraries."""
        key = json.dumps([self._code, versions(), causes], sort_keys=True, default=str)
        return self.folder / f"{_digest(key)}.json"

    def read(self, place: Path) -> Any:
        """None where the result is missing or damaged."""
        if place in self._own or not self._fresh:
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                entry = json.loads(place.read_bytes())
                if entry["digest"] == _digest(place.name + strict_json(entry["result"])):
                    return entry["result"]
        return None

    def write(self, place: Path, result: Any) -> None:
        entry = {"digest": _digest(place.name + strict_json(result)), "result": result}
        try:
            with write_atomically(place) as file:
                file.write(strict_json(entry).encode())
            self._own.add(place)
        except OSError as error:
            _log.warning(f"{self.folder} cannot be written ({error.strerror}), so this run cannot be resumed.")


def code_digest(package: Path) -> str:
    sources = sorted(package.rglob("*.py"))
    return _digest(repr([(path.relative_to(package).as_posix(), path.read_bytes()) for path in sources]))


@functools.cache
def versions() -> dict[str, str]:
    """Of jgdn and of the installed libraries that compute results."""
    found = {}
    for name in ("jgdn", *_LIBRARIES):
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def strict_json(value: Any, indent: int | None = None) -> str:
    """With null for NaN and infinity, which JSON does not have.

    >>> strict_json({"f1": [0.5, math.nan]})
    '{"f1": [0.5, null]}'
    """

    def finite(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: finite(item) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return [finite(item) for item in part]
        return None if isinstance(part, float) and not math.isfinite(part) else part

    return json.dumps(finite(value), indent=indent, allow_nan=False, default=str)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
