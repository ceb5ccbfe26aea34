"""The settings of scoring and of alarms."""

import dataclasses
from typing import Literal

from jgdn.errors import InputError
from jgdn.settings import Settings, setting

Part = Literal[
    "network", "forecast", "peers", "level", "averages", "frozen", "rounding", "isolation", "wander", "drift"
]
# The ways to set a threshold. One that the user gives replaces all of the preset's.
LIMITS = ("threshold_quantile", "false_alarm_share", "false_alarms_per_day", "undated_share")


@dataclasses.dataclass(frozen=True, kw_only=True)
class ScoringConfig(Settings):
    block_rows: int = setting(1, at_least=1, at_most=3600)
    rule: Literal["deviation", "evidence"] = "deviation"
    normalise: bool = True
    combine: Literal["max", "sum"] = "max"
    smoothing: int = setting(4, at_least=1, at_most=256)
    smooth: Literal["score", "sensors"] = "score"
    noise_floor: float = setting(0.01, above=0)
    accept_after: int | None = setting(None, at_least=8, at_most=10**9)
    without: tuple[Part, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rule == "deviation" and (self.accept_after or self.without):
            raise InputError("accept_after and without belong to the default preset's scoring. Set rule=evidence too.")
        if {"forecast", "peers", "level"} <= set(self.without):
            raise InputError("without leaves nothing to score by. Keep one of forecast, peers and level.")


@dataclasses.dataclass(frozen=True, kw_only=True)
class AlarmConfig(Settings):
    threshold_quantile: float | None = setting(None, above=0, at_most=1)
    false_alarm_share: float | None = setting(None, above=0, at_most=0.25)
    false_alarms_per_day: float | None = setting(None, above=0)
    undated_share: float | None = setting(None, above=0, at_most=0.25)
    hysteresis: float = setting(0.0, at_least=0, at_most=0.9)
    shortest_alarm: int = setting(1, at_least=1, at_most=10**6)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threshold_quantile and (self.false_alarm_share or self.false_alarms_per_day or self.undated_share):
            raise InputError("threshold_quantile and a false alarm rate both set the threshold. Give one of them.")

    def rates(self, dated: bool) -> tuple[float | None, float | None]:
        """The share of rows and the alarms a day that apply to data with or without dates."""
        if not dated and self.undated_share:
            return self.undated_share, None
        if not dated and self.false_alarms_per_day:
            raise InputError("false_alarms_per_day needs dates, which the data lacks. Set false_alarm_share instead.")
        return self.false_alarm_share, self.false_alarms_per_day
