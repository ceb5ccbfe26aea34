"""These prove that the accelerator's code paths lower, not that they run."""

import functools

import jax
import numpy as np
import pytest

from jgdn import scoring, training
from jgdn.detector import PRESETS, Recipe
from tests.support import small_settings


def lowered(preset, platforms, **settings):
    """The text of a training step and of scoring."""
    recipe = Recipe.from_preset(preset, small_settings(preset) | settings)
    model, ones = recipe.member(()), np.ones(6, np.float32)
    optimizer, rows = model.optimizer(), (np.ones((40, 6), np.float32), np.ones((40, 6), bool))
    state = jax.eval_shape(lambda: training.TrainState.start(model, optimizer, jax.random.key(0), 6))
    scorer = scoring.Scorer.uncalibrated(model, recipe.scoring, state.best, scoring.Scaling(*[ones] * 3), ones > 0)
    chunk = scoring.Chunk(*rows, np.zeros(40, bool), np.int32(40))
    calls = (
        (
            functools.partial(training.train_step, model, optimizer),
            training.TrainingSeries(*rows),
            state,
            np.arange(16),
        ),
        (functools.partial(scoring.score_chunk), scorer, scoring.start_scoring(scorer), chunk),
    )
    return [jax.jit(function).trace(*given).lower(lowering_platforms=platforms).as_text() for function, *given in calls]


@pytest.mark.parametrize("preset", PRESETS)
def test_training_and_scoring_lower_for_cuda_and_tpu(preset, as_on_an_accelerator):
    with jax.default_matmul_precision("default"):
        step, score = lowered(preset, ("cuda", "tpu"))
    products = [line for line in score.splitlines() if "stablehlo.dot_general" in line]
    assert "jax.platform_index" in step or "arg0: tensor<i32>" in step
    assert products
    assert all("HIGHEST" in line for line in products)


def test_bfloat16_rounds_every_product_but_the_neighbour_choice_and_the_stand_ins():
    step, score = lowered("gdn", ("cuda",), precision="bfloat16")
    for text, full in (step, 1), (score, 2):
        products = [line for line in text.splitlines() if "stablehlo.dot_general" in line]
        exact = [line for line in products if "lhs_precision_type = bf16" not in line]
        assert (len(exact), len(products) > 3) == (full, True)
        assert all("HIGHEST" in line and "6x6xf32" in line for line in exact)
