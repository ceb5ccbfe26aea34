"""What every command shares: messages on stderr, and status 2 for bad input."""

import logging
import os
import sys

import typer

from jgdn.cli.printing import NoteHandler, say
from jgdn.errors import InputError


def run(app: typer.Typer, prog_name: str | None = None) -> None:
    log, handler = logging.getLogger("jgdn"), NoteHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        app(prog_name=prog_name)
    except (InputError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        say(f"Error: {error.filename}: {error.strerror}." if named else f"Error: {error}", stderr=True)  # type: ignore[union-attr]
        sys.exit(2)
    finally:
        log.removeHandler(handler)


def leave_at_once(status: int) -> None:
    """An orderly exit would wait for the devices and for other hosts."""
    sys.stderr.flush()
    os._exit(status)
