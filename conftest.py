"""Settings for the tests and for the examples in docstrings."""

import os
import tempfile

import hypothesis
import jax

# Tests compile much and compute little, so they and their subprocesses skip LLVM's optimisations unless this is 0.
jax.config.update("jax_disable_most_optimizations", os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1") == "1")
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
