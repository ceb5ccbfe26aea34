"""The folder of a training's checkpoints. Whenever the process dies, the latest one in it is whole.

Only the names below are ever touched, so the folder may hold other files. Hosts share it, and the first keeps it.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from jgdn.errors import InputError
from jgdn.training.hosts import from_each_host, is_first_host

_PREFIX = "jgdn-checkpoint"
_LOCK, _DRAFT, _SAVED = f"{_PREFIX}.lock", f"{_PREFIX}.part", re.compile(rf"{_PREFIX}-([0-9]+)")


@contextmanager
def claim(folder: Path) -> Iterator[Path | None]:
    """Keep other trainings out, and yield the latest checkpoint, if there is one."""
    import filelock

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the checkpoints.")
    with ExitStack() as stack:
        if is_first_host():
            folder.mkdir(parents=True, exist_ok=True)
            try:
                # The system lets go of this lock when its process dies.
                stack.enter_context(filelock.FileLock(folder / _LOCK, blocking=False))
            except filelock.Timeout:
                raise InputError(f"Another training is using {folder}. Stop it, or name another folder.") from None
            _discard(folder / _DRAFT)
        _wait_for_hosts()
        saved = _saved(folder) if folder.is_dir() else {}
        seen = from_each_host([(folder / _LOCK).exists(), max(saved, default=0)])
        if (seen != seen[0]).any():
            raise InputError(
                f"The hosts do not see the same in {folder}. Name a folder on a file system that they share."
            )
        yield saved[max(saved)] if saved else None


@contextmanager
def replace_latest(folder: Path, epoch: int) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of the earlier checkpoint only once it is whole and on disk."""
    draft = folder / _DRAFT
    try:
        if is_first_host():
            draft.mkdir()
        _wait_for_hosts()
        yield draft
        if is_first_host():
            # Orbax renames its files into place, but does not flush them all.
            _flush(*draft.rglob("*"), draft)
            draft.rename(folder / f"{_PREFIX}-{epoch}")
            _flush(folder)
            for number, earlier in _saved(folder).items():
                if number < epoch:
                    _discard(earlier.rename(draft))
    except OSError as error:
        cause = f"{error.strerror or error}, so epoch {epoch} is not saved. Any earlier checkpoint is whole"
        raise OSError(error.errno, cause, str(folder)) from error
    finally:
        if is_first_host():
            _discard(draft)


def _saved(folder: Path) -> dict[int, Path]:
    """By epoch."""
    return {int(found[1]): path for path in folder.iterdir() if (found := _SAVED.fullmatch(path.name))}


def _discard(draft: Path) -> None:
    if draft.is_symlink():
        draft.unlink()
    shutil.rmtree(draft, ignore_errors=True)


def _flush(*paths: Path) -> None:
    # Windows opens no folders, and flushes no file that is open for reading.
    for path in paths if os.name == "posix" else ():
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _wait_for_hosts() -> None:
    from_each_host([0])
