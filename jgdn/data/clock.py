"""The order and the gaps of rows that come one at a time, by the rules of `Timeline`."""

import dataclasses
import datetime

import numpy as np

from jgdn.data.rows import AmbiguousInput, Moment
from jgdn.data.summer_time import HOUR, clocks_went_back
from jgdn.data.timeline import GAP_STEPS, ROWS_TO_JUDGE, require_rate, usual_step
from jgdn.errors import InputError

_DAY = 86_400
# One time this many steps ahead is a slip, and must not make every later row late.
_SLIP_STEPS = 100_000


@dataclasses.dataclass
class Clock:
    """`step` and `dated` are the model's. `before_leap` is the time before the last, if the last leapt far ahead."""

    step: float | None
    dated: bool
    last: float | None = None
    before_leap: float | None = None
    intervals: list[float] = dataclasses.field(default_factory=list)

    def advance(self, moment: Moment) -> bool | None:
        """Whether the row follows a gap, and None if it is late or repeated."""
        seconds, last = moment.seconds, self.last
        if last is None:
            self.last = seconds
            return False
        if moment.dated and 0 <= seconds < _DAY and isinstance(moment.shown, str):
            # A time of day with no date.
            seconds += _DAY * round((last - seconds) / _DAY)
        is_local = isinstance(moment.shown, datetime.datetime) and not moment.shown.tzinfo
        if seconds < last and is_local and clocks_went_back(np.array([last]), np.array([seconds]))[0]:
            last -= HOUR
        if seconds <= last and not (self.before_leap is not None and self.before_leap < seconds < last):
            return None
        step, interval = self.step if moment.dated == self.dated else None, seconds - last
        if len(self.intervals) < ROWS_TO_JUDGE and interval > 0:
            self._judge_rate([*self.intervals, interval], step, moment.dated)
        step = step or usual_step([np.array(self.intervals)]) or np.inf
        self.last, self.before_leap = seconds, last if interval > _SLIP_STEPS * step else None
        return not 0 < interval <= GAP_STEPS * step

    def _judge_rate(self, intervals: list[float], step: float | None, dated: bool) -> None:
        if len(intervals) == ROWS_TO_JUDGE:
            try:
                require_rate(usual_step([np.array(intervals)]), step, dated, "The stream")
            except InputError as error:
                raise AmbiguousInput(*error.args) from error
        self.intervals = intervals
