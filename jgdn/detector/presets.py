"""The presets, and how one flat vocabulary of settings reaches every part."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

from jgdn import models
from jgdn.data import MiningConfig, ReadingConfig, SplitConfig
from jgdn.errors import InputError
from jgdn.scoring import LIMITS, AlarmConfig, ScoringConfig
from jgdn.settings import Settings, refuse_unknown
from jgdn.training import TrainingConfig


class Preset(NamedTuple):
    """A module, and the settings that differ from their groups' defaults."""

    module: models.Forecaster
    settings: Mapping[str, Any]


PRESETS = {
    "default": Preset(
        models.ResidualGDN(),
        {"epochs": 20, "patience": 4, "drop_glitches": True}
        | {"rule": "evidence", "combine": "sum", "smooth": "sensors", "noise_floor": 0.003}
        | {"false_alarms_per_day": 1, "false_alarm_share": 0.01, "undated_share": 0.0025, "hysteresis": 0.7},
    ),
    "gdn": Preset(models.GDN(), {}),
    "gdn-official": Preset(models.OfficialGDN(), {"smooth": "sensors", "patience": 15}),
    "conv-gdn": Preset(models.ConvGDN(), {"drop_constant": True, "max_median_shift": 0.2, "block_rows": 10}),
    "pgat-bigru-nra": Preset(
        models.PGAT(),
        {"stride": 8, "epochs": 30, "batch_size": 256}
        | {"normalise": False, "combine": "sum", "smoothing": 1, "threshold_quantile": 0.99},
    ),
}


@dataclasses.dataclass(frozen=True)
class Recipe:
    """A preset with every setting decided."""

    preset: str
    module: models.Forecaster
    model: models.ModelConfig
    reading: ReadingConfig
    split: SplitConfig
    mining: MiningConfig
    training: TrainingConfig
    scoring: ScoringConfig
    alarms: AlarmConfig

    @classmethod
    def of(cls, preset: str, module: models.Forecaster, settings: Mapping[str, Any]) -> "Recipe":
        groups: list[Any] = [
            type(module.config),
            ReadingConfig,
            SplitConfig,
            MiningConfig,
            TrainingConfig,
            ScoringConfig,
            AlarmConfig,
        ]
        refuse_unknown(settings, [name for group in groups for name in group.names()], f"The preset {preset!r}")
        return cls(preset, module, *(group.pick(settings) for group in groups))

    @classmethod
    def from_preset(cls, preset: str | models.Forecaster, settings: Mapping[str, Any]) -> "Recipe":
        """A module of the caller's own stands for a preset of its config and the defaults."""
        if isinstance(preset, models.Forecaster):
            return cls.of(type(preset).__name__, preset, {**vars(preset.config), **settings})
        if preset not in PRESETS:
            raise InputError(f"There is no preset {preset!r}. Choose one of {', '.join(PRESETS)}.")
        module, defaults = PRESETS[preset]
        return cls.of(preset, module, _overridden(defaults, settings))

    def changed(self, settings: Mapping[str, Any]) -> "Recipe":
        return self.of(self.preset, self.module, _overridden(self.settings, settings))

    @property
    def network(self) -> str:
        return type(self.module).__name__

    @property
    def settings(self) -> dict[str, Any]:
        groups = (group for group in vars(self).values() if isinstance(group, Settings))
        return {name: value for group in groups for name, value in vars(group).items()}

    def member(self, sensors: tuple[str, ...]) -> models.Forecaster:
        """The module that is trained."""
        return self.module.clone(config=self.model, sensor_names=sensors)

    def build(self, sensors: tuple[str, ...]) -> models.Forecaster:
        """The module that scores."""
        return models.Ensemble.of(self.member(sensors), self.training.ensemble)


def _overridden(earlier: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """A rate that is asked for is the rate given, so no earlier limit on the threshold stays beside it."""
    cleared = dict.fromkeys(LIMITS) if any(getattr(AlarmConfig.pick(settings), name) for name in LIMITS) else {}
    return {**earlier, **cleared, **settings}
