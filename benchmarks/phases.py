"""Runs one job and writes where its time went: `python -m benchmarks.phases OUT.json JOB...`.

A job is a command of jgdn's, or `python` and a line of code. A timer samples the main thread's stack.
"""

import json
import signal
import sys
import time
from collections import Counter
from pathlib import Path
from traceback import walk_stack
from types import FrameType

# The first of these that any frame of the stack matches.
PHASES = {
    "import": ("<frozen importlib",),
    "compile": (":trace_to_jaxpr", ":_resolve_and_lower", "pxla.py:compile", "stages.py:compile", "stages.py:lower"),
    "write": ("data/writing.py", "archive.py:write", "exporting.py", "jgdn/report/d", "page.py:_page", "cli/printing"),
    "read": ("jgdn/data/", "read_model", "parquet"),
    "compute": ("detector/chunks.py", "training/loop.py", "stream.py:update_cells"),
}
_SECONDS = 0.005


def main() -> None:
    seconds, last = Counter[str](), time.perf_counter()

    def sample(_: int, frame: FrameType | None) -> None:
        nonlocal last
        stack = " ".join(f"{it.f_code.co_filename}:{it.f_code.co_name}" for it, _ in walk_stack(frame))
        phase = next((name for name, marks in PHASES.items() if any(mark in stack for mark in marks)), "other")
        before, last = last, time.perf_counter()
        seconds[phase] += last - before  # type: ignore[assignment]

    out, *job = sys.argv[1:]
    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, _SECONDS, _SECONDS)
    try:
        if job[0] == "python":
            exec(job[1], {})
        else:
            from jgdn.cli import main as command

            sys.argv = ["jgdn", *job]
            command()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        Path(out).write_text(json.dumps(seconds))


if __name__ == "__main__":
    main()
