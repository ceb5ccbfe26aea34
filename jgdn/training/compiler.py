"""What XLA is asked for beyond its defaults. It is asked for each function, so no global setting changes."""

import functools
from typing import Any

import jax
import numpy as np

_IN_GRAPHS = "FUSION,CUBLAS,CUBLASLT,CUSTOM_CALL,CUDNN,WHILE,CONDITIONAL,DYNAMIC_SLICE_FUSION"
_OPTIONS: dict[str, dict[str, Any]] = {
    # Eigen's matrix products use both cores better than YNNPACK's, which keeps the reductions.
    "cpu": {"xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_REDUCE"},
    # Our kernels are small, so launching them is the cost. Whole loops become CUDA graphs, with independent kernels
    # side by side, and loops of a fixed length are laid out flat.
    "gpu": {
        "xla_gpu_enable_command_buffer": _IN_GRAPHS,
        "xla_gpu_command_buffer_scheduling_mode": "CONCURRENT",
        "xla_gpu_command_buffer_unroll_loops": True,
    },
}


@functools.cache
def compiler_options(platform: str) -> dict[str, Any]:
    """XLA renames its options now and then. They only buy speed, so a version that refuses them runs without."""
    options = _OPTIONS.get(platform, {})
    try:
        jax.jit(lambda number: number, compiler_options=options).lower(np.float32(0)).compile()
    except jax.errors.JaxRuntimeError:
        return {}
    return options
