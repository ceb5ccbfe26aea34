"""Flax Linen modules, and the contract that training and scoring rely on."""

from jgdn.models.base import Attended, Batch, Forecaster, ModelConfig, Step, Variables
from jgdn.models.blocks import GRU, BiGRU, Convolution, DenseGATv2, DenseHead, SparseGATv2, VariationalDecoder
from jgdn.models.conv_gdn import ConvGDN, ConvGDNConfig
from jgdn.models.ensemble import Ensemble, over_members
from jgdn.models.gdn import GDN, GDNConfig
from jgdn.models.gdn_official import OfficialGDN, OfficialGDNConfig
from jgdn.models.pgat import PGAT, PGATConfig
from jgdn.models.residual_gdn import ResidualGDN, ResidualGDNConfig
from jgdn.models.sensor_graph import SensorGraphConfig, SensorGraphModel

__all__ = [
    "GDN",
    "GRU",
    "PGAT",
    "Attended",
    "Batch",
    "BiGRU",
    "ConvGDN",
    "ConvGDNConfig",
    "Convolution",
    "DenseGATv2",
    "DenseHead",
    "Ensemble",
    "Forecaster",
    "GDNConfig",
    "ModelConfig",
    "OfficialGDN",
    "OfficialGDNConfig",
    "PGATConfig",
    "ResidualGDN",
    "ResidualGDNConfig",
    "SensorGraphConfig",
    "SensorGraphModel",
    "SparseGATv2",
    "Step",
    "Variables",
    "VariationalDecoder",
    "over_members",
]
