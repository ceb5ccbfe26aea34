"""Holding back Ctrl-C and SIGTERM until there is something to save."""

import contextlib
import logging
import signal
import threading
import time
from types import FrameType
from typing import Any, Self

_log = logging.getLogger(__name__)

# `timeout` signals a process and then its group, which is one request and not two.
_ECHO_SECONDS = 0.05


class Interrupts:
    """Within this, a first signal is only noted in `pending`. A second one has its usual effect at once."""

    def __init__(self) -> None:
        self.pending, self._since = 0, 0.0
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        # Only the main thread may set handlers, and one that was set outside Python could not be put back.
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    self._handlers[number] = signal.signal(number, self._receive)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        if self.pending and not failure:
            self.deliver(self.pending)

    def deliver(self, number: int, frame: FrameType | None = None) -> None:
        """Do what the signal would have done. If the caller's own handler returns, training goes on."""
        self.pending = 0
        if not callable(handler := self._handlers.get(number)):
            # The status that a shell reports for the signal, by a way out that lets go of locks and the terminal.
            raise SystemExit(128 + number)
        handler(number, frame)

    def _receive(self, number: int, frame: FrameType | None) -> None:
        if not self.pending:
            self.pending, self._since = number, time.monotonic()
            # The signal may have come in the middle of another write to stderr.
            with contextlib.suppress(RuntimeError):
                _log.info("Saving at the end of this epoch. A second signal stops at once.")
        elif time.monotonic() - self._since > _ECHO_SECONDS:
            self.deliver(number, frame)
