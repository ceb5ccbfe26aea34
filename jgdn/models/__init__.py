"""Flax Linen modules, and the contract that training and scoring rely on."""

from jgdn.models.base import Batch, Forecaster, ModelConfig, Step, Variables
from jgdn.models.gdn import GDN, GDNConfig
from jgdn.models.gdn_official import OfficialGDN, OfficialGDNConfig
from jgdn.models.sensor_graph import SensorGraphConfig, SensorGraphModel

__all__ = [
    "GDN",
    "Batch",
    "Forecaster",
    "GDNConfig",
    "ModelConfig",
    "OfficialGDN",
    "OfficialGDNConfig",
    "SensorGraphConfig",
    "SensorGraphModel",
    "Step",
    "Variables",
]
