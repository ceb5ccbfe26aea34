"""`jgdn watch`."""

import contextlib
import itertools
import json
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from jgdn.cli.assignments import ReadingAssignments, Shelved, parse_assignments
from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.cli.printing import say
from jgdn.errors import InputError
from jgdn.files import check_destination

if TYPE_CHECKING:
    from jgdn.data import Lines
    from jgdn.detector import Stream, Tick

_READ_BYTES = 1 << 16
_LONGEST_LINE = 1 << 24


def watch(
    model: Annotated[Path, Argument(help="A model from `jgdn train`.")],
    state: Annotated[Path | None, Option(metavar="FILE", help="Keep the state here, and go on from it.")] = None,
    shelve: Shelved = None,
    assignments: ReadingAssignments = None,
) -> None:
    """Score CSV rows from stdin as they come, header first, and write a JSON line for each."""
    if state:
        check_destination(state, [model])
    reuse_compiled_code()
    from jgdn.data import Lines
    from jgdn.detector import load

    detector = load(model)
    stream = detector.stream(state if state and state.exists() else None, **parse_assignments(assignments))
    stream.shelve(*shelve or [])
    lines, numbers, failure = Lines(detector.schema.columns, stream.expect), itertools.count(1), None
    for waiting in _arrivals():
        answers, rows = [], stream.rows
        try:
            for line in waiting:
                if answer := _answer(stream, lines, line, next(numbers)):
                    answers.append(json.dumps(answer, default=str) + "\n")
        finally:
            failure = _send("".join(answers), stream, state if stream.rows > rows else None, failure)
    lines.finish()


def _arrivals() -> Iterator[list[bytes]]:
    """The whole lines that have come so far. A backlog is answered, and its state saved, in one go."""
    rest, after_return = b"", False
    while piece := sys.stdin.buffer.read1(_READ_BYTES):  # type: ignore[union-attr]
        # A carriage return ends a line at once, so the line feed that may follow it ends none.
        piece, after_return = piece.removeprefix(b"\n" * after_return), piece.endswith(b"\r")
        *whole, rest = re.split(rb"\r\n?|\n", rest + piece)
        if len(rest) > _LONGEST_LINE:
            raise InputError(f"A line on stdin is longer than {_LONGEST_LINE:,} bytes. End each row with a line feed.")
        yield whole
    yield [rest]


def _answer(stream: "Stream", lines: "Lines", line: bytes, number: int) -> dict[str, Any] | None:
    from jgdn.data import AmbiguousInput

    if lines.names is None and lines.split(line) is None:
        return None
    try:
        cells = lines.split(line)
        return None if cells is None else {"line": number} | _fields(stream.update_cells(lines.names or [], cells))
    except AmbiguousInput:
        raise
    except InputError as error:
        return {"line": number, "score": None, "alarm": 0, "error": str(error)}


def _fields(tick: "Tick") -> dict[str, Any]:
    always = {"score": None if math.isnan(tick.score) else tick.score, "alarm": int(tick.alarm)}
    others = {
        "error": tick.late and "The row is late or repeated, and is not counted.",
        "suspects": [
            {name: it for name, it in vars(suspect).items() if name != "neighbours"} for suspect in tick.suspects
        ],
        "new_normal": list(itertools.compress(tick.sensors, tick.accepted)),
        "silent": tick.silent,
        "unreadable": tick.unreadable,
    }
    return ({} if tick.time is None else {"time": tick.time}) | always | {name: it for name, it in others.items() if it}


def _send(text: str, stream: "Stream", state: Path | None, earlier_failure: str | None) -> str | None:
    """A state that cannot be saved must not stop the alarms. Gives the reason, which is said once."""
    with contextlib.ExitStack() as saving:
        failure = None if state else earlier_failure
        try:
            if state:
                saving.enter_context(stream.saving(state))
        except OSError as error:
            failure = f"{state} cannot be saved: {error.strerror}. Watching goes on, but a restart would go back."
            if failure != earlier_failure:
                say(failure, stderr=True)
        print(text, end="", flush=True)
    return failure
