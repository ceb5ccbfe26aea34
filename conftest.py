"""Settings for the tests and for the examples in docstrings."""

import os
import tempfile
from collections.abc import Iterator

import hypothesis
import jax
import pytest

_QUICK = os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1") == "1"
_XLA_FLAGS = os.environ.get("XLA_FLAGS", "")


def _compile_quickly(quickly: bool) -> None:
    """Tests compile much and compute little, so they and their subprocesses skip LLVM's optimisations."""
    jax.config.update("jax_disable_most_optimizations", quickly)
    if jax.__version_info__ < (0, 11):
        # The older code generator, which later versions lack, takes a third of the time. XLA rereads flags if told to.
        os.environ["XLA_FLAGS"] = (
            f"{_XLA_FLAGS} --xla_flags_reset=true --xla_cpu_parallel_codegen_split_count=1 "
            f"--xla_cpu_use_fusion_emitters={str(not quickly).lower()}"
        )


@pytest.fixture
def optimised() -> Iterator[None]:
    """Compiles as for a user. For tests that compute more than they compile."""
    _compile_quickly(False)
    yield
    _compile_quickly(_QUICK)


_compile_quickly(_QUICK)
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
hypothesis.settings.load_profile("seeded")
jax.config.update("jax_numpy_rank_promotion", "raise")
# Comparisons with references need full float32 products on an accelerator too.
jax.config.update("jax_default_matmul_precision", "highest")
# Commands under test keep their compiled code out of the user's cache.
_cache = tempfile.TemporaryDirectory()
os.environ["XDG_CACHE_HOME"] = _cache.name
# PyOD's loops run as they are, since compiling them takes seconds. Numba must see this before its first import.
os.environ["NUMBA_DISABLE_JIT"] = "1"
