"""Files that are a zip of one JSON manifest and NumPy arrays, with no pickle. See docs/model-format.md."""

import contextlib
import dataclasses
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import jax
import numpy as np

from jgdn.errors import InputError
from jgdn.files import PathLike

_DAMAGED = zipfile.BadZipFile, KeyError, ValueError, TypeError, EOFError, NotImplementedError


@dataclasses.dataclass(frozen=True)
class Archive:
    """One kind of such file, at its newest `version`. `remedy` says what to do about a damaged one."""

    kind: str
    version: int
    remedy: str

    def write(self, file: IO[bytes], manifest: dict[str, Any], tree: Any) -> None:
        manifest = {"format": f"jgdn-{self.kind}", "version": self.version} | manifest
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(f"{self.kind}.json"), json.dumps(manifest, indent=1))
            for place, array in jax.tree.leaves_with_path(tree):
                with archive.open(_member(place), "w", force_zip64=True) as member:
                    np.save(member, np.asarray(array), allow_pickle=False)

    @contextlib.contextmanager
    def reading(self, path: PathLike) -> Iterator[tuple[dict[str, Any], zipfile.ZipFile]]:
        """The manifest and the open file. Whatever shows it to be damaged, within this block too, says so."""
        if not Path(path).is_file():
            raise InputError(f"{path}: no such {self.kind} file. Check the path.")
        try:
            with zipfile.ZipFile(path) as archive:
                manifest = json.loads(archive.read(f"{self.kind}.json"))
                if manifest["version"] > self.version:
                    raise InputError(
                        f"it has format {manifest['version']}, from a newer jgdn than this one, which reads up to "
                        f"format {self.version}. Upgrade jgdn."
                    )
                yield manifest, archive
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except _DAMAGED as error:
            raise InputError(f"{path} is cut off, damaged or no jgdn {self.kind} ({error}). {self.remedy}") from error


def read_arrays(archive: zipfile.ZipFile, like: Any) -> Any:
    """A tree of the same shapes as `like`. A leaf of length 0 takes any length."""

    def read(place: Any, leaf: Any) -> np.ndarray:
        with archive.open(_member(place)) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
        if array.shape != np.shape(leaf) and (np.shape(leaf), array.ndim) != ((0,), 1):
            raise ValueError(f"{_member(place)} does not fit the settings")
        return array

    return jax.tree.map_with_path(read, like)


def _member(place: Any) -> str:
    return jax.tree_util.keystr(place, simple=True, separator="/") + ".npy"
