"""The presets, and how one flat vocabulary of settings reaches every part."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

from jgdn import models
from jgdn.data import ReadingConfig
from jgdn.errors import InputError
from jgdn.scoring import ScoringConfig
from jgdn.settings import Settings, refuse_unknown, setting
from jgdn.training import TrainingConfig


class Preset(NamedTuple):
    """A module class, and the settings that differ from their groups' defaults."""

    module: type[models.Forecaster]
    settings: Mapping[str, Any]


PRESETS = {
    "default": Preset(models.GDN, {}),
    "gdn": Preset(models.GDN, {}),
    "gdn-official": Preset(models.OfficialGDN, {"smooth": "sensors", "patience": 15}),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class SplitConfig(Settings):
    val_fraction: float = setting(0.2, above=0, below=1)
    stride: int = setting(1, at_least=1)


@dataclasses.dataclass(frozen=True)
class Recipe:
    """A preset with every setting decided."""

    preset: str
    module: type[models.Forecaster]
    model: models.ModelConfig
    reading: ReadingConfig
    split: SplitConfig
    training: TrainingConfig
    scoring: ScoringConfig

    @classmethod
    def of(cls, preset: str, module: type[models.Forecaster], settings: Mapping[str, Any]) -> "Recipe":
        groups: list[Any] = [type(module.config), ReadingConfig, SplitConfig, TrainingConfig, ScoringConfig]
        refuse_unknown(settings, [name for group in groups for name in group.names()], f"The preset {preset!r}")
        return cls(preset, module, *(group.pick(settings) for group in groups))

    @classmethod
    def from_preset(cls, preset: str, settings: Mapping[str, Any]) -> "Recipe":
        if preset not in PRESETS:
            raise InputError(f"There is no preset {preset!r}. Choose one of {', '.join(PRESETS)}.")
        module, defaults = PRESETS[preset]
        return cls.of(preset, module, {**defaults, **settings})

    @property
    def settings(self) -> dict[str, Any]:
        groups = (group for group in vars(self).values() if isinstance(group, Settings))
        return {name: value for group in groups for name, value in vars(group).items()}

    def build(self, sensors: tuple[str, ...]) -> models.Forecaster:
        return self.module(self.model, sensors)
