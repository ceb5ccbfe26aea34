"""The papers' rivals that PyOD has, as rules. Each of these scores a row without regard to the other test rows."""

import dataclasses
import importlib
import importlib.util
from collections.abc import Mapping
from typing import Any

import numpy as np

from jgdn.data import Series
from jgdn.errors import InputError
from jgdn.evaluation.rules import Rule, Strangeness

# The rows are scaled already, and standardising them would divide by the zero spread of a constant sensor.
_NETWORK = {"preprocessing": False, "verbose": 0}


@dataclasses.dataclass(frozen=True)
class Rival:
    """A class in `pyod.models`, and the arguments that differ from its defaults."""

    module: str
    name: str
    arguments: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    seeded: bool = False
    needs: tuple[str, ...] = ()

    def require(self, title: str) -> None:
        if missing := [package for package in ("pyod", *self.needs) if not importlib.util.find_spec(package)]:
            raise InputError(
                f"{title} needs {' and '.join(missing)}. Run pip install {' '.join(missing)}, or add --skip {title}."
            )

    def __call__(self, train: Series, seed: int) -> Rule:
        arguments = {**self.arguments} | ({"random_state": seed} if self.seeded else {})
        if self.name == "DeepSVDD":
            arguments["n_features"] = train.values.shape[1]
        model = getattr(importlib.import_module(f"pyod.models.{self.module}"), self.name)(**arguments)
        # HBOS is compiled anew for each order in memory, so all rows come in one.
        try:
            model.fit(np.ascontiguousarray(train.values))
        except ValueError as error:
            raise InputError(f"PyOD's {self.name} refuses this data: {error}") from error
        return lambda rows: Strangeness(model.decision_function(np.ascontiguousarray(rows.values)).astype(float))


RIVALS = {
    "hbos": Rival("hbos", "HBOS"),
    "feature-bagging": Rival("feature_bagging", "FeatureBagging", seeded=True, needs=("combo",)),
    "lof": Rival("lof", "LOF"),
    "oc-svm": Rival("ocsvm", "OCSVM"),
    "isolation-forest": Rival("iforest", "IForest", seeded=True),
    "autoencoder": Rival("auto_encoder", "AutoEncoder", _NETWORK, seeded=True, needs=("torch",)),
    "deep-svdd": Rival("deep_svdd", "DeepSVDD", _NETWORK | {"batch_size": 256}, seeded=True, needs=("torch",)),
}
